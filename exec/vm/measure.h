#pragma once

#include "exec/vm/profile_builder.h"
#include "exec/vm/session.h"

namespace opscope::exec {

/// Repeats the call, after the first. Timed calls go to the builder. Where the timers would slow a call noticeably,
/// calls without them alternate with those, and give the profile's time for a call.
void measure(Session& session, Timer& timer, ProfileBuilder& builder, const RunOptions& options, Profile& profile);

}  // namespace opscope::exec
