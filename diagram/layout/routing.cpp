#include <algorithm>
#include <cmath>

#include "diagram/layout/level.h"

// Edges run straight down through each layer, in the room kept for them, and bend only between layers.
namespace opscope::layout {
namespace {

constexpr double kLabelGap = 4;

/// From the top: the gap where edges bend, the labels, the funnels that lead edges to their nodes, the nodes.
struct Band {
    double gap = 0;
    double head = 0;
    double body = 0;
    double top = 0;  ///< where the gap ends

    double bottom() const { return top + head + body; }
};

/// How the slots above a node narrow to fit its outline.
struct Funnel {
    double left_scale = 1;
    double right_scale = 1;
    double height = 0;
};

Funnel funnel_of(Index node, const Level& level, const Layers& layers, const Placement& placement) {
    const double room = 0.36 * level.nodes[node].size.width;
    double left = room;
    double right = room;
    for (const Index link : layers.links_above[node]) {
        left = std::max(left, -placement.slot_of[layers.links[link].edge].x);
        right = std::max(right, placement.slot_of[layers.links[link].edge].x);
    }
    const double travel = std::max(left, right) - room;
    return travel > 0 ? Funnel{room / left, room / right, std::min(2.2 * std::sqrt(travel) + 2, 90.0)} : Funnel{};
}

void curve_to(std::vector<Point>& points, Point end) {
    const Point start = points.back();
    if (end.y - start.y < 1e-6) {
        return;
    }
    const std::size_t size = points.size();
    const auto in_line = [&](std::size_t at) { return std::abs(points[at].x - end.x) < 1e-6; };
    if (size >= 4 && in_line(size - 1) && in_line(size - 4)) {
        points.back() = end;
        return;
    }
    const double middle = (start.y + end.y) / 2;
    points.insert(points.end(), {{start.x, middle}, {end.x, middle}, end});
}

class Router {
public:
    Router(Level& level, const Layers& layers, const Placement& placement)
        : level_(level), layers_(layers), placement_(placement), bands_(layers.count), funnels_(level.nodes.size()) {}

    void run() {
        measure_bands();
        double y = 0;
        for (Band& band : bands_) {
            band.top = y + band.gap;
            y = band.bottom();
        }
        level_.size = {placement_.width, y};
        for (Index node = 0; node < level_.nodes.size(); ++node) {
            const Band& band = band_of(node);
            level_.nodes[node].centre = {placement_.x[node], band.bottom() - band.body / 2};
        }
        for (Index edge = 0; edge < level_.edges.size(); ++edge) {
            route(edge);
        }
    }

private:
    Band& band_of(Index item) { return bands_[layers_.items[item].top]; }

    void measure_bands() {
        for (Index node = 0; node < level_.nodes.size(); ++node) {
            band_of(node).body = std::max(band_of(node).body, level_.nodes[node].size.height);
            if (level_.nodes[node].takes_arrows()) {
                funnels_[node] = funnel_of(node, level_, layers_, placement_);
            }
        }
        for (std::size_t layer = 1; layer < bands_.size(); ++layer) {
            bands_[layer].gap = 12;
        }
        for (const Link& link : layers_.links) {
            const LevelEdge& edge = level_.edges[link.edge];
            const bool arrives = link.lower == edge.to;
            const double from = placement_.x[link.upper] + (link.upper == edge.from ? edge.from_port : 0);
            const double to = placement_.x[link.lower] + (arrives ? placement_.slot_of[link.edge].x : 0);
            Band& band = band_of(link.lower);
            band.gap = std::max(band.gap, std::min(2.1 * std::sqrt(std::abs(to - from)), 120.0));
            if (arrives && level_.nodes[edge.to].takes_arrows()) {
                band.head = std::max(band.head, edge.label.height + funnels_[edge.to].height + kArrowLength + 1);
            }
        }
    }

    void route(Index index) {
        LevelEdge& edge = level_.edges[index];
        const LevelNode& from = level_.nodes[edge.from];
        const LevelNode& to = level_.nodes[edge.to];
        std::vector<Point>& points = edge.route.points;
        points.reserve(10);
        points.push_back(from.centre + Point{edge.from_port, from.size.height / 2});
        curve_to(points, {points[0].x, band_of(edge.from).bottom()});
        if (const Index segment = layers_.segment_of[index]; segment != kNone) {
            curve_to(points, {placement_.x[segment], band_of(segment).top});
            curve_to(points, {placement_.x[segment], bands_[layers_.items[segment].bottom].bottom()});
        }
        const Slot slot = placement_.slot_of[index];
        const double x = to.centre.x + slot.x;
        const double roof = to.centre.y - to.size.height / 2;
        curve_to(points, {x, band_of(edge.to).top});
        if (!to.takes_arrows()) {
            curve_to(points, {x, roof});
            return;
        }
        const Funnel& funnel = funnels_[edge.to];
        const double label_bottom = roof - kArrowLength - 1 - funnel.height;
        edge.route.label = {slot.label_on_left ? x - kLabelGap - edge.label.width : x + kLabelGap,
                            label_bottom - edge.label.height, edge.label.width, edge.label.height};
        const double landing = slot.x * (slot.x < 0 ? funnel.left_scale : funnel.right_scale);
        const double across = to.role == Role::Ellipse && landing != 0 ? 2 * landing / to.size.width : 0;
        edge.route.tip = {to.centre.x + landing, to.centre.y - to.size.height / 2 * std::sqrt(1 - across * across)};
        curve_to(points, {x, label_bottom});
        curve_to(points, {edge.route.tip.x, roof - kArrowLength});
        curve_to(points, edge.route.tip - Point{0, kArrowLength});
    }

    Level& level_;
    const Layers& layers_;
    const Placement& placement_;
    std::vector<Band> bands_;
    std::vector<Funnel> funnels_;
};

}  // namespace

void route_edges(Level& level, const Layers& layers, const Placement& placement) {
    Router(level, layers, placement).run();
}

}  // namespace opscope::layout
