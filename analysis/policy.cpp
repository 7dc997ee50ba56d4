#include "analysis/policy.h"

#include <algorithm>

#include <fnmatch.h>

#include "analysis/check.h"
#include "base/text.h"
#include "graph/scope.h"

namespace opscope {
namespace {

/// Names often hold brackets and backslashes, so only * and ? are special.
bool matches(const std::string& pattern, const std::string& text) {
    return fnmatch(replace_all(pattern, "[", "[[]").c_str(), text.c_str(), FNM_NOESCAPE) == 0;
}

bool matches_path(const std::string& pattern, const std::string& path) {
    const std::string with_slashes = replace_all(path, "\\", "/");
    return matches(pattern, with_slashes) || matches("*/" + pattern, with_slashes);
}

bool suppresses(const Suppression& suppression, const Model& model, const Finding& finding) {
    const NodeRef at = find_node(model, finding.node).value();
    const Node& node = at.node();
    const auto is_named = [&](ValueId id) { return id != kNone && matches(suppression.name, at.scope.value(id).name); };
    const bool by_op = suppression.op.empty() || matches(suppression.op, node.op) ||
                       matches(suppression.op, std::string(node.attributes.peek_text("scalar_op")));
    const bool by_name = suppression.name.empty() || matches(suppression.name, finding.subject) ||
                         matches(suppression.name, node.name) || std::ranges::any_of(node.outputs, is_named);
    const bool by_source = suppression.source.empty() ||
                           (finding.source && (matches_path(suppression.source, finding.source->file) ||
                                               matches_path(suppression.source, to_string(*finding.source))));
    return (suppression.rule.empty() || matches(suppression.rule, finding.rule)) && by_op && by_name && by_source &&
           (suppression.file.empty() || matches_path(suppression.file, model.file));
}

}  // namespace

Verdict apply_policy(const Policy& policy, const Model& model, std::vector<Finding> findings) {
    Verdict verdict;
    for (Finding& finding : findings) {
        const auto chosen = policy.severities.find(finding.rule);
        const auto severity = chosen == policy.severities.end() ? finding.severity : chosen->second;
        const auto applies = [&](const Suppression& suppression) { return suppresses(suppression, model, finding); };
        if (!severity) {
            continue;
        }
        if (std::ranges::any_of(policy.suppressions, applies)) {
            ++verdict.suppressed;
        } else if (policy.baseline.contains(finding.fingerprint)) {
            ++verdict.in_baseline;
        } else {
            finding.severity = *severity;
            verdict.findings.push_back(std::move(finding));
        }
    }
    rank(verdict.findings);
    return verdict;
}

}  // namespace opscope
