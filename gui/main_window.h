#pragma once

#include <QMainWindow>
#include <QPointer>
#include <functional>
#include <vector>

#include "diagram/weights_in.h"
#include "gui/session.h"

class QComboBox;
class QLabel;
class QStackedWidget;

namespace opscope {

class Banner;
class GraphView;
class RunDialog;
class CompareDialog;
class FixDialog;
class StartPage;

/// The window. Its size, panels, theme and recent files are kept in the application's QSettings.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    explicit MainWindow(LoadOptions options = {});
    ~MainWindow() override;

    Session& session() { return session_; }
    GraphView& view() { return *view_; }
    bool is_busy() const;

protected:
    void closeEvent(QCloseEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    using Act = std::function<void()>;
    using Condition = std::function<bool()>;

    void make_pages();
    void make_docks();
    void make_status_bar();
    void show_graph_page();
    void on_subject_changed();
    void fit_findings_panel();
    void fit_bottom_panels();
    void tell_room();
    void on_opened(const QString& path);
    void refresh();

    // In main_window_menus.cpp.
    QAction* add(QMenu* menu, const QString& text, const QList<QKeySequence>& keys, const Act& act);
    QAction* add(QMenu* menu, const QString& text, const QList<QKeySequence>& keys, Condition is_enabled,
                 const Act& act);
    void add_switch(QMenu* menu, const QString& text, const QString& setting, bool initial,
                    const std::function<void(bool)>& apply);
    Condition comparing(bool wanted) const;
    void make_menus();
    void make_file_menu(QToolBar* tools);
    void make_go_menu(QToolBar* tools);
    void make_view_menu(QToolBar* tools);
    void make_graph_menu(QToolBar* tools);
    void make_comparison_menu();
    void make_color_chooser(QMenu* menu, QToolBar* tools);
    void make_target_chooser(QMenu* menu);

    // In main_window_commands.cpp.
    void choose_file(const QString& title, const QString& filter, const std::function<void(const QString&)>& use);
    void choose_graph();
    void choose_profile();
    void choose_older_version();
    void choose_export();
    void export_to(const QString& path);
    void choose_new_file(const QString& title, const QStringList& filters, const QString& name,
                         const std::function<void(const QString&)>& use);
    void save_weights(const std::vector<StoredWeight>& weights);
    void copy();
    void copy_name();
    void tell_of_picture(const QString& done, const Diagram& diagram);
    void ask_to_run();
    void ask_to_compare_numbers();
    /// Null stands for all findings.
    void ask_to_fix(const Finding* finding);
    /// Opens the dialog once the shapes that it must ask for are known.
    void open_run_dialog(RunDialog* dialog);

    Session session_;
    Task export_;
    Task copy_;
    Task shapes_;  ///< for the Run dialog
    GraphView* view_ = nullptr;
    StartPage* start_page_ = nullptr;
    QStackedWidget* pages_ = nullptr;
    Banner* banner_ = nullptr;
    QLabel* facts_ = nullptr;
    QLabel* guess_notice_ = nullptr;
    QComboBox* colors_ = nullptr;
    QToolBar* comparison_tools_ = nullptr;
    QPointer<RunDialog> run_dialog_;
    QPointer<CompareDialog> compare_dialog_;
    QPointer<FixDialog> fix_dialog_;
    QString shown_path_;
    std::size_t listed_findings_ = 0;
    QList<QDockWidget*> docks_;
    QDockWidget* outline_dock_ = nullptr;
    QDockWidget* findings_dock_ = nullptr;
    QDockWidget* inspector_dock_ = nullptr;
    QDockWidget* profile_dock_ = nullptr;
    QDockWidget* memory_dock_ = nullptr;
    QDockWidget* changes_dock_ = nullptr;
    std::vector<std::pair<QAction*, Condition>> conditions_;
};

}  // namespace opscope
