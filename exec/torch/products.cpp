// Matrix products, distances and attention.
#include "exec/ops/indexing.h"
#include "exec/ops/matmul.h"
#include "exec/torch/families.h"

namespace opscope::exec::torch {
namespace {

/// Under autocast the operands are wider than the result, and PyTorch rounds them first.
Slot factor(const Arguments& a, std::string_view name) {
    return widen(a.b, cast(a.b, a.value(name), a.result_type()));
}

Slot matrix_transposed(Builder& b, Slot x) {
    return view(b, x, {},
                [](Call& call) { return call.in(0).rank() < 2 ? call.in(0) : call.in(0).matrix_transposed(); });
}

Slot linear(const Arguments& a) {
    const Slot product = matmul(a.b, factor(a, "input"), matrix_transposed(a.b, factor(a, "weight")));
    return add_optional(a.b, product, a.has("bias") ? factor(a, "bias") : Slot());
}

/// beta self + alpha product. Where beta is zero, a NaN in self does not count.
Slot added_product(const Arguments& a, std::string_view left, std::string_view right) {
    const Slot product = matmul(a.b, factor(a, left), factor(a, right), a.is("alpha", 1) ? Slot() : a.value("alpha"));
    if (a.is("beta", 0)) {
        a.ignore("self");
        return product;
    }
    return onnx::map_wide(a.b, {product, factor(a, "self"), a.value("beta")}, [&](const Scalars& v) {
        return v[0] + (a.is("beta", 1) ? v[1] : v[1] * v[2].to(v[1].dtype()));
    });
}

/// Between each row of `first` and each of `second`.
Slot distances(const Arguments& a, Slot first, Slot second) {
    Builder& b = a.b;
    a.ignore("compute_mode");
    const Slot differences = map(b, ScalarOp::Sub, {expand_dims(b, first, {-2}), expand_dims(b, second, {-3})});
    return norm_along(b, widen(b, differences), a.real("p"), Integers{-1}, false);
}

Slot distances_of_pairs(const Arguments& a) {
    Builder& b = a.b;
    const Slot rows = dimension(b, a.self(), 0);
    const Slot is_pair = map(b, {diagonal_numbers(b, rows, rows)}, [](const Scalars& v) { return v[0] > 0; });
    const Slots pairs = nonzero_by_axis(b, is_pair, 2);
    return index(b, distances(a, a.self(), a.self()), {Index::array(pairs[0]), Index::array(pairs[1])});
}

/// Each run of rows, up to the next of the offsets, meets a matrix of its own. A mixture of experts is made of these.
Slot grouped_product(const Arguments& a, std::string_view rows, std::string_view matrices) {
    const auto run = [](Call& call) {
        const Tensor& x = call.in(0);
        const Tensor& weights = call.in(1);
        onnx::require_shape(x, {-1, -1}, "the rows");
        onnx::require_shape(weights, {call.in(2).size(), x.dim(1), -1}, "the matrices");
        const Tensor& result = call.out(0, x.dtype(), {x.dim(0), weights.dim(2)});
        call.clear(result);
        for (std::int64_t group = 0, start = 0; group < weights.dim(0); ++group) {
            const std::int64_t count = call.in(2).integer(group) - start;
            multiply(call, result.sliced(0, start, count), x.sliced(0, start, count), weights.at(group));
            start += count;
        }
    };
    if (!is_float(a.result_type())) {
        fail("there is a kernel only for floats");
    }
    return a.b.emit({"grouped product", Affinity::Anywhere, {Use::Data, Use::Data, Use::Host}, run},
                    {factor(a, rows), factor(a, matrices), a.value("offs")}, a.work_type());
}

/// Repeats each head of x until there are as many as the queries have.
Slot with_shared_heads(Builder& b, Slot x, Slot queries) {
    return view_like(b, {x, queries}, [](Call& call) {
        const Tensor& heads = call.in(0);
        const int axis = checked_axis(-3, heads.rank());
        Dims shape = heads.shape();
        Dims repeated = shape;
        repeated.insert(axis + 1, call.in(1).dim(-3) / std::max<std::int64_t>(shape[axis], 1));
        shape[axis] = call.in(1).dim(-3);
        return call.reshaped(heads.with_axis_inserted(axis + 1).broadcast_to(repeated), shape);
    });
}

Slot masked_scores(Builder& b, Slot scores, Slot mask) {
    return map(b, {scores, mask}, [](const Scalars& v) {
        const bool selects = v[1].dtype() == DType::Bool;
        return selects ? select(v[1], v[0], v[0].like(-kInfinity)) : v[0] + v[1].to(v[0].dtype());
    });
}

Slot attention(const Arguments& a) {
    Builder& b = a.b;
    if (!a.is("dropout_p", 0)) {
        fail("there is no kernel for dropout; call eval() on the module before exporting it");
    }
    const Slot queries = widen(b, a.value("query"));
    const auto operand = [&](std::string_view name) {
        const Slot given = widen(b, a.value(name));
        return a.flag("enable_gqa") ? with_shared_heads(b, given, queries) : given;
    };
    Slot scale = a.optional("scale");
    if (!scale) {
        scale = map(b, {dimension(b, queries, -1)}, [](const Scalars& v) { return 1 / square_root(v[0]); });
    }
    Slot scores = matmul(b, queries, matrix_transposed(b, operand("key")), scale);
    if (a.flag("is_causal")) {
        const Slot ahead = diagonal_numbers(b, dimension(b, scores, -2), dimension(b, scores, -1));
        scores = masked_scores(b, scores, map(b, {ahead}, [](const Scalars& v) { return v[0] < 1; }));
    }
    const Slot weights = a.has("attn_mask") ? softmax_or_zeros(b, masked_scores(b, scores, a.value("attn_mask")), -1)
                                            : softmax(b, scores, Integers{-1});
    return matmul(b, weights, operand("value"));
}

}  // namespace

void add_products(AtenConverters& all) {
    using Given = const Arguments&;
    const auto add_product = [&](std::string_view names, std::string_view right) {
        all.add(names, [right](Given a) { return matmul(a.b, factor(a, "self"), factor(a, right)); });
    };
    add_product("matmul linalg_matmul", "other");
    add_product("mm bmm", "mat2");
    add_product("mv", "vec");
    add_product("dot", "tensor");
    all.add("linear", linear);
    all.add("addmm", [](Given a) { return added_product(a, "mat1", "mat2"); });
    all.add("baddbmm", [](Given a) { return added_product(a, "batch1", "batch2"); });
    all.add("addmv", [](Given a) { return added_product(a, "mat", "vec"); });
    all.add("outer", [](Given a) {
        return map(a.b, ScalarOp::Mul, {expand_dims(a.b, factor(a, "self"), {1}), factor(a, "vec2")});
    });
    all.add("einsum", [](Given a) {
        a.ignore("path");
        return as_onnx(a, "Einsum", {{"equation", a.text("equation")}}, cast(a.b, a.list("tensors"), a.result_type()));
    });
    all.add("_grouped_mm", [](Given a) { return grouped_product(a, "self", "mat2"); });
    all.add("transformers.grouped_mm_fallback.default", [](Given a) { return grouped_product(a, "input", "weight"); });
    all.add("cdist _cdist_forward", [](Given a) { return distances(a, a.value("x1"), a.value("x2")); });
    all.add("pdist _pdist_forward", distances_of_pairs);
    all.add("scaled_dot_product_attention", attention);
}

}  // namespace opscope::exec::torch
