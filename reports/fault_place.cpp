#include "reports/fault_place.h"

#include <algorithm>

#include "base/text.h"
#include "dialects/definition.h"
#include "graph/scope.h"
#include "reports/non_finite.h"

namespace opscope {
namespace {

bool is_leaf_of(const Value& value, const TracedElement& leaf) {
    if (value.kind != leaf.kind || printable(value.name) != leaf.name) {
        return false;
    }
    return !leaf.name.empty() || (value.data && value.data->shape() == leaf.shape);
}

/// The first scalar op of a fused node that reads the leaf, or else the node itself.
NodePath reader_inside(const Model& model, const NodePath& path, const TracedElement& leaf) {
    const NodeRef at = find_node(model, path).value();
    const Node& fused = at.node();
    if (fused.bodies.empty() || fused.bodies[0].kind != BodyKind::Scalar) {
        return path;
    }
    const Scope inner = at.scope.enter(at.index, 0);
    const std::vector<ValueId>& arguments = inner.graph().inputs;
    const auto stands_for_leaf = [&](ValueId id) {
        const auto position = static_cast<std::size_t>(std::ranges::find(arguments, id) - arguments.begin());
        const bool is_fed = position < std::min(arguments.size(), fused.inputs.size());
        return is_fed && fused.inputs[position] != kNone && is_leaf_of(at.scope.value(fused.inputs[position]), leaf);
    };
    for (NodeIndex index = 0; index < inner.graph().nodes.size(); ++index) {
        if (std::ranges::any_of(inner.node(index).inputs, stands_for_leaf)) {
            return inner.path(index);
        }
    }
    return path;
}

/// The name of the value, or of the one that it is a cast of.
std::string name_behind_cast(const Model& model, const TracedElement& element) {
    const auto maker = find_node(model, element.node);
    if (element.kind != ValueKind::Result || !maker || !definition_of(*maker).has(Trait::Casts)) {
        return element.name;
    }
    const std::vector<ValueId>& inputs = maker->node().inputs;
    return inputs.empty() || inputs[0] == kNone ? "" : printable(maker->scope.value(inputs[0]).name);
}

/// The Data that holds the observations, whose values a run may replace. Null if they are a constant.
const Value* data_observed(const Model& model, const ModelVariable& variable) {
    for (const ValueId id : model.top().inputs) {
        const Value& input = model.top().values[id];
        const bool is_parent = std::ranges::count(variable.parents, input.name) > 0;
        if (is_parent && input.data && variable.observations && *input.data == *variable.observations) {
            return &input;
        }
    }
    return nullptr;
}

/// The name of the value in the graph that holds the variable's own numbers. Empty if there is none.
std::string holder_name(const Model& model, const ModelVariable& variable) {
    if (variable.role == VariableRole::Free) {
        return variable.transform.empty() ? printable(variable.input) : "";
    }
    const Value* data = data_observed(model, variable);
    return printable(data != nullptr ? data->name : variable.name);
}

/// Whether there is one element for each of the variable's, or for each of its rows.
bool has_leading_axes_of(const ModelVariable& variable, const TracedElement& element) {
    if (element.shape.empty() || element.shape.size() > variable.axes.size()) {
        return false;
    }
    const auto axes = std::span(variable.axes).first(element.shape.size());
    return std::ranges::equal(element.shape, axes, {}, {}, &VariableAxis::size);
}

std::optional<std::vector<std::int64_t>> index_on_the_way(const Model& model, const NonFinite& trace,
                                                          const ModelVariable& variable) {
    if (variable.axes.empty()) {
        return std::vector<std::int64_t>();
    }
    for (const TracedHop& hop : trace.path) {
        if (has_leading_axes_of(variable, hop.result) && hop.steps.empty()) {
            return hop.result.index;
        }
        const bool is_summed = hop.result.shape.empty() && hop.steps.empty();
        if (is_summed && place_in_model(model, hop.result.node).variable != &variable) {
            break;
        }
    }
    return std::nullopt;
}

std::optional<double> stored_observation(const ModelVariable& variable, const std::vector<std::int64_t>& index) {
    const Array* all = variable.observations.get();
    if (all == nullptr || !all->is_numeric() || all->shape().size() != index.size()) {
        return std::nullopt;
    }
    std::int64_t position = 0;
    for (std::size_t axis = 0; axis < index.size(); ++axis) {
        if (index[axis] >= all->shape()[axis]) {
            return std::nullopt;
        }
        position = position * all->shape()[axis] + index[axis];
    }
    return all->real_at(position);
}

}  // namespace

FaultPlace place_in_model(const Model& model, const NodePath& node) {
    std::string_view scope;
    TraceId trace = kNone;
    for (NodePath path = node; !path.empty(); path.pop_back()) {
        const Node& around = find_node(model, path).value().node();
        scope = scope.empty() ? around.scope : scope;
        trace = trace == kNone ? around.trace : trace;
    }
    FaultPlace place{node, model.statistical->owner_of(scope), is_gradient_scope(scope)};
    const bool is_random = place.variable != nullptr && !place.variable->distribution.empty();
    place.is_pymcs = is_random && trace == place.variable->trace;
    return place;
}

FaultPlace place_of_origin(const Model& model, const NonFinite& trace) {
    const NodePath node = blamed_node(trace);
    if (node.empty() || trace.origin.kind == ValueKind::Result) {
        return place_in_model(model, node);
    }
    // The sampler's one vector is first split by a node that all variables share.
    const auto has_one_owner = [&](const TracedHop& hop) {
        const Node& reader = find_node(model, hop.result.node).value().node();
        return reader.shares.empty() || !reader.bodies.empty();
    };
    const auto hop = std::ranges::find_if(trace.path, has_one_owner);
    return place_in_model(model, reader_inside(model, hop != trace.path.end() ? hop->result.node : node, trace.origin));
}

VariableElement element_at_fault(const Model& model, const NonFinite& trace, const ModelVariable& variable) {
    const std::string holder = holder_name(model, variable);
    for (const TracedElement& operand : trace.condition ? trace.condition->operands : trace.operands) {
        if (!holder.empty() && !operand.is_largest && name_behind_cast(model, operand) == holder) {
            return {operand.index, operand.number};
        }
    }
    VariableElement element{index_on_the_way(model, trace, variable)};
    if (element.index && data_observed(model, variable) == nullptr) {
        element.number = stored_observation(variable, *element.index);
    }
    return element;
}

std::vector<std::int64_t> index_without_broadcast(const TracedElement& element) {
    std::vector<std::int64_t> index;
    for (std::size_t axis = 0; axis < element.index.size(); ++axis) {
        if (element.shape[axis] != 1) {
            index.push_back(element.index[axis]);
        }
    }
    return index;
}

}  // namespace opscope
