#pragma once

#include <cstddef>
#include <cstdint>

#include "base/file_limits.h"

namespace opscope {

/// What is left of `--max-unpacked` while one file is read. All that makes the file grow draws on it.
class UnpackBudget {
public:
    explicit UnpackBudget(const Limits& limits)
        : limit_(limits.unpacked_bytes), left_(static_cast<std::uint64_t>(limit_)) {}

    /// Throws InputError once the total is past the limit.
    void add(std::size_t bytes);
    /// Lets that many more bytes pass, for what the file really holds.
    void allow(std::size_t bytes) { left_ += bytes; }
    std::uint64_t left() const { return left_; }

private:
    std::int64_t limit_;
    std::uint64_t left_;
};

}  // namespace opscope
