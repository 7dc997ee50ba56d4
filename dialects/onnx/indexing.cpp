// Ops that pick or place elements by index.
#include "dialects/onnx/ops.h"

namespace opscope::dialects::onnx {
namespace {

void gather_along(Inference& at, const Extents& data, std::int64_t wanted_axis) {
    const auto axis = static_cast<std::int64_t>(front_axis(wanted_axis, std::ssize(data)));
    at.indexes(at.fact(1), data[axis]);
    at.set(joined(joined(part_of(data, 0, axis), at.shape(1)), part_of(data, axis + 1)));
}

void gather(Inference& at) {
    at.results[0].source = at.fact(0).source;
    gather_along(at, at.shape(0), at.integer("axis"));
    if (at.rank(0) == 1 && at.fact(0).contents && at.fact(1).contents) {
        const Extents& contents = *at.fact(0).contents;
        Extents picked;
        for (const std::int64_t index : at.numbers(1)) {
            picked.push_back(contents[front_axis(index, std::ssize(contents))]);
        }
        at.results[0].contents = picked;
    }
}

/// Bytes hold several numbers each along the last axis.
void gather_quantized(Inference& at) {
    Extents data = at.shape(0);
    if (at.fact(0).dtype == DType::UInt8) {
        Extent& last = data.at(data.size() - 1);
        last = last * divide_down(8, at.integer("bits"));
    }
    gather_along(at, data, at.integer("gather_axis"));
}

void gather_elements(Inference& at) {
    at.results[0].shape = at.fact(1).shape;
    at.indexes(at.fact(1), at.size(0, at.integer("axis")));
}

void gather_nd(Inference& at) {
    const Extent used = at.size(1, -1) + at.attributes.integer("batch_dims", 0);
    at.set(joined(part_of(at.shape(1), 0, -1), part_of(at.shape(0), number_of(used))));
}

void scatter_elements(Inference& at) {
    infer_same_shape(at);
    at.indexes(at.fact(1), at.size(0, at.integer("axis")));
    at.same(at.shape(1), at.shape(2), "the sizes of the indices and of the updates");
}

void compress(Inference& at) {
    Extents result = at.attributes.has("axis") ? at.shape(0) : Extents(1);
    const Extent count = total_of(at.fact(1));
    result[front_axis(at.attributes.integer("axis", 0), std::ssize(result))] = count;
    at.set(result);
}

void nonzero(Inference& at) {
    at.set(unknown_extents(2));
    // Runtimes give a scalar one row of indices, where the standard gives it none.
    if (at.rank(0) > 0) {
        at.set({at.rank(0), Extent::unknown()});
    }
}

void top_k(Inference& at) {
    Extents result = at.shape(0);
    Extent& kept = result[front_axis(at.integer("axis"), at.rank(0))];
    const Extent count = at.has(1) ? at.scalar(1) : at.integer("k");
    at.require({Constraint::Kind::AtLeast, kept, count});
    kept = count;
    at.set_all(result);
}

void unique(Inference& at) {
    const Extent count = Extent::unknown();
    at.set_all({count});
    at.results[0].shape.reset();
    at.set({Extent::unknown()}, 2);
    Extents values =
        at.attributes.has("axis") ? at.shape(0) : Extents{product(at.fact(0).shape.value_or(unknown_extents(1)))};
    Extent& axis = values[front_axis(at.attributes.integer("axis", 0), std::ssize(values))];
    at.set({axis}, 2);
    axis = count;
    at.set(values);
}

}  // namespace

void add_indexing(OpTable& all) {
    constexpr OpKind kKind = OpKind::Indexing;
    all.add("Gather", {kKind, gather, {Trait::Picks, Trait::AxisOfInput}});
    all.add("com.microsoft.GatherBlockQuantized", {kKind, gather_quantized});
    all.add("GatherElements", {kKind, gather_elements, Trait::AxisOfInput});
    all.add("GatherND com.microsoft.GatherND", {kKind, gather_nd});
    all.add("Scatter ScatterElements", {kKind, scatter_elements, Trait::AxisOfInput});
    all.add("ScatterND TensorScatter ReverseSequence Trilu com.microsoft.Trilu", {kKind, infer_same_shape});
    all.add("Compress", {kKind, compress, Trait::AxisOfInput});
    all.add("NonZero", {kKind, nonzero});
    all.add("Unique", {kKind, unique, Trait::AxisOfInput});
    all.add("TopK", {OpKind::Reduction, top_k, Trait::AxisOfInput});
}

}  // namespace opscope::dialects::onnx
