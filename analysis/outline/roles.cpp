#include "analysis/outline/roles.h"

#include <algorithm>

#include "dialects/binding.h"
#include "dialects/definition.h"
#include "graph/users.h"

namespace opscope::outline {
namespace {

/// Longer chains of helpers are not looked through, which bounds the work for each edge.
constexpr int kLongestHelperChain = 8;

class RoleFinder {
public:
    RoleFinder(const Scope& scope, const std::vector<Content>& inputs)
        : scope_(scope), graph_(scope.graph()), users_(graph_), chain_(graph_.nodes.size()) {
        for (const Value& value : graph_.values) {
            roles_.of_value.push_back(leaf_content(value));
        }
        for (std::size_t position = 0; position < inputs.size(); ++position) {
            roles_.of_value[graph_.inputs[position]] = inputs[position];
        }
        has_data_ = scope.body() != nullptr || std::ranges::any_of(graph_.inputs, [&](ValueId input) {
                        return roles_.of_value[input] != Content::Fixed;
                    });
    }

    Roles run() {
        for (NodeIndex index = 0; index < graph_.nodes.size(); ++index) {
            add_node(index);
        }
        find_shape_sources();
        link_main_nodes();
        return std::move(roles_);
    }

private:
    Content leaf_content(const Value& value) const {
        if (value.kind == ValueKind::Shared) {
            return Content::State;
        }
        // The default of a variable is the point that was dumped, and no weight.
        if (value.kind == ValueKind::Input && scope_.model().statistical) {
            return Content::Data;
        }
        return value.kind == ValueKind::Constant || value.data != nullptr ? Content::Fixed : Content::Data;
    }

    bool reads(const Node& node, Content content) const {
        return std::ranges::any_of(node.inputs,
                                   [&](ValueId input) { return input != kNone && roles_.of_value[input] == content; });
    }

    Content content_of(const Node& node, const OpDefinition& definition) const {
        if (definition.has(Trait::HoldsConstant)) {
            return Content::Fixed;
        }
        const bool is_predictable = definition.is_defined() && definition.kind != OpKind::Random;
        const bool holds_graph =
            std::ranges::any_of(node.bodies, [](const Body& body) { return body.kind != BodyKind::Scalar; });
        if (!has_data_ || !is_predictable || holds_graph) {
            return Content::Data;
        }
        if (definition.has(Trait::IgnoresData)) {
            return Content::Shape;
        }
        if (reads(node, Content::Data)) {
            return Content::Data;
        }
        if (reads(node, Content::State)) {
            return definition.has(Trait::Relabels) && !definition.is_transfer() ? Content::State : Content::Data;
        }
        if (!reads(node, Content::Shape)) {
            return Content::Fixed;
        }
        // A table of positions that is looked up by a range is a layer like any other.
        const auto is_weight = [&](ValueId input) { return roles_.is_weight(graph_, input); };
        return std::ranges::any_of(node.inputs, is_weight) ? Content::Data : Content::Shape;
    }

    bool is_read_only_by_dequantizers(ValueId value) const {
        return !users_.is_output(value) && std::ranges::all_of(users_.of(value), [&](Users::Use use) {
            return use.position == 0 && definition_of(scope_, graph_.nodes[use.node]).has(Trait::Dequantizes);
        });
    }

    /// For a node that reads data.
    NodeRole passing_role(const Node& node, const OpDefinition& definition) const {
        const auto is_data = [&](ValueId input) { return input != kNone && roles_.of_value[input] == Content::Data; };
        if (node.outputs.size() != 1 || node.outputs[0] == kNone || node.inputs.empty() || !is_data(node.inputs[0]) ||
            std::ranges::count_if(node.inputs, is_data) != 1) {
            return NodeRole::Main;
        }
        if (definition.has(Trait::Quantizes) && is_read_only_by_dequantizers(node.outputs[0])) {
            return NodeRole::Quantizer;
        }
        const NodeIndex before = graph_.values[node.inputs[0]].producer;
        if (definition.has(Trait::Dequantizes) && before != kNone && roles_.of_node[before] == NodeRole::Quantizer) {
            return NodeRole::Quantizer;
        }
        const int added_axes = graph_.values[node.outputs[0]].type.rank() - graph_.values[node.inputs[0]].type.rank();
        const bool changes_nothing = definition.has(Trait::Relabels) && !definition.is_transfer() && added_axes == 0;
        const bool adapts = definition.has(Trait::AddsAxes) ? added_axes > 0 : changes_nothing;
        return adapts ? NodeRole::Adapter : NodeRole::Main;
    }

    NodeRole role_of(const Node& node, const OpDefinition& definition, Content content) const {
        const auto is_read = [&](ValueId result) { return result != kNone && !users_.of(result).empty(); };
        const auto is_output = [&](ValueId result) { return result != kNone && users_.is_output(result); };
        const bool gives_output = std::ranges::any_of(node.outputs, is_output);
        const bool is_last = &node == &graph_.nodes.back();
        const bool is_dead = !gives_output && std::ranges::none_of(node.outputs, is_read);
        if (content != Content::Data) {
            // Dead helpers need some main node to serve.
            if (gives_output || (is_last && std::ranges::count(roles_.of_node, NodeRole::Main) == 0)) {
                return NodeRole::Main;
            }
            return content == Content::Shape ? NodeRole::Shape : NodeRole::Constant;
        }
        const NodeRole role = passing_role(node, definition);
        const bool serves_source =
            role == NodeRole::Quantizer && graph_.producer(roles_.data_source(graph_, node.inputs[0])) != nullptr;
        return is_dead || (gives_output && !serves_source) ? NodeRole::Main : role;
    }

    void add_node(NodeIndex index) {
        const Node& node = graph_.nodes[index];
        const OpDefinition& definition = definition_of(scope_, node);
        const Content content = content_of(node, definition);
        roles_.of_node.push_back(role_of(node, definition, content));
        if (roles_.passes_data(index)) {
            const NodeIndex before = graph_.values[node.inputs[0]].producer;
            chain_[index] = 1 + (before == kNone ? 0 : chain_[before]);
        }
        if (chain_[index] > kLongestHelperChain) {
            roles_.of_node.back() = NodeRole::Main;
            chain_[index] = 0;
        }
        for (const ValueId result : node.outputs) {
            if (result != kNone) {
                roles_.of_value[result] = content;
            }
        }
    }

    /// A view or a slice that is taken only for its shape is shape arithmetic too.
    void find_shape_sources() {
        const auto only_gives_shape = [&](ValueId result) {
            const auto reads_shape = [&](Users::Use use) { return roles_.of_node[use.node] == NodeRole::Shape; };
            return result != kNone && !users_.is_output(result) && !users_.of(result).empty() &&
                   std::ranges::all_of(users_.of(result), reads_shape);
        };
        std::int64_t main_nodes = std::ranges::count(roles_.of_node, NodeRole::Main);
        for (auto index = static_cast<NodeIndex>(graph_.nodes.size()); index-- > 0 && main_nodes > 1;) {
            const Node& node = graph_.nodes[index];
            const OpKind kind = definition_of(scope_, node).kind;
            if (roles_.is_main(index) && (kind == OpKind::Shape || kind == OpKind::Indexing) && node.bodies.empty() &&
                node.outputs.size() == 1 && only_gives_shape(node.outputs[0])) {
                roles_.of_node[index] = NodeRole::Shape;
                roles_.of_value[node.outputs[0]] = Content::Shape;
                --main_nodes;
            }
        }
    }

    void link_main_nodes() {
        roles_.vertex_of.assign(graph_.nodes.size(), kNone);
        for (NodeIndex index = 0; index < graph_.nodes.size(); ++index) {
            if (!roles_.is_main(index)) {
                continue;
            }
            roles_.vertex_of[index] = roles_.dag.size();
            roles_.main_nodes.push_back(index);
            std::vector<Vertex>& sources = roles_.dag.sources.emplace_back();
            for (const ValueId input : graph_.nodes[index].inputs) {
                const NodeIndex maker =
                    input == kNone ? kNone : graph_.values[roles_.data_source(graph_, input)].producer;
                if (maker != kNone && roles_.is_main(maker)) {
                    sources.push_back(roles_.vertex_of[maker]);
                }
            }
        }
    }

    const Scope& scope_;
    const Graph& graph_;
    Users users_;
    std::vector<int> chain_;  ///< by node: how many helpers in a row pass data on, up to and with it
    bool has_data_ = false;
    Roles roles_;
};

}  // namespace

ValueId Roles::data_source(const Graph& graph, ValueId value) const {
    while (graph.values[value].producer != kNone && passes_data(graph.values[value].producer)) {
        value = graph.producer(value)->inputs[0];
    }
    return value;
}

bool Roles::is_weight(const Graph& graph, ValueId value) const {
    if (value == kNone || of_value[value] == Content::Data || of_value[value] == Content::Shape) {
        return false;
    }
    const Type& type = graph.values[value].type;
    const bool is_quantized = is_integer(type.dtype) && dtype_bits(type.dtype) <= 8;
    const bool is_large = of_value[value] == Content::State || type.elements().value_or(0) > 4;
    return is_large && (is_float(type.dtype) || is_quantized);
}

Roles find_roles(const Scope& scope, const std::vector<Content>& inputs) {
    return RoleFinder(scope, inputs).run();
}

std::vector<Content> inner_contents(const Scope& scope, const Roles& roles, NodeIndex node, std::size_t body) {
    const Node& outer = scope.node(node);
    const Binding binding = bind(scope.model(), scope.graph(), outer, body);
    const Body& held = outer.bodies[body];
    std::vector<Content> contents(scope.model().graph_of(held).inputs.size(), Content::Data);
    // A loop's own inputs change from step to step, whatever they start from.
    const std::size_t first = held.kind == BodyKind::Loop ? contents.size() - held.captures : 0;
    for (std::size_t at = first; at < contents.size(); ++at) {
        const std::uint32_t position = binding.input_from[at];
        if (position != kNone && outer.inputs[position] != kNone) {
            contents[at] = roles.of_value[outer.inputs[position]];
        }
    }
    return contents;
}

ValueId stored_source(const Graph& graph, const Roles& roles, ValueId value) {
    for (int step = 0; step < kLongestHelperChain; ++step) {
        const Node* maker = graph.producer(value);
        if (maker == nullptr || maker->inputs.empty() || !roles.is_weight(graph, maker->inputs[0])) {
            break;
        }
        value = maker->inputs[0];
    }
    return value;
}

}  // namespace opscope::outline
