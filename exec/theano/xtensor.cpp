// The ops of PyTensor's xtensors. Each lines up its operands by the names of their axes, then works by position.
#include "dialects/theano/named_axes.h"
#include "dialects/theano/ops.h"
#include "exec/ops/control.h"
#include "exec/ops/elementwise.h"
#include "exec/ops/indexing.h"
#include "exec/ops/matmul.h"
#include "exec/ops/shape.h"
#include "exec/theano/converters.h"
#include "exec/theano/random_variable.h"
#include "exec/theano/scalar_ops.h"

namespace opscope::exec {
namespace {

using dialects::theano::axis_names;
using dialects::theano::AxisNames;
using dialects::theano::core_input_axes;
using dialects::theano::core_output_axes;
using dialects::theano::has_axis;
using dialects::theano::input_axes;
using dialects::theano::output_axes;
using dialects::theano::position_of;
using dialects::theano::those_in;
using dialects::theano::those_not_in;
using dialects::theano::united;

struct Named {
    Slot array;
    AxisNames axes;
};

Named named_in(const Lowering& n, std::size_t input) {
    return {n.in(input), input_axes(n.attributes, input)};
}

/// A view with these axes. Those that x lacks have size 1, and those that it loses must have had it.
Slot aligned(Builder& b, const Named& x, const AxisNames& axes) {
    Integers order;
    for (const std::string& name : axes) {
        order.push_back(has_axis(x.axes, name) ? position_of(x.axes, name) : -1);
    }
    return dimshuffle(b, x.array, order);
}

Slots aligned_inputs(const Lowering& n, const AxisNames& axes) {
    Slots inputs;
    for (std::size_t input = 0; input < n.inputs.size(); ++input) {
        inputs.push_back(aligned(n.b, named_in(n, input), axes));
    }
    return inputs;
}

Integers positions_of(const Named& x, const AxisNames& axes) {
    Integers positions;
    for (const std::string& name : axes) {
        positions.push_back(position_of(x.axes, name));
    }
    return positions;
}

Slot sizes_of(Builder& b, const Named& x, const AxisNames& axes) {
    return take(b, shape_of(b, x.array), b.integers(positions_of(x, axes)), 0);
}

/// What these axes of all the inputs broadcast to.
Slot joint_sizes(const Lowering& n, const AxisNames& axes) {
    Slots shapes;
    for (std::size_t input = 0; input < n.inputs.size(); ++input) {
        const AxisNames own = input_axes(n.attributes, input);
        if (!those_in(axes, own).empty()) {
            const AxisNames all = united(axes, own);
            shapes.push_back(sizes_of(n.b, {aligned(n.b, named_in(n, input), all), all}, axes));
        }
    }
    return compute_shape(n.b, shapes, {Use::Host}, [](Call& call) {
        Dims joint;
        for (std::size_t at = 0; at < call.inputs(); ++at) {
            broadcast_into(joint, call.in(at).to_dims());
        }
        return joint;
    });
}

/// An input with these axes, of which the `shared` ones have the sizes that `joint_sizes` gave.
Slot stretched(const Lowering& n, std::size_t input, const AxisNames& axes, const AxisNames& shared, Slot sizes) {
    const AxisNames own = those_not_in(axes, shared);
    const AxisNames own_first = united(own, shared);
    const Slot wide = broadcast_to(n.b, aligned(n.b, named_in(n, input), own_first), sizes, true);
    return aligned(n.b, {wide, own_first}, axes);
}

Slots convert_named_elemwise(const Lowering& n) {
    return map_many(n.b, aligned_inputs(n, output_axes(n.attributes)), [&](const Scalars& values) {
        return apply_scalar_node(nth(values, 0).builder(), n.model, n.graph, n.node, values);
    });
}

Slot convert_named_reduction(const Lowering& n) {
    const Named x = named_in(n, 0);
    const ScalarOp op = fold_named(n.attributes.text("binary_op"));
    const DType dtype = n.output_dtype();
    const Axes axes = positions_of(x, axis_names(n.attributes.at("dims")));
    if (op == ScalarOp::And || op == ScalarOp::Or) {
        return reduce(n.b, cast(n.b, x.array, DType::Bool), {op, axes});
    }
    const bool widens = is_float(dtype) && (op == ScalarOp::Add || op == ScalarOp::Mul);
    return reduce(n.b, x.array, {op, axes, false, widens ? DType::Float64 : dtype, dtype});
}

Slot convert_named_accumulation(const Lowering& n) {
    const ScalarOp op = fold_named(n.attributes.text("binary_op"));
    if (op != ScalarOp::Add && op != ScalarOp::Mul) {
        fail("there are kernels only for running sums and products");
    }
    Slot result = cast(n.b, n.in(0), n.output_dtype());
    for (const std::int64_t axis : positions_of(named_in(n, 0), axis_names(n.attributes.at("dims")))) {
        result = accumulate(n.b, result, op, n.b.integer(axis));
    }
    return result;
}

Slots convert_named_broadcast(const Lowering& n) {
    const AxisNames shared = those_not_in(output_axes(n.attributes), axis_names(n.attributes.at("exclude")));
    const Slot sizes = joint_sizes(n, shared);
    Slots results;
    for (std::size_t input = 0; input < n.inputs.size(); ++input) {
        results.push_back(stretched(n, input, output_axes(n.attributes, input), shared, sizes));
    }
    return results;
}

Slot convert_named_concatenation(const Lowering& n) {
    const AxisNames axes = output_axes(n.attributes);
    const std::string along = n.attributes.text("dim");
    const AxisNames shared = those_not_in(axes, {along});
    const Slot sizes = joint_sizes(n, shared);
    Slots parts;
    for (std::size_t input = 0; input < n.inputs.size(); ++input) {
        parts.push_back(cast(n.b, stretched(n, input, axes, shared, sizes), n.output_dtype()));
    }
    return concatenate(n.b, parts, n.b.integer(position_of(axes, along)));
}

Slot elements_along(Builder& b, const Named& x, const AxisNames& axes) {
    return reduce(b, sizes_of(b, x, axes), {ScalarOp::Mul});
}

Slot convert_stack_axes(const Lowering& n) {
    const Named x = named_in(n, 0);
    const AxisNames stacked = those_in(x.axes, axis_names(n.attributes.at("stacked_dims")));
    const AxisNames kept = those_not_in(x.axes, stacked);
    const Slot shape = make_shape(n.b, {sizes_of(n.b, x, kept), elements_along(n.b, x, stacked)});
    return reshape(n.b, aligned(n.b, x, united(kept, stacked)), shape);
}

Slot convert_unstack_axis(const Lowering& n) {
    const Named x = named_in(n, 0);
    const AxisNames old{n.attributes.text("old_dim_name")};
    const AxisNames kept = those_not_in(x.axes, old);
    return reshape(n.b, aligned(n.b, x, united(kept, old)), make_shape(n.b, Slots{sizes_of(n.b, x, kept)} + n.from(1)));
}

/// The indices of input 0, from input `first` on, and the axes of what they pick.
class NamedIndices {
public:
    NamedIndices(const Lowering& n, std::size_t first) {
        const AxisNames of_x = input_axes(n.attributes, 0);
        std::vector<AxisNames> made;
        for (std::size_t axis = 0; axis < of_x.size(); ++axis) {
            const std::size_t input = first + axis;
            const bool is_whole = input >= n.inputs.size();
            if (is_whole || n.input_type(input).kind == TypeKind::Slice) {
                const Slots bounds = is_whole ? Slots(3) : part(n.b.program()[n.in(input)].parts, 0, 3);
                indices.push_back({Index::Kind::Slice, bounds});
                made.push_back({of_x[axis]});
            } else {
                made.push_back(input_axes(n.attributes, input));
                indices.push_back(made.back().empty() ? Index::scalar(n.in(input)) : Index::array(n.in(input)));
            }
            axes = united(axes, made.back());
        }
        if (std::ranges::count(indices, Index::Kind::Array, &Index::kind) > 0) {
            line_up(n.b, n.in(0), made);
        }
    }

    std::vector<Index> indices;
    AxisNames axes;

private:
    /// As arrays that broadcast together, indices of one name go in step, and those of different names cross.
    void line_up(Builder& b, Slot x, const std::vector<AxisNames>& made) {
        for (std::size_t axis = 0; axis < indices.size(); ++axis) {
            Index& given = indices[axis];
            const bool is_slice = given.kind == Index::Kind::Slice;
            const Slot positions =
                is_slice ? index(b, positions_along(b, x, static_cast<std::int64_t>(axis)), {given}) : given.values[0];
            given = Index::array(aligned(b, {positions, made[axis]}, axes));
        }
    }
};

Slot convert_named_index(const Lowering& n) {
    const NamedIndices wanted(n, 1);
    return aligned(n.b, {index(n.b, n.in(0), wanted.indices), wanted.axes}, output_axes(n.attributes));
}

Slot convert_named_update(const Lowering& n) {
    const NamedIndices wanted(n, 2);
    const ScalarOp combine = n.attributes.text("mode") == "set" ? ScalarOp::Assign : ScalarOp::Add;
    const Slot values = cast(n.b, aligned(n.b, named_in(n, 1), wanted.axes), n.b.dtype(n.in(0)));
    return update(n.b, n.in(0), wanted.indices, values, combine);
}

/// A batch of matrices, with these axes joined into the rows and the columns.
Slot as_matrices(Builder& b, const Named& x, const AxisNames& batch, const AxisNames& rows, const AxisNames& columns) {
    const Slot shape =
        make_shape(b, {sizes_of(b, x, batch), elements_along(b, x, rows), elements_along(b, x, columns)});
    return reshape(b, aligned(b, x, united(united(batch, rows), columns)), shape);
}

Slot convert_named_product(const Lowering& n) {
    const AxisNames result = output_axes(n.attributes);
    const AxisNames shared = those_in(input_axes(n.attributes, 0), input_axes(n.attributes, 1));
    // An axis of one operand alone that the result lacks is summed first.
    const auto operand = [&](std::size_t input) {
        const Named x{cast(n.b, n.in(input), n.output_dtype()), input_axes(n.attributes, input)};
        const AxisNames summed = those_not_in(x.axes, united(result, shared));
        const Slot sums = summed.empty() ? x.array : reduce(n.b, x.array, {ScalarOp::Add, positions_of(x, summed)});
        return Named{sums, those_not_in(x.axes, summed)};
    };
    const Named x = operand(0);
    const Named y = operand(1);
    const AxisNames batch = those_in(shared, result);
    const AxisNames inner = those_not_in(shared, result);
    const AxisNames rows = those_not_in(x.axes, shared);
    const AxisNames columns = those_not_in(y.axes, shared);
    const Slot product =
        matmul(n.b, as_matrices(n.b, x, batch, rows, inner), as_matrices(n.b, y, batch, inner, columns));
    const AxisNames leading = united(batch, rows);
    const Slot shape = make_shape(n.b, {sizes_of(n.b, x, leading), sizes_of(n.b, y, columns)});
    return aligned(n.b, {reshape(n.b, product, shape), united(leading, columns)}, result);
}

Slots convert_named_blockwise(const Lowering& n) {
    const AxisNames batch = those_not_in(output_axes(n.attributes), core_output_axes(n.attributes, 0));
    Signature signature;
    Slots inputs;
    for (std::size_t input = 0; input < n.inputs.size(); ++input) {
        const AxisNames core = core_input_axes(n.attributes, input);
        inputs.push_back(aligned(n.b, named_in(n, input), united(batch, core)));
        // One name may stand for axes of different sizes, as it does for the operands of a convolution.
        for (std::string& name : signature.inputs.emplace_back(core)) {
            name = std::to_string(input) + " " + name;
        }
    }
    for (std::size_t output = 0; output < n.node.outputs.size(); ++output) {
        signature.outputs.push_back(core_output_axes(n.attributes, output));
    }
    return vectorize(n.b, signature, inputs, [&](const Slots& inner) { return n.inline_body(0, inner); });
}

/// Inputs: the generator, the size of each added axis, and the parameters.
Slots convert_named_draws(const Lowering& n) {
    if (!n.node.bodies.empty()) {
        fail("there is no kernel for it where the distribution is given by a graph");
    }
    const AxisNames added = axis_names(n.attributes.at("extra_dims"));
    const AxisNames batch =
        those_not_in(output_axes(n.attributes, 1), united(added, core_output_axes(n.attributes, 1)));
    RandomVariable variable{.b = n.b, .state = n.in(0), .dtype = n.output_dtype(1)};
    variable.size = make_shape(n.b, part(n.inputs, 1, added.size()) + Slots{joint_sizes(n, batch)});
    const std::size_t first = 1 + added.size();
    for (std::size_t input = first; input < n.inputs.size(); ++input) {
        const AxisNames core = core_input_axes(n.attributes, input - first);
        variable.parameters.push_back(aligned(n.b, named_in(n, input), united(batch, core)));
    }
    return draw_variable(n.attributes.text("core_op"), variable);
}

}  // namespace

void add_xtensor_converters(Converters& all) {
    all.add("TensorFromXTensor XTensorFromTensor Rename RNGToXRNG XRNGToRNG",
            [](const Lowering& n) { return n.in(0); });
    const auto add = [&](std::string_view names, const auto& convert) {
        all.add(dialects::theano::in_package(dialects::theano::kXTensorPackage, names), +convert);
    };
    add("XElemwise", convert_named_elemwise);
    add("XReduce", convert_named_reduction);
    add("XCumReduce", convert_named_accumulation);
    add("Transpose Squeeze", [](const Lowering& n) { return aligned(n.b, named_in(n, 0), output_axes(n.attributes)); });
    add("ExpandDims", [](const Lowering& n) {
        return broadcast_to(n.b, n.in(0), make_shape(n.b, {n.in(1), shape_of(n.b, n.in(0))}));
    });
    add("Broadcast", convert_named_broadcast);
    add("Stack", convert_stack_axes);
    add("UnStack", convert_unstack_axis);
    add("Concat", convert_named_concatenation);
    add("Index", convert_named_index);
    add("IndexUpdate", convert_named_update);
    add("Dot", convert_named_product);
    add("XBlockwise", convert_named_blockwise);
    add("XRV", convert_named_draws);
}

}  // namespace opscope::exec
