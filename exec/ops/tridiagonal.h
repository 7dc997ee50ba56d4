#pragma once

#include "exec/core/builder.h"

// Tridiagonal systems, in LAPACK's layout. Types are as in linalg.h.
namespace opscope::exec {

/// Takes the diagonal below the main one, the main one and that above. Gives four diagonals of the factors, and the
/// int32 row exchanges, counted from one.
Slots factor_tridiagonal(Builder& b, const Slots& diagonals);
/// `factors` are those five.
Slot solve_tridiagonal(Builder& b, const Slots& factors, Slot right, bool transposed);

}  // namespace opscope::exec
