#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace opscope {

/// Writes a temporary file beside `path` and renames it, so that a full disk or a signal leaves the
/// old file whole. A stream is written directly, from where it stands. Throws InputError.
void write_file(const std::string& path, std::string_view bytes);

/// Makes an empty file with a new name in the folder for temporary files, which only this user can read.
/// Throws InputError.
std::string new_private_file(const std::string& prefix, const std::string& suffix);

/// "-", /dev/stdout, or a link to that.
bool is_standard_output(const std::string& path);

/// "-", a device, a pipe, or the name of an open descriptor, such as /dev/fd/3.
bool is_stream(const std::string& path);

/// What `write_file` would replace; absent for a stream or a new file. This does not make the file an input.
/// Throws InputError.
std::optional<std::string> earlier_output(const std::string& path);

}  // namespace opscope
