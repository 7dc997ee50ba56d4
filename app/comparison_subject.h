#pragma once

#include <memory>
#include <vector>

#include "analysis/diff.h"
#include "diagram/overlay.h"

namespace opscope {

/// Both versions as one graph, marked with the changes and with `findings`, which are of the new version.
std::shared_ptr<const Subject> comparison_subject(const Model& before, const Model& after, const Diff& diff,
                                                  std::vector<Finding> findings);

}  // namespace opscope
