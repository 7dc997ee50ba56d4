// Rotary position embedding, in the standard's form and ONNX Runtime's.
#include "exec/onnx/rotary.h"

#include "exec/onnx/attention.h"
#include "exec/onnx/families.h"
#include "exec/ops/indexing.h"

namespace opscope::exec::onnx {
namespace {

Slot rotate_as_asked(const Lowering& n, Slot heads, Slot cosines, Slot sines) {
    const std::int64_t given = n.attributes.integer("rotary_embedding_dim", 0);
    const Slot width = given > 0 ? n.b.integer(given) : dimension(n.b, heads, 3);
    const Slot turned = rotate_heads(n.b, heads, width, {cosines, sines, n.attributes.flag("interleaved")});
    return merge_heads(n.b, turned, n.in(0));
}

Slot standard_rotary_embedding(const Lowering& n) {
    const auto table = [&](std::size_t input) {
        return n.optional(3) ? take(n.b, n.in(input), n.in(3), 0) : n.in(input);
    };
    const Slot heads = split_heads(n.b, n.in(0), n.attributes.integer("num_heads", 0));
    const Slot cosines = table(1);
    return rotate_as_asked(n, heads, cosines, table(2));
}

/// Unless the node turns only a part of each head, the width of its table tells the size of a head.
Slot heads_for_table(const Lowering& n) {
    if (n.attributes.integer("rotary_embedding_dim", 0) > 0) {
        return split_heads(n.b, n.in(0), n.attributes.integer("num_heads", 0));
    }
    return view_like(n.b, {n.in(0), n.in(2)}, [](Call& call) {
        const std::int64_t head_size = std::max<std::int64_t>(2 * call.in(1).dim(-1), 1);
        return with_heads_split(call, call.in(0), call.in(0).dim(-1) / head_size);
    });
}

/// A matrix holds the position of each token. A single number is that of the first, and the others follow it.
Slot token_positions(Builder& b, Slot given, Slot heads) {
    const Slot step = compute_size(b, {given}, {Use::Shape}, [](Call& call) {
        const bool is_offset = call.in(0).rank() < 2 && call.in(0).size() == 1;
        if (!is_offset) {
            require_shape(call.in(0), {-1, -1}, "the positions");
        }
        return is_offset ? 1 : 0;
    });
    const Slot tokens = expand_dims(b, positions_along(b, heads, 2), {0});
    return map(b, {given, tokens, step}, [](const Scalars& v) { return v[0] + v[1] * v[2]; });
}

Slot runtime_rotary_embedding(const Lowering& n) {
    if (n.attributes.flag("is_packed_batching")) {
        fail("there is no kernel for is_packed_batching");
    }
    const Slot heads = heads_for_table(n);
    const Slot positions = token_positions(n.b, n.in(1), heads);
    const Slot cosines = take(n.b, n.in(2), positions, 0);
    return rotate_as_asked(n, heads, cosines, take(n.b, n.in(3), positions, 0));
}

}  // namespace

Slot rotate_heads(Builder& b, Slot x, Slot width, const Rotation& rotation) {
    const auto columns = [&](Slot array, Slot start, Slot stop, Slot step = {}) {
        return index(b, array, {Index::slice(), Index::slice(), Index::slice(), Index::slice(start, stop, step)});
    };
    const Slot turning = columns(x, {}, width);
    const Slots pairs = rotation.interleaved ? Slots{columns(turning, {}, {}, b.integer(2)),
                                                     columns(turning, b.integer(1), {}, b.integer(2))}
                                             : split_evenly(b, turning, 3, 2);
    const Slots tables{expand_dims(b, rotation.cosines, {1}), expand_dims(b, rotation.sines, {1})};
    Slots turned = map_many(b, pairs + tables, [](const Scalars& v) {
        return Scalars{(v[2] * v[0] - v[3] * v[1]).to(v[0].dtype()), (v[3] * v[0] + v[2] * v[1]).to(v[0].dtype())};
    });
    if (rotation.interleaved) {
        turned = {reshape_like(b, move_axis(b, stack(b, turned, b.dtype(x)), 0, -1), turning)};
    }
    return concatenate(b, turned + Slots{columns(x, width, {})}, b.integer(3));
}

void add_rotary(Converters& all) {
    all.add("RotaryEmbedding", standard_rotary_embedding);
    all.add("com.microsoft.RotaryEmbedding", runtime_rotary_embedding);
}

}  // namespace opscope::exec::onnx
