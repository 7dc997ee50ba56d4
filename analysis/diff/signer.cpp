#include "analysis/diff/signer.h"

#include <algorithm>
#include <array>

#include "analysis/digest.h"
#include "base/hash.h"
#include "base/text.h"
#include "dialects/dialect.h"
#include "dialects/label.h"

namespace opscope {
namespace {

constexpr std::int64_t kLargestParameter = 16;

}  // namespace

std::uint64_t Signer::kind(const Graph& graph, const Node& node) const {
    const OpDefinition& op = definition(graph, node);
    const std::string_view name = op.same_as.empty() ? std::string_view(op.op) : op.same_as;
    return Hash().add(name.empty() ? std::string_view(node.op) : name).value();
}

bool Signer::is_symmetric(const Graph& graph, const Node& node) const {
    const OpDefinition& op = definition(graph, node);
    return op.has(Trait::Commutes) || op.has(Trait::Fused);
}

std::string Signer::domain(const Graph& graph, const Node& node) const {
    // A call means what its body does, and exporters put their own version into the domain of a function.
    return is_coarse() || definition(graph, node).has(Trait::Call) ? "" : node.domain;
}

std::string Signer::variant(const Graph& graph, const Node& node) const {
    const OpDefinition& op = definition(graph, node);
    if (!op.is_defined() && !node.domain.empty() && node.opset > 0) {
        return "as in version " + std::to_string(node.opset);
    }
    return op.variant != nullptr ? op.variant(graph, node) : "";
}

bool Signer::counts(const Attributes::Entry& attribute) const {
    return !is_coarse() && !attribute.second.is_none() && !is_of_scheduling(attribute.first);
}

std::uint64_t Signer::array(const Array& values, bool by_value) {
    Hash hash;
    hash.add(type(values.type()));
    if (by_value && values.has_data() && values.size() <= kLargestParameter) {
        hash.add(values.bytes().view);
    } else if (by_value) {
        const auto [known, is_new] = digests_.emplace(&values, 0);
        known->second = is_new ? Hash().add(digest(values)).value() : known->second;
        hash.add(known->second);
    }
    return hash.value();
}

std::uint64_t Signer::attribute(const Attribute& value) {
    Hash hash;
    if (value.is_list()) {
        for (const Attribute& item : value.as_list()) {
            hash.add(attribute(item));
        }
    } else if (value.is_array()) {
        const Array& values = value.as_array();
        hash.add(array(values, weights_ || values.size() <= kLargestParameter || !is_float(values.dtype())));
    } else if (value.is_real()) {
        hash.add(format_real(value.as_real()));
    } else if (value.is_bool() || value.is_integer()) {
        hash.add(static_cast<std::uint64_t>(value.as_integer())).add("whole");
    } else {
        hash.add(to_string(value));
    }
    return hash.value();
}

bool Signer::is_weight(const Value& value, const OpDefinition* reader) const {
    if (value.kind == ValueKind::Shared || !dialect_of(model_).weights_are_constants || !value.data) {
        return value.kind == ValueKind::Shared;
    }
    // Weights and settings are then constants alike.
    const bool scales = reader != nullptr && reader->has(Trait::FloatSettings);
    return is_float(value.data->dtype())
               ? value.data->size() > 1 && !scales
               : value.data->size() > kLargestParameter && value.data->dtype() != DType::Int64;
}

std::uint64_t Signer::data(const Value& value, const OpDefinition* reader) {
    if (is_coarse()) {
        return 1;
    }
    if (!value.data) {
        return Hash().add(type(value.type)).add(attribute(value.literal)).value();
    }
    return array(*value.data, weights_ || !is_weight(value, reader));
}

std::uint64_t Signer::type(const Type& of) const {
    Hash hash;
    hash.add(dtype_name(of.dtype));
    if (!is_coarse() && of.shape) {
        for (const Dim& dim : *of.shape) {
            hash.add(static_cast<std::uint64_t>(dim.size));  // exporters make up the names of axes
        }
    }
    return hash.value();
}

std::uint64_t Signer::inline_bodies(const Graph& outer, const Node& node, std::span<const std::uint64_t> operands) {
    Hash hash;
    for (const Body& body : node.bodies) {
        if (body.is_cluster() || is_coarse()) {
            continue;
        }
        const Graph& graph = model_.graph_of(body);
        std::vector<std::uint64_t> values(graph.values.size());
        const bool takes_operands = graph.inputs.size() <= operands.size() && definition(outer, node).has(Trait::Fused);
        for (std::size_t position = 0; position < graph.inputs.size(); ++position) {
            values[graph.inputs[position]] = takes_operands ? operands[position] : position;
        }
        const auto value_of = [&](ValueId id) {
            if (id == kNone) {
                return std::uint64_t{0};
            }
            return graph.values[id].kind == ValueKind::Constant ? data(graph.values[id], nullptr) : values[id];
        };
        std::vector<std::uint64_t> inner;
        for (const Node& step : graph.nodes) {
            inner.clear();
            std::ranges::transform(step.inputs, std::back_inserter(inner), value_of);
            const std::uint64_t result = apply(graph, step, inner);
            for (const ValueId output : step.outputs) {
                if (output != kNone) {
                    values[output] = result + graph.values[output].output_index;
                }
            }
        }
        for (const ValueId output : graph.outputs) {
            hash.add(value_of(output));
        }
    }
    return hash.value();
}

std::uint64_t Signer::apply(const Graph& graph, const Node& node, std::span<const std::uint64_t> operands) {
    Hash hash;
    const OpDefinition& op = definition(graph, node);
    hash.add(kind(graph, node)).add(domain(graph, node)).add(variant(graph, node));
    hash.add(inline_bodies(graph, node, operands));
    for (const Attributes::Entry& entry : node.attributes) {
        if (counts(entry) && !op.is_default(entry.first, entry.second)) {
            hash.add(entry.first);
            hash.add(entry.first == "scalar_op" ? Hash().add(scalar_op_name(node)).value() : attribute(entry.second));
        }
    }
    if (detail_ == Detail::ScalarOps && op.has(Trait::MapsScalarOp)) {
        hash.add(scalar_op_name(node));
    }
    if (op.has(Trait::Casts) && !is_coarse() && !node.outputs.empty() && node.outputs[0] != kNone) {
        hash.add(dtype_name(graph.values[node.outputs[0]].type.dtype));
    }
    // A Composite's formula has used its operands already, each in its place.
    const bool is_in_formula = op.has(Trait::Fused) && (is_coarse() || !node.bodies.empty());
    const bool unordered = op.has(Trait::Commutes) || is_in_formula;
    std::uint64_t sum = 0;
    for (const std::uint64_t operand : operands) {
        sum = unordered ? sum + Hash().add(operand).value() : Hash().add(operand).add(sum).value();
    }
    return hash.add(sum).value();
}

}  // namespace opscope
