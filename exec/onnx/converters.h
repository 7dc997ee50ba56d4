#pragma once

#include "exec/lower/lowering.h"

namespace opscope::exec {

/// Null for an ONNX op that has no converter.
const Converter* find_onnx_converter(const Node& node);

}  // namespace opscope::exec
