#include "analysis/repairs/float64_hazards.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "analysis/check.h"
#include "base/text.h"
#include "dialects/retyping.h"
#include "dialects/signature.h"
#include "graph/float_limits.h"

namespace opscope {
namespace {

bool allows_float32(const TypeSignature& signature, const Graph& graph, const Node& node) {
    const auto allows = [&](const Parameter* parameter, ValueId id) {
        const bool is_float64 = id != kNone && graph.values[id].type.dtype == DType::Float64;
        return !is_float64 || parameter == nullptr || parameter->allowed.contains(DType::Float32);
    };
    bool is_allowed = true;
    for (std::size_t position = 0; position < node.explicit_inputs().size(); ++position) {
        is_allowed = is_allowed && allows(signature.input(position), node.inputs[position]);
    }
    for (std::size_t position = 0; position < node.outputs.size(); ++position) {
        is_allowed = is_allowed && allows(signature.output(position), node.outputs[position]);
    }
    return is_allowed;
}

}  // namespace

std::string float32_obstacle(const Model& model, const Graph& graph, const Node& node) {
    const OpDefinition& definition = definition_of(model, graph, node);
    if (definition.has(Trait::Call)) {
        return "";
    }
    const bool hides_body = definition.bind == nullptr && std::ranges::any_of(node.bodies, &Body::is_cluster);
    if (!definition.is_defined() || hides_body) {
        return fmt::format("it reaches {}, and opscope does not know whether that op takes float32",
                           printable(node.op));
    }
    if (retyping_of(model).is_bound_to_type(definition, node, DType::Float64) ||
        (definition.signature != nullptr && !allows_float32(*definition.signature, graph, node))) {
        return fmt::format("it reaches {}, which needs float64", printable(node.op));
    }
    return "";
}

std::string float32_risk(const Model& model, const Graph& graph, const Node& node) {
    const OpDefinition& definition = definition_of(model, graph, node);
    if (definition.has(Trait::Casts) && !node.outputs.empty() && node.outputs[0] != kNone) {
        const DType dtype = graph.values[node.outputs[0]].type.dtype;
        if (is_integer(dtype) && dtype_bits(dtype) >= 32) {
            return "its results become integers, which float32 holds exactly only up to 16,777,216";
        }
    }
    for (const auto& [name, attribute] : node.attributes) {
        if (std::string risk = attribute.is_array() ? float32_risk(attribute.as_array()) : ""; !risk.empty()) {
            return risk;
        }
    }
    return "";
}

std::string float32_risk(const Array& array) {
    if (array.dtype() != DType::Float64 || !array.is_numeric() || array.size() > kMostElementsAlwaysScanned) {
        return "";
    }
    double largest = 0;
    for (std::int64_t index = 0; index < array.size(); ++index) {
        const double magnitude = std::abs(array.real_at(index));
        largest = std::isfinite(magnitude) ? std::max(largest, magnitude) : largest;
    }
    constexpr FloatLimits kLimits = float_limits(DType::Float32);
    if (largest > kLimits.largest) {
        return fmt::format("a constant holds {:.3g}, which is too large for float32", largest);
    }
    if (largest > 0 && largest < kLimits.least_normal) {
        return fmt::format("a constant holds {:.3g}, which is too small for float32", largest);
    }
    return "";
}

}  // namespace opscope
