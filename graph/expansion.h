#pragma once

#include "base/unpack_budget.h"
#include "graph/model.h"

namespace opscope {

/// Counts the memory that a reader spends. Most formats can state a thing once and use it many times, so a small
/// file could otherwise fill the machine. Each `add` throws InputError once the total is past the limit.
class Expansion : public UnpackBudget {
public:
    explicit Expansion(const Limits& limits, std::size_t file_bytes = 0);

    /// Lets pass what a file of that size needs if it repeats nothing.
    void allow_for_file(std::size_t file_bytes);

    using UnpackBudget::add;
    void add(const Type& type);
    /// Without its array, which copies share.
    void add(const Value& value);
    void add(const Node& node);
    void add(const Frame& frame);

private:
    void add(const Attribute& attribute);
};

}  // namespace opscope
