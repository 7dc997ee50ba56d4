#include <QClipboard>
#include <QDockWidget>
#include <QLabel>
#include <QTextDocumentFragment>

#include "gui/qt_canvas.h"
#include "tests/gui/window_driver.h"
#include "tests/support/layouts.h"
#include "tests/support/networks.h"
#include "tests/support/paths.h"

using namespace opscope;
using namespace opscope::testing;

/// Finding one's way in a graph, and keeping it.
class NavigationTest : public WindowDriver {
    Q_OBJECT

    /// Its layers differ, so none is drawn for another.
    static Model unlike_layers(int count) {
        return transformer(count, true, [](int layer) {
            return std::array{"Relu", "Tanh", "Erf", "Sin", "Cos"}[layer % 5];
        });
    }

    /// A chain of nodes with no names.
    static QByteArray chain(const QByteArrayList& ops) {
        QByteArray text =
            "family: onnx\nopsets: {'': 17}\ninputs: {v0: 'float32[batch_size,sequence_length,384]'}\nnodes:\n";
        for (qsizetype at = 0; at < ops.size(); ++at) {
            text += "  - {out: v" + QByteArray::number(at + 1) + ", op: " + ops[at] + ", in: [v" +
                    QByteArray::number(at) + "]}\n";
        }
        return text + "outputs: [v" + QByteArray::number(ops.size()) + "]\n";
    }

    QLabel& breadcrumb() { return *window_->findChild<QLabel*>("breadcrumb"); }
    QString crumbs() { return QTextDocumentFragment::fromHtml(breadcrumb().text()).toPlainText().simplified(); }

    bool shows_whole_graph() {
        const Size size = session().diagram()->layout.size;
        const QRectF whole(view().position_of({0, 0}), view().position_of({size.width, size.height}));
        return QRectF(view().rect()).contains(whole);
    }

    QPoint point_on_edge_into(ElementId id) {
        const Diagram& diagram = *session().diagram();
        const auto edge = std::ranges::find(diagram.edges, diagram.box_of[id], &Edge::to);
        return view().position_of(diagram.layout.routes[edge - diagram.edges.begin()].points.back()).toPoint();
    }

private slots:
    void init() { start_window(); }
    void cleanup() { window_.reset(); }

    void it_opens_on_the_whole_outline_at_a_readable_size() {
        open(unlike_layers(5));
        QTRY_VERIFY(shows_whole_graph());
        QVERIFY2(view().zoom() >= 0.65, qPrintable(QString::number(view().zoom())));
        const std::size_t boxes = session().diagram()->boxes.size();

        press(Qt::Key_BracketRight, Qt::ControlModifier);
        QVERIFY(!shows_whole_graph());
        press(Qt::Key_O);
        QVERIFY(shows_whole_graph());
        QCOMPARE(session().diagram()->boxes.size(), boxes);
    }

    void a_small_graph_stays_whole_when_it_gets_times() {
        open_yaml(chain({"Exp", "Softmax", "Abs", "Softmax", "Sin", "Hardmax", "Cos"}));
        run_from_dialog();
        QVERIFY(session().selection() != kNone);
        QTRY_VERIFY(shows_whole_graph());
    }

    void a_panel_with_nothing_to_show_takes_no_room() {
        const auto shown_panels = [&] {
            QStringList names;
            for (const QDockWidget* dock : window_->findChildren<QDockWidget*>()) {
                names << (dock->isVisible() ? QStringList{dock->objectName()} : QStringList());
            }
            return names.join(' ');
        };
        open(transformer(2));
        QCOMPARE(shown_panels(), "Outline Inspector");
        open(nested_model());
        QCOMPARE(shown_panels(), "Findings Outline Inspector");
        QTRY_VERIFY(2 * window_->findChild<QDockWidget*>("Findings")->height() <
                    window_->findChild<QDockWidget*>("Outline")->height());
        open(transformer(2));
        QCOMPARE(shown_panels(), "Outline Inspector");
    }

    void the_breadcrumb_leads_from_the_file_to_the_selection() {
        open(transformer(4));
        session().go_to(named("/encoder/layer.0/attention/Softmax"));
        settle();
        QCOMPARE(crumbs(), "graph.yaml › encoder › layer ×4 › attention › Softmax");
        session().go_to(named("/encoder/layer.2/attention/Softmax"));
        settle();
        QCOMPARE(crumbs(), "graph.yaml › encoder › layer.2 › attention › Softmax");

        const int before_layer = breadcrumb().fontMetrics().horizontalAdvance("graph.yaml  ›  encoder  ›  lay");
        const QPoint link(breadcrumb().contentsRect().left() + before_layer, breadcrumb().height() / 2);
        QTest::mouseClick(&breadcrumb(), Qt::LeftButton, {}, link);
        settle();
        QCOMPARE(session().subject().hierarchy().elements[session().selection()].title, "layer.2");
    }

    void names_in_the_breadcrumb_stay_text() {
        open(nested_model("<i>x</i>"));
        session().select(0);
        QCOMPARE(crumbs(), "graph.yaml › <i>x</i>");
    }

    void the_titles_of_frames_stay_in_view() {
        open(transformer(4));
        QVERIFY(view().pinned_titles().empty());
        session().go_to(named("/encoder/layer.0/mlp/Relu"));
        settle();
        view().set_zoom(3);
        session().go_to(session().selection());
        QStringList titles;
        QRegion taken;
        for (const auto& [box, place] : view().pinned_titles()) {
            const Box& frame = session().diagram()->boxes[box];
            const QRect rect = to_qt(place).toRect();
            titles << to_qt(frame.lines.front().text);
            QVERIFY(view().rect().contains(rect) && view().rect_of(frame.element).contains(rect));
            QVERIFY(!taken.intersects(rect));
            taken += rect;
        }
        QVERIFY2(titles.contains("layer ×4"), qPrintable(titles.join(", ")));

        const PinnedTitle first = view().pinned_titles().front();
        QTest::mouseClick(&view(), Qt::LeftButton, {}, to_qt(first.rect).center().toPoint());
        QCOMPARE(session().selection(), session().diagram()->boxes[first.box].element);
    }

    void search_results_name_their_layer() {
        open(transformer(3));
        press(Qt::Key_F, Qt::ControlModifier);
        QTest::keyClicks(QApplication::focusWidget(), "softmax");
        const QAbstractItemModel& results = *window_->findChild<QTreeView*>("results")->model();
        QTRY_COMPARE(results.rowCount(), 3);
        QCOMPARE(results.index(2, 2).data().toString(), "encoder/layer.2/attention");
    }

    void an_edge_is_selected_and_shows_its_whole_type() {
        open_yaml(chain({"Exp", "Softmax", "Abs"}));
        session().go_to(node({1}));
        settle();
        QTest::mouseClick(&view(), Qt::LeftButton, {}, point_on_edge_into(node({1})));
        QVERIFY(session().edge() && session().selection() == kNone);
        QVERIFY2(inspector().contains("float32[batch_size,sequence_length,384]"), qPrintable(inspector()));
        press(Qt::Key_C);
        QCOMPARE(QApplication::clipboard()->text(), "v1");
        press(Qt::Key_Down);
        QCOMPARE(session().selection(), node({1}));
        QVERIFY(!session().edge());

        QTest::mouseClick(&view(), Qt::LeftButton, {}, point_on_edge_into(node({1})) - QPoint(20, 0));
        QVERIFY(!session().edge());
    }

    void an_edge_between_variables_names_both() {
        open_file(QString::fromStdString(data_path("pymc/shops.yaml")));
        const Dependency dependency = session().subject().hierarchy().dependencies.front();
        QTest::mouseClick(&view(), Qt::LeftButton, {}, point_on_edge_into(dependency.to));
        QVERIFY(session().edge() && session().edge()->to == dependency.to);
        QVERIFY(inspector().contains(to_qt(session().subject().hierarchy().elements[dependency.to].title)));
    }

    void copy_name_gives_the_name_in_the_file() {
        open(transformer(2));
        session().go_to(named("/encoder/layer.1/attention/Softmax"));
        press(Qt::Key_C);
        QCOMPARE(QApplication::clipboard()->text(), "/encoder/layer.1/attention/Softmax");
    }

    void a_reload_keeps_the_selection_on_the_same_node() {
        open_yaml(chain({"Exp", "Sin", "Exp", "Cos"}));
        session().go_to(node({2}));
        settle();
        write_bytes(session().path(), "opscope: 1\n" + chain({"Exp", "Abs", "Exp", "Sin", "Exp", "Cos"}));
        QTRY_COMPARE(session().subject().hierarchy().node_count, 6);
        QCOMPARE(session().selection(), node({4}));

        write_bytes(session().path(), "opscope: 1\n" + chain({"Exp", "Abs", "Exp", "Sin", "Cos"}));
        QTRY_COMPARE(session().subject().hierarchy().node_count, 5);
        QCOMPARE(session().selection(), kNone);
    }

    void a_reload_keeps_the_folds_of_a_block_that_moved() {
        const auto with_ops = [](const std::vector<std::string>& ops) {
            return transformer(static_cast<int>(ops.size()), false, [ops](int layer) { return ops[layer]; });
        };
        const auto only_erf = [&] {
            const std::vector<Node>& nodes = session().subject().model().top().nodes;
            return node({static_cast<std::uint32_t>(std::ranges::find(nodes, "Erf", &Node::op) - nodes.begin())});
        };
        open(with_ops({"Tanh", "Erf"}));
        press(Qt::Key_BracketLeft, Qt::ControlModifier);
        session().go_to(only_erf());
        settle();
        const std::int64_t nodes = session().subject().hierarchy().node_count;
        save_model(with_ops({"Sin", "Cos", "Tanh", "Erf"}), session().path());
        QTRY_VERIFY(session().subject().hierarchy().node_count > nodes);
        QCOMPARE(session().selection(), only_erf());
        QCOMPARE(box_of(session().selection()).element, session().selection());
    }

    void a_comparison_keeps_the_selection_when_its_file_changes() {
        open_yaml(chain({"Exp", "Sin", "Cos"}));
        QVERIFY(QFile::copy(session().path(), folder_.filePath("first.yaml")));
        session().compare_with(folder_.filePath("first.yaml"));
        settle();
        session().go_to(node({2}));
        write_bytes(session().path(), "opscope: 1\n" + chain({"Abs", "Exp", "Sin", "Cos"}));
        QTRY_COMPARE(session().subject().hierarchy().node_count, 4);
        QCOMPARE(session().selection(), node({3}));
    }
};

QTEST_MAIN(NavigationTest)
#include "navigation_test.moc"
