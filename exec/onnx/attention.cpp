// The standard's attention ops, and rotary position embedding.
#include "exec/onnx/attention.h"

#include "exec/onnx/families.h"
#include "exec/ops/control.h"
#include "exec/ops/indexing.h"
#include "exec/ops/matmul.h"

namespace opscope::exec::onnx {
namespace {

/// Repeats each head of x until there are as many as `like` has.
Slot share_heads(Builder& b, Slot x, Slot like) {
    return view_like(b, {x, like}, [](Call& call) {
        const Tensor& heads = call.in(0);
        require_shape(heads, {-1, -1, -1, -1}, "the keys and the values");
        const Dims& s = heads.shape();
        const std::int64_t each = call.in(1).dim(1) / std::max<std::int64_t>(s[1], 1);
        return call.reshaped(heads.with_axis_inserted(2).broadcast_to({s[0], s[1], each, s[2], s[3]}),
                             {s[0], call.in(1).dim(1), s[2], s[3]});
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
    const double cap = n.attributes.real("softcap", 0);
    Slots stages{attention_scores(n, split_heads(b, n.in(0), n.attributes.integer("q_num_heads", 0)), keys)};
    stages.push_back(
        cap > 0 ? map(b, stages, [cap](const Scalars& v) { return hyperbolic_tangent(v[0] * (1 / cap)) * cap; })
                : stages[0]);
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
        return Slots{inputs[0], state,
                     squeeze(b, matmul(b, now(queries, 2), share_heads(b, state, queries), scale), {2})};
    });
    return {cast(b, merge_heads(b, transpose(b, results[1], {1, 2, 0, 3}), n.in(0)), b.dtype(n.in(0))), results[0]};
}

Slot rotary_embedding(const Lowering& n) {
    Builder& b = n.b;
    const Slot x = split_heads(b, n.in(0), n.attributes.integer("num_heads", 0));
    const std::int64_t given = n.attributes.integer("rotary_embedding_dim", 0);
    const Slot width = given > 0 ? b.integer(given) : dimension(b, x, 3);
    const auto columns = [&](Slot array, Slot start, Slot stop, Slot step = {}) {
        return index(b, array, {Index::slice(), Index::slice(), Index::slice(), Index::slice(start, stop, step)});
    };
    const auto table = [&](std::size_t input) {
        return expand_dims(b, n.optional(3) ? take(b, n.in(input), n.in(3), 0) : n.in(input), {1});
    };
    const bool interleaved = n.attributes.flag("interleaved");
    const Slot turning = columns(x, {}, width);
    const Slots pairs =
        interleaved ? Slots{columns(turning, {}, {}, b.integer(2)), columns(turning, b.integer(1), {}, b.integer(2))}
                    : split_evenly(b, turning, 3, 2);
    Slots turned = map_many(b, pairs + Slots{table(1), table(2)}, [](const Scalars& v) {
        return Scalars{(v[2] * v[0] - v[3] * v[1]).to(v[0].dtype()), (v[3] * v[0] + v[2] * v[1]).to(v[0].dtype())};
    });
    if (interleaved) {
        turned = {reshape_like(b, move_axis(b, stack(b, turned, b.dtype(x)), 0, -1), turning)};
    }
    return merge_heads(b, concatenate(b, turned + Slots{columns(x, width, {})}, b.integer(3)), n.in(0));
}

}  // namespace

Slot split_heads(Builder& b, Slot x, std::int64_t heads) {
    return view(b, x, {}, [heads](Call& call) {
        const Tensor& given = call.in(0);
        if (given.rank() == 4) {
            return given;
        }
        if (given.rank() != 3 || heads < 1) {
            fail("shape {} cannot be split into {} heads", to_string(given.shape()), heads);
        }
        return call.reshaped(given, {given.dim(0), given.dim(1), heads, given.dim(2) / heads}).with_axis_moved(2, 1);
    });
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
    return matmul(b, widen(b, queries), transpose(b, share_heads(b, widen(b, keys), queries), {0, 1, 3, 2}),
                  scale_of(n, queries));
}

Slot attend(Builder& b, Slot weights, Slot values) {
    return matmul(b, weights, share_heads(b, values, weights));
}

Slot key_distances(Builder& b, Slot scores) {
    return diagonal_numbers(b, dimension(b, scores, -2), dimension(b, scores, -1));
}

void add_attention(Converters& all) {
    all.add("Attention", attention);
    all.add("ai.onnx.preview.FlexAttention", flex_attention);
    all.add("LinearAttention", linear_attention);
    all.add("RotaryEmbedding", rotary_embedding);
}

}  // namespace opscope::exec::onnx
