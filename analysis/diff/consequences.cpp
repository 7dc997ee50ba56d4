// What a change did to the findings and to the time.
#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/diff.h"
#include "analysis/rules/rule.h"

namespace opscope {

FindingsDiff diff_findings(const Model& old_model, const Model& new_model, const Diff& diff,
                           std::vector<Finding> old_findings, std::vector<Finding> new_findings) {
    FindingsDiff result{std::move(new_findings), std::move(old_findings)};
    // A finding is the same if it has the same cause at the same node, or else at least one of the two.
    for (const auto& [by_node, by_cause] : {std::pair(true, true), {true, false}, {false, true}}) {
        const auto key = [by_node = by_node, by_cause = by_cause](const Finding& finding, const NodePath& node) {
            return std::tuple(finding.rule, by_node ? node : NodePath(), by_cause ? finding.fingerprint : "");
        };
        std::multimap<std::tuple<std::string, NodePath, std::string>, Finding*> waiting;
        for (Finding& finding : result.fixed) {
            waiting.emplace(key(finding, counterpart(old_model, new_model, diff, finding.node).value_or(NodePath())),
                            &finding);
        }
        result.unchanged += static_cast<std::int64_t>(std::erase_if(result.appeared, [&](const Finding& finding) {
            const auto found = waiting.find(key(finding, finding.node));
            if (found == waiting.end() || found->second->severity < finding.severity) {
                return false;
            }
            found->second->rule.clear();
            waiting.erase(found);
            return true;
        }));
        std::erase_if(result.fixed, [](const Finding& finding) { return finding.rule.empty(); });
    }
    // A sum that now has a float64 result no longer has this finding, but nothing was fixed.
    std::erase_if(result.fixed, [&](const Finding& finding) {
        const auto path = finding.rule == kFloat64Accumulator.name
                              ? counterpart(old_model, new_model, diff, finding.node)
                              : std::nullopt;
        const auto now = path ? find_node(new_model, *path) : std::nullopt;
        return now && std::ranges::any_of(now->node().outputs, [&](ValueId output) {
                   return output != kNone && now->scope.value(output).type.dtype == DType::Float64;
               });
    });
    return result;
}

bool TimeChange::is_significant() const {
    return spread > 0 && std::fabs(after - before) > spread;
}

ProfileDiff diff_profiles(const Model& old_model, const Model& new_model, const Diff& diff, const Profile& old_profile,
                          const Profile& new_profile) {
    const auto per_call = [](const NodeProfile& node, const Profile& profile) {
        return node.seconds / static_cast<double>(std::max<std::int64_t>(profile.calls, 1));
    };
    ProfileDiff result{
        {{}, {}, old_profile.seconds_per_call, new_profile.seconds_per_call, old_profile.spread + new_profile.spread},
        old_profile.peak_bytes,
        new_profile.peak_bytes};
    std::map<NodePath, TimeChange> by_new_node;
    for (const NodeProfile& node : new_profile.nodes) {
        by_new_node[node.node] = {{}, node.node, 0, per_call(node, new_profile), node.spread};
    }
    for (const NodeProfile& node : old_profile.nodes) {
        const auto partner = counterpart(old_model, new_model, diff, node.node);
        TimeChange& change = partner ? by_new_node[*partner] : result.nodes.emplace_back();
        change = {node.node, partner.value_or(NodePath()), per_call(node, old_profile), change.after,
                  change.spread + node.spread};
    }
    for (const auto& [path, change] : by_new_node) {
        result.nodes.push_back(change);
    }
    std::erase_if(result.nodes, [](const TimeChange& change) {
        return change.before == change.after ||
               (!change.old_node.empty() && !change.new_node.empty() && !change.is_significant());
    });
    std::ranges::stable_sort(result.nodes, std::greater(),
                             [](const TimeChange& change) { return std::fabs(change.after - change.before); });
    return result;
}

}  // namespace opscope
