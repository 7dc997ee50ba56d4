#pragma once

#include <string>

#include "analysis/flow.h"
#include "graph/patch.h"
#include "graph/repair.h"

// What several repairs share.
namespace opscope {

/// A repair of one patch. It is safe unless `risk` says why not.
Repair repair_by(RepairKind kind, std::string action, Patch patch, std::string risk = {});

/// For a finding that cannot be repaired, although others of its rule can.
Repair no_repair(std::string reason);

Patch::Place place_of_value(const Flow& flow, Flow::SlotId slot);
Patch::Place place_of_node(const Flow& flow, Flow::SiteId site);

/// The node reads each operand of the type `from` in the type `to`.
void read_operands_in(Patch& patch, const Flow& flow, Flow::SiteId site, DType from, DType to);

/// Whether every value of the one type is also a value of the other.
bool holds_exactly(DType wide, DType narrow);

/// Whether a cast can take the value.
bool is_castable(const Type& type);

}  // namespace opscope
