#include "app/checker.h"

#include <algorithm>
#include <filesystem>

#include "analysis/causes.h"
#include "analysis/rules/rule.h"
#include "app/targets.h"
#include "base/error.h"
#include "base/input_file.h"
#include "base/text.h"
#include "formats/decode_text.h"
#include "graph/statistical_model.h"

namespace opscope {

Checker::Checker(Config config) : config_(std::move(config)) {
    if (!config_.kernel_table.empty()) {
        kernel_table_ = decode_text(read_file(config_.kernel_table)).view;
    }
    if (!config_.baseline.empty()) {
        if (std::error_code ignored; !std::filesystem::exists(config_.baseline, ignored)) {
            throw InputError(printable(config_.baseline) +
                             ": there is no such baseline; `check --write-baseline` makes one");
        }
        baseline_ = Baseline::read(config_.baseline);
    }
}

Verdict Checker::check(const Model& model, const Profile* profile) const {
    CheckOptions options{.target = config_.target,
                         .profile = profile,
                         .kernel_table = kernel_table_,
                         .scans_all_weights = config_.scans_weights};
    if (const Target* target = find_target(config_.target); target != nullptr && target->predict != nullptr) {
        options.fallbacks = target->predict(model, target->name);
    }
    Policy policy = config_.policy;
    if (baseline_) {
        policy.baseline = baseline_->fingerprints(model.file);
    }
    Verdict verdict = apply_policy(policy, model, opscope::check(model, options));
    const auto chosen = policy.severities.find(kNonFiniteWeight.name);
    const bool is_off = chosen != policy.severities.end() && !chosen->second;
    verdict.unscanned_weights = config_.scans_weights || is_off ? 0 : count_large_weights(model);
    return verdict;
}

Overlay Checker::overlay(const Model& model, std::shared_ptr<const Profile> profile) const {
    std::vector<Finding> findings = merge_by_cause(model, check(model, profile.get()).findings);
    // That a model is float64 by choice holds for all of it, so no card should carry the badge.
    if (model.statistical && model.statistical->float_type == DType::Float64) {
        std::erase_if(findings, [](const Finding& finding) {
            return finding.rule == kFloat64Source.name && finding.severity == Severity::Note;
        });
    }
    return {std::move(findings), std::move(profile)};
}

bool Checker::fails(const std::vector<Finding>& findings) const {
    const auto least = parse_severity(config_.fail_on.empty() ? "warning" : config_.fail_on);
    return least && std::ranges::any_of(findings, [&](const Finding& finding) { return finding.severity >= *least; });
}

}  // namespace opscope
