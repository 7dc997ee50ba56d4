// The part of GraphReader for the ops that hold graphs.
#include <algorithm>
#include <array>
#include <deque>
#include <map>

#include <fmt/core.h>

#include "dialects/torch/schema.h"
#include "formats/torch/graph_reader.h"

namespace opscope::torch {
namespace {

/// The arguments of these ops have no names in the file.
struct Holder {
    std::string_view op;
    BodyKind kind;
    /// One word for each argument: "in" for inputs, "#NAME" for inputs whose count is an attribute, "{NAME" for a
    /// graph, and else the name of an attribute. Any further arguments are inputs.
    std::string_view arguments;
};

constexpr std::array<Holder, 6> kHolders{{
    {"higher_order.cond", BodyKind::Branch, "in {true {false"},
    {"higher_order.while_loop", BodyKind::Loop, "{condition {body #carried"},
    {"higher_order.scan", BodyKind::Loop, "{ #carried #sequences"},
    {"higher_order.map_impl", BodyKind::Loop, "{ #sequences"},
    {"higher_order.wrap_with_set_grad_enabled", BodyKind::Call, "enabled {"},
    {"higher_order.wrap_with_autocast", BodyKind::Call, "device dtype enabled cache_enabled {"},
}};

/// Of an op that is not known, a graph is named, so that nothing takes the node for a call.
std::string usual_role(const Document& argument, std::size_t position) {
    if (argument.contains("as_graph")) {
        return fmt::format("{{graph{}", position);
    }
    return read_argument(argument).references.empty() ? fmt::format("arg{}", position) : "in";
}

}  // namespace

void GraphReader::read_as_body() {
    for (const Document& input : source_.at("inputs")) {
        const Argument argument = read_argument(input);
        add_input(argument.is_reference() ? argument.references[0] : "", "");
    }
    read_nodes();
    for (const Document& output : source_.at("outputs")) {
        for (const Argument& item : read_argument(output).items()) {
            graph.outputs.push_back(tensors.current(outputs_.emplace_back(tensor_for(item))));
        }
    }
}

bool GraphReader::writes_to_inputs() const {
    return std::ranges::any_of(inputs_, [&](Id input) { return tensors.is_written(input); });
}

void GraphReader::read_holder(const Document& item, Draft& draft) {
    const auto* holder = std::ranges::find(kHolders, draft.node.op, &Holder::op);
    const bool is_known = holder != kHolders.end();
    const std::vector<std::string_view> roles =
        is_known ? split(holder->arguments, ' ') : std::vector<std::string_view>();
    std::deque<GraphReader> bodies;
    std::size_t position = 0;
    for (const Document& input : item.at("inputs")) {
        const Document& argument = input.at("arg");
        std::string role = is_known ? "in" : usual_role(argument, position);
        role = position < roles.size() ? std::string(roles[position]) : role;
        ++position;
        if (role.starts_with('{')) {
            GraphReader& body = bodies.emplace_back(reading_, argument.at("as_graph").at("graph"), depth_ + 1);
            body.outer_scope_ = scope_of(item.at("metadata"));
            body.read_as_body();
            draft.node.bodies.push_back({is_known ? holder->kind : BodyKind::Call, kNone, role.substr(1)});
        } else if (role == "in" || role.starts_with('#')) {
            const std::vector<Argument> items = read_argument(argument).items();
            for (const Argument& each : items) {
                draft.operands.push_back(tensor_for(each));
            }
            if (role.starts_with('#')) {
                draft.node.attributes.set(role.substr(1), items.size());
            }
        } else {
            draft.node.attributes.set(role, read_argument(argument).literal);
        }
    }
    if (draft.node.trace == kNone && !bodies.empty() && !bodies[0].graph.nodes.empty()) {
        draft.node.trace = bodies[0].graph.nodes[0].trace;
    }
    commit(draft);

    const bool is_wrapper = is_known && holder->kind == BodyKind::Call && bodies.size() == 1 &&
                            bodies[0].inputs_.size() == draft.operands.size() &&
                            bodies[0].outputs_.size() >= draft.results.size();
    if (is_wrapper) {
        track_memory_through(bodies[0], draft);
    } else if (std::ranges::any_of(bodies, &GraphReader::writes_to_inputs)) {
        graph.nodes.back().attributes.set(dialects::torch::kUntrackedAliases, true);
    }
    for (std::size_t body = 0; body < bodies.size(); ++body) {
        graph.nodes.back().bodies[body].graph = static_cast<GraphId>(reading_.model.graphs.size());
        reading_.model.graphs.push_back(std::move(bodies[body].graph));
    }
}

/// Code under no_grad often updates a buffer or a cache in place, and may return a view.
void GraphReader::track_memory_through(GraphReader& body, const Draft& draft) {
    Node& node = graph.nodes.back();
    body.graph.outputs.resize(node.outputs.size());
    std::map<Id, Id> outside;  // by a whole tensor of the body
    std::map<Id, int> uses_of_memory;
    for (const Id operand : draft.operands) {
        ++uses_of_memory[tensors.whole_of(operand)];
    }
    for (std::uint32_t position = 0; position < body.inputs_.size(); ++position) {
        const Id inner = body.inputs_[position];
        const Id outer = draft.operands[position];
        outside[inner] = outer;
        if (!body.tensors.is_written(inner)) {
            continue;
        }
        const std::size_t output = std::ranges::find(body.outputs_, inner) - body.outputs_.begin();
        if (output < draft.results.size() && node.outputs[output] != kNone) {
            tensors.write(outer, position, node.outputs[output]);
        } else {
            body.graph.outputs.push_back(body.tensors.current(inner));
            tensors.write(outer, position, graph.add_result(graph.values[node.inputs[position]].type));
        }
        if (uses_of_memory[tensors.whole_of(outer)] > 1) {
            node.attributes.set(dialects::torch::kUntrackedAliases, true);
        }
    }
    for (std::size_t output = 0; output < draft.results.size(); ++output) {
        if (node.outputs[output] == kNone) {
            continue;
        }
        const Id inner = body.outputs_[output];
        Id& result = by_name_[draft.results[output]];
        const auto [whole, is_first] = outside.emplace(body.tensors.whole_of(inner), result);
        if (std::ranges::count(body.inputs_, inner) > 0) {
            result = whole->second;
        } else if (!is_first) {
            result = tensors.add_view(node.outputs[output], whole->second, false);
        }
    }
}

}  // namespace opscope::torch
