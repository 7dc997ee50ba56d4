#pragma once

#include "exec/core/builder.h"
#include "exec/core/scalar.h"

namespace opscope::exec {

using Formula = std::function<Scalar(const Scalars&)>;
using Formulas = std::function<Scalars(const Scalars&)>;

/// One fused kernel over inputs that broadcast by NumPy's rules. `formula` is called once, now.
///
///     map(b, {x, y}, [](const Scalars& v) { return select(v[0] > 0, v[0], v[0] * v[1]); });
Slot map(Builder& b, const Slots& inputs, const Formula& formula);
Slots map_many(Builder& b, const Slots& inputs, const Formulas& formulas);
Slot map(Builder& b, ScalarOp op, const Slots& inputs);

/// The expression of a kernel that one of these made. Null for any other kernel.
const ScalarProgram* expression_of(const Kernel& kernel);

/// Emits nothing when the type is right already. Floats become integers by truncation.
Slot cast(Builder& b, Slot x, DType dtype);
Slots cast(Builder& b, const Slots& values, DType dtype);

/// An array of the given shape, where `formula` gets the inputs and then each element's int64 row-major position.
Slot generate(Builder& b, Slot shape, const Slots& inputs, const Formula& formula);

/// An int64 array of the given shape that holds 0, 1, 2, ...
Slot counting(Builder& b, Slot shape);
/// 0, 1, ... up to the size of an axis.
Slot positions_along(Builder& b, Slot x, std::int64_t axis);
Slot arange(Builder& b, Slot start, Slot stop, Slot step, DType dtype);

/// An int64 matrix of column minus row, from which identity and triangular matrices are made.
Slot diagonal_numbers(Builder& b, Slot rows, Slot columns);

/// Keeps what lies on or below, or on or above, diagonal `k` of the last two axes, and clears the rest.
Slot triangle(Builder& b, Slot x, bool lower, Slot k);

}  // namespace opscope::exec
