#include "graph/model.h"

#include <algorithm>

#include "base/hash.h"

namespace opscope {
namespace {

/// Values are hashed by where they come from, since their indices depend on the reader.
std::uint64_t structure_hash(const Model& model, GraphId id, std::vector<std::optional<std::uint64_t>>& known) {
    if (known[id]) {
        return *known[id];
    }
    const Graph& graph = model.graphs[id];
    std::vector<std::uint64_t> input_position(graph.values.size());
    for (std::size_t position = 0; position < graph.inputs.size(); ++position) {
        input_position[graph.inputs[position]] = position + 1;
    }
    Hash hash;
    const auto add_values = [&](const std::vector<ValueId>& ids) {
        hash.add(ids.size());
        for (const ValueId value_id : ids) {
            if (value_id != kNone) {
                const Value& value = graph.values[value_id];
                hash.add(value.producer).add(value.output_index).add(input_position[value_id]);
                hash.add(dtype_name(value.type.dtype));
            }
        }
    };
    for (const Node& node : graph.nodes) {
        hash.add(node.op).add(node.attributes.peek_text("scalar_op"));
        add_values(node.inputs);
        for (const Body& body : node.bodies) {
            hash.add(structure_hash(model, body.graph, known));
        }
    }
    add_values(graph.outputs);
    return known[id].emplace(hash.value());
}

}  // namespace

std::span<const ValueId> Node::explicit_inputs() const {
    std::size_t count = inputs.size();
    for (const Body& inner : bodies) {
        count -= std::min<std::size_t>(count, inner.captures);
    }
    return {inputs.data(), count};
}

const Body* Node::body(BodyKind kind) const {
    const auto found = std::ranges::find(bodies, kind, &Body::kind);
    return found == bodies.end() ? nullptr : &*found;
}

ValueId Graph::add_leaf(Value value) {
    const auto id = static_cast<ValueId>(values.size());
    if (value.kind != ValueKind::Constant) {
        inputs.push_back(id);
    }
    values.push_back(std::move(value));
    return id;
}

ValueId Graph::add_input(std::string input_name, Type type) {
    return add_leaf({ValueKind::Input, std::move(input_name), std::move(type)});
}

ValueId Graph::add_shared(std::string shared_name, Array data) {
    Type type = tensor_type(data.dtype(), std::vector<std::int64_t>(data.shape().size(), -1));
    return add_leaf(
        {ValueKind::Shared, std::move(shared_name), std::move(type), std::make_shared<const Array>(std::move(data))});
}

ValueId Graph::add_constant(Array data, std::string constant_name) {
    Type type = data.type();
    return add_leaf({ValueKind::Constant, std::move(constant_name), std::move(type),
                     std::make_shared<const Array>(std::move(data))});
}

Node& Graph::add_node(Node node, std::vector<Type> output_types) {
    nodes.push_back(std::move(node));
    for (Type& type : output_types) {
        add_result(std::move(type));
    }
    return nodes.back();
}

ValueId Graph::add_result(Type type, std::string result_name) {
    std::vector<ValueId>& results = nodes.back().outputs;
    values.push_back({.name = std::move(result_name),
                      .type = std::move(type),
                      .producer = static_cast<NodeIndex>(nodes.size() - 1),
                      .output_index = static_cast<std::uint32_t>(results.size())});
    return results.emplace_back(static_cast<ValueId>(values.size() - 1));
}

const Node* Graph::producer(ValueId value) const {
    return value == kNone || values[value].producer == kNone ? nullptr : &nodes[values[value].producer];
}

const Frame* Model::source(TraceId trace) const {
    return trace == kNone ? nullptr : user_frame(traces[trace]);
}

std::string fingerprint(const Model& model) {
    std::vector<std::optional<std::uint64_t>> known(model.graphs.size());
    return Hash().add(structure_hash(model, 0, known)).hex();
}

}  // namespace opscope
