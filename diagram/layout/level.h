#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "base/buckets.h"
#include "diagram/layout/layout.h"

// The steps that lay out one level: the direct children of one cluster. See docs/layout.md.
namespace opscope::layout {

using Index = std::uint32_t;

inline constexpr double kArrowLength = 7;

enum class Role : std::uint8_t {
    Box,
    Ellipse,
    Cluster,  ///< already laid out, so its edges meet it at fixed ports
    Entry,    ///< where an edge comes in through the top of this level
    Exit,     ///< where an edge leaves through the bottom
};

struct LevelNode {
    Size size;
    Role role = Role::Box;
    Point centre;  ///< a result

    bool takes_arrows() const { return role == Role::Box || role == Role::Ellipse; }
};

struct LevelEdge {
    Index from = 0;
    Index to = 0;
    double from_port = 0;  ///< from the centre of a cluster
    double to_port = 0;
    Index position = 0;
    Size label;
    Route route;  ///< a result
};

struct Level {
    std::vector<LevelNode> nodes;
    std::vector<LevelEdge> edges;
    double widest = 0;  ///< as in LayoutGraph
    Size size;          ///< a result
};

struct Ranking {
    std::vector<Index> rank;
    std::vector<Index> depth;   ///< the longest path that ends at the node
    std::vector<Index> height;  ///< the longest path that starts there
};

/// A node, or all the middle of a long edge as one vertical segment.
struct Item {
    Index top = 0;
    Index bottom = 0;
};

/// A piece of an edge between neighbouring layers.
struct Link {
    Index upper = 0;
    Index lower = 0;
    Index edge = 0;
    float upper_port = 0;
    float lower_port = 0;        ///< or the input position, where the port is free
    bool lower_is_free = false;  ///< ports out of order then cost no crossing
};

/// The level's nodes are the first items.
struct Layers {
    Index count = 0;
    std::vector<Item> items;
    std::vector<Link> links;
    std::vector<Index> segment_of;  ///< by edge, or kNone
    Buckets links_above;            ///< by item
    Buckets links_below;
    Buckets starting;  ///< items by layer
    Buckets ending;
};

/// Each item's place in one left-to-right order of all items, which every layer follows.
using Order = std::vector<Index>;

/// Builds an order from the top down or the bottom up, by putting each item beside one that is there already.
class Chain {
public:
    explicit Chain(Index items) : next_(items + 1, kNone) {}

    /// kNone for `left` puts it first.
    void insert_after(Index left, Index item) { next_[item + 1] = std::exchange(next_[left + 1], item); }

    Order order() const {
        Order order(next_.size() - 1);
        Index place = 0;
        for (Index item = next_[0]; item != kNone; item = next_[item + 1]) {
            order[item] = place++;
        }
        return order;
    }

private:
    std::vector<Index> next_;
};

/// What an order looks like from each item.
struct Census {
    std::vector<Index> index_at_top;  ///< its place in its top layer
    std::vector<Index> index_at_bottom;
    std::vector<Index> passing_above;  ///< segments on its left that run through the gap above it
    std::vector<Index> passing_below;
    std::vector<std::int64_t> crossings_above;  ///< by layer
    std::int64_t crossings = 0;
    std::int64_t swapped_inputs = 0;
};

/// Where an edge comes down to its target, from the target's centre.
struct Slot {
    double x = 0;
    bool label_on_left = false;
};

/// The room that an item needs on each side of its centre.
struct Clearance {
    double left = 0;
    double right = 0;
};

struct Placement {
    std::vector<double> x;      ///< by item
    std::vector<Slot> slot_of;  ///< by edge
    double width = 0;

    // The rest lets the HTML page make room for a box that grows.
    std::vector<Clearance> clearances;  ///< by item
    std::vector<Index> straight_above;  ///< by item: the vertical link that arrives at it, or kNone
    /// By item: the block that vertical links join it to. A block's number is higher than those on its left.
    std::vector<Index> blocks;
    std::vector<std::pair<Index, Index>> neighbours;  ///< items side by side, the left one first
};

/// How a level was arranged.
struct Plan {
    Layers layers;
    Placement placement;
};

Ranking rank_nodes(const Level& level);
Layers make_layers(const Level& level, const Ranking& ranking);
Census take_census(const Layers& layers, const Order& order);
/// Reorders each layer by the one before it.
Order sweep(const Layers& layers, const Order& order, bool downward, bool use_median);
/// Cuts both orders at the layers where they agree, and takes from `other` each stretch that crosses less there.
/// Absent when there is none. Its cost grows with the length of edges.
std::optional<Order> splice(const Layers& layers, const Order& best, const Census& of_best, const Order& other,
                            const Census& of_other);
/// `share` is this level's part of the whole graph, and so of the effort that a small graph is allowed.
Order order_items(const Layers& layers, double share, const Progress& progress);
Placement place_items(const Level& level, const Ranking& ranking, const Layers& layers, const Order& order);
/// Fills in the level's results.
void route_edges(Level& level, const Layers& layers, const Placement& placement);
/// All those steps. `share` is as for order_items.
Plan lay_out_level(Level& level, double share, const Progress& progress);

}  // namespace opscope::layout
