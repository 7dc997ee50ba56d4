#pragma once

#include "exec/core/backend.h"

// Triangular work by halves, so that nearly all of it is products. OpenBLAS's own routines reach a third of the speed
// of its products on the sizes that models have. The matrices are float32 or float64, with a usable MatrixLayout.
namespace opscope::exec {

/// Overwrites the row-major `right` with the solution.
void solve_by_halves(Backend& host, const Tensor& a, bool lower, bool unit_diagonal, const Tensor& right);

/// Turns the upper triangle of a row-major matrix into U, where the matrix is UᵀU. What lies below is not read, and may
/// be overwritten. False if it is not positive definite.
bool factor_by_halves(Backend& host, const Tensor& a);

}  // namespace opscope::exec
