// Softmax, cross-entropy, batch normalisation, convolution and pooling.
#include "dialects/theano/ops.h"
#include "dialects/theano/window_settings.h"

namespace opscope::dialects::theano {
namespace {

void softmax(Inference& at) {
    keep_type(at);
    infer_same_shape(at);
}

void broadcasts(Inference& at) {
    at.set(broadcast_inputs(at));
}

/// Each result has the shape of the scores, or one number for each of their rows.
template <std::size_t Scores, std::size_t Labels>
void labelled(Inference& at) {
    const Extent rows = at.same(at.size(Scores, 0), at.size(Labels, 0), "the numbers of rows and of labels");
    at.indexes(at.fact(Labels), at.size(Scores, 1));
    for (std::size_t output = 0; output < at.results.size(); ++output) {
        at.set(at.declared_rank(output) == 1 ? Extents{rows} : Extents{rows, at.size(Scores, 1)}, output);
    }
    if (at.rank(0) == 1) {
        at.broadcast(rows, at.size(0, 0));
    } else if (Labels == 2) {
        at.same(at.size(0, 1), at.size(1, 0), "the numbers of columns and of biases");
    }
}

/// The other results have the shape of the scale.
template <std::size_t Scale>
void batch_normalization(Inference& at) {
    at.set_all(at.shape(Scale));
    at.set(at.broadcast(at.shape(0), at.shape(Scale)));
}

ConvolutionSettings settings_of(const Inference& at, const Attributes& attributes) {
    return convolution_of(attributes, static_cast<int>(at.rank(0)) - 2);
}

void convolution(Inference& at) {
    const ConvolutionSettings how = settings_of(at, at.attributes);
    at.set(convolved(at, at.shape(0), at.shape(1), how.window, how.groups));
}

/// The spatial sizes that the inputs after the first two give.
Extents given_space(const Inference& at) {
    return part_of(sizes_from(at, 2), 2 - at.rank(0));
}

/// Inputs: the filters, the gradient, and perhaps the sizes of the images.
void gradient_by_images(Inference& at) {
    const ConvolutionSettings how = settings_of(at, at.attributes);
    const Extents space =
        at.has(2) ? given_space(at) : spread(how.window, part_of(at.shape(1), 2), part_of(at.shape(0), 2));
    const Extents images = joined({at.size(1, 0), at.size(0, 1) * how.groups}, space);
    at.set(images);
    at.same(convolved(at, images, at.shape(0), how.window, how.groups), at.shape(1), "the sizes of the gradient");
}

/// With strides of 1, the places of a window tell its size.
Extents window_between(const Window& window, const Extents& images, const Extents& places) {
    const Extents unpadded = spread(window, places, Extents(places.size(), 1));
    Extents size;
    for (std::size_t axis = 0; axis < images.size(); ++axis) {
        const Extent room = (images[axis] - unpadded.at(axis)) * (window.padding == Padding::Full ? -1 : 1);
        size.push_back(divide_down(room, window.dilations.empty() ? 1 : window.dilations.at(axis)) + 1);
    }
    return size;
}

/// Inputs: the images, the gradient, and perhaps the sizes of the filters.
void gradient_by_filters(Inference& at) {
    const ConvolutionSettings how = settings_of(at, at.attributes);
    const Extents space =
        at.has(2) ? given_space(at) : window_between(how.window, part_of(at.shape(0), 2), part_of(at.shape(1), 2));
    const Extents filters = joined({at.size(1, 1), divide_down(at.size(0, 1), how.groups)}, space);
    at.set(filters);
    at.same(convolved(at, at.shape(0), filters, how.window, how.groups), at.shape(1), "the sizes of the gradient");
}

/// cuDNN's ops write into their third input, and take their settings from the node that makes the fourth.
template <std::size_t Images, std::size_t Filters, std::size_t Places>
void dnn_convolution(Inference& at) {
    at.set(at.shape(2));
    if (const Node* descriptor = at.graph.producer(at.node.inputs.at(3))) {
        const ConvolutionSettings how = settings_of(at, descriptor->attributes);
        const Extents places = convolved(at, at.shape(Images), at.shape(Filters), how.window, how.groups);
        at.same(places, at.shape(Places), "the sizes of the result and of the array for it");
    }
}

/// NumPy's convolve in one or two axes; the third input says whether it is 'full'.
void signal_convolution(Inference& at) {
    const Extent is_full = at.has(2) ? at.scalar(2) : static_cast<std::int64_t>(at.text("mode") == "full");
    Extents result;
    for (std::int64_t axis = 0; axis < at.rank(0); ++axis) {
        const Extent first = at.size(0, axis);
        const Extent second = at.size(1, axis);
        result.push_back(select(is_full, first + second - 1, maximum(first, second) - minimum(first, second) + 1));
    }
    at.set(result);
    at.multiply_adds = product(result) * minimum(product(at.shape(0)), product(at.shape(1)));
}

void pool(Inference& at) {
    const Window window = pooling_window_of(pooling_attributes(at.graph, at.node),
                                            [&](std::size_t setting) { return at.numbers(1 + setting); });
    const std::int64_t first = at.rank(0) - std::ssize(window.size);
    const Extents places = slide(at, window, part_of(at.shape(0), first), extents_of(window.size));
    at.set(joined(part_of(at.shape(0), 0, first), places));
}

}  // namespace

void add_neural(OpTable& all) {
    constexpr OpKind kKind = OpKind::Reduction;
    all.add("Softmax LogSoftmax DnnSoftmax", {kKind, softmax});
    all.add("SoftmaxWithBias", {kKind, broadcasts, {}, "x bias"});
    all.add("SoftmaxGrad DnnSoftmaxGrad", {kKind, broadcasts, {}, "gradient softmax"});
    all.add("CrossentropySoftmaxArgmax1HotWithBias", {kKind, labelled<0, 2>, {}, "x bias labels"});
    all.add("CrossentropySoftmax1HotWithBiasDx CrossentropyCategorical1HotGrad",
            {kKind, labelled<1, 2>, {}, "gradient probabilities labels"});
    all.add("CrossentropyCategorical1Hot", {kKind, labelled<0, 1>, {}, "probabilities labels"});
    all.add("AbstractBatchNormTrain DnnBatchNorm AbstractBatchNormInference DnnBatchNormInference",
            {kKind, batch_normalization<1>});
    all.add("AbstractBatchNormTrainGrad DnnBatchNormGrad", {kKind, batch_normalization<2>});
    all.add("Pool DnnPool DownsampleFactorMax", {kKind, pool, {}, "x window stride padding"});
    all.add("MaxPoolGrad DnnPoolGrad DownsampleFactorMaxGrad AveragePoolGrad", {kKind, infer_same_shape});

    constexpr OpKind kProducts = OpKind::LinearAlgebra;
    for (const std::string name : {"CorrMM", "Corr3dMM", "AbstractConv2d", "AbstractConv3d"}) {
        all.add(name, {kProducts, convolution, {}, "images filters"});
        all.add(name + "_gradInputs", {kProducts, gradient_by_images, {}, "filters gradient size"});
        all.add(name + "_gradWeights", {kProducts, gradient_by_filters, {}, "images gradient size"});
    }
    all.add("ConvOp", {kProducts, convolution, {}, "images filters"});
    all.add("DnnConv DnnConv3d", {kProducts, dnn_convolution<0, 1, 2>, {}, "images filters into settings alpha beta"});
    all.add("DnnConvGradW DnnConv3dGradW",
            {kProducts, dnn_convolution<0, 2, 1>, {}, "images gradient into settings alpha beta"});
    all.add("DnnConvGradI DnnConv3dGradI",
            {kProducts, dnn_convolution<2, 0, 1>, {}, "filters gradient into settings alpha beta"});
    all.add("DnnConvDesc DnnPoolDesc", {kProducts, [](Inference& at) { at.results[0].kind = TypeKind::Opaque; }});
    all.add("Convolve1d Convolve2d", {kProducts, signal_convolution, {}, "first second is_full"});
}

}  // namespace opscope::dialects::theano
