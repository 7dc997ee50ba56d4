#pragma once

#include <optional>

#include "exec/core/builder.h"
#include "exec/core/scalar.h"
#include "exec/core/tensor.h"

// NumPy's basic and advanced indexing.
namespace opscope::exec {

/// What stands between two commas in x[...].
struct Index {
    enum class Kind : std::uint8_t { Slice, NewAxis, Scalar, Array };

    Kind kind = Kind::Slice;
    Slots values = Slots(3);  ///< a slice's start, stop and step, each optional; or the one index

    static Index slice(Slot start = {}, Slot stop = {}, Slot step = {}) { return {Kind::Slice, {start, stop, step}}; }
    static Index new_axis() { return {Kind::NewAxis, {}}; }
    static Index scalar(Slot value) { return {Kind::Scalar, {value}}; }
    /// Of integers. For a mask, use those that nonzero gives.
    static Index array(Slot values) { return {Kind::Array, {values}}; }
};

/// x[indices]; a view unless one of them is an array.
Slot index(Builder& b, Slot x, const std::vector<Index>& indices);

/// A copy of x, or x itself when nothing else needs it, with `values` broadcast into x[indices].
/// `combine` is Assign, Add, Mul, Max or Min; repeated indices combine repeatedly, as in NumPy's ufunc.at.
Slot update(Builder& b, Slot x, const std::vector<Index>& indices, Slot values, ScalarOp combine);

/// NumPy's take, for an array of any rank.
Slot take(Builder& b, Slot x, Slot indices, std::int64_t axis);

/// The indices that make NumPy's take_along_axis, for `indices` with `rank` axes.
std::vector<Index> along_axis(Builder& b, Slot indices, std::int64_t axis, int rank);

/// An int64 matrix with a row for each axis and a column for each element that is not zero.
Slot nonzero(Builder& b, Slot x);

/// NumPy's repeat; `repeats` is a scalar or a vector.
Slot repeat(Builder& b, Slot x, Slot repeats, std::int64_t axis);

/// Python's x[start:stop:step] along one axis.
Tensor slice_axis(const Tensor& x, int axis, std::optional<std::int64_t> start, std::optional<std::int64_t> stop,
                  std::int64_t step);

}  // namespace opscope::exec
