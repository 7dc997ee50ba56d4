#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QLabel>
#include <QListWidget>
#include <QMimeData>
#include <QToolButton>

#include "tests/gui/window_driver.h"
#include "tests/support/layouts.h"
#include "tests/support/networks.h"
#include "tests/support/onnx_bytes.h"
#include "tests/support/paths.h"

using namespace opscope;
using namespace opscope::testing;

/// Opening, running, comparing and repairing, as a user does them.
class WindowTest : public WindowDriver {
    Q_OBJECT

private slots:
    void init() { start_window(); }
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
        QCOMPARE(shape_of({1, 0}), Shape::Card);
        QVERIFY(view().rect().contains(centre_of({1, 0})));
        QVERIFY(inspector().contains("#1/0"));

        press(Qt::Key_E, Qt::ControlModifier);
        answer_file_dialog("shown.svg");
        QTRY_VERIFY(QFile::exists(folder_.filePath("shown.svg")));
        QVERIFY(read_bytes(folder_.filePath("shown.svg")).contains("tanh(a)"));
        press(Qt::Key_E, Qt::ControlModifier);
        QVERIFY(
            qobject_cast<QFileDialog*>(QApplication::activeModalWidget())->nameFilters().join("").contains("*.html"));
        answer_file_dialog("page.html");
        QVERIFY(read_bytes(folder_.filePath("page.html")).contains("<script"));
        view().setFocus();
        press(Qt::Key_C, Qt::ControlModifier);
        QVERIFY(QApplication::clipboard()->image().width() > 400);
    }

    void opens_on_the_outline_and_takes_repeats_apart() {
        open(transformer(4));
        const auto box_of_layer = [&](int layer) {
            const std::string name = "/encoder/layer." + std::to_string(layer) + "/attention/Softmax";
            return session().diagram()->box_of[node(require_node(session().subject().model(), name).path())];
        };
        QCOMPARE(box_of_layer(3), box_of_layer(0));
        const auto repeated =
            std::ranges::find(session().diagram()->boxes, 4, [](const Box& box) { return box.repeats.size(); });
        session().select(repeated->element);
        view().setFocus();
        press(Qt::Key_T);
        QVERIFY(box_of_layer(3) != box_of_layer(0));
        press(Qt::Key_T);
        QCOMPARE(box_of_layer(3), box_of_layer(0));

        press(Qt::Key_F, Qt::ControlModifier);
        QTest::keyClicks(QApplication::focusWidget(), "layer.2/attention/softmax\r");
        QTRY_VERIFY(box_of_layer(2) != box_of_layer(0));
        QCOMPARE(box_of_layer(1), box_of_layer(0));
    }

    void run_fills_the_profile() {
        open(nested_model());
        run_from_dialog();
        QVERIFY2(session().subject().overlay().profile, qPrintable(banner()));
        QCOMPARE(session().diagram()->view.color, ColorBy::Time);
        const QAbstractItemModel& table = *window_->findChild<QTreeView*>("profile")->model();
        constexpr int kBytesPerSecond = 6;
        QCOMPARE(table.headerData(kBytesPerSecond, Qt::Horizontal).toString(), "Bytes/s");
        QVERIFY(!table
                     .match(table.index(0, kBytesPerSecond), Qt::DisplayRole, "[0-9.]+[kMG]?", 1,
                            Qt::MatchRegularExpression)
                     .isEmpty());
        QTest::keyClick(window_->findChild<QComboBox*>("grouping"), Qt::Key_End);
        click_row(window_->findChild<QTreeView*>("profile"), 0);
        for (const NodePath& path : {NodePath{0}, NodePath{1}, NodePath{2}}) {
            QVERIFY(session().subject().marks(session().selection()).seconds >=
                    session().subject().marks(node(path)).seconds);
        }
        QTest::mouseClick(window_->findChild<QWidget*>("memory"), Qt::LeftButton, {}, {11, 50});
        QCOMPARE(session().selection(), node({0}));
    }

    void guessed_sizes_stand_above_the_graph() {
        open(nested_model());
        const auto* notice = window_->findChild<QLabel*>("guess notice");
        QVERIFY(!notice->isVisible());
        open_profile({.guessed_sizes = "batch=1, <b>=16"});
        QVERIFY2(notice->isVisible(), qPrintable(banner()));
        QCOMPARE(notice->text(), "Guessed sizes: batch=1, <b>=16");
        QCOMPARE(notice->textFormat(), Qt::PlainText);
    }

    void an_export_does_not_replace_an_input() {
        write_bytes(folder_.filePath("model.onnx"), onnx_with_external_data(2, "weights.svg"));
        write_bytes(folder_.filePath("weights.svg"), "12345678");
        session().open(folder_.filePath("model.onnx"));
        settle();
        press(Qt::Key_E, Qt::ControlModifier);
        window_->findChild<QFileDialog*>()->setOption(QFileDialog::DontConfirmOverwrite);
        answer_file_dialog("weights.svg");
        QVERIFY2(banner().contains("would write over an input"), qPrintable(banner()));
        QCOMPARE(read_bytes(folder_.filePath("weights.svg")), "12345678");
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
        Model older = training_model(400);
        for (const NodeIndex index : {20, 300}) {
            older.graphs[0].nodes[index].attributes.set("level", index);
        }
        open(training_model(400));
        compare_with(older);
        QCOMPARE(shape_of({300}), Shape::Card);
        QVERIFY(session().diagram()->boxes.size() < 60);
        press(Qt::Key_F7);
        press(Qt::Key_F7);
        QVERIFY2(inspector().contains("level: 300"), qPrintable(inspector()));
        press(Qt::Key_F7, Qt::ShiftModifier);
        QCOMPARE(session().selection(), node({20}));
    }

    void a_comparison_follows_its_file_and_ends() {
        const auto added = [&] {
            return std::ranges::count(*session().subject().overlay().changes, ChangeKind::Added, &ChangeMark::kind);
        };
        open(training_model(40));
        compare_with(training_model(36));
        QCOMPARE(added(), 4);
        save_model(training_model(44), folder_.filePath("graph.yaml"));
        QTRY_COMPARE(added(), 8);
        press(Qt::Key_D, Qt::ControlModifier | Qt::ShiftModifier);
        QVERIFY(!session().is_comparing());
        QCOMPARE(session().subject().hierarchy().node_count, 44);
    }

    void a_comparison_shows_only_new_findings() {
        Model older = nested_model();
        older.graphs[0].outputs = older.graphs[0].nodes[1].outputs;
        older.graphs[0].nodes.pop_back();
        older.graphs[0].values.pop_back();
        open(nested_model());
        compare_with(older);
        click_row(window_->findChild<QListWidget*>("findings"), 0);
        QCOMPARE(session().selection(), node({2}));
        compare_with(nested_model());
        QVERIFY(session().subject().overlay().findings.empty());
    }

    void choices_made_while_a_file_loads_are_kept() {
        open(nested_model());
        Model next = nested_model("next");
        next.graphs[0].nodes[0].op = "Solve";
        save_model(next, folder_.filePath("next.yaml"));
        session().open(folder_.filePath("next.yaml"));
        session().set_stubs(false);
        session().set_theme(Theme::dark());
        session().set_target("cuda");
        settle();
        QCOMPARE(session().path(), folder_.filePath("next.yaml"));
        QVERIFY(!session().diagram()->view.stubs && session().diagram()->theme().is_dark);
        QVERIFY(std::ranges::count(session().subject().overlay().findings, "predicted-fallback", &Finding::rule) > 0);
    }

    void a_typed_shape_survives_a_reload() {
        const auto save = [&](const QByteArray& op) {
            write_bytes(folder_.filePath("open.yaml"),
                        "opscope: 1\ninputs: {x: 'float32[?]'}\noutputs: [y]\n"
                        "nodes: [{out: y, op: Elemwise, in: [x], attrs: {scalar_op: " +
                            op + "}}]\n");
        };
        save("Exp");
        session().open(folder_.filePath("open.yaml"));
        settle();
        press(Qt::Key_R, Qt::ControlModifier);
        auto* field = window_->findChild<QLineEdit*>("shape x");
        field->selectAll();
        QTest::keyClicks(field, "7\r");
        settle();
        save("Tanh");
        QTRY_VERIFY(!session().subject().overlay().profile);
        run_from_dialog();
        QCOMPARE(session().subject().marks(node({0})).bytes, 7 * 4);
    }

    void the_run_dialog_leaves_onnx_sizes_to_be_guessed() {
        write_bytes(folder_.filePath("open.yaml"),
                    "opscope: 1\nfamily: onnx\nopsets: {'': 17}\ninputs: {x: 'float32[batch,3]'}\n"
                    "nodes: [{out: y, op: Exp, in: [x]}]\noutputs: [y]\n");
        session().open(folder_.filePath("open.yaml"));
        settle();
        run_from_dialog();
        QCOMPARE(session().subject().marks(node({0})).bytes, 1 * 3 * 4);
    }

    void ctrl_c_copies_selected_text() {
        open(nested_model());
        auto* browser = window_->findChild<QTextBrowser*>("inspector");
        browser->setFocus();
        browser->selectAll();
        press(Qt::Key_C, Qt::ControlModifier);
        QVERIFY(QApplication::clipboard()->text().contains("graph.yaml"));
    }

    void a_large_file_may_be_written_over() {
        write_bytes(folder_.filePath("large.onnx"), onnx_with_zeros(4 << 20));
        session().open(folder_.filePath("large.onnx"));
        settle();
        QVERIFY2(session().diagram(), qPrintable(banner()));
        write_bytes(folder_.filePath("large.onnx"), "");
        session().select(0);
        QVERIFY2(inspector().contains("[0.0, 0.0"), qPrintable(inspector()));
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

    void comparing_numbers_goes_to_the_first_divergence() {
        open(transformer(3));
        save_model(transformer(3, true, [](int layer) { return layer == 1 ? "Tanh" : "Relu"; }),
                   folder_.filePath("other.yaml"));
        press(Qt::Key_R, Qt::ControlModifier | Qt::ShiftModifier);
        QWidget* dialog = QApplication::activeModalWidget();
        QVERIFY(qobject_cast<RunDialog*>(dialog) != nullptr);
        dialog->findChild<QLineEdit*>("other")->setText(folder_.filePath("other.yaml"));
        QTest::keyClick(dialog, Qt::Key_Return);
        settle();
        QVERIFY2(session().has_divergence(), qPrintable(banner()));
        QCOMPARE(window_->findChild<QComboBox*>("colors")->currentText(), "Error");
        const ElementId found = session().selection();
        QCOMPARE(session().subject().hierarchy().node_of(found)->name, "/encoder/layer.1/mlp/Relu");
        QVERIFY2(inspector().contains("Relu became Tanh"), qPrintable(inspector()));

        session().select(node({0}));
        QVERIFY2(inspector().contains("relative error"), qPrintable(inspector()));
        press(Qt::Key_F8);
        QCOMPARE(session().selection(), found);
        run_from_dialog();
        QVERIFY(!session().has_divergence());
        QCOMPARE(window_->findChild<QComboBox*>("colors")->currentText(), "Time");
    }

    void the_button_of_a_finding_repairs_it() {
        QVERIFY(QFile::copy(QString::fromStdString(data_path("repairs/control.onnx")), folder_.filePath("leak.onnx")));
        session().open(folder_.filePath("leak.onnx"));
        settle();
        auto* list = window_->findChild<QListWidget*>("findings");
        QTRY_VERIFY(list->visualItemRect(list->item(0)).isValid());
        QTest::mouseClick(list->viewport(), Qt::LeftButton, {},
                          list->visualItemRect(list->item(0)).bottomRight() - QPoint(20, 12));
        settle();
        QWidget* dialog = QApplication::activeModalWidget();
        QVERIFY(qobject_cast<RunDialog*>(dialog) != nullptr);
        dialog->findChild<QCheckBox*>("saves")->setChecked(true);
        QTest::keyClick(dialog, Qt::Key_Return);
        settle();

        auto* report = window_->findChild<QPlainTextEdit*>("fix report");
        QVERIFY2(report != nullptr, qPrintable(banner()));
        QVERIFY2(report->toPlainText().contains("Proof: outputs"), qPrintable(report->toPlainText()));
        qobject_cast<QDialog*>(report->window())->accept();
        settle();
        QCOMPARE(session().path(), folder_.filePath("leak.fixed.onnx"));
        QCOMPARE(list->count(), 0);
    }

    void the_report_of_a_fix_names_controls_and_no_flags() {
        QString reports;
        connect(&session(), &Session::fixed, this, [&](const FixOutcome& outcome) { reports += outcome.report; });
        for (const char* name : {"control", "pair", "interface", "cancelling", "custom"}) {
            open_file(QString::fromStdString(data_path("repairs/" + std::string(name) + ".onnx")));
            session().fix({}, {}, {});
            settle();
        }
        QVERIFY2(reports.contains("“Save as”") && reports.contains("“Allow unsafe repairs”"), qPrintable(reports));
        QVERIFY2(reports.contains("could not be proved"), qPrintable(reports));
        QVERIFY2(!reports.contains(QRegularExpression(" --?[a-z]+ ")), qPrintable(reports));
    }

    void the_run_dialog_waits_for_its_shapes_and_the_window_does_not() {
        open_yaml(
            "inputs: {x: 'float32[?]'}\noutputs: [y]\nnodes: [{out: y, op: Elemwise, in: [x], attrs: {scalar_op: "
            "Exp}}]\n");
        press(Qt::Key_F6);
        QTest::keyClick(&view(), Qt::Key_R, Qt::ControlModifier);
        QVERIFY(window_->is_busy() && QApplication::activeModalWidget() == nullptr);
        settle();
        QVERIFY(QApplication::activeModalWidget()->findChild<QLineEdit*>("shape x") != nullptr);
    }
};

QTEST_MAIN(WindowTest)
#include "window_test.moc"
