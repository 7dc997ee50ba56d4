#pragma once

#include <optional>
#include <vector>

#include "graph/expansion.h"
#include "graph/model.h"

namespace opscope::yaml {

/// The output types of a common Theano-family node, so that a graph written by hand may leave them out.
std::optional<std::vector<Type>> implied_types(const Model& model, const Graph& graph, const Node& node,
                                               Expansion& expansion);

}  // namespace opscope::yaml
