#include "exec/ops/tridiagonal.h"

#include "exec/cpu/blas.h"
#include "exec/ops/elementwise.h"
#include "exec/ops/lapack.h"

namespace opscope::exec {
namespace {

/// A copy of the input that holds the diagonal so far from the main one, which is input 1.
Tensor diagonal_input(const Call& call, std::size_t input, std::int64_t distance) {
    const std::int64_t length = std::max<std::int64_t>(call.in(1).size() - distance, 0);
    if (call.in(input).shape() != Dims{length}) {
        fail("input {} must be a vector of {} elements, not of shape {}", input, length,
             to_string(call.in(input).shape()));
    }
    // One element more, so that an empty one has an address too.
    Tensor copy = call.make(call.in(input).dtype(), {length + 1}).sliced(0, 0, length);
    call.assign(copy, call.in(input));
    return copy;
}

void run_factor_tridiagonal(Call& call) {
    const std::int64_t order = call.in(1).size();
    call.out(0) = diagonal_input(call, 0, 1);
    call.out(1) = diagonal_input(call, 1, 0);
    call.out(2) = diagonal_input(call, 2, 1);
    call.out(3) = call.make(call.in(1).dtype(), {order + 1}).sliced(0, 0, std::max<std::int64_t>(order - 2, 0));
    call.out(4, DType::Int32, {order});
    if (order > 0) {
        blas::lapack(call.out(1), "gttrf", {order, call.out(0), call.out(1), call.out(2), call.out(3), call.out(4)});
    }
}

void run_solve_tridiagonal(const Call& call, bool transposed) {
    const std::int64_t order = call.in(1).size();
    const Tensor pivots = diagonal_input(call, 4, 0);
    for (std::int64_t row = 1; row <= order; ++row) {
        if (const std::int64_t other = pivots.integer(row - 1); other != row && other != std::min(row + 1, order)) {
            fail("row {} of a tridiagonal matrix cannot be exchanged with row {}", row, other);
        }
    }
    const Tensor x = column_major(call, right_side(call.in(5), order));
    if (x.size() > 0) {
        blas::lapack(x, "gttrs",
                     {transposed ? 'T' : 'N', order, x.dim(1), diagonal_input(call, 0, 1), diagonal_input(call, 1, 0),
                      diagonal_input(call, 2, 1), diagonal_input(call, 3, 2), pivots, x, order});
    }
    call.out() = call.in(5).rank() == 1 ? x.at(0, 1) : x;
}

}  // namespace

Slots factor_tridiagonal(Builder& b, const Slots& diagonals) {
    std::vector<DType> types(4, DType::Unknown);
    types.push_back(DType::Int32);
    return emit_lapack(b, "tridiagonal solves", part(diagonals, 0, 3), types, run_factor_tridiagonal);
}

Slot solve_tridiagonal(Builder& b, const Slots& factors, Slot right, bool transposed) {
    const Slots diagonals = part(factors, 0, 4);
    const DType work = work_type(b, diagonals + Slots{right});
    const Slots inputs = cast(b, diagonals, work) + Slots{cast(b, nth(factors, 4), DType::Int32), cast(b, right, work)};
    const auto run = [transposed](Call& call) { run_solve_tridiagonal(call, transposed); };
    return b.emit({"tridiagonal solves", Affinity::Host, {Use::Data}, run}, inputs, work);
}

}  // namespace opscope::exec
