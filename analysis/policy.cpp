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

using Cause = std::pair<std::string, std::string>;  ///< with its rule

/// A node that only follows from others is accepted once all of those are. `counts` has the count that each went to.
void drop_followers(std::vector<Finding>& findings, std::map<Cause, std::int64_t*> counts) {
    for (const Finding& finding : findings) {
        if (finding.effect.empty()) {
            counts.erase({finding.rule, finding.cause});
        }
    }
    std::erase_if(findings, [&](const Finding& finding) {
        const auto accepted = counts.find({finding.rule, finding.cause});
        if (accepted != counts.end()) {
            ++*accepted->second;
        }
        return accepted != counts.end();
    });
}

}  // namespace

Verdict apply_policy(const Policy& policy, const Model& model, std::vector<Finding> findings) {
    Verdict verdict;
    std::map<Cause, std::int64_t*> accepted;
    const auto accept = [&](const Finding& finding, std::int64_t& count) {
        ++count;
        verdict.accepted.push_back(finding);
        if (finding.effect.empty()) {
            accepted[{finding.rule, finding.cause}] = &count;
        }
    };
    for (Finding& finding : findings) {
        const auto chosen = policy.severities.find(finding.rule);
        const auto severity = chosen == policy.severities.end() ? finding.severity : chosen->second;
        const auto is_suppressed = [&](const Finding& each) {
            return std::ranges::any_of(policy.suppressions, [&](const Suppression& suppression) {
                return suppresses(suppression, model, each);
            });
        };
        const auto is_accepted = [&](const Finding& each) { return policy.baseline.contains(each.fingerprint); };
        if (!severity) {
            continue;
        }
        if (is_suppressed(finding) || std::ranges::any_of(finding.replaces, is_suppressed)) {
            accept(finding, verdict.suppressed);
        } else if (is_accepted(finding) || std::ranges::any_of(finding.replaces, is_accepted)) {
            accept(finding, verdict.in_baseline);
        } else {
            finding.severity = *severity;
            verdict.findings.push_back(std::move(finding));
        }
    }
    drop_followers(verdict.findings, std::move(accepted));
    rank(verdict.findings);
    return verdict;
}

}  // namespace opscope
