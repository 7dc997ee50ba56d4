// The ops whose results share the memory of their input. They keep its element type, whatever the node declares,
// since a write through a view replays them on positions.
#include "exec/torch/views.h"

#include <numeric>

#include "exec/torch/families.h"

namespace opscope::exec::torch {
namespace {

std::size_t result_count(const Arguments& a) {
    return a.n.node.outputs.size();
}

Slot swapped(const Arguments& a, std::int64_t first, std::int64_t second) {
    if (a.rank() < 2) {
        return a.self();
    }
    Integers order = Dims::counting(a.rank()).vector();
    std::swap(order[checked_axis(first, a.rank())], order[checked_axis(second, a.rank())]);
    return transpose(a.b, a.self(), order);
}

Slot permuted(const Arguments& a) {
    Integers order = a.integers("dims");
    std::ranges::transform(order, order.begin(), [&](std::int64_t axis) { return checked_axis(axis, a.rank()); });
    return transpose(a.b, a.self(), order);
}

Slot with_axes_moved(const Arguments& a) {
    const Integers from = a.integers("source");
    const Integers to = a.integers("destination");
    const unsigned moved = axis_mask(from, a.rank());
    Integers order(a.rank(), -1);
    for (std::size_t at = 0; at < from.size(); ++at) {
        order[checked_axis(nth(to, at), a.rank())] = checked_axis(from[at], a.rank());
    }
    for (int axis = 0; axis < a.rank(); ++axis) {
        if (!has_axis(moved, axis)) {
            *std::ranges::find(order, -1) = axis;
        }
    }
    return transpose(a.b, a.self(), order);
}

Slot flattened(const Arguments& a) {
    return reshape_by(a.b, {a.self()}, [first = a.axis("start_dim"), last = a.axis("end_dim")](Call& call) {
        const Dims shape = call.in(0).rank() > 0 ? call.in(0).shape() : Dims{1};
        return shape.part(0, first) + Dims{shape.part(first, last + 1).product()} + shape.part(last + 1, shape.size());
    });
}

Slot unflattened(const Arguments& a) {
    return view(a.b, a.self(), {a.sizes("sizes")}, [axis = a.axis("dim")](Call& call) {
        const Tensor& x = call.in(0);
        const Dims parts = with_free_size(call.in(1).to_dims(), x.dim(axis));
        return call.reshaped(x, x.shape().part(0, axis) + parts + x.shape().part(axis + 1, x.rank()));
    });
}

/// An axis whose size is not 1 stays.
Slot squeezed(const Arguments& a) {
    const unsigned asked = a.has("dim") ? axis_mask(a.integers("dim"), std::max(a.rank(), 1)) : ~0U;
    return view(a.b, a.self(), {}, [asked](Call& call) {
        Dims axes;
        for (int axis = 0; axis < call.in(0).rank(); ++axis) {
            if (has_axis(asked, axis) && call.in(0).dim(axis) == 1) {
                axes.push_back(axis);
            }
        }
        return squeezed_view(call.in(0), axes);
    });
}

Slot expanded(const Arguments& a) {
    return view(a.b, a.self(), {a.sizes("size")}, [](Call& call) {
        Dims shape = call.in(1).to_dims();
        for (int axis = 0; axis < shape.size(); ++axis) {
            shape[axis] = shape[axis] == -1 ? call.in(0).dim(axis - shape.size()) : shape[axis];
        }
        checked_size(shape);
        return call.in(0).broadcast_to(shape);
    });
}

Slot narrowed(const Arguments& a) {
    return view(a.b, a.self(), {a.value("start"), a.value("length")}, [axis = a.axis("dim")](Call& call) {
        const std::int64_t start = call.in(1).integer();
        return call.in(0).sliced(axis, start < 0 ? start + call.in(0).dim(axis) : start, call.in(2).integer());
    });
}

Slot sliding_windows(const Arguments& a) {
    return view(a.b, a.self(), {a.value("size"), a.value("step")}, [axis = a.axis("dimension")](Call& call) {
        const Tensor& x = call.in(0);
        const std::int64_t size = checked_size({call.in(1).integer()});
        const std::int64_t step = checked_size({call.in(2).integer()});
        if (size > x.dim(axis) || step == 0) {
            fail("windows of {} in steps of {} do not fit an axis of {}", size, step, x.dim(axis));
        }
        Dims shape = x.shape() + Dims{size};
        Dims strides = x.strides() + Dims{x.strides()[axis]};
        shape[axis] = (x.dim(axis) - size) / step + 1;
        strides[axis] *= step;
        return x.restrided(shape, strides);
    });
}

/// The strides count in PyTorch's memory, so the elements are first put in that order.
Slot restrided(const Arguments& a) {
    if (!a.n.attributes.has(dialects::torch::kMemoryOrder)) {
        fail("its input is itself a view of a part of a tensor");
    }
    const Slot in_order = transpose(a.b, a.self(), a.n.attributes.integers(dialects::torch::kMemoryOrder));
    return view(a.b, in_order, {a.sizes("size"), a.sizes("stride"), a.optional("storage_offset")}, [](Call& call) {
        const Dims shape = call.in(1).to_dims();
        onnx::require_shape(call.in(2), {shape.size()}, "the strides");
        checked_size(shape);
        return call.contiguous(call.in(0))
            .restrided(shape, call.in(2).to_dims(), call.has(3) ? call.in(3).integer() : 0);
    });
}

/// `end_of` gives where each piece ends, from the size of the axis and the parameter.
Slots pieces(const Arguments& a, Slot parameter,
             std::int64_t (*end_of)(std::int64_t piece, std::int64_t size, const Tensor& parameter)) {
    const auto run = [axis = a.axis("dim"), end_of](Call& call) {
        const std::int64_t size = call.in(0).dim(axis);
        std::int64_t start = 0;
        for (std::size_t piece = 0; piece < call.outputs(); ++piece) {
            const std::int64_t end = end_of(static_cast<std::int64_t>(piece), size, call.in(1));
            call.out(piece) = slice_axis(call.in(0), axis, start, end, 1);
            start = end;
        }
    };
    return a.b.emit({"split", Affinity::View, {Use::Data, Use::Host}, run}, {a.self(), parameter},
                    std::vector(result_count(a), a.b.dtype(a.self())));
}

Slots by_sizes(const Arguments& a, std::string_view name) {
    return exec::split(a.b, a.self(), a.b.integer(a.axis("dim")), a.sizes(name), result_count(a));
}

Slots by_size(const Arguments& a) {
    if (a.n.node.op.ends_with(".sizes")) {
        return by_sizes(a, "split_size");
    }
    return pieces(a, a.value("split_size"),
                  [](std::int64_t piece, std::int64_t, const Tensor& each) { return (piece + 1) * each.integer(); });
}

Slots chunks(const Arguments& a) {
    return pieces(a, a.value("chunks"), [](std::int64_t piece, std::int64_t size, const Tensor& count) {
        return (piece + 1) * divide_up(size, std::max<std::int64_t>(count.integer(), 1));
    });
}

Slots sections(const Arguments& a) {
    if (a.has("indices")) {
        return pieces(a, a.sizes("indices"), [](std::int64_t piece, std::int64_t size, const Tensor& ends) {
            return piece < ends.size() ? ends.integer(piece) : size;
        });
    }
    return pieces(a, a.value("sections"), [](std::int64_t piece, std::int64_t size, const Tensor& given) {
        const std::int64_t count = std::max<std::int64_t>(given.integer(), 1);
        return (piece + 1) * (size / count) + std::min(piece + 1, size % count);
    });
}

Slots unbound(const Arguments& a) {
    Slots rows;
    for (std::size_t row = 0; row < result_count(a); ++row) {
        rows.push_back(take(a.b, a.self(), a.b.integer(static_cast<std::int64_t>(row)), a.axis("dim")));
    }
    return rows;
}

}  // namespace

std::vector<Index> along(int axis, const Index& last) {
    std::vector<Index> indices(axis);
    indices.push_back(last);
    return indices;
}

std::vector<Index> basic_indices(const Arguments& a) {
    if (a.has("index")) {
        return along(a.axis("dim"), Index::scalar(a.value("index")));
    }
    return along(a.axis("dim"), Index::slice(a.optional("start"), a.optional("end"), a.optional("step")));
}

void add_views(AtenConverters& all) {
    using Given = const Arguments&;
    all.add("alias detach lift_fresh lift_fresh_copy contiguous clone resolve_conj resolve_neg positive",
            [](Given a) { return a.self(); });
    all.add("view _unsafe_view", [](Given a) { return reshape(a.b, a.self(), a.sizes("size")); });
    all.add("reshape", [](Given a) { return reshape(a.b, a.self(), a.sizes("shape")); });
    all.add("view_as reshape_as", [](Given a) { return reshape_like(a.b, a.self(), a.value("other")); });
    all.add("ravel", [](Given a) { return ravel(a.b, a.self()); });
    all.add("flatten", flattened);
    all.add("unflatten", unflattened);
    all.add("squeeze", squeezed);
    all.add("unsqueeze", [](Given a) { return expand_dims(a.b, a.self(), {a.integer("dim")}); });
    all.add("expand broadcast_to", expanded);
    all.add("expand_as", [](Given a) { return broadcast_to(a.b, a.self(), shape_of(a.b, a.value("other"))); });
    all.add("permute", permuted);
    all.add("transpose swapdims", [](Given a) { return swapped(a, a.integer("dim0"), a.integer("dim1")); });
    all.add("swapaxes", [](Given a) { return swapped(a, a.integer("axis0"), a.integer("axis1")); });
    all.add("t mT", [](Given a) { return swapped(a, -2, -1); });
    all.add("numpy_T", [](Given a) {
        Integers order(a.rank());
        std::iota(order.rbegin(), order.rend(), 0);
        return transpose(a.b, a.self(), order);
    });
    all.add("movedim moveaxis", with_axes_moved);
    all.add("select slice", [](Given a) { return index(a.b, a.self(), basic_indices(a)); });
    all.add("narrow", narrowed);
    all.add("diagonal",
            [](Given a) { return diagonal(a.b, a.self(), a.integer("offset"), a.integer("dim1"), a.integer("dim2")); });
    all.add("unfold", sliding_windows);
    all.add("as_strided", restrided);
    all.add("split unsafe_split", by_size);
    all.add("split_with_sizes", [](Given a) { return by_sizes(a, "split_sizes"); });
    all.add("chunk unsafe_chunk", chunks);
    all.add("tensor_split", sections);
    all.add("unbind", unbound);
}

}  // namespace opscope::exec::torch
