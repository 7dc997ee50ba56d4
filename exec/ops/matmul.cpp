#include "exec/ops/matmul.h"

#include "exec/core/call.h"
#include "exec/ops/elementwise.h"

namespace opscope::exec {
namespace {

/// As (batch, rows, columns) that BLAS can read.
Tensor as_batch(const Call& call, const Tensor& x, const Dims& batch) {
    const Dims matrix = x.shape().part(x.rank() - 2, x.rank());
    const Dims shape = Dims{batch.product()} + matrix;
    const Tensor usable = matrix_layout(x).usable ? x : call.copy_of(x);
    if (x.rank() == 2) {
        return usable.restrided(shape, Dims{0} + usable.strides());
    }
    const Tensor spread = usable.broadcast_to(batch + matrix);
    Tensor flat = spread.reshaped(shape);
    return flat && flat.strides()[0] >= 0 && matrix_layout(flat).usable ? flat : call.copy_of(spread).reshaped(shape);
}

void run_matmul(Call& call) {
    const bool row = call.in(0).rank() == 1;
    const bool column = call.in(1).rank() == 1;
    const Tensor& a = row ? call.in(0).with_axis_inserted(0) : call.in(0);
    const Tensor& b = column ? call.in(1).with_axis_inserted(1) : call.in(1);
    Tensor& result = call.out(0, a.dtype(), product_shape(a, b));
    const double alpha = call.has(2) ? call.in(2).real() : 1;
    if (a.rank() > 2 && b.rank() == 2) {  // one tall product is faster than many
        const std::int64_t rows = a.shape().product(0, a.rank() - 1);
        multiply(call, result.reshaped({rows, b.dim(1)}), call.reshaped(a, {rows, a.dim(-1)}), b, alpha);
    } else {
        multiply(call, result, a, b, alpha);
    }
    if (row) {
        result = result.at(0, result.rank() - 2);
    }
    if (column) {
        result = result.at(0, result.rank() - 1);
    }
}

void run_gemm(Call& call) {
    const bool vector = call.in(3).rank() == 1;
    const bool expiring = call.can_overwrite(0);
    const Tensor& z = vector ? call.in(0).with_axis_inserted(call.in(0).rank()) : call.in(0);
    const Tensor& a = call.in(2);
    const Tensor& b = vector ? call.in(3).with_axis_inserted(1) : call.in(3);
    const double beta = call.in(4).real();
    const Dims product = product_shape(a, b);
    Dims shape = product;
    broadcast_into(shape, z.shape());
    Tensor& result = call.out();
    if (expiring && z.shape() == shape && (z.rank() == 2 ? matrix_layout(z).usable : z.is_contiguous())) {
        result = z;
    } else if (call.out(0, z.dtype(), shape); beta != 0) {
        call.assign(result, z);
    }
    if (shape == product) {
        multiply(call, result, a, b, call.in(1).real(), beta);
    } else {
        const Dims batch = shape.part(0, shape.size() - 2);
        multiply(call, result, a.broadcast_to(batch + Dims{result.dim(-2), a.dim(-1)}),
                 b.broadcast_to(batch + Dims{a.dim(-1), result.dim(-1)}), call.in(1).real(), beta);
    }
    if (vector) {
        result = result.at(0, result.rank() - 1);
    }
}

Kernel product_kernel(DType work, Uses uses, void (*run)(Call&)) {
    return {"matmul", is_float(work) ? Affinity::Anywhere : Affinity::Host, std::move(uses), run,
            "integer matrix products"};
}

}  // namespace

Dims product_shape(const Tensor& a, const Tensor& b) {
    if (a.rank() < 2 || b.rank() < 2) {
        fail("a matrix product does not take shapes {} and {}", to_string(a.shape()), to_string(b.shape()));
    }
    if (a.dim(-1) != b.dim(-2)) {
        fail("shapes {} and {} cannot be multiplied: {} columns against {} rows", to_string(a.shape()),
             to_string(b.shape()), a.dim(-1), b.dim(-2));
    }
    Dims batch = a.shape().part(0, a.rank() - 2);
    broadcast_into(batch, b.shape().part(0, b.rank() - 2));
    return batch + Dims{a.dim(-2), b.dim(-1)};
}

DType product_type(DType dtype) {
    return is_float(dtype) ? arithmetic_type(dtype) : DType::Int64;
}

void multiply(const Call& call, const Tensor& c, const Tensor& a, const Tensor& b, double alpha, double beta) {
    if (c.rank() == 2 && matrix_layout(a).usable && matrix_layout(b).usable) {
        return call.backend().gemm(c, a, b, alpha, beta);
    }
    const Dims batch = c.shape().part(0, c.rank() - 2);
    call.backend().gemm(as_batch(call, c, batch), as_batch(call, a, batch), as_batch(call, b, batch), alpha, beta);
}

Slot matmul(Builder& b, Slot x, Slot y, Slot alpha) {
    const DType dtype = promote(b.dtype(x), b.dtype(y));
    const DType work = product_type(dtype);
    return cast(b,
                b.emit(product_kernel(work, {Use::Data, Use::Data, Use::Host}, run_matmul),
                       cast(b, {x, y}, work) + Slots{alpha}, work),
                dtype);
}

Slot gemm(Builder& b, Slot z, Slot alpha, Slot x, Slot y, Slot beta) {
    const DType dtype = promote(b.dtype(z), promote(b.dtype(x), b.dtype(y)));
    const DType work = product_type(dtype);
    const Slots inputs{cast(b, z, work), alpha, cast(b, x, work), cast(b, y, work), beta};
    return cast(
        b,
        b.emit(product_kernel(work, {Use::Data, Use::Host, Use::Data, Use::Data, Use::Host}, run_gemm), inputs, work),
        dtype);
}

}  // namespace opscope::exec
