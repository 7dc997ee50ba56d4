#include "gui/scene.h"

#include <algorithm>
#include <cmath>

#include "diagram/drawing.h"
#include "gui/qt_canvas.h"

namespace opscope {
namespace {

constexpr double kSmallestScaleWithText = 0.33;
constexpr std::size_t kMostPartsWithText = 900;
constexpr std::size_t kMostPartsWithShapes = 1100;
constexpr double kSmallestScaleWithShapes = 0.08;
/// Pixels of edges in one sketch; past this, edges are only a blur.
constexpr double kMostLinePixels = 1.5e6;
constexpr double kDimming = 0.68;

/// Writes pixels directly, which is hundreds of times faster than QPainter for specks.
class Raster {
public:
    Raster(QImage& image, const Rect& area)
        : pixels_(reinterpret_cast<QRgb*>(image.bits())),
          width_(image.width()),
          height_(image.height()),
          origin_(area.corner()),
          zoom_{image.width() / area.width, image.height() / area.height} {}

    Point map(Point point) const { return {(point.x - origin_.x) * zoom_.x, (point.y - origin_.y) * zoom_.y}; }
    double length(const Rect& rect) const {
        return std::min<double>(std::max(rect.width * zoom_.x, rect.height * zoom_.y), width_ + height_);
    }

    void block(const Rect& rect, Color fill, Color outline) {
        const Point low = map(rect.corner());
        const Point high = map({rect.right(), rect.bottom()});
        const int left = column(low.x);
        const int right = column(high.x);
        const int top = row(low.y);
        const int bottom = row(high.y);
        for (int y = top; y <= bottom; ++y) {
            QRgb* line = pixels_ + static_cast<std::ptrdiff_t>(y) * width_;
            std::fill(line + left, line + right, kOpaque | (y == top || y == bottom ? outline : fill).rgb);
            line[left] = kOpaque | outline.rgb;
            line[right] = line[left];
        }
    }

    void line(Point from, Point to, Color color) {
        from = map(from);
        const Point along = map(to) - from;
        double enter = 0;
        double leave = 1;
        const auto clip = [&](double start, double change, double size) {
            if (change != 0) {
                enter = std::max(enter, std::min(-start / change, (size - start) / change));
                leave = std::min(leave, std::max(-start / change, (size - start) / change));
            } else if (start < 0 || start >= size) {
                leave = -1;
            }
        };
        clip(from.x, along.x, width_);
        clip(from.y, along.y, height_);
        const double stride = 1 / std::max({std::abs(along.x), std::abs(along.y), 1.0});
        const int steps = enter <= leave ? static_cast<int>((leave - enter) / stride) : -1;
        for (int step = 0; step <= steps; ++step) {
            const Point at = from + along * (enter + step * stride);
            pixels_[static_cast<std::ptrdiff_t>(row(at.y)) * width_ + column(at.x)] = kOpaque | color.rgb;
        }
    }

private:
    static constexpr QRgb kOpaque = 0xff000000U;

    int column(double x) const { return static_cast<int>(std::clamp<double>(x, 0, width_ - 1)); }
    int row(double y) const { return static_cast<int>(std::clamp<double>(y, 0, height_ - 1)); }

    QRgb* pixels_;
    int width_;
    int height_;
    Point origin_;
    Point zoom_;
};

}  // namespace

Scene::Scene(std::shared_ptr<const Diagram> diagram) : diagram_(std::move(diagram)) {
    blocks_.reserve(diagram_->boxes.size());
    for (std::size_t index = 0; index < diagram_->boxes.size(); ++index) {
        const Box& box = diagram_->boxes[index];
        const Color outline = box.is_float64 ? diagram_->theme().float64 : mix(box.paint.stroke, box.paint.fill, 0.3);
        blocks_.push_back({diagram_->layout.boxes[index], box.paint.fill, box.badge.empty() ? outline : box.badge_color,
                           box.shape == Shape::Cluster});
    }
    for (const Route& route : diagram_->layout.routes) {
        Rect bounds{route.tip.x, route.tip.y};
        for (const Point point : route.points) {
            bounds = bounds.united({point.x, point.y});
        }
        edge_bounds_.push_back(route.label.width > 0 ? bounds.united(route.label) : bounds);
    }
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
    const auto draw_blocks = [&](bool clusters, bool lit) {
        for (const std::uint32_t box : parts.boxes) {
            if (const Block& block = blocks_[box]; block.is_cluster == clusters && (clusters || is_lit(box) == lit)) {
                const Color faint = theme.is_dark ? Color{0x2c323a} : Color{0xe4e7eb};
                raster.block(block.rect, lit ? block.fill : faint, lit ? block.outline : faint);
            }
        }
    };
    draw_blocks(true, true);
    double length = 0;
    for (const std::uint32_t edge : parts.edges) {
        length += raster.length(edge_bounds_[edge]);
    }
    const auto stride = static_cast<std::size_t>(1 + length / kMostLinePixels);
    const Color lit = mix(theme.edge, theme.paper, 0.45);
    const Color dim = mix(lit, theme.paper, kDimming);
    for (std::size_t at = 0; at < parts.edges.size(); at += stride) {
        if (const std::uint32_t edge = parts.edges[at]; raster.length(edge_bounds_[edge]) >= 2) {
            const std::vector<Point>& points = diagram_->layout.routes[edge].points;
            const Color color = lit_boxes_.empty() || is_lit_edge(edge) ? lit : dim;
            for (std::size_t point = 3; point < points.size(); point += 3) {
                raster.line(points[point - 3], points[point], color);
            }
        }
    }
    if (!lit_boxes_.empty()) {
        draw_blocks(false, false);
    }
    draw_blocks(false, true);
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
        if (with_text && !diagram_->boxes[selected_box].badge.empty()) {
            draw_badge(canvas, *diagram_, selected_box);
        }
    }
    painter.restore();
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
