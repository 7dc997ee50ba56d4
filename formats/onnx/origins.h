#pragma once

#include <string>
#include <string_view>

// What exporters leave in a node about where it came from.
namespace opscope::onnx {

/// "encoder/layer.3" for the node "/encoder/layer.3/Add".
std::string scope_from_name(std::string_view name);

/// "encoder/layer.3" for PyTorch's "['', 'encoder', 'encoder.layer.3', 'add_1']".
std::string scope_from_modules(std::string_view list);

}  // namespace opscope::onnx
