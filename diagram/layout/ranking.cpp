#include <algorithm>
#include <ranges>
#include <stdexcept>

#include "diagram/layout/level.h"

namespace opscope::layout {
namespace {

std::vector<Index> topological_order(const Level& level, const Buckets& in, const Buckets& out) {
    std::vector<Index> order;
    std::vector<std::size_t> waiting(level.nodes.size());
    for (Index node = 0; node < level.nodes.size(); ++node) {
        waiting[node] = in[node].size();
        if (waiting[node] == 0) {
            order.push_back(node);
        }
    }
    for (std::size_t at = 0; at < order.size(); ++at) {
        for (const Index edge : out[order[at]]) {
            --waiting[level.edges[edge].to];
            if (waiting[level.edges[edge].to] == 0) {
                order.push_back(level.edges[edge].to);
            }
        }
    }
    if (order.size() != level.nodes.size()) {
        throw std::logic_error("the graph to lay out has a cycle");
    }
    return order;
}

/// Exits go below everything else, and layers that are left empty close up.
void finish_ranks(const Level& level, std::vector<Index>& rank) {
    const auto last = static_cast<Index>(level.nodes.size() + 1);
    std::vector<Index> used_before(last + 2);
    for (Index node = 0; node < rank.size(); ++node) {
        if (level.nodes[node].role == Role::Exit) {
            rank[node] = last;
        }
        used_before[rank[node] + 1] = 1;
    }
    std::partial_sum(used_before.begin(), used_before.end(), used_before.begin());
    for (Index& value : rank) {
        value = used_before[value];
    }
}

}  // namespace

Ranking rank_nodes(const Level& level) {
    const std::size_t count = level.nodes.size();
    const Buckets in(count, level.edges, &LevelEdge::to);
    const Buckets out(count, level.edges, &LevelEdge::from);
    const std::vector<Index> order = topological_order(level, in, out);

    // A tree that only hangs below a node, such as an output, follows it and does not hold it back.
    std::vector<bool> hangs(count);
    std::vector<Index> firm_readers(count);
    for (const Index node : std::views::reverse(order)) {
        for (const Index edge : out[node]) {
            firm_readers[node] += hangs[level.edges[edge].to] ? 0 : 1;
        }
        hangs[node] = firm_readers[node] == 0 && in[node].size() == 1 && level.nodes[node].role != Role::Exit;
    }

    // `held` counts the edges that would stretch if the node moved down with the tree that feeds only it.
    Ranking ranking{.depth = std::vector<Index>(count), .height = std::vector<Index>(count)};
    std::vector<Index> held(count);
    for (const Index node : order) {
        const bool is_entry = level.nodes[node].role == Role::Entry;
        ranking.depth[node] = is_entry ? 0 : 1;
        held[node] = is_entry ? kNone : 0;
        for (const Index edge : in[node]) {
            const Index from = level.edges[edge].from;
            ranking.depth[node] = std::max(ranking.depth[node], ranking.depth[from] + 1);
            held[node] += held[from] > 0 || firm_readers[from] > 1 ? 1 : 0;
        }
    }
    ranking.rank = ranking.depth;
    for (const Index node : std::views::reverse(order)) {
        Index lowest = kNone;
        for (const Index edge : out[node]) {
            const Index to = level.edges[edge].to;
            if (!hangs[to]) {
                lowest = std::min(lowest, ranking.rank[to] - 1);
            }
            ranking.height[node] = std::max(ranking.height[node], ranking.height[to] + 1);
        }
        if (lowest != kNone && firm_readers[node] >= held[node]) {
            ranking.rank[node] = lowest;
        }
    }
    for (const Index node : order) {
        if (hangs[node]) {
            ranking.rank[node] = ranking.rank[level.edges[in[node][0]].from] + 1;
        }
    }
    finish_ranks(level, ranking.rank);
    return ranking;
}

Layers make_layers(const Level& level, const Ranking& ranking) {
    Layers layers;
    for (const Index rank : ranking.rank) {
        layers.items.push_back({rank, rank});
        layers.count = std::max(layers.count, rank + 1);
    }
    layers.segment_of.assign(level.edges.size(), kNone);
    for (Index index = 0; index < level.edges.size(); ++index) {
        const LevelEdge& edge = level.edges[index];
        const bool is_free = level.nodes[edge.to].role != Role::Cluster;
        Link last{edge.from,
                  edge.to,
                  index,
                  static_cast<float>(edge.from_port),
                  static_cast<float>(is_free ? edge.position : edge.to_port),
                  is_free};
        if (ranking.rank[edge.to] > ranking.rank[edge.from] + 1) {
            const auto segment = static_cast<Index>(layers.items.size());
            layers.segment_of[index] = segment;
            layers.items.push_back({ranking.rank[edge.from] + 1, ranking.rank[edge.to] - 1});
            layers.links.push_back({edge.from, segment, index, last.upper_port});
            last.upper = segment;
            last.upper_port = 0;
        }
        layers.links.push_back(last);
    }
    layers.links_above = Buckets(layers.items.size(), layers.links, &Link::lower);
    layers.links_below = Buckets(layers.items.size(), layers.links, &Link::upper);
    layers.starting = Buckets(layers.count, layers.items, &Item::top);
    layers.ending = Buckets(layers.count, layers.items, &Item::bottom);
    return layers;
}

}  // namespace opscope::layout
