// Convolution and pooling.
#include "dialects/onnx/ops.h"
#include "exec/onnx/families.h"
#include "exec/onnx/layers.h"
#include "exec/ops/indexing.h"

namespace opscope::exec::onnx {
namespace {

std::int64_t item(const Integers& values, std::size_t at, std::int64_t otherwise) {
    return at < values.size() ? values[at] : otherwise;
}

Slot add_channel_bias(Builder& b, Slot x, Slot bias) {
    return bias ? map(b, ScalarOp::Add, {x, align(b, bias, x, 1)}) : x;
}

/// The shape of a transposed convolution along one axis, before any padding is cut off.
std::int64_t spread_size(const Window& window, std::size_t at, std::int64_t input, std::int64_t size) {
    return (input - 1) * item(window.strides, at, 1) + (size - 1) * item(window.dilations, at, 1) + 1;
}

/// x in the first corner of an array of zeros.
Tensor zero_extended(const Call& call, const Tensor& x, const Dims& shape) {
    if (x.shape() == shape) {
        return x;
    }
    if (!std::ranges::equal(x.shape(), shape, std::less_equal())) {
        fail("shape {} does not fit into {}", to_string(x.shape()), to_string(shape));
    }
    Tensor result = call.make(x.dtype(), shape);
    call.clear(result);
    call.assign(result.restrided(x.shape(), result.strides()), x);
    return result;
}

/// Spreads the input with no padding, then cuts off or adds to each side what the attributes ask for.
Slot transposed_convolution(const Lowering& n) {
    Builder& b = n.b;
    const Window window = window_of(n);
    const Slot whole = convolve_to_images(b, n.in(1), n.in(0), {}, {{}, window.strides, window.dilations},
                                          n.attributes.integer("group", 1));
    const auto run = [window, extra = n.attributes.integers("output_padding"),
                      wanted = n.attributes.integers("output_shape")](Call& call) {
        Tensor kept = call.in(0);
        Dims shape = kept.shape();
        const std::size_t axes = kept.rank() - 2;
        for (std::size_t at = 0; at < axes; ++at) {
            const int axis = static_cast<int>(at) + 2;
            const std::int64_t size = shape[axis] + item(extra, at, 0);
            std::int64_t before = item(window.pads, at, 0);
            shape[axis] = size - before - item(window.pads, axes + at, 0);
            if (wanted.size() >= axes || window.padding != Padding::Given) {
                shape[axis] = wanted.size() >= axes
                                  ? wanted[wanted.size() - axes + at]
                                  : std::min(call.in(1).dim(axis) * item(window.strides, at, 1), size);
                const std::int64_t total = std::max<std::int64_t>(size - shape[axis], 0);
                before = window.padding == Padding::SameUpper ? total / 2 : total - total / 2;
            }
            before = std::clamp<std::int64_t>(before, 0, kept.shape()[axis]);
            kept = kept.sliced(axis, before, std::min(checked_size({shape[axis]}), kept.shape()[axis] - before));
        }
        call.out() = zero_extended(call, kept, shape);
    };
    const Slot cropped =
        b.emit({"crop", Affinity::Anywhere, {Use::Data, Use::Shape}, run}, {whole, n.in(0)}, b.dtype(whole));
    return add_channel_bias(b, cropped, n.optional(2));
}

Slots max_pool(const Lowering& n) {
    Builder& b = n.b;
    Slots results = pool(b, n.in(0), Pooling::Max, window_of(n), wants(n, 1));
    if (wants(n, 1) && n.attributes.flag("storage_order")) {
        const auto column_major = [](Call& call) {
            const Dims& shape = call.in(1).shape();
            Dims strides = row_major_strides(shape);
            for (int axis = 2; axis < shape.size(); ++axis) {
                strides[axis] = shape.product(2, axis);
            }
            return call.reshaped(call.contiguous(call.in(0)).restrided(shape, strides), {shape.product()});
        };
        results[1] = take(b, view_like(b, {counting(b, shape_of(b, n.in(0))), n.in(0)}, column_major), results[1], 0);
    }
    return results;
}

/// Folds all axes after the first two, and keeps them with size 1.
Slot fold_space(Builder& b, ScalarOp op, Slot x) {
    const Slot axes = compute_shape(b, {x}, {Use::Shape}, [](Call& call) {
        const int rank = call.in(0).rank();
        return Dims::counting(rank).part(std::min(rank, 2), rank);
    });
    return reduce(b, x, {.op = op, .axes = Integers(), .keep_dims = true, .computed_axes = axes});
}

Slot lp_pool(const Lowering& n) {
    Builder& b = n.b;
    const double p = n.attributes.real("p", 2);
    const auto raise = [&](Slot x, double exponent) {
        return map(b, {x}, [&](const Scalars& v) {
            return compute(ScalarOp::Pow, {magnitude(v[0]), v[0].like(exponent)});
        });
    };
    const Slot powers = raise(widen(b, n.in(0)), p);
    const Slot sums =
        n.node.op == "LpPool" ? pool(b, powers, Pooling::Sum, window_of(n))[0] : fold_space(b, ScalarOp::Add, powers);
    return cast(b, raise(sums, 1 / p), b.dtype(n.in(0)));
}

Slot max_unpool(const Lowering& n) {
    Builder& b = n.b;
    const Slot inferred = compute_shape(b, {n.in(0)}, {Use::Shape}, [window = window_of(n)](Call& call) {
        Dims shape = call.in(0).shape();
        for (std::size_t at = 0, axes = window.size.size(); at < axes; ++at) {
            const int axis = checked_axis(static_cast<std::int64_t>(at) + 2, shape.size());
            shape[axis] = spread_size(window, at, shape[axis], window.size[at]) - item(window.pads, at, 0) -
                          item(window.pads, axes + at, 0);
        }
        return shape;
    });
    const Slot blank = ravel(b, zeros(b, b.dtype(n.in(0)), {inferred}));
    const Slot spread = reshape(b, update(b, blank, {Index::array(n.in(1))}, n.in(0), ScalarOp::Assign), inferred);
    const auto extend = [](Call& call) { call.out() = zero_extended(call, call.in(0), call.in(1).to_dims()); };
    return n.optional(2)
               ? b.emit({"pad", Affinity::Anywhere, {Use::Data, Use::Host}, extend}, {spread, n.in(2)}, b.dtype(spread))
               : spread;
}

Slot columns_to_image(const Lowering& n) {
    const auto run = [window = window_of(n)](Call& call) {
        const Tensor columns = call.contiguous(call.in(0));
        const Dims space = call.in(1).to_dims();
        require_shape(call.in(2), {space.size()}, "the shape of a block");
        const Sliding sliding = make_sliding(window, space, call.in(2).to_dims());
        const std::int64_t channels = columns.dim(1) / Sliding::volume(sliding.window);
        require_shape(columns, {-1, channels * Sliding::volume(sliding.window), Sliding::volume(sliding.output)},
                      "the columns");
        call.backend().fold(sliding, call.out(0, columns.dtype(), Dims{columns.dim(0), channels} + space), columns);
    };
    const DType dtype = n.b.dtype(n.in(0));
    const DType work = is_float(dtype) ? arithmetic_type(dtype) : DType::Float64;
    const Slots inputs{cast(n.b, n.in(0), work), n.in(1), n.in(2)};
    return cast(n.b, n.b.emit({"fold", Affinity::Anywhere, {Use::Data, Use::Host}, run}, inputs, work), dtype);
}

/// A depthwise convolution over the past and the input, which also gives the past of the next call.
Slots causal_convolution(const Lowering& n) {
    Builder& b = n.b;
    const Slot x = n.in(0);
    const std::int64_t dilation = n.attributes.integer("dilation", 1);
    const Slot history = compute_shape(b, {x, n.in(1)}, {Use::Shape}, [dilation](Call& call) {
        return Dims{call.in(0).dim(0), call.in(0).dim(1), (call.in(1).dim(2) - 1) * dilation};
    });
    const Slot past = n.optional(3) ? cast(b, n.in(3), b.dtype(x)) : zeros(b, b.dtype(x), {history});
    const Slot joined = concatenate(b, {past, x}, b.integer(2));
    const Slot taps = view_like(b, {joined, x, n.in(1)}, [dilation](Call& call) {
        const Tensor& all = call.in(0);
        const Dims shape = call.in(1).shape() + Dims{call.in(2).dim(2)};
        require_shape(all, {shape[0], shape[1], shape[2] + (shape[3] - 1) * checked_size({dilation})},
                      "the past and the input");
        return all.restrided(shape, all.strides() + Dims{all.strides()[2] * dilation});
    });
    const Slot sums = fold(b, ScalarOp::Add, map(b, ScalarOp::Mul, {widen(b, taps), n.in(1)}), Integers{3}, false);
    const bool gated = choice(n, "activation", "none silu swish") != 0;
    const Slot result = map(b, {add_channel_bias(b, sums, n.optional(2))},
                            [&](const Scalars& v) { return (gated ? v[0] * sigmoid(v[0]) : v[0]).to(b.dtype(x)); });
    return {result, index(b, joined, {Index::slice(), Index::slice(), Index::slice(dimension(b, x, 2))})};
}

}  // namespace

Window window_of(const Lowering& n) {
    return dialects::onnx::window_of(n.attributes);
}

Slot convolution(const Lowering& n, Slot images, Slot filters, Slot bias) {
    const std::int64_t groups = n.attributes.integer("group", 1);
    const Slot on_host = convolve_on_host(n.b, images, filters, bias, window_of(n), groups);
    return on_host ? on_host : add_channel_bias(n.b, convolve(n.b, images, filters, window_of(n), groups), bias);
}

Slot average_pool(const Lowering& n, Slot x) {
    const bool padded = n.attributes.flag("count_include_pad");
    return pool(n.b, x, padded ? Pooling::AverageWithPadding : Pooling::Average, window_of(n))[0];
}

Slot global_average_pool(Builder& b, Slot x) {
    return cast(b, sums_to_means(b, fold_space(b, ScalarOp::Add, widen(b, x)), x), b.dtype(x));
}

void add_windows(Converters& all) {
    all.add("Conv", [](const Lowering& n) { return convolution(n, n.in(0), n.in(1), n.optional(2)); });
    all.add("ConvTranspose", transposed_convolution);
    all.add("CausalConvWithState", causal_convolution);
    all.add("MaxPool", max_pool);
    all.add("AveragePool", [](const Lowering& n) { return average_pool(n, n.in(0)); });
    all.add("LpPool GlobalLpPool", lp_pool);
    all.add("GlobalAveragePool", [](const Lowering& n) { return global_average_pool(n.b, n.in(0)); });
    all.add("GlobalMaxPool", [](const Lowering& n) { return fold_space(n.b, ScalarOp::Max, n.in(0)); });
    all.add("MaxUnpool", max_unpool);
    all.add("Col2Im", columns_to_image);
}

}  // namespace opscope::exec::onnx
