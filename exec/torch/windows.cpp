// Convolution and pooling.
#include "base/text.h"
#include "exec/ops/matmul.h"
#include "exec/ops/window.h"
#include "exec/torch/families.h"

namespace opscope::exec::torch {
namespace {

/// 2 for "max_pool2d_with_indices".
int axes_in_name(const Arguments& a) {
    return a.op().at(a.op().find_first_of("123")) - '0';
}

/// One number stands for all axes.
Integers for_each_axis(const Arguments& a, std::string_view name, int axes) {
    Integers values = a.integers(name);
    if (values.size() == 1) {
        values.resize(axes, values[0]);
    }
    return values;
}

Integers on_both_sides(Integers pads) {
    const Integers after = pads;
    pads.insert(pads.end(), after.begin(), after.end());
    return pads;
}

/// Applies `layer` to the input with a batch axis, which PyTorch lets it lack.
Slots with_batch(const Arguments& a, int axes, const std::function<Slots(Slot)>& layer) {
    if (a.rank() != axes + 1) {
        return layer(a.self());
    }
    Slots results = layer(expand_dims(a.b, a.self(), {0}));
    std::ranges::transform(results, results.begin(), [&](Slot result) { return squeeze(a.b, result, {0}); });
    return results;
}

Slots convolution(const Arguments& a) {
    const int axes = std::max(a.n.rank(1) - 2, 0);
    const auto list = [&](std::string_view name) { return Attribute::of_integers(for_each_axis(a, name, axes)); };
    Attributes settings{{"strides", list("stride")}, {"dilations", list("dilation")}, {"group", a.integer("groups")}};
    if (a.literal("padding").is_text()) {
        settings.set("auto_pad", a.text("padding") == "same" ? "SAME_UPPER" : "VALID");
    } else {
        settings.set("pads", Attribute::of_integers(on_both_sides(for_each_axis(a, "padding", axes))));
    }
    const bool is_transposed = a.flag("transposed") || contains(a.op(), "transpose");
    settings.set("output_padding", list("output_padding"));
    const auto operand = [&](Slot x) { return x ? cast(a.b, x, a.result_type()) : x; };
    return with_batch(a, axes, [&](Slot images) {
        return as_onnx(a, is_transposed ? "ConvTranspose" : "Conv", settings,
                       {operand(images), operand(a.value("weight")), operand(a.optional("bias"))});
    });
}

Window pooling_window(const Arguments& a, int axes) {
    Window window{for_each_axis(a, "kernel_size", axes), for_each_axis(a, "stride", axes),
                  for_each_axis(a, "dilation", axes), on_both_sides(for_each_axis(a, "padding", axes))};
    window.strides = window.strides.empty() ? window.size : window.strides;
    window.rounding = a.flag("ceil_mode") ? Rounding::Up : Rounding::Down;
    return window;
}

/// PyTorch counts the position of each maximum within its own channel.
Slots pool_maxima(const Arguments& a, int axes, const Window& window) {
    Builder& b = a.b;
    return with_batch(a, axes, [&](Slot x) {
        Slots results = pool(b, x, Pooling::Max, window, a.n.node.outputs.size() > 1);
        if (results.size() > 1) {
            const Slot area = compute_size(b, {x}, {Use::Shape},
                                           [](Call& call) { return call.in(0).shape().product(2, call.in(0).rank()); });
            results[1] = map(b, ScalarOp::Mod, {results[1], area});
        }
        return results;
    });
}

Slots pool_means(const Arguments& a) {
    const int axes = axes_in_name(a);
    const Window window = pooling_window(a, axes);
    const Pooling mean = a.flag("count_include_pad") ? Pooling::AverageWithPadding : Pooling::Average;
    return with_batch(a, axes, [&](Slot x) {
        if (!a.has("divisor_override")) {
            return pool(a.b, x, mean, window);
        }
        const Slots operands{pool(a.b, x, Pooling::Sum, window)[0], a.value("divisor_override")};
        return Slots{onnx::map_wide(a.b, operands, [](const Scalars& v) { return v[0] / v[1].to(v[0].dtype()); })};
    });
}

/// Along the last axis, as a product with the matrix of each element's share in each result.
Slot adaptive_means(Builder& b, Slot x, Slot count) {
    const Slot length = dimension(b, x, -1);
    const Slot shares = generate(b, make_shape(b, {length, count}), {length, count}, [&](const Scalars& v) {
        const Scalar element = compute(ScalarOp::FloorDiv, {v[2], v[1]});
        const Scalar result = compute(ScalarOp::Mod, {v[2], v[1]});
        const Scalar first = compute(ScalarOp::FloorDiv, {result * v[0], v[1]});
        const Scalar end = compute(ScalarOp::FloorDiv, {(result + 1) * v[0] + v[1] - 1, v[1]});
        return ((first <= element) & (element < end)).to(b.dtype(x)) / (end - first).to(b.dtype(x));
    });
    return matmul(b, x, shares);
}

Slot pool_adaptive_means(const Arguments& a) {
    Builder& b = a.b;
    const Slots counts = a.list("output_size");
    const auto is_one = [&](Slot count) {
        const Array* known = b.constant_of(count);
        return known != nullptr && known->size() == 1 && known->is_numeric() && known->integer_at(0) == 1;
    };
    const int axes = axes_in_name(a);
    Slot x = widen(b, a.self());
    if (std::ranges::all_of(counts, is_one)) {
        return onnx::mean(b, x, Dims::counting(a.rank()).part(a.rank() - axes, a.rank()).vector());
    }
    for (int axis = -axes; axis < 0; ++axis) {
        x = move_axis(b, adaptive_means(b, move_axis(b, x, axis, -1), nth(counts, axis + axes)), -1, axis);
    }
    return x;
}

Slots pool_adaptive_maxima(const Arguments& a) {
    const int axes = axes_in_name(a);
    const Integers counts = for_each_axis(a, "output_size", axes);
    Window window;
    for (int at = 0; at < axes; ++at) {
        const std::int64_t length =
            nth(a.n.input_type(0).shape.value_or(std::vector<Dim>()), a.rank() - axes + at).size;
        if (length < 1 || nth(counts, at) < 1 || length % counts[at] != 0) {
            fail("there is a kernel only for fixed sizes that the results divide evenly");
        }
        window.size.push_back(length / counts[at]);
    }
    window.strides = window.size;
    return pool_maxima(a, axes, window);
}

Slots image_of_columns(const Arguments& a) {
    const Window window = pooling_window(a, 2);
    const Attributes settings{{"strides", Attribute::of_integers(window.strides)},
                              {"dilations", Attribute::of_integers(window.dilations)},
                              {"pads", Attribute::of_integers(window.pads)}};
    return with_batch(a, 1, [&](Slot columns) {
        return as_onnx(a, "Col2Im", settings, {columns, a.sizes("output_size"), a.b.integers(window.size)});
    });
}

Slots columns_of_image(const Arguments& a) {
    const Window window = pooling_window(a, 2);
    const auto run = [window](Call& call) {
        const Tensor images = call.contiguous(call.in(0));
        const Sliding sliding = make_sliding(window, images.shape().part(2, 4), Dims(window.size));
        const Dims shape{images.dim(0), images.dim(1) * Sliding::volume(sliding.window),
                         Sliding::volume(sliding.output)};
        call.backend().unfold(sliding, call.out(0, images.dtype(), shape), images);
    };
    if (!is_float(a.result_type())) {
        fail("there is a kernel only for floats");
    }
    return with_batch(a, 2, [&](Slot x) {
        const Slot images = widen(a.b, transpose(a.b, x, {0, 1, 2, 3}));
        return Slots{a.b.emit({"unfold", Affinity::Anywhere, {Use::Data}, run}, {images}, a.b.dtype(images))};
    });
}

}  // namespace

void add_windows(AtenConverters& all) {
    all.add("conv1d conv2d conv3d conv_transpose1d conv_transpose2d conv_transpose3d convolution", convolution);
    all.add("max_pool1d max_pool2d max_pool3d max_pool1d_with_indices max_pool2d_with_indices max_pool3d_with_indices",
            [](const Arguments& a) { return pool_maxima(a, axes_in_name(a), pooling_window(a, axes_in_name(a))); });
    all.add("avg_pool1d avg_pool2d avg_pool3d", pool_means);
    all.add("adaptive_avg_pool1d adaptive_avg_pool2d adaptive_avg_pool3d _adaptive_avg_pool2d _adaptive_avg_pool3d",
            pool_adaptive_means);
    all.add("adaptive_max_pool1d adaptive_max_pool2d adaptive_max_pool3d", pool_adaptive_maxima);
    all.add("col2im", image_of_columns);
    all.add("im2col", columns_of_image);
}

}  // namespace opscope::exec::torch
