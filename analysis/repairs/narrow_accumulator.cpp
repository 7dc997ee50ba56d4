#include "analysis/repairs/narrow_accumulator.h"

#include "analysis/repairs/parts.h"

namespace opscope {

Repair narrow_accumulator(const Flow& flow, Flow::SiteId site) {
    Patch patch;
    patch.accumulators[place_of_node(flow, site)] = DType::Float32;
    return repair_by(RepairKind::NarrowAccumulator, "accumulate in float32", std::move(patch),
                     "a longer sum than the one that is tried loses more digits");
}

}  // namespace opscope
