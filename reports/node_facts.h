#pragma once

#include <string>
#include <string_view>

#include "graph/model.h"
#include "graph/node_path.h"

// The lines under a heading that tell of one node.
namespace opscope {

/// "  scope     encoder/layer.1", with its line break; nothing for an empty text.
std::string fact_line(std::string_view heading, const std::string& text);
/// "209 MatMul '/encoder/MatMul'".
std::string node_title(const Model& model, const NodePath& path);
/// "model.py:12: y = x @ w".
std::string place_with_code(const Frame& frame);

}  // namespace opscope
