#include "diagram/hierarchy.h"

#include <algorithm>
#include <array>

#include "diagram/hierarchy_builder.h"
#include "dialects/label.h"
#include "dialects/source.h"
#include "graph/statistical_model.h"

namespace opscope {

std::string_view element_kind_name(ElementKind kind) {
    constexpr std::array<std::string_view, 7> kNames{
        "op", "input", "shared variable", "constant", "output", "unused result", "scope"};
    return kNames[static_cast<std::size_t>(kind)];
}

const Array* constant_data(const Model& model, const Graph& graph, ValueId id) {
    if (const Node* node = graph.producer(id)) {
        const bool stands_alone = node->inputs.empty() && node->outputs.size() == 1 && node->bodies.empty();
        const bool is_constant = stands_alone && definition_of(model, graph, *node).has(Trait::HoldsConstant);
        const Attribute* held = is_constant ? node->attributes.find("value") : nullptr;
        return held != nullptr && held->is_array() ? &held->as_array() : nullptr;
    }
    return graph.values[id].kind == ValueKind::Constant ? graph.values[id].data.get() : nullptr;
}

bool is_small_constant(const Model& model, const Graph& graph, ValueId id) {
    if (const Array* data = constant_data(model, graph, id)) {
        return data->is_numeric() && data->size() <= 4;
    }
    return graph.values[id].kind == ValueKind::Constant && graph.values[id].type.elements().value_or(1) <= 1;
}

std::string small_constant_text(const Model& model, const Graph& graph, ValueId id) {
    const Array* data = constant_data(model, graph, id);
    if (data == nullptr) {
        return value_label(graph, id);
    }
    return data->size() == 1 ? data->element_text(0) : data->preview(4);
}

Hierarchy::Hierarchy(const Model& model, Style style, bool is_comparison)
    : style(style), is_comparison_(is_comparison) {
    const HierarchyBuilder top(*this, Scope(model), kNone, kNone, {});
    for (std::size_t id = elements.size(); id-- > 0;) {
        if (const Element& element = elements[id]; element.parent != kNone) {
            elements[element.parent].nodes_inside += element.nodes_inside + element.nodes;
        }
        node_count += elements[id].nodes;
    }
    incoming = Buckets(elements.size(), connections, &Connection::to);
    outgoing = Buckets(elements.size(), connections, &Connection::from);
    children_ = Buckets(elements.size() + 1, elements.size(), [&](ElementId id) { return elements[id].parent + 1; });
    members_ = Buckets(elements.size() + 1, elements.size(),
                       [&](ElementId id) { return elements[id].host == kNone ? elements[id].parent + 1 : kNone; });
}

const Node* Hierarchy::node_of(ElementId id) const {
    return elements[id].node == kNone ? nullptr : &graph_of(id).nodes[elements[id].node];
}

const Value* Hierarchy::value_of(ElementId id) const {
    const Node* node = node_of(id);
    const ValueId value = node != nullptr && !node->outputs.empty() ? node->outputs[0] : elements[id].value;
    return value == kNone ? nullptr : &graph_of(id).values[value];
}

const ModelVariable* Hierarchy::variable_of(ElementId id) const {
    return elements[id].variable == kNone ? nullptr : &model().statistical->variables[elements[id].variable];
}

NodePath Hierarchy::path_of(ElementId id) const {
    const Scope& scope = scopes[elements[id].scope];
    return elements[id].node == kNone ? scope.owner() : scope.path(elements[id].node);
}

ElementId Hierarchy::find(const NodePath& path) const {
    ElementId found = kNone;
    for (const std::uint32_t number : path) {
        const auto inside = ops_.find(found);
        if (inside == ops_.end() || number >= inside->second.size() || inside->second[number] == kNone) {
            break;
        }
        found = inside->second[number];
    }
    return found;
}

const Frame* Hierarchy::source_of(ElementId id) const {
    if (elements[id].kind == ElementKind::Op) {
        return opscope::source_of(model(), path_of(id));
    }
    if (const ModelVariable* variable = variable_of(id)) {
        return model().source(variable->trace);
    }
    return elements[id].value == kNone ? nullptr : model().source(value_of(id)->trace);
}

const Connection* Hierarchy::input_of(ElementId id, std::uint32_t position) const {
    const std::span<const std::uint32_t> inputs = incoming[id];
    const auto found = std::ranges::lower_bound(inputs, position, {},
                                                [&](std::uint32_t index) { return connections[index].position; });
    return found != inputs.end() && connections[*found].position == position ? &connections[*found] : nullptr;
}

std::vector<ElementId> Hierarchy::subtree(ElementId id) const {
    std::vector<ElementId> found{id};
    for (std::size_t at = 0; at < found.size(); ++at) {
        const auto inside = children(found[at]);
        found.insert(found.end(), inside.begin(), inside.end());
    }
    return found;
}

std::vector<bool> Hierarchy::reach_variables(ElementId id, bool downstream) const {
    std::vector<bool> reached(elements.size());
    std::ranges::for_each(subtree(id), [&](ElementId part) { reached[part] = true; });
    for (std::size_t step = 0; step < dependencies.size(); ++step) {
        const auto [from, to] = dependencies[downstream ? step : dependencies.size() - 1 - step];
        if (reached[downstream ? from : to] && !reached[downstream ? to : from]) {
            std::ranges::for_each(subtree(downstream ? to : from), [&](ElementId part) { reached[part] = true; });
        }
    }
    return reached;
}

std::vector<bool> Hierarchy::reach(ElementId id, bool downstream) const {
    if (elements[id].variable != kNone) {
        return reach_variables(id, downstream);
    }
    std::vector<bool> reached(elements.size());
    for (std::vector<ElementId> stack = subtree(id); !stack.empty();) {
        const ElementId at = stack.back();
        stack.pop_back();
        if (!reached[at]) {
            reached[at] = true;
            for (const std::uint32_t index : downstream ? outgoing[at] : incoming[at]) {
                stack.push_back(downstream ? connections[index].to : connections[index].from);
            }
        }
    }
    return reached;
}

}  // namespace opscope
