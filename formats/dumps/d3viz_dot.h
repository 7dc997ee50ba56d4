#pragma once

#include <string_view>

#include "graph/expansion.h"

namespace opscope {

bool looks_like_dot(std::string_view text);

/// Reads the DOT that d3viz writes, with its clusters and its profile.
Model read_d3viz_dot(std::string_view text, const Limits& limits, Expansion& expansion);

}  // namespace opscope
