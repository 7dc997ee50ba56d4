#pragma once

#include <optional>

#include "analysis/cost.h"

namespace opscope {

/// What a node achieved while it ran. Each is absent where it is not known.
struct Rates {
    /// Two for each multiply-add. Known only of products and convolutions.
    std::optional<double> flops;
    /// Its inputs and its results, each counted once: the least that it had to move. Not of a node that only views.
    std::optional<double> bytes_per_second;
};

/// `costs` must have been built with the profile that holds the node.
Rates rates_of(const Costs& costs, const NodeProfile& node);

}  // namespace opscope
