#pragma once

#include <string>
#include <string_view>

namespace opscope {

/// The path of a file that holds the bytes, for a library that reads only files. It is on no disk, and lasts as long
/// as this process. Throws InputError.
std::string memory_file(std::string_view bytes);

}  // namespace opscope
