#pragma once

#include <string>

#include "graph/model.h"

// What speaks against turning float64 into float32. Each function gives printable words, or nothing.
namespace opscope {

/// Why the node cannot take or give float32 where it has float64.
std::string float32_obstacle(const Model& model, const Graph& graph, const Node& node);

/// Why float32 could be wrong there on other inputs than those that are tried.
std::string float32_risk(const Model& model, const Graph& graph, const Node& node);

/// The same for a constant or a weight.
std::string float32_risk(const Array& array);

}  // namespace opscope
