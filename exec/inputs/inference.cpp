#include "exec/inputs/inference.h"

#include <algorithm>
#include <stdexcept>

#include "base/error.h"
#include "exec/core/dims.h"
#include "graph/profile.h"

namespace opscope::exec {

Inference::Inference(const Model& model, const std::vector<const std::vector<std::int64_t>*>& shapes)
    : needs(shapes.size()), model_(model) {
    const auto facts_of = [&](const std::vector<std::int64_t>& shape) {
        Facts facts{true};
        std::ranges::for_each(shape, [&](std::int64_t size) { facts.shape.push_back(sizes.make(size)); });
        return facts;
    };
    std::vector<Facts> inputs;
    for (const std::vector<std::int64_t>* shape : shapes) {
        inputs.push_back(shape != nullptr ? facts_of(*shape) : Facts());
        inputs.back().source = static_cast<std::uint32_t>(inputs.size() - 1);
    }
    top = infer(model.top(), inputs);
    // A recorded profile may hold the shapes of the run that made it.
    for (const NodeProfile& node :
         model.recorded_profile ? model.recorded_profile->nodes : std::vector<NodeProfile>()) {
        if (node.node.size() == 1 && node.node[0] < model.top().nodes.size()) {
            const std::vector<ValueId>& outputs = model.top().nodes[node.node[0]].outputs;
            for (std::size_t at = 0; at < std::min(outputs.size(), node.outputs.size()) && outputs[at] != kNone; ++at) {
                equate(top[outputs[at]].shape, facts_of(node.outputs[at].shape).shape);
            }
        }
    }
    sizes.solve();
}

void Inference::equate(const SizeIds& first, const SizeIds& second) {
    for (std::size_t axis = 0; first.size() == second.size() && axis < first.size(); ++axis) {
        sizes.equate(first[axis], second[axis]);
    }
}

Facts Inference::declared(const Value& value) {
    constexpr std::int64_t kLongestShape = 64;
    const bool constant = value.kind == ValueKind::Constant && value.data;
    const Type& type = constant ? value.data->type() : value.type;
    if (type.rank() > kMaxRank) {
        return {};
    }
    Facts facts{type.shape.has_value()};
    for (const Dim& dim : type.shape.value_or(std::vector<Dim>())) {
        facts.shape.push_back(sizes.make(dim.size));
        if (!dim.symbol.empty()) {
            sizes.equate(facts.shape.back(), symbols.try_emplace(dim.symbol, facts.shape.back()).first->second);
        }
    }
    if (constant && is_integer(type.dtype) && value.data->is_numeric() && value.data->size() <= kLongestShape) {
        std::ranges::for_each(value.data->integers(), [&](std::int64_t number) {
            facts.elements.push_back(number < 0 ? Sizes::kAny : sizes.make(number));
        });
    }
    return facts;
}

std::vector<Facts> Inference::infer(const Graph& graph, const std::vector<Facts>& inputs) {
    std::vector<Facts> facts;
    std::ranges::transform(graph.values, std::back_inserter(facts),
                           [&](const Value& value) { return declared(value); });
    for (std::size_t at = 0; at < std::min(inputs.size(), graph.inputs.size()); ++at) {
        Facts& own = facts[graph.inputs[at]];
        equate(inputs[at].shape, own.shape);
        own = inputs[at].has_rank ? inputs[at] : Facts{own.has_rank, own.shape, {}, false, inputs[at].source};
    }
    for (const Node& node : graph.nodes) {
        InferenceStep step{*this, model_, graph, node};
        const auto facts_of = [&](ValueId id) { return id != kNone ? facts[id] : Facts(); };
        std::ranges::transform(node.inputs, std::back_inserter(step.in), facts_of);
        std::ranges::transform(node.outputs, std::back_inserter(step.out), facts_of);
        try {
            apply_inference_rule(step);
        } catch (const std::out_of_range&) {
            continue;  // the node does not suit its op, which lowering or running will explain
        } catch (const InputError&) {
            continue;
        } catch (const Failure&) {
            continue;
        }
        for (std::size_t at = 0; at < node.outputs.size(); ++at) {
            if (node.outputs[at] != kNone) {
                facts[node.outputs[at]] = std::move(step.out[at]);
            }
        }
    }
    return facts;
}

std::vector<Facts> Inference::infer_body(const Graph& graph, const std::vector<Facts>& inputs) {
    const std::vector<Facts> facts = infer(graph, inputs);
    std::vector<Facts> outputs;
    std::ranges::transform(graph.outputs, std::back_inserter(outputs), [&](ValueId id) { return facts.at(id); });
    return outputs;
}

}  // namespace opscope::exec
