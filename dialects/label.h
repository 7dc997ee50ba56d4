#pragma once

#include <string>

#include "dialects/definition.h"

// Words for people about nodes and values. All results are printable: one line of valid UTF-8.
namespace opscope {

/// The op that a node maps or folds with, by one name across the frameworks' renamings. Empty if it has none.
std::string_view scalar_op_name(const Node& node);

/// The op as people call it: "linear" for "aten.linear.default". It is not yet printable.
std::string_view op_title(const OpDefinition& definition, const Node& node);

/// What an elementwise node computes, such as "tanh(i0) * i1"; several outputs are joined by ", ".
/// Empty for any other node. At most `most` characters.
std::string formula(const Model& model, const Graph& graph, const Node& node, std::size_t most = 60);

/// The few attributes that tell this node from others of its op: "axis=1", "[?:?, ::?]", "1,0".
std::string op_detail(const Model& model, const Graph& graph, const Node& node);

/// The formula, or else the op with its detail: "Sum{axis=1}".
std::string op_label(const Model& model, const Graph& graph, const Node& node, std::size_t most = 60);

/// The value's name; else a small constant's contents; else "i2" for an input, "constant", or the op that makes it.
std::string value_label(const Graph& graph, ValueId value);

}  // namespace opscope
