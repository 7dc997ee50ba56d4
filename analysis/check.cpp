#include "analysis/check.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "analysis/causes.h"
#include "analysis/host_reasons.h"
#include "analysis/non_finite.h"
#include "analysis/recorded_placement.h"
#include "analysis/repairs/parts.h"
#include "analysis/rules/rule.h"
#include "analysis/targets/prediction.h"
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
        for (Finding& earlier : finding.replaces) {
            earlier.rule = finding.rule;
        }
        seal_fingerprints(finding.replaces);
    }
}

/// The time of each finding's nodes and of the copies into them, in one run.
void add_times(const Flow& flow, const Profile& profile, std::vector<Finding>& findings) {
    std::unordered_map<NodePath, double, NodePathHash> seconds;
    for (const NodeProfile& node : profile.nodes) {
        seconds[node.node] += node.seconds;
    }
    for (const TransferProfile& transfer : profile.transfers) {
        // A copy that is a node of the file is counted already.
        if (const Flow::SiteId site = flow.find(transfer.node); site != kNone && !flow.definition(site).is_transfer()) {
            seconds[transfer.node] += transfer.seconds;
        }
    }
    for (Finding& finding : findings) {
        const NodePath* counted = nullptr;
        for (const NodePath& node : finding.affected) {
            // A node's time holds that of the nodes inside it, which follow it in the list.
            const auto found = seconds.find(node);
            if (found != seconds.end() && (counted == nullptr || !is_within(node, *counted))) {
                finding.seconds += found->second / static_cast<double>(std::max<std::int64_t>(profile.calls, 1));
                counted = &node;
            }
        }
    }
}

}  // namespace

std::span<const Rule* const> all_rules() {
    static constexpr std::array kRules{&kFloat64Source,  &kFloat64Accumulator, &kHostFallback,      &kTransferRoundTrip,
                                       &kTransferInLoop, &kHostSync,           &kPredictedFallback, &kObservedFallback,
                                       &kTypeMismatch,   &kShapeMismatch,      &kNotPlaced,         &kNoKernel,
                                       &kFixedAxis,      &kNonFiniteWeight,    &kPrecisionLoss};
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
    std::ranges::stable_sort(findings, std::greater(), [](const Finding& finding) {
        return std::tuple(finding.severity, finding.seconds, finding.weight);
    });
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

std::string_view why_transfers_are_unseen(const Model& model) {
    const auto uses_device = [](const Graph& graph) {
        return std::ranges::any_of(graph.values, [](const Value& value) { return value.type.on_gpu; });
    };
    return std::ranges::any_of(model.graphs, uses_device) ? "" : dialect_of(model).advice.all_on_host;
}

std::int64_t count_large_weights(const Model& model) {
    const auto is_large = [](const Array& array) {
        return array.size() > kMostElementsAlwaysScanned && NonFiniteScanner::can_scan(array);
    };
    std::int64_t count = 0;
    for (const Graph& graph : model.graphs) {
        count += std::ranges::count_if(graph.values,
                                       [&](const Value& value) { return value.data && is_large(*value.data); });
        for (const Node& node : graph.nodes) {
            count += std::ranges::count_if(node.attributes, [&](const Attributes::Entry& entry) {
                return entry.second.is_array() && is_large(entry.second.as_array());
            });
        }
    }
    return count;
}

std::vector<Finding> check(const Model& model, const CheckOptions& options) {
    const Flow flow(model);
    const Sizes sizes(flow, options.profile);
    std::optional<onnx::Prediction> prediction;
    if (const auto target = onnx::parse_runtime_target(options.target)) {
        prediction.emplace(flow, sizes, *target, options.kernel_table);
    }
    HostReasons recorded(flow, sizes);
    const RuleContext context{
        model, options, flow, sizes, first_unplaced_node(flow), prediction ? &*prediction : nullptr, recorded};
    std::vector<Finding> findings;
    for (const Rule* rule : all_rules()) {
        std::vector<Finding> found = rule->find(context);
        if (options.profile != nullptr && rule->costs_time && !found.empty()) {
            add_times(flow, *options.profile, found);
        }
        for (Finding& finding : found) {
            finding.rule = rule->name;
            if (finding.repair.exists() && is_text_dump(model)) {
                finding.repair = no_repair("a text dump leaves out too much to be repaired");
            }
            findings.push_back(std::move(finding));
        }
    }
    assign_causes(model, findings);
    seal_fingerprints(findings);
    rank(findings);
    return findings;
}

}  // namespace opscope
