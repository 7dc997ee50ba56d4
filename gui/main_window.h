#pragma once

#include <QMainWindow>
#include <QPointer>
#include <functional>
#include <vector>

#include "gui/session.h"

class QComboBox;
class QLabel;
class QStackedWidget;

namespace opscope {

class Banner;
class GraphView;
class RunDialog;
class StartPage;

/// The window. Its size, panels, theme and recent files are kept in the application's QSettings.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    explicit MainWindow(LoadOptions options = {});
    ~MainWindow() override;

    Session& session() { return session_; }
    GraphView& view() { return *view_; }

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    using Condition = std::function<bool()>;

    void make_pages();
    void make_docks();
    void make_status_bar();
    void show_graph_page();
    void on_subject_changed();
    void remember(const QString& path);
    void refresh();

    // In main_window_menus.cpp.
    QAction* add(QMenu* menu, const QString& text, const QList<QKeySequence>& keys, const std::function<void()>& act,
                 Condition is_enabled = {});
    QAction* add_switch(QMenu* menu, const QString& text, const QString& setting, bool initial,
                        const std::function<void(bool)>& apply);
    void make_menus();
    void make_file_menu(QToolBar* tools);
    void make_go_menu(QToolBar* tools);
    void make_view_menu(QToolBar* tools);
    void make_graph_menu(QToolBar* tools);
    void make_color_chooser(QMenu* menu, QToolBar* tools);
    void choose_file(const QString& title, const QString& filter, const std::function<void(const QString&)>& use);
    void choose_graph();
    void choose_export();
    void export_to(const QString& path);
    void ask_to_run();

    Session session_;
    Task export_;
    GraphView* view_ = nullptr;
    StartPage* start_page_ = nullptr;
    QStackedWidget* pages_ = nullptr;
    Banner* banner_ = nullptr;
    QLabel* facts_ = nullptr;
    QComboBox* colors_ = nullptr;
    QPointer<RunDialog> run_dialog_;
    const Model* shown_model_ = nullptr;
    QList<QDockWidget*> docks_;
    QDockWidget* outline_dock_ = nullptr;
    QDockWidget* findings_dock_ = nullptr;
    QDockWidget* profile_dock_ = nullptr;
    QDockWidget* memory_dock_ = nullptr;
    QDockWidget* changes_dock_ = nullptr;
    std::vector<std::pair<QAction*, Condition>> conditions_;
};

}  // namespace opscope
