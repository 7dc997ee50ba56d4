// The part of MainWindow that makes its menus and tool bar, and the dialogs behind them.

#include <QActionGroup>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QDockWidget>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMenuBar>
#include <QMessageBox>
#include <QSettings>
#include <QStandardItemModel>
#include <QStatusBar>
#include <QToolBar>

#include "diagram/sheet.h"
#include "graph/output_file.h"
#include "gui/graph_view.h"
#include "gui/main_window.h"
#include "gui/picture_file.h"
#include "gui/run_dialog.h"
#include "gui/start_page.h"

namespace opscope {
namespace {

constexpr int kMessageMilliseconds = 8000;
constexpr const char* kGraphFilter = "Graphs (*.pkl *.pickle *.gz *.onnx *.yaml *.yml *.txt *.dot);;All files (*)";

bool always() {
    return true;
}

QList<QKeySequence> standard(QKeySequence::StandardKey key, const QList<QKeySequence>& more = {}) {
    QList<QKeySequence> keys = more;
    for (const QKeySequence& binding : QKeySequence::keyBindings(key)) {
        if (!keys.contains(binding)) {
            keys << binding;
        }
    }
    return keys;
}

void add_tool(QToolBar* tools, QAction* action, const QString& short_text) {
    action->setIconText(short_text);
    action->setToolTip(action->text().remove('&') + " (" + action->shortcut().toString(QKeySequence::NativeText) + ")");
    tools->addAction(action);
}

}  // namespace

/// An action with a condition also needs an open graph.
QAction* MainWindow::add(QMenu* menu, const QString& text, const QList<QKeySequence>& keys,
                         const std::function<void()>& act, Condition is_enabled) {
    QAction* action = menu->addAction(text, this, act);
    action->setShortcuts(keys);
    if (is_enabled) {
        conditions_.emplace_back(action, std::move(is_enabled));
    }
    return action;
}

QAction* MainWindow::add_switch(QMenu* menu, const QString& text, const QString& setting, bool initial,
                                const std::function<void(bool)>& apply) {
    QAction* action = menu->addAction(text);
    action->setCheckable(true);
    action->setChecked(QSettings().value(setting, initial).toBool());
    apply(action->isChecked());
    connect(action, &QAction::toggled, this, [setting, apply](bool is_on) {
        QSettings().setValue(setting, is_on);
        apply(is_on);
    });
    return action;
}

void MainWindow::make_menus() {
    QToolBar* tools = addToolBar(tr("Tool bar"));
    tools->setObjectName("tools");
    tools->setMovable(false);
    make_file_menu(tools);
    make_go_menu(tools);
    make_view_menu(tools);
    make_graph_menu(tools);
    QMenu* help = menuBar()->addMenu(tr("&Help"));
    add(help, tr("&Mouse and Keys"), standard(QKeySequence::HelpContents), [this] {
        QMessageBox::information(this, tr("Mouse and keys"),
                                 tr("Drag or scroll to pan; Ctrl+scroll or pinch to zoom.\n"
                                    "Double-click a cluster, or press Enter, to fold or unfold it.\n"
                                    "Up and Down follow edges; Left and Right choose among them.\n"
                                    "Click a stub to jump to its other end. Esc clears the highlight.\n"
                                    "The menus show the other shortcuts."));
    });
    add(help, tr("&About opscope"), {}, [this] {
        QMessageBox::about(this, tr("About opscope"),
                           tr("opscope %1\nCheck, draw, profile and compare tensor computation graphs.")
                               .arg(QApplication::applicationVersion()));
    });
}

void MainWindow::make_file_menu(QToolBar* tools) {
    QMenu* menu = menuBar()->addMenu(tr("&File"));
    add_tool(tools, add(menu, tr("&Open…"), standard(QKeySequence::Open), [this] { choose_graph(); }), tr("Open"));
    const auto add_files = [this](QMenu* list, const QStringList& paths, bool whole_paths) {
        for (const QString& path : paths) {
            add(list, (whole_paths ? QString(path) : QFileInfo(path).fileName()).replace('&', "&&"), {},
                [this, path] { session_.open(path); });
        }
    };
    QMenu* recent = menu->addMenu(tr("Open &Recent"));
    connect(menu, &QMenu::aboutToShow, this, [recent, add_files] {
        recent->clear();
        add_files(recent, QSettings().value("recent").toStringList(), true);
        recent->setEnabled(!recent->isEmpty());
    });
    add_files(menu->addMenu(tr("Open E&xample")), StartPage::examples(), false);
    add(
        menu, tr("Re&load"), {Qt::Key_F5}, [this] { session_.reload(); }, always);
    menu->addSeparator();
    add(
        menu, tr("Open &Profile…"), {},
        [this] {
            choose_file(tr("Open a profile"), tr("Profiles (*.json *.gz);;All files (*)"),
                        [this](const QString& path) { session_.open_profile(path); });
        },
        [this] { return !session_.is_comparing(); });
    add(
        menu, tr("&Compare with…"), {Qt::CTRL | Qt::Key_D},
        [this] {
            choose_file(tr("Choose the older version"), kGraphFilter,
                        [this](const QString& path) { session_.compare_with(path); });
        },
        always);
    add(
        menu, tr("E&nd Comparison"), {}, [this] { session_.reload(); }, [this] { return session_.is_comparing(); });
    menu->addSeparator();
    add_tool(tools,
             add(
                 menu, tr("&Export Picture…"), {Qt::CTRL | Qt::Key_E}, [this] { choose_export(); }, always),
             tr("Export"));
    add(
        menu, tr("Copy P&icture"), standard(QKeySequence::Copy),
        [this] {
            QApplication::clipboard()->setImage(picture_image(*session_.diagram(), image_scale(*session_.diagram())));
            statusBar()->showMessage(tr("Copied the picture."), kMessageMilliseconds);
        },
        always);
    add(
        menu, tr("Copy &Visible Area"), {Qt::CTRL | Qt::SHIFT | Qt::Key_C},
        [this] { QApplication::clipboard()->setPixmap(view_->grab()); }, always);
    menu->addSeparator();
    add(menu, tr("&Quit"), standard(QKeySequence::Quit, {Qt::CTRL | Qt::Key_Q, Qt::CTRL | Qt::Key_W}),
        [this] { close(); });
    tools->addSeparator();
}

void MainWindow::make_go_menu(QToolBar* tools) {
    QMenu* menu = menuBar()->addMenu(tr("&Go"));
    for (const int step : {-1, 1}) {
        add_tool(
            tools,
            add(
                menu, step < 0 ? tr("&Back") : tr("&Forward"), {Qt::ALT | (step < 0 ? Qt::Key_Left : Qt::Key_Right)},
                [this, step] { session_.walk_history(step); },
                [this, step] { return session_.can_walk_history(step); }),
            step < 0 ? "←" : "→");
    }
    const auto find = [this] {
        outline_dock_->show();
        outline_dock_->raise();
        auto* field = findChild<QLineEdit*>("search");
        field->setFocus();
        field->selectAll();
    };
    add(menu, tr("F&ind…"), standard(QKeySequence::Find), find, always);
    add(
        menu, tr("Back to the &Graph"), {Qt::Key_F6}, [this] { view_->setFocus(); }, always);
    menu->addSeparator();
    const auto is_comparing = [this] { return session_.is_comparing(); };
    add(
        menu, tr("&Next Change"), {Qt::Key_F7}, [this] { session_.go_to_change(1); }, is_comparing);
    add(
        menu, tr("&Previous Change"), {Qt::SHIFT | Qt::Key_F7}, [this] { session_.go_to_change(-1); }, is_comparing);
    tools->addSeparator();
}

void MainWindow::make_view_menu(QToolBar* tools) {
    constexpr double kZoomStep = 1.3;
    QMenu* menu = menuBar()->addMenu(tr("&View"));
    add_tool(tools,
             add(
                 menu, tr("Zoom &Out"), standard(QKeySequence::ZoomOut) << Qt::Key_Minus,
                 [this] { view_->set_zoom(view_->zoom() / kZoomStep); }, always),
             "−");
    add_tool(tools,
             add(
                 menu, tr("Zoom &In"), standard(QKeySequence::ZoomIn) << (Qt::CTRL | Qt::Key_Equal) << Qt::Key_Plus,
                 [this] { view_->set_zoom(view_->zoom() * kZoomStep); }, always),
             "+");
    add(
        menu, tr("&Actual Size"), {Qt::CTRL | Qt::Key_1}, [this] { view_->set_zoom(1); }, always);
    add_tool(tools,
             add(
                 menu, tr("&Fit"), {Qt::CTRL | Qt::Key_0, Qt::Key_F}, [this] { view_->fit(); }, always),
             tr("Fit"));
    tools->addSeparator();
    menu->addSeparator();
    make_color_chooser(menu->addMenu(tr("&Colour by")), tools);
    add_switch(menu, tr("&Dark Theme"), "dark", false,
               [this](bool is_on) { session_.set_theme(is_on ? Theme::dark() : Theme::light()); });
    add_switch(menu, tr("&Stubs for Long Edges"), "stubs", true, [this](bool is_on) { session_.set_stubs(is_on); });
    add_switch(menu, tr("&Minimap"), "minimap", true, [this](bool is_on) { view_->set_minimap_enabled(is_on); });
    menu->addSeparator();
    for (QDockWidget* dock : docks_) {
        menu->addAction(dock->toggleViewAction());
        conditions_.emplace_back(dock->toggleViewAction(), always);
    }
}

void MainWindow::make_color_chooser(QMenu* menu, QToolBar* tools) {
    colors_ = new QComboBox;
    colors_->setObjectName("colors");
    colors_->setFocusPolicy(Qt::TabFocus);
    for (const QString& name : {tr("Op"), tr("Time"), tr("Memory"), tr("Element type"), tr("Device"), tr("Change")}) {
        const int row = colors_->count();
        const auto by = static_cast<ColorBy>(row);
        colors_->addItem(name);
        const auto is_known = [this, by] {
            return by == ColorBy::Time || by == ColorBy::Memory ? session_.subject().overlay().profile != nullptr
                                                                : by != ColorBy::Change || session_.is_comparing();
        };
        QAction* action = add(
            menu, name, {QKeySequence(Qt::Key_1 + row)}, [this, by] { session_.set_color(by); }, is_known);
        connect(action, &QAction::enabledChanged, colors_, [this, row](bool is_on) {
            qobject_cast<QStandardItemModel*>(colors_->model())->item(row)->setEnabled(is_on);
        });
    }
    connect(colors_, &QComboBox::activated, this, [this](int row) { session_.set_color(static_cast<ColorBy>(row)); });
    tools->addWidget(new QLabel(tr(" Colour by ")));
    tools->addWidget(colors_);
    tools->addSeparator();
}

void MainWindow::make_graph_menu(QToolBar* tools) {
    QMenu* menu = menuBar()->addMenu(tr("G&raph"));
    const auto has_selection = [this] { return session_.selection() != kNone; };
    add(
        menu, tr("Fold or &Unfold"), {}, [this] { session_.toggle_fold(session_.selection()); }, has_selection);
    add(
        menu, tr("Unfold &All"), {Qt::CTRL | Qt::Key_BracketRight}, [this] { session_.set_all_open(true); }, always);
    add(
        menu, tr("Fold A&ll"), {Qt::CTRL | Qt::Key_BracketLeft}, [this] { session_.set_all_open(false); }, always);
    menu->addSeparator();
    add_tool(tools,
             add(
                 menu, tr("Highlight What &Feeds It"), {Qt::Key_U}, [this] { session_.trace(Reach::Upstream); },
                 has_selection),
             tr("Upstream"));
    add_tool(tools,
             add(
                 menu, tr("Highlight What It Fee&ds"), {Qt::Key_D}, [this] { session_.trace(Reach::Downstream); },
                 has_selection),
             tr("Downstream"));
    add_tool(tools,
             add(
                 menu, tr("&Isolate"), {Qt::Key_I}, [this] { session_.isolate(); }, has_selection),
             tr("Isolate"));
    add_tool(tools,
             add(
                 menu, tr("Show &Everything"), {Qt::Key_A}, [this] { session_.show_everything(); },
                 [this] { return session_.diagram()->view.focus.has_value(); }),
             tr("Show all"));
    view_->addActions(menu->actions());
    view_->setContextMenuPolicy(Qt::ActionsContextMenu);
    menu->addSeparator();
    tools->addSeparator();
    add_tool(tools,
             add(
                 menu, tr("&Run…"), {Qt::CTRL | Qt::Key_R}, [this] { ask_to_run(); },
                 [this] { return !session_.is_comparing(); }),
             tr("▶ Run"));
    QMenu* targets = menu->addMenu(tr("&Predict Fallbacks for"));
    auto* group = new QActionGroup(targets);
    for (const char* target : {"", "cuda", "opencl", "onnxruntime-cuda"}) {
        QAction* action = group->addAction(
            add(targets, *target == 0 ? tr("Nothing") : target, {}, [this, target] { session_.set_target(target); }));
        action->setCheckable(true);
        action->setChecked(*target == 0);
    }
}

void MainWindow::choose_file(const QString& title, const QString& filter,
                             const std::function<void(const QString&)>& use) {
    auto* dialog =
        new QFileDialog(this, title, QFileInfo(QSettings().value("recent").toStringList().value(0)).path(), filter);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    connect(dialog, &QFileDialog::fileSelected, this, use);
    dialog->open();
}

void MainWindow::choose_graph() {
    choose_file(tr("Open a graph"), kGraphFilter, [this](const QString& path) { session_.open(path); });
}

void MainWindow::choose_export() {
    auto* dialog =
        new QFileDialog(this, tr("Export the picture"), {}, "PNG (*.png);;SVG (*.svg);;PDF (*.pdf);;DOT (*.dot)");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix("png");
    dialog->selectFile(QFileInfo(session_.path()).baseName() + ".png");
    connect(dialog, &QFileDialog::filterSelected, dialog,
            [dialog](const QString& filter) { dialog->setDefaultSuffix(filter.left(3).toLower()); });
    connect(dialog, &QFileDialog::fileSelected, this, &MainWindow::export_to);
    dialog->open();
}

void MainWindow::export_to(const QString& path) {
    export_.start(tr("Exporting"),
                  [this, path, diagram = session_.diagram()](const Progress& progress) -> Task::Finish {
                      const std::string name = QFile::encodeName(path).toStdString();
                      const std::string bytes = picture_bytes(*diagram, picture_format(name));
                      progress.throw_if_stopped();
                      write_file(name, bytes);
                      const QString advice = legibility_advice(*diagram).empty()
                                                 ? ""
                                                 : tr(" It is too large to read at a glance; fold or isolate a part.");
                      return [this, path, advice] {
                          statusBar()->showMessage(tr("Wrote %1.").arg(path) + advice, kMessageMilliseconds);
                      };
                  });
}

void MainWindow::ask_to_run() {
    if (run_dialog_ == nullptr) {
        run_dialog_ = new RunDialog(session_.subject().model(), this);
        connect(run_dialog_, &QDialog::accepted, this,
                [this] { session_.run(run_dialog_->options(), run_dialog_->inputs_file()); });
    }
    run_dialog_->open();
}

}  // namespace opscope
