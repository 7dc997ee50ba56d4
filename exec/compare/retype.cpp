#include "exec/compare/retype.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "dialects/definition.h"
#include "graph/float_limits.h"

namespace opscope::exec {
namespace {

bool needs_retyping(DType own, DType wanted) {
    return own != wanted && float_limits(own).largest > 0;
}

double saturated(double number, DType dtype) {
    const double largest = float_limits(dtype).largest;
    return std::isfinite(number) ? std::clamp(number, -largest, largest) : number;
}

/// Piece by piece, so that a large weight is never held as doubles.
Array retyped_array(const Array& array, DType dtype) {
    constexpr std::int64_t kPiece = 1 << 14;
    if (!array.has_data()) {
        return Array::without_data(dtype, array.shape(), array.recorded_digest());
    }
    std::string bytes;
    bytes.reserve(static_cast<std::size_t>(array.size()) * dtype_size(dtype));
    std::vector<double> piece;
    for (std::int64_t next = 0; next < array.size();) {
        piece.resize(static_cast<std::size_t>(std::min(kPiece, array.size() - next)));
        std::ranges::generate(piece, [&] { return saturated(array.real_at(next++), dtype); });
        bytes += Array::of_reals(dtype, {std::ssize(piece)}, piece).bytes().view;
    }
    return {dtype, array.shape(), Bytes::own(std::move(bytes))};
}

std::set<ValueId> settings_in(const Model& model, const Graph& graph) {
    std::set<ValueId> settings;
    for (const Node& node : graph.nodes) {
        if (!node.inputs.empty() && definition_of(model, graph, node).has(Trait::FloatSettings)) {
            settings.insert(node.inputs.begin() + 1, node.inputs.end());
        }
    }
    return settings;
}

/// The executor casts a node's result to its declared type, which would turn a large constant into an infinity.
void retype_attributes(Node& node, bool holds_constant, DType dtype) {
    for (const auto& [name, attribute] : Attributes(node.attributes)) {
        if (attribute.is_array() && needs_retyping(attribute.as_array().dtype(), dtype)) {
            node.attributes.set(name, retyped_array(attribute.as_array(), dtype));
        } else if (holds_constant && attribute.is_real()) {
            node.attributes.set(name, saturated(attribute.as_real(), dtype));
        }
    }
}

}  // namespace

Model with_floats_as(const Model& model, DType dtype) {
    Model retyped = model;
    for (Graph& graph : retyped.graphs) {
        const std::set<ValueId> settings = settings_in(retyped, graph);
        for (ValueId id = 0; id < graph.values.size(); ++id) {
            Value& value = graph.values[id];
            if (settings.contains(id) || !needs_retyping(value.type.dtype, dtype)) {
                continue;
            }
            value.type.dtype = dtype;
            if (value.data) {
                value.data = std::make_shared<const Array>(retyped_array(*value.data, dtype));
            }
            if (value.producer != kNone) {
                Node& node = graph.nodes[value.producer];
                const OpDefinition& definition = definition_of(retyped, graph, node);
                if (definition.has(Trait::HoldsConstant) || definition.kind == OpKind::Allocation) {
                    retype_attributes(node, definition.has(Trait::HoldsConstant), dtype);
                }
            }
        }
    }
    return retyped;
}

}  // namespace opscope::exec
