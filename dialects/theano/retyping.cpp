// The attributes by which the Theano family's nodes name element types.
#include "dialects/retyping.h"

namespace opscope::dialects::theano {
namespace {

constexpr std::string_view kAccumulator = "acc_dtype";

/// Its target is the type of its result.
Node cast_node(const Model& /*model*/, const Graph& /*graph*/, const Type& from, DType /*to*/) {
    if (from.kind == TypeKind::Scalar) {
        return {.op = "Cast"};
    }
    return {.op = from.on_gpu ? "GpuElemwise" : "Elemwise", .attributes = {{"scalar_op", "Cast"}}};
}

/// The accumulator stays, as it does when the framework sums float32.
bool rename_type_in(Node& node, DType from, DType to) {
    bool is_renamed = false;
    for (const auto& [name, value] : Attributes(node.attributes)) {
        if (name != kAccumulator && value.is_text() && value.as_text() == dtype_name(from)) {
            node.attributes.set(name, std::string(dtype_name(to)));
            is_renamed = true;
        }
    }
    return is_renamed;
}

void set_acc_dtype(Node& node, DType dtype) {
    node.attributes.set(std::string(kAccumulator), std::string(dtype_name(dtype)));
}

}  // namespace

constinit const Retyping kRetyping{.cast = cast_node,
                                   .rename_type = rename_type_in,
                                   .set_accumulator = set_acc_dtype,
                                   .is_bound_to_type = [](const OpDefinition&, const Node&, DType) { return false; },
                                   .declares_outputs = false};

}  // namespace opscope::dialects::theano
