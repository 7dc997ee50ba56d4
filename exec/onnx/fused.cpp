// The fused ops that ONNX Runtime's optimisers write.
#include "exec/onnx/activations.h"
#include "exec/onnx/attention.h"
#include "exec/onnx/families.h"
#include "exec/onnx/layers.h"
#include "exec/onnx/quantization.h"
#include "exec/ops/indexing.h"
#include "exec/ops/matmul.h"

namespace opscope::exec::onnx {
namespace {

Slot biased_gelu(const Lowering& n) {
    Slots inputs = n.inputs;
    std::erase(inputs, Slot());
    n.in(0);
    return map_wide(n.b, inputs,
                    [&](const Scalars& v) { return gelu(v.size() > 1 ? v[0] + v[1] : v[0], n.node.op == "FastGelu"); });
}

Slot fused_activation(const Lowering& n, Slot x) {
    const std::string name = n.attributes.text("activation");
    Reals parameters = reals(n, "activation_params");
    if (name == "Clip") {
        parameters = part(parameters, 0, 2);
        return map_wide(n.b, {x}, [&](const Scalars& v) { return clamp(v[0], parameters[0], parameters[1]); });
    }
    Activation activation = activation_named(name.empty() ? "Affine" : name);
    activation.alpha = n.attributes.real("activation_alpha", parameters.empty() ? activation.alpha : parameters[0]);
    activation.beta = n.attributes.real("activation_beta", parameters.size() < 2 ? activation.beta : parameters[1]);
    return map_wide(n.b, {x}, [&](const Scalars& v) { return activation(v[0]); });
}

Slot fused_matmul(const Lowering& n) {
    const auto operand = [&](std::size_t input, const std::string& letter) {
        const Slot x = n.attributes.flag("transBatch" + letter) ? move_axis(n.b, n.in(input), 0, -2) : n.in(input);
        return n.attributes.flag("trans" + letter) ? move_axis(n.b, x, -1, -2) : x;
    };
    return matmul(n.b, operand(0, "A"), operand(1, "B"), n.b.number(DType::Float64, n.attributes.real("alpha", 1)));
}

Slots skip_layer_normalization(const Lowering& n) {
    const bool centre = n.node.op == "SkipLayerNormalization";
    const Slot sum = add_optional(n.b, add_optional(n.b, n.in(0), n.in(1)), n.optional(centre ? 4 : 3));
    return layer_normalize(n.b, sum, n.in(2), centre ? n.optional(3) : Slot(), -1, n.attributes.real("epsilon", 1e-12),
                           centre) +
           Slots{sum};
}

/// `table` gives the rows of one of the inputs 2 to 4, or without rows the whole of input 5 or 6.
Slots normalized_embeddings(const Lowering& n, Slot given_positions,
                            const std::function<Slot(std::size_t input, Slot rows)>& table) {
    Builder& b = n.b;
    const Slot positions = given_positions ? given_positions : positions_along(b, n.in(0), 1);
    const Slot words = table(2, n.in(0));
    Slot sum = add_optional(b, words, table(3, positions));
    sum = add_optional(b, sum, n.optional(1) ? table(4, n.in(1)) : Slot());
    const Slot lengths = n.optional(7) ? fold(b, ScalarOp::Add, n.in(7), Integers{1}, false)
                                       : zeros(b, DType::Int32, {dimension(b, n.in(0), 0)});
    const Slots affine{table(5, {}), table(6, {})};
    return {layer_normalize(b, sum, affine[0], affine[1], -1, n.attributes.real("epsilon", 1e-12))[0], lengths, sum};
}

Slot rows_of_input(const Lowering& n, std::size_t input, Slot rows) {
    return rows ? take(n.b, n.in(input), rows, 0) : n.in(input);
}

Slots embed_layer_normalization(const Lowering& n) {
    return normalized_embeddings(n, n.optional(8),
                                 [&](std::size_t input, Slot rows) { return rows_of_input(n, input, rows); });
}

/// The five scales follow the mask, and the five zero points follow them.
Slots quantized_embed_layer_normalization(const Lowering& n) {
    return normalized_embeddings(n, {}, [&](std::size_t input, Slot rows) {
        return real_values(n.b, {rows_of_input(n, input, rows), n.in(input + 6), n.optional(input + 11)});
    });
}

/// Turns any form of a key padding mask into a limit, such that a key is hidden unless its position is below it.
Slot key_limits(Builder& b, Slot mask, Slot scores) {
    const Slot shaped = reshape_by(b, {mask, scores}, [](Call& call) {
        const Tensor& given = call.in(0);
        const std::int64_t batch = call.in(1).dim(0);
        if (given.rank() > 3 || given.dim(0) != batch) {
            fail("there is no kernel for a mask of shape {}", to_string(given.shape()));
        }
        return Dims{batch} + Dims::filled(4 - given.rank(), 1) + given.shape().part(1, given.rank());
    });
    const Slot unit = compute_shape(b, {mask, scores}, {Use::Shape},
                                    [](Call& call) { return Dims{call.in(0).rank() == 1 ? 1 : call.in(1).dim(3)}; });
    return map(b, ScalarOp::Mul, {shaped, unit});
}

/// The weights that mix the values, given the optional padding mask and bias.
Slot masked_weights(const Lowering& n, Slot scores, Slot mask, Slot bias) {
    Builder& b = n.b;
    scores = add_optional(b, scores, bias);
    if (mask) {
        const double penalty = n.attributes.real("mask_filter_value", -10000);
        scores = map(b, {scores, positions_along(b, scores, 3), key_limits(b, mask, scores)},
                     [penalty](const Scalars& v) { return select(v[1] < v[2], v[0], v[0] + penalty); });
    }
    if (n.attributes.flag("unidirectional")) {
        scores = map(b, {scores, key_distances(b, scores), dimension(b, scores, 3), dimension(b, scores, 2)},
                     [](const Scalars& v) { return select(v[1] <= v[2] - v[3], v[0], v[0].like(-kInfinity)); });
    }
    return softmax(b, scores, Integers{-1});
}

/// `product` holds the queries, the keys and the values side by side, without their bias. The others are optional.
Slots attend_to_projection(const Lowering& n, Slot product, Slot mask, Slot pasts, Slot score_bias) {
    Builder& b = n.b;
    if (n.attributes.flag("do_rotary") || n.attributes.flag("past_present_share_buffer")) {
        fail("there is no kernel for do_rotary or past_present_share_buffer");
    }
    const Slot projected = add_optional(b, product, n.optional(2));
    const Slot sizes = attribute_or_input(n, "qkv_hidden_sizes", kNone);
    Slots parts = sizes ? split(b, projected, b.integer(2), sizes, 3) : split_evenly(b, projected, 2, 3);
    for (std::int64_t at = 0; at < 3; ++at) {
        parts[at] = split_heads(b, parts[at], n.attributes.integer("num_heads", 0));
        if (at > 0 && pasts) {
            const Slot past = cast(b, take(b, pasts, b.integer(at - 1), 0), b.dtype(projected));
            parts[at] = concatenate(b, {past, parts[at]}, b.integer(2));
        }
    }
    const Slot weights = masked_weights(n, attention_scores(n, parts[0], parts[1]), mask, score_bias);
    return {merge_heads(b, attend(b, weights, parts[2]), n.in(0)), stack(b, part(parts, 1), b.dtype(projected))};
}

Slots packed_attention(const Lowering& n) {
    return attend_to_projection(n, matmul(n.b, n.in(0), n.in(1)), n.optional(3), n.optional(4), n.optional(5));
}

Slots quantized_attention(const Lowering& n) {
    const Slot product = real_product(n.b, {n.in(0), n.in(3), n.optional(6)}, {n.in(1), n.in(4), n.optional(7)});
    return cast(n.b, attend_to_projection(n, product, n.optional(5), n.optional(8), {}), n.b.dtype(n.in(2)));
}

Slots multi_head_attention(const Lowering& n) {
    Builder& b = n.b;
    refuse_inputs(n, {8, 9});
    const Slots biases = n.optional(3) ? split_evenly(b, n.in(3), 0, 3) : Slots(3);
    Slots parts;
    for (std::size_t at = 0; at < 3; ++at) {
        parts.push_back(split_heads(b, add_optional(b, n.in(at), biases[at]), n.attributes.integer("num_heads", 0)));
        if (at > 0 && n.optional(5 + at)) {
            parts[at] = concatenate(b, {cast(b, n.in(5 + at), b.dtype(parts[at])), parts[at]}, b.integer(2));
        }
    }
    const Slot weights = masked_weights(n, attention_scores(n, parts[0], parts[1]), n.optional(4), n.optional(5));
    return {merge_heads(b, attend(b, weights, parts[2]), n.in(0)), parts[1], parts[2]};
}

}  // namespace

void add_fused(Converters& all) {
    all.add("com.microsoft.Gelu com.microsoft.BiasGelu com.microsoft.FastGelu", biased_gelu);
    all.add("com.microsoft.QuickGelu", [](const Lowering& n) {
        return map_wide(n.b, {n.in(0)},
                        [&](const Scalars& v) { return v[0] * sigmoid(v[0] * n.attributes.real("alpha", 1.702)); });
    });
    all.add("com.microsoft.FusedConv", [](const Lowering& n) {
        return fused_activation(n, add_optional(n.b, convolution(n, n.in(0), n.in(1), n.optional(2)), n.optional(3)));
    });
    all.add("com.microsoft.FusedGemm",
            [](const Lowering& n) { return fused_activation(n, general_product(n, n.in(0), n.in(1), n.optional(2))); });
    all.add("com.microsoft.FusedMatMul", fused_matmul);
    all.add("com.microsoft.SkipLayerNormalization com.microsoft.SkipSimplifiedLayerNormalization",
            skip_layer_normalization);
    all.add("com.microsoft.EmbedLayerNormalization", embed_layer_normalization);
    all.add("com.microsoft.QEmbedLayerNormalization", quantized_embed_layer_normalization);
    all.add("com.microsoft.Attention", packed_attention);
    all.add("com.microsoft.QAttention", quantized_attention);
    all.add("com.microsoft.MultiHeadAttention", multi_head_attention);
}

}  // namespace opscope::exec::onnx
