#include <QDir>
#include <bit>
#include <cmath>
#include <random>

#include "analysis/diff.h"
#include "formats/yaml/yaml_graph.h"
#include "tests/support/checks.h"
#include "tests/support/graphs.h"
#include "tests/support/paths.h"

using namespace opscope;
using namespace opscope::testing;

class YamlTest : public QObject {
    Q_OBJECT

    static Model read_back(const Model& model) { return load_bytes(Bytes::own(write_yaml(model).text), "copy.yaml"); }

private slots:
    void every_fixture_survives_data() {
        QTest::addColumn<QString>("path");
        for (const auto& [folder, pattern] :
             {std::pair("pickles", "*.gz"), {"pickles", "*.txt"}, {"pickles", "*.dot"}, {"onnx_models", "*.onnx"}}) {
            for (const QFileInfo& file : QDir(QString::fromStdString(data_path(folder))).entryInfoList({pattern})) {
                QTest::newRow(qPrintable(file.fileName())) << file.filePath();
            }
        }
    }

    void every_fixture_survives() {
        QFETCH(QString, path);
        const Model model = load(path.toStdString());
        const Model copy = read_back(model);
        COMPARE_TEXT(write_yaml(copy).text, write_yaml(model).text);
        COMPARE_TEXT(fingerprint(copy), fingerprint(model));
        COMPARE_TEXT(join(diff(model, copy, {.weights = true}).edits, "\n", &Edit::summary), "");
    }

    void any_name_and_number_survives() {
        const std::vector<std::string> pieces{"x",  "$", "$1",  "null", "~", "\"", "\\",   ": ",   " #",
                                              "\n", "σ", "1e3", " ",    "-", "[",  "true", "\x01", "\u2028"};
        std::mt19937_64 random(2);
        for (int round = 0; round < 300; ++round) {
            Graph graph;
            for (int index = 0; index < 4; ++index) {
                const std::string name =
                    pieces[random() % pieces.size()] + (random() % 2 == 0 ? pieces[random() % pieces.size()] : "");
                const std::vector<double> numbers{std::bit_cast<double>(random() >> 2U), -0.0, INFINITY,
                                                  1.0 / (1 + random() % 99)};
                const ValueId constant = graph.add_constant(
                    Array::of_reals(index % 2 == 0 ? DType::Float64 : DType::Float32, {4}, numbers), name);
                graph.outputs.push_back(graph
                                            .add_node({.op = "Op",
                                                       .name = name,
                                                       .attributes = {{name, name}, {"real", numbers[0]}},
                                                       .inputs = {constant}},
                                                      {Type()})
                                            .outputs[0]);
            }
            const Model model{.graphs = {graph}};
            const Model copy = read_back(model);
            for (std::size_t index = 0; index < 4; ++index) {
                const Node& node = copy.top().nodes[index];
                const Value& original = graph.values[graph.nodes[index].inputs[0]];
                COMPARE_TEXT(copy.top().values[node.inputs[0]].name, original.name);
                QVERIFY(*copy.top().values[node.inputs[0]].data == *original.data);
                QVERIFY(node.attributes == graph.nodes[index].attributes);
            }
        }
    }

    void a_graph_by_hand_needs_few_words() {
        const Model model = graph_from(R"(
            inputs:
              x: float32[?,3]
            constants:
              w: {type: "float64[?,?]", data: [[1, 2], [3, 4], [5, 6]]}
            nodes:
              - {out: y, op: Elemwise, in: product, attrs: {scalar_op: Tanh}, at: "m.py:3"}
              - {out: product, op: Dot, in: [x, w]}
            outputs: y)");
        COMPARE_TEXT(model.top().nodes[0].op, "Dot");
        COMPARE_TEXT(to_string(model.top().values[model.top().outputs[0]].type), "float64[?,?]");
        QCOMPARE(model.top().values[1].data->shape(), (std::vector<std::int64_t>{3, 2}));
        QCOMPARE(model.source(model.top().nodes[1].trace)->line, 3);
    }

    void errors_give_the_place_and_the_cause_data() {
        QTest::addColumn<QString>("body");
        QTest::addColumn<QString>("message");
        QTest::newRow("key") << "ouputs: []"
                             << "line 2, column 1: unknown key 'ouputs'; did you mean 'outputs'?";
        QTest::newRow("dangling") << "inputs: {hidden: float32}\noutputs: [hiden]"
                                  << "line 3, column 11: no value is called 'hiden'; did you mean 'hidden'?";
        QTest::newRow("type") << "inputs: {x: flot32}\noutputs: [x]"
                              << "line 2, column 13: unknown element type 'flot32'";
        QTest::newRow("twice") << "inputs: {x: int8, x: int8}"
                               << "line 2, column 19: the key 'x' appears twice";
        QTest::newRow("cycle") << "nodes:\n- {out: a, op: F, in: [a], type: int8}\noutputs: [a]"
                               << "line 3, column 3: this node is part of a cycle";
        QTest::newRow("range") << "constants: {c: {type: int8, data: 300}}\noutputs: [c]"
                               << "300 does not fit in int8";
        QTest::newRow("size") << "constants: {c: {type: \"int8[3]\", data: [1]}}\noutputs: [c]"
                              << "the shape holds 3 elements";
        QTest::newRow("overflow") << "constants: {c: {type: \"int8[4000000000,4000000000]\", fill: 1}}\noutputs: [c]"
                                  << "cannot have the shape";
        QTest::newRow("alias cycle") << "nodes: &a [*a]"
                                     << "an alias refers to";
        QTest::newRow("syntax") << "inputs: {x: float32[?]}"
                                << "needs quotes";
        QTest::newRow("recursive") << "nodes: [{out: a, op: F, call: g}]\noutputs: [a]\ngraphs: {g: {nodes: [{out: a, "
                                      "op: F, call: g}], outputs: [a]}}"
                                   << "contains itself";
        QTest::newRow("tab") << "inputs:\n\tx: int8\n  y: int8"
                             << "not tabs";
        QTest::newRow("escape") << "arrays: ../secret.npz\noutputs: []"
                                << "own folder";
    }

    void errors_give_the_place_and_the_cause() {
        QFETCH(QString, body);
        QFETCH(QString, message);
        VERIFY_CONTAINS(refusal("opscope: 1\n" + body.toStdString()), message.toStdString());
    }

    void the_way_of_saving_changes_nothing() {
        const std::string clean = "opscope: 1\ninputs:\n  σ: float32[2]\noutputs: [σ]\n";
        const auto rewritten = [](const std::string& text) {
            return write_yaml(load_bytes(Bytes::own(text), "g.yaml")).text;
        };
        for (const std::string& saved : {replace_all(clean, "\n", "\r\n"), replace_all(clean, "\n", "  \n"),
                                         "\xef\xbb\xbf" + clean, "```yaml\n" + clean + "```\n"}) {
            COMPARE_TEXT(rewritten(saved), rewritten(clean));
        }
    }

    void a_newer_version_is_refused() { VERIFY_CONTAINS(refusal("opscope: 3\nnovel: 1\n"), "up to version 2"); }
};

QTEST_APPLESS_MAIN(YamlTest)
#include "yaml_test.moc"
