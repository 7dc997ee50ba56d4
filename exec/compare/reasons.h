#pragma once

#include "exec/compare/stretch.h"
#include "graph/agreement.h"

namespace opscope::exec {

/// Tells why the pair that ends the stretch differs, and at which node, as far as the numbers and the graphs show it.
Divergence explain(const Stretches& stretches, const Stretch& stretch);

}  // namespace opscope::exec
