#pragma once

#include "dialects/shapes/inference.h"

namespace opscope::dialects {

/// For a node whose inputs are the operands of its attribute `equation`. It also sets the cost.
void infer_einsum(Inference& at);

}  // namespace opscope::dialects
