#include "exec/ops/schur.h"

#include <cmath>

#include "exec/cpu/blas.h"
#include "exec/ops/lapack.h"

namespace opscope::exec {
namespace {

/// Each is (real + i imaginary) / divisor.
struct Eigenvalues {
    Eigenvalues(const Call& call, std::int64_t order)
        : real(call.make(call.in(0).dtype(), {order})),
          imaginary(call.make(real.dtype(), {order})),
          divisor(call.make(real.dtype(), {order})) {
        fill(divisor, 1);
    }

    bool belongs_first(std::int64_t at, Leading first) const {
        const double scale = divisor.real(at);
        if (scale == 0) {
            return first == Leading::OutsideUnitCircle && (real.real(at) != 0 || imaginary.real(at) != 0);
        }
        const double radius = std::hypot(real.real(at), imaginary.real(at)) / std::abs(scale);
        switch (first) {
            case Leading::LeftHalfPlane: return real.real(at) / scale < 0;
            case Leading::RightHalfPlane: return real.real(at) / scale >= 0;
            case Leading::InsideUnitCircle: return radius <= 1;
            default: return radius > 1;
        }
    }

    /// As Fortran's logicals.
    Tensor selection(const Call& call, Leading first) const {
        Tensor chosen = call.make(DType::Int32, {real.size()});
        for (std::int64_t at = 0; at < real.size(); ++at) {
            chosen.data<std::int32_t>()[at] = belongs_first(at, first) ? 1 : 0;
        }
        return chosen;
    }

    Tensor real;
    Tensor imaginary;
    Tensor divisor;
};

/// For a result or a workspace of LAPACK's that nothing reads.
Tensor unread(const Call& call, DType dtype, std::int64_t count = 1) {
    return call.make(dtype, {count});
}

void give_nan(const Call& call) {
    for (std::size_t output = 0; output < call.outputs(); ++output) {
        fill(call.out(output), NAN);
    }
}

bool find_schur_form(const Call& call, const Tensor& t, const Tensor& z, Leading first) {
    const std::int64_t order = t.dim(0);
    const Eigenvalues values(call, order);
    const int status = blas::lapack(t, "gees",
                                    {'V', 'N', 0, order, t, order, unread(call, DType::Int32), values.real,
                                     values.imaginary, z, order, blas::Workspace(), unread(call, DType::Int32, order)});
    if (status != 0 || first == Leading::Any) {
        return status == 0;
    }
    return blas::lapack(t, "trsen",
                        {'N', 'V', values.selection(call, first), order, t, order, z, order, values.real,
                         values.imaginary, unread(call, DType::Int32), unread(call, t.dtype()), unread(call, t.dtype()),
                         blas::Workspace(), unread(call, DType::Int32), 1}) == 0;
}

void run_schur(const Call& call, Leading first) {
    const std::int64_t order = order_of(call.in(0));
    call.out(0) = column_major(call, call.in(0));
    call.out(1) = make_column_major(call, order, order);
    if (order > 0 && !(is_all_finite(call.out(0)) && find_schur_form(call, call.out(0), call.out(1), first))) {
        give_nan(call);
    }
}

/// Works in the four outputs.
bool find_generalized_form(const Call& call, Leading first) {
    const Tensor& s = call.out(0);
    const Tensor& t = call.out(1);
    const Tensor& q = call.out(2);
    const Tensor& z = call.out(3);
    const std::int64_t order = s.dim(0);
    const Eigenvalues values(call, order);
    const int status = blas::lapack(
        s, "gges",
        {'V', 'V', 'N', 0, order, s, order, t, order, unread(call, DType::Int32), values.real, values.imaginary,
         values.divisor, q, order, z, order, blas::Workspace(), unread(call, DType::Int32, order)});
    if (status != 0 || first == Leading::Any) {
        return status == 0;
    }
    const Tensor estimates = unread(call, s.dtype(), 2);
    // clang-format off
    return blas::lapack(s, "tgsen",
                        {0, 1, 1, values.selection(call, first), order, s, order, t, order,
                         values.real, values.imaginary, values.divisor, q, order, z, order, unread(call, DType::Int32),
                         estimates, estimates, estimates, blas::Workspace(), unread(call, DType::Int32), 1}) == 0;
    // clang-format on
}

void run_generalized_schur(const Call& call, Leading first) {
    const std::int64_t order = order_of(call.in(0));
    if (order_of(call.in(1)) != order) {
        fail("the two matrices have the orders {} and {}", order, order_of(call.in(1)));
    }
    call.out(0) = column_major(call, call.in(0));
    call.out(1) = column_major(call, call.in(1));
    call.out(2) = make_column_major(call, order, order);
    call.out(3) = make_column_major(call, order, order);
    const bool is_finite = is_all_finite(call.out(0)) && is_all_finite(call.out(1));
    if (order > 0 && !(is_finite && find_generalized_form(call, first))) {
        give_nan(call);
    }
}

void run_triangular_sylvester(Call& call) {
    const std::int64_t rows = order_of(call.in(0));
    const std::int64_t columns = order_of(call.in(1));
    if (call.in(2).shape() != Dims{rows, columns}) {
        fail("a right-hand side of shape {} does not suit matrices of orders {} and {}", to_string(call.in(2).shape()),
             rows, columns);
    }
    const Tensor& x = call.out() = column_major(call, call.in(2));
    if (x.size() == 0) {
        return;
    }
    const Tensor scale = call.make(x.dtype(), {1});
    blas::lapack(x, "trsyl",
                 {'N', 'N', 1, rows, columns, column_major(call, call.in(0)), rows, column_major(call, call.in(1)),
                  columns, x, rows, scale});
    // LAPACK scales a solution down where it would overflow.
    with_float_type(x.dtype(), [&]<class T>(T) {
        std::for_each_n(x.data<T>(), x.size(), [factor = *scale.data<T>()](T& element) { element /= factor; });
    });
}

}  // namespace

Slots schur(Builder& b, Slot a, Leading first) {
    return emit_lapack(b, "Schur forms", {a}, std::vector(2, DType::Unknown),
                       [=](Call& call) { run_schur(call, first); });
}

Slots generalized_schur(Builder& b, Slot x, Slot y, Leading first) {
    return emit_lapack(b, "Schur forms", {x, y}, std::vector(4, DType::Unknown),
                       [=](Call& call) { run_generalized_schur(call, first); });
}

Slot solve_triangular_sylvester(Builder& b, Slot left, Slot right, Slot c) {
    return emit_lapack(b, "Sylvester equations", {left, right, c}, {DType::Unknown}, run_triangular_sylvester)[0];
}

}  // namespace opscope::exec
