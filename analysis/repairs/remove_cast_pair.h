#pragma once

#include "analysis/flow.h"
#include "graph/repair.h"

namespace opscope {

/// `copies` are the result of a narrowing cast, and then all that only hands it on. Whatever widens one of them
/// gets the value as it was before that cast.
Repair remove_cast_pair(const Flow& flow, const std::vector<Flow::SlotId>& copies);

}  // namespace opscope
