#pragma once

#include "exec/core/builder.h"
#include "exec/core/host_products.h"

// Products of integers and of narrow weights, on the CPU. Each gives no Slot where it does not apply, such as in a
// program for a device; the caller then computes in floats.
namespace opscope::exec {

/// Bytes, and the number that stands for zero, which may be left out.
struct Codes {
    Slot values;
    Slot zeros;
};

bool suits_host_products(const Builder& b, const Codes& x, const Codes& y);

/// The zeros of an input, broadcast to `shape`; 0 if that input was left out.
Tensor zeros_of(const Call& call, std::size_t input, DType dtype, const Dims& shape);

/// uint8 codes of float32 numbers, for one scale and one zero.
Slot quantize_to_bytes(Builder& b, Slot x, Slot scale, Slot zero);

/// NumPy's matmul, as int32. The zeros broadcast to one for each row of x, (…, rows, 1), and each column of y.
Slot integer_matmul(Builder& b, const Codes& x, const Codes& y);

/// x times a NarrowMatrix with this many columns, as float32. Its arrays may have any shape that has their size.
Slot narrow_matmul(Builder& b, Slot x, const Codes& weights, Slot scales, std::int64_t columns, int bits,
                   std::int64_t block);

}  // namespace opscope::exec
