#include "tests/support/layouts.h"

#include <algorithm>

namespace opscope::testing {
namespace {

/// The point at `t` in [0, 1] on the cubic Bézier curve whose four control points start at `curve`.
Point point_on_curve(const Point* curve, double t) {
    const double s = 1 - t;
    return curve[0] * (s * s * s) + curve[1] * (3 * s * s * t) + curve[2] * (3 * s * t * t) + curve[3] * (t * t * t);
}

struct Stroke {
    Point top;
    Point bottom;
    const LayoutEdge* edge;
};

bool is_left_of(const Stroke& stroke, Point point) {
    const Point along = stroke.bottom - stroke.top;
    return along.x * (point.y - stroke.top.y) > along.y * (point.x - stroke.top.x);
}

bool cross(const Stroke& a, const Stroke& b) {
    return a.edge->from != b.edge->from && a.edge->to != b.edge->to &&
           std::max(a.top.x, a.bottom.x) >= std::min(b.top.x, b.bottom.x) &&
           std::max(b.top.x, b.bottom.x) >= std::min(a.top.x, a.bottom.x) &&
           is_left_of(a, b.top) != is_left_of(a, b.bottom) && is_left_of(b, a.top) != is_left_of(b, a.bottom);
}

}  // namespace

std::vector<Point> polyline(const Route& route) {
    constexpr int kSteps = 7;
    std::vector<Point> points{route.points.front()};
    for (std::size_t at = 0; at + 3 < route.points.size(); at += 3) {
        for (int step = 1; step <= kSteps; ++step) {
            points.push_back(point_on_curve(&route.points[at], static_cast<double>(step) / kSteps));
        }
    }
    points.push_back(route.tip);
    return points;
}

std::int64_t count_crossings(const LayoutGraph& graph, const Layout& layout) {
    std::vector<Stroke> strokes;
    for (std::size_t edge = 0; edge < graph.edges.size(); ++edge) {
        const std::vector<Point> points = polyline(layout.routes[edge]);
        for (std::size_t at = 1; at < points.size(); ++at) {
            const auto [top, bottom] = std::ranges::minmax(points[at - 1], points[at], {}, &Point::y);
            strokes.push_back({top, bottom, &graph.edges[edge]});
        }
    }
    std::ranges::sort(strokes, {}, [](const Stroke& stroke) { return stroke.top.y; });
    std::int64_t crossings = 0;
    for (auto first = strokes.begin(); first != strokes.end(); ++first) {
        for (auto second = first + 1; second != strokes.end() && second->top.y < first->bottom.y; ++second) {
            crossings += cross(*first, *second) ? 1 : 0;
        }
    }
    return crossings;
}

Model training_model(int nodes) {
    Model model{.family = Family::Onnx, .file = "training", .graphs = {Graph()}};
    Graph& graph = model.graphs[0];
    const Type type = tensor_type(DType::Float32, {8});
    const auto add = [&](const char* op, std::vector<ValueId> inputs) {
        return graph.add_node({.op = op, .opset = 17, .inputs = std::move(inputs)}, {type}).outputs[0];
    };
    ValueId flow = graph.add_input("h", type);
    std::vector<ValueId> saved;
    for (int layer = 0; layer < nodes / 4; ++layer) {
        saved.push_back(add("Tanh", {flow}));
        flow = add("Add", {flow, saved.back()});
    }
    for (; !saved.empty(); saved.pop_back()) {
        flow = add("Sub", {flow, add("Mul", {flow, saved.back()})});
    }
    graph.outputs = {flow};
    return model;
}

}  // namespace opscope::testing
