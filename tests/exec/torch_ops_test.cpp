#include <cmath>
#include <filesystem>
#include <random>

#include <fmt/core.h>

#include "formats/load.h"
#include "formats/npz.h"
#include "tests/exec/runs.h"
#include "tests/support/paths.h"

using namespace opscope;
using namespace opscope::testing;

namespace {

/// Empty if they agree.
std::string difference(const Array& found, const Array& wanted) {
    if (found.type() != wanted.type()) {
        return to_string(found.type()) + " is not " + to_string(wanted.type());
    }
    for (std::int64_t at = 0; at < wanted.size(); ++at) {
        const double got = found.real_at(at);
        const double expected = wanted.real_at(at);
        const bool is_same = got == expected || (std::isnan(got) && std::isnan(expected));
        if (!is_same && !(std::abs(got - expected) <= 1e-5 + 1e-4 * std::abs(expected))) {
            return found.element_text(at) + " is not " + wanted.element_text(at);
        }
    }
    return "";
}

/// One line for each result that is not PyTorch's.
std::string differences(const Model& model, const std::string& results) {
    RunOptions options{.calls = 1};
    std::vector<NamedArray> wanted;
    for (NamedArray& entry : read_arrays(results)) {
        (entry.name.starts_with("output ") ? wanted : options.inputs).push_back(std::move(entry));
    }
    const std::vector<Array> found = run(model, options).outputs;
    std::string lines = found.size() - model.top().updates.size() == wanted.size() ? "" : "the count of outputs\n";
    for (std::size_t at = 0; at < std::min(found.size(), wanted.size()); ++at) {
        const std::string problem = difference(found[at], wanted[at].array);
        lines += problem.empty() ? "" : wanted[at].name + ": " + problem + "\n";
    }
    return lines;
}

}  // namespace

/// tests/data/torch/make.py saves the programs and PyTorch's results.
class TorchOpsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void results_are_pytorchs_data() {
        QTest::addColumn<QString>("name");
        for (const QString name : {"arithmetic", "layout", "layers", "writes", "control", "recurrent", "tagger"}) {
            QTest::newRow(qPrintable(name)) << name;
            QTest::newRow(qPrintable(name + ".core")) << name + ".core";
        }
    }

    void results_are_pytorchs() {
        QFETCH(QString, name);
        const std::string stem = data_path("torch/" + name.toStdString());
        const std::string results =
            std::filesystem::exists(stem + ".npz") ? stem + ".npz" : replace_all(stem, ".core", "") + ".npz";
        COMPARE_TEXT(differences(load(stem + ".pt2.gz"), results), "");
    }

    void a_written_buffer_is_updated() {
        for (const char* name : {"torch/writes.pt2.gz", "torch/writes.core.pt2.gz"}) {
            const Model model = load(data_path(name));
            QCOMPARE(model.top().updates.size(), 1U);
            COMPARE_TEXT(model.top().values[model.top().updates[0].shared].name, "seen");
            // The module returns a copy of the buffer last.
            const std::vector<Array> outputs = run(model, {.calls = 1}).outputs;
            QVERIFY(outputs.back() == outputs[outputs.size() - 2]);
        }
    }

    /// whole[a:b:c] = 7 by way of the transpose, with another slice of `whole` taken before and read after.
    void a_write_reaches_every_view_of_its_memory() {
        std::mt19937 random(1);
        for (int trial = 0; trial < 30; ++trial) {
            const std::int64_t start = random() % 4;
            const std::int64_t step = 1 + random() % 3;
            const std::int64_t row = random() % 3;
            const Model model = graph_from(fmt::format(R"(family: torch
inputs: {{x: "float32[3,4]"}}
nodes:
  - {{out: seen, op: aten.select.int, in: [x], type: "float32[4]", attrs: {{dim: 0, index: {}}}, views: {{0: 0}}}}
  - {{out: turned, op: aten.t.default, in: [x], type: "float32[4,3]", views: {{0: 0}}}}
  - {{out: part, op: aten.slice.Tensor, in: [turned], type: "float32[?,3]", attrs: {{start: {}, step: {}}}, views: {{0: 0}}}}
  - {{out: [filled, whole, after], op: aten.fill_.Scalar, in: [part, x, seen], attrs: {{value: 7, aliases: [0, 0]}},
     type: ["float32[?,3]", "float32[3,4]", "float32[4]"], destroys: {{0: 0, 1: 1, 2: 2}}}}
outputs: [after])",
                                                       row, start, step));
            const NamedArray x =
                named("x", DType::Float32, {3, 4}, {-1, -2, -3, -4, -5, -6, -7, -8, -9, -10, -11, -12});
            const Array after = run(model, {.inputs = {x}, .calls = 1}).outputs[0];
            for (std::int64_t column = 0; column < 4; ++column) {
                const bool is_written = column >= start && (column - start) % step == 0;
                QCOMPARE(after.real_at(column), is_written ? 7 : x.array.real_at(4 * row + column));
            }
        }
    }

    void what_has_no_kernel_is_refused_by_name() {
        const auto failure = [](const std::string& op, const std::string& attributes) {
            return failure_of(graph_from(fmt::format(R"(family: torch
inputs: {{x: "float32[2,2]"}}
nodes: [{{out: y, op: {}, in: [x], type: "float32[2,2]", attrs: {{{}}}}}]
outputs: [y])",
                                                     op, attributes)));
        };
        COMPARE_TEXT(failure("aten.relu.default", ""), "(ran)");
        VERIFY_CONTAINS(failure("aten.linalg_matrix_exp.default", ""), "aten.linalg_matrix_exp.default");
        VERIFY_CONTAINS(failure("my.relu.default", ""), "my.relu.default");
        VERIFY_CONTAINS(failure("aten.view.dtype", "dtype: int32"), "aten.view.dtype");
        VERIFY_CONTAINS(failure("aten.relu.default", "leak: 0.1"), "its argument 'leak'");
        VERIFY_CONTAINS(failure("aten.relu_.default", "untracked_aliases: true"), "run_decompositions");
    }
};

QTEST_APPLESS_MAIN(TorchOpsTest)
#include "torch_ops_test.moc"
