// Reductions, losses and normalisations.
#include "dialects/onnx/ops.h"

namespace opscope::dialects::onnx {
namespace {

void reduce(Inference& at) {
    const bool keeps_axes = at.integer("keepdims") != 0;
    if (keeps_axes) {
        at.set(unknown_extents(at.rank(0)));
    }
    Integers axes = at.numbers("axes", 1).value_or(Integers());
    if (axes.empty() && !at.attributes.flag("noop_with_empty_axes")) {
        if (!keeps_axes) {
            at.set({});
        }
        axes = first_axes(at.rank(0));
    }
    at.set(reduced(at.shape(0), axes, keeps_axes));
}

void reduce_product(Inference& at) {
    reduce(at);
    if (at.fact(0).contents && at.fact(0).dtype == DType::Int64 &&
        product(at.results[0].shape.value_or(Extents{0})).is(1)) {
        at.results[0].contents = Extents{product(*at.fact(0).contents)};
    }
}

void find_extreme(Inference& at) {
    at.set(reduced(at.shape(0), {at.integer("axis")}, at.integer("keepdims") != 0));
}

void loss(Inference& at) {
    if (at.text("reduction") == "none") {
        at.results[0].shape = at.fact(1).shape;
    } else {
        at.set({});
    }
    at.set(at.shape(0), 1);
    at.indexes(at.fact(1), at.size(0, 1));
    at.same(reduced(at.shape(0), {1}, false), at.shape(1), "the sizes of the scores and of the labels");
}

/// Before opset 13 these flattened all axes from `axis` on into one.
std::string softmax_variant(const Graph& graph, const Node& node) {
    constexpr int kFirstAlongOneAxis = 13;
    if (node.opset >= kFirstAlongOneAxis || node.inputs.empty() || node.inputs[0] == kNone) {
        return "";
    }
    const Attribute* given = node.attributes.find("axis");
    const std::int64_t axis = given != nullptr && given->is_integer() ? given->as_integer() : 1;
    const bool is_last = axis == -1 || axis == graph.values[node.inputs[0]].type.rank() - 1;
    return is_last ? "" : "over that axis and all after it";
}

/// The inputs from `first` up to `end` have one element for each channel.
void match_channels(Inference& at, std::size_t first, std::size_t end) {
    for (std::size_t input = first; input < end && at.rank(0) > 1 && at.rank(input) == 1; ++input) {
        at.same(at.size(0, 1), at.size(input, 0), "the numbers of channels");
    }
}

void batch_normalization(Inference& at) {
    infer_same_shape(at);
    for (std::size_t output = 1; output < at.results.size(); ++output) {
        at.results[output] = type_only(at.fact(3));
    }
    match_channels(at, 1, 5);
}

void instance_normalization(Inference& at) {
    infer_same_shape(at);
    match_channels(at, 1, 3);
}

/// The other results are statistics, with size 1 along the axes that are normalised.
void layer_normalization(Inference& at) {
    infer_same_shape(at);
    for (std::size_t output = 1; output < at.results.size(); ++output) {
        at.set_dtype(dtype_from_onnx(at.integer("stash_type")), output);
    }
    Extents statistics = part_of(at.shape(0), 0, at.integer("axis"));
    statistics.resize(at.shape(0).size(), 1);
    at.set(statistics, 1);
    at.set(statistics, 2);
    broadcast_inputs(at);
}

void skip_layer_normalization(Inference& at) {
    at.set_dtype(DType::Float32, 1);
    at.set_dtype(DType::Float32, 2);
    at.set_all(joined(part_of(at.shape(0), 0, -1), {1}));
    at.set(at.shape(0));
    at.set(at.shape(0), 3);
    broadcast_inputs(at);
}

/// Inputs: ids and segments, then the tables of words, positions and segments.
void embed_layer_normalization(Inference& at) {
    const Extents hidden{at.size(0, 0), at.size(0, 1), at.size(2, 1)};
    at.set_all(hidden);
    at.set({hidden[0]}, 1);
    at.indexes(at.fact(0), at.size(2, 0));
    at.require({Constraint::Kind::AtLeast, at.size(3, 0), hidden[1]});
    if (at.has(1)) {
        at.indexes(at.fact(1), at.size(4, 0));
        at.same(at.shape(0), at.shape(1), "the sizes of the ids and of the segments");
    }
}

}  // namespace

void add_reductions(OpTable& all) {
    constexpr OpKind kKind = OpKind::Reduction;
    all.add("ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceSum ReduceSumSquare",
            {kKind, reduce});
    all.add("ReduceProd", {kKind, reduce_product});
    all.add("ArgMax ArgMin", {kKind, find_extreme, Trait::AxisOfInput});
    all.add("NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss", {kKind, loss});
    all.add("Softmax LogSoftmax Hardmax",
            {.kind = kKind, .infer = infer_same_shape, .traits = Trait::AxisOfInput, .variant = softmax_variant});
    all.add("LpNormalization LogCumSumExp com.microsoft.QLinearSoftmax com.microsoft.BiasSoftmax",
            {kKind, infer_same_shape, Trait::AxisOfInput});
    all.add("CumSum CumProd LRN MeanVarianceNormalization GroupNormalization com.microsoft.GroupNorm",
            {kKind, infer_same_shape});
    all.amend("GroupNormalization", [](OpDefinition& op) {
        op.variant = [](const Graph&, const Node& node) -> std::string {
            return node.opset < 21 ? "with a scale for each group" : "";
        };
    });
    all.add("BatchNormalization", {kKind, batch_normalization});
    all.add("InstanceNormalization", {kKind, instance_normalization});
    all.add("LayerNormalization RMSNormalization SimplifiedLayerNormalization",
            {kKind, layer_normalization, Trait::AxisOfInput});
    all.add("com.microsoft.SkipLayerNormalization com.microsoft.SkipSimplifiedLayerNormalization",
            {kKind, skip_layer_normalization});
    all.add("com.microsoft.EmbedLayerNormalization com.microsoft.QEmbedLayerNormalization",
            {kKind, embed_layer_normalization});
}

}  // namespace opscope::dialects::onnx
