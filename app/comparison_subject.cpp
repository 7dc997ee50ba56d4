#include "app/comparison_subject.h"

namespace opscope {

std::shared_ptr<const Subject> comparison_subject(const Model& before, const Model& after, const Diff& diff,
                                                  std::vector<Finding> findings) {
    Comparison both = comparison(before, after, diff);
    for (Finding& finding : findings) {
        finding.node = merged_path(after, *both.merged, finding.node);
        for (NodePath& path : finding.affected) {
            path = merged_path(after, *both.merged, path);
        }
    }
    return std::make_shared<const Subject>(both.merged, Overlay{std::move(findings), nullptr, std::move(both.marks)});
}

}  // namespace opscope
