// The arguments by which ATen's ops name element types.
#include "dialects/retyping.h"

namespace opscope::dialects::torch {
namespace {

Node copy_as(const Model& /*model*/, const Graph& /*graph*/, const Type& /*from*/, DType to) {
    return {.op = "aten._to_copy.default", .attributes = {{"dtype", std::string(dtype_name(to))}}};
}

bool rename_dtype(Node& node, DType from, DType to) {
    const bool names_it = node.attributes.peek_text("dtype") == dtype_name(from);
    if (names_it) {
        node.attributes.set("dtype", std::string(dtype_name(to)));
    }
    return names_it;
}

bool reads_bits(const OpDefinition& definition, const Node& /*node*/, DType /*dtype*/) {
    return definition.name == "view_as_dtype";
}

}  // namespace

constinit const Retyping kRetyping{.cast = copy_as,
                                   .rename_type = rename_dtype,
                                   .set_accumulator = [](Node&, DType) {},
                                   .is_bound_to_type = reads_bits,
                                   .declares_outputs = false};

}  // namespace opscope::dialects::torch
