#pragma once

#include <string>
#include <string_view>

namespace opscope {

/// What a file is, and what to do, when it is something that people mistake for a graph. Empty otherwise.
std::string near_miss(std::string_view bytes);

}  // namespace opscope
