#pragma once

#include <memory>
#include <optional>
#include <string>

#include "analysis/diff_summary.h"
#include "reports/agreement.h"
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
    std::shared_ptr<const Agreement> agreement;  ///< null unless both graphs were run

    /// There must be an agreement.
    ComparedSides sides() const { return {*agreement, *old_model, *new_model, {"the old graph", "the new graph"}}; }
};

/// At most 40 lines, unless the style is verbose.
std::string review_text(const Review& review, const TextStyle& style);
std::string review_markdown(const Review& review);
std::string review_json(const Review& review);

}  // namespace opscope
