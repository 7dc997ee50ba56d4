// Ops that pass on, rearrange, join or allocate arrays.
#include <algorithm>

#include "dialects/theano/ops.h"

namespace opscope::dialects::theano {
namespace {

template <bool ToDevice>
void transfer(Inference& at) {
    infer_identity(at);
    at.results[0].on_gpu = ToDevice;
}

template <TypeKind Kind>
void change_kind(Inference& at) {
    infer_identity(at);
    at.results[0].kind = Kind;
}

void require_true(Inference& at, const Extent& condition) {
    const Atom* atom = condition.sole_atom();
    if (atom == nullptr) {
        return;
    }
    const Extents& parts = atom->arguments;
    if (atom->kind == Atom::Kind::Minimum) {
        require_true(at, parts[0]);
        require_true(at, parts[1]);
    } else if (atom->kind == Atom::Kind::Select && parts[1].is(0)) {
        at.require({Constraint::Kind::Equal, parts[0], 0});
    } else if (atom->kind == Atom::Kind::Select && parts[2].is(0)) {
        require_true(at, parts[0]);
    } else {
        at.require({Constraint::Kind::AtLeast, condition, 1});
    }
}

/// Rewrites that drop a node keep what it asked of the shapes as an assertion.
void assertion(Inference& at) {
    infer_identity(at);
    for (std::size_t input = 1; input < at.input_count(); ++input) {
        require_true(at, at.scalar(input));
    }
}

void shape(Inference& at) {
    at.set({at.rank(0)});
    at.results[0].contents = at.shape(0);
}

void one_size(Inference& at) {
    at.set({});
    at.results[0].contents = Extents{at.size(0, at.integer("i"))};
}

/// The sizes come as one vector, or one by one with None for those left open.
void specify_shape(Inference& at) {
    infer_identity(at);
    Extents wanted;
    for (std::size_t input = 1; input < at.input_count(); ++input) {
        wanted = joined(wanted, at.has(input) ? at.elements(input) : Extents{at.size(0, std::ssize(wanted))});
    }
    at.set(at.same(at.shape(0), wanted, "a size and the size that was specified"));
}

void dimshuffle(Inference& at) {
    keep_type(at);
    Extents result;
    Integers kept;
    for (const Attribute& axis : at.attributes.at("new_order").as_list()) {
        result.push_back(axis.is_text() ? 1 : at.size(0, axis.as_integer()));
        if (!axis.is_text()) {
            kept.push_back(axis.as_integer());
        }
    }
    at.set(result);
    at.results[0].source = at.fact(0).source;
    if (std::ranges::is_sorted(kept)) {
        at.keep_elements();
    }
}

void reshape(Inference& at) {
    at.keep_elements();
    // Older graphs do not say how long the vector of sizes is.
    const Extents wanted = at.fact(1).contents.value_or(unknown_extents(at.declared_rank()));
    at.set(reshaped(at, at.fact(0).shape, wanted));
}

/// Replaces `count` axes from `first` on.
void regroup(Inference& at, std::int64_t first, std::int64_t count, const Extents& wanted) {
    at.keep_elements();
    const Extents& given = at.shape(0);
    const Extents middle = reshaped(at, part_of(given, first, first + count), wanted);
    at.set(joined(joined(part_of(given, 0, first), middle), part_of(given, first + count)));
}

std::int64_t axis_count(const Inference& at, std::string_view attribute, std::int64_t otherwise) {
    return static_cast<std::int64_t>(front_axis(at.attributes.integer(attribute, otherwise), kHighestRank));
}

void flatten(Inference& at) {
    const std::int64_t kept = axis_count(at, "outdim", 1) - 1;
    regroup(at, kept, at.rank(0) - kept, {-1});
}

void join_axes(Inference& at) {
    regroup(at, axis_count(at, "start_axis", 0), axis_count(at, "n_axes", 0), {-1});
}

void split_axis(Inference& at) {
    regroup(at, axis_count(at, "axis", 0), 1, at.elements(1));
}

void fill(Inference& at) {
    const Extents result = sizes_from(at, 1);
    at.set(result);
    at.broadcast(result, at.shape(0));
    fill_contents(at, at.scalar(0));
}

void make_vector(Inference& at) {
    at.set({static_cast<std::int64_t>(at.input_count())});
    Extents contents;
    for (std::size_t input = 0; input < at.input_count(); ++input) {
        contents.push_back(at.scalar(input));
    }
    const bool is_whole = at.input_count() == 0 || !is_float(at.fact(0).dtype);
    if (is_whole && std::ssize(contents) <= kLongestContents) {
        at.results[0].contents = std::move(contents);
    }
}

/// Before PyTensor 3 the axis is an input.
void join_parts(Inference& at) {
    const bool is_fixed = at.attributes.has("axis");
    concatenate(at, at.facts_from(is_fixed ? 0 : 1), is_fixed ? at.integer("axis") : number_of(at.scalar(0)));
}

void split_parts(Inference& at) {
    const bool is_fixed = at.attributes.has("axis");
    Extents piece = at.shape(0);
    Extent& length = piece[front_axis(is_fixed ? at.integer("axis") : number_of(at.scalar(1)), at.rank(0))];
    const Extent whole = length;
    const Extents sizes = part_sizes(at, is_fixed ? 1 : 2);
    Extent total = 0;
    for (std::size_t output = 0; output < at.results.size(); ++output) {
        length = sizes.at(output);
        total = total + length;
        at.set(piece, output);
    }
    at.same(whole, total, "the size of the axis and the sum of the parts");
}

void tile(Inference& at) {
    Extents repeats = at.elements(1);
    Extents result = at.shape(0);
    result.insert(result.begin(), repeats.size() - std::min(repeats.size(), result.size()), 1);
    repeats.insert(repeats.begin(), result.size() - repeats.size(), 1);
    std::ranges::transform(result, repeats, result.begin(), std::multiplies());
    at.set(result);
}

void repeat(Inference& at) {
    Extents result = at.attributes.has("axis") ? at.shape(0) : Extents{product(at.shape(0))};
    Extent& length = result[front_axis(at.attributes.integer("axis", 0), std::ssize(result))];
    if (product(at.shape(1)).is(1)) {
        length = length * at.scalar(1);
    } else {
        at.same(length, at.size(1, 0), "the size of the axis and the number of counts");
        length = total_of(at.fact(1));
    }
    at.set(result);
}

void extract_diagonal(Inference& at) {
    const Integers axes{at.attributes.integer("axis1", 0), at.attributes.integer("axis2", 1)};
    const Extent offset = at.attributes.integer("offset", 0);
    const Extent rows = at.size(0, axes[0]) + minimum(offset, 0);
    const Extent columns = at.size(0, axes[1]) - maximum(offset, 0);
    at.set(joined(reduced(at.shape(0), axes, false), {maximum(minimum(rows, columns), 0)}));
}

/// The last axis of the input becomes two.
void spread_diagonal(Inference& at, const Extent& offset, std::int64_t first_axis, std::int64_t second_axis) {
    const Extent side = at.size(0, -1) + maximum(offset, offset * -1);
    Extents result = part_of(at.shape(0), 0, -1);
    const std::size_t first = front_axis(first_axis, at.rank(0) + 1);
    const std::size_t second = front_axis(second_axis, at.rank(0) + 1);
    for (const std::size_t axis : {std::min(first, second), std::max(first, second)}) {
        result.insert(result.begin() + static_cast<std::ptrdiff_t>(std::min(axis, result.size())), side);
    }
    at.set(result);
}

void allocate_diagonal(Inference& at) {
    spread_diagonal(at, at.attributes.integer("offset", 0), at.attributes.integer("axis1", 0),
                    at.attributes.integer("axis2", 1));
}

void block_diagonal(Inference& at) {
    Extents result{0, 0};
    for (std::size_t input = 0; input < at.input_count(); ++input) {
        result = {result[0] + at.size(input, 0), result[1] + at.size(input, 1)};
    }
    at.set(result);
}

void add_views(OpTable& all) {
    using enum Trait;
    constexpr OpKind kKind = OpKind::Shape;
    all.add("HostFromGpu", {OpKind::Transfer, transfer<false>, {CopiesToHost, Relabels}});
    all.add("GpuFromHost", {OpKind::Transfer, transfer<true>, {CopiesToDevice, Relabels}});
    all.add("ToGpu", {OpKind::Transfer, infer_identity});
    all.add("ViewOp OutputGuard", {kKind, infer_identity, Views});
    all.add("Rebroadcast Unbroadcast Contiguous", {kKind, infer_identity, {Views, Relabels}});
    all.add(
        "CpuContiguous ZeroGrad DisconnectedGrad UndefinedGrad GradClip GradScale ConsiderConstant Print "
        "SpecifyAssumptions Hint ModelNamed ModelDeterministic ModelPotential",
        {kKind, infer_identity});
    all.add("ScalarFromTensor", {kKind, change_kind<TypeKind::Scalar>, Relabels});
    all.add("TensorFromScalar", {kKind, change_kind<TypeKind::Tensor>, Relabels});
    all.add("Assert CheckAndRaise CheckParameterValue", {OpKind::Control, assertion, Views, "value condition"});
    all.add("TruncationCheck", {OpKind::Control, assertion, {}, "value condition"});
    all.add("SpecifyShape", {kKind, specify_shape, {Views, Relabels}, "x shape"});
    all.add("DimShuffle", {kKind, dimshuffle, {Views, Relabels, AddsAxes}});
    all.add("Reshape", {kKind, reshape, Views, "x shape"});
    all.add("Flatten", {kKind, flatten, Views});
    all.add("JoinDims", {kKind, join_axes});
    all.add("SplitDims", {kKind, split_axis, {}, "x shape"});
    all.add("BroadcastTo", {kKind, fill, Views, "x size"});
}

}  // namespace

void add_layout(OpTable& all) {
    add_views(all);
    all.add("Shape", {OpKind::Shape, shape, {Trait::GivesShape, Trait::IgnoresData}});
    all.add("Shape_i", {OpKind::Shape, one_size, {Trait::GivesShape, Trait::IgnoresData}});
    all.add("MakeVector", {OpKind::Shape, make_vector});

    all.add("Join", {OpKind::Indexing, join_parts});
    all.add("Split", {OpKind::Indexing, split_parts});
    all.add("Tile", {OpKind::Indexing, tile, {}, "x repeats"});
    all.add("Repeat RepeatOp", {OpKind::Indexing, repeat, {}, "x repeats"});
    all.add("ExtractDiag Diagonal", {OpKind::Indexing, extract_diagonal});
    all.add("FillDiagonal FillDiagonalOffset", {OpKind::Indexing, infer_same_shape, {}, "x value offset"});

    constexpr OpKind kKind = OpKind::Allocation;
    all.add("DeepCopyOp", {kKind, infer_identity});
    all.add("Alloc", {kKind, fill, {}, "value size"});
    all.add("AllocEmpty", {kKind, [](Inference& at) { at.set(sizes_from(at, 0)); }, Trait::IgnoresData, "size"});
    all.add("ARange", {kKind, infer_range, {}, "start stop step"});
    all.add("Eye Tri", {kKind, [](Inference& at) { at.set({at.scalar(0), at.scalar(1)}); }, {}, "rows columns offset"});
    all.add("AllocDiag Diag", {kKind, allocate_diagonal});
    all.add("BatchedDiag", {kKind, [](Inference& at) { spread_diagonal(at, 0, -2, -1); }});
    all.add("BlockDiagonal", {kKind, block_diagonal});
}

}  // namespace opscope::dialects::theano
