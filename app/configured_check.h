#pragma once

#include "app/config.h"
#include "graph/profile.h"

namespace opscope {

/// The findings under a project's settings, with the executor's own predictions for its targets. The window and
/// every command use this, so they agree; it lives in the first library that sees both the formats and the executor.
Verdict configured_check(const Config& config, const Model& model, const Profile* profile);

}  // namespace opscope
