#pragma once

#include <optional>
#include <string>

#include "exec/core/builder.h"
#include "exec/core/call.h"

// Views, shapes and arrays that are put together from others. A shape is an integer vector; an axis may be negative.
namespace opscope::exec {

/// A kernel that gives another view of input 0. The `parameters` follow it as inputs, and are read on the host.
Slot view(Builder& b, Slot x, const Slots& parameters, std::function<Tensor(Call&)> make);
/// An int64 vector that is worked out on the host. `uses` is as in Kernel.
Slot compute_shape(Builder& b, const Slots& inputs, Uses uses, std::function<Dims(Call&)> compute);
/// The same for an int64 scalar.
template <class Compute>
Slot compute_size(Builder& b, const Slots& inputs, Uses uses, Compute compute) {
    const auto run = [compute](Call& call) { *call.out(0, DType::Int64, {}).data<std::int64_t>() = compute(call); };
    return b.emit({"shape", Affinity::Metadata, std::move(uses), run}, inputs, DType::Int64);
}

Slot identity(Builder& b, Slot x);
/// A new row-major array.
Slot copy(Builder& b, Slot x);
/// Gives x, once every element of every condition is true; otherwise fails with the message.
Slot check(Builder& b, Slot x, const Slots& conditions, std::string message);

Slot shape_of(Builder& b, Slot x);
/// An int64 scalar.
Slot dimension(Builder& b, Slot x, std::int64_t axis);
/// The elements of several integer scalars and vectors, as one shape.
Slot make_shape(Builder& b, const Slots& parts);

/// `order` lists the input's axes, with -1 for a new one. Axes left out must have size 1.
Slot dimshuffle(Builder& b, Slot x, Integers order);
Slot move_axis(Builder& b, Slot x, std::int64_t from, std::int64_t to);
/// `axes` are positions in the result.
Slot expand_dims(Builder& b, Slot x, const Integers& axes);
Tensor expanded_view(Tensor x, const Dims& axes);
Slot squeeze(Builder& b, Slot x, const Integers& axes);
Tensor squeezed_view(Tensor x, const Dims& axes);
Slot flip(Builder& b, Slot x, Integers axes);
/// One size may be -1. Copies only when the strides allow no view.
Slot reshape(Builder& b, Slot x, Slot shape);
Slot ravel(Builder& b, Slot x);
/// A view. With `both_ways`, a size of 1 in `shape` also gives way to that of x.
Slot broadcast_to(Builder& b, Slot x, Slot shape, bool both_ways = false);
/// A view whose last axis is the diagonal.
Slot diagonal(Builder& b, Slot x, std::int64_t offset, std::int64_t first_axis, std::int64_t second_axis);
Tensor diagonal_view(const Tensor& x, std::int64_t offset, std::int64_t first_axis, std::int64_t second_axis);

/// A new array, with `value` broadcast into it. `sizes` are as for make_shape.
Slot full(Builder& b, Slot value, const Slots& sizes);
Slot zeros(Builder& b, DType dtype, const Slots& sizes);
Slot uninitialized(Builder& b, DType dtype, const Slots& sizes);
/// Along a new first axis. The parts have one type.
Slot stack(Builder& b, const Slots& parts, DType dtype);
Slot concatenate(Builder& b, const Slots& parts, Slot axis);
/// Views, with these `sizes` along the axis.
Slots split(Builder& b, Slot x, Slot axis, Slot sizes, std::size_t count);
Slot tile(Builder& b, Slot x, Slot repeats);

}  // namespace opscope::exec
