#pragma once

#include <optional>

#include "exec/core/builder.h"
#include "exec/core/scalar_op.h"
#include "exec/core/tensor.h"

// Ops that work along axes.
namespace opscope::exec {

/// Absent for all axes.
using Axes = std::optional<Integers>;

struct Reduction {
    ScalarOp op = ScalarOp::Add;  ///< Add, Mul, Max, Min, And, Or or Xor
    Axes axes;
    bool keep_dims = false;
    DType accumulator = DType::Unknown;  ///< by default the input's type
    DType result = DType::Unknown;       ///< by default the input's type
    /// Whether the Max or Min of no elements is an infinity. Otherwise it fails, as in NumPy.
    bool allow_empty = false;
    /// Axes that are known only when running. They replace `axes`, unless there are none.
    Slot computed_axes;
};

Slot reduce(Builder& b, Slot x, const Reduction& reduction);

/// The int64 position of the Max or Min; over several axes, its row-major position among them.
Slot arg_reduce(Builder& b, Slot x, ScalarOp op, const Axes& axes, bool keep_dims = false, bool last = false);

/// The running Add or Mul.
Slot accumulate(Builder& b, Slot x, ScalarOp op, Slot axis);

Slot softmax(Builder& b, Slot x, const Axes& axes, bool logarithm = false);

/// Normalises over the axes from `first_axis` on, then applies the optional scale and bias, which broadcast to
/// those axes. Gives the result, the mean and the inverse deviation. Without `centre` it is RMS normalisation.
Slots layer_normalize(Builder& b, Slot x, Slot scale, Slot bias, std::int64_t first_axis, double epsilon,
                      bool centre = true);

}  // namespace opscope::exec
