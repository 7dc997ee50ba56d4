#include "analysis/outline/node_forms.h"

#include <algorithm>

#include "base/hash.h"
#include "dialects/definition.h"

namespace opscope::outline {

std::uint64_t NodeForms::form_of(const Graph& graph, const Node& node) {
    const OpDefinition& definition = definition_of(scope_.model(), graph, node);
    Hash hash;
    // Exporters write a function of its own, under another name, for each use of a module.
    hash.add(definition.has(Trait::Call) ? "" : node.op);
    for (const auto& [name, value] : node.attributes) {
        if (!definition.has(Trait::HoldsConstant) && !is_of_scheduling(name) && name != "name") {
            hash.add(name).add(to_string(value));
        }
    }
    for (const ValueId result : node.outputs) {
        const Type type = result == kNone ? Type() : graph.values[result].type;
        hash.add(static_cast<std::uint64_t>(type.dtype)).add(type.on_gpu ? 1 : 0);
    }
    for (const Body& body : node.bodies) {
        hash.add(form_of(body.graph));
    }
    return hash.value();
}

std::uint64_t NodeForms::form_of(GraphId body) {
    if (const auto known = bodies_.find(body); known != bodies_.end()) {
        return known->second;
    }
    const Graph& graph = scope_.model().graphs[body];
    Hash hash;
    for (const Node& node : graph.nodes) {
        hash.add(form_of(graph, node));
        for (const ValueId input : node.inputs) {
            hash.add(input == kNone ? kNone : graph.values[input].producer);
        }
    }
    bodies_.emplace(body, hash.value());
    return hash.value();
}

Block NodeForms::block_of(NodeIndex index) {
    const Graph& graph = scope_.graph();
    const Node& node = graph.nodes[index];
    Block block{.node = index};
    Hash form;
    Hash sizes;
    form.add(form_of(graph, node)).add(node.inputs.size());
    for (const ValueId input : node.inputs) {
        if (roles_.is_weight(graph, input)) {
            const Value& stored = graph.values[stored_source(graph, roles_, input)];
            block.has_weights = true;
            form.add(static_cast<std::uint64_t>(stored.type.dtype));
            sizes.add(to_string(stored.data ? stored.data->type() : stored.type));
        }
    }
    block.form = form.value();
    block.sizes = sizes.value();
    return block;
}

}  // namespace opscope::outline
