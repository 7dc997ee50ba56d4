#pragma once

#include "analysis/outline/blocks.h"

namespace opscope::outline {

/// Where a file has no scopes, its weights often still carry the modules' names. This names each block that has no
/// name by the prefix that its weights share, if no other weight has it.
void name_by_weights(const Graph& graph, Blocks& found);

}  // namespace opscope::outline
