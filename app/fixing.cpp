#include "app/fixing.h"

#include <algorithm>

#include "analysis/graph_editor.h"
#include "analysis/rules/rule.h"
#include "app/draft_files.h"
#include "app/repair_proof.h"
#include "base/text.h"
#include "dialects/label.h"

namespace opscope {
namespace {

void check_choice(const RepairChoice& choice, const Verdict& verdict, const Model& model) {
    std::vector<std::string_view> known = rule_names();
    for (const Finding& finding : verdict.findings) {
        known.push_back(finding.cause);
    }
    for (const std::string& name : choice.only) {
        if (std::ranges::count(known, name) == 0) {
            throw InputError(printable(model.file) + ": " + quoted(name) + " is no rule, and no cause of its findings" +
                             suggestion(name, known));
        }
    }
}

std::vector<InterfaceChange> interface_changes_of(const Graph& before, const Graph& after) {
    std::vector<InterfaceChange> changes;
    const auto add = [&](const char* kind, std::string name, ValueId old_id, ValueId new_id) {
        const DType old_dtype = declared_dtype(before.values[old_id]);
        const DType new_dtype = declared_dtype(after.values[new_id]);
        if (old_dtype != new_dtype) {
            changes.push_back({kind, std::move(name), old_dtype, new_dtype});
        }
    };
    for (std::size_t position = 0; position < before.inputs.size(); ++position) {
        const ValueId id = before.inputs[position];
        const char* kind = before.values[id].kind == ValueKind::Shared ? "shared" : "input";
        add(kind, value_label(before, id), id, after.inputs[position]);
    }
    for (std::size_t position = 0; position < before.outputs.size() - before.updates.size(); ++position) {
        const ValueId id = before.outputs[position];
        const std::string& name = before.values[id].name;
        add("output", name.empty() ? std::to_string(position) : printable(name), id, after.outputs[position]);
    }
    return changes;
}

/// A what-if on ONNX goes through the bytes as well, so that it tells what -o would do.
std::optional<DraftFiles> draft_of(const Model& model, const Bytes& original, const PatchedModel& patched,
                                   const FixOptions& options) {
    if (!options.output.empty()) {
        return DraftFiles(original, model, patched, options.output, options.load);
    }
    if (model.format == "onnx" && model.cannot_run.empty() && !original.view.empty()) {
        return DraftFiles(original, model, patched, "what-if.onnx", options.load);
    }
    return std::nullopt;
}

}  // namespace

FixReport fix(const std::shared_ptr<const Model>& model, const Bytes& original, const Checker& checker,
              const FixOptions& options) {
    if (!options.output.empty()) {
        check_draft_name(*model, options.output);
    }
    const Progress& progress = options.proof.run.progress;
    const RepairRounds rounds(*model, checker, options.choice);
    check_choice(options.choice, rounds.verdict(), *model);
    Repaired repaired = rounds.repair(progress);

    progress.report("Writing");
    const std::optional<DraftFiles> draft = draft_of(*model, original, repaired.patched, options);
    if (!options.output.empty()) {
        draft->check_places();
    }
    FixReport report{.before = model, .accepted = std::ssize(rounds.verdict().accepted), .output = options.output};
    report.after = std::make_shared<const Model>(draft ? draft->read_back() : repaired.patched.model);
    RepairRounds::Outcome outcome = rounds.outcome(repaired.patched, *report.after);
    report.removed = std::move(outcome.removed);
    report.left = std::move(outcome.left);
    report.appeared = std::move(outcome.appeared);
    report.interface = interface_changes_of(model->top(), report.after->top());
    repaired.patched = {};  // its converted weights need not last through the runs

    prove(rounds, repaired, options, report);
    if (!options.output.empty() && allows_writing(report.proof)) {
        progress.throw_if_stopped();
        report.written = draft->save();
    }
    return report;
}

}  // namespace opscope
