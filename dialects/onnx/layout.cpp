// Ops that rearrange, cut, join or pad their input.
#include <algorithm>

#include "dialects/onnx/ops.h"

namespace opscope::dialects::onnx {
namespace {

void shape(Inference& at) {
    at.set({Extent::unknown()});
    Slice part;
    part.start = at.attributes.integer("start", 0);
    part.stop = at.attributes.integer("end", kHighestRank);
    at.results[0].contents = part.of(at.shape(0));
    at.set({part.length(at.rank(0))});
}

void size(Inference& at) {
    at.set({});
    at.results[0].contents = Extents{product(at.shape(0))};
}

void reshape(Inference& at) {
    at.keep_elements();
    Extents wanted = at.elements("shape", 1).value_or(Extents());
    for (std::size_t axis = 0; axis < wanted.size(); ++axis) {
        if (wanted[axis].is(0) && !at.attributes.flag("allowzero")) {
            wanted[axis] = at.size(0, static_cast<std::int64_t>(axis));
        }
    }
    at.set(unknown_extents(std::ssize(wanted)));
    at.set(reshaped(at, at.fact(0).shape, wanted));
}

void flatten(Inference& at) {
    at.keep_elements();
    at.set(unknown_extents(2));
    const std::int64_t axis = at.integer("axis");
    at.set({product(part_of(at.shape(0), 0, axis)), product(part_of(at.shape(0), axis))});
}

void squeeze(Inference& at) {
    at.keep_elements();
    const Extents& given = at.shape(0);
    std::optional<Integers> axes = at.numbers("axes", 1);
    if (!axes) {
        axes = first_axes(at.rank(0));
        std::erase_if(*axes, [&](std::int64_t axis) { return number_of(given[axis]) != 1; });
    }
    at.set(reduced(given, *axes, false));
    for (const std::int64_t axis : *axes) {
        at.same(at.size(0, axis), 1, "the size of an axis to remove and the size that it must have");
    }
}

void unsqueeze(Inference& at) {
    at.keep_elements();
    const Integers axes = at.numbers("axes", 1).value_or(Integers());
    std::vector<bool> is_new(at.shape(0).size() + axes.size());
    for (const std::int64_t axis : axes) {
        is_new[front_axis(axis, std::ssize(is_new))] = true;
    }
    Extents result;
    for (std::size_t next = 0; const bool is_added : is_new) {
        result.push_back(is_added ? 1 : at.shape(0).at(next++));
    }
    at.set(result);
}

void transpose(Inference& at) {
    at.results[0].source = at.fact(0).source;
    Integers order = at.attributes.integers("perm");
    if (order.empty()) {
        order = first_axes(at.rank(0));
        std::ranges::reverse(order);
    }
    at.require_rank(0, std::ssize(order));
    Extents result;
    for (const std::int64_t axis : order) {
        result.push_back(at.size(0, axis));
    }
    at.set(result);
    const std::optional<Extents>& contents = at.fact(0).contents;
    if (contents && order == Integers{1, 0}) {  // PyTorch's exporter reorders pads like this
        const std::int64_t rows = number_of(at.size(0, 0));
        const std::int64_t columns = number_of(at.size(0, 1));
        Extents moved;
        for (std::int64_t index = 0; index < std::ssize(*contents) && rows > 0; ++index) {
            moved.push_back(contents->at(index % rows * columns + index / rows));
        }
        at.results[0].contents = moved;
    }
}

void concat(Inference& at) {
    concatenate(at, at.facts_from(0), at.attributes.integer("axis", 1));
}

/// The result's scale and zero point come first, and each part is followed by its own.
void quantized_concat(Inference& at) {
    std::vector<Fact> parts;
    for (std::size_t input = 2; input < at.input_count(); input += 3) {
        parts.push_back(type_only(at.fact(input)));
    }
    concatenate(at, parts, at.integer("axis"));
}

void split_axis(Inference& at) {
    Extents piece = at.shape(0);
    const std::size_t axis = front_axis(at.attributes.integer("axis", 0), at.rank(0));
    const Extent whole = piece[axis];
    const Extent even = divide_up(whole, std::ssize(at.results));
    const std::optional<Extents> sizes = at.has(1) ? part_sizes(at, 1) : at.elements("split", 1);
    Extent start = 0;
    for (std::size_t output = 0; output < at.results.size(); ++output) {
        const bool is_last = output + 1 == at.results.size();
        if (sizes) {
            piece[axis] = sizes->at(output);
        } else {
            piece[axis] = is_last ? maximum(whole - start, 0) : even;
        }
        at.set(piece, output);
        if (at.rank(0) == 1 && at.fact(0).contents) {
            at.results[output].contents = Slice{start, start + piece[axis]}.of(*at.fact(0).contents);
        }
        start = start + piece[axis];
    }
    if (sizes) {
        at.same(whole, start, "the size of the axis and the sum of the parts");
    }
}

/// The rows of an array's contents that a slice of its first axis leaves.
std::optional<Extents> sliced_rows(const Slice& slice, const Extents& contents, std::int64_t rows) {
    auto picked = slice.of(extents_of(first_axes(rows)));
    if (!picked || rows == 0) {
        return picked;
    }
    const std::int64_t width = std::ssize(contents) / rows;
    Extents result;
    for (const Extent& row : *picked) {
        result = joined(result, part_of(contents, row.constant() * width, (row.constant() + 1) * width));
    }
    return result;
}

void slice(Inference& at) {
    at.results[0].source = at.fact(0).source;
    Extents result = at.shape(0);
    at.set(unknown_extents(at.rank(0)));
    const Extents starts = at.elements("starts", 1).value_or(Extents());
    const Extents ends = at.elements("ends", 2).value_or(Extents());
    const Integers axes = at.numbers("axes", 3).value_or(first_axes(std::ssize(starts)));
    const Extents steps = at.elements("steps", 4).value_or(Extents(axes.size(), 1));
    for (std::size_t each = 0; each < axes.size(); ++each) {
        const std::size_t axis = front_axis(axes[each], at.rank(0));
        Slice part{starts.at(each), ends.at(each), steps.at(each)};
        if (is_less(part.step, 0).is(1) && is_less(starts[each], 0).is(1)) {
            // Unlike Python, ONNX moves a start before the first element onto it.
            part.start = minimum(maximum(result[axis] + starts[each], 0), result[axis] - 1);
        }
        result[axis] = part.length(result[axis]);
        if (axes.size() == 1 && axis == 0 && at.fact(0).contents) {
            at.results[0].contents = sliced_rows(part, *at.fact(0).contents, number_of(at.size(0, 0)));
        }
    }
    at.set(result);
}

void expand(Inference& at) {
    at.results[0].source = at.fact(0).source;
    at.set(at.broadcast(at.shape(0), at.elements(1)));
    fill_contents(at, at.scalar(0));
}

void tile(Inference& at) {
    Extents result = at.shape(0);
    at.set(unknown_extents(at.rank(0)));
    Extents repeats(result.size(), 1);
    if (at.has(2)) {  // opset 1 repeats along one axis
        repeats[front_axis(number_of(at.scalar(2)), at.rank(0))] = at.scalar(1);
    } else {
        repeats = at.elements(1);
    }
    for (std::size_t axis = 0; axis < result.size(); ++axis) {
        result[axis] = result[axis] * repeats.at(axis);
    }
    at.set(result);
}

void pad(Inference& at) {
    Extents result = at.shape(0);
    at.set(unknown_extents(at.rank(0)));
    const Extents pads = at.elements(at.node.opset < 2 ? "paddings" : "pads", 1).value_or(Extents());
    const Integers axes = at.numbers("axes", 3).value_or(first_axes(at.rank(0)));
    for (std::size_t each = 0; each < axes.size(); ++each) {
        Extent& padded = result[front_axis(axes[each], at.rank(0))];
        padded = padded + pads.at(each) + pads.at(each + axes.size());
    }
    at.set(result);
}

void center_crop_pad(Inference& at) {
    Extents result = at.shape(0);
    const Integers axes = at.attributes.integers("axes", first_axes(at.rank(0)));
    const Extents wanted = at.elements(1);
    for (std::size_t each = 0; each < axes.size(); ++each) {
        result[front_axis(axes[each], at.rank(0))] = wanted.at(each);
    }
    at.set(result);
}

Extent divided_evenly(Inference& at, const Extent& whole, const Extent& divisor) {
    const Extent part = divide_down(whole, divisor);
    at.same(whole, part * divisor, "a size and the nearest multiple of the block");
    return part;
}

void depth_to_space(Inference& at) {
    at.require_rank(0, 4);
    const Extent block = at.integer("blocksize");
    at.set({at.size(0, 0), divided_evenly(at, at.size(0, 1), block * block), at.size(0, 2) * block,
            at.size(0, 3) * block});
}

void space_to_depth(Inference& at) {
    at.require_rank(0, 4);
    const Extent block = at.integer("blocksize");
    at.set({at.size(0, 0), at.size(0, 1) * block * block, divided_evenly(at, at.size(0, 2), block),
            divided_evenly(at, at.size(0, 3), block)});
}

}  // namespace

void add_layout(OpTable& all) {
    all.add("Identity", {OpKind::Shape, infer_identity, Trait::Relabels});
    all.add("MemcpyToHost", {OpKind::Transfer, infer_identity, {Trait::CopiesToHost, Trait::Relabels}});
    all.add("MemcpyFromHost", {OpKind::Transfer, infer_identity, {Trait::CopiesToDevice, Trait::Relabels}});
    all.add("Shape", {OpKind::Shape, shape, {Trait::GivesShape, Trait::IgnoresData}});
    all.add("Size", {OpKind::Shape, size, Trait::IgnoresData});
    all.add("Reshape", {OpKind::Shape, reshape});
    all.add("Flatten", {OpKind::Shape, flatten, Trait::AxisOfInput});
    all.add("Squeeze", {OpKind::Shape, squeeze});
    all.add("Unsqueeze", {OpKind::Shape, unsqueeze, Trait::Relabels});
    all.add("Transpose", {OpKind::Shape, transpose});
    all.add("Expand", {OpKind::Shape, expand});
    all.add("DepthToSpace", {OpKind::Shape, depth_to_space});
    all.add("SpaceToDepth", {OpKind::Shape, space_to_depth});
    all.add("Concat", {OpKind::Indexing, concat, Trait::AxisOfInput});
    all.add("com.microsoft.QLinearConcat", {OpKind::Indexing, quantized_concat});
    all.add("Split", {OpKind::Indexing, split_axis, Trait::AxisOfInput});
    all.add("Slice", {OpKind::Indexing, slice});
    all.add("Tile", {OpKind::Indexing, tile});
    all.add("Pad", {OpKind::Indexing, pad});
    all.add("CenterCropPad", {OpKind::Indexing, center_crop_pad});
    all.add("Pack Unpack DequantizePacked", {OpKind::Shape});
}

}  // namespace opscope::dialects::onnx
