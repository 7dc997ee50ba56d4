#pragma once

#include <string>

#include "formats/json.h"
#include "graph/non_finite.h"

namespace opscope {

/// One printable sentence on where and why it began, such as "Log gives NaN for x[0, 1] = -2".
std::string non_finite_message(const Model& model, const NonFinite& trace);

/// The symptom, the origin with its operands, and at most about `rows` nodes of the path, or all for 0.
std::string non_finite_text(const Model& model, const NonFinite& trace, std::size_t rows);

Json non_finite_json(const Model& model, const NonFinite& trace);

/// The node that made the first such element, or that first read it. Empty if an output is itself an input.
NodePath blamed_node(const NonFinite& trace);

}  // namespace opscope
