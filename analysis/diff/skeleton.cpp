#include "analysis/diff/skeleton.h"

#include "base/hash.h"

namespace opscope {
namespace {

std::uint64_t hash_of_name(std::string_view name) {
    return name.empty() ? 0 : Hash().add(name).value();
}

void name_facts(const Graph& graph, const Node& node, Skeleton::Facts& facts) {
    const bool has_result = !node.outputs.empty() && node.outputs[0] != kNone;
    const std::string_view result = has_result ? graph.values[node.outputs[0]].name : std::string_view();
    std::string name(node.name.empty() ? result : node.name);
    facts.name = hash_of_name(name);
    facts.scope = hash_of_name(node.scope);
    std::erase_if(name, [](char letter) { return letter == '_' || (letter >= '0' && letter <= '9'); });
    facts.stem = hash_of_name(name);
}

}  // namespace

std::vector<Skeleton::Vertex> vertices_of_values(const Graph& graph) {
    std::vector<Skeleton::Vertex> vertices;
    vertices.reserve(graph.values.size());
    for (const Value& value : graph.values) {
        vertices.push_back(value.producer);
    }
    for (std::size_t position = 0; position < graph.inputs.size(); ++position) {
        vertices[graph.inputs[position]] = static_cast<Skeleton::Vertex>(graph.nodes.size() + position);
    }
    return vertices;
}

Skeleton::Skeleton(Signer& signer, const Graph& graph, const std::vector<std::uint64_t>& input_keys)
    : graph_(graph), makers_(vertices_of_values(graph)), facts_(graph.nodes.size() + graph.inputs.size() + 1) {
    std::vector<std::uint64_t> operands;
    for (Vertex vertex = 0; vertex < graph.nodes.size(); ++vertex) {
        const Node& node = graph.nodes[vertex];
        const OpDefinition& reader = signer.definition(graph, node);
        operands.clear();
        for (const ValueId input : node.inputs) {
            operands.push_back(input != kNone && makers_[input] == kNone ? signer.data(graph.values[input], &reader)
                                                                         : 0);
        }
        Facts& facts = facts_[vertex];
        facts.kind = signer.kind(graph, node);
        facts.label = signer.apply(graph, node, operands);
        name_facts(graph, node, facts);
        if (!node.outputs.empty() && node.outputs[0] != kNone && !signer.is_coarse()) {
            const Type& type = graph.values[node.outputs[0]].type;
            facts.shape = type.shape ? signer.type({.shape = type.shape}) : 0;
            facts.rank = type.rank();
        }
        link(vertex, node.inputs, signer.is_symmetric(graph, node));
    }
    for (std::size_t position = 0; position < graph.inputs.size(); ++position) {
        facts_[graph.nodes.size() + position].kind = 1;
        facts_[graph.nodes.size() + position].label = input_keys[position];
    }
    link(sink(), graph.outputs, false);
    summarise(kUp);
    summarise(kDown);
}

void Skeleton::link(Vertex reader, const std::vector<ValueId>& inputs, bool is_symmetric) {
    for (std::uint64_t position = 0; position < inputs.size(); ++position) {
        if (const ValueId input = inputs[position]; input != kNone && makers_[input] != kNone) {
            const std::uint64_t port = (is_symmetric ? 0 : position) << 32U | graph_.values[input].output_index;
            facts_[reader].links[kUp].push_back({makers_[input], port});
            facts_[makers_[input]].links[kDown].push_back({reader, port});
        }
    }
}

void Skeleton::summarise(Direction direction) {
    const auto nodes = static_cast<Vertex>(graph_.nodes.size());
    const auto inputs = static_cast<Vertex>(graph_.inputs.size());
    for (Vertex step = 0; step < size(); ++step) {
        // In the order of the flow, inputs come before the nodes.
        const Vertex rank = direction == kUp ? step : sink() - step;
        const Vertex inner = rank < inputs ? nodes + rank : rank - inputs;
        Facts& facts = facts_[rank == sink() ? rank : inner];
        std::uint64_t sum = 0;
        for (const Link& link : facts.links[direction]) {
            const Facts& other = facts_[link.to];
            sum += Hash().add(link.port).add(other.whole[direction]).value();
            for (std::size_t radius = 0; radius < kRadius; ++radius) {
                facts.near[direction][radius] += Hash()
                                                     .add(link.port)
                                                     .add(other.label)
                                                     .add(radius == 0 ? 0 : other.near[direction][radius - 1])
                                                     .value();
            }
        }
        facts.whole[direction] = Hash().add(facts.label).add(sum).value();
    }
}

}  // namespace opscope
