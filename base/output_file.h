#pragma once

#include <string>
#include <string_view>

namespace opscope {

/// Writes a temporary file beside `path` and renames it, so that a full disk or a signal leaves the
/// old file whole. "-" is standard output; a device or a pipe is written directly. Throws InputError.
void write_file(const std::string& path, std::string_view bytes);

}  // namespace opscope
