#include "diagram/layout/layout.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "diagram/layout/level.h"

// Each cluster is laid out by itself, innermost first, and is then one big node of the level around it.
namespace opscope {
namespace {

using namespace layout;

constexpr double kPadding = 6;
constexpr double kTitleMargin = 9;

struct Nest {
    Level level;
    Index box = kNone;
    Index outer = kNone;
    Index depth = 0;
    Point inset;  ///< of the level in its box
    Point title;
    Point origin;  ///< of the level in the picture
    /// By edge: the exit and the entry that it meets in clusters of this level, or kNone.
    std::vector<std::pair<Index, Index>> gates;
};

/// The part of an edge that lies in one level.
struct Piece {
    Index nest = 0;
    Index edge = 0;
};

class Engine {
public:
    Engine(const LayoutGraph& graph, const Progress& progress)
        : graph_(graph), progress_(progress), nests_(1), node_of_(graph.boxes.size()), nest_of_(graph.boxes.size()) {}

    Layout run() {
        for (Index box = 0; box < graph_.boxes.size(); ++box) {
            add_box(box);
        }
        for (const LayoutEdge& edge : graph_.edges) {
            first_piece_.push_back(pieces_.size());
            add_edge(edge);
        }
        first_piece_.push_back(pieces_.size());
        for (std::size_t nest = nests_.size(); nest-- > 0;) {
            progress_.report("Laying out");
            arrange(nests_[nest]);
        }
        return assemble();
    }

private:
    Index home_of(Index box) const {
        return graph_.boxes[box].parent == kNone ? 0 : nest_of_[graph_.boxes[box].parent];
    }

    Index add_node(Index nest, Size size, Role role) {
        nests_[nest].level.nodes.push_back({size, role});
        return static_cast<Index>(nests_[nest].level.nodes.size() - 1);
    }

    void add_box(Index index) {
        const LayoutBox& box = graph_.boxes[index];
        const Index home = home_of(index);
        const Role leaf = box.is_round ? Role::Ellipse : Role::Box;
        node_of_[index] = add_node(home, box.size, box.is_cluster ? Role::Cluster : leaf);
        if (box.is_cluster) {
            nest_of_[index] = static_cast<Index>(nests_.size());
            nests_.push_back({.box = index, .outer = home, .depth = nests_[home].depth + 1});
        }
    }

    /// Edges from one box share their way through the wall of a cluster.
    Index gate(Index nest, Index source, Role role) {
        const auto [at, is_new] = gates_.try_emplace({nest, source}, 0);
        return is_new ? at->second = add_node(nest, {}, role) : at->second;
    }

    /// One end of a piece: a node of the level and, where that is a cluster, the gate inside it.
    struct End {
        Index node;
        Index gate = kNone;
    };

    Piece add_piece(Index nest, End from, End to, const LayoutEdge& edge) {
        Level& level = nests_[nest].level;
        const Piece piece{nest, static_cast<Index>(level.edges.size())};
        const bool is_last = level.nodes[to.node].takes_arrows();
        if (!is_last) {
            const auto [at, is_new] = shared_.try_emplace({nest, edge.from, to.node}, piece.edge);
            if (!is_new) {
                return {nest, at->second};
            }
        }
        const Index position = is_last ? edge.position : 0;
        const Size label = is_last ? edge.label : Size{};
        level.edges.push_back({.from = from.node, .to = to.node, .position = position, .label = label});
        nests_[nest].gates.emplace_back(from.gate, to.gate);
        return piece;
    }

    void add_edge(const LayoutEdge& edge) {
        Index from_nest = home_of(edge.from);
        Index to_nest = home_of(edge.to);
        End from{node_of_[edge.from]};
        End to{node_of_[edge.to]};
        std::vector<Piece> inward;
        while (from_nest != to_nest) {
            if (nests_[from_nest].depth >= nests_[to_nest].depth) {
                const Index exit = gate(from_nest, edge.from, Role::Exit);
                pieces_.push_back(add_piece(from_nest, from, {exit}, edge));
                from = {node_of_[nests_[from_nest].box], exit};
                from_nest = nests_[from_nest].outer;
            } else {
                const Index entry = gate(to_nest, edge.from, Role::Entry);
                inward.push_back(add_piece(to_nest, {entry}, to, edge));
                to = {node_of_[nests_[to_nest].box], entry};
                to_nest = nests_[to_nest].outer;
            }
        }
        pieces_.push_back(add_piece(from_nest, from, to, edge));
        pieces_.insert(pieces_.end(), inward.rbegin(), inward.rend());
    }

    void arrange(Nest& nest) {
        const Index self = static_cast<Index>(&nest - nests_.data());
        const auto port = [&](Index node, Index gate) {
            if (gate == kNone) {
                return 0.0;
            }
            const Nest& inner = nests_[inner_nest_.at({self, node})];
            return inner.inset.x + inner.level.nodes[gate].centre.x - nest.level.nodes[node].size.width / 2;
        };
        for (std::size_t index = 0; index < nest.gates.size(); ++index) {
            LevelEdge& edge = nest.level.edges[index];
            edge.from_port = port(edge.from, nest.gates[index].first);
            edge.to_port = port(edge.to, nest.gates[index].second);
        }
        nest.level.widest = std::max(graph_.widest - 5 * kPadding * nest.depth, 0.0);
        if (!nest.level.nodes.empty()) {
            const double share =
                static_cast<double>(nest.level.nodes.size()) / static_cast<double>(graph_.boxes.size());
            lay_out_level(nest.level, std::min(share, 1.0) * graph_.effort, progress_);
        }
        if (nest.box != kNone) {
            nests_[nest.outer].level.nodes[node_of_[nest.box]].size = frame(nest);
            inner_nest_[{nest.outer, node_of_[nest.box]}] = self;
        }
    }

    /// Puts the title where no edge comes in, which may widen the cluster.
    Size frame(Nest& nest) const {
        const Size title = graph_.boxes[nest.box].size;
        const double needed = title.width + 2 * kTitleMargin;
        std::vector<double> entries;
        for (const LevelNode& node : nest.level.nodes) {
            if (node.role == Role::Entry) {
                entries.push_back(node.centre.x + kPadding);
            }
        }
        std::ranges::sort(entries);
        double width = nest.level.size.width + 2 * kPadding;
        double start = 0;
        for (std::size_t at = 0; at < entries.size() && entries[at] - start < needed; ++at) {
            start = entries[at];
        }
        double added_on_left = 0;
        if (!entries.empty() && start + needed > width && entries.front() + 30 > width - start) {
            added_on_left = needed - entries.front();
            start = 0;
        }
        width = std::max(width + added_on_left, start + needed);
        nest.title = {start + kTitleMargin, kPadding};
        nest.inset = {kPadding + added_on_left, title.height + kPadding + (entries.empty() ? 10 : 0)};
        return {width, nest.inset.y + nest.level.size.height + kPadding};
    }

    Layout assemble() {
        Layout result{.size = nests_[0].level.size, .titles = std::vector<Point>(graph_.boxes.size())};
        result.boxes.reserve(graph_.boxes.size());
        for (Index box = 0; box < graph_.boxes.size(); ++box) {
            const Nest& home = nests_[home_of(box)];
            const LevelNode& node = home.level.nodes[node_of_[box]];
            result.boxes.push_back(Rect::around(home.origin + node.centre, node.size));
            if (graph_.boxes[box].is_cluster) {
                Nest& nest = nests_[nest_of_[box]];
                nest.origin = result.boxes[box].corner() + nest.inset;
                result.titles[box] = result.boxes[box].corner() + nest.title;
            }
        }
        result.routes.resize(graph_.edges.size());
        for (std::size_t edge = 0; edge < graph_.edges.size(); ++edge) {
            for (std::size_t at = first_piece_[edge]; at < first_piece_[edge + 1]; ++at) {
                const Nest& nest = nests_[pieces_[at].nest];
                append(result.routes[edge], nest.level.edges[pieces_[at].edge].route, nest.origin);
            }
        }
        return result;
    }

    static void append(Route& whole, const Route& piece, Point origin) {
        if (!whole.points.empty()) {
            const Point end = whole.points.back();
            whole.points.insert(whole.points.end(), {end, piece.points.front() + origin});
        }
        whole.points.reserve(whole.points.size() + piece.points.size());
        for (const Point point : piece.points) {
            whole.points.push_back(point + origin);
        }
        whole.tip = piece.tip + origin;
        whole.label = piece.label.moved(origin);
    }

    const LayoutGraph& graph_;
    const Progress& progress_;
    std::vector<Nest> nests_;
    std::vector<Index> node_of_;  ///< by box, in the level that holds it
    std::vector<Index> nest_of_;  ///< by box, for clusters
    std::map<std::pair<Index, Index>, Index> gates_;
    std::map<std::pair<Index, Index>, Index> inner_nest_;
    std::map<std::tuple<Index, Index, Index>, Index> shared_;
    std::vector<Piece> pieces_;
    std::vector<std::size_t> first_piece_;
};

}  // namespace

Plan layout::lay_out_level(Level& level, double share, const Progress& progress) {
    const Ranking ranking = rank_nodes(level);
    Plan plan{.layers = make_layers(level, ranking)};
    plan.placement = place_items(level, ranking, plan.layers, order_items(plan.layers, share, progress));
    route_edges(level, plan.layers, plan.placement);
    return plan;
}

Layout lay_out(const LayoutGraph& graph, const Progress& progress) {
    return Engine(graph, progress).run();
}

std::vector<std::uint32_t> flat_ranks(const LayoutGraph& graph) {
    Level level{.nodes = std::vector<LevelNode>(graph.boxes.size())};
    level.edges.reserve(graph.edges.size());
    for (const LayoutEdge& edge : graph.edges) {
        level.edges.push_back({.from = edge.from, .to = edge.to});
    }
    return rank_nodes(level).rank;
}

}  // namespace opscope
