#pragma once

#include <memory>

#include "app/checker.h"
#include "reports/review.h"

namespace opscope {

/// One side of a review.
struct ReviewedGraph {
    std::shared_ptr<const Model> model;
    std::shared_ptr<const Profile> profile;  ///< may be null
};

/// What changed, which findings came and went, and, if both sides have a profile, how the times moved.
Review review_change(const ReviewedGraph& before, const ReviewedGraph& after, const Checker& checker,
                     const DiffOptions& options = {});

/// Both versions as one graph, marked with the changes and the new findings.
std::shared_ptr<const Subject> review_subject(const Review& review);

}  // namespace opscope
