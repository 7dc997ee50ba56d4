#pragma once

#include "exec/lower/lowering.h"

namespace opscope::exec {

/// Null for an ONNX op that has no converter, and for a call of a local function.
const Converter* find_onnx_converter(const Node& node);

}  // namespace opscope::exec
