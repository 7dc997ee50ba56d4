// Gathering, scattering, selecting and sorting.
#include "exec/onnx/indexing.h"

#include <cmath>
#include <map>

#include "exec/onnx/families.h"
#include "exec/ops/indexing.h"
#include "exec/ops/sort.h"

namespace opscope::exec::onnx {
namespace {

/// (before, along, after) the axis.
Dims around(const Tensor& x, std::int64_t axis) {
    return around_axis(x.shape(), checked_axis(axis, x.rank()));
}

Slot positions_in(Builder& b, Slot x) {
    return counting(b, shape_of(b, x));
}

ScalarOp combination(const Lowering& n) {
    constexpr std::array kOps{ScalarOp::Assign, ScalarOp::Add, ScalarOp::Mul, ScalarOp::Max, ScalarOp::Min};
    return kOps[choice(n, "reduction", "none add mul max min")];
}

/// Combines `values` into the elements of x at row-major `positions`.
Slot scatter_elements(Builder& b, Slot x, Slot positions, Slot values, ScalarOp combine) {
    return reshape_like(b, update(b, ravel(b, x), {Index::array(positions)}, values, combine), x);
}

/// One array for each position along the last axis of `tuples`, which index x from `first_axis` on.
std::vector<Tensor> index_arrays(const Tensor& tuples, const Tensor& x, int first_axis) {
    const std::int64_t count = tuples.dim(-1);
    if (count < 1 || first_axis + count > x.rank() || first_axis >= tuples.rank()) {
        fail("indices of shape {} do not suit shape {}", to_string(tuples.shape()), to_string(x.shape()));
    }
    std::vector<Tensor> arrays;
    for (std::int64_t at = 0; at < count; ++at) {
        arrays.push_back(tuples.at(at, tuples.rank() - 1));
    }
    return arrays;
}

/// The inputs are the array, the tuples of indices, and a number for each element of the batch.
void run_gather_nd(Call& call, int batch_axes) {
    const Tensor& x = call.in(0);
    std::vector<Tensor> arrays = index_arrays(call.in(1), x, batch_axes);
    const Dims shape = arrays[0].shape();
    const Tensor& result = call.out(0, x.dtype(), shape + x.shape().part(batch_axes + std::ssize(arrays), x.rank()));
    const Dims batch = x.shape().part(0, batch_axes);
    const Tensor numbers = call.reshaped(call.in(2), batch + Dims::filled(shape.size() - batch_axes, 1));
    arrays.insert(arrays.begin(), numbers.broadcast_to(shape));
    call.backend().gather(result, call.reshaped(x, Dims{batch.product()} + x.shape().part(batch_axes, x.rank())),
                          arrays);
}

Slot gather_nd(const Lowering& n) {
    const int batch_axes = checked_axis(std::max<std::int64_t>(n.attributes.integer("batch_dims", 0), 0), kMaxRank);
    const Slot batch = compute_shape(n.b, {n.in(0)}, {Use::Shape}, [batch_axes](Call& call) {
        return call.in(0).shape().part(0, checked_axis(batch_axes, call.in(0).rank()));
    });
    return n.b.emit(
        {"gather", Affinity::Anywhere, {Use::Data}, [batch_axes](Call& call) { run_gather_nd(call, batch_axes); }},
        {n.in(0), cast(n.b, n.in(1), DType::Int64), counting(n.b, batch)}, n.b.dtype(n.in(0)));
}

Slot scatter_nd(const Lowering& n) {
    const ScalarOp combine = combination(n);
    const auto run = [combine](Call& call) {
        const Tensor& x = call.out() = call.writable(0);
        const std::vector<Tensor> arrays = index_arrays(call.in(1), x, 0);
        const Dims shape = arrays[0].shape() + x.shape().part(static_cast<int>(arrays.size()), x.rank());
        call.backend().scatter(combine, x, call.in(2).broadcast_to(shape), arrays);
    };
    Builder& b = n.b;
    const DType dtype = b.dtype(n.in(0));
    const DType work = combine == ScalarOp::Assign ? dtype : number_type(dtype);
    const Slots inputs{cast(b, n.in(0), work), cast(b, n.in(1), DType::Int64), cast(b, n.in(2), work)};
    return cast(b, b.emit({"scatter", Affinity::Anywhere, {Use::Data}, run}, inputs, work), dtype);
}

/// Writes each sample's update into a cache, from the sample's own position along the axis.
Slot tensor_scatter(const Lowering& n) {
    Builder& b = n.b;
    const std::int64_t axis = n.attributes.integer("axis", -2);
    const bool circular = choice(n, "mode", "linear circular") == 1;
    const Slot values = n.in(1);
    const Slot starts = n.optional(2) ? align(b, n.in(2), values, 0) : b.integer(0);
    const Slot steps = align(b, positions_along(b, values, axis), values, axis);
    const Slot places = map(b, {starts, steps, dimension(b, n.in(0), axis)}, [circular](const Scalars& v) {
        return circular ? compute(ScalarOp::Mod, {v[0] + v[1], v[2]}) : v[0] + v[1];
    });
    const Slot indices = broadcast_to(b, places, shape_of(b, values));
    return scatter_elements(b, n.in(0), gather_elements(b, positions_in(b, n.in(0)), indices, axis), values,
                            ScalarOp::Assign);
}

Slot reverse_sequence(const Lowering& n) {
    Builder& b = n.b;
    const Slot x = n.in(0);
    const std::int64_t time = n.attributes.integer("time_axis", 0);
    const Slot lengths = align(b, n.in(1), x, n.attributes.integer("batch_axis", 1));
    const Slot sources = map(b, {align(b, positions_along(b, x, time), x, time), lengths},
                             [](const Scalars& v) { return select(v[0] < v[1], v[1] - v[0] - 1, v[0]); });
    return gather_elements(b, x, broadcast_to(b, sources, shape_of(b, x)), time);
}

Slot compress(const Lowering& n) {
    const Slot x = n.attributes.has("axis") ? n.in(0) : ravel(n.b, n.in(0));
    return take(n.b, x, ravel(n.b, nonzero(n.b, ravel(n.b, n.in(1)))), n.attributes.integer("axis", 0));
}

Slots top_k(const Lowering& n) {
    Builder& b = n.b;
    const std::int64_t axis = n.attributes.integer("axis", -1);
    const Slot order = argsort(b, n.in(0), b.integer(axis), n.attributes.flag("largest", true));
    const Slot best = view(b, order, {attribute_or_input(n, "k", 1)}, [axis](Call& call) {
        const Tensor& x = call.in(0);
        const std::int64_t k = call.in(1).integer();
        if (k < 0 || k > x.dim(axis)) {
            fail("cannot take {} of {} elements", k, x.dim(axis));
        }
        return x.sliced(checked_axis(axis, x.rank()), 0, k);
    });
    return {gather_elements(b, n.in(0), best, axis), best};
}

/// For each row of a matrix, its place among the distinct rows in lexicographic order.
void run_rank_rows(Call& call) {
    const Tensor rows = call.contiguous(call.in(0));
    const auto row = [&](std::int64_t at) { return std::span(rows.data<double>() + at * rows.dim(1), rows.dim(1)); };
    const auto before = [&](std::int64_t first, std::int64_t second) {
        return std::ranges::lexicographical_compare(
            row(first), row(second), [](double x, double y) { return x < y || (std::isnan(y) && !std::isnan(x)); });
    };
    auto* result = call.out(0, DType::Int64, {rows.dim(0)}).data<std::int64_t>();
    std::map<std::int64_t, std::int64_t, decltype(before)> ranks(before);
    for (std::int64_t at = 0; at < rows.dim(0); ++at) {
        call.throw_if_stopped();
        ranks.emplace(at, 0);
    }
    std::ranges::for_each(ranks, [rank = std::int64_t{0}](auto& entry) mutable { entry.second = rank++; });
    for (std::int64_t at = 0; at < rows.dim(0); ++at) {
        result[at] = ranks.at(at);
    }
}

Slots unique_node(const Lowering& n) {
    Builder& b = n.b;
    const std::int64_t axis = n.attributes.integer("axis", 0);
    const Slot x = n.attributes.has("axis") ? n.in(0) : ravel(b, n.in(0));
    Slot keys = x;
    if (n.attributes.has("axis")) {
        // Codes are small, so unlike 64-bit integers they are exact as float64.
        const Slot codes = cast(b, reshape_like(b, unique(b, x)[2], x), DType::Float64);
        keys = on_host(b, "unique", {flatten(b, move_axis(b, codes, axis, 0), 1)}, DType::Int64, run_rank_rows);
    }
    Slots found = unique(b, keys);
    if (!n.attributes.flag("sorted", true)) {
        const Slot order = argsort(b, found[1], b.integer(0));
        found[1] = take(b, found[1], order, 0);
        found[2] = take(b, argsort(b, order, b.integer(0)), found[2], 0);
        found[3] = take(b, found[3], order, 0);
    }
    found[0] = take(b, x, found[1], axis);
    return found;
}

}  // namespace

Slot gather_elements(Builder& b, Slot x, Slot indices, std::int64_t axis) {
    const Slot source = view_like(b, {x, indices}, [axis](Call& call) {
        Tensor covered = call.in(0);
        const Dims& shape = call.in(1).shape();
        for (int at = 0; at < covered.rank(); ++at) {
            const std::int64_t size = at == checked_axis(axis, covered.rank()) ? covered.shape()[at] : shape[at];
            if (shape.size() != covered.rank() || size > covered.shape()[at]) {
                fail("indices of shape {} do not suit shape {}", to_string(shape), to_string(call.in(0).shape()));
            }
            covered = covered.sliced(at, 0, size);
        }
        return call.reshaped(covered, around(covered, axis));
    });
    const Slot lines = reshape_by(b, {indices}, [axis](Call& call) { return around(call.in(0), axis); });
    return reshape_like(b, index(b, source, along_axis(b, lines, 1, 3)), indices);
}

void add_indexing(Converters& all) {
    all.add("Gather", [](const Lowering& n) { return take(n.b, n.in(0), n.in(1), n.attributes.integer("axis", 0)); });
    all.add("GatherElements",
            [](const Lowering& n) { return gather_elements(n.b, n.in(0), n.in(1), n.attributes.integer("axis", 0)); });
    all.add("GatherND", gather_nd);
    all.add("Scatter ScatterElements", [](const Lowering& n) {
        const Slot places = gather_elements(n.b, positions_in(n.b, n.in(0)), n.in(1), n.attributes.integer("axis", 0));
        return scatter_elements(n.b, n.in(0), places, n.in(2), combination(n));
    });
    all.add("ScatterND", scatter_nd);
    all.add("TensorScatter", tensor_scatter);
    all.add("ReverseSequence", reverse_sequence);
    all.add("Compress", compress);
    all.add("NonZero", [](const Lowering& n) { return nonzero(n.b, n.in(0)); });
    all.add("TopK", top_k);
    all.add("Unique", unique_node);
}

}  // namespace opscope::exec::onnx
