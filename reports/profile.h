#pragma once

#include <string>

#include "graph/model.h"
#include "graph/profile.h"

namespace opscope {

/// A summary, then tables by op, by node and by source line, the transfers and the memory at the peak.
/// Each table has at most `rows` rows, or all for 0.
std::string profile_text(const Model& model, const Profile& profile, std::size_t rows);

/// One call in the Trace Event format, which Perfetto and Chrome open.
std::string chrome_trace(const Model& model, const Profile& profile);

}  // namespace opscope
