#pragma once

#include <limits>

#include "exec/core/call.h"
#include "exec/lower/lowering.h"
#include "exec/ops/elementwise.h"
#include "exec/ops/reduce.h"
#include "exec/ops/shape.h"

// What the ONNX converters share. A file often leaves ranks unknown or declares wrong shapes,
// so these look at shapes only while running.
namespace opscope::exec::onnx {

using N = const Lowering&;
using V = const Scalars&;
using Reals = std::vector<double>;

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// Whether the node has this output.
bool wants(N n, std::size_t output);

/// List attributes; empty when absent. `reals` also looks for the tensor NAME_as_tensor.
Reals reals(N n, const std::string& name);
std::vector<std::string> texts(N n, std::string_view name);
/// The position of a text attribute among `options`, which are separated by spaces; the first is the default.
int choice(N n, std::string_view name, std::string_view options);
/// An attribute that holds an element type.
DType dtype_attribute(N n, std::string_view name, DType otherwise);
/// Integers that older opsets give as an attribute and newer ones as an input. May be left out.
Slot attribute_or_input(N n, std::string_view name, std::size_t position);
/// Refuses the node if it has one of these inputs.
void refuse_inputs(N n, std::initializer_list<std::size_t> positions);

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
/// 0, 1, ..., count - 1.
Slot counting(Builder& b, Slot count);
Slot zeros(Builder& b, DType dtype, const Slots& sizes);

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
Dims with_free_size(Dims shape, std::int64_t elements);
/// Truncates; fails unless the number can be the size of an axis.
std::int64_t as_size(double number);

/// Casts to an integer type, whose least or greatest number stands for those beyond it.
Scalar saturate(Scalar x, DType dtype);
Scalar round_even(Scalar x);
Scalar larger(Scalar a, Scalar b);
Scalar smaller(Scalar a, Scalar b);
Scalar clamp(Scalar x, double least, double most);
Scalar square_root(Scalar x);
Scalar magnitude(Scalar x);
Scalar hyperbolic_tangent(Scalar x);

}  // namespace opscope::exec::onnx
