#include "exec/cpu/triangles.h"

#include <cmath>

#include "exec/cpu/blas.h"
#include "exec/cpu/simd.h"

namespace opscope::exec {
namespace {

constexpr int kLeaf = 8;

std::int64_t first_half(std::int64_t order) {
    return divide_up(order, 2 * kLeaf) * kLeaf;
}

Tensor part_of(const Tensor& matrix, std::int64_t row, std::int64_t rows, std::int64_t column, std::int64_t columns) {
    return matrix.sliced(0, row, rows).sliced(1, column, columns);
}

/// Forward substitution, with each column's kOrder numbers in registers.
template <class T, int kOrder>
void substitute(blas::Matrix<const T> a, bool unit_diagonal, T* right, std::int64_t down, std::int64_t columns) {
    T factors[kOrder][kOrder];
    for (int row = 0; row < kOrder; ++row) {
        for (int column = 0; column < row; ++column) {
            factors[row][column] = *a.from(row, column).data;
        }
        factors[row][row] = unit_diagonal ? 1 : 1 / *a.from(row, row).data;
    }
#pragma omp simd
    for (std::int64_t at = 0; at < columns; ++at) {
        T solved[kOrder];
#pragma GCC unroll 8
        for (int row = 0; row < kOrder; ++row) {
            T rest = right[row * down + at];
#pragma GCC unroll 8
            for (int column = 0; column < row; ++column) {
                rest -= factors[row][column] * solved[column];
            }
            solved[row] = rest * factors[row][row];
            right[row * down + at] = solved[row];
        }
    }
}

template <class T>
void solve_leaf(const Tensor& a, bool lower, bool unit_diagonal, const Tensor& right) {
    static const auto kByOrder = []<int... kLess>(std::integer_sequence<int, kLess...>) {
        return std::array{best_build<substitute<T, kLess + 1>>()...};
    }
    (std::make_integer_sequence<int, kLeaf>());
    // An upper triangle is a lower one from its last row back.
    const std::int64_t first = lower ? 0 : a.dim(0) - 1;
    const std::int64_t sign = lower ? 1 : -1;
    const blas::Matrix<const T> triangle{a.data<T>() + first * (a.strides()[0] + a.strides()[1]), sign * a.strides()[0],
                                         sign * a.strides()[1]};
    kByOrder[a.dim(0) - 1](triangle, unit_diagonal, right.data<T>() + first * right.strides()[0],
                           sign * right.strides()[0], right.dim(1));
}

template <class T>
bool factor_leaf(T* a, std::int64_t down, std::int64_t order) {
    for (std::int64_t row = 0; row < order; ++row) {
        T* own = a + row * down;
        // As in OpenBLAS, a NaN is passed on and is no failure.
        if (own[row] <= 0) {
            return false;
        }
        own[row] = std::sqrt(own[row]);
        const T inverse = 1 / own[row];
        for (std::int64_t column = row + 1; column < order; ++column) {
            own[column] *= inverse;
        }
        for (std::int64_t below = row + 1; below < order; ++below) {
            for (std::int64_t column = below; column < order; ++column) {
                a[below * down + column] -= own[below] * own[column];
            }
        }
    }
    return true;
}

/// Takes xᵀx from the upper triangle of c, and from little else.
void subtract_square(Backend& host, const Tensor& c, const Tensor& x) {
    constexpr std::int64_t kWhole = 48;
    const std::int64_t order = c.dim(0);
    if (order <= kWhole) {
        return host.gemm(c, x.matrix_transposed(), x, -1, 1);
    }
    const std::int64_t half = first_half(order);
    const Tensor left = x.sliced(1, 0, half);
    const Tensor rest = x.sliced(1, half, order - half);
    subtract_square(host, part_of(c, 0, half, 0, half), left);
    host.gemm(part_of(c, 0, half, half, order - half), left.matrix_transposed(), rest, -1, 1);
    subtract_square(host, part_of(c, half, order - half, half, order - half), rest);
}

}  // namespace

void solve_by_halves(Backend& host, const Tensor& a, bool lower, bool unit_diagonal, const Tensor& right) {
    const std::int64_t order = a.dim(0);
    if (right.size() == 0) {
        return;
    }
    if (order <= kLeaf) {
        return with_float_type(a.dtype(), [&]<class T>(T) { solve_leaf<T>(a, lower, unit_diagonal, right); });
    }
    const std::int64_t count = first_half(order);
    const std::int64_t others = order - count;
    const std::int64_t first = lower ? 0 : others;
    const std::int64_t second = lower ? count : 0;
    const Tensor solved = right.sliced(0, first, count);
    const Tensor rest = right.sliced(0, second, others);
    solve_by_halves(host, part_of(a, first, count, first, count), lower, unit_diagonal, solved);
    host.gemm(rest, part_of(a, second, others, first, count), solved, -1, 1);
    solve_by_halves(host, part_of(a, second, others, second, others), lower, unit_diagonal, rest);
}

bool factor_by_halves(Backend& host, const Tensor& a) {
    const std::int64_t order = a.dim(0);
    if (order <= kLeaf) {
        return with_float_type(a.dtype(), [&]<class T>(T) { return factor_leaf(a.data<T>(), a.strides()[0], order); });
    }
    const std::int64_t half = first_half(order);
    const Tensor corner = part_of(a, 0, half, 0, half);
    const Tensor beside = part_of(a, 0, half, half, order - half);
    const Tensor rest = part_of(a, half, order - half, half, order - half);
    if (!factor_by_halves(host, corner)) {
        return false;
    }
    solve_by_halves(host, corner.matrix_transposed(), true, false, beside);
    subtract_square(host, rest, beside);
    return factor_by_halves(host, rest);
}

}  // namespace opscope::exec
