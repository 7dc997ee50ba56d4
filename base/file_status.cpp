#include "base/file_status.h"

#include <sys/stat.h>

namespace opscope {

std::optional<FileStatus> regular_file_status(const std::string& path) {
    struct stat status {};
    if (::lstat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) {
        return std::nullopt;
    }
    const auto& [seconds, nanoseconds] = status.st_mtim;
    return FileStatus{status.st_size, static_cast<double>(seconds) + static_cast<double>(nanoseconds) / 1e9,
                      status.st_atim.tv_sec};
}

}  // namespace opscope
