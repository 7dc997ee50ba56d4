#include <QAbstractItemModelTester>
#include <QApplication>
#include <QClipboard>
#include <QFileDialog>
#include <QLineEdit>
#include <QListWidget>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QSettings>
#include <QTemporaryDir>
#include <QTest>
#include <QTextBrowser>
#include <QToolButton>
#include <QTreeView>

#include "gui/chrome.h"
#include "gui/graph_view.h"
#include "gui/main_window.h"
#include "gui/run_dialog.h"
#include "tests/support/layouts.h"
#include "tests/support/pictures.h"
#include "tests/support/program.h"

using namespace opscope;
using namespace opscope::testing;

/// Drives the real window with the mouse and keys.
class WindowTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;
    std::unique_ptr<MainWindow> window_;

    Session& session() { return window_->session(); }
    GraphView& view() { return window_->view(); }
    ElementId node(const NodePath& path) { return session().subject().hierarchy().find(path); }
    Shape shape_of(const NodePath& path) {
        return session().diagram()->boxes[session().diagram()->box_of[node(path)]].shape;
    }
    QPoint centre_of(const NodePath& path) { return view().rect_of(node(path)).center().toPoint(); }
    QString inspector() { return window_->findChild<QTextBrowser*>("inspector")->toPlainText(); }
    QString banner() { return window_->findChild<Banner*>()->findChild<QPlainTextEdit*>()->toPlainText(); }

    void settle() {
        QVERIFY(QTest::qWaitFor([&] { return !session().is_busy(); }, 60'000));
    }

    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) {
        window_->activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(window_.get()));
        QTest::keyClick(QApplication::focusWidget() != nullptr ? QApplication::focusWidget() : window_.get(), key,
                        modifiers);
        settle();
    }

    void answer_file_dialog(const QString& name) {
        auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget());
        QVERIFY(dialog != nullptr);
        auto* field = dialog->findChild<QLineEdit*>("fileNameEdit");
        field->setText(folder_.filePath(name));  // typing would open the completer, which takes the keys
        QTest::keyClick(field, Qt::Key_Return);
        settle();
    }

    void open(const Model& model) {
        save_model(model, folder_.filePath("graph.yaml"));
        press(Qt::Key_O, Qt::ControlModifier);
        answer_file_dialog("graph.yaml");
        QVERIFY2(session().diagram(), qPrintable(banner()));
    }

    void click_row(QAbstractItemView* list, int row) {
        QTRY_VERIFY(list->visualRect(list->model()->index(row, 0)).isValid());
        QTest::mouseClick(list->viewport(), Qt::LeftButton, {},
                          list->visualRect(list->model()->index(row, 0)).center());
        settle();
    }

    void run_from_dialog() {
        press(Qt::Key_R, Qt::ControlModifier);
        QVERIFY(qobject_cast<RunDialog*>(QApplication::activeModalWidget()) != nullptr);
        QTest::keyClick(QApplication::activeModalWidget(), Qt::Key_Return);
        settle();
    }

private slots:
    void initTestCase() {
        QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
        QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, folder_.path());
        QApplication::setOrganizationName("opscope");
    }

    void init() {
        QSettings().clear();
        window_ = std::make_unique<MainWindow>();
        window_->resize(1300, 900);
        window_->show();
        for (const char* name : {"outline", "results", "profile", "changes"}) {
            new QAbstractItemModelTester(window_->findChild<QTreeView*>(name)->model(), window_.get());
        }
    }

    void cleanup() { window_.reset(); }

    void open_find_unfold_and_export() {
        open(nested_model());
        press(Qt::Key_BracketLeft, Qt::ControlModifier);
        QCOMPARE(shape_of({1}), Shape::Folded);
        const QRectF folded = view().rect_of(node({1}));
        QTest::mouseDClick(&view(), Qt::LeftButton, {}, centre_of({1}));
        settle();
        QCOMPARE(shape_of({1}), Shape::Cluster);
        QVERIFY(std::abs(view().rect_of(node({1})).top() - folded.top()) < 1);
        QVERIFY(std::abs(view().rect_of(node({1})).center().x() - folded.center().x()) < 1);
        press(Qt::Key_Return);
        QCOMPARE(shape_of({1}), Shape::Folded);

        press(Qt::Key_F, Qt::ControlModifier);
        QTest::keyClicks(QApplication::focusWidget(), "tanh\r");
        QTRY_COMPARE(session().selection(), node({1, 0}));
        settle();
        QCOMPARE(shape_of({1, 0}), Shape::Ellipse);
        QVERIFY(view().rect().contains(centre_of({1, 0})));
        QVERIFY(inspector().contains("#1/0"));

        press(Qt::Key_E, Qt::ControlModifier);
        answer_file_dialog("shown.svg");
        QTRY_VERIFY(QFile::exists(folder_.filePath("shown.svg")));
        QVERIFY(read_bytes(folder_.filePath("shown.svg")).contains("tanh(i0)"));
        view().setFocus();
        press(Qt::Key_C, Qt::ControlModifier);
        QVERIFY(QApplication::clipboard()->image().width() > 400);
    }

    void run_fills_the_profile() {
        open(nested_model());
        run_from_dialog();
        QVERIFY2(session().subject().overlay().profile, qPrintable(banner()));
        QCOMPARE(session().diagram()->view.color, ColorBy::Time);
        click_row(window_->findChild<QTreeView*>("profile"), 0);
        for (const NodePath& path : {NodePath{0}, NodePath{1}, NodePath{2}}) {
            QVERIFY(session().subject().marks(session().selection()).seconds >=
                    session().subject().marks(node(path)).seconds);
        }
        QTest::mouseClick(window_->findChild<QWidget*>("memory"), Qt::LeftButton, {}, {11, 50});
        QCOMPARE(session().selection(), node({0}));
    }

    void a_failing_node_is_selected_and_explained() {
        Model model = nested_model();
        model.graphs[0].nodes[0].op = "MyOwnOp";
        open(model);
        run_from_dialog();
        QVERIFY2(banner().contains("MyOwnOp"), qPrintable(banner()));
        QCOMPARE(session().selection(), node({0}));
    }

    void a_finding_lights_its_path() {
        open(nested_model());
        click_row(window_->findChild<QListWidget*>("findings"), 0);
        QCOMPARE(session().selection(), node({2}));
        QVERIFY(session().highlight().at(node({2})) && !session().highlight().at(node({0})));
    }

    void keys_travel_trace_and_isolate() {
        open(training_model(8));
        QTest::mouseClick(&view(), Qt::LeftButton, {}, centre_of({1}));
        press(Qt::Key_Up);
        QCOMPARE(session().selection(), node({0}));
        press(Qt::Key_Left, Qt::AltModifier);
        QCOMPARE(session().selection(), node({1}));
        press(Qt::Key_U);
        press(Qt::Key_I);
        QCOMPARE(session().diagram()->hidden_nodes, 6);
        press(Qt::Key_A);
        QCOMPARE(session().diagram()->hidden_nodes, 0);
    }

    void pan_and_zoom_survive_a_reload() {
        open(nested_model());
        press(Qt::Key_Minus);
        const QPoint before = centre_of({0});
        QTest::mousePress(&view(), Qt::LeftButton, {}, {5, 5});
        QTest::mouseMove(&view(), {45, 35});
        QTest::mouseRelease(&view(), Qt::LeftButton, {}, {45, 35});
        QCOMPARE(centre_of({0}), before + QPoint(40, 30));
        QTest::mouseClick(&view(), Qt::LeftButton, {}, centre_of({0}));
        save_model(nested_model("y"), folder_.filePath("graph.yaml"));
        QTRY_COMPARE(session().subject().model().top().values[0].name, "y");
        QCOMPARE(session().selection(), node({0}));
        QCOMPARE(centre_of({0}), before + QPoint(40, 30));
    }

    void steps_through_a_comparison() {
        open(nested_model());
        session().show_comparison({std::make_shared<Model>(training_model(400)),
                                   {{{10}, ChangeKind::Added}, {{300}, ChangeKind::Changed, "axis 0 → 1"}}});
        settle();
        QVERIFY(session().diagram()->hidden_nodes > 380);
        press(Qt::Key_F7);
        press(Qt::Key_F7);
        QVERIFY(inspector().contains("axis 0 → 1"));
        press(Qt::Key_F7, Qt::ShiftModifier);
        QCOMPARE(session().selection(), node({10}));
    }

    void compares_the_open_graph_with_an_older_file() {
        save_model(training_model(36), folder_.filePath("older.yaml"));
        open(training_model(40));
        session().compare_with(folder_.filePath("older.yaml"));
        settle();
        QVERIFY(session().is_comparing());
        QCOMPARE(std::ranges::count(*session().subject().overlay().changes, ChangeKind::Added, &ChangeMark::kind), 4);
    }

    void a_dropped_file_that_is_no_graph_is_explained() {
        write_bytes(folder_.filePath("junk.bin"), "\x01\x02 junk");
        QMimeData files;
        files.setUrls({QUrl::fromLocalFile(folder_.filePath("junk.bin"))});
        QDragEnterEvent enter({9, 9}, Qt::CopyAction, &files, Qt::LeftButton, {});
        QDropEvent drop({9, 9}, Qt::CopyAction, &files, Qt::LeftButton, {});
        QApplication::sendEvent(window_.get(), &enter);
        QApplication::sendEvent(window_.get(), &drop);
        settle();
        QVERIFY(banner().contains("junk.bin"));
    }

    void cancel_drops_the_result() {
        save_model(training_model(4000), folder_.filePath("large.yaml"));
        session().open(folder_.filePath("large.yaml"));
        QTest::mouseClick(window_->findChild<QToolButton*>("cancel"), Qt::LeftButton);
        QVERIFY(!session().is_busy());
        QTest::qWait(300);
        QVERIFY(!session().diagram());
    }

    void the_start_page_offers_examples_and_recent_files() {
        click_row(window_->findChild<QListWidget*>("examples"), 0);
        QVERIFY(session().diagram());
        open(nested_model());
        window_ = std::make_unique<MainWindow>();
        window_->show();
        click_row(window_->findChild<QListWidget*>("recent"), 0);
        QCOMPARE(session().path(), folder_.filePath("graph.yaml"));
    }
};

QTEST_MAIN(WindowTest)
#include "window_test.moc"
