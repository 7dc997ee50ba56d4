#pragma once

#include "exec/core/builder.h"
#include "exec/core/call.h"

// What the kernels that call LAPACK share.
namespace opscope::exec {

/// float32 for float32 and narrower inputs, else float64.
DType work_type(const Builder& b, const Slots& inputs);
/// Casts the inputs to the working type. Unknown among `outputs` stands for that type.
Slots emit_lapack(Builder& b, std::string_view name, const Slots& inputs, std::vector<DType> outputs,
                  std::function<void(Call&)> run);

/// Fails unless the matrix is square.
std::int64_t order_of(const Tensor& a);
/// As a matrix, after checking it against the system's order.
Tensor right_side(const Tensor& right, std::int64_t order);
/// A copy. Fails for anything but a matrix.
Tensor column_major(const Call& call, const Tensor& a);
/// Uninitialised, in the type of input 0.
Tensor make_column_major(const Call& call, std::int64_t rows, std::int64_t columns);

void fill(const Tensor& x, double value);
bool is_all_finite(const Tensor& x);

}  // namespace opscope::exec
