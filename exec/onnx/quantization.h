#pragma once

#include "exec/onnx/common.h"

// Quantised arithmetic, for the fused ops that hold some.
namespace opscope::exec::onnx {

/// Integers that stand for (values - zero_point) × scale. The zero point may be left out.
struct Quantized {
    Slot values;
    Slot scale;
    Slot zero_point;
};

/// As DynamicQuantizeLinear.
Quantized dynamically_quantized(Builder& b, Slot x);
/// As float32.
Slot real_values(Builder& b, const Quantized& x);
/// The matrix product, as float32. `y` may have a scale and a zero point for each column.
Slot real_product(Builder& b, const Quantized& x, const Quantized& y);

}  // namespace opscope::exec::onnx
