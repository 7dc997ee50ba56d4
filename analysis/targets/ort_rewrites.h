#pragma once

#include <vector>

#include "analysis/targets/kernel_table.h"
#include "analysis/targets/side.h"

namespace opscope::onnx {

/// What ONNX Runtime folds and removes before it places nodes, by site. A node that is left has Side::Device.
std::vector<Side> sides_after_rewrites(const Flow& flow, const KernelTable& table);

}  // namespace opscope::onnx
