// The multiply-adds of products, convolutions, attention and recurrent layers.
#include "base/text.h"
#include "dialects/shapes/einsum.h"
#include "dialects/torch/ops.h"

namespace opscope::dialects::torch {
namespace {

/// Each result sums over the last axis of that input.
template <std::size_t Left>
void matrix_cost(Inference& at) {
    at.multiply_adds = product(at.recorded_shape()) * at.shape(Left).at(front_axis(-1, at.rank(Left)));
}

void outer_cost(Inference& at) {
    at.multiply_adds = product(at.recorded_shape());
}

/// The filters of a transposed convolution are laid out by input channel, and each input element meets them.
void convolution_cost(Inference& at) {
    const bool is_transposed = at.attributes.flag("transposed") || contains(at.definition.name, "transpose");
    const Extent places = product(is_transposed ? at.shape(0) : at.recorded_shape());
    at.multiply_adds = places * product(part_of(at.shape(1), 1));
}

void attention_cost(Inference& at) {
    const Extent scores = product(part_of(at.recorded_shape(), 0, -1)) * at.size(1, -2);
    at.multiply_adds = scores * (at.size(0, -1) + at.size(2, -1));
}

/// Every matrix among the weights meets one vector for each sample and step.
void recurrent_cost(Inference& at) {
    const Positions state = positions_of(*find_schema(at.node.op), at.node, "hx");
    Extent weights = 0;
    for (std::size_t input = state.first + state.count; input < at.input_count(); ++input) {
        if (at.has(input) && at.rank(input) == 2) {
            weights = weights + product(at.shape(input));
        }
    }
    at.multiply_adds = product(part_of(at.shape(0), 0, -1)) * weights;
}

/// The file gives the shape. The rule would find it anew, and take an open axis not to broadcast.
void einsum_cost(Inference& at) {
    infer_einsum(at);
    at.results[0].shape.reset();
}

}  // namespace

void add_products(OpTable& all) {
    constexpr OpKind kKind = OpKind::LinearAlgebra;
    all.add(
        "linear matmul linalg_matmul mm bmm mv dot inner _int_mm _scaled_mm _grouped_mm "
        "transformers.grouped_mm_fallback.default",
        {kKind, matrix_cost<0>});
    all.add("addmm baddbmm addmv", {kKind, matrix_cost<1>});
    all.amend("transformers.grouped_mm_fallback.default", [](OpDefinition& op) { op.title = "grouped_mm"; });
    all.add("outer", {kKind, outer_cost});
    all.add("conv1d conv2d conv3d conv_transpose1d conv_transpose2d conv_transpose3d convolution _convolution",
            {kKind, convolution_cost});
    all.amend("convolution", [](OpDefinition& op) {
        op.entry_defaults = {{"stride", 1}, {"dilation", 1}, {"padding", 0}, {"output_padding", 0}};
    });
    all.add(
        "scaled_dot_product_attention _scaled_dot_product_flash_attention _scaled_dot_product_flash_attention_for_cpu "
        "_scaled_dot_product_efficient_attention _scaled_dot_product_cudnn_attention",
        {kKind, attention_cost});
    all.add("lstm gru rnn_tanh rnn_relu lstm_cell gru_cell rnn_tanh_cell rnn_relu_cell", {kKind, recurrent_cost});
    all.add("einsum", {kKind, einsum_cost});
    // With no rule, their cost is unknown and not zero.
    all.add(
        "addbmm bilinear _trilinear tensordot chain_matmul conv_tbc cdist _cdist_forward pdist _pdist_forward "
        "_native_multi_head_attention _transformer_encoder_layer_fwd _weight_int4pack_mm _weight_int8pack_mm "
        "cudnn_convolution _cudnn_rnn",
        {kKind});
}

}  // namespace opscope::dialects::torch
