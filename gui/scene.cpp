#include "gui/scene.h"

#include <algorithm>
#include <cmath>

#include "diagram/drawing.h"
#include "gui/qt_canvas.h"
#include "gui/raster.h"

namespace opscope {
namespace {

constexpr std::size_t kMostPartsWithText = 900;
constexpr std::size_t kMostPartsWithShapes = 1100;
constexpr double kSmallestScaleWithShapes = 0.08;
/// Pixels of edges in one sketch; past this, edges are only a blur.
constexpr double kMostLinePixels = 1.5e6;
constexpr double kDimming = 0.68;

Point point_on_curve(std::span<const Point, 4> curve, double along) {
    const double rest = 1 - along;
    return curve[0] * (rest * rest * rest) + curve[1] * (3 * rest * rest * along) +
           curve[2] * (3 * rest * along * along) + curve[3] * (along * along * along);
}

double distance_to_line(Point point, Point from, Point to) {
    const Point along = to - from;
    const Point away = point - from;
    const double squared_length = std::max(along.x * along.x + along.y * along.y, 1e-9);
    const double share = std::clamp((away.x * along.x + away.y * along.y) / squared_length, 0.0, 1.0);
    return std::hypot(away.x - along.x * share, away.y - along.y * share);
}

/// Exact only up to `reach`. The label counts as near.
double distance_to_route(Point point, const Route& route, double reach) {
    constexpr int kPieces = 16;
    double least = distance_to_line(point, route.points.back(), route.tip);
    for (std::size_t start = 0; start + 3 < route.points.size(); start += 3) {
        const std::span<const Point, 4> curve(&route.points[start], 4);
        Rect hull{curve[0].x, curve[0].y};
        for (const Point control : curve) {
            hull = hull.united({control.x, control.y});
        }
        for (int piece = 0; piece < kPieces && hull.grown(reach).contains(point); ++piece) {
            const Point from = point_on_curve(curve, static_cast<double>(piece) / kPieces);
            const Point to = point_on_curve(curve, static_cast<double>(piece + 1) / kPieces);
            least = std::min(least, distance_to_line(point, from, to));
        }
    }
    return route.label.width > 0 && route.label.contains(point) ? std::min(least, reach / 2) : least;
}

}  // namespace

Scene::Scene(std::shared_ptr<const Diagram> diagram) : diagram_(std::move(diagram)) {
    blocks_.reserve(diagram_->boxes.size());
    for (std::size_t index = 0; index < diagram_->boxes.size(); ++index) {
        const Box& box = diagram_->boxes[index];
        const Color outline = box.is_float64 ? diagram_->theme().float64 : mix(box.paint.stroke, box.paint.fill, 0.3);
        blocks_.push_back({diagram_->layout.boxes[index], box.paint.fill, box.badge.empty() ? outline : box.badge_color,
                           box.shape == Shape::Cluster});
        if (box.shape == Shape::Cluster) {
            frames_.push_back(static_cast<std::uint32_t>(index));
        }
    }
    for (const Route& route : diagram_->layout.routes) {
        Rect bounds{route.tip.x, route.tip.y};
        for (const Point point : route.points) {
            bounds = bounds.united({point.x, point.y});
        }
        edge_bounds_.push_back(route.label.width > 0 ? bounds.united(route.label) : bounds);
        first_bend_.push_back(bends_.size());
        for (std::size_t point = 0; point < route.points.size(); point += 3) {
            bends_.push_back(route.points[point]);
        }
    }
    first_bend_.push_back(bends_.size());
}

void Scene::set_highlight(const std::vector<bool>& elements) {
    lit_boxes_.assign(elements.empty() ? 0 : blocks_.size(), false);
    for (ElementId id = 0; id < elements.size(); ++id) {
        if (elements[id] && diagram_->box_of[id] != kNone) {
            lit_boxes_[diagram_->box_of[id]] = true;
        }
    }
    for (std::size_t box = 0; box < lit_boxes_.size(); ++box) {
        if (diagram_->boxes[box].shape == Shape::Stub) {
            lit_boxes_[box] = lit_boxes_[diagram_->box_of[diagram_->boxes[box].element]];
        }
    }
}

Scene::Parts Scene::parts_in(const Rect& area) const {
    Parts parts;
    for (std::uint32_t box = 0; box < blocks_.size(); ++box) {
        if (blocks_[box].rect.intersects(area)) {
            parts.boxes.push_back(box);
        }
    }
    for (std::uint32_t edge = 0; edge < edge_bounds_.size(); ++edge) {
        if (edge_bounds_[edge].intersects(area)) {
            parts.edges.push_back(edge);
        }
    }
    return parts;
}

QImage Scene::sketch(const Rect& area, QSize pixels) const {
    return sketch(parts_in(area), area, pixels);
}

QImage Scene::sketch(const Parts& parts, const Rect& area, QSize pixels) const {
    const Theme& theme = diagram_->theme();
    QImage image(pixels.expandedTo({1, 1}), QImage::Format_RGB32);
    image.fill(to_qt(theme.paper));
    Raster raster(image, area);
    const auto draw_blocks = [&](bool lit) {
        for (const std::uint32_t box : parts.boxes) {
            if (const Block& block = blocks_[box]; !block.is_cluster && is_lit(box) == lit) {
                const Color faint = theme.is_dark ? Color{0x2c323a} : Color{0xe4e7eb};
                raster.block(block.rect, lit ? block.fill : faint, lit ? block.outline : faint);
            }
        }
    };
    for (const std::uint32_t frame : frames_) {
        if (const Block& block = blocks_[frame]; block.rect.intersects(area)) {
            raster.block(block.rect, block.fill, block.outline);
        }
    }
    double length = 0;
    for (const std::uint32_t edge : parts.edges) {
        length += raster.length(edge_bounds_[edge]);
    }
    const auto stride = static_cast<std::size_t>(1 + length / kMostLinePixels);
    const Color lit = mix(theme.edge, theme.paper, 0.45);
    const Color dim = mix(lit, theme.paper, kDimming);
    for (std::size_t at = 0; at < parts.edges.size(); at += stride) {
        if (const std::uint32_t edge = parts.edges[at]; raster.length(edge_bounds_[edge]) >= 2) {
            const Color color = lit_boxes_.empty() || is_lit_edge(edge) ? lit : dim;
            for (std::size_t bend = first_bend_[edge] + 1; bend < first_bend_[edge + 1]; ++bend) {
                raster.line(bends_[bend - 1], bends_[bend], color);
            }
        }
    }
    if (!lit_boxes_.empty()) {
        draw_blocks(false);
    }
    draw_blocks(true);
    return image;
}

void Scene::paint(QPainter& painter, const Rect& area, double scale, std::uint32_t selected_box) const {
    const Theme& theme = diagram_->theme();
    const QRectF window(0, 0, area.width * scale, area.height * scale);
    Parts parts = parts_in(area.grown(12));
    const std::size_t count = parts.boxes.size() + parts.edges.size();
    const bool with_shapes = scale >= kSmallestScaleWithShapes && count <= kMostPartsWithShapes;
    const bool with_text = scale >= kSmallestScaleWithText && count <= kMostPartsWithText;
    if (with_shapes) {
        painter.fillRect(window, to_qt(theme.paper));
    } else {
        painter.drawImage(window,
                          sketch(parts, area, (window.size() * painter.device()->devicePixelRatioF()).toSize()));
    }
    painter.save();
    painter.scale(scale, scale);
    painter.translate(-area.x, -area.y);
    QtCanvas canvas(painter);
    canvas.set_visible_area(area);
    if (with_shapes) {
        draw_parts(canvas, *diagram_, parts.boxes, parts.edges, with_text);
    } else if (scale >= kSmallestScaleWithText && parts.boxes.size() <= kMostPartsWithText / 2) {
        draw_parts(canvas, *diagram_, parts.boxes, {});  // among a great many edges, the boxes stay readable
    }
    if (with_shapes && !lit_boxes_.empty()) {
        QColor veil = to_qt(theme.paper);
        veil.setAlphaF(kDimming);
        painter.fillRect(to_qt(area), veil);
        std::erase_if(parts.boxes, [&](std::uint32_t box) { return !is_lit(box) || blocks_[box].is_cluster; });
        std::erase_if(parts.edges, [&](std::uint32_t edge) { return !is_lit_edge(edge); });
        draw_parts(canvas, *diagram_, parts.boxes, parts.edges, with_text);
    }
    if (selected_box != kNone) {
        const Pen pen{theme.accent, std::max(2.0, 2 / scale)};
        for (const std::uint32_t edge : with_shapes ? parts.edges : std::vector<std::uint32_t>()) {
            if (const Edge& own = diagram_->edges[edge]; own.from == selected_box || own.to == selected_box) {
                if (!own.is_transfer) {  // which is thick already, and must keep its dashes
                    draw_arrow(canvas, diagram_->layout.routes[edge],
                               {own.color == theme.edge ? theme.ink : own.color, 1.9});
                }
            }
        }
        draw_ring(canvas, *diagram_, selected_box, 2 + pen.width, pen);
    }
    for (const std::uint32_t edge : chosen_edges_) {
        draw_arrow(canvas, diagram_->layout.routes[edge], {theme.accent, std::max(2.6, 2 / scale)});
    }
    painter.restore();
    QtCanvas screen(painter);
    draw_pinned_titles(screen, *diagram_, pinned_titles(area, scale));
}

std::vector<PinnedTitle> Scene::pinned_titles(const Rect& area, double scale) const {
    return pin_titles(*diagram_, frames_, area, scale, scale >= kSmallestScaleWithText);
}

std::uint32_t Scene::edge_at(Point point, double reach) const {
    std::uint32_t nearest = kNone;
    double least = reach;
    for (std::uint32_t edge = 0; edge < edge_bounds_.size(); ++edge) {
        if (!edge_bounds_[edge].grown(reach).contains(point)) {
            continue;
        }
        if (const double distance = distance_to_route(point, diagram_->layout.routes[edge], reach); distance < least) {
            nearest = edge;
            least = distance;
        }
    }
    return nearest;
}

std::uint32_t Scene::box_at(Point point) const {
    for (auto box = static_cast<std::uint32_t>(blocks_.size()); box-- > 0;) {
        if (blocks_[box].rect.contains(point)) {
            return box;
        }
    }
    return kNone;
}

std::uint32_t Scene::box_near(Point point) const {
    std::uint32_t best = kNone;
    double least = 0;
    for (std::uint32_t box = 0; box < blocks_.size(); ++box) {
        const Point away = blocks_[box].rect.centre() - point;
        const double distance = away.x * away.x + away.y * away.y;
        if ((best == kNone || distance < least) && !blocks_[box].is_cluster && diagram_->boxes[box].is_element()) {
            best = box;
            least = distance;
        }
    }
    return best;
}

}  // namespace opscope
