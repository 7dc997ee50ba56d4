#include "app/repair_proof.h"

#include <algorithm>

#include "base/text.h"

namespace opscope {
namespace {

std::string first_line_of(const std::exception& error) {
    return std::string(split(error.what(), '\n').front());
}

class Prover {
public:
    Prover(const RepairRounds& rounds, const Repaired& repaired, const FixOptions& options, FixReport& report)
        : rounds_(rounds), repaired_(repaired), options_(options), report_(report) {}

    Proof prove() {
        if (repaired_.kinds.empty()) {
            return Proof::Unchanged;
        }
        if (has_new_error()) {
            return Proof::Breaks;
        }
        if (options_.skips_run) {
            return Proof::Skipped;
        }
        report_.trial = trial_against(report_.before);
        if (!report_.trial && has_mended_types() && !runs(*report_.before)) {
            mends_ = {RepairKind::MendDeclaredType, RepairKind::MatchOperands};
            report_.trial = trial_against(original_with(mends_));
            if (report_.trial) {
                report_.notes.emplace_back("the original does not run, so it was run with its type mismatches mended");
            }
        }
        if (!report_.trial) {
            return without_trial();
        }
        report_.failure.clear();
        add_notes(report_.trial->agreement);
        return report_.trial->agreement.agrees() ? Proof::Agrees : after_disagreement();
    }

private:
    /// A wrong type hides the mismatches after it, so those were there before.
    bool has_new_error() {
        const auto error = std::ranges::find(report_.appeared, Severity::Error, &Finding::severity);
        if (error == report_.appeared.end() || has_mended_types()) {
            return false;
        }
        report_.failure = error->message;
        return true;
    }

    bool has_mended_types() const {
        return repaired_.kinds.contains(RepairKind::MendDeclaredType) ||
               repaired_.kinds.contains(RepairKind::MatchOperands);
    }

    std::shared_ptr<const Model> original_with(const std::set<RepairKind>& kinds) const {
        return std::make_shared<const Model>(rounds_.repair_only(kinds, options_.proof.run.progress).patched.model);
    }

    std::optional<Trial> trial_against(const std::shared_ptr<const Model>& reference) {
        try {
            return Trial{reference, compare_graphs(*reference, *report_.after, options_.proof)};
        } catch (const RunError& error) {
            report_.failure = first_line_of(error);
            return std::nullopt;
        }
    }

    bool runs(const Model& model) const {
        RunOptions once = options_.proof.run;
        once.calls = 1;
        try {
            run(model, once);
            return true;
        } catch (const RunError&) {
            return false;
        }
    }

    Proof without_trial() const {
        if (runs(*report_.before)) {
            return Proof::Breaks;
        }
        return repaired_.is_exact ? Proof::Exact : Proof::CannotRun;
    }

    void add_notes(const Agreement& agreement) {
        report_.notes.insert(report_.notes.end(), agreement.notes.begin(), agreement.notes.end());
        const Graph& graph = report_.before->top();
        const auto is_input = [&](ValueId id) { return graph.values[id].kind == ValueKind::Input; };
        if (options_.proof.run.inputs.empty() && std::ranges::any_of(graph.inputs, is_input)) {
            report_.notes.emplace_back("the inputs were generated; real ones prove more");
        }
        if (repaired_.kinds.contains(RepairKind::CastAround)) {
            report_.notes.emplace_back(
                "the times are those of opscope's kernels, so they show the casts' cost but not the target's gain");
        }
    }

    /// To remove a cast pair is meant to change numbers. The other repairs, and the bytes, must still hold.
    Proof after_disagreement() {
        if (!repaired_.kinds.contains(RepairKind::RemoveCastPair)) {
            return Proof::Differs;
        }
        std::set<RepairKind> kinds = mends_;
        kinds.insert(RepairKind::RemoveCastPair);
        report_.trial_without_pairs = trial_against(original_with(kinds));
        const bool holds = report_.trial_without_pairs && report_.trial_without_pairs->agreement.agrees();
        return holds && options_.choice.is_unsafe ? Proof::Restores : Proof::Differs;
    }

    const RepairRounds& rounds_;
    const Repaired& repaired_;
    const FixOptions& options_;
    FixReport& report_;
    std::set<RepairKind> mends_;  ///< that the original needs in order to run
};

}  // namespace

void prove(const RepairRounds& rounds, const Repaired& repaired, const FixOptions& options, FixReport& report) {
    report.proof = Prover(rounds, repaired, options, report).prove();
}

}  // namespace opscope
