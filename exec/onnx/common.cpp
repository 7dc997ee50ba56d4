#include "exec/onnx/common.h"

#include <cmath>

#include "base/text.h"

namespace opscope::exec::onnx {

Slot constant_reals(Builder& b, DType dtype, const Reals& values, Integers shape) {
    shape = with_free_size(Dims(shape), std::ssize(values)).vector();
    if (checked_size(Dims(shape)) != std::ssize(values)) {
        fail("an attribute with {} numbers does not fit shape {}", values.size(), to_string(Dims(shape)));
    }
    return b.constant(Array::of_reals(dtype, std::move(shape), values));
}

Slot view_like(Builder& b, const Slots& inputs, std::function<Tensor(Call&)> make) {
    const auto run = [make = std::move(make)](Call& call) { call.out() = make(call); };
    return b.emit({"view", Affinity::View, {Use::Data, Use::Shape}, run}, inputs, b.dtype(inputs[0]));
}

Slot reshape_by(Builder& b, const Slots& inputs, std::function<Dims(Call&)> shape) {
    return view_like(b, inputs, [shape = std::move(shape)](Call& call) {
        return call.reshaped(call.in(0), with_free_size(shape(call), call.in(0).size()));
    });
}

Slot reshape_like(Builder& b, Slot x, Slot like) {
    return reshape_by(b, {x, like}, [](Call& call) { return call.in(1).shape(); });
}

Slot flatten(Builder& b, Slot x, std::int64_t axis) {
    return reshape_by(b, {x}, [axis](Call& call) {
        const Dims& shape = call.in(0).shape();
        const int first = axis == shape.size() ? shape.size() : checked_axis(axis, shape.size());
        return Dims{shape.product(0, first), shape.product(first, shape.size())};
    });
}

Slot align(Builder& b, Slot x, Slot like, std::int64_t axis) {
    return reshape_by(b, {x, like}, [axis](Call& call) {
        const int rank = call.in(1).rank();
        const Tensor& given = call.in(0);
        return given.size() == 1 ? Dims()
                                 : given.shape() + Dims::filled(rank - checked_axis(axis, rank) - given.rank(), 1);
    });
}

Slot transpose(Builder& b, Slot x, const Integers& order) {
    const Dims axes(order);
    if (axis_mask(order, axes.size()); std::ranges::any_of(order, [](std::int64_t axis) { return axis < 0; })) {
        fail("{} is not an order of axes", to_string(axes));
    }
    return view(b, x, {}, [axes](Call& call) {
        if (call.in(0).rank() != axes.size()) {
            fail("an array of shape {} does not have {} axes", to_string(call.in(0).shape()), axes.size());
        }
        return call.in(0).transposed(axes);
    });
}

Slots split_evenly(Builder& b, Slot x, std::int64_t axis, std::size_t count) {
    const auto run = [axis](Call& call) {
        const Tensor& whole = call.in(0);
        const std::int64_t size = whole.dim(axis);
        const std::int64_t each = divide_up(size, static_cast<std::int64_t>(call.outputs()));
        for (std::size_t at = 0; at < call.outputs(); ++at) {
            const std::int64_t start = std::min(static_cast<std::int64_t>(at) * each, size);
            call.out(at) = whole.sliced(checked_axis(axis, whole.rank()), start, std::min(each, size - start));
        }
    };
    return b.emit({"split", Affinity::View, {Use::Data}, run}, {x}, std::vector(count, b.dtype(x)));
}

Slot widen(Builder& b, Slot x) {
    return is_float(b.dtype(x)) ? cast(b, x, arithmetic_type(b.dtype(x))) : x;
}

Slot map_wide(Builder& b, const Slots& inputs, const Formula& formula) {
    return map(b, inputs, [&](const Scalars& v) {
        Scalars wide;
        std::ranges::transform(v, std::back_inserter(wide), [](Scalar x) { return x.to(arithmetic_type(x.dtype())); });
        return formula(wide).to(v[0].dtype());
    });
}

Slot add_optional(Builder& b, Slot x, Slot y) {
    return y ? map(b, ScalarOp::Add, {x, y}) : x;
}

Slot fold(Builder& b, ScalarOp op, Slot x, Axes axes, bool keep_dims) {
    return reduce(b, x, {.op = op, .axes = std::move(axes), .keep_dims = keep_dims, .allow_empty = true});
}

Slot sums_to_means(Builder& b, Slot sums, Slot x) {
    const Slot count = compute_size(b, {x, sums}, {Use::Shape}, [](Call& call) {
        return call.in(0).size() / std::max<std::int64_t>(call.in(1).size(), 1);
    });
    return map_wide(b, {sums, count}, [](const Scalars& v) { return v[0] / v[1].to(v[0].dtype()); });
}

Slot mean(Builder& b, Slot x, Axes axes, bool keep_dims) {
    return sums_to_means(b, fold(b, ScalarOp::Add, x, std::move(axes), keep_dims), x);
}

Slot on_host(Builder& b, std::string_view name, const Slots& inputs, DType result, std::function<void(Call&)> run) {
    return b.emit({name, Affinity::Host, {Use::Data}, std::move(run)}, inputs, result);
}

void require_shape(const Tensor& x, const Dims& shape, std::string_view what) {
    const auto fits = [](std::int64_t wanted, std::int64_t size) { return wanted == -1 || wanted == size; };
    if (!std::ranges::equal(shape, x.shape(), fits)) {
        fail("{} must have shape {}, not {}", what, replace_all(to_string(shape), "-1", "?"), to_string(x.shape()));
    }
}

std::int64_t as_size(double number) {
    if (!(number >= 0 && number < 1e15)) {
        fail("{} cannot be the size of an axis", number);
    }
    return static_cast<std::int64_t>(number);
}

Scalar saturate(Scalar x, DType dtype) {
    if (!is_integer(dtype)) {
        fail("there is no kernel that quantises to {}", dtype_name(dtype));
    }
    const double count = std::ldexp(1, dtype_bits(dtype));
    const double least = is_signed_integer(dtype) ? -count / 2 : 0;
    return clamp(x, least, least + count - 1).to(dtype);
}

}  // namespace opscope::exec::onnx
