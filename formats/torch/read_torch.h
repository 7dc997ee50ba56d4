#pragma once

#include <string_view>

#include "graph/expansion.h"
#include "graph/model.h"

namespace opscope {

bool looks_like_pt2(std::string_view bytes);

/// Reads the archive that torch.export.save writes. Weights stay in `bytes`, and nothing pickled is looked at.
/// Throws InputError.
Model read_pt2(const Bytes& bytes, const Limits& limits, Expansion& expansion);

}  // namespace opscope
