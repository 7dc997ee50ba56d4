#include "analysis/targets/stand_in.h"

#include <algorithm>
#include <set>

namespace opscope::onnx {
namespace {

using Variables = std::set<std::string_view>;

/// Those that lose the least come first.
std::vector<DType> types_to_try(DType dtype) {
    if (is_float(dtype)) {
        return {DType::Float32};
    }
    if (dtype == DType::UInt32 || dtype == DType::UInt64) {
        return {DType::Int64, DType::Int32, DType::Float32};
    }
    if (is_integer(dtype) || dtype == DType::Bool) {
        return {DType::Int32, DType::Int64, DType::Float32};
    }
    return {};
}

/// Each variable of the operands by itself, and then those of one type together.
std::vector<std::pair<DType, Variables>> variables_to_try(const OpUse& use) {
    std::map<DType, Variables> by_type;
    for (std::size_t position = 0; position < use.inputs.size(); ++position) {
        if (const Parameter* parameter = use.signature()->input(position)) {
            by_type[use.inputs[position]].insert(parameter->variable);
        }
    }
    std::vector<std::pair<DType, Variables>> choices;
    for (const auto& [dtype, variables] : by_type) {
        for (const std::string_view variable : variables) {
            choices.push_back({dtype, {variable}});
        }
    }
    choices.insert(choices.end(), by_type.begin(), by_type.end());
    return choices;
}

class StandInTrial {
public:
    StandInTrial(const Runtime& runtime, const Graph& graph, const Node& node, KernelChoice::Home home)
        : runtime_(runtime), graph_(graph), node_(node), home_(home) {}

    std::optional<StandIn> attempt(OpUse use, const Variables& variables, DType from, DType to) const {
        StandIn stand_in{from, to};
        for (std::uint32_t position = 0; position < use.inputs.size(); ++position) {
            if (changes(use.signature()->input(position), variables, node_.inputs[position])) {
                use.inputs[position] = to;
                stand_in.inputs.push_back(position);
            }
        }
        for (std::uint32_t position = 0; position < use.outputs.size(); ++position) {
            if (changes(use.signature()->output(position), variables, node_.outputs[position])) {
                use.outputs[position] = to;
                stand_in.outputs.push_back(position);
            }
        }
        const bool works = !stand_in.inputs.empty() && use.is_valid() && is_at_home(use, node_) && can_cast(stand_in);
        return works ? std::optional(stand_in) : std::nullopt;
    }

private:
    static bool changes(const Parameter* parameter, const Variables& variables, ValueId value) {
        return parameter != nullptr && value != kNone && variables.contains(parameter->variable);
    }

    bool is_at_home(const OpUse& use, const Node& node) const {
        return choose_kernel(runtime_, use, node).home <= home_;
    }

    bool has_cast(DType from, DType to) const {
        const auto standard = std::ranges::find(graph_.nodes, "", &Node::domain);
        const int opset = standard != graph_.nodes.end() ? standard->opset : runtime_.table.newest_opset();
        const OpUse use{"", "Cast", opset, {from}, {to}};
        return use.is_valid() && is_at_home(use, {.op = "Cast", .opset = opset});
    }

    bool can_cast(const StandIn& stand_in) const {
        const auto is_tensor = [&](ValueId id) {
            return id == kNone || graph_.values[id].type.kind == TypeKind::Tensor;
        };
        // The runtime folds the cast of a constant.
        const auto is_constant = [&](std::uint32_t position) {
            return graph_.values[node_.inputs[position]].kind == ValueKind::Constant;
        };
        return std::ranges::all_of(node_.inputs, is_tensor) && std::ranges::all_of(node_.outputs, is_tensor) &&
               (std::ranges::all_of(stand_in.inputs, is_constant) || has_cast(stand_in.from, stand_in.to)) &&
               (stand_in.outputs.empty() || has_cast(stand_in.to, stand_in.from));
    }

    const Runtime& runtime_;
    const Graph& graph_;
    const Node& node_;
    KernelChoice::Home home_;
};

}  // namespace

std::optional<StandIn> find_stand_in(const Runtime& runtime, const Graph& graph, const Node& node,
                                     KernelChoice::Home home) {
    const OpUse use = use_of(graph, node);
    if (!use.is_valid() || !node.bodies.empty()) {
        return std::nullopt;
    }
    const StandInTrial trial(runtime, graph, node, home);
    for (const auto& [from, variables] : variables_to_try(use)) {
        for (const DType to : types_to_try(from)) {
            if (auto stand_in = to != from ? trial.attempt(use, variables, from, to) : std::nullopt) {
                return stand_in;
            }
        }
    }
    return std::nullopt;
}

}  // namespace opscope::onnx
