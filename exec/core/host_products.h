#pragma once

#include "exec/core/tensor.h"

namespace opscope::exec {

struct Sliding;

/// Numbers of int8 or uint8, and the number that stands for zero.
struct Quantized {
    Tensor codes;
    /// A vector of the same type and with any stride, which has one element for each row of a left matrix, for each
    /// column of a right one, or for each filter. For images it has one element.
    Tensor zeros;
};

/// A matrix of a few bits for each weight, stored column by column, with a scale for each block of a column.
struct NarrowMatrix {
    Tensor codes;   ///< uint8 (columns, bytes), lowest bits first
    Tensor scales;  ///< float32 (columns, blocks)
    /// As the scales; or uint8 (columns, bytes) like the codes; or absent for the middle of the range.
    Tensor zeros;
    int bits = 4;            ///< 2, 4 or 8
    std::int64_t block = 0;  ///< a power of two, from 16 on
};

/// Primitives that only the CPU has. The rules are those of Backend. Integer sums are int32, and wrap.
class HostProducts {
public:
    virtual ~HostProducts() = default;

    /// Of float32 (batch, channels, input...) with (filters, channels / groups, window...). `bias` may be absent.
    virtual void convolve(const Sliding& sliding, std::int64_t groups, const Tensor& result, const Tensor& images,
                          const Tensor& filters, const Tensor& bias) = 0;
    virtual void convolve(const Sliding& sliding, std::int64_t groups, const Tensor& result, const Quantized& images,
                          const Quantized& filters) = 0;

    /// uint8 codes of float32 numbers: x / scale, rounded to even, plus `zero`, and held to 0 to 255.
    virtual void quantize(const Tensor& codes, const Tensor& x, float scale, float zero) = 0;

    /// c = a b, for matrices. Only the codes of `b` may have any strides.
    virtual void multiply(const Tensor& c, const Quantized& a, const Quantized& b) = 0;
    /// The same for a float32 `a`, whose rows may be shorter than the blocks of `b` are together.
    virtual void multiply(const Tensor& c, const Tensor& a, const NarrowMatrix& b) = 0;
};

}  // namespace opscope::exec
