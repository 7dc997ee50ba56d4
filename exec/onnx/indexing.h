#pragma once

#include "exec/onnx/common.h"

namespace opscope::exec::onnx {

/// NumPy's take_along_axis. Along the other axes, the indices may cover only the start of x.
Slot gather_elements(Builder& b, Slot x, Slot indices, std::int64_t axis);

}  // namespace opscope::exec::onnx
