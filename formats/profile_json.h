#pragma once

#include <string>
#include <string_view>

#include "formats/json.h"
#include "graph/profile.h"

// A profile as versioned JSON; docs/json.md lists the keys.
namespace opscope {

std::string profile_json(const Profile& profile);

/// The two halves of that, for a report that adds keys. Each item of a list gets one line.
Json profile_document(const Profile& profile);
std::string profile_document_text(const Json& document);

/// Throws InputError.
Profile parse_profile_json(std::string_view text);

}  // namespace opscope
