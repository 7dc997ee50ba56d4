#pragma once

#include "analysis/flow.h"
#include "graph/repair.h"

namespace opscope {

/// For a node that adds up narrower floats in float64.
Repair narrow_accumulator(const Flow& flow, Flow::SiteId site);

}  // namespace opscope
