#include "exec/ops/shape.h"

#include "base/text.h"
#include "exec/core/call.h"
#include "exec/ops/control.h"
#include "exec/ops/elementwise.h"
#include "exec/ops/indexing.h"
#include "exec/theano/converters.h"

namespace opscope::exec {
namespace {

Slot convert_dimshuffle(const Lowering& n) {
    Integers order;
    for (const Attribute& axis : n.attributes.at("new_order").as_list()) {
        order.push_back(axis.is_text() ? -1 : axis.as_integer());
    }
    return dimshuffle(n.b, n.in(0), order);
}

/// The sizes come as one vector, or one by one with None for those left open.
Slot convert_specify_shape(const Lowering& n) {
    return view(n.b, n.in(0), n.from(1), [](Call& call) {
        const Dims& shape = call.in(0).shape();
        Dims wanted;
        for (std::size_t at = 1; at < call.inputs(); ++at) {
            wanted = wanted + (call.has(at) ? call.in(at).to_dims() : Dims{call.in(0).dim(wanted.size())});
        }
        if (wanted != shape) {
            fail("the shape is {}, and was specified to be {}", to_string(shape), to_string(wanted));
        }
        return call.in(0);
    });
}

/// Replaces `count` axes from `first` on by the sizes in input 1, or else by one axis.
Slot regroup_axes(const Lowering& n, std::int64_t first, std::int64_t count, Slot sizes) {
    return view(n.b, n.in(0), {sizes}, [first, count](Call& call) {
        const Dims& shape = call.in(0).shape();
        if (first < 0 || count < 0 || first > shape.size() || count > shape.size() - first) {
            fail("its axes do not suit shape {}", to_string(shape));
        }
        const int begin = static_cast<int>(first);
        const int end = static_cast<int>(first + count);
        const Dims middle = call.has(1) ? call.in(1).to_dims() : Dims{shape.product(begin, end)};
        return call.reshaped(call.in(0), shape.part(0, begin) + middle + shape.part(end, shape.size()));
    });
}

Slot convert_flatten(const Lowering& n) {
    const std::int64_t kept = n.attributes.integer("outdim", 1) - 1;
    return regroup_axes(n, kept, n.rank(0) - kept, {});
}

/// Before PyTensor 3 the axis is the first input.
Slot convert_join(const Lowering& n) {
    const bool fixed = n.attributes.has("axis");
    return concatenate(n.b, cast(n.b, n.from(fixed ? 0 : 1), n.output_dtype()),
                       fixed ? n.b.integer(n.attributes.integer("axis", 0)) : n.in(0));
}

Slots convert_split(const Lowering& n) {
    const bool fixed = n.attributes.has("axis");
    return split(n.b, n.in(0), fixed ? n.b.integer(n.attributes.integer("axis", 0)) : n.in(1), n.in(fixed ? 1 : 2),
                 n.node.outputs.size());
}

Slot convert_repeat(const Lowering& n) {
    return repeat(n.b, n.attributes.has("axis") ? n.in(0) : ravel(n.b, n.in(0)), n.in(1),
                  n.attributes.integer("axis", 0));
}

Slot convert_extract_diag(const Lowering& n) {
    return diagonal(n.b, n.in(0), n.attributes.integer("offset", 0), n.attributes.integer("axis1", 0),
                    n.attributes.integer("axis2", 1));
}

/// The diagonal is the last axis of the input, and goes to these two axes of the result.
Slot make_diagonal(const Lowering& n, std::int64_t offset, std::int64_t first_axis, std::int64_t second_axis) {
    const auto run = [=](Call& call) {
        const Tensor& values = call.in(0);
        const std::int64_t size = checked_sum(values.dim(-1), std::max(offset, -offset));
        const unsigned mask = axis_mask(std::array{first_axis, second_axis}, values.rank() + 1);
        Dims shape = values.shape().part(0, values.rank() - 1);
        for (int axis = 0; axis <= values.rank(); ++axis) {
            if (has_axis(mask, axis)) {
                shape.insert(axis, size);
            }
        }
        call.clear(call.out(0, values.dtype(), shape));
        call.assign(diagonal_view(call.out(), offset, first_axis, second_axis), values);
    };
    return n.b.emit({"diagonal", Affinity::Creates, {Use::Data}, run}, {n.in(0)}, n.b.dtype(n.in(0)));
}

Slot convert_alloc_diag(const Lowering& n) {
    return make_diagonal(n, n.attributes.integer("offset", 0), n.attributes.integer("axis1", 0),
                         n.attributes.integer("axis2", 1));
}

Slot convert_fill_diagonal(const Lowering& n) {
    const auto run = [](Call& call) {
        Tensor line = diagonal_view(call.out() = call.writable(0), call.has(2) ? call.in(2).integer() : 0, 0, 1);
        while (line.rank() > 1) {
            line = diagonal_view(line, 0, 0, 1);
        }
        call.assign(line, call.in(1));
    };
    const DType dtype = n.b.dtype(n.in(0));
    return n.b.emit({"diagonal", Affinity::Anywhere, {Use::Data, Use::Data, Use::Host}, run},
                    {n.in(0), cast(n.b, n.in(1), dtype), n.optional(2)}, dtype);
}

Slot convert_block_diagonal(const Lowering& n) {
    const auto run = [dtype = n.output_dtype()](Call& call) {
        Dims shape{0, 0};
        for (std::size_t at = 0; at < call.inputs(); ++at) {
            shape = {checked_sum(shape[0], call.in(at).dim(0)), checked_sum(shape[1], call.in(at).dim(1))};
        }
        call.clear(call.out(0, dtype, shape));
        Dims corner{0, 0};
        for (std::size_t at = 0; at < call.inputs(); ++at) {
            const Tensor& block = call.in(at);
            call.assign(call.out().sliced(0, corner[0], block.dim(0)).sliced(1, corner[1], block.dim(1)), block);
            corner = {corner[0] + block.dim(0), corner[1] + block.dim(1)};
        }
    };
    return n.b.emit({"diagonal", Affinity::Anywhere, {Use::Data}, run}, cast(n.b, n.inputs, n.output_dtype()),
                    n.output_dtype());
}

Slot convert_check(const Lowering& n) {
    return check(n.b, n.in(0), n.from(1), failed_check_message(n));
}

Slot convert_diff(const Lowering& n) {
    std::vector<Index> later(static_cast<std::size_t>(checked_axis(n.attributes.integer("axis", -1), n.rank(0))));
    std::vector<Index> earlier = later;
    later.push_back(Index::slice(n.b.integer(1)));
    earlier.push_back(Index::slice({}, n.b.integer(-1)));
    const auto difference = [&](Slot x) {
        return map(n.b, ScalarOp::Sub, {index(n.b, x, later), index(n.b, x, earlier)});
    };
    const std::int64_t order = n.attributes.integer("n", 1);
    if (order == 1) {
        return difference(n.in(0));
    }
    return loop(n.b, n.b.integer(order), {}, {n.in(0)}, [&](const Slots& now) {
        return Slots{now[0], difference(now[1])};
    })[0];
}

}  // namespace

void add_shape_converters(Converters& all) {
    all.add(
        "ViewOp OutputGuard Rebroadcast Unbroadcast ScalarFromTensor TensorFromScalar HostFromGpu GpuFromHost ToGpu "
        "ZeroGrad DisconnectedGrad UndefinedGrad GradClip GradScale ConsiderConstant Print SpecifyAssumptions Hint "
        "ModelNamed ModelDeterministic ModelPotential",
        [](const Lowering& n) { return n.in(0); });
    all.add("DeepCopyOp", [](const Lowering& n) { return copy(n.b, n.in(0)); });
    all.add("Contiguous CpuContiguous", [](const Lowering& n) {
        return view(n.b, n.in(0), {}, [](Call& call) { return call.contiguous(call.in(0)); });
    });
    all.add("Assert CheckAndRaise CheckParameterValue TruncationCheck", convert_check);
    all.add("Shape", [](const Lowering& n) { return shape_of(n.b, n.in(0)); });
    all.add("Shape_i", [](const Lowering& n) { return dimension(n.b, n.in(0), n.attributes.at("i").as_integer()); });
    all.add("SpecifyShape", convert_specify_shape);
    all.add("DimShuffle", convert_dimshuffle);
    all.add("Reshape", [](const Lowering& n) { return reshape(n.b, n.in(0), n.in(1)); });
    all.add("Flatten", convert_flatten);
    all.add("JoinDims", [](const Lowering& n) {
        return regroup_axes(n, n.attributes.integer("start_axis", 0), n.attributes.integer("n_axes", 0), {});
    });
    all.add("SplitDims",
            [](const Lowering& n) { return regroup_axes(n, n.attributes.integer("axis", 0), 1, n.in(1)); });
    all.add("BroadcastTo", [](const Lowering& n) { return broadcast_to(n.b, n.in(0), make_shape(n.b, n.from(1))); });
    all.add("Alloc", [](const Lowering& n) { return full(n.b, n.in(0), n.from(1)); });
    all.add("AllocEmpty", [](const Lowering& n) { return uninitialized(n.b, n.output_dtype(), n.inputs); });
    all.add("MakeVector",
            [](const Lowering& n) { return stack(n.b, cast(n.b, n.inputs, n.output_dtype()), n.output_dtype()); });
    all.add("Join", convert_join);
    all.add("Split", convert_split);
    all.add("Tile", [](const Lowering& n) { return tile(n.b, n.in(0), n.in(1)); });
    all.add("Repeat RepeatOp", convert_repeat);
    all.add("ExtractDiag Diagonal", convert_extract_diag);
    all.add("AllocDiag Diag", convert_alloc_diag);
    all.add("BatchedDiag", [](const Lowering& n) { return make_diagonal(n, 0, -2, -1); });
    all.add("FillDiagonal FillDiagonalOffset", convert_fill_diagonal);
    all.add("BlockDiagonal", convert_block_diagonal);
    all.add("DiffOp", convert_diff);
}

}  // namespace opscope::exec
