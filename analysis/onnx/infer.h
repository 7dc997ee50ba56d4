#pragma once

#include "graph/expansion.h"
#include "graph/model.h"

namespace opscope::onnx {

/// Fills in the element types and shapes that an ONNX model leaves out; what it declares stays.
/// A function that is called with different types gets a copy of its graph for each. The model must be valid.
void infer_types(Model& model, Expansion& expansion);

}  // namespace opscope::onnx
