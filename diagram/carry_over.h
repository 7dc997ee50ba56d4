#pragma once

#include <vector>

#include "diagram/view.h"

// Keeps a reader's place when the file under it changes.
namespace opscope {

/// For each element of the old graph, the one that it became, or kNone. Nodes are paired as `diff` pairs them, and
/// groups and weights follow their nodes.
std::vector<ElementId> match_elements(const Hierarchy& before, const Hierarchy& after);

/// Copies the folds, the focus, and a colouring that needs no profile. `renamed` is from match_elements.
void carry_over(const View& before, const std::vector<ElementId>& renamed, View& after);

}  // namespace opscope
