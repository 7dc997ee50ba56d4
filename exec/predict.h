#pragma once

#include <string_view>
#include <vector>

#include "analysis/check.h"

namespace opscope {

/// The nodes that a run on "cuda" or "opencl" leaves on the host for lack of a device kernel, found by the placement
/// that the run itself uses. It needs no device. Empty for any other target.
std::vector<Fallback> predict_fallbacks(const Model& model, std::string_view target);

}  // namespace opscope
