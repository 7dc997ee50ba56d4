#pragma once

#include <array>
#include <span>

#include "exec/core/host_products.h"
#include "exec/core/scalar.h"
#include "exec/core/tensor.h"

namespace opscope::exec {

using Tensors = std::span<const Tensor* const>;

/// How a window slides over three spatial axes; unused leading axes have size 1.
struct Sliding {
    using Triple = std::array<std::int64_t, 3>;

    Triple input{1, 1, 1};
    Triple output{1, 1, 1};
    Triple window{1, 1, 1};
    Triple stride{1, 1, 1};
    Triple dilation{1, 1, 1};
    Triple before{};  ///< padding
    Triple after{};

    static std::int64_t volume(const Triple& sizes) { return sizes[0] * sizes[1] * sizes[2]; }
};

enum class Pooling : std::uint8_t { Max, Sum, Average, AverageWithPadding };

/// The primitives that kernels are made of, on the CPU or on a device. Kernels check shapes and types and allocate
/// the results; a back end only computes. Tensors are contiguous unless a primitive says otherwise, and may be empty.
/// "Lines" are tensors of shape (outer, length, inner) that are worked on along the middle axis.
class Backend {
public:
    virtual ~Backend() = default;

    virtual Memory& memory() = 0;
    /// For the kernels of a program whose target is the host.
    virtual HostProducts& host_products() { fail("this product has no form for a device"); }

    /// Same shape and type, any strides, no overlap.
    virtual void copy(const Tensor& target, const Tensor& source) = 0;

    /// The outputs have one shape, which the inputs broadcast to. Any strides. An output may be the very view
    /// that an input is, where ScalarProgram::may_overwrite allows.
    virtual void map(const ScalarProgram& program, Tensors inputs, Tensors outputs) = 0;

    /// Folds lines into (outer, inner) with Add, Mul, Max, Min, And, Or or Xor. `accumulator` is the lines' type,
    /// which is an arithmetic one, or float64 for float32. The result has that type, or float32 for float64.
    virtual void reduce(ScalarOp op, DType accumulator, const Tensor& result, const Tensor& lines) = 0;

    /// The int64 position of the first, or the last, Max or Min of each line. NaN wins.
    virtual void arg_reduce(ScalarOp op, bool last, const Tensor& result, const Tensor& lines) = 0;

    /// The running Add or Mul along lines.
    virtual void accumulate(ScalarOp op, const Tensor& result, const Tensor& lines) = 0;

    /// Of each row of a float32 or float64 matrix. `result` may be `rows`.
    virtual void softmax(bool logarithm, const Tensor& result, const Tensor& rows) = 0;

    struct Normalization {
        Tensor result;
        Tensor mean;  ///< one for each row
        Tensor inverse_deviation;
        Tensor scale;  ///< one for each column, or absent
        Tensor bias;
        double epsilon = 0;
        bool centre = true;  ///< false takes the mean as zero
    };
    /// Layer normalisation of each row of a float32 or float64 matrix.
    virtual void normalize(const Normalization& how, const Tensor& rows) = 0;

    /// result[p, ...] = source[indices[0][p], indices[1][p], ...]. The int64 indices have one shape, which starts
    /// that of the result. Any strides. An index may count from the end, and one out of range is a Failure.
    virtual void gather(const Tensor& result, const Tensor& source, std::span<const Tensor> indices) = 0;

    /// The reverse of gather. `combine` is Assign, where the last of equal indices wins, or Add, Mul, Max or Min
    /// for an arithmetic type.
    virtual void scatter(ScalarOp combine, const Tensor& target, const Tensor& values,
                         std::span<const Tensor> indices) = 0;

    /// c = alpha a b + beta c, for three matrices or three (batch, rows, columns), of float32, float64 or, on the
    /// CPU, int64. Each has a usable MatrixLayout, and no negative batch stride. With beta = 0, c is not read.
    virtual void gemm(const Tensor& c, const Tensor& a, const Tensor& b, double alpha, double beta) = 0;

    /// Spreads (planes, input...) to (planes, window..., output...), with zeros for the padding. Floats or int64.
    virtual void unfold(const Sliding& sliding, const Tensor& columns, const Tensor& planes) = 0;
    /// The transpose of unfold: sums what overlaps.
    virtual void fold(const Sliding& sliding, const Tensor& planes, const Tensor& columns) = 0;

    /// From (planes, input...) to (planes, output...), for float32 and float64.
    /// For Max, `positions` may be present, and gets the position of each maximum in `planes`.
    virtual void pool(Pooling pooling, const Sliding& sliding, const Tensor& result, const Tensor& positions,
                      const Tensor& planes) = 0;
    /// The gradient of pool by `planes`. For Max, every element that equals its window's `pooled` gets it.
    virtual void pool_gradient(Pooling pooling, const Sliding& sliding, const Tensor& result, const Tensor& planes,
                               const Tensor& pooled, const Tensor& gradient) = 0;
};

/// How BLAS can read the matrices in a tensor's last two axes.
struct MatrixLayout {
    bool usable = false;
    bool column_major = false;
    std::int64_t leading = 0;
};

MatrixLayout matrix_layout(const Tensor& matrices);

}  // namespace opscope::exec
