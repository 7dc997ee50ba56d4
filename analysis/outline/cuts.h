#pragma once

#include <vector>

#include "analysis/outline/level.h"

// Where a level falls apart. All ranges are in order, and do not overlap.
namespace opscope::outline {

/// The pieces between places that only one edge crosses, where they hold a branch. None is most of the level.
std::vector<Range> single_entry_regions(const Level& level);

/// Cuts the level in four, near its quarters, where few edges cross. Leaves out pieces of one unit.
std::vector<Range> quarters(const Level& level);

}  // namespace opscope::outline
