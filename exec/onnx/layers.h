#pragma once

#include "exec/onnx/common.h"
#include "exec/ops/window.h"

// Layers that the quantised and the fused ops are built on. Each takes its settings from the node's attributes.
namespace opscope::exec::onnx {

Window window_of(N n);

/// As Conv. The bias may be left out.
Slot convolution(N n, Slot images, Slot filters, Slot bias);

/// As AveragePool and GlobalAveragePool.
Slot average_pool(N n, Slot x);
Slot global_average_pool(Builder& b, Slot x);

/// As Gemm. `z` may be left out.
Slot general_product(N n, Slot x, Slot y, Slot z);

}  // namespace opscope::exec::onnx
