#include "analysis/check.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "analysis/recorded_placement.h"
#include "analysis/rules/rule.h"
#include "base/hash.h"
#include "dialects/dialect.h"

namespace opscope {
namespace {

/// Findings with the same words are told apart by their order.
void seal_fingerprints(std::vector<Finding>& findings) {
    std::unordered_map<std::uint64_t, std::uint64_t> seen;
    for (Finding& finding : findings) {
        Hash hash;
        hash.add(finding.rule).add(finding.fingerprint);
        finding.fingerprint = hash.add(seen[hash.value()]++).hex();
    }
}

}  // namespace

std::span<const Rule* const> all_rules() {
    static constexpr std::array kRules{&kFloat64Source,  &kFloat64Accumulator, &kHostFallback,     &kTransferRoundTrip,
                                       &kTransferInLoop, &kPredictedFallback,  &kObservedFallback, &kTypeMismatch,
                                       &kShapeMismatch,  &kNotPlaced};
    return kRules;
}

std::vector<std::string_view> rule_names() {
    std::vector<std::string_view> names;
    for (const Rule* rule : all_rules()) {
        names.push_back(rule->name);
    }
    return names;
}

const Rule* find_rule(std::string_view name) {
    const auto found = std::ranges::find(all_rules(), name, &Rule::name);
    return found == all_rules().end() ? nullptr : *found;
}

void rank(std::vector<Finding>& findings) {
    std::ranges::stable_sort(findings, std::greater(),
                             [](const Finding& finding) { return std::pair(finding.severity, finding.weight); });
}

bool has_types(const Model& model) {
    const auto is_typed = [&](ValueId output) {
        const Type& type = model.top().values[output].type;
        return type.dtype != DType::Unknown || type.kind != TypeKind::Tensor;
    };
    return !dialect_of(model).records_types || std::ranges::all_of(model.top().nodes, [&](const Node& node) {
        return node.outputs.empty() || std::ranges::any_of(node.outputs, is_typed);
    });
}

std::vector<Finding> check(const Model& model, const CheckOptions& options) {
    const Flow flow(model);
    const RuleContext context{model, options, flow, first_unplaced_node(flow)};
    std::vector<Finding> findings;
    for (const Rule* rule : all_rules()) {
        for (Finding& finding : rule->find(context)) {
            finding.rule = rule->name;
            findings.push_back(std::move(finding));
        }
    }
    seal_fingerprints(findings);
    rank(findings);
    return findings;
}

}  // namespace opscope
