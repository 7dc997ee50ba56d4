#include "app/repair_rounds.h"

#include <algorithm>

#include "analysis/patching.h"

namespace opscope {
namespace {

const std::set<RepairKind>& all_repair_kinds() {
    using enum RepairKind;
    static const std::set kKinds{MendDeclaredType, NarrowFloat64,     MatchOperands,
                                 RemoveCastPair,   NarrowAccumulator, CastAround};
    return kKinds;
}

/// A wrong declaration hides those after it, so one kind may take several rounds.
constexpr int kMostRoundsOfOneKind = 32;

}  // namespace

bool RepairChoice::takes(const Finding& finding) const {
    return only.empty() || std::ranges::count(only, finding.rule) > 0 || std::ranges::count(only, finding.cause) > 0;
}

RepairRounds::RepairRounds(const Model& model, const Checker& checker, RepairChoice choice)
    : model_(model), checker_(checker), choice_(std::move(choice)), verdict_(checker.check(model, nullptr)) {
    for (const Finding& finding : verdict_.accepted) {
        accepted_.emplace(finding.rule, finding.node);
    }
    for (const Finding& finding : verdict_.findings) {
        if (!choice_.takes(finding)) {
            not_chosen_.emplace(finding.rule, finding.node);
        }
    }
    // Two findings may first show at one node.
    for (const Finding& finding : verdict_.findings) {
        accepted_.erase({finding.rule, finding.node});
        if (choice_.takes(finding)) {
            not_chosen_.erase({finding.rule, finding.node});
        }
    }
}

RepairRounds::Key RepairRounds::key_of(const PatchedModel& patched, const Finding& finding) const {
    return {finding.rule, original_path(model_, patched, finding.node)};
}

/// A baseline tells findings with the same words apart by their order, which a repair may shift. So what was
/// accepted at the start counts too.
RepairRounds::PatchSet RepairRounds::forbidden_patches(const PatchedModel& patched, const Verdict& verdict) const {
    PatchSet forbidden;
    const auto forbid = [&](const Finding& finding) {
        for (const auto& patch : finding.repair.unsafe) {
            forbidden.insert(patch.get());
        }
    };
    std::ranges::for_each(verdict.accepted, forbid);
    for (const Finding& finding : verdict.findings) {
        if (!accepted_.empty() && accepted_.contains(key_of(patched, finding))) {
            forbid(finding);
        }
    }
    return forbidden;
}

std::string RepairRounds::reason_to_leave(const Key& key, const Finding& finding, const PatchSet& forbidden) const {
    const Repair& repair = finding.repair;
    if (!repair.exists()) {
        return repair.caveat.empty() ? "fix has no repair for this rule" : repair.caveat;
    }
    if (not_chosen_.contains(key)) {
        return "it was not chosen";
    }
    if (std::ranges::any_of(repair.unsafe, [&](const auto& patch) { return forbidden.contains(patch.get()); })) {
        return "its nodes are also those of a finding that is suppressed or in the baseline";
    }
    if (!repair.is_safe() && !choice_.is_unsafe) {
        return "it needs --unsafe, since " + repair.caveat;
    }
    return "";
}

std::optional<Patch> RepairRounds::patch_of_kind(RepairKind kind, const PatchedModel& patched,
                                                 const Verdict& verdict) const {
    const PatchSet forbidden = forbidden_patches(patched, verdict);
    PatchSet merged;
    Patch whole{.is_exact = true};
    for (const Finding& finding : verdict.findings) {
        if (finding.repair.kind != kind || !reason_to_leave(key_of(patched, finding), finding, forbidden).empty()) {
            continue;
        }
        for (const auto& patch : choice_.is_unsafe ? finding.repair.unsafe : finding.repair.safe) {
            if (merged.insert(patch.get()).second) {
                merge_patch(whole, *patch);
            }
        }
    }
    return merged.empty() ? std::nullopt : std::optional(std::move(whole));
}

Repaired RepairRounds::repair(const Progress& progress) const {
    return repair_only(all_repair_kinds(), progress);
}

Repaired RepairRounds::repair_only(const std::set<RepairKind>& kinds, const Progress& progress) const {
    Repaired repaired{unpatched(model_)};
    Verdict verdict = verdict_;
    for (const RepairKind kind : kinds) {
        for (int round = 0; round < kMostRoundsOfOneKind; ++round) {
            progress.report("Repairing");
            const std::optional<Patch> patch = patch_of_kind(kind, repaired.patched, verdict);
            if (!patch) {
                break;
            }
            repaired.patched = apply_patch(repaired.patched, *patch);
            repaired.kinds.insert(kind);
            repaired.is_exact = repaired.is_exact && patch->is_exact;
            verdict = checker_.check(repaired.patched.model, nullptr);
        }
    }
    return repaired;
}

RepairRounds::Outcome RepairRounds::outcome(const PatchedModel& patched, const Model& written) const {
    std::map<Key, std::int64_t> unmatched;
    for (const Finding& finding : verdict_.findings) {
        ++unmatched[{finding.rule, finding.node}];
    }
    Outcome outcome;
    const Verdict verdict = checker_.check(written, nullptr);
    const PatchSet forbidden = forbidden_patches(patched, verdict);
    for (const Finding& finding : verdict.accepted) {
        --unmatched[key_of(patched, finding)];
    }
    for (Finding finding : verdict.findings) {
        const Key key = key_of(patched, finding);
        if (accepted_.contains(key)) {
            continue;
        }
        finding.repair.caveat = reason_to_leave(key, finding, forbidden);
        if (finding.repair.caveat.empty()) {
            finding.repair.caveat = "another repair brought it about; run fix on the result";
        }
        std::int64_t& count = unmatched[key];
        (count > 0 ? outcome.left : outcome.appeared).push_back(std::move(finding));
        --count;
    }
    for (const Finding& finding : verdict_.findings) {
        if (std::int64_t& count = unmatched[{finding.rule, finding.node}]; count > 0) {
            outcome.removed.push_back(finding);
            --count;
        }
    }
    return outcome;
}

}  // namespace opscope
