#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace opscope {

/// Times are in seconds since 1970.
struct FileStatus {
    std::int64_t bytes = 0;
    double modified = 0;
    std::int64_t accessed = 0;
};

/// Absent for what is no regular file, such as a link.
std::optional<FileStatus> regular_file_status(const std::string& path);

}  // namespace opscope
