#pragma once

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QFileDialog>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QSettings>
#include <QTemporaryDir>
#include <QTest>
#include <QTextBrowser>
#include <QTreeView>

#include "formats/profile_json.h"
#include "gui/chrome.h"
#include "gui/graph_view.h"
#include "gui/inspector_text.h"
#include "gui/main_window.h"
#include "gui/run_dialog.h"
#include "tests/support/pictures.h"
#include "tests/support/program.h"

namespace opscope::testing {

/// Drives the real window with the mouse and keys.
class WindowDriver : public QObject {
protected:
    QTemporaryDir folder_;
    std::unique_ptr<MainWindow> window_;

    Session& session() { return window_->session(); }
    GraphView& view() { return window_->view(); }
    ElementId node(const NodePath& path) { return session().subject().hierarchy().find(path); }
    Shape shape_of(const NodePath& path) {
        return session().diagram()->boxes[session().diagram()->box_of[node(path)]].shape;
    }
    QPoint centre_of(const NodePath& path) { return view().rect_of(node(path)).center().toPoint(); }
    QString inspector() { return window_->findChild<QTextBrowser*>("inspector")->toPlainText().remove(kSoftBreak); }
    QString banner() { return window_->findChild<Banner*>()->findChild<QPlainTextEdit*>()->toPlainText(); }

    void settle() {
        QVERIFY(QTest::qWaitFor([&] { return !window_->is_busy(); }, 60'000));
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

    void compare_with(const Model& older) {
        save_model(older, folder_.filePath("older.yaml"));
        press(Qt::Key_D, Qt::ControlModifier);
        answer_file_dialog("older.yaml");
        QVERIFY2(session().is_comparing(), qPrintable(banner()));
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

    /// With no settings from an earlier test.
    void start_window() {
        QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
        QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, folder_.path());
        QApplication::setOrganizationName("opscope");
        QSettings().clear();
        window_ = std::make_unique<MainWindow>();
        window_->resize(1300, 900);
        window_->show();
        for (const char* name : {"outline", "results", "profile", "times", "changes"}) {
            new QAbstractItemModelTester(window_->findChild<QTreeView*>(name)->model(), window_.get());
        }
    }

    void open_file(const QString& path) {
        session().open(path);
        settle();
        QVERIFY2(session().diagram(), qPrintable(banner()));
    }

    void open_yaml(const QByteArray& text) {
        write_bytes(folder_.filePath("typed.yaml"), "opscope: 1\n" + text);
        open_file(folder_.filePath("typed.yaml"));
    }

    void open_profile(Profile profile) {
        profile.graph_fingerprint = fingerprint(session().subject().model());
        write_bytes(folder_.filePath("profile.json"), QByteArray::fromStdString(profile_json(profile)));
        session().open_profile(folder_.filePath("profile.json"));
        settle();
        QVERIFY2(session().subject().overlay().profile, qPrintable(banner()));
    }

    ElementId named(std::string_view name) { return node(require_node(session().subject().model(), name).path()); }
    const Box& box_of(ElementId id) { return session().diagram()->boxes[session().diagram()->box_of[id]]; }
};

}  // namespace opscope::testing
