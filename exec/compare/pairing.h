#pragma once

#include <span>

#include "analysis/diff.h"
#include "exec/compare/pairs.h"

// The ways to find a value's partner.
namespace opscope::exec {

/// For two runs of one structure.
void pair_in_place(ValuePairs& pairs);

/// By the diff's matching of nodes, by names, and then by the numbers themselves. Two families have no diff.
/// `outputs` are slots of the first run, and are paired already.
void pair_graphs(ValuePairs& pairs, const Diff* diff, std::span<const Flow::SlotId> outputs);

}  // namespace opscope::exec
