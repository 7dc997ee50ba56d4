#include <cmath>

#include "tests/exec/runs.h"

using namespace opscope;
using namespace opscope::testing;

/// Arrays that are large enough to be cut into blocks and shared among threads, against plain loops.
class ThreadsTest : public QObject {
    Q_OBJECT

private slots:
    void large_arrays_data() {
        QTest::addColumn<int>("rows");
        QTest::addColumn<int>("columns");
        QTest::newRow("tall") << 50'001 << 3;
        QTest::newRow("wide") << 3 << 50'001;
        QTest::newRow("square") << 419 << 601;
    }

    void large_arrays() {
        QFETCH(int, rows);
        QFETCH(int, columns);
        const Model model = graph_from(R"(
            inputs: {x: "float64[?,?]", row: "float64[1,?]", picks: "int64[5000]"}
            nodes:
              - {out: sum, op: Elemwise, in: [x, row], type: "float64[?,?]", attrs: {scalar_op: Add}}
              - {out: t, op: DimShuffle, in: [sum], type: "float64[?,?]", attrs: {new_order: [1, 0]}}
              - {out: logs, op: Elemwise, in: [t], type: "float64[?,?]", attrs: {scalar_op: Log}}
              - {out: down, op: Sum, in: [x], type: "float64[?]", attrs: {axis: [0]}}
              - {out: all, op: Sum, in: [x], type: float64}
              - {out: product, op: Dot, in: [x, down], type: "float64[?]"}
              - {out: soft, op: Softmax, in: [x], type: "float64[?,?]", attrs: {axis: 1}}
              - {out: picked, op: AdvancedSubtensor1, in: [product, picks], type: "float64[?]"}
            outputs: [x, row, picks, logs, down, all, product, soft, picked])");
        std::vector<std::vector<double>> results;
        for (const Array& output : run(model, {.shapes = {{"x", {rows, columns}}}, .threads = 3, .calls = 1}).outputs) {
            results.push_back(Attribute(output).as_reals());
        }
        const auto& x = results[0];
        std::vector<std::vector<double>> wanted = results;
        std::for_each(wanted.begin() + 3, wanted.end(), [](auto& values) { std::ranges::fill(values, 0); });
        std::vector<double> powers(rows);
        for (int at = 0; at < rows * columns; ++at) {
            wanted[3][at % columns * rows + at / columns] = std::log(x[at] + results[1][at % columns]);
            wanted[4][at % columns] += x[at];
            wanted[5][0] += x[at];
            powers[at / columns] += std::exp(x[at]);
        }
        for (int at = 0; at < rows * columns; ++at) {
            wanted[6][at / columns] += x[at] * wanted[4][at % columns];
            wanted[7][at] = std::exp(x[at]) / powers[at / columns];
        }
        std::ranges::transform(results[2], wanted[8].begin(),
                               [&](double pick) { return wanted[6].at(static_cast<std::size_t>(pick)); });
        for (std::size_t output = 3; output < results.size(); ++output) {
            QVERIFY2(std::ranges::equal(results[output], wanted[output],
                                        [](double a, double b) { return std::abs(a - b) <= 1e-11 * std::abs(b); }),
                     std::to_string(output).c_str());
        }
    }
};

QTEST_APPLESS_MAIN(ThreadsTest)
#include "threads_test.moc"
