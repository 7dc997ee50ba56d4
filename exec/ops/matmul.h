#pragma once

#include "exec/core/builder.h"
#include "exec/core/tensor.h"

// Matrix products. Operands are promoted to one type; float16 is multiplied as float32, and integers as int64.
namespace opscope::exec {

/// NumPy's matmul: vectors, matrices, and batches of them that broadcast. `alpha` is an optional scalar factor.
Slot matmul(Builder& b, Slot x, Slot y, Slot alpha = {});

/// beta z + alpha x y, for matrices or batches of them; z broadcasts, and is overwritten when nothing else needs it.
/// With a vector z, y is a vector too. Where beta is zero, z may hold anything.
Slot gemm(Builder& b, Slot z, Slot alpha, Slot x, Slot y, Slot beta);

/// Of matrices, or of batches of them that broadcast. Fails when they do not suit each other.
Dims product_shape(const Tensor& a, const Tensor& b);

/// The type that products of this type are computed in.
DType product_type(DType dtype);

/// Backend::gemm for matrices or batches with any strides. `c` must be one that BLAS can write.
void multiply(const Call& call, const Tensor& c, const Tensor& a, const Tensor& b, double alpha = 1, double beta = 0);

}  // namespace opscope::exec
