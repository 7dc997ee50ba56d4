#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/check.h"

namespace opscope {

/// A place where a graph may run, and for which `check` predicts what would fall back to the host.
struct Target {
    std::string_view name;
    std::optional<Family> family;  ///< the only one that it runs
    /// Null where the rule makes the prediction itself, from a table of kernels.
    std::vector<Fallback> (*predict)(const Model& model, std::string_view name) = nullptr;
};

/// Null for any other name, the empty one among them.
const Target* find_target(std::string_view name);

std::vector<std::string> target_names();

}  // namespace opscope
