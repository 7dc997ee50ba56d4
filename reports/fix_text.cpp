#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "analysis/causes.h"
#include "base/text.h"
#include "reports/agreement.h"
#include "reports/fix.h"
#include "reports/node_facts.h"

namespace opscope {
namespace {

std::string fix_item(const Finding& finding, bool is_removed, const TextStyle& style) {
    const std::string place = finding.source ? printable(to_string(*finding.source)) + ": " : "";
    std::string text = fmt::format("  {}{} {}\n", style.paint("1", place), finding.message,
                                   style.paint("2", "[" + rules_of(finding) + "]"));
    if (finding.source && !finding.source->text.empty()) {
        text += fmt::format("{} {}\n", style.paint("34", fmt::format("{:>7} |", finding.source->line)),
                            shorten(printable(trim(finding.source->text)), 200));
    }
    const auto add = [&](std::string_view label, const std::string& words) {
        if (!words.empty()) {
            text += fmt::format("{} {}{}\n", style.paint("34", "        ="), label, words);
        }
    };
    add("in ", finding.source ? "" : shorten(finding.scope, 200));
    add(is_removed ? "repair: " : "left: ", is_removed ? finding.repair.action : finding.repair.caveat);
    if (finding.source || !is_removed) {
        add(finding.source ? "at that line: " : "help: ", finding.hint);
    }
    return text;
}

std::string fix_section(std::string_view title, const Model& model, const std::vector<Finding>& findings,
                        bool is_removed, const TextStyle& style) {
    constexpr std::size_t kMostShown = 10;
    if (findings.empty()) {
        return "";
    }
    const std::vector<Finding> causes = merge_by_cause(model, findings);
    const std::size_t shown = style.verbose ? causes.size() : std::min(causes.size(), kMostShown);
    std::string text = style.paint("1", fmt::format("{}: {}", title, count_findings(causes))) + "\n";
    for (const Finding& cause : std::span(causes).first(shown)) {
        text += fix_item(cause, is_removed, style);
    }
    if (shown < causes.size()) {
        text += fmt::format("  -v shows {} more\n", causes.size() - shown);
    }
    return text + "\n";
}

std::string interface_section(const FixReport& report, const TextStyle& style) {
    constexpr std::size_t kMostShown = 6;
    if (report.interface.empty()) {
        return "";
    }
    const std::size_t shown = style.verbose ? report.interface.size() : std::min(report.interface.size(), kMostShown);
    std::string text = style.paint("1", "Types that callers see") + "\n";
    for (const InterfaceChange& change : std::span(report.interface).first(shown)) {
        text += fmt::format("  {} {}: {} → {}\n", change.kind, quoted(change.name), dtype_name(change.before),
                            dtype_name(change.after));
    }
    if (shown < report.interface.size()) {
        text += fmt::format("  -v shows {} more\n", report.interface.size() - shown);
    }
    return text + "\n";
}

std::string error_row(const Agreement& agreement) {
    const auto worst = std::ranges::max_element(agreement.outputs, {}, &OutputError::error);
    if (worst == agreement.outputs.end() || worst->error == 0) {
        return "none";
    }
    const char* unit = std::isfinite(worst->error) ? " of the largest magnitude" : "";
    return fmt::format("{}{} in {}; the tolerance is {:g}", error_text(worst->error), unit, worst->name,
                       agreement.tolerance);
}

std::string trial_rows(const Trial& trial, const FixReport& report) {
    const Agreement& agreement = trial.agreement;
    std::string text = fact_line("error", error_row(agreement));
    if (const auto& [before, after] = agreement.costs; before && after) {
        text += fact_line("time", format_seconds(before->seconds) + " → " + format_seconds(after->seconds));
        text += fact_line("memory", format_bytes(before->peak_bytes) + " → " + format_bytes(after->peak_bytes));
    }
    const std::string divergence = divergence_text(report.sides(trial));
    return text + (divergence.empty() ? "" : "\n" + divergence);
}

std::string proof_section(const FixReport& report, const TextStyle& style) {
    const auto heading = [&](const std::string& verdict) { return style.paint("1", "Proof: " + verdict) + "\n"; };
    switch (report.proof) {
        case Proof::Unchanged: return "";
        case Proof::Skipped: return heading("none, since the graph was not run");
        case Proof::Exact:
            return heading("no repair can change a value, so none is needed") + fact_line("failure", report.failure);
        case Proof::CannotRun:
            return heading("none, since the graph cannot be run") + fact_line("failure", report.failure);
        case Proof::Breaks: return heading("the repair breaks the graph") + fact_line("failure", report.failure);
        default: break;
    }
    std::string text = heading(agreement_verdict(report.sides(*report.trial))) + trial_rows(*report.trial, report);
    if (const auto& trial = report.trial_without_pairs) {
        text += "\n" + style.paint("1", "With the cast pairs removed on both sides: ") +
                agreement_verdict(report.sides(*trial)) + "\n" + divergence_text(report.sides(*trial));
        text += trial->agreement.agrees() ? "  So the difference is what the casts did to the original.\n" : "";
    }
    return text;
}

std::string why_not_written(const FixReport& report) {
    if (report.proof == Proof::CannotRun) {
        return "--no-run takes the repair on trust";
    }
    if (report.proof == Proof::Breaks) {
        return "--only chooses among the repairs";
    }
    if (report.trial_without_pairs && report.trial_without_pairs->agreement.agrees()) {
        return "--unsafe accepts the new outputs";
    }
    return "--only chooses among the repairs, and --tolerance allows a larger error";
}

}  // namespace

std::string fix_text(const FixReport& report, const TextStyle& style) {
    std::string text = fix_section("Removed", *report.before, report.removed, true, style);
    text += fix_section("Appeared", *report.after, report.appeared, false, style);
    text += fix_section("Left", *report.after, report.left, false, style);
    text += interface_section(report, style);
    const std::string proof = proof_section(report, style);
    text += proof;
    for (const std::string& note : report.notes) {
        text += fact_line("note", note);
    }
    return text + (proof.empty() ? "" : "\n");
}

std::string fix_conclusion(const FixReport& report) {
    const std::string file = printable(report.before->file);
    const bool is_unchanged = report.proof == Proof::Unchanged;
    const std::string accepted =
        report.accepted > 0 ? "; " + plural(report.accepted, "accepted finding") + " not looked at" : "";
    if (!allows_writing(report.proof)) {
        return fmt::format("{}: nothing is written; {}\n", file, why_not_written(report));
    }
    if (report.written.empty()) {
        const char* format = report.before->format == "onnx" ? "onnx" : "yaml";
        return is_unchanged
                   ? fmt::format("{}: nothing to repair{}\n", file, accepted)
                   : fmt::format("{}: this was a what-if; -o FILE.{} writes the result{}\n", file, format, accepted);
    }
    const std::string beside = join(std::span(report.written).subspan(1), ", ", printable);
    return fmt::format("{}: written{}{}{}\n", printable(report.written[0]),
                       is_unchanged ? " with nothing repaired" : "", beside.empty() ? "" : ", with " + beside,
                       accepted);
}

}  // namespace opscope
