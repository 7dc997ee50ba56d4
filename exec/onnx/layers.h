#pragma once

#include "exec/onnx/common.h"
#include "exec/ops/window.h"

// Layers that the quantised and the fused ops are built on. Each takes its settings from the node's attributes.
namespace opscope::exec::onnx {

Window window_of(const Lowering& n);

/// As Conv. The bias may be left out.
Slot convolution(const Lowering& n, Slot images, Slot filters, Slot bias);

/// As AveragePool and GlobalAveragePool.
Slot average_pool(const Lowering& n, Slot x);
Slot global_average_pool(Builder& b, Slot x);

/// An operand of Gemm, by its attribute `flag`.
Slot transposed_if(const Lowering& n, Slot matrix, std::string_view flag);
/// As Gemm. `z` may be left out.
Slot general_product(const Lowering& n, Slot x, Slot y, Slot z);

}  // namespace opscope::exec::onnx
