#include <QDir>
#include <QStringEncoder>
#include <algorithm>

#include "analysis/check.h"
#include "analysis/diff.h"
#include "dialects/label.h"
#include "formats/load.h"
#include "formats/yaml/yaml_graph.h"
#include "tests/support/checks.h"
#include "tests/support/graphs.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"

using namespace opscope;
using namespace opscope::testing;

class DumpsTest : public QObject {
    Q_OBJECT

    static Model from_text(const QByteArray& text) { return load_bytes(Bytes::own(text.toStdString()), "dump.txt"); }
    static QByteArray fixture(const std::string& name) {
        return read_bytes(QString::fromStdString(data_path("pickles/" + name)));
    }

    /// What the outputs compute, written out as calls, with the scalar ops inside each loop.
    static QStringList computations(const Model& model) {
        const Graph& graph = model.top();
        std::vector<QString> texts(graph.values.size(), "constant");
        for (const ValueId input : graph.inputs) {
            texts[input] = graph.values[input].name.c_str();
        }
        for (const Node& node : graph.nodes) {
            QStringList parts;
            for (const ValueId input : node.inputs) {
                parts += texts[input];
            }
            if (const Body* loop = node.body(BodyKind::Loop)) {
                const Graph& step = model.graph_of(*loop);
                parts += contains(formula(model, step, step.nodes.back(), 100), "cos") ? "cos" : "tanh";
            }
            for (const ValueId output : node.outputs) {
                texts[output] =
                    QString("%1(%2).%3").arg(node.op.c_str(), parts.join(", ")).arg(graph.values[output].output_index);
            }
        }
        QStringList outputs;
        for (const ValueId output : graph.outputs) {
            outputs += texts[output];
        }
        return outputs;
    }

private slots:
    void a_dump_is_the_graph_of_its_pickle_data() {
        QTest::addColumn<QString>("name");
        for (const QString framework : {"theano0", "theano1", "aesara2", "pytensor2", "pytensor3"}) {
            for (const QString model : {"_function.txt", "_loop.txt"}) {
                QTest::newRow(qPrintable(framework + model)) << framework + model;
            }
        }
        QTest::newRow("dot") << "pytensor2_function.dot";
    }

    void a_dump_is_the_graph_of_its_pickle() {
        QFETCH(QString, name);
        const Model pickled = load(data_path("pickles/" + name.chopped(4).toStdString() + ".pkl.gz"));
        const Model dumped = from_text(fixture(name.toStdString()));
        QCOMPARE(dumped.top().nodes.size(), pickled.top().nodes.size());
        QVERIFY(!dumped.cannot_run.empty());
        for (const NodeChange& change : diff(pickled, dumped).changes) {
            // Theano prints a Scan's body as it was before compiling.
            QVERIFY2(std::max(change.old_node.size(), change.new_node.size()) > 1, path_text(change.new_node).c_str());
        }
    }

    void every_option_gives_the_same_graph_data() {
        QTest::addColumn<QFileInfo>("file");
        for (const QString framework : {"theano", "aesara", "pytensor"}) {
            const QDir folder(QString::fromStdString(data_path("dump_options/")) + framework);
            QVERIFY(folder.exists());
            for (const QFileInfo& file : folder.entryInfoList({"*.txt"})) {
                if (file.baseName() != "cut") {
                    QTest::newRow(qPrintable(framework + " " + file.baseName())) << file;
                }
            }
        }
    }

    void every_option_gives_the_same_graph() {
        QFETCH(QFileInfo, file);
        const Model pickled = load(file.dir().filePath("function.pkl.gz").toStdString());
        const QByteArray text = read_bytes(file.filePath());
        for (const QByteArray& pasted : {text, "It hangs:\n```\n" + text + "```\n| a | b |\nAny idea?\n",
                                         "> " + QByteArray(text).replace("\n", "\n> ")}) {
            const Model dumped = from_text(pasted);
            QCOMPARE(computations(dumped), computations(pickled));
            QCOMPARE(dumped.top().nodes.size(), pickled.top().nodes.size());
            QCOMPARE(contains(join(dumped.notes, "\n"), "no ids"), file.baseName().startsWith("no_ids"));
            QVERIFY(!contains(join(dumped.notes, "\n"), "cut"));
        }
    }

    void listed_inputs_keep_their_order() {
        for (const std::string name : {"aesara/inputs.txt", "pytensor/inputs.txt", "pytensor/no_ids_everything.txt"}) {
            const Graph graph = load(data_path("dump_options/" + name)).top();
            COMPARE_TEXT(join(graph.inputs, ", ", [&](ValueId input) { return graph.values[input].name; }),
                         "unused, layer 3, rows");
        }
    }

    void shapes_are_read_but_are_no_types() {
        const Model model = from_text("Exp [id A] shape=(?, 3) a={diag} 'y' 0\n └─ x [id B] shape=(?, 3) a={!sym}\n");
        const Value& result = model.top().values[model.top().outputs.at(0)];
        COMPARE_TEXT(result.name, "y");
        QCOMPARE(result.type.shape->at(1).size, 3);
        QVERIFY(!has_types(model));
    }

    void a_dump_of_limited_depth_says_so() {
        for (const std::string framework : {"theano", "aesara", "pytensor"}) {
            VERIFY_CONTAINS(join(load(data_path("dump_options/" + framework + "/cut.txt")).notes, "\n"), "`depth`");
        }
    }

    void a_node_may_have_very_many_outputs() {
        QCOMPARE(from_text("Split{20001}.20000 [id A]\n └─ x [id B]\n").top().nodes.at(0).outputs.size(), 20001U);
    }

    void pasting_changes_nothing() {
        const QByteArray clean = fixture("pytensor2_loop.txt");
        const auto replaced = [&](const char* newline) { return QByteArray(clean).replace("\n", newline); };
        const QByteArray utf16 =
            QStringEncoder(QStringEncoder::Utf16LE, QStringEncoder::Flag::WriteBom)(QString::fromUtf8(clean));
        for (const QByteArray& pasted :
             {replaced("\r\n"), replaced("  \n"), replaced("\n    "), "> " + replaced("\n> "), "\xef\xbb\xbf" + clean,
              utf16, "WARNING (blas): slow [x]\nIt hangs:\n```\n" + clean + "```\n| a | b |\nAny idea?\n"}) {
            COMPARE_TEXT(write_yaml(from_text(pasted)).text, write_yaml(from_text(clean)).text);
        }
    }

    void the_oldest_style_with_a_profile() {
        const Model model = from_text(
            "GpuFromHost [@A] <CudaNdarrayType(float32, matrix)> ''   2 --> 1.00e-03s 10.0% 1.00e-02s 100.0%\n"
            " |SortOp{quicksort, None} [@B] <TensorType(float32, matrix)> ''   1 --> 7.00e-03s 70.0% 9.00e-03s 90.0%\n"
            "   |HostFromGpu [@C] <TensorType(float32, matrix)> ''   0 --> 2.00e-03s 20.0% 2.00e-03s 20.0%\n"
            "   | |a [@Z] b [@D] <CudaNdarrayType(float32, matrix)>\n"
            "   |TensorConstant{[[1 2]\n [3 4]]} [@E] <TensorType(int8, matrix)>\n");
        COMPARE_TEXT(model.top().values[0].name, "a [@Z] b");
        QVERIFY(model.top().values[0].type.on_gpu);
        QCOMPARE(model.top().nodes[1].inputs.size(), 2U);
        QCOMPARE(model.recorded_profile->nodes[1].seconds, 7e-3);
        COMPARE_TEXT(join(check(model), " ", &Finding::rule), "host-fallback transfer-round-trip");
    }

    void a_dump_without_types_is_not_called_clean() {
        const Model model = from_text(fixture("pytensor2_function_untyped.txt"));
        QVERIFY(!has_types(model));
        VERIFY_CONTAINS(join(model.notes, "\n"), "print_type=True");
    }

    void d3viz_ids_may_repeat_inside_a_cluster() {
        const Model model = from_text(R"(digraph G {
            n1 [node_type=apply, apply_op=OpFromGraph, subg=cluster_n1, profile="[0.25, 1.0]"];
            subgraph cluster_n1 { n11 [node_type=apply, apply_op=Dot]; n12 [node_type=input, dtype=dmatrix]; n12 -> n11; }
            n11 [node_type=output, dtype=dvector]; n1 -> n11; })");
        QCOMPARE(model.top().nodes.size(), 1U);
        COMPARE_TEXT(model.graph_of(model.top().nodes[0].bodies.at(0)).nodes.at(0).op, "Dot");
        COMPARE_TEXT(to_string(model.top().values[model.top().outputs.at(0)].type), "float64[?]");
        QCOMPARE(model.recorded_profile->nodes.at(0).seconds, 0.25);
    }

    void broken_text_is_refused() {
        VERIFY_CONTAINS(refusal("digraph G {\na -> ;\n}"), "line 2");
        VERIFY_CONTAINS(refusal("digraph G { a -> b }"), "not one that d3viz wrote");
        VERIFY_CONTAINS(refusal(" |x [id B]\n"), "first line is missing");
        VERIFY_CONTAINS(refusal("Add [id A]\n |Add [id A]\n"), "cycle");
    }
};

QTEST_APPLESS_MAIN(DumpsTest)
#include "dumps_test.moc"
