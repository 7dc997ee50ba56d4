// Tensors that are put together from others: joining, repeating, padding and shuffling.
#include "exec/torch/families.h"
#include "exec/torch/views.h"

namespace opscope::exec::torch {
namespace {

/// An empty vector may be joined to tensors of any rank, as a new cache of keys is.
Slot joined_along(const Arguments& a, std::int64_t axis) {
    const Slots given = a.list("tensors");
    Slots parts;
    for (std::size_t at = 0; at < given.size(); ++at) {
        const Type* type = a.type("tensors", at);
        if (type == nullptr || type->rank() != 1 || type->elements() != 0) {
            parts.push_back(cast(a.b, given[at], a.result_type()));
        }
    }
    return parts.empty() ? nth(given, 0) : concatenate(a.b, parts, a.b.integer(axis));
}

Slot stacked(const Arguments& a) {
    const Slots parts = cast(a.b, a.list("tensors"), a.result_type());
    nth(parts, 0);
    return move_axis(a.b, stack(a.b, parts, a.result_type()), 0, a.integer("dim"));
}

Slot repeated(const Arguments& a, std::string_view name) {
    Slots counts = a.list(name);
    while (std::ssize(counts) < a.rank()) {
        counts.insert(counts.begin(), a.b.integer(1));
    }
    const Integers new_axes = Dims::counting(static_cast<int>(counts.size()) - a.rank()).vector();
    return tile(a.b, expand_dims(a.b, a.self(), new_axes), make_shape(a.b, counts));
}

Slot roll_along(Builder& b, Slot x, Slot shift, int axis) {
    const Slot cut = map(b, {dimension(b, x, axis), shift}, [](const Scalars& v) {
        return v[0] - compute(ScalarOp::Mod, {v[1], v[0]});
    });
    const Slot tail = index(b, x, along(axis, Index::slice(cut)));
    return concatenate(b, {tail, index(b, x, along(axis, Index::slice({}, cut)))}, b.integer(axis));
}

Slot rolled(const Arguments& a) {
    const Slots shifts = a.list("shifts");
    const Integers axes = a.integers("dims");
    if (axes.empty()) {
        return reshape_like(a.b, roll_along(a.b, ravel(a.b, a.self()), nth(shifts, 0), 0), a.self());
    }
    Slot x = a.self();
    for (std::size_t at = 0; at < axes.size(); ++at) {
        x = roll_along(a.b, x, nth(shifts, at), checked_axis(axes[at], a.rank()));
    }
    return x;
}

/// PyTorch lists both pads of the last axis first.
Slot padded(const Arguments& a, std::string_view name, const std::string& mode) {
    const Slots given = a.list(name);
    Slots before;
    Slots after;
    Integers axes;
    for (std::size_t at = 0; at < given.size(); at += 2) {
        before.push_back(given[at]);
        after.push_back(nth(given, at + 1));
        axes.push_back(-1 - std::ssize(axes));
    }
    if (axes.empty()) {
        return a.self();
    }
    const Slot pads = stack(a.b, before + after, DType::Int64);
    return as_onnx(a, "Pad", {{"mode", mode}}, {a.self(), pads, a.optional("value"), a.b.integers(axes)})[0];
}

Slot padded_by_mode(const Arguments& a) {
    const std::string mode = a.text("mode");
    if (mode == "replicate" || mode == "circular") {
        return padded(a, "pad", mode == "replicate" ? "edge" : "wrap");
    }
    return padded(a, "pad", mode);
}

/// Moves blocks of channels into the last two axes, or back.
Slot shuffled_pixels(const Arguments& a, std::int64_t factor, bool spreads) {
    if (factor < 1) {
        fail("its factor must be positive");
    }
    return view(a.b, a.self(), {}, [factor, spreads](Call& call) {
        const Tensor& x = call.in(0);
        const Dims batch = x.shape().part(0, x.rank() - 3);
        const std::int64_t area = checked_size({factor, factor});
        const std::int64_t rows = x.dim(-2);
        const std::int64_t columns = x.dim(-1);
        if (spreads) {
            const Tensor blocks =
                call.reshaped(x, {batch.product() * (x.dim(-3) / area), factor, factor, rows, columns});
            return call.reshaped(blocks.transposed({0, 3, 1, 4, 2}),
                                 batch + Dims{x.dim(-3) / area, rows * factor, columns * factor});
        }
        const Tensor blocks =
            call.reshaped(x, {batch.product() * x.dim(-3), rows / factor, factor, columns / factor, factor});
        return call.reshaped(blocks.transposed({0, 2, 4, 1, 3}),
                             batch + Dims{x.dim(-3) * area, rows / factor, columns / factor});
    });
}

Slots broadcast_together(Builder& b, Slots values) {
    const Slot shape = compute_shape(b, values, {Use::Shape}, [](Call& call) {
        Dims joint;
        for (std::size_t at = 0; at < call.inputs(); ++at) {
            broadcast_into(joint, call.in(at).shape());
        }
        return joint;
    });
    std::ranges::transform(values, values.begin(), [&](Slot value) { return broadcast_to(b, value, shape); });
    return values;
}

Slots grids(const Arguments& a) {
    Slots vectors = a.list("tensors");
    const bool swaps = a.text("indexing") == "xy" && vectors.size() > 1;
    for (std::size_t at = 0; at < vectors.size(); ++at) {
        Integers shape(vectors.size(), 1);
        shape[swaps && at < 2 ? 1 - at : at] = -1;
        vectors[at] = reshape(a.b, vectors[at], a.b.integers(shape));
    }
    return broadcast_together(a.b, vectors);
}

}  // namespace

void add_layout(AtenConverters& all) {
    using Given = const Arguments&;
    all.add("cat concat concatenate", [](Given a) { return joined_along(a, a.integer("dim")); });
    all.add("stack", stacked);
    all.add("repeat", [](Given a) { return repeated(a, "repeats"); });
    all.add("tile", [](Given a) { return repeated(a, "dims"); });
    all.add("flip", [](Given a) { return flip(a.b, a.self(), a.integers("dims")); });
    all.add("roll", rolled);
    all.add("pad", padded_by_mode);
    all.add("constant_pad_nd", [](Given a) { return padded(a, "pad", "constant"); });
    all.add("reflection_pad1d reflection_pad2d reflection_pad3d",
            [](Given a) { return padded(a, "padding", "reflect"); });
    all.add("replication_pad1d replication_pad2d replication_pad3d",
            [](Given a) { return padded(a, "padding", "edge"); });
    all.add("pixel_shuffle", [](Given a) { return shuffled_pixels(a, a.integer("upscale_factor"), true); });
    all.add("pixel_unshuffle", [](Given a) { return shuffled_pixels(a, a.integer("downscale_factor"), false); });
    all.add("tril triu", [](Given a) { return triangle(a.b, a.self(), a.op() == "tril", a.value("diagonal")); });
    all.add("broadcast_tensors", [](Given a) { return broadcast_together(a.b, a.list("tensors")); });
    all.add("meshgrid", grids);
}

}  // namespace opscope::exec::torch
