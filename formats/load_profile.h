#pragma once

#include <string>

#include "graph/model.h"
#include "graph/profile.h"

namespace opscope {

/// Reads a stored profile of `model`. Throws an InputError that names the file, also for a profile of another graph.
Profile load_profile(const std::string& path, const Model& model);

}  // namespace opscope
