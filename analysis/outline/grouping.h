#pragma once

#include "analysis/outline/repeats.h"

namespace opscope::outline {

/// Makes blocks out of the structure of a level: repeats, regions, layers and stretches.
class Grouping {
public:
    /// Adds to `found`, whose roles are set.
    Grouping(const Scope& scope, Blocks& found) : scope_(scope), roles_(found.roles), blocks_(found.blocks) {}

    /// Adds a block that holds the level, with whatever blocks its structure gives in between.
    Unit add_group(BlockKind kind, const Level& level, std::string scope_name = {});
    Unit unit_of(BlockId id) const;

private:
    Level with_series(const Level& level);
    Level with_series_of_equals(const Level& level, const std::vector<Range>& runs);
    Level with_regions(const Level& level);
    Level with_layers(const Level& level);
    Level with_glue(const Level& level);
    Level with_groups(const Level& level, BlockKind kind, const std::vector<Range>& ranges);
    Unit add_block(BlockKind kind, const Level& level, std::string scope_name = {});
    std::uint64_t sizes_of(const Level& level, Range range) const;
    bool is_wanted(const Level& level, const Tandem& tandem) const;
    bool is_plain_node(const Block& block) const;
    bool is_finishing_touch(const Block& block) const;
    bool is_named(const Unit& unit) const;

    const Scope& scope_;
    const Roles& roles_;
    std::vector<Block>& blocks_;
    int nesting_ = 0;  ///< of regions and repeats around the present level
};

}  // namespace opscope::outline
