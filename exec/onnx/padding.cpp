// Padding and cropping, as copies between views.
#include "exec/onnx/common.h"
#include "exec/onnx/families.h"

namespace opscope::exec::onnx {
namespace {

enum class PadMode : std::uint8_t { Constant, Reflect, Edge, Wrap };

/// Fills what follows the `count` elements from `start` on, along one axis.
void extend(const Call& call, const Tensor& x, int axis, std::int64_t start, std::int64_t count, PadMode mode) {
    const std::int64_t size = x.shape()[axis];
    if (count == 0 && mode != PadMode::Constant && start < size) {
        fail("axis {} is empty, so it has nothing to repeat", axis);
    }
    for (std::int64_t end = start + count; end < size;) {
        std::int64_t length = size - end;
        Tensor source;
        if (mode == PadMode::Constant) {
            source = call.in(1);
        } else if (mode == PadMode::Edge || count == 1) {
            source = x.sliced(axis, end - 1, 1);
        } else if (mode == PadMode::Reflect) {
            length = std::min(length, count - 1);
            source = x.sliced(axis, end - 2, length, -1);
        } else {
            length = std::min(length, count);
            source = x.sliced(axis, end - count, length);
        }
        call.assign(x.sliced(axis, end, length), source);
        end += length;
    }
}

/// The inputs are the array, the constant, the pads and their optional axes. A negative pad crops.
void run_pad(Call& call, PadMode mode) {
    Tensor x = call.in(0);
    const Dims axes = call.has(3) ? call.in(3).to_dims() : Dims::counting(x.rank());
    axis_mask(axes, x.rank());
    require_shape(call.in(2), {std::int64_t{2} * axes.size()}, "the pads");
    Dims shape = x.shape();
    Dims starts = Dims::filled(x.rank(), 0);
    for (int at = 0; at < axes.size(); ++at) {
        const int axis = checked_axis(axes[at], x.rank());
        const std::int64_t size = shape[axis];
        const std::int64_t before = call.in(2).integer(at);
        const std::int64_t after = call.in(2).integer(axes.size() + at);
        shape[axis] = as_size(static_cast<double>(size) + static_cast<double>(before) + static_cast<double>(after));
        const std::int64_t first = std::clamp<std::int64_t>(-before, 0, size);
        x = x.sliced(axis, first, std::clamp(size + after, first, size) - first);
        starts[axis] = std::clamp<std::int64_t>(before, 0, shape[axis]);
    }
    // The region of the result that holds all of the first `whole` axes, and only the input's part of the others.
    const auto region = [&, &result = call.out(0, x.dtype(), shape)](int whole) {
        Tensor part = result;
        for (int axis = whole; axis < x.rank(); ++axis) {
            part = part.sliced(axis, starts[axis], x.shape()[axis]);
        }
        return part;
    };
    call.assign(region(0), x);
    for (int axis = 0; axis < x.rank(); ++axis) {
        const std::int64_t count = x.shape()[axis];
        if (count < shape[axis]) {
            const Tensor part = region(axis + 1);
            extend(call, part, axis, starts[axis], count, mode);
            extend(call, part.reversed(axis), axis, shape[axis] - starts[axis] - count, count, mode);
        }
    }
}

Slot pad(Builder& b, Slot x, Slot value, Slot pads, Slot axes, PadMode mode) {
    return b.emit(
        {"pad", Affinity::Anywhere, {Use::Data, Use::Data, Use::Host}, [mode](Call& call) { run_pad(call, mode); }},
        {x, cast(b, value, b.dtype(x)), pads, axes}, b.dtype(x));
}

Slot pad_node(const Lowering& n) {
    const Slot value = n.optional(2) ? n.in(2) : n.b.number(n.b.dtype(n.in(0)), n.attributes.real("value", 0));
    return pad(n.b, n.in(0), value, attribute_or_input(n, n.node.opset < 2 ? "paddings" : "pads", 1), n.optional(3),
               static_cast<PadMode>(choice(n, "mode", "constant reflect edge wrap")));
}

Slot center_crop_pad(const Lowering& n) {
    const Slot axes = attribute_or_input(n, "axes", 2);
    const auto run = [](Call& call) {
        const Dims wanted = call.in(1).to_dims();
        auto* pads = call.out(0, DType::Int64, {std::int64_t{2} * wanted.size()}).data<std::int64_t>();
        for (int at = 0; at < wanted.size(); ++at) {
            const std::int64_t extra = wanted[at] - call.in(0).dim(call.has(2) ? call.in(2).integer(at) : at);
            pads[at] = extra / 2;
            pads[wanted.size() + at] = extra - extra / 2;
        }
    };
    const Slot pads =
        n.b.emit({"shape", Affinity::Metadata, {Use::Shape, Use::Host}, run}, {n.in(0), n.in(1), axes}, DType::Int64);
    return pad(n.b, n.in(0), n.b.number(n.b.dtype(n.in(0)), 0), pads, axes, PadMode::Constant);
}

}  // namespace

void add_padding(Converters& all) {
    all.add("Pad", pad_node);
    all.add("CenterCropPad", center_crop_pad);
}

}  // namespace opscope::exec::onnx
