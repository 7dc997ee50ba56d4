// Attention, in the standard's forms and ONNX Runtime's.
#include "dialects/onnx/ops.h"

namespace opscope::dialects::onnx {
namespace {

struct Heads {
    Extent batch;
    Extent count;
    Extent length;
    Extent width;

    Extents shape() const { return {batch, count, length, width}; }
    Extents merged() const { return {batch, length, count * width}; }
};

/// An input has four axes, or three with all heads in the last.
Heads heads_of(const Inference& at, std::size_t input, std::string_view count_attribute) {
    const Extents& shape = at.shape(input);
    if (shape.size() == 4) {
        return {shape[0], shape[1], shape[2], shape[3]};
    }
    if (shape.size() != 3) {
        throw Undetermined();
    }
    const Extent count = at.integer(count_attribute);
    return {shape[0], count, shape[1], divide_down(shape[2], count)};
}

/// Keys or values, after those of earlier steps.
Heads with_past(Inference& at, Heads heads, std::size_t past) {
    if (at.has(past)) {
        heads.batch = at.same(heads.batch, at.size(past, 0), "the batch sizes of the past and of the input");
        heads.length = at.size(past, 2) + heads.length;
    }
    return heads;
}

/// Sets the results and the cost: the output, the present keys and values, and the scores.
void attend(Inference& at, const Heads& queries, const Heads& keys, const Heads& values) {
    at.same(queries.width, keys.width, "the widths of the queries and of the keys");
    at.same(keys.length, values.length, "the numbers of keys and of values");
    const Heads output{queries.batch, queries.count, queries.length, values.width};
    const Extents scores{queries.batch, queries.count, queries.length, keys.length};
    at.set(at.rank(0) == 4 ? output.shape() : output.merged());
    at.set(keys.shape(), 1);
    at.set(values.shape(), 2);
    at.set(scores, 3);
    at.multiply_adds = product(scores) * (queries.width + values.width);
}

/// A mask's last axis is meant to cover all the keys.
void cover_keys(Inference& at, std::size_t mask, const Heads& keys) {
    if (at.has(mask) && at.fact(mask).rank() > 1) {
        at.require({Constraint::Kind::Equal, at.size(mask, -1), keys.length, false});
    }
}

void attention(Inference& at) {
    const Heads keys = with_past(at, heads_of(at, 1, "kv_num_heads"), 4);
    attend(at, heads_of(at, 0, "q_num_heads"), keys, with_past(at, heads_of(at, 2, "kv_num_heads"), 5));
    cover_keys(at, 3, keys);
}

/// Each body changes the scores, and keeps their shape.
void flex_attention(Inference& at) {
    const Heads queries = heads_of(at, 0, "");
    const Heads keys = heads_of(at, 1, "");
    attend(at, queries, keys, heads_of(at, 2, ""));
    for (std::size_t body = 0; body < at.node.bodies.size(); ++body) {
        at.solve_body(body, {{.shape = Extents{queries.batch, queries.count, queries.length, keys.length}}});
    }
}

void multi_head_attention(Inference& at) {
    const Heads keys = with_past(at, heads_of(at, 1, "num_heads"), 6);
    attend(at, heads_of(at, 0, "num_heads"), keys, with_past(at, heads_of(at, 2, "num_heads"), 7));
    cover_keys(at, 4, keys);
}

/// The past may be a buffer that the new keys are written into, so the present is as long as the longer of the two.
void group_query_attention(Inference& at) {
    const Extent query_heads = at.integer("num_heads");
    const Extent key_heads = at.integer("kv_num_heads");
    const Extent packed_heads = at.has(1) ? query_heads : query_heads + key_heads * 2;
    const Heads queries{at.size(0, 0), query_heads, at.size(0, 1), divide_down(at.size(0, 2), packed_heads)};
    Heads keys{queries.batch, key_heads, at.scalar(6), queries.width};
    if (at.has(3)) {
        at.require({Constraint::Kind::Equal, keys.length, at.size(3, 2) + queries.length, false});
        keys.length = maximum(keys.length, at.size(3, 2));
    }
    attend(at, queries, keys, keys);
    for (std::size_t output = 1; output <= 2; ++output) {
        if (!at.has(3)) {
            at.set_dtype(at.fact(0).dtype, output);
        } else if (output < at.results.size() && at.results[output].shape) {
            at.results[output].shape->back() = at.size(3, 3);  // a quantised cache is narrower
        }
    }
}

/// The node makes its own queries, keys and values. Its present holds the keys, then the values.
template <std::size_t Mask, std::size_t Past>
void projected_attention(Inference& at) {
    const Extents projected = matrix_product(at, at.shape(0), at.shape(1));
    const Extent projection_cost = at.multiply_adds;
    const Extent count = at.integer("num_heads");
    const auto heads = [&](std::size_t part) {
        const Integers sizes = at.attributes.integers("qkv_hidden_sizes");
        const Extent width = sizes.empty() ? divide_down(projected.at(2), 3) : sizes.at(part);
        return Heads{projected.at(0), count, projected.at(1), divide_down(width, count)};
    };
    Heads keys = heads(1);
    Heads values = heads(2);
    if (at.has(Past)) {
        const bool shares_buffer = at.attributes.flag("past_present_share_buffer");
        keys.length = at.size(Past, 3) + (shares_buffer ? 0 : keys.length);
        values.length = keys.length;
    }
    attend(at, heads(0), keys, values);
    at.set(joined({2}, keys.shape()), 1);
    at.multiply_adds = at.multiply_adds + projection_cost;
    cover_keys(at, Mask, keys);
}

void linear_attention(Inference& at) {
    for (Fact& result : at.results) {
        result.dtype = result.dtype != DType::Unknown ? result.dtype : at.fact(0).dtype;
    }
    const bool counts_value_heads = at.attributes.integer("v_num_heads", 0) != 0;
    const Heads queries = heads_of(at, 0, "q_num_heads");
    const Heads keys = heads_of(at, 1, "kv_num_heads");
    const Heads values = heads_of(at, 2, counts_value_heads ? "v_num_heads" : "kv_num_heads");
    const Extents state{keys.batch, values.count, keys.width, values.width};
    at.set(Heads{queries.batch, maximum(queries.count, values.count), queries.length, values.width}.merged());
    at.set(state, 1);
    at.multiply_adds = Extent::unknown();  // runtimes work in chunks, whose size decides it
}

template <std::size_t Positions, std::size_t Table>
void rotary_embedding(Inference& at) {
    infer_same_shape(at);
    if (at.has(Positions)) {
        at.indexes(at.fact(Positions), at.size(Table, 0));
    }
}

}  // namespace

void add_attention(OpTable& all) {
    constexpr OpKind kKind = OpKind::LinearAlgebra;
    all.add("Attention", {kKind, attention});
    all.add("ai.onnx.preview.FlexAttention", {kKind, flex_attention});
    all.add("LinearAttention com.microsoft.LinearAttention", {kKind, linear_attention});
    all.add("com.microsoft.MultiHeadAttention", {kKind, multi_head_attention});
    all.add("com.microsoft.GroupQueryAttention", {kKind, group_query_attention});
    all.add("com.microsoft.Attention", {kKind, projected_attention<3, 4>});
    all.add("com.microsoft.QAttention", {kKind, projected_attention<5, 8>});
    all.add("RotaryEmbedding", {OpKind::Elementwise, rotary_embedding<3, 1>});
    all.add("com.microsoft.RotaryEmbedding", {OpKind::Elementwise, rotary_embedding<1, 2>});
}

}  // namespace opscope::dialects::onnx
