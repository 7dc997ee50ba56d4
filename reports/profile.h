#pragma once

#include <optional>
#include <string>

#include "graph/model.h"
#include "graph/non_finite.h"
#include "graph/profile.h"

namespace opscope {

/// A summary, a tree by scope, tables by op, by node and by source line, the transfers and the memory at the peak.
/// Each table has at most `rows` rows and the tree about twice as many, or all for 0.
std::string profile_text(const Model& model, const Profile& profile, std::size_t rows);

/// The stored form of the profile, with what follows from it and the model: scopes, names and rates.
std::string profile_report_json(const Model& model, const Profile& profile);

/// The same with the key `non_finite`, which is null if every output is finite.
std::string traced_profile_json(const Model& model, const Profile& profile, const std::optional<NonFinite>& trace);

/// One call in the Trace Event format, which Perfetto and Chrome open.
std::string chrome_trace(const Model& model, const Profile& profile);

}  // namespace opscope
