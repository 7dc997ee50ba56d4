#pragma once

#include <vector>

#include "analysis/flow.h"
#include "exec/compare/sketch.h"

namespace opscope::exec {

/// By slot: what the nodes that read each value take its elements for.
std::vector<Reading> readings_of(const Flow& flow);

}  // namespace opscope::exec
