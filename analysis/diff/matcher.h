#pragma once

#include <array>
#include <vector>

#include "analysis/diff/skeleton.h"

namespace opscope {

/// For the old graph and for the new one: each vertex's partner in the other, or kNone.
using Partners = std::array<std::vector<Skeleton::Vertex>, 2>;

/// Pairs vertices, the surest first:
/// 1. those with all that feeds them, or all that they feed, the same and unique;
/// 2. from each pair, its neighbours with equal labels;
/// 3. those with the same name, if the pairs of step 1 kept their names;
/// 4. where that stops, the likeliest two vertices close by, which steps over an edit; then 2 again.
/// From step 2 on, names and scopes that have proved stable also keep strangers apart.
Partners match_vertices(const Skeleton& old_graph, const Skeleton& new_graph);

}  // namespace opscope
