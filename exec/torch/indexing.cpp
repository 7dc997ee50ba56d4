// Gathering, scattering and sorting.
#include "exec/onnx/indexing.h"

#include "exec/ops/sort.h"
#include "exec/torch/families.h"
#include "exec/torch/views.h"
#include "graph/users.h"

namespace opscope::exec::torch {
namespace {

std::vector<Index> advanced_indices(const Arguments& a) {
    std::vector<Index> indices;
    const Slots given = a.list("indices");
    for (std::size_t at = 0; at < given.size(); ++at) {
        const Type* type = a.type("indices", at);
        if (type == nullptr) {
            indices.emplace_back();
        } else if (type->dtype != DType::Bool && type->dtype != DType::UInt8) {
            indices.push_back(Index::array(given[at]));
        } else if (type->rank() < 1 || type->rank() > kMaxRank) {
            fail("there is no kernel for a mask with no axes");
        } else {
            std::ranges::transform(nonzero_by_axis(a.b, given[at], type->rank()), std::back_inserter(indices),
                                   Index::array);
        }
    }
    return indices;
}

Slot put(const Arguments& a) {
    // Leading axes of size 1 may exceed the rank of what is written to.
    const Slot values = view(a.b, a.value("values"), {}, [](Call& call) {
        Tensor trimmed = call.in(0);
        while (trimmed.rank() > 0 && trimmed.dim(0) == 1) {
            trimmed = trimmed.at(0);
        }
        return trimmed;
    });
    a.ignore("unsafe");
    return update(a.b, a.self(), advanced_indices(a), values, a.flag("accumulate") ? ScalarOp::Add : ScalarOp::Assign);
}

Slot update_rows(const Arguments& a, Slot values, ScalarOp combine) {
    return update(a.b, a.self(), along(a.axis("dim"), Index::array(ravel(a.b, a.value("index")))), values, combine);
}

ScalarOp combination_named(const std::string& name) {
    constexpr std::pair<std::string_view, ScalarOp> kNamed[] = {
        {"", ScalarOp::Assign},      {"add", ScalarOp::Add},  {"sum", ScalarOp::Add},  {"mean", ScalarOp::Add},
        {"multiply", ScalarOp::Mul}, {"prod", ScalarOp::Mul}, {"amax", ScalarOp::Max}, {"amin", ScalarOp::Min}};
    const auto* found = std::ranges::find_if(kNamed, [&](const auto& entry) { return entry.first == name; });
    if (found == std::end(kNamed)) {
        fail("there is no kernel for that reduction");
    }
    return found->second;
}

/// The source may be larger than the indices.
Slot scatter_source(const Arguments& a) {
    if (!a.has("src")) {
        return a.value("value");
    }
    return view_like(a.b, {a.value("src"), a.value("index")}, [](Call& call) {
        Tensor corner = call.in(0);
        for (int axis = 0; axis < corner.rank(); ++axis) {
            corner = corner.sliced(axis, 0, call.in(1).dim(axis));
        }
        return corner;
    });
}

Slot scattered(const Arguments& a) {
    Builder& b = a.b;
    const std::string how = a.op() == "scatter_add" ? "add" : a.text("reduce");
    const ScalarOp combine = combination_named(how);
    const std::vector<Index> places = along_axis(b, a.value("index"), a.axis("dim"), a.rank());
    const Slot source = scatter_source(a);
    const bool includes_self = !a.has("include_self") || a.flag("include_self");
    Slot start = a.self();
    if (!includes_self) {
        // The Max or the Min may start from any of its own operands.
        const bool is_extreme = combine == ScalarOp::Max || combine == ScalarOp::Min;
        start = update(b, start, places, is_extreme ? source : b.integer(combine == ScalarOp::Mul ? 1 : 0),
                       ScalarOp::Assign);
    }
    const Slot combined = update(b, start, places, source, combine);
    if (how != "mean") {
        return combined;
    }
    const Slot own = full(b, b.integer(includes_self ? 1 : 0), {shape_of(b, start)});
    return map(b, {combined, update(b, own, places, b.integer(1), ScalarOp::Add)}, [&](const Scalars& v) {
        const Scalar count = larger(v[1], v[1].like(1)).to(a.work_type());
        return compute(is_float(a.work_type()) ? ScalarOp::Div : ScalarOp::FloorDiv, {v[0].to(a.work_type()), count});
    });
}

/// The row-major positions in `like` that the mask selects.
Slot masked_positions(Builder& b, Slot mask, Slot like) {
    return nonzero_by_axis(b, ravel(b, broadcast_to(b, mask, shape_of(b, like))), 1)[0];
}

Slot masked_elements(const Arguments& a) {
    const Slot whole = broadcast_to(a.b, a.self(), shape_of(a.b, a.value("mask")), true);
    return take(a.b, ravel(a.b, whole), masked_positions(a.b, a.value("mask"), whole), 0);
}

Slot scattered_by_mask(const Arguments& a) {
    Builder& b = a.b;
    const Slot places = masked_positions(b, a.value("mask"), a.self());
    const Slot values = index(b, ravel(b, a.value("source")), {Index::slice({}, dimension(b, places, 0))});
    return assigned_at(b, a.self(), places, values);
}

Slot scattered_on_diagonal(const Arguments& a) {
    Builder& b = a.b;
    const Slot places =
        diagonal(b, counting(b, shape_of(b, a.self())), a.integer("offset"), a.integer("dim1"), a.integer("dim2"));
    return assigned_at(b, a.self(), places, a.value("src"));
}

Slot histogram(const Arguments& a) {
    Builder& b = a.b;
    const double least = a.real("min");
    const double most = a.real("max");
    const std::int64_t bins = checked_size({a.integer("bins")});
    if (!(least < most)) {
        fail("there is a kernel only for given bounds");
    }
    // One more bin takes what lies outside.
    const Slot places = map(b, {ravel(b, a.self())}, [&](const Scalars& v) {
        const Scalar x = v[0].to(DType::Float64);
        const Scalar count = x.like(static_cast<double>(bins));
        const Scalar bin = smaller((x - least) * count / x.like(most - least), count - 1);
        return select((x >= x.like(least)) & (x <= x.like(most)), bin, count).to(DType::Int64);
    });
    const Slot counts =
        update(b, zeros(b, DType::Int64, {b.integer(bins + 1)}), {Index::array(places)}, b.integer(1), ScalarOp::Add);
    return index(b, counts, {Index::slice({}, b.integer(bins))});
}

/// The other results serve only the backward pass.
Slots bags_of_embeddings(const Arguments& a) {
    Builder& b = a.b;
    constexpr std::int64_t kMean = 1;
    constexpr std::int64_t kMax = 2;
    const Slot indices = a.value("indices");
    const Slot offsets = cast(b, a.value("offsets"), DType::Int64);
    const Slot starts = a.flag("include_last_offset") ? index(b, offsets, {Index::slice({}, b.integer(-1))}) : offsets;
    const Slot after = search_sorted(b, starts, positions_along(b, indices, 0), true);
    const std::vector bags{Index::array(map(b, {after}, [](const Scalars& v) { return v[0] - 1; }))};
    Slot rows = take(b, a.self(), indices, 0);
    if (a.has("per_sample_weights")) {
        rows = map(b, ScalarOp::Mul, {rows, expand_dims(b, a.value("per_sample_weights"), {1})});
    }
    const Slot count = dimension(b, starts, 0);
    const Slot blank = zeros(b, a.result_type(), {count, dimension(b, a.self(), 1)});
    Slot result = a.is("mode", kMax)
                      ? update(b, update(b, blank, bags, rows, ScalarOp::Assign), bags, rows, ScalarOp::Max)
                      : update(b, blank, bags, rows, ScalarOp::Add);
    if (a.is("mode", kMean)) {
        const Slot sizes =
            update(b, zeros(b, a.result_type(), {count, b.integer(1)}), bags, b.integer(1), ScalarOp::Add);
        result = map(b, {result, sizes}, [](const Scalars& v) { return v[0] / larger(v[1], v[1].like(1)); });
    }
    const Users users(a.n.graph);
    for (const ValueId other : part(a.n.node.outputs, 1)) {
        if (other != kNone && (!users.of(other).empty() || users.is_output(other))) {
            fail("there is a kernel only for its first result");
        }
    }
    const Slot unused = zeros(b, DType::Int64, {b.integer(0)});
    return {result, unused, unused, unused};
}

Slot one_hot(const Arguments& a) {
    Builder& b = a.b;
    Slot classes = a.value("num_classes");
    if (a.is("num_classes", -1)) {
        classes = map(b, {reduce(b, a.self(), {.op = ScalarOp::Max})}, [](const Scalars& v) { return v[0] + 1; });
    }
    return map(b, ScalarOp::Equal, {expand_dims(b, a.self(), {-1}), counting(b, make_shape(b, {classes}))});
}

Slot interleaved(const Arguments& a) {
    Builder& b = a.b;
    a.ignore("output_size");
    if (!a.has("self")) {
        return repeat(b, positions_along(b, a.value("repeats"), 0), a.value("repeats"), 0);
    }
    return repeat(b, a.has("dim") ? a.self() : ravel(b, a.self()), a.value("repeats"),
                  a.has("dim") ? a.axis("dim") : 0);
}

Slots in_order(const Arguments& a, bool is_descending, Slot count) {
    Builder& b = a.b;
    a.ignore("stable sorted");
    const int axis = a.axis("dim");
    const Slot order =
        index(b, argsort(b, a.self(), b.integer(axis), is_descending), along(axis, Index::slice({}, count)));
    return {onnx::gather_elements(b, a.self(), order, axis), order};
}

}  // namespace

Slot assigned_at(Builder& b, Slot x, Slot positions, Slot values) {
    return reshape_like(b, update(b, ravel(b, x), {Index::array(positions)}, values, ScalarOp::Assign), x);
}

Slots nonzero_by_axis(Builder& b, Slot x, int rank) {
    const Slot rows = nonzero(b, x);
    Slots indices;
    for (int axis = 0; axis < rank; ++axis) {
        indices.push_back(take(b, rows, b.integer(axis), 0));
    }
    return indices;
}

void add_indexing(AtenConverters& all) {
    using Given = const Arguments&;
    all.add("embedding", [](Given a) {
        a.ignore("padding_idx");  // it only keeps a row from being trained
        return take(a.b, a.self(), a.value("indices"), 0);
    });
    all.add("index _unsafe_index", [](Given a) { return index(a.b, a.self(), advanced_indices(a)); });
    all.add("index_put", put);
    all.add("index_select", [](Given a) { return take(a.b, a.self(), ravel(a.b, a.value("index")), a.axis("dim")); });
    all.add("take", [](Given a) { return take(a.b, ravel(a.b, a.self()), a.value("index"), 0); });
    all.add("gather", [](Given a) { return onnx::gather_elements(a.b, a.self(), a.value("index"), a.axis("dim")); });
    all.add("index_copy", [](Given a) { return update_rows(a, a.value("source"), ScalarOp::Assign); });
    all.add("index_fill", [](Given a) { return update_rows(a, a.value("value"), ScalarOp::Assign); });
    all.add("index_add", [](Given a) {
        const Slot scaled = map_arguments(a, "source alpha", [](const Scalars& v) { return v[0] * v[1]; });
        return update_rows(a, scaled, ScalarOp::Add);
    });
    all.add("select_scatter slice_scatter",
            [](Given a) { return update(a.b, a.self(), basic_indices(a), a.value("src"), ScalarOp::Assign); });
    all.add("scatter scatter_add scatter_reduce", scattered);
    all.add("diagonal_scatter", scattered_on_diagonal);
    all.add("embedding_bag _embedding_bag _embedding_bag_forward_only", bags_of_embeddings);
    all.add("histc", histogram);
    all.add("bucketize", [](Given a) {
        a.ignore("out_int32");
        return search_sorted(a.b, a.value("boundaries"), a.self(), a.flag("right"));
    });
    all.add("masked_select", masked_elements);
    all.add("masked_scatter", scattered_by_mask);
    all.add("nonzero argwhere", [](Given a) { return transpose(a.b, nonzero(a.b, a.self()), {1, 0}); });
    all.add("nonzero_numpy", [](Given a) { return nonzero_by_axis(a.b, a.self(), a.rank()); });
    all.add("one_hot", one_hot);
    all.add("repeat_interleave", interleaved);
    all.add("sort", [](Given a) { return in_order(a, a.flag("descending"), {}); });
    all.add("argsort", [](Given a) { return in_order(a, a.flag("descending"), {})[1]; });
    all.add("topk", [](Given a) { return in_order(a, a.flag("largest"), a.value("k")); });
}

}  // namespace opscope::exec::torch
