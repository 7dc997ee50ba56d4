#pragma once

#include <string_view>

#include "graph/expansion.h"

namespace opscope {

/// Whether some line is one that `debugprint` or `dprint` would write.
bool looks_like_debugprint(std::string_view text);

/// Reads that output, of any generation, from among whatever was pasted with it.
Model read_debugprint(std::string_view text, const Limits& limits, Expansion& expansion);

}  // namespace opscope
