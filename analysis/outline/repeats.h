#pragma once

#include <functional>
#include <span>
#include <vector>

#include "analysis/outline/level.h"

namespace opscope::outline {

/// `count` equal pieces of `period` units in a row.
struct Tandem {
    std::uint32_t begin = 0;
    std::uint32_t period = 0;
    std::uint32_t count = 0;

    Range turn(std::uint32_t index) const { return {begin + index * period, begin + (index + 1) * period}; }
    Range whole() const { return {begin, begin + count * period}; }
};

/// Finds runs of equal tokens that do not overlap, the longest first, and gives them in order. Where a run could start
/// at several places, it starts where the fewest edges cross between its turns.
std::vector<Tandem> find_tandems(const Level& level, const std::function<bool(const Tandem&)>& is_wanted);

}  // namespace opscope::outline
