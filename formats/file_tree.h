#pragma once

#include <optional>
#include <string>

#include "base/bytes.h"

namespace opscope {

/// Files that stand in for those on the disk, such as the files of a git revision.
class FileTree {
public:
    virtual ~FileTree() = default;

    /// Absolute, and with every link followed. The file need not exist.
    virtual std::string real_path(const std::string& path) const = 0;

    /// Absent if there is no such file. Throws InputError.
    virtual std::optional<Bytes> read(const std::string& path) const = 0;
};

}  // namespace opscope
