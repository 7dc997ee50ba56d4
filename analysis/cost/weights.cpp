// Finds the first reader of each stored array, through calls, loops and branches.
#include "dialects/weights.h"

#include <deque>
#include <map>

#include "analysis/cost/counters.h"
#include "dialects/binding.h"
#include "dialects/dialect.h"

namespace opscope {

class WeightCounter {
public:
    WeightCounter(const Model& model, Costs& costs) : model_(model), costs_(costs) {}

    void walk(const Scope& scope, std::vector<std::uint32_t> stored_in) {
        const Graph& graph = scope.graph();
        stored_in.resize(graph.values.size(), kNone);
        for (ValueId id = 0; id < graph.values.size(); ++id) {
            if (const std::uint32_t own = stored_array(scope, id); own != kNone) {
                stored_in[id] = own;
            }
        }
        for (NodeIndex index = 0; index < graph.nodes.size(); ++index) {
            for (std::size_t body = 0; body < graph.nodes[index].bodies.size(); ++body) {
                enter({scope, index}, body, stored_in);
            }
            read_inputs({scope, index}, stored_in);
        }
    }

private:
    struct Stored {
        Type type;
        bool is_counted = false;
    };

    /// Absent for a value that the file does not store.
    std::optional<Type> stored_type(const Scope& scope, const Value& value) const {
        const bool may_be_constant = dialect_of(model_).weights_are_constants;
        if (value.kind == ValueKind::Shared || (value.kind == ValueKind::Constant && may_be_constant)) {
            return value.data ? value.data->type() : value.type;
        }
        if (value.kind != ValueKind::Result || !may_be_constant) {
            return std::nullopt;
        }
        const Node& maker = scope.node(value.producer);
        if (!maker.inputs.empty() || maker.attributes.empty() ||
            !definition_of(scope, maker).has(Trait::HoldsConstant)) {
            return std::nullopt;
        }
        const Attribute& held = maker.attributes.begin()->second;
        return held.is_array() ? held.as_array().type() : value.type;
    }

    /// The arrays of a function are the same at each of its calls.
    std::uint32_t stored_array(const Scope& scope, ValueId id) {
        std::optional<Type> type = stored_type(scope, scope.value(id));
        if (!type) {
            return kNone;
        }
        const auto [entry, is_new] = numbers_.try_emplace({scope.graph_id(), id}, stored_.size());
        if (is_new) {
            const bool is_unsized = type->kind == TypeKind::Tensor && is_float(type->dtype) && !type->elements();
            costs_.unsized_weights_ += is_unsized ? 1 : 0;
            stored_.push_back({std::move(*type)});
        }
        return entry->second;
    }

    void enter(const NodeRef& at, std::size_t body, const std::vector<std::uint32_t>& stored_in) {
        if (!at.node().bodies[body].is_cluster()) {
            return;
        }
        const Scope inner = at.scope.enter(at.index, body);
        const Binding binding = bind(model_, at.scope.graph(), at.node(), body);
        std::vector<std::uint32_t> passed(inner.graph().values.size(), kNone);
        for (std::size_t position = 0; position < binding.input_from.size(); ++position) {
            if (const std::uint32_t from = binding.input_from[position]; from != kNone) {
                passed[inner.graph().inputs[position]] = stored_in[at.node().inputs[from]];
            }
        }
        walk(inner, std::move(passed));
    }

    void read_inputs(const NodeRef& at, const std::vector<std::uint32_t>& stored_in) {
        const Node& node = at.node();
        const OpDefinition& definition = definition_of(at);
        if (definition.has(Trait::IgnoresData) || definition.has(Trait::GivesShape)) {
            return;
        }
        add(at, weights_in_attributes(definition, node));
        for (std::size_t input = 0; input < node.inputs.size(); ++input) {
            if (node.inputs[input] == kNone || stored_in[node.inputs[input]] == kNone) {
                continue;
            }
            Stored& stored = stored_[stored_in[node.inputs[input]]];
            if (!stored.is_counted) {
                stored.is_counted = true;
                add(at, weight_at(at, input, stored.type));
            }
        }
    }

    void add(const NodeRef& at, const WeightSize& size) {
        if (size.bytes > 0) {
            costs_.nodes_[at.path()] += Cost{.parameters = size.parameters, .weight_bytes = size.bytes};
        }
    }

    const Model& model_;
    Costs& costs_;
    std::deque<Stored> stored_;
    std::map<std::pair<GraphId, ValueId>, std::uint32_t> numbers_;  ///< into stored_
};

void count_weights(const Model& model, Costs& costs) {
    WeightCounter(model, costs).walk(Scope(model), {});
}

}  // namespace opscope
