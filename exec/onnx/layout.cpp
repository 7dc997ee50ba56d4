// Shapes, views, and arrays that are cut up or joined.
#include "exec/onnx/common.h"
#include "exec/onnx/families.h"
#include "exec/ops/indexing.h"

namespace opscope::exec::onnx {
namespace {

Slot shape(const Lowering& n) {
    const std::int64_t start = n.attributes.integer("start", 0);
    const std::int64_t end = n.attributes.integer("end", kMaxRank);
    return compute_shape(n.b, {n.in(0)}, {Use::Shape}, [start, end](Call& call) {
        const std::int64_t rank = call.in(0).rank();
        const auto resolve = [rank](std::int64_t at) {
            return static_cast<int>(std::clamp<std::int64_t>(at < 0 ? at + rank : at, 0, rank));
        };
        return call.in(0).shape().part(resolve(start), std::max(resolve(start), resolve(end)));
    });
}

Slot size(const Lowering& n) {
    return compute_size(n.b, {n.in(0)}, {Use::Shape}, [](Call& call) { return call.in(0).size(); });
}

Slot reshape_node(const Lowering& n) {
    const bool copies_zeros = !n.attributes.flag("allowzero");
    return view(n.b, n.in(0), {attribute_or_input(n, "shape", 1)}, [copies_zeros](Call& call) {
        const Tensor& x = call.in(0);
        Dims wanted = call.in(1).to_dims();
        for (int axis = 0; copies_zeros && axis < wanted.size(); ++axis) {
            wanted[axis] = wanted[axis] == 0 ? x.dim(axis) : wanted[axis];
        }
        return call.reshaped(x, with_free_size(wanted, x.size()));
    });
}

/// With no axes given, all of size 1 go.
Tensor squeezed(Call& call) {
    const Tensor& x = call.in(0);
    if (call.has(1) && call.in(1).size() > 0) {
        return squeezed_view(x, call.in(1).to_dims());
    }
    Dims axes;
    for (int axis = 0; axis < x.rank(); ++axis) {
        if (x.shape()[axis] == 1) {
            axes.push_back(axis);
        }
    }
    return squeezed_view(x, axes);
}

Tensor unsqueezed(Call& call) {
    return expanded_view(call.in(0), call.in(1).to_dims());
}

Slot transpose_node(const Lowering& n) {
    if (n.attributes.has("perm")) {
        return transpose(n.b, n.in(0), n.attributes.integers("perm"));
    }
    return view(n.b, n.in(0), {}, [](Call& call) {
        Dims order = Dims::counting(call.in(0).rank());
        std::ranges::reverse(order);
        return call.in(0).transposed(order);
    });
}

Slot slice(const Lowering& n) {
    const Slots bounds{attribute_or_input(n, "starts", 1), attribute_or_input(n, "ends", 2),
                       attribute_or_input(n, "axes", 3), n.optional(4)};
    return view(n.b, n.in(0), bounds, [](Call& call) {
        Tensor x = call.in(0);
        const Dims starts = call.in(1).to_dims();
        for (int at = 0; at < starts.size(); ++at) {
            const int axis = checked_axis(call.has(3) ? call.in(3).integer(at) : at, x.rank());
            // Unlike Python, ONNX moves a start before the first element onto it, whatever the direction.
            const std::int64_t start = std::max(starts[at], -x.shape()[axis]);
            x = slice_axis(x, axis, start, call.in(2).integer(at), call.has(4) ? call.in(4).integer(at) : 1);
        }
        return x;
    });
}

Slots split_node(const Lowering& n) {
    const std::int64_t axis = n.attributes.integer("axis", 0);
    const Slot sizes = attribute_or_input(n, "split", 1);
    return sizes ? split(n.b, n.in(0), n.b.integer(axis), sizes, n.node.outputs.size())
                 : split_evenly(n.b, n.in(0), axis, n.node.outputs.size());
}

Slot tile_node(const Lowering& n) {
    if (!n.optional(2)) {
        return tile(n.b, n.in(0), n.in(1));
    }
    const Slot repeats = compute_shape(n.b, n.inputs, {Use::Shape, Use::Host}, [](Call& call) {
        Dims counts = Dims::filled(call.in(0).rank(), 1);
        counts[checked_axis(call.in(2).integer(), counts.size())] = call.in(1).integer();
        return counts;
    });
    return tile(n.b, n.in(0), repeats);
}

/// DepthToSpace, or its reverse.
Slot move_blocks(const Lowering& n, bool to_space) {
    const std::int64_t block = n.attributes.at("blocksize").as_integer();
    const bool depth_first = choice(n, "mode", "DCR CRD") == 0;
    if (block < 1 || block > 1 << 20) {
        fail("{} cannot be the size of a block", block);
    }
    return view(n.b, n.in(0), {}, [=](Call& call) {
        const Tensor& x = call.in(0);
        require_shape(x, {-1, -1, -1, -1}, "the input");
        const Dims& s = x.shape();
        if (to_space) {
            const std::int64_t depth = s[1] / block / block;
            const Tensor cut = call.reshaped(x, depth_first ? Dims{s[0], block, block, depth, s[2], s[3]}
                                                            : Dims{s[0], depth, block, block, s[2], s[3]});
            return call.reshaped(cut.transposed(depth_first ? Dims{0, 3, 4, 1, 5, 2} : Dims{0, 1, 4, 2, 5, 3}),
                                 {s[0], depth, s[2] * block, s[3] * block});
        }
        const Tensor cut = call.reshaped(x, {s[0], s[1], s[2] / block, block, s[3] / block, block});
        return call.reshaped(cut.transposed(depth_first ? Dims{0, 3, 5, 1, 2, 4} : Dims{0, 1, 3, 5, 2, 4}),
                             {s[0], s[1] * block * block, s[2] / block, s[3] / block});
    });
}

}  // namespace

void add_layout(Converters& all) {
    all.add("Identity MemcpyFromHost MemcpyToHost", [](const Lowering& n) { return n.in(0); });
    all.add("Shape", shape);
    all.add("Size", size);
    all.add("Reshape", reshape_node);
    all.add("Flatten", [](const Lowering& n) { return flatten(n.b, n.in(0), n.attributes.integer("axis", 1)); });
    all.add("Squeeze",
            [](const Lowering& n) { return view(n.b, n.in(0), {attribute_or_input(n, "axes", 1)}, squeezed); });
    all.add("Unsqueeze",
            [](const Lowering& n) { return view(n.b, n.in(0), {attribute_or_input(n, "axes", 1)}, unsqueezed); });
    all.add("Transpose", transpose_node);
    all.add("Slice", slice);
    all.add("Split", split_node);
    all.add("Concat", [](const Lowering& n) {
        return concatenate(n.b, cast(n.b, n.inputs, n.b.dtype(n.in(0))), n.b.integer(n.attributes.integer("axis", 1)));
    });
    all.add("Expand", [](const Lowering& n) { return broadcast_to(n.b, n.in(0), n.in(1), true); });
    all.add("Tile", tile_node);
    all.add("DepthToSpace", [](const Lowering& n) { return move_blocks(n, true); });
    all.add("SpaceToDepth", [](const Lowering& n) { return move_blocks(n, false); });
    all.add("Trilu", [](const Lowering& n) {
        return triangle(n.b, n.in(0), !n.attributes.flag("upper", true), n.optional(1) ? n.in(1) : n.b.integer(0));
    });
}

}  // namespace opscope::exec::onnx
