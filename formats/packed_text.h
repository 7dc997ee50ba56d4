#pragma once

#include <string>
#include <string_view>

namespace opscope {

/// The bytes in zlib's format, written as base64, which means nothing to HTML wherever it stands.
std::string packed_text(std::string_view bytes);

}  // namespace opscope
