#pragma once

#include <string>
#include <vector>

#include "formats/load.h"
#include "graph/expansion.h"

namespace opscope {

/// Whether the bytes begin as a ModelProto does.
bool looks_like_onnx(std::string_view bytes);

/// `path` tells where external data lies. Types and shapes that the file leaves out are inferred.
Model read_onnx(const Bytes& bytes, const std::string& path, const LoadOptions& options, Expansion& expansion);

/// The files input_0.pb, input_1.pb, ... of a folder, named after the model's inputs in order. Throws InputError.
std::vector<NamedArray> read_onnx_inputs(const std::string& folder, const Model& model);

}  // namespace opscope
