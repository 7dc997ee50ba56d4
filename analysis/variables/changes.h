#pragma once

#include <vector>

#include "graph/change.h"
#include "graph/statistical_model.h"

namespace opscope {

/// The variables that were themselves edited, in the new model's order and then the removed ones. Both models must
/// have variables.
std::vector<VariableChange> variable_changes(const Model& old_model, const Model& new_model);

}  // namespace opscope
