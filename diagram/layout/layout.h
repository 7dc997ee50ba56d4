#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "base/progress.h"
#include "diagram/geometry.h"
#include "graph/model.h"

namespace opscope {

struct LayoutBox {
    Size size;                     ///< for a cluster, that of its title
    std::uint32_t parent = kNone;  ///< a cluster that comes earlier in the list
    bool is_cluster = false;
    bool is_round = false;  ///< edges end on the ellipse inside the box
};

/// Joins two boxes that are not clusters.
struct LayoutEdge {
    std::uint32_t from = 0;
    std::uint32_t to = 0;
    std::uint32_t position = 0;  ///< lower positions arrive further left, where that costs no crossing
    Size label;
};

/// It has no cycle, whichever clusters are shrunk to a point.
struct LayoutGraph {
    std::vector<LayoutBox> boxes;
    std::vector<LayoutEdge> edges;
    /// Where the boxes allow it, the picture is kept narrower than this, at the price of more bends. 0 sets no limit.
    double widest = 0;
    double effort = 1;  ///< less gives a quick draft, which may have more crossings
};

struct Route {
    std::vector<Point> points;  ///< a start, then three for each cubic Bézier curve; ends at the arrow's base
    Point tip;
    Rect label;
};

struct Layout {
    Size size;
    std::vector<Rect> boxes;
    std::vector<Point> titles;  ///< by box: the top left corner of a cluster's title
    std::vector<Route> routes;
};

using LayoutEngine = std::function<Layout(const LayoutGraph&, const Progress&)>;

/// Draws the graph in layers from the top down. The same graph always gives the same result,
/// and the cost does not grow with the length of an edge. Throws Cancelled.
Layout lay_out(const LayoutGraph& graph, const Progress& progress = {});

/// The layer that each box would get if there were no clusters.
std::vector<std::uint32_t> flat_ranks(const LayoutGraph& graph);

}  // namespace opscope
