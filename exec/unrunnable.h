#pragma once

#include <vector>

#include "graph/model.h"

namespace opscope {

/// The top-level nodes that a run refuses: they have no kernel, or hold a node with none, and no recording.
std::vector<NodeIndex> find_unrunnable_nodes(const Model& model);

}  // namespace opscope
