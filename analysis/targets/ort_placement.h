#pragma once

#include <vector>

#include "analysis/flow.h"
#include "analysis/targets/kernel_table.h"

// Where ONNX Runtime puts nodes when its CUDA provider comes first.
namespace opscope::onnx {

/// For each site, whether the runtime keeps it off the device on purpose: it is shape arithmetic,
/// or it is folded into a constant before the model runs.
std::vector<bool> kept_on_host(const Flow& flow, const KernelTable& table);

/// The other nodes that have no CUDA kernel.
std::vector<Fallback> predict_fallbacks(const Model& model, const Flow& flow, const KernelTable& table);

}  // namespace opscope::onnx
