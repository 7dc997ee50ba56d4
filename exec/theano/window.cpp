// Convolution and pooling.
#include "exec/ops/window.h"

#include "base/text.h"
#include "dialects/theano/window_settings.h"
#include "exec/ops/control.h"
#include "exec/ops/elementwise.h"
#include "exec/ops/shape.h"
#include "exec/theano/converters.h"

namespace opscope::exec {
namespace {

using dialects::theano::convolution_of;
using dialects::theano::ConvolutionSettings;
using dialects::theano::pooling_attributes;
using dialects::theano::pooling_window_of;

/// `sizes` ends with those of the result's spatial axes, and may be left out.
Slot emit_convolution(const Lowering& n, const ConvolutionSettings& how, Slot sizes) {
    const auto oriented = [&](Slot filters) { return how.flipped.empty() ? filters : flip(n.b, filters, how.flipped); };
    if (n.node.op.ends_with("gradWeights") || n.node.op.ends_with("GradW")) {
        return oriented(convolve_to_filters(n.b, n.in(0), n.in(1), sizes, how.window, how.groups));
    }
    if (n.node.op.ends_with("gradInputs") || n.node.op.ends_with("GradI")) {
        return convolve_to_images(n.b, oriented(n.in(0)), n.in(1), sizes, how.window, how.groups);
    }
    return convolve(n.b, n.in(0), oriented(n.in(1)), how.window, how.groups);
}

Slot convert_convolution(const Lowering& n) {
    return emit_convolution(n, convolution_of(n.attributes, n.rank(0) - 2),
                            n.optional(2) ? make_shape(n.b, n.from(2)) : Slot());
}

/// cuDNN's ops take their settings from the node that makes a descriptor.
const Attributes& descriptor(const Lowering& n, std::size_t input) {
    n.in(input);
    const Node* producer = n.graph.producer(n.node.inputs[input]);
    if (producer == nullptr) {
        fail("the settings in its cuDNN descriptor are not in the file");
    }
    return producer->attributes;
}

/// Inputs: two operands, the array to add to, the descriptor, alpha and beta.
Slot convert_dnn_convolution(const Lowering& n) {
    const Slot result = emit_convolution(n, convolution_of(descriptor(n, 3), n.rank(0) - 2), shape_of(n.b, n.in(2)));
    return map(n.b, {result, n.in(2), n.in(4), n.in(5)},
               [](const Scalars& v) { return v[0] * v[2] + select(v[3], v[1] * v[3], v[1].like(0)); });
}

/// NumPy's convolve in one or two axes; the third input says whether it is 'full'.
Slots convert_signal_convolution(const Lowering& n) {
    const Integers axes = n.rank(0) == 1 ? Integers{0} : Integers{0, 1};
    const auto slide = [&](std::size_t signal, Padding padding) {
        const Slot filter = expand_dims(n.b, flip(n.b, n.in(1 - signal), axes), {0, 1});
        return Slots{
            squeeze(n.b, convolve(n.b, expand_dims(n.b, n.in(signal), {0, 1}), filter, {.padding = padding}), {0, 1})};
    };
    const std::int64_t full_by_mode = n.attributes.text("mode") == "full" ? 1 : 0;
    const Slot full = n.optional(2) ? n.in(2) : n.b.integer(full_by_mode);
    const auto size = [&](std::size_t input) { return reduce(n.b, shape_of(n.b, n.in(input)), {ScalarOp::Mul}); };
    const Slot first_is_smaller = map(n.b, ScalarOp::Less, {size(0), size(1)});
    return if_else(n.b, full, slide(0, Padding::Full),
                   if_else(n.b, first_is_smaller, slide(1, Padding::Given), slide(0, Padding::Given)));
}

Pooling pooling_of(const Lowering& n) {
    const std::string mode = pooling_attributes(n.graph, n.node).text("mode", "max");
    if (mode.starts_with("max") || mode == "sum") {
        return mode == "sum" ? Pooling::Sum : Pooling::Max;
    }
    return mode == "average_exc_pad" ? Pooling::Average : Pooling::AverageWithPadding;
}

Window pooling_window(const Lowering& n, std::size_t first) {
    return pooling_window_of(pooling_attributes(n.graph, n.node),
                             [&](std::size_t at) { return n.b.constant_integers(n.in(first + at), "window"); });
}

}  // namespace

void add_window_converters(Converters& all) {
    for (const std::string name : {"CorrMM", "Corr3dMM", "AbstractConv2d", "AbstractConv3d"}) {
        all.add(name + " " + name + "_gradWeights " + name + "_gradInputs", convert_convolution);
    }
    all.add("ConvOp", convert_convolution);
    all.add("DnnConv DnnConvGradW DnnConvGradI DnnConv3d DnnConv3dGradW DnnConv3dGradI", convert_dnn_convolution);
    all.add("DnnConvDesc DnnPoolDesc", [](const Lowering& n) { return n.b.bundle({}); });
    all.add("Convolve1d Convolve2d", convert_signal_convolution);
    all.add("Pool DnnPool DownsampleFactorMax",
            [](const Lowering& n) { return pool(n.b, n.in(0), pooling_of(n), pooling_window(n, 1)); });
    all.add("MaxPoolGrad DnnPoolGrad DownsampleFactorMaxGrad", [](const Lowering& n) {
        return pool_gradient(n.b, n.in(0), n.in(1), n.in(2), pooling_of(n), pooling_window(n, 3));
    });
    all.add("AveragePoolGrad", [](const Lowering& n) {
        return pool_gradient(n.b, n.in(0), {}, n.in(1), pooling_of(n), pooling_window(n, 2));
    });
}

}  // namespace opscope::exec
