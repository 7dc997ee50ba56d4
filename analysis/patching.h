#pragma once

#include "graph/node_path.h"
#include "graph/patch.h"

namespace opscope {

/// The model as it was read, before any patch.
PatchedModel unpatched(Model model);

/// Adds the edits of `more`. Of two for one place, the earlier stands.
void merge_patch(Patch& patch, const Patch& more);

/// The new model has the types that its ops compute, and no cast that the patch left with nothing to do.
/// The names of its inputs and outputs stay.
PatchedModel apply_patch(const PatchedModel& before, const Patch& patch);

/// The id that a node had in the model that was read. Absent for a new node.
std::optional<NodePath> original_path(const Model& original, const PatchedModel& patched, const NodePath& path);

}  // namespace opscope
