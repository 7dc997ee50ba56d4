#pragma once

#include <string_view>

#include "graph/model.h"
#include "graph/profile.h"

namespace opscope {

/// Lays ONNX Runtime's profile JSON onto the model. The first of several runs is left out. Throws InputError.
Profile read_ort_profile(std::string_view text, const Model& model);

}  // namespace opscope
