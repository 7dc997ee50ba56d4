#pragma once

#include <limits>

#include "exec/core/call.h"
#include "exec/onnx/attributes.h"
#include "exec/ops/elementwise.h"
#include "exec/ops/reduce.h"
#include "exec/ops/shape.h"

// The steps that ONNX converters share. A file often leaves ranks unknown or declares wrong shapes,
// so these look at shapes only while running.
namespace opscope::exec::onnx {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// A constant; one size may be -1.
Slot constant_reals(Builder& b, DType dtype, const Reals& values, Integers shape = {-1});

/// A view of input 0, made by looking at the shapes of the others.
Slot view_like(Builder& b, const Slots& inputs, std::function<Tensor(Call&)> make);
/// Input 0 in a shape that is worked out from the shapes of all inputs. One size may be -1.
Slot reshape_by(Builder& b, const Slots& inputs, std::function<Dims(Call&)> shape);
Slot reshape_like(Builder& b, Slot x, Slot like);
/// As a matrix whose rows begin at the axis.
Slot flatten(Builder& b, Slot x, std::int64_t axis);
/// Adds trailing axes to x so that, when it broadcasts against `like`, it begins at the axis. One element stays as is.
Slot align(Builder& b, Slot x, Slot like, std::int64_t axis);
/// Fails while running unless x has this many axes.
Slot transpose(Builder& b, Slot x, const Integers& order);
/// Views of equal size.
Slots split_evenly(Builder& b, Slot x, std::int64_t axis, std::size_t count);

/// Floats of 16 bits become float32.
Slot widen(Builder& b, Slot x);
/// Like `map`, but computes in at least float32 or int64, and gives the type of the first input.
Slot map_wide(Builder& b, const Slots& inputs, const Formula& formula);
/// x + y, where y may be left out.
Slot add_optional(Builder& b, Slot x, Slot y);
Slot fold(Builder& b, ScalarOp op, Slot x, Axes axes, bool keep_dims = true);
/// Divides the sums that were taken over x by the number of elements in each.
Slot sums_to_means(Builder& b, Slot sums, Slot x);
Slot mean(Builder& b, Slot x, Axes axes, bool keep_dims = true);

/// A kernel with no device form.
Slot on_host(Builder& b, std::string_view name, const Slots& inputs, DType result, std::function<void(Call&)> run);
/// Fails unless x has the shape, where -1 stands for any size.
void require_shape(const Tensor& x, const Dims& shape, std::string_view what);
/// Truncates; fails unless the number can be the size of an axis.
std::int64_t as_size(double number);

/// Casts to an integer type, whose least or greatest number stands for those beyond it.
Scalar saturate(Scalar x, DType dtype);

}  // namespace opscope::exec::onnx
