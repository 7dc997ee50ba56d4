// Fourier transforms, windows and mel filters. A complex number is a pair along the last axis.
#include "dialects/onnx/ops.h"

namespace opscope::dialects::onnx {
namespace {

Extent one_side_of(const Extent& length) {
    return divide_down(length, 2) + 1;
}

void fourier_transform(Inference& at) {
    Extents result = at.shape(0);
    at.set(unknown_extents(at.rank(0)));
    const std::int64_t usual_axis = at.node.opset < 20 ? 1 : -2;
    const std::int64_t axis = at.has(2) ? number_of(at.scalar(2)) : at.attributes.integer("axis", usual_axis);
    const bool is_inverse = at.attributes.flag("inverse");
    const bool is_one_sided = at.attributes.flag("onesided");
    Extent& length = result[front_axis(axis, at.rank(0))];
    if (at.has(1)) {
        length = at.scalar(1);
    } else if (is_inverse && is_one_sided) {
        length = (length - 1) * 2;
    }
    if (is_one_sided && !is_inverse) {
        length = one_side_of(length);
    }
    result.back() = is_inverse && is_one_sided ? 1 : 2;
    at.set(result);
}

std::string transform_variant(const Graph& /*graph*/, const Node& node) {
    const bool has_axis = node.opset < 20 || (node.inputs.size() > 2 && node.inputs[2] != kNone);
    return has_axis ? "" : "along the last axis of the signal";
}

void short_time_transform(Inference& at) {
    const Extent length = at.has(3) ? at.scalar(3) : at.size(2, 0);
    const Extent frames = divide_down(at.size(0, 1) - length, at.scalar(1)) + 1;
    at.require({Constraint::Kind::AtLeast, at.size(0, 1), length});
    at.set({at.size(0, 0), frames, at.integer("onesided") != 0 ? one_side_of(length) : length, 2});
}

void window(Inference& at) {
    set_dtype_from(at, "output_datatype", DType::Float32);
    at.set({at.scalar(0)});
}

void mel_weights(Inference& at) {
    set_dtype_from(at, "output_datatype", DType::Float32);
    at.set({one_side_of(at.scalar(1)), at.scalar(0)});
}

}  // namespace

void add_signals(OpTable& all) {
    all.add("DFT", {.kind = OpKind::LinearAlgebra, .infer = fourier_transform, .variant = transform_variant});
    all.add("STFT", {OpKind::LinearAlgebra, short_time_transform});
    all.add("HannWindow HammingWindow BlackmanWindow", {OpKind::Allocation, window});
    all.add("MelWeightMatrix", {OpKind::Allocation, mel_weights});
}

}  // namespace opscope::dialects::onnx
