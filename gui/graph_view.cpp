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
/// Down to this, a graph that was seen whole is shrunk to stay so.
constexpr double kComfortableScale = 0.7;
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
    connect(&session, &Session::selection_changed, this, &GraphView::mark_selection);
    connect(&session, &Session::highlight_changed, this, [this] {
        scene_->set_highlight(session_.highlight());
        minimap_->set_scene(*scene_);
        update();
    });
}

Point GraphView::to_diagram(QPointF position) const {
    return visible_area().corner() + Point{position.x(), position.y()} * (1 / scale_);
}

QPointF GraphView::position_of(Point point) const {
    return to_qt((point - visible_area().corner()) * scale_);
}

QRectF GraphView::rect_of(ElementId id) const {
    if (box_of(id) == kNone) {
        return {};
    }
    const Rect& box = diagram().layout.boxes[box_of(id)];
    return {position_of(box.corner()), to_qt(box).size() * scale_};
}

double GraphView::fitting_scale() const {
    const Size size = diagram().layout.size;
    return std::min({1.25, (width() - 2 * kMargin) / (size.width + 1), (height() - 2 * kMargin) / (size.height + 1)});
}

void GraphView::look_at(Point centre, double scale) {
    if (!scene_) {
        return;
    }
    follows_ = Follows::Nothing;
    scale_ = std::clamp(scale, std::min(fitting_scale(), 0.25), kLargestScale);
    // Some of the diagram always stays in sight.
    const Size size = diagram().layout.size;
    const Size slack{(width() / 2.0 - kMargin) / scale_, (height() / 2.0 - kMargin) / scale_};
    centre_ = {std::clamp(centre.x, -slack.width, size.width + slack.width),
               std::clamp(centre.y, -slack.height, size.height + slack.height)};
    const Rect area = visible_area();
    minimap_->set_visible_area(area);
    minimap_->move(width() - minimap_->width() - 10, height() - minimap_->height() - 10);
    shows_all_ = area.contains({0, 0}) && area.contains({size.width, size.height});
    minimap_->setVisible(is_minimap_enabled_ && !shows_all_);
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

/// The whole graph if its text is still drawn then, and otherwise its top.
void GraphView::look_at_start() {
    fit();
    if (scale_ < kSmallestScaleWithText) {
        constexpr double kScale = 0.9;
        const Size size = diagram().layout.size;
        const Size window{(width() - 2 * kMargin) / kScale, (height() - 2 * kMargin) / kScale};
        const Point middle{size.width / 2, std::min(window.height, size.height) / 2};
        const double x = busiest_column(diagram(), window.height);
        look_at({size.width > window.width ? std::clamp(x, window.width / 2, size.width - window.width / 2) : middle.x,
                 middle.y},
                kScale);
    }
    follows_ = Follows::Start;
}

void GraphView::take_diagram(const Transition& transition) {
    const bool keeps_place = scene_ && transition.before && &diagram() == transition.before.get();
    ElementId anchor = transition.anchor;
    Point before;
    if (keeps_place) {
        const bool is_in_sight = rect_of(anchor).intersects(rect());
        // A graph that is seen whole grows downward.
        const Point kept = shows_all_ ? Point{centre_.x, 0} : centre_;
        const std::uint32_t box = is_in_sight ? box_of(anchor) : scene_->box_near(kept);
        anchor = box != kNone ? diagram().boxes[box].element : kNone;
        const Rect rect = box != kNone ? diagram().layout.boxes[box] : Rect();
        before = {rect.centre().x, std::max(rect.y, is_in_sight ? visible_area().y : rect.y)};
    }
    scene_.emplace(session_.diagram());
    scene_->set_highlight(session_.highlight());
    minimap_->set_scene(*scene_);
    choices_.clear();
    mark_selection();
    if (!keeps_place) {
        look_at_start();
        return;
    }
    const std::uint32_t box = box_of(anchor < transition.renamed.size() ? transition.renamed[anchor] : anchor);
    const Rect after = box != kNone ? diagram().layout.boxes[box] : Rect{before.x, before.y};
    const bool showed_all = shows_all_;
    look_at(centre_ + Point{after.centre().x, after.y} - before, scale_);
    // Times make each card taller.
    const bool has_new_overlay = transition.before->subject != diagram().subject && transition.renamed.empty();
    if (has_new_overlay && showed_all && !shows_all_ && fitting_scale() >= kComfortableScale) {
        fit();
    }
}

void GraphView::mark_selection() {
    clicked_point_.reset();
    if (scene_) {
        scene_->set_chosen_edges(session_.edge() ? edges_showing(diagram(), *session_.edge())
                                                 : std::vector<std::uint32_t>());
    }
    update();
}

void GraphView::bring_into_view(ElementId id) {
    if (box_of(id) == kNone) {
        return;
    }
    if (scale_ < kReadableScale || !QRectF(rect()).contains(rect_of(id).adjusted(-8, -8, 8, 8))) {
        const Rect& box = diagram().layout.boxes[box_of(id)];
        const double scale = scale_ < kReadableScale ? 1 : scale_;
        look_at({box.centre().x, box.y + std::min(box.height / 2, 0.4 * height() / scale)}, scale);
    }
    follows_ = Follows::Selection;
}

void GraphView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    if (!scene_) {
        painter.fillRect(rect(), to_qt(session_.theme().paper));
        return;
    }
    scene_->paint(painter, visible_area(), scale_, box_of(session_.selection()));
    if (const std::optional<EdgeContents>& edge = session_.edge(); edge && clicked_point_) {
        const std::string caption = edge_caption(diagram().hierarchy(), *edge);
        const Size size{text_width(caption, kLabelFont) + 14, 22};
        const QPointF beside = position_of(*clicked_point_) + QPointF(10, -size.height / 2);
        const Rect tag{std::min(beside.x(), width() - size.width - 2), beside.y(), size.width, size.height};
        QtCanvas canvas(painter);
        canvas.rectangle(tag, 4, diagram().theme().paper, {diagram().theme().accent, 1.4});
        canvas.text(tag.centre() + Point{0, 4}, Anchor::Middle, caption, kLabelFont, diagram().theme().ink);
    }
}

void GraphView::resizeEvent(QResizeEvent* /*event*/) {
    if (!scene_) {
        return;
    }
    const Follows follows = follows_;
    const bool showed_all = shows_all_;
    look_at(centre_, scale_);
    if (follows == Follows::Start) {
        look_at_start();
    } else if (showed_all && !shows_all_ && fitting_scale() >= kComfortableScale) {
        fit();
        follows_ = follows;
    } else if (follows == Follows::Selection) {
        bring_into_view(session_.selection());
    }
}

std::vector<PinnedTitle> GraphView::pinned_titles() const {
    return scene_ ? scene_->pinned_titles(visible_area(), scale_) : std::vector<PinnedTitle>();
}

/// Edges lie above frames and below cards.
GraphView::Hit GraphView::hit_at(QPointF position) const {
    constexpr double kReachPixels = 5;
    if (!scene_) {
        return {};
    }
    for (const PinnedTitle& title : pinned_titles()) {
        if (to_qt(title.rect).contains(position)) {
            return {.box = title.box};
        }
    }
    const Point point = to_diagram(position);
    const std::uint32_t box = scene_->box_at(point);
    const bool is_covered =
        box != kNone && (diagram().boxes[box].shape != Shape::Cluster || is_on_fold_sign(box, position));
    const bool has_edges = !is_covered && scale_ >= kSmallestScaleWithText;
    const std::uint32_t edge = has_edges ? scene_->edge_at(point, kReachPixels / scale_) : kNone;
    return edge != kNone ? Hit{.edge = edge} : Hit{.box = box};
}

QString GraphView::tooltip_at(QPointF position) const {
    const auto [box, edge] = hit_at(position);
    if (edge != kNone) {
        return tooltip_text(diagram().hierarchy(), contents_of_edge(diagram(), edge));
    }
    return box != kNone ? tooltip_text(diagram(), diagram().boxes[box]) : QString();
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
        QToolTip::showText(help->globalPos(), tooltip_at(help->pos()), this);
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
    } else if (const Hit hit = hit_at(event->position()); hit.box != kNone || hit.edge != kNone) {
        select(hit, event->position());
    }
}

void GraphView::mouseMoveEvent(QMouseEvent* event) {
    if (!press_) {
        const auto [box, edge] = hit_at(event->position());
        const bool acts =
            box != kNone && (!diagram().boxes[box].is_element() || is_on_fold_sign(box, event->position()));
        setCursor(acts || edge != kNone ? Qt::PointingHandCursor : Qt::ArrowCursor);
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

void GraphView::select(Hit hit, QPointF position) {
    if (hit.edge != kNone) {
        session_.select_edge(contents_of_edge(diagram(), hit.edge));
        clicked_point_ = to_diagram(position);
    } else {
        session_.select(hit.box != kNone ? diagram().boxes[hit.box].element : kNone);
    }
}

void GraphView::click(QPointF position) {
    const Hit hit = hit_at(position);
    if (hit.box != kNone && !diagram().boxes[hit.box].is_element()) {
        session_.go_to(diagram().boxes[hit.box].element);
    } else if (hit.box != kNone && is_on_fold_sign(hit.box, position)) {
        session_.toggle_fold(diagram().boxes[hit.box].element);
    } else {
        select(hit, position);
    }
}

void GraphView::mouseDoubleClickEvent(QMouseEvent* event) {
    const std::uint32_t box = hit_at(event->position()).box;
    if (box != kNone && (diagram().boxes[box].shape == Shape::Folded || diagram().boxes[box].shape == Shape::Cluster)) {
        if (!is_on_fold_sign(box, event->position())) {
            session_.toggle_fold(diagram().boxes[box].element);
        }
    } else if (scale_ < kReadableScale) {
        zoom_about(event->position(), 3);
    }
}

}  // namespace opscope
