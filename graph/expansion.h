#pragma once

#include "base/file_limits.h"
#include "graph/model.h"

namespace opscope {

/// Counts the memory that a reader spends. Most formats can state a thing once and use it many times, so a small
/// file could otherwise fill the machine. Each `add` throws InputError once the total is past the limit.
class Expansion {
public:
    Expansion(const Limits& limits, std::size_t file_bytes);

    void add(std::size_t bytes);
    void add(const Type& type);
    /// Without its array, which copies share.
    void add(const Value& value);
    void add(const Node& node);
    void add(const Frame& frame);

private:
    void add(const Attribute& attribute);

    std::int64_t limit_;
    std::uint64_t left_;
};

}  // namespace opscope
