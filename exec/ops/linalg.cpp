#include "exec/ops/linalg.h"

#include <cmath>
#include <numeric>

#include "exec/core/call.h"
#include "exec/cpu/blas.h"
#include "exec/cpu/triangles.h"
#include "exec/ops/elementwise.h"
#include "exec/ops/lapack.h"
#include "exec/ops/matmul.h"
#include "exec/ops/shape.h"

namespace opscope::exec {
namespace {

/// LAPACK wants a positive one even for an empty matrix.
std::int64_t leading(std::int64_t rows) {
    return std::max<std::int64_t>(rows, 1);
}

void refuse(const Tensor& result, OnSingular on_singular, std::string_view what) {
    if (on_singular == OnSingular::Fail) {
        fail("the matrix is {}", what);
    }
    if (on_singular == OnSingular::GiveNan) {
        fill(result, NAN);
    }
}

/// Of a row-major matrix.
void clear_other_triangle(const Tensor& a, bool keep_lower) {
    const std::int64_t columns = a.dim(1);
    for (std::int64_t row = 0; row < a.dim(0) && columns > 0; ++row) {
        const std::int64_t first = keep_lower ? std::min(row + 1, columns) : 0;
        const std::int64_t last = keep_lower ? columns : std::min(row, columns);
        std::fill(a.data() + (row * columns + first) * a.item_size(), a.data() + (row * columns + last) * a.item_size(),
                  std::byte{});
    }
}

void run_solve_triangular(Call& call, Triangle triangle, OnSingular on_singular) {
    const std::int64_t order = order_of(call.in(0));
    right_side(call.in(1), order);
    const Tensor a = matrix_layout(call.in(0)).usable ? call.in(0) : call.copy_of(call.in(0));
    const bool reuses = call.can_overwrite(1) && matrix_layout(right_side(call.in(1), order)).usable;
    // A column-major right side stays so, which saves transposing it.
    const bool keeps_columns = call.in(1).rank() == 2 && call.in(1).strides()[0] == 1;
    constexpr std::int64_t kManyColumns = 8;
    const bool is_wide = call.in(1).rank() == 2 && call.in(1).dim(1) >= kManyColumns;
    if (is_wide) {
        call.out() = reuses && call.in(1).is_contiguous() ? call.in(1) : call.copy_of(call.in(1));
    } else if (reuses) {
        call.out() = call.in(1);
    } else {
        call.out() = keeps_columns ? column_major(call, call.in(1)) : call.copy_of(call.in(1));
    }
    const Tensor diagonal = diagonal_view(a, 0, 0, 1);
    for (std::int64_t at = 0; !triangle.unit_diagonal && at < order; ++at) {
        if (diagonal.real(at) == 0) {
            return refuse(call.out(), on_singular, "singular");
        }
    }
    const Tensor matrix = triangle.transposed ? a.matrix_transposed() : a;
    const bool is_lower = triangle.lower != triangle.transposed;
    if (is_wide) {
        solve_by_halves(call.backend(), matrix, is_lower, triangle.unit_diagonal, call.out());
    } else {
        blas::solve_triangular(matrix, is_lower, triangle.unit_diagonal, right_side(call.out(), order));
    }
}

/// Factors a column-major matrix in place. False when it is singular.
bool factor(const Call& call, const Tensor& a, Tensor& pivots) {
    pivots = call.make(DType::Int32, {std::min(a.dim(0), a.dim(1))});
    return blas::lapack(a, "getrf", {a.dim(0), a.dim(1), a, leading(a.dim(0)), pivots}) == 0;
}

/// Overwrites the column-major `right`. The factors are those of the transpose, which a row-major copy is.
void solve_in_place(const Call& call, const Tensor& right, OnSingular on_singular) {
    const Tensor factors = call.copy_of(call.in(0));
    const std::int64_t order = factors.dim(0);
    Tensor pivots;
    if (!factor(call, factors, pivots)) {
        return refuse(right, on_singular, "singular");
    }
    blas::lapack(factors, "getrs", {'T', order, right.dim(1), factors, leading(order), pivots, right, leading(order)});
}

void run_determinant(Call& call) {
    const std::int64_t order = order_of(call.in(0));
    const Tensor factors = call.copy_of(call.in(0));
    Tensor pivots;
    factor(call, factors, pivots);
    double sign = 1;
    double logarithm = 0;
    for (std::int64_t at = 0; at < order; ++at) {
        const double pivot = factors.real(at * (order + 1)) * (pivots.integer(at) == at + 1 ? 1 : -1);
        sign *= pivot == 0 || std::isnan(pivot) ? pivot : std::copysign(1.0, pivot);
        logarithm += std::log(std::abs(pivot));
    }
    const std::array results{sign * std::exp(logarithm), sign, logarithm};
    for (std::size_t at = 0; at < results.size(); ++at) {
        fill(call.out(at, factors.dtype(), {}), results[at]);
    }
}

void require_converged(int status) {
    if (status != 0) {
        fail("the decomposition did not converge, or a matrix that must be positive definite is not");
    }
}

/// Some of LAPACK's iterations never end on such input.
void require_finite(const Tensor& a) {
    for (std::int64_t at = 0; at < a.size(); ++at) {
        if (!std::isfinite(a.real(at))) {
            fail("the matrix holds {}", a.real(at));
        }
    }
}

void run_eigh(Call& call, bool lower, bool vectors) {
    const std::int64_t order = order_of(call.in(0));
    const Tensor a = column_major(call, call.in(0));
    const Tensor& values = call.out(0, a.dtype(), {order});
    const Tensor integers = call.make(DType::Int32, {3 + 5 * order});
    const char job = vectors ? 'V' : 'N';
    const char half = lower ? 'L' : 'U';
    if (call.has(1)) {
        const Tensor metric = column_major(call, call.in(1).broadcast_to(a.shape()));
        require_converged(blas::lapack(a, "sygvd",
                                       {1, job, half, order, a, leading(order), metric, leading(order), values,
                                        blas::Workspace(), integers, integers.size()}));
    } else {
        require_converged(blas::lapack(
            a, "syevd", {job, half, order, a, leading(order), values, blas::Workspace(), integers, integers.size()}));
    }
    if (vectors) {
        call.out(1) = a;
    }
}

void run_svd(Call& call, bool vectors, bool full_matrices) {
    const Tensor a = column_major(call, call.in(0));
    require_finite(a.matrix_transposed());
    const std::int64_t rows = a.dim(0);
    const std::int64_t columns = a.dim(1);
    const std::int64_t least = std::min(rows, columns);
    const std::int64_t left = full_matrices ? rows : least;
    const std::int64_t right = full_matrices ? columns : least;
    const Tensor u = make_column_major(call, rows, vectors ? left : 0);
    const Tensor vt = make_column_major(call, vectors ? right : 0, columns);
    const Tensor& values = call.out(vectors ? 1 : 0, a.dtype(), {least});
    const char which_vectors = full_matrices ? 'A' : 'S';
    const char job = vectors ? which_vectors : 'N';
    require_converged(blas::lapack(a, "gesdd",
                                   {job, rows, columns, a, leading(rows), values, u, leading(rows), vt,
                                    leading(vt.dim(0)), blas::Workspace(), call.make(DType::Int32, {8 * least})}));
    if (vectors) {
        call.out(0) = u;
        call.out(2) = vt;
    }
}

void count_from_zero(const Tensor& positions) {
    std::for_each_n(positions.data<std::int32_t>(), positions.size(), [](std::int32_t& position) { --position; });
}

void run_qr(Call& call, bool full_matrices, bool pivoting) {
    const Tensor a = column_major(call, call.in(0));
    const std::int64_t rows = a.dim(0);
    const std::int64_t least = std::min(rows, a.dim(1));
    const std::int64_t width = full_matrices ? rows : least;
    const Tensor factors = call.make(a.dtype(), {least});
    if (pivoting) {
        call.clear(call.out(2, DType::Int32, {a.dim(1)}));
        blas::lapack(a, "geqp3", {rows, a.dim(1), a, leading(rows), call.out(2), factors, blas::Workspace()});
        count_from_zero(call.out(2));
    } else {
        blas::lapack(a, "geqrf", {rows, a.dim(1), a, leading(rows), factors, blas::Workspace()});
    }
    clear_other_triangle(call.out(1) = call.copy_of(a.sliced(0, 0, width)), false);
    const Tensor& q = call.out(0) = make_column_major(call, rows, width);
    call.assign(q.sliced(1, 0, least), a.sliced(1, 0, least));
    blas::lapack(a, "orgqr", {rows, width, least, q, leading(rows), factors, blas::Workspace()});
}

/// Scales the matrix to a norm below 1/2, where 16 terms of the series reach float64's precision, then squares.
void run_exponential(Call& call) {
    constexpr int kTerms = 16;
    const Tensor a = call.contiguous(call.in(0));
    require_finite(a);
    double norm = 0;
    for (std::int64_t at = 0; at < order_of(a) * a.dim(0); ++at) {
        norm = std::hypot(norm, a.real(at));
    }
    const int squarings = norm > 0.25 ? std::min(std::ilogb(norm), 1024) + 2 : 0;
    const auto identity = [&] {
        Tensor result = call.make(a.dtype(), a.shape());
        call.clear(result);
        fill(diagonal_view(result, 0, 0, 1), 1);
        return result;
    };
    Tensor sum = identity();
    for (int step = 0; step < kTerms + squarings; ++step) {
        Tensor next = identity();
        const bool squares = step >= kTerms;
        multiply(call, next, squares ? sum : a, sum, squares ? 1 : std::ldexp(1.0 / (kTerms - step), -squarings),
                 squares ? 0 : 1);
        sum = std::move(next);
    }
    call.out() = sum;
}

}  // namespace

Slot cholesky(Builder& b, Slot a, bool lower, OnSingular on_singular) {
    return emit_lapack(b, "cholesky", {a}, {DType::Unknown}, [=](Call& call) {
        order_of(call.in(0));
        const bool is_expiring = call.can_overwrite(0);
        const Tensor given = lower ? call.in(0).matrix_transposed() : call.in(0);
        const Tensor upper = is_expiring && given.is_contiguous() ? given : call.copy_of(given);
        const bool is_definite = factor_by_halves(call.backend(), upper);
        clear_other_triangle(upper, false);
        if (!is_definite) {
            refuse(upper, on_singular, "not positive definite");
        }
        call.out() = lower ? upper.matrix_transposed() : upper;
    })[0];
}

Slot solve_triangular(Builder& b, Slot a, Slot right, Triangle triangle, OnSingular on_singular) {
    return emit_lapack(b, "triangular solves", {a, right}, {DType::Unknown},
                       [=](Call& call) { run_solve_triangular(call, triangle, on_singular); })[0];
}

Slot solve_factored(Builder& b, Slot factor, Slot right, bool lower, OnSingular on_singular) {
    const Slot half_way = solve_triangular(b, factor, right, {lower, !lower}, on_singular);
    return solve_triangular(b, factor, half_way, {lower, lower}, on_singular);
}

Slot solve(Builder& b, Slot a, Slot right, OnSingular on_singular) {
    return emit_lapack(b, "linear solves", {a, right}, {DType::Unknown}, [=](Call& call) {
        const Tensor result = column_major(call, right_side(call.in(1), order_of(call.in(0))));
        solve_in_place(call, result, on_singular);
        call.out() = call.in(1).rank() == 1 ? result.at(0, 1) : result;
    })[0];
}

Slot inverse(Builder& b, Slot a) {
    return emit_lapack(b, "matrix inverses", {a}, {DType::Unknown}, [](Call& call) {
        const std::int64_t order = order_of(call.in(0));
        call.clear(call.out() = make_column_major(call, order, order));
        fill(diagonal_view(call.out(), 0, 0, 1), 1);
        solve_in_place(call, call.out(), OnSingular::Fail);
    })[0];
}

Slots lu_factor(Builder& b, Slot a, OnSingular on_singular) {
    return emit_lapack(b, "LU factors", {a}, {DType::Unknown, DType::Int32}, [=](Call& call) {
        call.out() = column_major(call, call.in(0));
        if (!factor(call, call.out(), call.out(1))) {
            refuse(call.out(), on_singular, "singular");
        }
        count_from_zero(call.out(1));
    });
}

Slot pivots_to_order(Builder& b, Slot pivots, Slot rows) {
    const auto run = [](Call& call) {
        const std::int64_t count = call.in(1).integer();
        auto* order = call.out(0, DType::Int64, {count}).data<std::int64_t>();
        std::iota(order, order + count, 0);
        for (std::int64_t at = 0; at < std::min(call.in(0).size(), count); ++at) {
            const std::int64_t other = call.in(0).integer(at);
            if (other < 0 || other >= count) {
                fail_index(other, count);
            }
            std::swap(order[at], order[other]);
        }
    };
    return b.emit({"pivots", Affinity::Host, {Use::Host}, run}, {pivots, rows}, DType::Int64);
}

Slots determinant(Builder& b, Slot a) {
    return emit_lapack(b, "determinants", {a}, std::vector(3, DType::Unknown), run_determinant);
}

Slots eigh(Builder& b, Slot a, Slot metric, bool lower, bool vectors) {
    return emit_lapack(b, "eigh", metric ? Slots{a, metric} : Slots{a}, std::vector(vectors ? 2 : 1, DType::Unknown),
                       [=](Call& call) { run_eigh(call, lower, vectors); });
}

Slots svd(Builder& b, Slot a, bool vectors, bool full_matrices) {
    return emit_lapack(b, "SVD", {a}, std::vector(vectors ? 3 : 1, DType::Unknown),
                       [=](Call& call) { run_svd(call, vectors, full_matrices); });
}

Slots qr(Builder& b, Slot a, bool full_matrices, bool pivoting) {
    std::vector<DType> types{DType::Unknown, DType::Unknown, DType::Int32};
    types.resize(pivoting ? 3 : 2);
    return emit_lapack(b, "QR", {a}, types, [=](Call& call) { run_qr(call, full_matrices, pivoting); });
}

Slot matrix_exponential(Builder& b, Slot a) {
    return emit_lapack(b, "matrix exponentials", {a}, {DType::Unknown}, run_exponential)[0];
}

}  // namespace opscope::exec
