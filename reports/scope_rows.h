#pragma once

#include <string>
#include <vector>

#include "analysis/outline/outline.h"

// The outline as the rows of a table.
namespace opscope {

struct ScopeRow {
    std::string label;          ///< indented: "  layer ×6", "    … 3 more"
    std::vector<PartId> parts;  ///< all repeats; the row shows their sum
    /// Where the label joins a chain of parts, as "encoder/layer ×6" does, the last of them. Otherwise `parts`.
    std::vector<PartId> innermost;
};

enum class RowOrder : std::uint8_t { Computing, Heaviest };

/// Unfolds the heaviest parts until there are about `most` rows, or all for 0. `weights` are by part, with the
/// children's. The rows under a row cover all of its children that weigh anything. The whole model has no row.
std::vector<ScopeRow> scope_rows(const Outline& outline, const std::vector<double>& weights, std::size_t most,
                                 RowOrder order);

/// Turns each part's own amount into that with its children.
template <class Amount>
std::vector<Amount> with_children(const Outline& outline, std::vector<Amount> amounts) {
    for (auto id = static_cast<PartId>(amounts.size()); id-- > 1;) {
        amounts[outline[id].parent] += amounts[id];
    }
    return amounts;
}

template <class Amount>
Amount sum_over(const std::vector<PartId>& parts, const std::vector<Amount>& amounts) {
    Amount sum{};
    for (const PartId id : parts) {
        sum += amounts[id];
    }
    return sum;
}

}  // namespace opscope
