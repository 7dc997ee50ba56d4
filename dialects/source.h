#pragma once

#include "graph/scope.h"

namespace opscope {

/// The user's line for a node; failing that, the line of the nearest node around it. May be null.
const Frame* source_of(const Model& model, const NodePath& path);

}  // namespace opscope
