#pragma once

#include <string>
#include <string_view>

namespace opscope {

/// The descriptor of a new file that is on no disk, or -1.
int open_memory_file();

/// The path of such a file with these bytes, for a library that reads only files. It lasts as long as this process.
/// Throws InputError.
std::string memory_file(std::string_view bytes);

}  // namespace opscope
