#pragma once

#include <QFileSystemWatcher>
#include <QObject>
#include <QTimer>
#include <memory>
#include <vector>

#include "diagram/edge_contents.h"
#include "exec/run.h"
#include "formats/load.h"
#include "gui/task.h"

namespace opscope {

/// How a new diagram follows from the last, so that the view can keep its place.
struct Transition {
    std::shared_ptr<const Diagram> before;  ///< null when the reader has no place to keep
    std::vector<ElementId> renamed;         ///< after a reload, the new id of each old element, or kNone
    ElementId anchor = kNone;               ///< what should not move; by default what is in the middle
};

/// What the open graph's numbers are compared with. One of these is set.
struct OtherSide {
    QString graph;
    QString values;
    DType precision = DType::Unknown;
};

struct FixRequest {
    std::string cause;  ///< empty for all findings
    bool is_unsafe = false;
    QString output;  ///< empty for a what-if
};

struct FixOutcome {
    QString report;
    QString written;  ///< the repaired graph's file, or empty
};

enum class TraceDirection : std::uint8_t { None, Upstream, Downstream, Both };

/// The state of one window, which its view and panels share. All slow work runs off the UI thread.
class Session : public QObject {
    Q_OBJECT

public:
    explicit Session(LoadOptions options = {}, QObject* parent = nullptr);

    /// Null until a graph is open.
    const std::shared_ptr<const Diagram>& diagram() const { return diagram_; }
    const Subject& subject() const { return *diagram_->subject; }
    /// The open graph by itself, also while it is compared with an older one.
    const std::shared_ptr<const Subject>& open_subject() const { return uncompared_ ? uncompared_->subject : subject_; }
    const Theme& theme() const { return *view_.theme; }
    const QString& path() const { return path_; }
    /// Of the older version in a comparison.
    const QString& older_path() const { return older_path_; }
    ElementId selection() const { return selection_; }
    /// The selected edge. While there is one, no element is selected.
    const std::optional<EdgeContents>& edge() const { return edge_; }
    /// By element; empty when nothing is highlighted.
    const std::vector<bool>& highlight() const { return highlight_; }
    bool is_busy() const { return work_.is_running() || layout_.is_running(); }
    bool is_comparing() const { return diagram_ && subject().overlay().changes; }

    /// A path that starts with ":/" is a bundled example.
    void open(const QString& path);
    /// Reads the file again, keeping the folds, the selection and the place. A comparison is made again.
    void reload();
    void open_profile(const QString& path);
    /// `inputs` names an .npz, or is empty.
    void run(RunOptions options, const QString& inputs);
    /// Colours the open graph by its error against the other side, and goes to the first divergence.
    void compare_numbers(const OtherSide& other, RunOptions options, const QString& inputs);
    /// Repairs the file as it is now, proves that, and emits `fixed`. The open graph stays.
    void fix(const FixRequest& request, RunOptions options, const QString& inputs);
    /// Shows what changed from the graph in `old_path` to the open one.
    void compare_with(const QString& old_path);
    void end_comparison();
    /// Empty leaves the choice to the project's settings.
    void set_target(const std::string& target);
    void cancel();

    void select(ElementId id);
    void select_edge(EdgeContents edge);
    /// Selects the element, unfolds what hides it, and asks the view to show it.
    void go_to(ElementId id);
    void go_to_finding(std::size_t index);
    /// Whether numbers were compared, and did not agree.
    bool has_divergence() const {
        return diagram_ && subject().overlay().agreement && subject().overlay().agreement->first_divergence;
    }
    void go_to_divergence();
    void go_to_hot_spot() { go_to(hot_spot_); }
    bool has_hot_spot() const { return hot_spot_ != kNone; }
    /// `step` is 1 for the next and -1 for the previous.
    void go_to_change(int step);
    /// `step` is -1 for back and 1 for forward.
    void walk_history(int step);
    bool can_walk_history(int step) const {
        return history_at_ + step >= 0 && history_at_ + step < std::ssize(history_);
    }

    /// Folds the graph as when it was opened, and shows all of it.
    void show_overview();
    /// The pixels that a graph has when it is opened, and that its overview is made to fit.
    void set_room(Size room) { room_ = room; }
    void toggle_fold(ElementId id);
    /// Draws each repeat of a series, or each helper of a card, by itself; or joins them again.
    void toggle_apart(ElementId id);
    void set_ids(bool shows_ids);
    void set_all_open(bool is_open);
    void trace(TraceDirection direction);
    /// Shows only what is highlighted, or else what feeds the selection and what it feeds.
    void isolate();
    void show_everything();
    void set_color(ColorBy color);
    void set_theme(const Theme& theme);
    void set_stubs(bool stubs);

signals:
    void opened(const QString& path);
    /// Comes before diagram_changed when the graph or its overlay is another.
    void subject_changed();
    void diagram_changed(const opscope::Transition& transition);
    void selection_changed();
    void highlight_changed();
    void theme_changed();
    void show_requested(opscope::ElementId id);
    void fixed(const opscope::FixOutcome& outcome);
    void progressed(const QString& stage, double fraction);
    void became_idle();
    void failed(const QString& message);

private:
    static Diagram overview_in(Size room, const std::shared_ptr<const Subject>& subject, const View& view,
                               const Progress& progress);
    void load(const QString& path, bool keeps_view);
    void take_loaded(const QString& path, const std::shared_ptr<const Diagram>& diagram, const Transition& transition);
    /// `make` runs off the UI thread, and gives the profile to show. For a new one, the view goes to its hot spot.
    void apply_profile(const QString& stage, std::function<std::shared_ptr<const Profile>(const Progress&)> make,
                       bool is_new);
    void take_marked(const std::shared_ptr<const Subject>& marked, ElementId hottest, bool is_new);
    void lay_out_again(ElementId anchor = kNone, bool keeps_place = true);
    void check_again();
    void adopt(const std::shared_ptr<const Diagram>& diagram, const Transition& transition);
    /// For a diagram whose elements are not those of the present one.
    void start_over(const std::shared_ptr<const Diagram>& diagram, const Transition& transition = {});
    void take_view_of(const Diagram& diagram);
    void show(ElementId id);
    void set_highlight(std::vector<bool> highlight);
    void watch();
    void on_task_ended();

    LoadOptions load_options_;
    QString path_;
    std::string target_;
    bool is_target_new_ = false;  ///< it was chosen during other work, which a check would have cancelled
    std::shared_ptr<const Diagram> diagram_;
    /// During a comparison: the open graph by itself, and the file of the older version.
    std::shared_ptr<const Diagram> uncompared_;
    QString older_path_;
    /// What the next diagram will show; the same as the present one's while no layout is under way.
    std::shared_ptr<const Subject> subject_;
    View view_;
    Size room_ = kPage;
    ElementId selection_ = kNone;
    std::optional<EdgeContents> edge_;
    ElementId hot_spot_ = kNone;
    ElementId show_after_layout_ = kNone;
    std::vector<bool> highlight_;
    std::vector<ElementId> history_;
    std::int64_t history_at_ = -1;
    QFileSystemWatcher watcher_;
    QTimer settle_;
    Task work_;
    Task layout_;
};

}  // namespace opscope
