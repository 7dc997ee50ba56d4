#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "app/checker.h"
#include "base/progress.h"
#include "graph/patch.h"

namespace opscope {

struct RepairChoice {
    bool is_unsafe = false;
    /// Rules and causes whose findings are repaired. If it is empty, all are.
    std::vector<std::string> only;

    bool takes(const Finding& finding) const;
};

struct Repaired {
    PatchedModel patched;
    std::set<RepairKind> kinds;  ///< those that were made
    bool is_exact = true;        ///< as in a Patch
};

/// Makes one kind of repair after another, and checks again in between, since a repair may remove other findings
/// or bring hidden ones to light.
class RepairRounds {
public:
    /// Borrows the model and the checker. Throws InputError.
    RepairRounds(const Model& model, const Checker& checker, RepairChoice choice);

    /// Of the model as it was read.
    const Verdict& verdict() const { return verdict_; }

    Repaired repair(const Progress& progress) const;
    Repaired repair_only(const std::set<RepairKind>& kinds, const Progress& progress) const;

    struct Outcome {
        std::vector<Finding> removed;   ///< of the model as it was read
        std::vector<Finding> left;      ///< of the repaired one; each `repair.caveat` says why
        std::vector<Finding> appeared;  ///< the same
    };
    /// `written` is the patched model, as a reader gets it.
    Outcome outcome(const PatchedModel& patched, const Model& written) const;

private:
    /// A rule, and a node of the model as it was read. It tells a finding from one round to the next.
    using Key = std::pair<std::string, std::optional<NodePath>>;
    using PatchSet = std::set<const Patch*>;

    Key key_of(const PatchedModel& patched, const Finding& finding) const;
    /// The patches that would also change what the user has accepted.
    PatchSet forbidden_patches(const PatchedModel& patched, const Verdict& verdict) const;
    /// Empty if the finding's repair is to be made.
    std::string reason_to_leave(const Key& key, const Finding& finding, const PatchSet& forbidden) const;
    std::optional<Patch> patch_of_kind(RepairKind kind, const PatchedModel& patched, const Verdict& verdict) const;

    const Model& model_;
    const Checker& checker_;
    RepairChoice choice_;
    Verdict verdict_;
    std::set<Key> accepted_;
    std::set<Key> not_chosen_;
};

}  // namespace opscope
