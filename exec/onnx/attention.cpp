// The standard's attention ops.
#include "exec/onnx/attention.h"

#include "exec/onnx/families.h"
#include "exec/ops/control.h"
#include "exec/ops/indexing.h"
#include "exec/ops/matmul.h"

namespace opscope::exec::onnx {
namespace {

/// (batch, heads, length, size) with the heads that share a head of `shared` below each other, as one taller matrix.
Slot stack_groups(Builder& b, Slot x, Slot shared) {
    return reshape_by(b, {x, shared}, [](Call& call) {
        const Tensor& heads = call.in(0);
        require_shape(heads, {-1, -1, -1, -1}, "the queries");
        require_shape(call.in(1), {-1, -1, -1, -1}, "the keys and the values");
        const std::int64_t groups = call.in(1).dim(1);
        if (groups == 0 || heads.dim(1) % groups != 0) {
            fail("{} heads of queries cannot share {} heads of keys", heads.dim(1), groups);
        }
        return Dims{heads.dim(0), groups, heads.dim(1) / groups * heads.dim(2), heads.dim(3)};
    });
}

/// The product of each head of x with its head of `shared`, which is not copied for each.
Slot grouped_product(Builder& b, Slot x, Slot shared, Slot factor = {}) {
    return reshape_by(b, {matmul(b, stack_groups(b, x, shared), shared, factor), x}, [](Call& call) {
        return Dims{call.in(0).dim(0), call.in(1).dim(1), call.in(1).dim(2), call.in(0).dim(3)};
    });
}

Slot scale_of(const Lowering& n, Slot queries) {
    if (const double given = n.attributes.real("scale", 0); given != 0) {
        return n.b.number(DType::Float64, given);
    }
    return map(n.b, {dimension(n.b, queries, -1)}, [](const Scalars& v) { return 1 / square_root(v[0]); });
}

Slot mask_out(Builder& b, Slot scores, const Slots& inputs, const Formula& allowed) {
    return map(b, Slots{scores} + inputs,
               [&](const Scalars& v) { return select(allowed(part(v, 1)), v[0], v[0].like(-kInfinity)); });
}

/// A mask may be shorter than the keys, and then hides the rest.
Slot apply_mask(Builder& b, Slot scores, Slot mask) {
    const DType work = b.dtype(scores);
    const Slot bias = map(b, {mask, b.number(work, -kInfinity)}, [&](const Scalars& v) {
        return v[0].dtype() == DType::Bool ? select(v[0], v[1].like(0), v[1]) : v[0].to(work);
    });
    const Slot missing = compute_shape(b, {bias, scores}, {Use::Shape}, [](Call& call) {
        Dims shape = call.in(0).shape();
        const std::int64_t keys = call.in(0).dim(-1);
        shape[shape.size() - 1] = call.in(1).dim(-1) - keys;
        return shape;
    });
    const Slot whole = concatenate(b, {bias, full(b, b.number(work, -kInfinity), {missing})}, b.integer(-1));
    return map(b, ScalarOp::Add, {scores, whole});
}

Slot apply_masks(const Lowering& n, Slot scores) {
    Builder& b = n.b;
    scores = n.optional(3) ? apply_mask(b, scores, n.in(3)) : scores;
    Slot offset = n.optional(4) ? dimension(b, n.in(4), 2) : b.integer(0);
    if (n.optional(6)) {
        const Slot lengths = align(b, n.in(6), scores, 0);
        scores =
            mask_out(b, scores, {positions_along(b, scores, 3), lengths}, [](const Scalars& v) { return v[0] < v[1]; });
        offset = map(b, ScalarOp::Sub, {lengths, dimension(b, scores, 2)});
    }
    const std::int64_t behind = n.attributes.integer("left_window_size", -1);
    const std::int64_t ahead = n.attributes.flag("is_causal") ? 0 : n.attributes.integer("right_window_size", -1);
    if (ahead >= 0) {
        scores = mask_out(b, scores, {key_distances(b, scores), offset, b.integer(ahead)},
                          [](const Scalars& v) { return v[0] - v[1] <= v[2]; });
    }
    if (behind >= 0) {
        scores = mask_out(b, scores, {key_distances(b, scores), offset, b.integer(behind)},
                          [](const Scalars& v) { return v[1] - v[0] <= v[2]; });
    }
    return scores;
}

Slots attention(const Lowering& n) {
    Builder& b = n.b;
    const auto with_past = [&](std::size_t input, std::size_t past) {
        const Slot heads = split_heads(b, n.in(input), n.attributes.integer("kv_num_heads", 0));
        return n.optional(past) ? concatenate(b, {cast(b, n.in(past), b.dtype(heads)), heads}, b.integer(2)) : heads;
    };
    const Slot keys = with_past(1, 4);
    const Slot values = with_past(2, 5);
    Slots stages{attention_scores(n, split_heads(b, n.in(0), n.attributes.integer("q_num_heads", 0)), keys)};
    stages.push_back(soft_capped(n, stages[0]));
    stages.push_back(apply_masks(n, stages[1]));
    stages.push_back(softmax(b, stages[2], Integers{-1}));
    if (stages[2] != stages[1]) {  // a query that may see no key gives zeros
        stages[3] = map(b, {stages[3], fold(b, ScalarOp::Max, stages[2], Integers{-1})}, [](const Scalars& v) {
            return select(equal(v[1], v[1].like(-kInfinity)), v[0].like(0), v[0]);
        });
    }
    const DType dtype = b.dtype(n.in(0));
    const auto shown = static_cast<std::size_t>(n.attributes.integer("qk_matmul_output_mode", 0));
    return {cast(b, merge_heads(b, attend(b, stages[3], values), n.in(0)), dtype), keys, values,
            cast(b, nth(stages, shown), dtype)};
}

Slot flex_attention(const Lowering& n) {
    Builder& b = n.b;
    const auto modified = [&](std::string_view name, Slot x) {
        const auto body = std::ranges::find(n.node.bodies, name, &Body::name);
        return body == n.node.bodies.end() ? x : nth(n.inline_body(body - n.node.bodies.begin(), {x}), 0);
    };
    const Slot scores = modified("score_mod", attention_scores(n, n.in(0), n.in(1)));
    return cast(b, attend(b, modified("prob_mod", softmax(b, scores, Integers{-1})), n.in(2)), b.dtype(n.in(0)));
}

/// Each head keeps a matrix from keys to values, which every step decays, corrects and then reads.
Slots linear_attention(const Lowering& n) {
    Builder& b = n.b;
    const int rule = choice(n, "update_rule", "gated_delta gated delta linear");
    if (n.attributes.integer("v_num_heads", 0) != 0) {
        fail("there is no kernel for v_num_heads");
    }
    const std::int64_t heads = n.attributes.integer("kv_num_heads", 0);
    const auto prepared = [&](std::size_t input, std::int64_t count) {
        return split_heads(b, widen(b, n.in(input)), count);
    };
    const Slot queries = prepared(0, n.attributes.integer("q_num_heads", 0));
    const Slot keys = prepared(1, heads);
    const Slot values = prepared(2, heads);
    const Slot decay = rule <= 1 ? prepared(4, heads) : Slot();
    const Slot rates = rule % 2 == 0 ? expand_dims(b, transpose(b, n.in(5), {0, 2, 1}), {3}) : Slot();
    const Slot scale = scale_of(n, queries);
    const Slot first =
        n.optional(3)
            ? cast(b, n.in(3), b.dtype(keys))
            : zeros(b, b.dtype(keys),
                    {dimension(b, keys, 0), b.integer(heads), dimension(b, keys, 3), dimension(b, values, 3)});
    const Slots results = loop(b, dimension(b, keys, 2), {}, {first}, [&](const Slots& inputs) {
        const auto now = [&](Slot x, std::int64_t new_axis) {
            return expand_dims(b, index(b, x, {Index::slice(), Index::slice(), Index::scalar(inputs[0])}), {new_axis});
        };
        Slot state =
            decay ? map(b, {inputs[1], now(decay, 3)}, [](const Scalars& v) { return v[0] * exp(v[1]); }) : inputs[1];
        Slot value = now(values, 2);
        if (rates) {
            value = map(b, {value, matmul(b, now(keys, 2), state), now(rates, 2)},
                        [](const Scalars& v) { return (v[0] - v[1]) * v[2]; });
        }
        state = map(b, {state, now(keys, 3), value}, [](const Scalars& v) { return v[0] + v[1] * v[2]; });
        return Slots{inputs[0], state, squeeze(b, grouped_product(b, now(queries, 2), state, scale), {2})};
    });
    return {cast(b, merge_heads(b, transpose(b, results[1], {1, 2, 0, 3}), n.in(0)), b.dtype(n.in(0))), results[0]};
}

}  // namespace

Tensor with_heads_split(const Call& call, const Tensor& x, std::int64_t heads) {
    if (x.rank() == 4) {
        return x;
    }
    if (x.rank() != 3 || heads < 1) {
        fail("shape {} cannot be split into {} heads", to_string(x.shape()), heads);
    }
    return call.reshaped(x, {x.dim(0), x.dim(1), heads, x.dim(2) / heads}).with_axis_moved(2, 1);
}

Slot split_heads(Builder& b, Slot x, std::int64_t heads) {
    return view(b, x, {}, [heads](Call& call) { return with_heads_split(call, call.in(0), heads); });
}

Slot merge_heads(Builder& b, Slot x, Slot like) {
    return view_like(b, {x, like}, [](Call& call) {
        const Tensor& heads = call.in(0);
        const Dims merged{heads.dim(0), heads.dim(2), heads.dim(1) * heads.dim(3)};
        return call.in(1).rank() == 4 ? heads : call.reshaped(heads.with_axis_moved(1, 2), merged);
    });
}

Slot attention_scores(const Lowering& n, Slot queries, Slot keys) {
    Builder& b = n.b;
    return grouped_product(b, widen(b, queries), transpose(b, widen(b, keys), {0, 1, 3, 2}), scale_of(n, queries));
}

Slot soft_capped(const Lowering& n, Slot scores) {
    const double cap = n.attributes.real("softcap", 0);
    if (cap <= 0) {
        return scores;
    }
    return map(n.b, {scores}, [cap](const Scalars& v) { return hyperbolic_tangent(v[0] * (1 / cap)) * cap; });
}

Slot attend(Builder& b, Slot weights, Slot values) {
    return grouped_product(b, weights, values);
}

Slot key_distances(Builder& b, Slot scores) {
    return diagonal_numbers(b, dimension(b, scores, -2), dimension(b, scores, -1));
}

void add_attention(Converters& all) {
    all.add("Attention", attention);
    all.add("ai.onnx.preview.FlexAttention", flex_attention);
    all.add("LinearAttention", linear_attention);
}

}  // namespace opscope::exec::onnx
