#pragma once

#include <string_view>

#include "formats/onnx/ort_matching.h"

namespace opscope::ort {

/// False for an op that the runtime puts beside a node and names after it.
bool may_stand_for(std::string_view runtime_op, std::string_view file_op);

/// A profile does not say which nodes a fused op replaced, and some fused ops have no node's name. This works both
/// out from the nodes that have no event, and from the order of running. `matches` come with what names gave.
void find_fusions(const Flow& flow, const std::vector<RuntimeNode>& nodes, std::vector<Match>& matches);

}  // namespace opscope::ort
