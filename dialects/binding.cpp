#include "dialects/binding.h"

#include <algorithm>

#include "dialects/definition.h"

namespace opscope {

void append_positions(std::vector<std::uint32_t>& positions, std::size_t first, std::size_t count) {
    for (std::size_t offset = 0; offset < count; ++offset) {
        positions.push_back(static_cast<std::uint32_t>(first + offset));
    }
}

Binding bind_from(const Node& node, std::size_t first) {
    Binding binding;
    const std::size_t given = node.explicit_inputs().size();
    append_positions(binding.input_from, first, given - std::min(first, given));
    append_positions(binding.output_to, 0, node.outputs.size());
    return binding;
}

Binding bind_in_order(const Node& node, const Graph& /*body*/) {
    return bind_from(node, 0);
}

Binding bind_branch(const Node& node, const Graph& /*body*/) {
    Binding binding = bind_from(node, 1);
    binding.first_input = "condition";
    return binding;
}

Binding bind(const Model& model, const Graph& graph, const Node& node, std::size_t body_index) {
    const Body& body = node.bodies[body_index];
    const Graph& inner = model.graph_of(body);
    const OpDefinition& definition = definition_of(model, graph, node);
    Binding binding = definition.bind != nullptr ? definition.bind(node, inner) : Binding();

    std::size_t first_capture = node.explicit_inputs().size();
    for (std::size_t before = 0; before < body_index; ++before) {
        first_capture += node.bodies[before].captures;
    }
    binding.input_from.resize(inner.inputs.size() - body.captures, kNone);
    append_positions(binding.input_from, first_capture, body.captures);
    binding.output_to.resize(inner.outputs.size(), kNone);

    const auto drop_absent = [](std::vector<std::uint32_t>& positions, const std::vector<ValueId>& values) {
        std::ranges::replace_if(
            positions, [&](std::uint32_t at) { return at >= values.size() || values[at] == kNone; }, kNone);
    };
    drop_absent(binding.input_from, node.inputs);
    drop_absent(binding.output_to, node.outputs);
    return binding;
}

}  // namespace opscope
