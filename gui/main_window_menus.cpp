// The part of MainWindow that makes its menus and tool bar.

#include <QActionGroup>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QDockWidget>
#include <QFileInfo>
#include <QLabel>
#include <QLineEdit>
#include <QMenuBar>
#include <QMessageBox>
#include <QSettings>
#include <QStandardItemModel>
#include <QToolBar>

#include "app/targets.h"
#include "gui/chrome.h"
#include "gui/graph_view.h"
#include "gui/main_window.h"
#include "gui/start_page.h"

namespace opscope {
namespace {

/// Every action with a condition needs an open graph, so this one adds nothing.
bool has_graph() {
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

void add_tool(QToolBar* tools, const QString& short_text, QAction* action) {
    action->setIconText(short_text);
    action->setToolTip(action->text().remove('&') + " (" + action->shortcut().toString(QKeySequence::NativeText) + ")");
    tools->addAction(action);
}

}  // namespace

QAction* MainWindow::add(QMenu* menu, const QString& text, const QList<QKeySequence>& keys, const Act& act) {
    QAction* action = menu->addAction(text, this, act);
    action->setShortcuts(keys);
    return action;
}

QAction* MainWindow::add(QMenu* menu, const QString& text, const QList<QKeySequence>& keys, Condition is_enabled,
                         const Act& act) {
    return conditions_.emplace_back(add(menu, text, keys, act), std::move(is_enabled)).first;
}

void MainWindow::add_switch(QMenu* menu, const QString& text, const QString& setting, bool initial,
                            const std::function<void(bool)>& apply) {
    QAction* action = menu->addAction(text);
    action->setCheckable(true);
    action->setChecked(QSettings().value(setting, initial).toBool());
    apply(action->isChecked());
    connect(action, &QAction::toggled, this, [setting, apply](bool is_on) {
        QSettings().setValue(setting, is_on);
        apply(is_on);
    });
}

MainWindow::Condition MainWindow::comparing(bool wanted) const {
    return [this, wanted] { return session_.is_comparing() == wanted; };
}

void MainWindow::make_menus() {
    QToolBar* tools = addToolBar(tr("Tool bar"));
    tools->setObjectName("tools");
    tools->setMovable(false);
    make_file_menu(tools);
    make_go_menu(tools);
    make_view_menu(tools);
    make_graph_menu(tools);
    make_comparison_menu();
    QMenu* help = menuBar()->addMenu(tr("&Help"));
    add(help, tr("&Mouse and Keys"), standard(QKeySequence::HelpContents), [this] {
        QMessageBox::information(this, tr("Mouse and keys"),
                                 tr("Drag or scroll to pan; Ctrl+scroll or pinch to zoom.\n"
                                    "Click a card or an edge to inspect it; C copies its name.\n"
                                    "Double-click a block, or press Enter, to fold or unfold it.\n"
                                    "Press T to see each repeat of a block, or the helpers in a card.\n"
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
    add_tool(tools, tr("Open"), add(menu, tr("&Open…"), standard(QKeySequence::Open), [this] { choose_graph(); }));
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
    const auto has_file = [this] { return session_.path() != "-"; };
    add(menu, tr("Re&load"), {Qt::Key_F5}, has_file, [this] { session_.reload(); });
    menu->addSeparator();
    add(menu, tr("Open &Profile…"), {}, comparing(false), [this] { choose_profile(); });
    menu->addSeparator();
    add_tool(tools, tr("Export"),
             add(menu, tr("&Export Picture or Page…"), {Qt::CTRL | Qt::Key_E}, has_graph, [this] { choose_export(); }));
    add(menu, tr("Copy P&icture"), standard(QKeySequence::Copy), has_graph, [this] { copy(); });
    add(menu, tr("Copy &Visible Area"), {Qt::CTRL | Qt::SHIFT | Qt::Key_C}, has_graph,
        [this] { QApplication::clipboard()->setPixmap(view_->grab()); });
    menu->addSeparator();
    add(menu, tr("&Quit"), standard(QKeySequence::Quit, {Qt::CTRL | Qt::Key_Q, Qt::CTRL | Qt::Key_W}),
        [this] { close(); });
    tools->addSeparator();
}

void MainWindow::make_go_menu(QToolBar* tools) {
    QMenu* menu = menuBar()->addMenu(tr("&Go"));
    const auto add_walk = [&](int step, const QString& arrow, const QString& text, Qt::Key key) {
        const auto can_walk = [this, step] { return session_.can_walk_history(step); };
        add_tool(tools, arrow,
                 add(menu, text, {Qt::ALT | key}, can_walk, [this, step] { session_.walk_history(step); }));
    };
    add_walk(-1, "←", tr("&Back"), Qt::Key_Left);
    add_walk(1, "→", tr("&Forward"), Qt::Key_Right);
    const auto find = [this] {
        outline_dock_->show();
        outline_dock_->raise();
        auto* field = findChild<QLineEdit*>("search");
        field->setFocus();
        field->selectAll();
    };
    add(menu, tr("F&ind…"), standard(QKeySequence::Find), has_graph, find);
    const auto has_hot_spot = [this] { return session_.has_hot_spot(); };
    add(menu, tr("&Hot Spot"), {Qt::Key_H}, has_hot_spot, [this] { session_.go_to_hot_spot(); });
    add(menu, tr("Back to the &Graph"), {Qt::Key_F6}, has_graph, [this] { view_->setFocus(); });
    tools->addSeparator();
}

void MainWindow::make_view_menu(QToolBar* tools) {
    constexpr double kZoomStep = 1.3;
    QMenu* menu = menuBar()->addMenu(tr("&View"));
    add_tool(tools, "−",
             add(menu, tr("Zoom &Out"), standard(QKeySequence::ZoomOut) << Qt::Key_Minus, has_graph,
                 [this] { view_->set_zoom(view_->zoom() / kZoomStep); }));
    add_tool(tools, "+",
             add(menu, tr("Zoom &In"), standard(QKeySequence::ZoomIn) << (Qt::CTRL | Qt::Key_Equal) << Qt::Key_Plus,
                 has_graph, [this] { view_->set_zoom(view_->zoom() * kZoomStep); }));
    add(menu, tr("&Actual Size"), {Qt::CTRL | Qt::Key_1}, has_graph, [this] { view_->set_zoom(1); });
    add_tool(tools, tr("Fit"),
             add(menu, tr("&Fit"), {Qt::CTRL | Qt::Key_0, Qt::Key_F}, has_graph, [this] { view_->fit(); }));
    tools->addSeparator();
    menu->addSeparator();
    make_color_chooser(menu->addMenu(tr("&Colour by")), tools);
    add_switch(menu, tr("&Dark Theme"), "dark", desktop_is_dark(),
               [this](bool is_on) { session_.set_theme(is_on ? Theme::dark() : Theme::light()); });
    add_switch(menu, tr("&Stubs for Long Edges"), "stubs", true, [this](bool is_on) { session_.set_stubs(is_on); });
    add_switch(menu, tr("&Minimap"), "minimap", true, [this](bool is_on) { view_->set_minimap_enabled(is_on); });
    menu->addSeparator();
    for (QDockWidget* dock : docks_) {
        menu->addAction(dock->toggleViewAction());
        conditions_.emplace_back(dock->toggleViewAction(), has_graph);
    }
}

void MainWindow::make_color_chooser(QMenu* menu, QToolBar* tools) {
    colors_ = new QComboBox;
    colors_->setObjectName("colors");
    colors_->setFocusPolicy(Qt::TabFocus);
    for (const QString& name : {tr("Op"), tr("Time"), tr("Memory"), tr("Element type"), tr("Device"), tr("Change"),
                                tr("Multiply-adds"), tr("Parameters"), tr("Range"), tr("Error")}) {
        const int row = colors_->count();
        const auto by = static_cast<ColorBy>(row);
        colors_->addItem(name);
        const auto is_known = [this, by] {
            if (by == ColorBy::Time || by == ColorBy::Memory) {
                return session_.subject().overlay().profile != nullptr;
            }
            if (by == ColorBy::Range) {
                return session_.subject().total().range != nullptr;
            }
            if (by == ColorBy::Error) {
                return session_.subject().overlay().agreement != nullptr;
            }
            if (by == ColorBy::MultiplyAdds || by == ColorBy::Parameters) {
                return !session_.is_comparing();
            }
            return by != ColorBy::Change || session_.is_comparing();
        };
        QAction* action = add(menu, name, {QKeySequence(Qt::Key_0 + (row + 1) % 10)}, is_known,
                              [this, by] { session_.set_color(by); });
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
    const auto is_partial = [this] { return session_.diagram()->view.focus.has_value(); };
    const auto has_name = [this] { return session_.selection() != kNone || session_.edge(); };
    add(menu, tr("&Copy Name"), {Qt::Key_C}, has_name, [this] { copy_name(); });
    const auto has_no_edge = [this] { return !session_.edge(); };
    add(menu, tr("Save &Weights…"), {}, has_no_edge,
        [this] { save_weights(weights_in(session_.subject().hierarchy(), session_.selection())); });
    menu->addSeparator();
    add(menu, tr("Fold or &Unfold"), {}, has_selection, [this] { session_.toggle_fold(session_.selection()); });
    add(menu, tr("&Take Apart or Join"), {Qt::Key_T}, has_selection,
        [this] { session_.toggle_apart(session_.selection()); });
    add(menu, tr("Show or Hide &Node Ids"), {Qt::Key_N}, has_graph,
        [this] { session_.set_ids(!session_.diagram()->view.shows_ids); });
    add_tool(tools, tr("Overview"),
             add(menu, tr("Back to the &Overview"), {Qt::Key_O}, has_graph, [this] { session_.show_overview(); }));
    add_tool(tools, tr("Unfold all"),
             add(menu, tr("Unfold &All"), {Qt::CTRL | Qt::Key_BracketRight}, has_graph,
                 [this] { session_.set_all_open(true); }));
    tools->addSeparator();
    add(menu, tr("Fold A&ll"), {Qt::CTRL | Qt::Key_BracketLeft}, has_graph, [this] { session_.set_all_open(false); });
    menu->addSeparator();
    add_tool(tools, tr("Upstream"), add(menu, tr("Highlight What &Feeds It"), {Qt::Key_U}, has_selection, [this] {
                 session_.trace(TraceDirection::Upstream);
             }));
    add_tool(tools, tr("Downstream"), add(menu, tr("Highlight What It Fee&ds"), {Qt::Key_D}, has_selection, [this] {
                 session_.trace(TraceDirection::Downstream);
             }));
    add_tool(tools, tr("Isolate"),
             add(menu, tr("&Isolate"), {Qt::Key_I}, has_selection, [this] { session_.isolate(); }));
    add_tool(tools, tr("Show all"),
             add(menu, tr("Show &Everything"), {Qt::Key_A}, is_partial, [this] { session_.show_everything(); }));
    view_->addActions(menu->actions());
    view_->setContextMenuPolicy(Qt::ActionsContextMenu);
    menu->addSeparator();
    tools->addSeparator();
    add_tool(tools, tr("▶ Run"),
             add(menu, tr("&Run…"), {Qt::CTRL | Qt::Key_R}, comparing(false), [this] { ask_to_run(); }));
    add(menu, tr("Fi&x All Findings…"), {Qt::CTRL | Qt::SHIFT | Qt::Key_F}, comparing(false),
        [this] { ask_to_fix(nullptr); });
    make_target_chooser(menu->addMenu(tr("&Predict Fallbacks for")));
}

void MainWindow::make_comparison_menu() {
    QToolBar* tools = addToolBar(tr("Comparison"));
    comparison_tools_ = tools;
    tools->setObjectName("comparison");
    tools->setMovable(false);
    tools->addSeparator();
    tools->hide();
    QMenu* menu = menuBar()->addMenu(tr("&Compare"));
    add(menu, tr("&Compare with…"), {Qt::CTRL | Qt::Key_D}, has_graph, [this] { choose_older_version(); });
    add_tool(tools, tr("Previous"),
             add(menu, tr("&Previous Change"), {Qt::SHIFT | Qt::Key_F7}, comparing(true),
                 [this] { session_.go_to_change(-1); }));
    add_tool(tools, tr("Next"),
             add(menu, tr("&Next Change"), {Qt::Key_F7}, comparing(true), [this] { session_.go_to_change(1); }));
    add_tool(tools, tr("End comparison"),
             add(menu, tr("&End Comparison"), {Qt::CTRL | Qt::SHIFT | Qt::Key_D}, comparing(true),
                 [this] { session_.end_comparison(); }));
    menu->addSeparator();
    add(menu, tr("Compare N&umbers…"), {Qt::CTRL | Qt::SHIFT | Qt::Key_R}, has_graph,
        [this] { ask_to_compare_numbers(); });
    const auto has_divergence = [this] { return session_.has_divergence(); };
    add(menu, tr("Go to the &First Divergence"), {Qt::Key_F8}, has_divergence, [this] { session_.go_to_divergence(); });
}

void MainWindow::make_target_chooser(QMenu* menu) {
    auto* group = new QActionGroup(menu);
    const auto add_target = [&](const QString& text, const std::string& target) {
        QAction* action = group->addAction(add(menu, text, {}, [this, target] { session_.set_target(target); }));
        action->setCheckable(true);
        action->setChecked(target.empty());
    };
    add_target(tr("The Project's Target, If Any"), "");
    for (const std::string& target : target_names()) {
        add_target(QString::fromStdString(target), target);
    }
}

}  // namespace opscope
