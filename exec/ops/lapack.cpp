#include "exec/ops/lapack.h"

#include <cmath>

#include "exec/ops/elementwise.h"

namespace opscope::exec {
namespace {

Tensor matrix(const Tensor& a) {
    if (a.rank() != 2) {
        fail("it needs a matrix, not shape {}", to_string(a.shape()));
    }
    return a;
}

}  // namespace

DType work_type(const Builder& b, const Slots& inputs) {
    DType dtype = DType::Float32;
    std::ranges::for_each(inputs, [&](Slot input) { dtype = promote(dtype, b.dtype(input)); });
    return dtype;
}

Slots emit_lapack(Builder& b, std::string_view name, const Slots& inputs, std::vector<DType> outputs,
                  std::function<void(Call&)> run) {
    const DType work = work_type(b, inputs);
    std::ranges::replace(outputs, DType::Unknown, work);
    return b.emit({name, Affinity::Host, {Use::Data}, std::move(run)}, cast(b, inputs, work), outputs);
}

std::int64_t order_of(const Tensor& a) {
    if (matrix(a).dim(0) != a.dim(1)) {
        fail("it needs a square matrix, not shape {}", to_string(a.shape()));
    }
    return a.dim(0);
}

Tensor right_side(const Tensor& right, std::int64_t order) {
    if (right.rank() < 1 || right.rank() > 2 || right.dim(0) != order) {
        fail("a right-hand side of shape {} does not suit a matrix of order {}", to_string(right.shape()), order);
    }
    return right.rank() == 1 ? right.with_axis_inserted(1) : right;
}

Tensor column_major(const Call& call, const Tensor& a) {
    return call.copy_of(matrix(a).matrix_transposed()).matrix_transposed();
}

Tensor make_column_major(const Call& call, std::int64_t rows, std::int64_t columns) {
    return call.make(call.in(0).dtype(), {columns, rows}).matrix_transposed();
}

void fill(const Tensor& x, double value) {
    Dims shape = x.shape();
    Dims strides = x.strides();
    coalesce(shape, {&strides, 1});
    for (std::int64_t at = 0, count = x.size(); at < count; ++at) {
        if (x.dtype() == DType::Float32) {
            x.data<float>()[offset_at(shape, strides, at)] = static_cast<float>(value);
        } else {
            x.data<double>()[offset_at(shape, strides, at)] = value;
        }
    }
}

bool is_all_finite(const Tensor& x) {
    for (std::int64_t at = 0, count = x.size(); at < count; ++at) {
        if (!std::isfinite(x.real(at))) {
            return false;
        }
    }
    return true;
}

}  // namespace opscope::exec
