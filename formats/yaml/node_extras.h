#pragma once

#include <string>

#include "formats/yaml/values.h"
#include "graph/model.h"

// A node's `scope`, `shares` and `recorded` in the YAML graph format, both ways.
namespace opscope::yaml {

/// The node has its inputs and outputs already, which are values of `graph`.
void read_node_extras(const Item& item, const Graph& graph, ValueReader& values, Node& node);

/// Each key comes after ", ".
std::string write_node_extras(const Node& node, ValueWriter& values);

}  // namespace opscope::yaml
