#pragma once

#include <optional>
#include <vector>

#include "graph/expansion.h"
#include "graph/model.h"

// The shape solver, for readers.
namespace opscope {

/// Gives each value the type that its op computes; what the file declares only fills the gaps.
/// An inner graph that is used with different types gets a copy for each. The model must be valid.
void infer_types(Model& model, Expansion& expansion);

/// The types of the results of a node that is about to join the graph. Absent unless its op settles them all.
std::optional<std::vector<Type>> implied_types(const Model& model, const Graph& graph, const Node& node,
                                               std::size_t result_count, Expansion& expansion);

}  // namespace opscope
