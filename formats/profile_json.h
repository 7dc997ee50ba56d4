#pragma once

#include <string>
#include <string_view>

#include "graph/profile.h"

// A profile as versioned JSON; docs/profiling.md lists the keys.
namespace opscope {

std::string profile_json(const Profile& profile);

/// Throws InputError.
Profile parse_profile_json(std::string_view text);

}  // namespace opscope
