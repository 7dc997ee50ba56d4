#include "exec/theano/converters.h"

#include "dialects/op_names.h"
#include "exec/ops/elementwise.h"
#include "exec/ops/shape.h"
#include "exec/theano/scalar_ops.h"

namespace opscope::exec {

const Converter* find_theano_converter(N n) {
    static const Converters kConverters = [] {
        Converters all;
        for (const auto add :
             {add_elementwise_converters, add_reduction_converters, add_shape_converters, add_indexing_converters,
              add_product_converters, add_linalg_converters, add_neural_converters, add_window_converters,
              add_control_converters, add_random_converters}) {
            add(all);
        }
        return all;
    }();
    if (!n.node.domain.empty()) {
        return nullptr;  // a user's own op, which may only share its name with one of these
    }
    const bool gives_scalar =
        !n.node.outputs.empty() && n.node.outputs[0] != kNone && n.output_type().kind == TypeKind::Scalar;
    return kConverters.find(gives_scalar && is_scalar_op(n.node.op) ? "Elemwise" : host_twin(n.node.op));
}

Axes axes_of(N n) {
    return n.attributes.has("axis") ? Axes(n.attributes.integers("axis")) : std::nullopt;
}

}  // namespace opscope::exec
