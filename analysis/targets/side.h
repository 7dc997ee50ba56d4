#pragma once

#include <cstdint>
#include <vector>

#include "analysis/flow.h"

namespace opscope {

/// Where a node's work is done.
enum class Side : std::uint8_t {
    Device,
    Host,
    Folded,   ///< before the model runs, or never: its results are constants, or nothing needs them
    Removed,  ///< nowhere: its result is its first input, or that of the body which takes its place
};

/// For each slot, the one that really holds its data, behind removed nodes and the edges of bodies.
/// The inputs of a loop's body and the results of a branch are values of their own. `sides` are by site.
std::vector<Flow::SlotId> holders_of(const Flow& flow, const std::vector<Side>& sides);

/// One step of that: the slot that this one hands on unchanged, or kNone.
Flow::SlotId handed_on(const Flow& flow, const std::vector<Side>& sides, Flow::SlotId slot);

}  // namespace opscope
