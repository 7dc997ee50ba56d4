#include "app/review.h"

#include "analysis/causes.h"

namespace opscope {

Review review_change(const ReviewedGraph& before, const ReviewedGraph& after, const Checker& checker,
                     const DiffOptions& options) {
    const Model& old_model = *before.model;
    const Model& new_model = *after.model;
    Review review{before.model, after.model, diff(old_model, new_model, options)};
    review.summary = summarise(old_model, new_model, review.diff);
    review.findings =
        diff_findings(old_model, new_model, review.diff, checker.check(old_model, before.profile.get()).findings,
                      checker.check(new_model, after.profile.get()).findings);
    if (before.profile && after.profile) {
        review.times = diff_profiles(old_model, new_model, review.diff, *before.profile, *after.profile);
    }
    return review;
}

std::shared_ptr<const Subject> review_subject(const Review& review) {
    const Model& new_model = *review.new_model;
    Comparison both = comparison(*review.old_model, new_model, review.diff);
    std::vector<Finding> findings = merge_by_cause(new_model, review.findings.appeared);
    for (Finding& finding : findings) {
        finding.node = merged_path(new_model, *both.merged, finding.node);
        for (std::vector<NodePath>* paths : {&finding.affected, &finding.members}) {
            for (NodePath& path : *paths) {
                path = merged_path(new_model, *both.merged, path);
            }
        }
    }
    std::vector<std::string> summary = review.summary.lines();
    if (review.agreement) {
        summary.insert(summary.begin(), agreement_verdict(review.sides()));
    }
    return std::make_shared<const Subject>(both.merged, Overlay{.findings = std::move(findings),
                                                                .changes = std::move(both.marks),
                                                                .summary = std::move(summary),
                                                                .variables = review.summary.variables});
}

}  // namespace opscope
