// The pages of PyTorch's documentation for the functions that ATen's ops stand for.
#include "dialects/manual.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "base/word_list.h"
#include "dialects/torch/ops.h"

namespace opscope::dialects::torch {
namespace {

constexpr std::string_view kPages = "https://docs.pytorch.org/docs/stable/generated/";

/// Ops that a module documents under their own names.
struct DocumentedOps {
    std::string_view module;
    std::string_view ops;
};

constexpr auto kDocumented = std::to_array<DocumentedOps>({
    {"torch.nn.functional.",
     "adaptive_avg_pool1d adaptive_avg_pool2d adaptive_avg_pool3d adaptive_max_pool1d adaptive_max_pool2d "
     "adaptive_max_pool3d alpha_dropout avg_pool1d avg_pool2d avg_pool3d batch_norm bilinear binary_cross_entropy "
     "binary_cross_entropy_with_logits celu conv1d conv2d conv3d conv_transpose1d conv_transpose2d conv_transpose3d "
     "cosine_similarity ctc_loss dropout elu embedding embedding_bag gelu glu group_norm hardshrink hardsigmoid "
     "hardswish hardtanh huber_loss instance_norm kl_div l1_loss layer_norm leaky_relu linear log_softmax max_pool1d "
     "max_pool2d max_pool3d max_unpool2d max_unpool3d mish mse_loss nll_loss one_hot pad pairwise_distance "
     "pixel_shuffle pixel_unshuffle prelu relu relu6 rms_norm rrelu scaled_dot_product_attention selu silu "
     "smooth_l1_loss softmax softplus softshrink threshold"},
    {"torch.",
     "abs acos acosh add addbmm addcdiv addcmul addmm addmv addr all amax amin aminmax angle any arange argmax argmin "
     "argsort argwhere as_strided asin asinh atan atan2 atanh baddbmm bernoulli bincount bitwise_and "
     "bitwise_left_shift bitwise_not bitwise_or bitwise_right_shift bitwise_xor block_diag bmm broadcast_tensors "
     "broadcast_to bucketize cat cdist ceil cholesky_solve chunk clamp clip clone complex concat concatenate conj "
     "copysign cos cosh count_nonzero cross cummax cummin cumprod cumsum diag diag_embed diagonal diagonal_scatter "
     "diff digamma div dot einsum empty empty_like empty_strided eq erf erfc erfinv exp exp2 expm1 eye flatten flip "
     "floor floor_divide fmax fmin fmod frac full full_like gather ge gt hann_window histc hstack hypot imag index_add "
     "index_copy index_select isclose isfinite isin isinf isnan istft kron kthvalue le lerp lgamma linspace log log10 "
     "log1p log2 logaddexp logcumsumexp logdet logical_and logical_not logical_or logical_xor logit logsumexp lt "
     "masked_select matmul max maximum mean median meshgrid min minimum mm moveaxis movedim mul multinomial mv "
     "nan_to_num narrow ne neg nonzero norm normal numel ones ones_like outer permute polar pow prod rand rand_like "
     "randint randn randn_like randperm real reciprocal remainder repeat_interleave reshape roll round rsqrt scatter "
     "scatter_add scatter_reduce searchsorted select select_scatter sigmoid sign sin sinh slice_scatter sort split "
     "sqrt square squeeze stack std std_mean stft sub sum swapaxes t take take_along_dim tan tanh tensor_split "
     "tensordot tile topk trace transpose tril triu true_divide trunc unbind unflatten unsqueeze var var_mean "
     "view_as_complex view_as_real vstack where xlogy zeros zeros_like"},
    {"torch.Tensor.",
     "contiguous detach expand expand_as index_fill index_put item masked_fill masked_scatter new_empty new_full "
     "new_ones new_zeros repeat reshape_as to type_as unfold view view_as"},
    {"torch.",
     "linalg_cholesky linalg_cholesky_ex linalg_cross linalg_det linalg_eigh linalg_inv linalg_inv_ex "
     "linalg_matrix_norm linalg_norm linalg_pinv linalg_qr linalg_slogdet linalg_solve "
     "linalg_solve_triangular linalg_svd linalg_vector_norm fft_fft fft_fft2 fft_fftn fft_ifft fft_ifft2 "
     "fft_ifftn fft_irfft fft_irfft2 fft_irfftn fft_rfft fft_rfft2 fft_rfftn"},
});

/// Ops that users reach through a function of another name.
constexpr auto kRenamed = std::to_array<DocumentedOps>({
    {"torch.nn.functional.softmax", "_softmax _safe_softmax"},
    {"torch.nn.functional.log_softmax", "_log_softmax"},
    {"torch.nn.functional.layer_norm", "native_layer_norm"},
    {"torch.nn.functional.group_norm", "native_group_norm"},
    {"torch.nn.functional.batch_norm",
     "native_batch_norm _native_batch_norm_legit _native_batch_norm_legit_no_training"},
    {"torch.nn.functional.dropout", "native_dropout"},
    {"torch.nn.functional.max_pool2d", "max_pool2d_with_indices"},
    {"torch.nn.functional.adaptive_avg_pool2d", "_adaptive_avg_pool2d"},
    {"torch.nn.functional.pad",
     "constant_pad_nd reflection_pad1d reflection_pad2d replication_pad1d replication_pad2d"},
    {"torch.nn.functional.interpolate",
     "upsample_bicubic2d upsample_bilinear2d upsample_linear1d upsample_nearest1d "
     "upsample_nearest2d upsample_nearest3d upsample_trilinear3d"},
    {"torch.nn.functional.grid_sample", "grid_sampler grid_sampler_2d grid_sampler_3d"},
    {"torch.nn.functional.cross_entropy", "cross_entropy_loss"},
    {"torch.nn.functional.unfold", "im2col"},
    {"torch.nn.functional.fold", "col2im"},
    {"torch.nn.LSTM", "lstm"},
    {"torch.nn.GRU", "gru"},
    {"torch.clamp", "clamp_min clamp_max"},
    {"torch.split", "split_with_sizes"},
    {"torch.Tensor.to", "_to_copy"},
    {"torch.Tensor.view", "_unsafe_view"},
    {"torch.Tensor.size", "sym_size"},
    {"torch.Tensor.copy_", "copy"},
    {"torch.Tensor.fill_", "fill"},
});

/// Empty for an op that no page describes.
std::string function_of(const std::string& op) {
    const auto holds_op = [&](const DocumentedOps& entry) { return among(op, entry.ops); };
    if (const auto* entry = std::ranges::find_if(kDocumented, holds_op); entry != kDocumented.end()) {
        return std::string(entry->module) + replace_all(replace_all(op, "linalg_", "linalg."), "fft_", "fft.");
    }
    const auto* entry = std::ranges::find_if(kRenamed, holds_op);
    return entry != kRenamed.end() ? std::string(entry->module) : "";
}

std::optional<ManualPage> page_of(const OpDefinition& definition, const Node& /*node*/) {
    const std::string function = definition.name.empty() ? "" : function_of(definition.name);
    if (function.empty()) {
        return std::nullopt;
    }
    return ManualPage{function, std::string(kPages) + function + ".html"};
}

std::string argument_in_words(std::string_view name, const Attribute& value) {
    return name == "end" && value == Attribute(INT64_MAX) ? "the end of the axis" : to_string(value);
}

void name_by_schema(const Node& node, std::vector<std::string>& names) {
    const Schema* schema = find_schema(node.op);
    if (schema == nullptr) {
        return;
    }
    for (const Formal& formal : schema->arguments) {
        const Positions at = positions_of(*schema, node, formal.name);
        for (std::size_t position = at.first; position < std::min(at.first + at.count, names.size()); ++position) {
            names[position] = formal.name;
        }
    }
    std::fill(names.end() - static_cast<std::ptrdiff_t>(alias_count(node)), names.end(), "alias");
}

bool is_made_by_reader(const Node& node, std::string_view attribute_name) {
    const Schema* schema = find_schema(node.op);
    const auto counts_list = [&](const Formal& formal) {
        return formal.kind == Formal::Kind::TensorList && formal.name == attribute_name;
    };
    return schema != nullptr && (attribute_name == kAliases || std::ranges::any_of(schema->arguments, counts_list));
}

}  // namespace

constinit const Manual kManual{.page = page_of,
                               .attribute_text = argument_in_words,
                               .name_inputs = name_by_schema,
                               .is_internal = is_made_by_reader};

}  // namespace opscope::dialects::torch
