#pragma once

#include <string_view>

namespace opscope {

/// Of this release, such as "0.1.0".
std::string_view version();

}  // namespace opscope
