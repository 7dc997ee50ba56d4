#include "gui/graph_view.h"

#include <QApplication>
#include <QMouseEvent>
#include <QToolTip>
#include <algorithm>
#include <cmath>

#include "diagram/drawing.h"
#include "gui/inspector_text.h"
#include "gui/qt_canvas.h"

namespace opscope {
namespace {

constexpr double kLargestScale = 6;
constexpr double kReadableScale = 0.6;
constexpr int kMargin = 24;

/// The median x of the edges that end above `bottom`. Exporters leave rows of unused constants, which do not count.
double busiest_column(const Diagram& diagram, double bottom) {
    std::vector<double> columns{diagram.layout.size.width / 2};
    for (std::size_t edge = 0; edge < diagram.edges.size(); ++edge) {
        const Point tip = diagram.layout.routes[edge].tip;
        const ElementId reader = diagram.boxes[diagram.edges[edge].to].element;
        if (tip.y < bottom && diagram.hierarchy().elements[reader].kind != ElementKind::Unused) {
            columns.push_back(tip.x);
        }
    }
    std::ranges::sort(columns);
    return columns[columns.size() / 2];
}

}  // namespace

GraphView::GraphView(Session& session, QWidget* parent)
    : QWidget(parent), session_(session), minimap_(new Minimap(this)) {
    setObjectName("graph");
    setAccessibleName(tr("Graph"));
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMouseTracking(true);
    setMinimumSize(240, 160);
    minimap_->hide();
    minimap_->setCursor(Qt::CrossCursor);
    connect(minimap_, &Minimap::centre_chosen, this, [this](Point centre) { look_at(centre, scale_); });
    connect(&session, &Session::diagram_changed, this, &GraphView::take_diagram);
    connect(&session, &Session::show_requested, this, &GraphView::bring_into_view);
    connect(&session, &Session::selection_changed, this, qOverload<>(&QWidget::update));
    connect(&session, &Session::highlight_changed, this, [this] {
        scene_->set_highlight(session_.highlight());
        minimap_->set_scene(*scene_);
        update();
    });
}

Point GraphView::to_diagram(QPointF position) const {
    return visible_area().corner() + Point{position.x(), position.y()} * (1 / scale_);
}

QRectF GraphView::rect_of(ElementId id) const {
    if (box_of(id) == kNone) {
        return {};
    }
    const QRectF rect = to_qt(diagram().layout.boxes[box_of(id)].moved(visible_area().corner() * -1));
    return {rect.topLeft() * scale_, rect.size() * scale_};
}

double GraphView::fitting_scale() const {
    const Size size = diagram().layout.size;
    return std::min({1.25, (width() - 2 * kMargin) / (size.width + 1), (height() - 2 * kMargin) / (size.height + 1)});
}

void GraphView::look_at(Point centre, double scale) {
    if (!scene_) {
        return;
    }
    is_untouched_ = false;
    scale_ = std::clamp(scale, std::min(fitting_scale(), 0.25), kLargestScale);
    // Some of the diagram always stays in sight.
    const Size size = diagram().layout.size;
    const Size slack{(width() / 2.0 - kMargin) / scale_, (height() / 2.0 - kMargin) / scale_};
    centre_ = {std::clamp(centre.x, -slack.width, size.width + slack.width),
               std::clamp(centre.y, -slack.height, size.height + slack.height)};
    const Rect area = visible_area();
    minimap_->set_visible_area(area);
    minimap_->move(width() - minimap_->width() - 10, height() - minimap_->height() - 10);
    minimap_->setVisible(is_minimap_enabled_ && !(area.contains({0, 0}) && area.contains({size.width, size.height})));
    update();
    emit zoom_changed(scale_);
}

void GraphView::set_minimap_enabled(bool is_enabled) {
    is_minimap_enabled_ = is_enabled;
    look_at(centre_, scale_);
}

void GraphView::set_zoom(double scale) {
    look_at(centre_, scale);
}

void GraphView::zoom_about(QPointF position, double factor) {
    const Point fixed = to_diagram(position);
    look_at(centre_, scale_ * factor);
    look_at(centre_ + fixed - to_diagram(position), scale_);
}

void GraphView::fit() {
    if (scene_) {
        look_at({diagram().layout.size.width / 2, diagram().layout.size.height / 2}, fitting_scale());
    }
}

/// The whole graph if that can be read, and otherwise its top.
void GraphView::look_at_start() {
    fit();
    if (scale_ < kReadableScale) {
        constexpr double kScale = 0.9;
        const Size size = diagram().layout.size;
        const Size window{(width() - 2 * kMargin) / kScale, (height() - 2 * kMargin) / kScale};
        const Point middle{size.width / 2, std::min(window.height, size.height) / 2};
        const double x = busiest_column(diagram(), window.height);
        look_at({size.width > window.width ? std::clamp(x, window.width / 2, size.width - window.width / 2) : middle.x,
                 middle.y},
                kScale);
    }
    is_untouched_ = true;
}

void GraphView::take_diagram(const Transition& transition) {
    const bool keeps_place = scene_ && transition.before && &diagram() == transition.before.get();
    ElementId anchor = transition.anchor;
    Point before;
    if (keeps_place) {
        const bool is_in_sight = rect_of(anchor).intersects(rect());
        const std::uint32_t box = is_in_sight ? box_of(anchor) : scene_->box_near(centre_);
        anchor = box != kNone ? diagram().boxes[box].element : kNone;
        const Rect rect = box != kNone ? diagram().layout.boxes[box] : Rect();
        before = {rect.centre().x, std::max(rect.y, is_in_sight ? visible_area().y : rect.y)};
    }
    scene_.emplace(session_.diagram());
    scene_->set_highlight(session_.highlight());
    minimap_->set_scene(*scene_);
    choices_.clear();
    if (!keeps_place) {
        look_at_start();
        return;
    }
    const std::uint32_t box = box_of(anchor < transition.renamed.size() ? transition.renamed[anchor] : anchor);
    const Rect after = box != kNone ? diagram().layout.boxes[box] : Rect{before.x, before.y};
    look_at(centre_ + Point{after.centre().x, after.y} - before, scale_);
}

void GraphView::bring_into_view(ElementId id) {
    if (box_of(id) == kNone ||
        (scale_ >= kReadableScale && QRectF(rect()).contains(rect_of(id).adjusted(-8, -8, 8, 8)))) {
        return;
    }
    const Rect& box = diagram().layout.boxes[box_of(id)];
    const double scale = scale_ < kReadableScale ? 1 : scale_;
    look_at({box.centre().x, box.y + std::min(box.height / 2, 0.4 * height() / scale)}, scale);
}

void GraphView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    if (scene_) {
        scene_->paint(painter, visible_area(), scale_, box_of(session_.selection()));
    } else {
        painter.fillRect(rect(), to_qt(session_.theme().paper));
    }
}

void GraphView::resizeEvent(QResizeEvent* /*event*/) {
    if (scene_ && is_untouched_) {
        look_at_start();
    } else {
        look_at(centre_, scale_);
    }
}

bool GraphView::event(QEvent* event) {
    if (event->type() == QEvent::NativeGesture) {
        if (const auto* gesture = static_cast<QNativeGestureEvent*>(event);
            gesture->gestureType() == Qt::ZoomNativeGesture) {
            zoom_about(gesture->position(), 1 + gesture->value());
            return true;
        }
    }
    if (event->type() == QEvent::ToolTip && scene_) {
        const auto* help = static_cast<QHelpEvent*>(event);
        const std::uint32_t box = scene_->box_at(to_diagram(help->pos()));
        QToolTip::showText(help->globalPos(), box == kNone ? QString() : tooltip_text(diagram(), diagram().boxes[box]),
                           this);
        return true;
    }
    return QWidget::event(event);
}

void GraphView::wheelEvent(QWheelEvent* event) {
    if (event->modifiers().testFlag(Qt::ControlModifier)) {
        zoom_about(event->position(), std::pow(1.002, event->angleDelta().y()));
        return;
    }
    QPoint by = event->pixelDelta().isNull() ? event->angleDelta() : event->pixelDelta();
    if (event->modifiers().testFlag(Qt::ShiftModifier) && by.x() == 0) {
        by = by.transposed();
    }
    look_at(centre_ - Point{by.x() / scale_, by.y() / scale_}, scale_);
}

void GraphView::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::BackButton || event->button() == Qt::ForwardButton) {
        session_.walk_history(event->button() == Qt::BackButton ? -1 : 1);
    } else if (event->button() != Qt::RightButton) {
        press_ = event->position();
        is_dragging_ = false;
    } else if (const std::uint32_t box = scene_ ? scene_->box_at(to_diagram(event->position())) : kNone; box != kNone) {
        session_.select(diagram().boxes[box].element);
    }
}

void GraphView::mouseMoveEvent(QMouseEvent* event) {
    if (!press_) {
        const std::uint32_t box = scene_ ? scene_->box_at(to_diagram(event->position())) : kNone;
        const bool acts =
            box != kNone && (!diagram().boxes[box].is_element() || is_on_fold_sign(box, event->position()));
        setCursor(acts ? Qt::PointingHandCursor : Qt::ArrowCursor);
        return;
    }
    const QPointF moved = event->position() - *press_;
    is_dragging_ = is_dragging_ || moved.manhattanLength() >= QApplication::startDragDistance() / 2.0;
    if (is_dragging_) {
        setCursor(Qt::ClosedHandCursor);
        press_ = event->position();
        look_at(centre_ - Point{moved.x() / scale_, moved.y() / scale_}, scale_);
    }
}

void GraphView::mouseReleaseEvent(QMouseEvent* event) {
    if (std::exchange(press_, std::nullopt) && !is_dragging_ && scene_ && event->button() == Qt::LeftButton) {
        click(event->position());
    }
    unsetCursor();
}

bool GraphView::is_on_fold_sign(std::uint32_t box, QPointF position) const {
    const Shape shape = diagram().boxes[box].shape;
    return (shape == Shape::Cluster || shape == Shape::Folded) &&
           fold_sign_of(diagram(), box).grown(4).contains(to_diagram(position));
}

void GraphView::click(QPointF position) {
    const std::uint32_t box = scene_->box_at(to_diagram(position));
    if (box == kNone) {
        session_.select(kNone);
    } else if (!diagram().boxes[box].is_element()) {
        session_.go_to(diagram().boxes[box].element);
    } else if (is_on_fold_sign(box, position)) {
        session_.toggle_fold(diagram().boxes[box].element);
    } else {
        session_.select(diagram().boxes[box].element);
    }
}

void GraphView::mouseDoubleClickEvent(QMouseEvent* event) {
    const std::uint32_t box = scene_ ? scene_->box_at(to_diagram(event->position())) : kNone;
    if (box != kNone && (diagram().boxes[box].shape == Shape::Folded || diagram().boxes[box].shape == Shape::Cluster)) {
        if (!is_on_fold_sign(box, event->position())) {
            session_.toggle_fold(diagram().boxes[box].element);
        }
    } else if (scale_ < kReadableScale) {
        zoom_about(event->position(), 3);
    }
}

void GraphView::travel(bool downstream) {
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
