#pragma once

#include <string_view>

#include "graph/model.h"
#include "graph/profile.h"

namespace opscope {

/// Lays ONNX Runtime's profile JSON onto the model. A note says how many events matched no node. Throws InputError.
Profile read_ort_profile(std::string_view text, const Model& model);

}  // namespace opscope
