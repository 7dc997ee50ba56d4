#pragma once

#include <string>
#include <string_view>

#include "graph/model.h"

namespace opscope {

/// An ONNX file for a part of a model. The nodes, functions and metadata are copied from `original`, the file that the
/// whole was read from, since loading drops some of their fields. The weights are stored inside it.
/// Throws InputError for what ONNX cannot hold.
std::string write_onnx_excerpt(std::string_view original, const Graph& part);

}  // namespace opscope
