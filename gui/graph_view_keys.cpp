// The part of GraphView that travels along edges by the keyboard.

#include <QKeyEvent>
#include <algorithm>
#include <cmath>

#include "gui/graph_view.h"

namespace opscope {

void GraphView::travel(bool downstream) {
    if (const std::optional<EdgeContents>& edge = session_.edge()) {
        session_.go_to(downstream ? edge->to : edge->from);
        return;
    }
    const std::uint32_t here = box_of(session_.selection());
    if (here == kNone) {
        const std::uint32_t nearest = scene_->box_near(centre_);
        session_.go_to(nearest != kNone ? diagram().boxes[nearest].element : kNone);
        return;
    }
    const auto is_here = [&](std::uint32_t box) {
        while (box != kNone && box != here) {
            box = diagram().boxes[box].parent;
        }
        return box == here;
    };
    std::vector<std::pair<double, std::uint32_t>> next;
    for (const Edge& edge : diagram().edges) {
        const std::uint32_t near = downstream ? edge.from : edge.to;
        // A stub stands for the box at the other end of its edge.
        const std::uint32_t far = box_of(diagram().boxes[downstream ? edge.to : edge.from].element);
        if (is_here(near) && diagram().boxes[near].is_element() && far != kNone && !is_here(far)) {
            next.emplace_back(diagram().layout.boxes[far].centre().x, far);
        }
    }
    std::ranges::sort(next);
    next.erase(std::unique(next.begin(), next.end()), next.end());
    if (next.empty()) {
        return;
    }
    choices_.clear();
    for (const auto& [x, box] : next) {
        choices_.push_back(diagram().boxes[box].element);
    }
    session_.go_to(std::ranges::min(choices_, {}, [&](ElementId id) {
        const Point away = diagram().layout.boxes[box_of(id)].centre() - diagram().layout.boxes[here].centre();
        return std::hypot(away.x, away.y);
    }));
}

void GraphView::step_aside(int step) {
    const std::int64_t count = std::ssize(choices_);
    if (const std::int64_t at = std::ranges::find(choices_, session_.selection()) - choices_.begin(); at < count) {
        session_.go_to(choices_[(at + step + count) % count]);
    }
}

void GraphView::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    const int across = static_cast<int>(key == Qt::Key_Right) - static_cast<int>(key == Qt::Key_Left);
    const int down = static_cast<int>(key == Qt::Key_Down) - static_cast<int>(key == Qt::Key_Up);
    if (!scene_) {
        QWidget::keyPressEvent(event);
    } else if ((across != 0 || down != 0) && event->modifiers().testFlag(Qt::ShiftModifier)) {
        look_at(centre_ + Point{across * 80 / scale_, down * 80 / scale_}, scale_);
    } else if (down != 0) {
        travel(down > 0);
    } else if (across != 0) {
        step_aside(across);
    } else if (key == Qt::Key_PageDown || key == Qt::Key_PageUp) {
        look_at(centre_ + Point{0, (key == Qt::Key_PageDown ? 0.85 : -0.85) * height() / scale_}, scale_);
    } else if (key == Qt::Key_Home) {
        look_at_start();
    } else if (key == Qt::Key_Return || key == Qt::Key_Enter || key == Qt::Key_Space) {
        session_.toggle_fold(session_.selection());
    } else if (key == Qt::Key_Escape) {
        if (session_.highlight().empty()) {
            session_.select(kNone);
        } else {
            session_.trace(TraceDirection::None);
        }
    } else {
        QWidget::keyPressEvent(event);
    }
}

}  // namespace opscope
