#pragma once

#include "exec/lower/lowering.h"

namespace opscope::exec::torch {

/// Fails for a node whose write the reader could not follow.
void require_tracked_aliases(const Lowering& n);

/// Adds to a node's own results what the tensors that share memory with them hold afterwards.
Slots with_aliases(const Lowering& n, Slots results);

}  // namespace opscope::exec::torch
