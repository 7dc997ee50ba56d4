#pragma once

#include "exec/core/builder.h"

// Real Schur forms, and the Sylvester equation that they make easy. Types are as in linalg.h.
namespace opscope::exec {

/// The eigenvalues that come first on the diagonal.
enum class Leading : std::uint8_t { Any, LeftHalfPlane, RightHalfPlane, InsideUnitCircle, OutsideUnitCircle };

/// t and z of a = z t zᵀ. Both are NaN where a is not finite, or the iteration fails.
Slots schur(Builder& b, Slot a, Leading first);
/// s, t, q and z of x = q s zᵀ and y = q t zᵀ. NaN as for `schur`.
Slots generalized_schur(Builder& b, Slot x, Slot y, Leading first);
/// The x of left x + x right = c, for two matrices in Schur form.
Slot solve_triangular_sylvester(Builder& b, Slot left, Slot right, Slot c);

}  // namespace opscope::exec
