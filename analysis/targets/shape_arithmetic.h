#pragma once

#include <vector>

#include "analysis/sizes.h"
#include "analysis/targets/side.h"

namespace opscope {

/// For each site, whether it is on the host and only works out sizes there: it starts from a shape, takes nothing
/// from the device, and reads and gives few elements. Such work costs less on the host than a copy would.
std::vector<bool> find_shape_arithmetic(const Flow& flow, const std::vector<Side>& sides, const Sizes& sizes);

}  // namespace opscope
