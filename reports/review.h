#pragma once

#include <memory>
#include <optional>
#include <string>

#include "analysis/diff_summary.h"
#include "reports/findings.h"

namespace opscope {

/// All that `diff` tells.
struct Review {
    std::shared_ptr<const Model> old_model;
    std::shared_ptr<const Model> new_model;
    Diff diff;
    DiffSummary summary;
    FindingsDiff findings;
    std::optional<ProfileDiff> times;
};

/// At most 40 lines, unless the style is verbose.
std::string review_text(const Review& review, const TextStyle& style);
std::string review_markdown(const Review& review);
std::string review_json(const Review& review);

}  // namespace opscope
