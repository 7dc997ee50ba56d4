#pragma once

#include <cstdint>

namespace opscope {

/// Bounds on what a file may ask for. Each has a flag, which the refusal names.
struct Limits {
    /// --max-nesting: inner graphs inside inner graphs. Code may recurse along this, never along edges.
    std::int64_t nesting = 100;
    /// --max-nodes: nodes, counting an inner graph once for each use.
    std::int64_t nodes = 5'000'000;
    /// --max-unpacked: bytes that a compressed file, or the parts that a file repeats, may expand to.
    std::int64_t unpacked_bytes = std::int64_t{4} << 30;
};

}  // namespace opscope
