#pragma once

#include <span>
#include <vector>

#include "analysis/outline/blocks.h"

// The children of one block, while they are being grouped.
namespace opscope::outline {

struct Unit {
    BlockId block = 0;
    std::uint64_t token = 0;  ///< the same for units that could be repeats of one another
    bool is_shared = false;   ///< many layers read it, as they do a mask, so its edges say nothing of structure
};

struct Level {
    std::vector<Unit> units;
    Dag dag;

    std::uint32_t size() const { return dag.size(); }
};

/// Units from `begin` up to `end`.
struct Range {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;

    std::uint32_t size() const { return end - begin; }
};

/// Reorders the units so that a repeated pattern gives a repeated sequence, whatever order the file had.
Level in_natural_order(const Level& level);

Level slice(const Level& level, Range range);

/// Puts one unit in the place of each range. The ranges are in order, and do not overlap.
Level contract(const Level& level, std::span<const Range> ranges, std::span<const Unit> units);

/// By unit: how many of the units before it are read by it or after it, shared ones aside.
std::vector<std::uint32_t> cut_widths(const Level& level);

}  // namespace opscope::outline
