// The ops that make the host wait for the device.
#include <algorithm>

#include "dialects/torch/ops.h"

namespace opscope::dialects::torch {
namespace {

using Wait = std::optional<HostWait>;

constexpr HostWait kForNumber{
    "to read a number", "keep it as a tensor: drop the .item(), float() or .tolist(), and compute with the tensor"};
constexpr HostWait kForSize{"to learn the size of its result",
                            "keep the shape fixed: multiply by a mask, or use torch.where(mask, a, b) or torch.topk"};
constexpr HostWait kForMask{"to count the elements that its mask selects",
                            "keep the shape fixed: use torch.where(mask, a, b) or masked_fill in place of x[mask]"};
constexpr HostWait kForBranch{"to read its condition",
                              "if both branches are cheap, compute both and choose with torch.where"};
constexpr HostWait kForLoop{"to read its condition at every step",
                            "count the steps on the host, or take several steps for each test"};

bool is_on_device(const Graph& graph, ValueId value) {
    return value != kNone && graph.values[value].type.on_gpu;
}

bool first_is_on_device(const Graph& graph, const Node& node) {
    return !node.inputs.empty() && is_on_device(graph, node.inputs[0]);
}

template <const HostWait& Why>
Wait always(const Model& /*model*/, const Graph& graph, const Node& node) {
    return first_is_on_device(graph, node) ? Wait(Why) : std::nullopt;
}

Wait by_mask(const Model& /*model*/, const Graph& graph, const Node& node) {
    const Positions indices = positions_of(*find_schema(node.op), node, "indices");
    for (std::size_t at = indices.first; at < std::min(indices.first + indices.count, node.inputs.size()); ++at) {
        if (is_on_device(graph, node.inputs[at]) && graph.values[node.inputs[at]].type.dtype == DType::Bool) {
            return kForMask;
        }
    }
    return std::nullopt;
}

/// PyTorch turns `x[mask] = number` into masked_fill.
Wait by_mask_unless_filling(const Model& model, const Graph& graph, const Node& node) {
    const Value* values = tensor_argument(graph, node, "values");
    const Attribute* accumulates = node.attributes.find("accumulate");
    const bool fills = values != nullptr && values->type.elements() == 1 && !values->type.on_gpu &&
                       (accumulates == nullptr || *accumulates == Attribute(false));
    return fills ? std::nullopt : by_mask(model, graph, node);
}

/// With one argument, `where` is nonzero.
Wait by_condition_alone(const Model& model, const Graph& graph, const Node& node) {
    return find_schema(node.op)->arguments.size() == 1 ? always<kForSize>(model, graph, node) : std::nullopt;
}

Wait by_repeats(const Model& /*model*/, const Graph& graph, const Node& node) {
    const Value* repeats = tensor_argument(graph, node, "repeats");
    if (repeats == nullptr || !repeats->type.on_gpu || node.attributes.has("output_size")) {
        return std::nullopt;
    }
    return HostWait{kForSize.why, "pass output_size"};
}

Wait by_classes(const Model& model, const Graph& graph, const Node& node) {
    const Attribute* classes = node.attributes.find("num_classes");
    if (classes != nullptr && *classes != Attribute(-1)) {
        return std::nullopt;
    }
    return always<kForSize>(model, graph, node) ? Wait({kForSize.why, "pass num_classes"}) : std::nullopt;
}

Wait by_loop_condition(const Model& model, const Graph& /*graph*/, const Node& node) {
    if (node.bodies.empty()) {
        return std::nullopt;
    }
    const Graph& condition = model.graph_of(node.bodies[0]);
    return !condition.outputs.empty() && is_on_device(condition, condition.outputs[0]) ? Wait(kForLoop) : std::nullopt;
}

}  // namespace

void add_waits(OpTable& all) {
    const auto mark = [&](std::string_view names, decltype(OpDefinition::host_wait) rule) {
        all.amend(names, [rule](OpDefinition& op) { op.host_wait = rule; });
    };
    mark("item _local_scalar_dense is_nonzero equal allclose", always<kForNumber>);
    mark("nonzero nonzero_numpy argwhere masked_select bincount _unique _unique2 unique_dim unique_consecutive",
         always<kForSize>);
    mark("index", by_mask);
    mark("index_put", by_mask_unless_filling);
    mark("where", by_condition_alone);
    mark("repeat_interleave", by_repeats);
    mark("one_hot", by_classes);
    mark("higher_order.cond", always<kForBranch>);
    mark("higher_order.while_loop", by_loop_condition);
}

}  // namespace opscope::dialects::torch
