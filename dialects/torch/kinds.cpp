// The kinds and traits of the ops whose schemas do not tell them.
#include "dialects/torch/ops.h"

namespace opscope::dialects::torch {
namespace {

/// Lets the indices that an input holds be followed to the table that they index.
void keep_source(Inference& at) {
    at.results[0].source = at.fact(0).source;
}

void look_up_rows(Inference& at) {
    at.indexes(at.fact(1), at.size(0, 0));
}

void add_infix(OpTable& all, std::string_view names, const Infix& infix, const Traits& traits = {}) {
    all.add(names, {.kind = OpKind::Elementwise, .traits = traits, .formula = formula_of, .infix = infix});
}

void add_elementwise(OpTable& all) {
    add_infix(all, "add", {"+", 1, "plus"});
    add_infix(all, "sub subtract", {"-", 1, "minus"});
    add_infix(all, "mul multiply", {"*", 2, "times"}, Trait::Commutes);
    add_infix(all, "div divide true_divide", {"/", 2, "divided by"});
    add_infix(all, "floor_divide", {"//", 2, "divided by"});
    add_infix(all, "pow", {"**", 3, "to the power of"});
    add_infix(all, "eq", {"=="}, Trait::Commutes);
    add_infix(all, "ne", {"!="}, Trait::Commutes);
    add_infix(all, "lt", {"<"});
    add_infix(all, "le", {"<="});
    add_infix(all, "gt", {">"});
    add_infix(all, "ge", {">="});
    add_infix(all, "__and__ bitwise_and", {"&"}, Trait::Commutes);
    add_infix(all, "__or__ bitwise_or", {"|"}, Trait::Commutes);
    add_infix(all, "__xor__ bitwise_xor", {"^"}, Trait::Commutes);
    all.add(
        "where masked_fill relu relu6 hardtanh clamp clip clamp_min clamp_max maximum minimum neg abs floor ceil trunc "
        "tril triu copy fill zero",
        {OpKind::Elementwise, nullptr, Trait::Exact});
    all.add("hardswish hardsigmoid prelu glu log_sigmoid rsub isclose", {OpKind::Elementwise});
}

void add_layout(OpTable& all) {
    all.add("alias detach lift_fresh lift_fresh_copy contiguous clone resolve_conj resolve_neg",
            {OpKind::Shape, keep_source, {Trait::Relabels, Trait::Bookkeeping}});
    all.add("to _to_copy type_as prims.convert_element_type prims.device_put", {OpKind::Shape, keep_source});
    all.add("view _unsafe_view reshape flatten squeeze unsqueeze expand transpose permute t",
            {OpKind::Shape, keep_source});
    all.add(
        "cat concat concatenate stack hstack vstack repeat tile flip roll pad constant_pad_nd reflection_pad1d "
        "reflection_pad2d reflection_pad3d replication_pad1d replication_pad2d replication_pad3d pixel_shuffle "
        "pixel_unshuffle channel_shuffle im2col col2im meshgrid broadcast_tensors unsafe_split unsafe_chunk",
        {OpKind::Shape});
    all.add("sym_size sym_numel", {OpKind::Shape, nullptr, {Trait::GivesShape, Trait::IgnoresData}});
    all.add("item _local_scalar_dense is_nonzero", {OpKind::Transfer});
    all.add("_assert_tensor_metadata _assert_scalar _assert_async sym_constrain_range sym_constrain_range_for_size",
            {OpKind::Control, nullptr, {Trait::Bookkeeping, Trait::IgnoresData}});
}

void add_indexing(OpTable& all) {
    all.add("select slice narrow", {OpKind::Indexing, keep_source, Trait::Picks});
    all.add("embedding", {OpKind::Indexing, look_up_rows, Trait::Picks});
    all.add("index _unsafe_index index_select gather take take_along_dim masked_select",
            {OpKind::Indexing, nullptr, Trait::Picks});
    all.add(
        "index_put index_add index_copy index_fill scatter scatter_add scatter_reduce select_scatter slice_scatter "
        "diagonal_scatter histc isin "
        "masked_scatter nonzero nonzero_numpy argwhere one_hot repeat_interleave sort argsort topk bincount _unique "
        "_unique2 unique_dim unique_consecutive searchsorted bucketize embedding_bag _embedding_bag "
        "_embedding_bag_forward_only grid_sampler "
        "grid_sampler_2d upsample_nearest1d upsample_nearest2d upsample_nearest3d _upsample_nearest_exact1d "
        "_upsample_nearest_exact2d _upsample_nearest_exact3d upsample_linear1d upsample_bilinear2d "
        "upsample_trilinear3d upsample_bicubic2d _upsample_bilinear2d_aa _upsample_bicubic2d_aa",
        {OpKind::Indexing});
}

/// Core ATen has inner names for what users call by these.
void add_titles(OpTable& all) {
    constexpr std::pair<std::string_view, std::string_view> kTitles[] = {
        {"native_batch_norm _native_batch_norm_legit _native_batch_norm_legit_no_training "
         "_native_batch_norm_legit_functional",
         "batch_norm"},
        {"native_layer_norm", "layer_norm"},
        {"native_group_norm", "group_norm"},
        {"_softmax _safe_softmax", "softmax"},
        {"_log_softmax", "log_softmax"},
        {"_to_copy", "to"},
        {"_local_scalar_dense", "item"}};
    for (const auto& entry : kTitles) {
        all.amend(entry.first, [&](OpDefinition& op) { op.title = entry.second; });
    }
}

}  // namespace

void add_kinds(OpTable& all) {
    add_elementwise(all);
    add_layout(all);
    add_indexing(all);
    all.add("zeros ones full empty empty_strided empty_permuted scalar_tensor arange linspace eye",
            {OpKind::Allocation});
    all.add("zeros_like ones_like full_like empty_like new_zeros new_ones new_full new_empty",
            {OpKind::Allocation, nullptr, Trait::IgnoresData});
    all.add("softmax _softmax _safe_softmax log_softmax _log_softmax", {OpKind::Reduction, nullptr, Trait::Softmax});
    all.add(
        "cross_entropy_loss nll_loss_nd mse_loss l1_loss max min equal allclose cumsum cumprod diff linalg_vector_norm "
        "linalg_norm layer_norm native_layer_norm "
        "rms_norm group_norm native_group_norm instance_norm batch_norm native_batch_norm _native_batch_norm_legit "
        "_native_batch_norm_legit_no_training _native_batch_norm_legit_functional _weight_norm max_pool1d max_pool2d "
        "max_pool3d max_pool1d_with_indices max_pool2d_with_indices max_pool3d_with_indices avg_pool1d avg_pool2d "
        "avg_pool3d adaptive_avg_pool1d adaptive_avg_pool2d adaptive_avg_pool3d _adaptive_avg_pool2d "
        "_adaptive_avg_pool3d adaptive_max_pool1d adaptive_max_pool2d adaptive_max_pool3d",
        {OpKind::Reduction});
    add_titles(all);
}

}  // namespace opscope::dialects::torch
