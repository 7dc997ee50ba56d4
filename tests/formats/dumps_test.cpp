#include <QStringEncoder>
#include <algorithm>

#include "analysis/check.h"
#include "analysis/diff.h"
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

    void pasting_changes_nothing() {
        const QByteArray clean = fixture("pytensor2_loop.txt");
        const auto replaced = [&](const char* newline) { return QByteArray(clean).replace("\n", newline); };
        const QByteArray utf16 =
            QStringEncoder(QStringEncoder::Utf16LE, QStringEncoder::Flag::WriteBom)(QString::fromUtf8(clean));
        for (const QByteArray& pasted :
             {replaced("\r\n"), replaced("\r"), replaced("  \n"), replaced("\n    "), "> " + replaced("\n> "),
              "\xef\xbb\xbf" + clean, utf16,
              "WARNING (blas): slow [x]\nIt hangs:\n```\n" + clean + "```\n| a | b |\nAny idea?\n"}) {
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
