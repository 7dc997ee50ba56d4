#include "gui/session.h"

#include <QFileInfo>
#include <algorithm>

#include "diagram/page.h"

namespace opscope {

Session::Session(LoadOptions options, QObject* parent) : QObject(parent), load_options_(std::move(options)) {
    connect(&work_, &Task::ended, this, [this] {
        if (!work_.is_running() && std::exchange(is_target_new_, false)) {
            check_again();
        }
    });
    for (const Task* task : {&work_, &layout_}) {
        connect(task, &Task::progressed, this, &Session::progressed);
        connect(task, &Task::failed, this, &Session::failed);
        connect(task, &Task::ended, this, &Session::on_task_ended);
    }
    // A writer takes a while, so the file is read once it has been still for a moment.
    settle_.setSingleShot(true);
    settle_.setInterval(200);
    connect(&watcher_, &QFileSystemWatcher::fileChanged, &settle_, qOverload<>(&QTimer::start));
    connect(&watcher_, &QFileSystemWatcher::directoryChanged, &settle_, qOverload<>(&QTimer::start));
    connect(&settle_, &QTimer::timeout, this, [this] {
        watch();
        if (work_.is_running()) {
            settle_.start();
        } else if (QFileInfo::exists(path_)) {
            reload();
        }
    });
}

void Session::on_task_ended() {
    if (!layout_.is_running() && diagram_) {
        take_view_of(*diagram_);
        show_after_layout_ = kNone;
    }
    if (!is_busy()) {
        emit became_idle();
    }
}

void Session::cancel() {
    work_.cancel();
    layout_.cancel();
}

void Session::lay_out_again(ElementId anchor, bool keeps_place) {
    if (!diagram_) {
        return;
    }
    layout_.start(
        tr("Laying out"), [=, this, subject = subject_, view = view_](const Progress& progress) -> Task::Finish {
            return [=, this, diagram = std::make_shared<const Diagram>(make_diagram(subject, view, progress))] {
                adopt(diagram, {.before = keeps_place ? diagram_ : nullptr, .anchor = anchor});
            };
        });
}

/// The theme and the stubs are the reader's standing choices, which may have changed while the diagram was made.
void Session::take_view_of(const Diagram& diagram) {
    subject_ = diagram.subject;
    const View wanted = std::exchange(view_, diagram.view);
    view_.theme = wanted.theme;
    view_.stubs = wanted.stubs;
}

void Session::adopt(const std::shared_ptr<const Diagram>& diagram, const Transition& transition) {
    const std::shared_ptr<const Diagram> before = std::exchange(diagram_, diagram);
    take_view_of(*diagram);
    if (!before || before->subject != subject_) {
        emit subject_changed();
    }
    emit diagram_changed(transition);
    if (show_after_layout_ != kNone) {
        emit show_requested(std::exchange(show_after_layout_, kNone));
    }
}

void Session::start_over(const std::shared_ptr<const Diagram>& diagram, const Transition& transition) {
    layout_.cancel();
    history_.clear();
    history_at_ = -1;
    show_after_layout_ = kNone;
    hot_spot_ = kNone;
    select(kNone);
    adopt(diagram, transition);
    if (view_.theme != diagram->view.theme || view_.stubs != diagram->view.stubs) {
        lay_out_again();
    }
}

void Session::select(ElementId id) {
    if (id != kNone && (history_.empty() || history_[history_at_] != id)) {
        ++history_at_;
        history_.resize(history_at_);
        history_.push_back(id);
    }
    if (id == kNone || (!highlight_.empty() && !highlight_[id])) {
        set_highlight({});
    }
    const bool had_edge = std::exchange(edge_, std::nullopt).has_value();
    if (std::exchange(selection_, id) != id || had_edge) {
        emit selection_changed();
    }
}

void Session::select_edge(EdgeContents edge) {
    set_highlight({});
    selection_ = kNone;
    edge_ = std::move(edge);
    emit selection_changed();
}

void Session::go_to(ElementId id) {
    if (id != kNone) {
        select(id);
        show(id);
    }
}

void Session::show(ElementId id) {
    const bool is_left_out = view_.focus && diagram_->box_of[id] == kNone;
    if (is_left_out) {
        view_.focus->push_back(id);
    }
    if (reveal(subject_->hierarchy(), id, view_) || is_left_out || layout_.is_running()) {
        show_after_layout_ = id;
        lay_out_again(id);
    } else {
        emit show_requested(id);
    }
}

void Session::go_to_finding(std::size_t index) {
    const Finding& finding = subject().overlay().findings.at(index);
    if (const ElementId first = subject().hierarchy().find(finding.node); first != kNone) {
        go_to(first);
        set_highlight(finding_path(subject().hierarchy(), finding));
    }
}

void Session::go_to_divergence() {
    if (has_divergence()) {
        go_to_finding(0);
    }
}

void Session::go_to_change(int step) {
    const std::vector<ElementId> changes = is_comparing() ? changed_elements(subject()) : std::vector<ElementId>();
    if (const std::int64_t count = std::ssize(changes); count > 0) {
        const std::int64_t at = std::ranges::find(changes, selection_) - changes.begin();
        go_to(changes[at == count && step > 0 ? 0 : (at + step + count) % count]);
    }
}

void Session::walk_history(int step) {
    if (can_walk_history(step)) {
        history_at_ += step;
        go_to(history_[history_at_]);
    }
}

Diagram Session::overview_in(Size room, const std::shared_ptr<const Subject>& subject, const View& view,
                             const Progress& progress) {
    constexpr double kPanelBelow = 190;
    const Overlay& overlay = subject->overlay();
    room.height -= overlay.profile || overlay.changes ? kPanelBelow : 0;
    return make_overview(subject, view, room, progress);
}

void Session::show_overview() {
    select(kNone);
    show_after_layout_ = kNone;
    const View plain{.color = view_.color, .theme = view_.theme, .stubs = view_.stubs, .shows_ids = view_.shows_ids};
    layout_.start(tr("Laying out"),
                  [this, plain, subject = subject_, room = room_](const Progress& progress) -> Task::Finish {
                      const auto diagram = std::make_shared<const Diagram>(overview_in(room, subject, plain, progress));
                      return [this, diagram] { adopt(diagram, {}); };
                  });
}

void Session::toggle_fold(ElementId id) {
    const Hierarchy& hierarchy = subject().hierarchy();
    const auto is_listed = [&](ElementId at) {
        const GroupKind kind = hierarchy.elements[at].group;
        return kind == GroupKind::Plate ||
               (view_.is_open[at] && (kind == GroupKind::Stretch || kind == GroupKind::Series));
    };
    // A node folds the group that a reader sees around it.
    while (id != kNone && (!hierarchy.elements[id].is_group || is_listed(id))) {
        id = hierarchy.elements[id].parent;
    }
    if (id == kNone) {
        return;
    }
    if (view_.is_open[id]) {
        view_.is_open[id] = false;
    } else {
        unfold(hierarchy, id, view_);
    }
    select(id);
    lay_out_again(id);
}

void Session::toggle_apart(ElementId id) {
    const Hierarchy& hierarchy = subject().hierarchy();
    const ElementId card = hierarchy.elements[id].host != kNone ? hierarchy.elements[id].host : id;
    const ElementId parent = hierarchy.elements[card].parent;
    const bool is_repeat = parent != kNone && hierarchy.elements[parent].group == GroupKind::Series;
    std::vector<ElementId> parts;
    for (const ElementId sibling : hierarchy.children(parent)) {
        const ElementId host = hierarchy.elements[sibling].host;
        if (is_repeat ? host == kNone : host == card) {
            parts.push_back(sibling);
        }
    }
    const bool is_apart = std::ranges::all_of(parts, [&](ElementId part) -> bool { return view_.is_apart[part]; });
    for (const ElementId part : parts) {
        view_.is_apart[part] = !is_apart;
    }
    lay_out_again(card);
}

void Session::set_all_open(bool is_open) {
    view_.is_open = open_to_depth(subject().hierarchy(), is_open ? kNone : 0);
    lay_out_again(selection_);
}

void Session::set_ids(bool shows_ids) {
    if (std::exchange(view_.shows_ids, shows_ids) != shows_ids) {
        lay_out_again(selection_);
    }
}

void Session::set_highlight(std::vector<bool> highlight) {
    if (highlight != highlight_) {
        highlight_ = std::move(highlight);
        emit highlight_changed();
    }
}

void Session::trace(TraceDirection direction) {
    std::vector<bool> is_lit;
    if (direction != TraceDirection::None && selection_ != kNone) {
        is_lit = subject().hierarchy().reach(selection_, direction == TraceDirection::Downstream);
        if (direction == TraceDirection::Both) {
            const std::vector<bool> fed = subject().hierarchy().reach(selection_, true);
            std::transform(fed.begin(), fed.end(), is_lit.begin(), is_lit.begin(), std::logical_or());
        }
    }
    set_highlight(std::move(is_lit));
}

void Session::isolate() {
    if (highlight_.empty()) {
        trace(TraceDirection::Both);
    }
    if (highlight_.empty()) {
        return;
    }
    view_.focus.emplace();
    view_.radius = 0;
    for (ElementId id = 0; id < highlight_.size(); ++id) {
        if (highlight_[id]) {
            view_.focus->push_back(id);
        }
    }
    set_highlight({});
    show_after_layout_ = selection_;
    lay_out_again(kNone, false);
}

void Session::show_everything() {
    set_highlight({});
    if (std::exchange(view_.focus, std::nullopt)) {
        lay_out_again(selection_);
    }
}

void Session::set_color(ColorBy color) {
    if (std::exchange(view_.color, color) != color) {
        lay_out_again(selection_);
    }
}

void Session::set_theme(const Theme& theme) {
    if (std::exchange(view_.theme, &theme) != &theme) {
        emit theme_changed();
        lay_out_again();
    }
}

void Session::set_stubs(bool stubs) {
    if (std::exchange(view_.stubs, stubs) != stubs) {
        lay_out_again(selection_);
    }
}

}  // namespace opscope
