#include "analysis/excerpt.h"

#include <algorithm>
#include <set>
#include <utility>

#include "analysis/outline/blocks.h"
#include "graph/users.h"

namespace opscope {
namespace {

/// Copies values and nodes of the top level into a new one.
class GraphCopier {
public:
    explicit GraphCopier(const Model& model) : model_(model), copy_of_(model.top().values.size(), kNone) {
        graph_.name = model.top().name;
    }

    /// A result whose node is not copied becomes an input.
    ValueId value(ValueId id) {
        if (id != kNone && copy_of_[id] == kNone) {
            Value leaf = model_.top().values[id];
            leaf.kind = leaf.kind == ValueKind::Result ? ValueKind::Input : leaf.kind;
            leaf.producer = kNone;
            leaf.output_index = 0;
            if (leaf.kind == ValueKind::Input) {
                inputs_.push_back(id);
            }
            copy_of_[id] = graph_.add_leaf(std::move(leaf));
        }
        return id == kNone ? kNone : copy_of_[id];
    }

    void add_nodes(const std::vector<bool>& is_kept) {
        for (NodeIndex index = 0; index < is_kept.size(); ++index) {
            if (is_kept[index]) {
                add_node(model_.top().nodes[index]);
            }
        }
    }

    Excerpt finish(std::span<const ValueId> outputs) {
        for (const ValueId output : outputs) {
            graph_.outputs.push_back(value(output));
        }
        Excerpt excerpt{model_, std::move(inputs_)};
        excerpt.model.graphs[0] = std::move(graph_);
        excerpt.model.recorded_profile = nullptr;
        return excerpt;
    }

private:
    void add_node(const Node& original) {
        Node node = original;
        std::ranges::transform(node.inputs, node.inputs.begin(), [&](ValueId input) { return value(input); });
        node.outputs.clear();
        graph_.nodes.push_back(std::move(node));
        for (const ValueId result : original.outputs) {
            if (result == kNone) {
                graph_.nodes.back().outputs.push_back(kNone);
            } else {
                copy_of_[result] =
                    graph_.add_result(model_.top().values[result].type, model_.top().values[result].name);
            }
        }
    }

    const Model& model_;
    Graph graph_;
    std::vector<ValueId> copy_of_;
    std::vector<ValueId> inputs_;
};

/// Also keeps each node that a kept one reads from, if `is_wanted` takes it.
template <class Wanted>
void keep_sources(const Graph& graph, std::vector<bool>& is_kept, Wanted is_wanted) {
    for (auto index = static_cast<NodeIndex>(graph.nodes.size()); index-- > 0;) {
        for (const ValueId input : is_kept[index] ? std::span(graph.nodes[index].inputs) : std::span<const ValueId>()) {
            if (graph.producer(input) != nullptr && is_wanted(graph.values[input].producer)) {
                is_kept[graph.values[input].producer] = true;
            }
        }
    }
}

/// Arrays are handed to a model by name.
void name_inputs(Graph& graph) {
    std::set<std::string> taken;
    for (const ValueId id : graph.inputs) {
        std::string& name = graph.values[id].name;
        const std::string stem = name.empty() ? "input" : name;
        for (int number = 0; name.empty() || !taken.insert(name).second; ++number) {
            name = stem + "_" + std::to_string(number);
        }
    }
}

}  // namespace

std::vector<NodeIndex> neighbourhood(const Model& model, std::span<const NodeIndex> nodes, std::int64_t radius) {
    const outline::Blocks found = outline::find_blocks(Scope(model));
    const outline::Roles& roles = found.roles;
    const std::vector<std::vector<outline::Vertex>> readers = roles.dag.readers();
    std::vector<bool> is_near(roles.dag.size());
    std::vector<outline::Vertex> front;
    const auto reach = [&](outline::Vertex vertex) {
        if (!is_near[vertex]) {
            is_near[vertex] = true;
            front.push_back(vertex);
        }
    };
    for (const NodeIndex node : nodes) {
        reach(roles.vertex_of[found.host_of[node]]);
    }
    for (std::int64_t step = 0; step < radius && !front.empty(); ++step) {
        for (const outline::Vertex vertex : std::exchange(front, {})) {
            std::ranges::for_each(roles.dag.sources[vertex], reach);
            std::ranges::for_each(readers[vertex], reach);
        }
    }
    std::vector<NodeIndex> near;
    for (NodeIndex node = 0; node < found.host_of.size(); ++node) {
        if (is_near[roles.vertex_of[found.host_of[node]]]) {
            near.push_back(node);
        }
    }
    return near;
}

Excerpt cut_out(const Model& model, std::span<const NodeIndex> nodes) {
    const Graph& graph = model.top();
    const outline::Roles roles = outline::find_roles(Scope(model), {});
    const auto is_constant = [&](NodeIndex node) { return roles.of_node[node] == outline::NodeRole::Constant; };
    const bool has_only_constants = std::ranges::all_of(nodes, is_constant);
    std::vector<bool> is_kept(graph.nodes.size());
    for (const NodeIndex node : nodes) {
        is_kept[node] = has_only_constants || !is_constant(node);
    }
    const std::vector<bool> is_chosen = is_kept;
    keep_sources(graph, is_kept, is_constant);

    const Users users(graph);
    const auto is_outside = [&](Users::Use use) { return !is_kept[use.node]; };
    const auto leaves = [&](ValueId result) {
        return result != kNone && (users.is_output(result) || std::ranges::any_of(users.of(result), is_outside));
    };
    const auto is_read = [&](ValueId result) { return result != kNone && !users.of(result).empty(); };
    std::vector<ValueId> outputs;
    for (NodeIndex node = 0; node < graph.nodes.size(); ++node) {
        const std::vector<ValueId>& results = graph.nodes[node].outputs;
        // A node that nothing reads would not run unless its results were outputs.
        const bool is_end = std::ranges::none_of(results, is_read) && std::ranges::none_of(results, leaves);
        std::ranges::copy_if(results, std::back_inserter(outputs), [&](ValueId result) {
            return is_chosen[node] && result != kNone && (is_end || leaves(result));
        });
    }
    GraphCopier copier(model);
    copier.add_nodes(is_kept);
    Excerpt excerpt = copier.finish(outputs);
    name_inputs(excerpt.model.graphs[0]);
    return excerpt;
}

Model computing_only(const Model& model, std::span<const ValueId> values) {
    const Graph& graph = model.top();
    std::vector<bool> is_kept(graph.nodes.size());
    for (const ValueId value : values) {
        if (graph.producer(value) != nullptr) {
            is_kept[graph.values[value].producer] = true;
        }
    }
    keep_sources(graph, is_kept, [](NodeIndex /*node*/) { return true; });
    GraphCopier copier(model);
    for (const ValueId input : graph.inputs) {
        copier.value(input);
    }
    copier.add_nodes(is_kept);
    return copier.finish(values).model;
}

}  // namespace opscope
