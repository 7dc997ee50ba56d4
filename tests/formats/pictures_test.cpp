#include "tests/support/pictures.h"

#include <QTest>
#include <QXmlStreamReader>

#include "reports/dot_layout.h"
#include "reports/write_dot.h"
#include "reports/write_svg.h"
#include "tests/support/layouts.h"
#include "tests/support/program.h"

using namespace opscope;
using namespace opscope::testing;

namespace {

/// Empty for XML that is not well formed.
QStringList texts_in(const QByteArray& svg) {
    QStringList texts;
    QXmlStreamReader reader(svg);
    while (!reader.atEnd()) {
        if (reader.readNext() == QXmlStreamReader::StartElement && reader.name() == u"text") {
            texts << reader.readElementText().replace(QChar::Nbsp, ' ');
        }
    }
    return reader.hasError() ? QStringList() : texts;
}

Outcome through_graphviz(const Diagram& diagram, const QString& format) {
    return run_program("dot", {"-T" + format}, {}, QByteArray::fromStdString(write_dot(diagram)));
}

}  // namespace

class PicturesTest : public QObject {
    Q_OBJECT

private slots:
    void names_are_drawn_as_written_data() {
        QTest::addColumn<QByteArray>("name");
        QTest::addColumn<QString>("shown");
        for (const char* name :
             {"a|b {c}", "back\\slash\\", "<b>&amp;</b>", "say \"hi\"", "\\N\\l", "σ² 权重", "]]>"}) {
            QTest::newRow(name) << QByteArray(name) << QString(name);
        }
        QTest::newRow("control and stray bytes") << QByteArray("a\x1b\xff") << QString("a\\x1b\\xff");
    }

    void names_are_drawn_as_written() {
        QFETCH(QByteArray, name);
        QFETCH(QString, shown);
        const Diagram diagram = diagram_of(nested_model(name.toStdString()));
        QVERIFY(texts_in(QByteArray::fromStdString(write_svg(diagram))).contains(shown));
        QVERIFY(texts_in(through_graphviz(diagram, "svg").out.toUtf8()).contains(shown));
    }

    void dot_has_the_attributes_of_d3viz() {
        Model model = nested_model();
        model.traces = {{{"model.py", 7, "build", "y = dot(x, w)"}}};
        model.graphs[0].nodes[0].trace = 0;
        const Profile profile{.calls = 2, .seconds_per_call = 1, .nodes = {{{0}, "Dot", 2, 0.5}}};
        const Outcome read =
            through_graphviz(diagram_of(model, {.profile = std::make_shared<Profile>(profile)}), "dot_json");
        for (const char* text :
             {R"("node_type": "apply")", R"("apply_op": "OpFromGraph")", R"("dtype": "float64[4,4]")",
              R"("profile": "[0.5, 2]")", R"x("tag": "['model.py', 7, 'build', 'y = dot(x, w)']")x",
              R"("subg": "cluster_n4")", R"("subg_map_inputs": "[['n3', 'n5'], ['n2', 'n6']]")",
              R"("subg_map_outputs": "[['n8', 'n10'], ['n9', 'n10']]")"}) {
            QVERIFY2(read.out.contains(text), text);
        }
    }

    void graphviz_finishes_a_large_training_graph() {
        const auto subject = diagram_of(training_model(2000)).subject;
        const Outcome drawn = through_graphviz(make_diagram(subject, {.stubs = false}), "svg");
        QCOMPARE(drawn.exit_code, 0);
        QCOMPARE(drawn.out.count("<ellipse"), 2000);
    }

    void dot_can_do_the_layout() {
        const Diagram diagram = diagram_of(nested_model());
        const Layout layout = lay_out_with_dot(layout_graph(diagram), {}, 60);
        for (std::size_t edge = 0; edge < diagram.edges.size(); ++edge) {
            QVERIFY(layout.boxes[diagram.edges[edge].from].grown(2).contains(layout.routes[edge].points.front()));
            QVERIFY(layout.boxes[diagram.edges[edge].to].grown(2).contains(layout.routes[edge].tip));
        }
        for (std::size_t box = 0; box < diagram.boxes.size(); ++box) {
            const std::uint32_t parent = diagram.boxes[box].parent;
            QVERIFY(parent == kNone || layout.boxes[parent].contains(layout.boxes[box].centre()));
        }
    }

    void dot_can_be_stopped() {
        const LayoutGraph graph = layout_graph(describe(diagram_of(training_model(2000)).subject, {.stubs = false}));
        std::atomic<bool> stop = false;
        const Progress progress{&stop, [&](std::string_view, double) { stop = true; }};
        QVERIFY_THROWS_EXCEPTION(Cancelled, lay_out_with_dot(graph, progress, 600));
        QVERIFY_THROWS_EXCEPTION(InputError, lay_out_with_dot(graph, {}, 0.05));
    }
};

QTEST_GUILESS_MAIN(PicturesTest)
#include "pictures_test.moc"
