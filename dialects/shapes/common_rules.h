#pragma once

#include "dialects/shapes/inference.h"
#include "dialects/window.h"

// Shape rules, and parts of them, that hold in every family.
namespace opscope::dialects {

/// The first result has the shape of the first input.
void infer_same_shape(Inference& at);
/// The first result is the first input.
void infer_identity(Inference& at);
void infer_call(Inference& at);
/// The first input chooses between two bodies, which take the other inputs.
void infer_branches(Inference& at);
/// The result of a choice by a condition that may be unknown.
Fact chosen(const Extent& condition, const Fact& if_true, const Fact& if_false);

/// The axes from `first` up to `last`; both may count from the end.
Extents part_of(const Extents& shape, std::int64_t first, std::int64_t last = kHighestRank);
Extents joined(Extents front, const Extents& back);
/// 0, 1, ...
Integers first_axes(std::int64_t count);

/// What all the inputs that are there broadcast to.
Extents broadcast_inputs(Inference& at);
/// Sets the contents of the first result from those of the inputs, if these are known and line up.
void map_contents(Inference& at, Extent (*compute)(const Extents& operands));
/// Keeps the contents through a cast to `dtype`, where that leaves them as they are.
void cast_contents(Inference& at, DType dtype);

/// Fills the contents of the first result with one element, if that is known and the result is small.
void fill_contents(Inference& at, const Extent& element);
/// The sum of the elements of a mask or of a list of counts; unknown if they are.
Extent total_of(const Fact& counts);
/// The sizes of the parts of a split. Unlike other contents, a constant list of them may be long.
Extents part_sizes(const Inference& at, std::size_t input);

Extents reduced(const Extents& shape, const Integers& axes, bool keeps_axes);
/// `wanted` may hold one -1.
Extents reshaped(Inference& at, const std::optional<Extents>& shape, Extents wanted);
/// Sets the first result to the inputs side by side.
void concatenate(Inference& at, const std::vector<Fact>& parts, std::int64_t axis);
/// NumPy's matmul. It also sets the cost.
Extents matrix_product(Inference& at, const Extents& left, const Extents& right);

/// A slice by Python's rules.
struct Slice {
    std::optional<Extent> start;
    std::optional<Extent> stop;
    Extent step = 1;

    /// How much it leaves of an axis.
    Extent length(const Extent& size) const;
    /// Absent unless the bounds are numbers.
    std::optional<Extents> of(const Extents& contents) const;
};

Extent range_length(const Extent& start, const Extent& stop, const Extent& step);
/// For a node whose inputs are the start, the stop and the step.
void infer_range(Inference& at);

/// The places of a window along each of the axes in `space`.
Extents slide(Inference& at, const Window& window, const Extents& space, const Extents& size);
/// The least input that gives that many places: the inverse of `slide`.
Extents spread(const Window& window, const Extents& places, const Extents& size);
/// Of (batch, channels, space...) with (filters, channels / groups, window...). It also sets the cost.
Extents convolved(Inference& at, const Extents& images, const Extents& filters, const Window& window,
                  std::int64_t groups);

}  // namespace opscope::dialects
