#pragma once

#include <string_view>

#include "graph/model.h"
#include "graph/profile.h"

namespace opscope {

bool looks_like_torch_profile(std::string_view text);

/// Reads the Chrome trace that torch.profiler exports. Throws InputError.
Profile read_torch_profile(std::string_view text, const Model& model);

}  // namespace opscope
