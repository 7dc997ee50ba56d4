#include "gui/main_window.h"

#include <QComboBox>
#include <QDockWidget>
#include <QDropEvent>
#include <QFileInfo>
#include <QLabel>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QStackedWidget>
#include <QStatusBar>
#include <QToolBar>
#include <QVBoxLayout>

#include "base/text.h"
#include "diagram/sheet.h"
#include "gui/chrome.h"
#include "gui/compare_dialog.h"
#include "gui/fix_dialog.h"
#include "gui/graph_view.h"
#include "gui/panels/panels.h"
#include "gui/qt_canvas.h"
#include "gui/run_dialog.h"
#include "gui/start_page.h"

namespace opscope {
namespace {

constexpr int kMostRecentFiles = 8;
constexpr int kOutlineWidth = 250;
constexpr int kInspectorWidth = 310;

QString dropped_file(const QDropEvent& event) {
    return event.mimeData()->urls().value(0).toLocalFile();
}

QWidget* column_of(const QList<QWidget*>& widgets, const QWidget* stretching) {
    auto* whole = new QWidget;
    auto* column = new QVBoxLayout(whole);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(0);
    for (QWidget* widget : widgets) {
        column->addWidget(widget, widget == stretching ? 1 : 0);
    }
    return whole;
}

}  // namespace

MainWindow::MainWindow(LoadOptions options) : session_(std::move(options)) {
    setWindowTitle("opscope");
    setWindowIcon(QIcon(":/opscope.png"));
    setAcceptDrops(true);
    connect(&session_, &Session::theme_changed, this, [this] { apply_theme(session_.theme()); });
    make_pages();
    make_docks();
    make_status_bar();
    make_menus();
    apply_theme(session_.theme());
    connect(&session_, &Session::subject_changed, this, &MainWindow::on_subject_changed);
    connect(&session_, &Session::opened, this, &MainWindow::on_opened);
    connect(&session_, &Session::diagram_changed, this, &MainWindow::refresh);
    connect(&session_, &Session::selection_changed, this, &MainWindow::refresh);
    connect(&session_, &Session::became_idle, this, &MainWindow::refresh);
    connect(&session_, &Session::fixed, this, [this](const FixOutcome& outcome) {
        show_fix_report(this, outcome, [this](const QString& path) { session_.open(path); });
    });
    if (!restoreGeometry(QSettings().value("geometry").toByteArray())) {
        resize(QSize(1360, 860).boundedTo(screen()->availableSize()));
    }
    tell_room();
    refresh();
}

MainWindow::~MainWindow() {
    // The panels hold references to the session, which would otherwise go first.
    qDeleteAll(docks_);
    delete takeCentralWidget();
}

void MainWindow::make_pages() {
    view_ = new GraphView(session_);
    banner_ = new Banner;
    start_page_ = new StartPage;
    start_page_->set_recent_files(QSettings().value("recent").toStringList());
    guess_notice_ = new QLabel;
    guess_notice_->setObjectName("guess notice");
    guess_notice_->setTextFormat(Qt::PlainText);
    guess_notice_->setWordWrap(true);
    guess_notice_->setMargin(5);
    pages_ = new QStackedWidget;
    pages_->addWidget(start_page_);
    pages_->addWidget(column_of({make_breadcrumb(session_), guess_notice_, view_, make_legend_strip(session_)}, view_));
    setCentralWidget(column_of({banner_, pages_}, pages_));
    connect(start_page_, &StartPage::file_chosen, &session_, &Session::open);
    connect(start_page_, &StartPage::browse_requested, this, &MainWindow::choose_graph);
    connect(&session_, &Session::failed, banner_, &Banner::show_message);
}

void MainWindow::make_docks() {
    const auto add_dock = [this](const QString& title, QWidget* panel, Qt::DockWidgetArea area,
                                 QWidget* controls = nullptr) {
        auto* dock = new QDockWidget(title, this);
        dock->setObjectName(title);
        dock->setTitleBarWidget(make_title_bar(*dock, controls));
        dock->setWidget(panel);
        dock->setFeatures(QDockWidget::DockWidgetClosable | QDockWidget::DockWidgetMovable);
        addDockWidget(area, dock);
        dock->hide();
        docks_ << dock;
        return dock;
    };
    setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
    const auto fix = [this](const Finding& finding) { ask_to_fix(&finding); };
    findings_dock_ = add_dock("Findings", make_findings_panel(session_, fix), Qt::LeftDockWidgetArea);
    outline_dock_ = add_dock("Outline", make_outline_panel(session_), Qt::LeftDockWidgetArea);
    const auto save = [this](const std::vector<StoredWeight>& weights) { save_weights(weights); };
    inspector_dock_ = add_dock("Inspector", make_inspector_panel(session_, save), Qt::RightDockWidgetArea);
    const PanelWithControls profile = make_profile_panel(session_);
    profile_dock_ = add_dock("Profile", profile.panel, Qt::BottomDockWidgetArea, profile.controls);
    memory_dock_ = add_dock("Memory", make_memory_panel(session_), Qt::BottomDockWidgetArea);
    changes_dock_ = add_dock("Changes", make_changes_panel(session_), Qt::BottomDockWidgetArea);
}

void MainWindow::make_status_bar() {
    facts_ = new QLabel;
    facts_->setTextFormat(Qt::PlainText);
    facts_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    facts_->setIndent(6);
    auto* busy = new BusyIndicator;
    auto* zoom = new QLabel;
    statusBar()->setMinimumHeight(busy->sizeHint().height() + 6);
    statusBar()->addWidget(facts_, 1);
    statusBar()->addPermanentWidget(busy);
    statusBar()->addPermanentWidget(zoom);
    connect(view_, &GraphView::zoom_changed, zoom,
            [zoom](double scale) { zoom->setText(QString::number(100 * scale, 'f', scale < 0.01 ? 3 : 0) + '%'); });
    const auto finish = [this, busy] {
        if (!is_busy()) {
            busy->finish();
        }
    };
    connect(&session_, &Session::progressed, busy, &BusyIndicator::show_progress);
    connect(&session_, &Session::became_idle, busy, finish);
    connect(busy, &BusyIndicator::cancel_requested, &session_, &Session::cancel);
    for (Task* task : {&export_, &copy_, &shapes_}) {
        connect(task, &Task::progressed, busy, &BusyIndicator::show_progress);
        connect(task, &Task::ended, busy, finish);
        connect(task, &Task::failed, banner_, &Banner::show_message);
        connect(busy, &BusyIndicator::cancel_requested, task, &Task::cancel);
    }
}

bool MainWindow::is_busy() const {
    return session_.is_busy() || export_.is_running() || copy_.is_running() || shapes_.is_running();
}

void MainWindow::show_graph_page() {
    pages_->setCurrentIndex(1);
    if (!restoreState(QSettings().value("panels").toByteArray())) {
        for (QDockWidget* dock : docks_) {
            dock->setVisible(dockWidgetArea(dock) != Qt::BottomDockWidgetArea);
        }
        resizeDocks({outline_dock_, inspector_dock_}, {kOutlineWidth, kInspectorWidth}, Qt::Horizontal);
    }
    findings_dock_->hide();
    view_->setFocus();
}

void MainWindow::on_subject_changed() {
    if (pages_->currentWidget() == start_page_) {
        show_graph_page();
    }
    banner_->hide();
    comparison_tools_->setVisible(session_.is_comparing());
    fit_bottom_panels();
    fit_findings_panel();
}

/// A panel that the reader closed or resized stays so while its list keeps its length.
void MainWindow::fit_findings_panel() {
    constexpr int kLinesOfFinding = 7;
    const std::size_t count = session_.subject().overlay().findings.size();
    if (std::exchange(listed_findings_, count) == count) {
        return;
    }
    findings_dock_->setVisible(count > 0);
    const int lines = 2 + kLinesOfFinding * static_cast<int>(std::min<std::size_t>(count, 10));
    // The height of the column is known once the other panels have their room.
    QTimer::singleShot(0, this, [this, lines] {
        const int whole = centralWidget()->height();
        const int wanted = std::min(lines * fontMetrics().height(), whole / 2);
        resizeDocks({findings_dock_, outline_dock_}, {wanted, whole - wanted}, Qt::Vertical);
    });
}

void MainWindow::fit_bottom_panels() {
    constexpr int kLinesOfPanel = 14;
    const Overlay& overlay = session_.subject().overlay();
    const Profile* profile = overlay.profile.get();
    const bool had_panel = profile_dock_->isVisible() || changes_dock_->isVisible();
    profile_dock_->setVisible(profile != nullptr);
    memory_dock_->setVisible(profile != nullptr && !profile->memory.empty());
    changes_dock_->setVisible(overlay.changes && session_.subject().total().changes > 0);
    changes_dock_->setWindowTitle(session_.is_comparing()
                                      ? tr("Changes since %1").arg(QFileInfo(session_.older_path()).fileName())
                                      : tr("Changes"));
    if (!had_panel) {
        resizeDocks({profile != nullptr ? profile_dock_ : changes_dock_}, {kLinesOfPanel * fontMetrics().height()},
                    Qt::Vertical);
        resizeDocks({profile_dock_, memory_dock_}, {width() * 3 / 5, width() / 5}, Qt::Horizontal);
    }
}

/// An estimate, since a graph is laid out before its panels are known.
void MainWindow::tell_room() {
    const QSize furniture(kOutlineWidth + kInspectorWidth + 50, 220);
    const QSizeF room = (size() - furniture).expandedTo({640, 520});
    session_.set_room({room.width(), room.height()});
}

void MainWindow::resizeEvent(QResizeEvent* event) {
    tell_room();
    QMainWindow::resizeEvent(event);
}

void MainWindow::on_opened(const QString& path) {
    if (std::exchange(shown_path_, path) != path) {
        shapes_.cancel();
        delete run_dialog_;
        delete compare_dialog_;
        delete fix_dialog_;
    }
    if (path != "-" && !path.startsWith(":/")) {
        QSettings settings;
        QStringList recent = settings.value("recent").toStringList();
        recent.removeAll(path);
        recent.prepend(path);
        settings.setValue("recent", recent.mid(0, kMostRecentFiles));
    }
}

void MainWindow::refresh() {
    for (const auto& [action, is_enabled] : conditions_) {
        action->setEnabled(session_.diagram() && is_enabled());
    }
    colors_->setEnabled(session_.diagram() != nullptr);
    if (const Diagram* diagram = session_.diagram().get()) {
        // The notice has a strip of its own, because the status bar cuts off what does not fit.
        const Overlay& overlay = diagram->subject->overlay();
        const std::string notice = guess_notice(overlay);
        guess_notice_->setText(to_qt(overlay.agreement ? join(overlay.summary, "\n") : notice));
        guess_notice_->setVisible(!guess_notice_->text().isEmpty());
        std::vector<std::string> heading = heading_of(*diagram);
        if (!notice.empty()) {
            heading.pop_back();
        }
        if (overlay.findings.empty() && !overlay.changes) {
            heading[1] += " · no findings";
        }
        setWindowTitle(to_qt(heading[0]) + (session_.is_comparing() ? tr(" (comparison)") : "") + " — opscope");
        facts_->setText(to_qt(join(std::span(heading).subspan(1), " · ")));
        findings_dock_->setWindowTitle((session_.is_comparing() ? tr("New findings (%1)") : tr("Findings (%1)"))
                                           .arg(session_.subject().overlay().findings.size()));
        colors_->setCurrentIndex(static_cast<int>(diagram->view.color));
    }
}

void MainWindow::closeEvent(QCloseEvent* event) {
    QSettings settings;
    settings.setValue("geometry", saveGeometry());
    if (session_.diagram()) {
        settings.setValue("panels", saveState());
    }
    session_.cancel();
    QMainWindow::closeEvent(event);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (!dropped_file(*event).isEmpty()) {
        event->acceptProposedAction();
    }
}

void MainWindow::dropEvent(QDropEvent* event) {
    const QString path = dropped_file(*event);
    if (path.endsWith(".json") && session_.diagram()) {
        session_.open_profile(path);
    } else {
        session_.open(path);
    }
}

}  // namespace opscope
