#pragma once

#include <vector>

#include "graph/finding.h"
#include "graph/model.h"

// Programs get a finding for each node. People get one for each cause.
namespace opscope {

/// Gives each finding its scope, and a cause if its rule named none. Findings that read the same share one,
/// and so do those at the same place in each repeat of a block.
void assign_causes(const Model& model, std::vector<Finding>& findings);

/// One finding for each cause, ranked. Its `members` are the nodes of those that it stands for.
std::vector<Finding> merge_by_cause(const Model& model, const std::vector<Finding>& findings);

}  // namespace opscope
