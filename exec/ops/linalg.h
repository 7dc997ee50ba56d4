#pragma once

#include "exec/core/builder.h"

// Dense linear algebra on single matrices, through LAPACK on the host; `vectorize` maps it over batches.
// Results are float32 for float32 and narrower inputs, else float64. A right-hand side is a vector or a matrix.
namespace opscope::exec {

/// What a singular or an indefinite matrix leads to.
enum class OnSingular : std::uint8_t { Fail, GiveNan, Continue };

/// Reads only the triangle that it makes.
Slot cholesky(Builder& b, Slot a, bool lower, OnSingular on_singular);

struct Triangle {
    bool lower = true;
    bool transposed = false;
    bool unit_diagonal = false;
};
Slot solve_triangular(Builder& b, Slot a, Slot right, Triangle triangle, OnSingular on_singular);
/// Solves with a Cholesky factor.
Slot solve_factored(Builder& b, Slot factor, Slot right, bool lower, OnSingular on_singular);
Slot solve(Builder& b, Slot a, Slot right, OnSingular on_singular);
Slot inverse(Builder& b, Slot a);

/// L and U in one matrix, and the int32 row exchanges, counted from zero.
Slots lu_factor(Builder& b, Slot a, OnSingular on_singular);
/// The int64 row order that the exchanges lead to, for a matrix with this many rows.
Slot pivots_to_order(Builder& b, Slot pivots, Slot rows);
/// The determinant, its sign, and the logarithm of its magnitude.
Slots determinant(Builder& b, Slot a);

/// Ascending eigenvalues, then eigenvectors if asked for. `metric` is the optional b of a v = w b v.
Slots eigh(Builder& b, Slot a, Slot metric, bool lower, bool vectors);
/// The singular values alone, or u, s and v transposed.
Slots svd(Builder& b, Slot a, bool vectors, bool full_matrices);
/// q and r, and with pivoting the int32 order of the columns.
Slots qr(Builder& b, Slot a, bool full_matrices, bool pivoting);
Slot matrix_exponential(Builder& b, Slot a);

}  // namespace opscope::exec
