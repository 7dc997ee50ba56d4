#include <QTemporaryDir>
#include <QTest>
#include <algorithm>

#include "analysis/excerpt.h"
#include "exec/run.h"
#include "formats/load.h"
#include "formats/npz.h"
#include "tests/support/networks.h"
#include "tests/support/onnx_bytes.h"
#include "tests/support/paths.h"
#include "tests/support/pictures.h"
#include "tests/support/program.h"

using namespace opscope;
using namespace opscope::testing;

class ExtractTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;

    Outcome opscope(const QString& words) { return run_opscope(words.split(' '), folder_.path()); }
    std::string path_of(const QString& name) { return folder_.filePath(name).toStdString(); }

private slots:
    void initTestCase() {
        save_model(transformer(3), folder_.filePath("layers.yaml"));
        QVERIFY(QFile::copy(QString::fromStdString(source_path("tests/data/exports/healthy_script.onnx")),
                            folder_.filePath("model.onnx")));
    }

    void a_scope_becomes_a_model_with_its_weights() {
        const Outcome done = opscope("extract layers.yaml --focus layer.1/mlp --shape batch=2 -o mlp.yaml");
        QVERIFY2(done.out.startsWith("mlp.yaml: 3 nodes, 1 input, 1 output"), qPrintable(done.out + done.err));
        // Both weights are all ones, so each result is eight times the positive part of its row's sum.
        const Array input = read_arrays(path_of("mlp.inputs.npz")).at(0).array;
        const Array output = read_arrays(path_of("mlp.outputs.npz")).at(0).array;
        double sum = 0;
        for (int column = 0; column < 8; ++column) {
            sum += input.real_at(column);
        }
        QVERIFY(std::abs(output.real_at(0) - 8 * std::max(sum, 0.0)) <= 1e-4 * std::abs(sum));
        QCOMPARE(opscope("run mlp.yaml --inputs mlp.inputs.npz --outputs again.npz").exit_code, 0);
        QVERIFY(read_arrays(path_of("again.npz")).at(0).array == output);
    }

    void an_onnx_part_keeps_its_nodes_and_runs() {
        const Model whole = load(path_of("model.onnx"));
        const Node& last = whole.top().nodes.back();
        const Outcome done =
            opscope(QString("extract model.onnx --focus %1 --radius 1 --run -o part.onnx").arg(last.name.c_str()));
        QVERIFY2(done.exit_code == 0, qPrintable(done.err));
        const Model part = load(path_of("part.onnx"));
        QVERIFY(part.top().nodes.size() < whole.top().nodes.size());
        QCOMPARE(part.top().nodes.back().name, last.name);
        const RunResult again = run(part, {.inputs = read_arrays(path_of("part.inputs.npz")), .calls = 1});
        QVERIFY(again.outputs.back() == run(whole, {.calls = 1}).outputs.back());
    }

    void external_weights_move_into_the_part() {
        write_bytes(folder_.filePath("outer.onnx"), onnx_with_external_data(2, "outer.data"));
        write_bytes(folder_.filePath("outer.data"), QByteArray::fromHex("0000c0bf00002040"));  // -1.5 and 2.5
        QCOMPARE(opscope("extract outer.onnx --focus 0 -o inner.onnx").err, "");
        QVERIFY(QFile::remove(folder_.filePath("outer.data")));
        QCOMPARE(run(load(path_of("inner.onnx")), {.calls = 1}).outputs.at(0).preview(), "[0.0, 2.5]");
    }

    void any_part_gives_what_it_gave_in_the_whole() {
        std::minstd_rand random(21);
        for (int round = 0; round < 30; ++round) {
            Model whole = random_network(random, 40);
            Graph& graph = whole.graphs[0];
            for (ValueId id = 0; id < graph.values.size(); ++id) {
                graph.values[id].name = "v" + std::to_string(id);
            }
            const std::vector seed{static_cast<NodeIndex>(random() % graph.nodes.size())};
            const Excerpt part = cut_out(whole, neighbourhood(whole, seed, round % 4));
            const auto values_in_whole = [&](const std::vector<ValueId>& ids) {
                return run(computing_only(whole, ids), {.shapes = {{"batch", {2}}}, .calls = 1}).outputs;
            };
            RunOptions options{.calls = 1};
            for (const Array& array : values_in_whole(part.inputs)) {
                options.inputs.push_back({graph.values[part.inputs[options.inputs.size()]].name, array});
            }
            std::vector<ValueId> outputs;
            for (const ValueId output : part.model.top().outputs) {
                outputs.push_back(std::stoul(part.model.top().values[output].name.substr(1)));
            }
            QVERIFY(!outputs.empty() && run(part.model, options).outputs == values_in_whole(outputs));
        }
    }

    void refuses_data() {
        QTest::addColumn<QString>("words");
        QTest::addColumn<QString>("complaint");
        QTest::newRow("its input") << "model.onnx --focus 0 -o model.onnx"
                                   << "input";
        QTest::newRow("the user's arrays") << "model.onnx --focus 0 --run -o mine.onnx"
                                           << "mine.inputs.npz";
        QTest::newRow("no such scope") << "layers.yaml --focus layer.7 -o a.yaml"
                                       << "'layer.7'";
        QTest::newRow("no ONNX file") << "layers.yaml --focus 0 -o a.onnx"
                                      << ".yaml";
        QTest::newRow("extension") << "layers.yaml --focus 0 -o a.png"
                                   << ".onnx";
    }

    void refuses() {
        QFETCH(QString, words);
        QFETCH(QString, complaint);
        write_bytes(folder_.filePath("mine.inputs.npz"), "mine");
        const Outcome outcome = opscope("extract " + words);
        QCOMPARE(outcome.exit_code, 2);
        QVERIFY2(outcome.err.contains(complaint), qPrintable(outcome.err));
        QCOMPARE(read_bytes(folder_.filePath("mine.inputs.npz")), "mine");
    }
};

QTEST_GUILESS_MAIN(ExtractTest)
#include "extract_test.moc"
