#include "exec/ops/elementwise.h"

#include "dialects/theano/ops.h"
#include "exec/theano/converters.h"
#include "exec/theano/scalar_ops.h"

namespace opscope::exec {
namespace {

Slots convert_elemwise(const Lowering& n) {
    // A Composite of constants alone has no input to take a builder from.
    return map_many(n.b, n.inputs.empty() ? Slots{n.b.integer(0)} : n.inputs, [&](const Scalars& values) {
        return apply_scalar_node(values[0].builder(), n.model, n.graph, n.node, part(values, 0, n.inputs.size()));
    });
}

Slot convert_arange(const Lowering& n) {
    return arange(n.b, n.in(0), n.in(1), n.in(2), n.output_dtype());
}

/// Eye and Tri compare each element's diagonal with input 2.
Slot convert_pattern(const Lowering& n, ScalarOp comparison) {
    return map(n.b, {diagonal_numbers(n.b, n.in(0), n.in(1)), n.in(2)},
               [&](const Scalars& v) { return compute(comparison, v).to(n.output_dtype()); });
}

}  // namespace

void add_elementwise_converters(Converters& all) {
    all.add("Elemwise", convert_elemwise);
    for (const auto& [name, definition] : dialects::theano::scalar_ops()) {
        all.add(name, convert_elemwise);
    }
    all.add("ARange", convert_arange);
    all.add("Eye", [](const Lowering& n) { return convert_pattern(n, ScalarOp::Equal); });
    all.add("Tri", [](const Lowering& n) { return convert_pattern(n, ScalarOp::LessEqual); });
}

}  // namespace opscope::exec
