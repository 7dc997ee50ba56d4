#pragma once

#include <vector>

#include "analysis/diff.h"

namespace opscope {

/// Removed nodes, and the added ones that now give the same value. Each list is in the order of computing.
struct Replacement {
    std::vector<NodePath> removed;
    std::vector<NodePath> added;
};

/// Two values are the same if a paired node reads one in place of the other, or if they have one name.
std::vector<Replacement> find_replacements(const Model& old_model, const Model& new_model, const Diff& diff);

}  // namespace opscope
