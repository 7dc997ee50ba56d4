#include "dialects/validate.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "dialects/dialect.h"

namespace opscope {
namespace {

void validate_node(const Model& model, const Graph& graph, NodeIndex index) {
    const Node& node = graph.nodes[index];
    const bool may_leave_out = dialect_of(model).has_optional_values;
    const auto require = [&](bool holds, std::string_view problem) {
        if (!holds) {
            throw InputError("node " + std::to_string(index) + " (" + printable(node.op) + ")" +
                             (graph.name.empty() ? "" : " of " + quoted(graph.name)) + " " + std::string(problem));
        }
    };
    for (const ValueId input : node.inputs) {
        require(input != kNone || may_leave_out, "lacks an input");
        require(input == kNone || input < graph.values.size(), "reads a value that does not exist");
        require(input == kNone || graph.values[input].producer == kNone || graph.values[input].producer < index,
                "is part of a cycle");
    }
    for (const ValueId output : node.outputs) {
        require(
            output == kNone ? may_leave_out : output < graph.values.size() && graph.values[output].producer == index,
            "has an output that is not its own");
    }
    for (const auto* aliases : {&node.views, &node.destroys}) {
        for (const Alias& alias : *aliases) {
            require(alias.input < node.inputs.size() && alias.output < node.outputs.size(),
                    "has a view or destroy map that points outside its inputs and outputs");
        }
    }
    std::size_t captures = 0;
    for (const Body& body : node.bodies) {
        require(body.graph < model.graphs.size(), "uses an inner graph that does not exist");
        captures += body.captures;
        require(body.captures <= model.graph_of(body).inputs.size() && captures <= node.inputs.size(),
                "captures more values than it or its body has inputs");
    }
}

struct Footprint {
    enum class State : std::uint8_t { Unvisited, Open, Done } state = State::Unvisited;
    std::int64_t nodes = 0;
    std::int64_t height = 0;
};

Footprint measure(const Model& model, GraphId id, std::int64_t depth, const Limits& limits,
                  std::vector<Footprint>& footprints) {
    if (footprints[id].state == Footprint::State::Open) {
        throw InputError("the inner graph " + quoted(model.graphs[id].name) + " contains itself");
    }
    check_nesting(depth + footprints[id].height, limits);
    if (footprints[id].state == Footprint::State::Done) {
        return footprints[id];
    }
    footprints[id].state = Footprint::State::Open;
    const Graph& graph = model.graphs[id];
    // A body with many inputs and no nodes is work too, and so is a node whose many results each have many sources.
    std::int64_t links = 0;
    for (const Node& node : graph.nodes) {
        links += std::ssize(node.inputs) * std::max<std::int64_t>(std::ssize(node.outputs), 1);
    }
    Footprint footprint{Footprint::State::Done,
                        std::max({std::ssize(graph.nodes), std::ssize(graph.values) / 8, links / 16})};
    for (const Node& node : graph.nodes) {
        for (const Body& body : node.bodies) {
            const Footprint inner = measure(model, body.graph, depth + 1, limits, footprints);
            footprint.nodes = std::min(footprint.nodes + std::max<std::int64_t>(inner.nodes, 1), INT64_MAX / 2);
            footprint.height = std::max(footprint.height, inner.height + 1);
        }
    }
    check_node_count(footprint.nodes, limits);
    footprints[id] = footprint;
    return footprint;
}

}  // namespace

void check_nesting(std::int64_t depth, const Limits& limits) {
    if (depth > limits.nesting) {
        throw InputError("inner graphs nest more than " + std::to_string(limits.nesting) +
                         " deep; --max-nesting raises the limit");
    }
}

void check_node_count(std::int64_t count, const Limits& limits) {
    if (count > limits.nodes) {
        throw InputError("with each use of an inner graph counted, the graph has more than " +
                         plural(limits.nodes, "node") +
                         ", or as many values and edges as those would have; --max-nodes raises the limit");
    }
}

void validate(const Model& model, const Limits& limits) {
    if (model.graphs.empty()) {
        throw InputError("there is no graph");
    }
    for (const Graph& graph : model.graphs) {
        for (NodeIndex index = 0; index < graph.nodes.size(); ++index) {
            validate_node(model, graph, index);
        }
        if (std::ranges::any_of(graph.outputs, [&](ValueId output) { return output >= graph.values.size(); })) {
            throw InputError("an output of the graph is not one of its values");
        }
        for (const Update& update : graph.updates) {
            if (update.shared >= graph.values.size() || graph.values[update.shared].kind != ValueKind::Shared ||
                update.output >= graph.outputs.size()) {
                throw InputError("an update does not join an output to a shared variable");
            }
        }
    }
    std::vector<Footprint> footprints(model.graphs.size());
    measure(model, 0, 0, limits, footprints);
}

}  // namespace opscope
