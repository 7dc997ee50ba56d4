#include "analysis/outline/blocks.h"

#include <algorithm>

#include "analysis/outline/grouping.h"
#include "analysis/outline/name_scopes.h"
#include "analysis/outline/node_forms.h"
#include "analysis/outline/weight_names.h"

namespace opscope::outline {
namespace {

/// Builds the tree of the scopes, and leaves what lies inside each to `Grouping`.
class TreeBuilder {
public:
    TreeBuilder(const Scope& scope, Blocks& found)
        : found_(found),
          names_(group_by_scope(found.scopes.tree, found.roles.dag, found.scopes.of_vertex, Tear::OnlyWhatIsRead)),
          forms_(scope, found.roles),
          grouping_(scope, found),
          levels_(names_.groups.size() + 1),
          place_of_group_(names_.groups.size(), kNone),
          place_of_vertex_(names_.group_of.size()) {}

    void run() {
        for (const NameScopes::Group& group : names_.groups) {
            depth_.push_back(depth_of(group.parent) + 1);
        }
        for (const Vertex vertex : names_.order) {
            add_vertex(vertex);
        }
        for (auto group = static_cast<std::uint32_t>(names_.groups.size()); group-- > 0;) {
            const Unit unit = grouping_.add_group(BlockKind::Named, finished(group), names_.groups[group].title);
            level_of(names_.groups[group].parent).units[place_of_group_[group]] = unit;
        }
        grouping_.add_group(BlockKind::Named, finished(kNone));
    }

private:
    /// A unit of the level of a group, or of the whole graph for kNone.
    struct Seat {
        std::uint32_t group = kNone;
        Vertex place = 0;
    };

    Level& level_of(std::uint32_t group) { return levels_[group + 1]; }
    std::uint32_t depth_of(std::uint32_t group) const { return group == kNone ? 0 : depth_[group]; }

    Vertex add_unit(std::uint32_t group, Unit unit) {
        Level& level = level_of(group);
        level.units.push_back(unit);
        level.dag.sources.emplace_back();
        return level.size() - 1;
    }

    void add_vertex(Vertex vertex) {
        const std::uint32_t home = names_.group_of[vertex];
        for (std::uint32_t group = home; group != kNone && place_of_group_[group] == kNone;
             group = names_.groups[group].parent) {
            place_of_group_[group] = add_unit(names_.groups[group].parent, {});
        }
        const ScopeTree& tree = found_.scopes.tree;
        Block& block = found_.blocks.emplace_back(forms_.block_of(found_.roles.main_nodes[vertex]));
        block.name = tree.path_below(found_.scopes.of_vertex[vertex],
                                     tree.depth(home == kNone ? names_.common : names_.groups[home].scope));
        block.has_scope = !block.name.empty();
        place_of_vertex_[vertex] = add_unit(home, grouping_.unit_of(static_cast<BlockId>(found_.blocks.size() - 1)));
        for (const Vertex source : found_.roles.dag.sources[vertex]) {
            add_edge({names_.group_of[source], place_of_vertex_[source]}, {home, place_of_vertex_[vertex]});
        }
    }

    /// The edge goes into the innermost level that holds both ends.
    void add_edge(Seat from, Seat to) {
        while (from.group != to.group) {
            Seat& deeper = depth_of(from.group) > depth_of(to.group) ? from : to;
            deeper = {names_.groups[deeper.group].parent, place_of_group_[deeper.group]};
        }
        level_of(to.group).dag.sources[to.place].push_back(from.place);
    }

    /// The order in which a group reads its sources is that of the file, and so must not count.
    const Level& finished(std::uint32_t group) {
        Level& level = level_of(group);
        for (Vertex place = 0; place < level.size(); ++place) {
            if (found_.blocks[level.units[place].block].node == kNone) {
                std::vector<Vertex>& sources = level.dag.sources[place];
                std::ranges::sort(sources);
                sources.erase(std::unique(sources.begin(), sources.end()), sources.end());
            }
        }
        return level;
    }

    Blocks& found_;
    NameScopes names_;
    NodeForms forms_;
    Grouping grouping_;
    std::vector<Level> levels_;
    std::vector<std::uint32_t> depth_;  ///< by group
    std::vector<Vertex> place_of_group_;
    std::vector<Vertex> place_of_vertex_;
};

/// A pair of quantisers serves the node whose result it takes. Any other helper serves its first reader.
void find_hosts(const Graph& graph, Blocks& found) {
    const Roles& roles = found.roles;
    found.host_of.assign(graph.nodes.size(), kNone);
    found.place_of.assign(graph.nodes.size(), kNone);
    const auto serve = [&](NodeIndex helper, NodeIndex served) {
        found.host_of[helper] = found.host_of[served];
        found.place_of[helper] = found.place_of[served];
    };
    std::uint32_t place = 0;
    for (const NodeIndex node : found.nodes_in(static_cast<BlockId>(found.blocks.size() - 1))) {
        found.host_of[node] = node;
        found.place_of[node] = place++;
    }
    for (NodeIndex node = 0; node < graph.nodes.size(); ++node) {
        if (roles.of_node[node] == NodeRole::Quantizer) {
            const NodeIndex maker = graph.values[roles.data_source(graph, graph.nodes[node].inputs[0])].producer;
            if (maker != kNone) {
                serve(node, maker);
            }
        }
    }
    const std::vector<NodeIndex> fixed = found.host_of;
    for (auto reader = static_cast<NodeIndex>(graph.nodes.size()); reader-- > 0;) {
        if (found.host_of[reader] == kNone) {
            // Nothing reads it. An assertion is about what comes next.
            const bool is_assertion = graph.nodes[reader].outputs.empty() && reader + 1 < graph.nodes.size();
            serve(reader, is_assertion ? reader + 1 : roles.main_nodes.back());
        }
        for (const ValueId input : graph.nodes[reader].inputs) {
            const NodeIndex helper = input == kNone ? kNone : graph.values[input].producer;
            if (helper != kNone && fixed[helper] == kNone && found.place_of[reader] < found.place_of[helper]) {
                serve(helper, reader);
            }
        }
    }
}

}  // namespace

std::vector<NodeIndex> Blocks::nodes_in(BlockId id) const {
    std::vector<NodeIndex> nodes;
    for (std::vector<BlockId> stack{id}; !stack.empty();) {
        const Block& block = blocks[stack.back()];
        stack.pop_back();
        if (block.node != kNone) {
            nodes.push_back(block.node);
        }
        stack.insert(stack.end(), block.children.rbegin(), block.children.rend());
    }
    return nodes;
}

Blocks find_blocks(const Scope& scope, const std::vector<Content>& inputs) {
    Blocks found{find_roles(scope, inputs)};
    found.scopes = find_node_scopes(scope, found.roles);
    TreeBuilder(scope, found).run();
    if (!found.scopes.are_recorded) {
        name_by_weights(scope.graph(), found);
    }
    find_hosts(scope.graph(), found);
    return found;
}

}  // namespace opscope::outline
