#include <algorithm>
#include <array>
#include <map>

#include <fmt/core.h>

#include "analysis/causes.h"
#include "analysis/check.h"
#include "base/text.h"
#include "dialects/label.h"
#include "reports/findings.h"
#include "reports/info.h"
#include "reports/tree.h"

namespace opscope {
namespace {

/// Without -v, each rule shows no more than this many findings.
constexpr std::array<std::int64_t, 3> kShownBySeverity{3, 25, 25};

std::string node_line(const Model& model, const NodeRef& at) {
    const Node& node = at.node();
    std::string text = fmt::format("node {}: {}", path_text(at.path()), op_label(model, at.scope.graph(), node, 80));
    if (!node.outputs.empty() && node.outputs[0] != kNone) {
        text += " → " + printable(to_string(at.scope.value(node.outputs[0]).type));
    }
    if (const auto outer = find_node(model, parent_path(at.path()))) {
        text += ", inside " + printable(op_title(definition_of(*outer), outer->node()));
    }
    return text;
}

}  // namespace

std::string TextStyle::paint(std::string_view style, std::string_view text) const {
    return colour ? fmt::format("\x1b[{}m{}\x1b[0m", style, text) : std::string(text);
}

std::vector<Finding> CheckedFile::causes() const {
    return merge_by_cause(*model, verdict.findings);
}

std::string unchecked_text(const CheckedFile& file) {
    std::string text = has_types(*file.model) ? "" : ", but float64 could not be checked, since the file lacks types";
    if (file.verdict.unscanned_weights > 0) {
        text += "; " + plural(file.verdict.unscanned_weights, "large weight") + " not scanned without --weights";
    }
    if (const std::string_view why = why_transfers_are_unseen(*file.model); !why.empty()) {
        text += "; transfers could not be seen, since " + std::string(why);
    }
    return text;
}

std::string rules_of(const Finding& finding) {
    return finding.rule + join(finding.other_rules, "", [](const std::string& rule) { return ", " + rule; });
}

std::string count_findings(const std::vector<Finding>& findings) {
    std::vector<std::string> parts;
    for (const Severity severity : {Severity::Error, Severity::Warning, Severity::Note}) {
        if (const auto count = std::ranges::count(findings, severity, &Finding::severity); count > 0) {
            parts.push_back(plural(count, severity_name(severity)));
        }
    }
    if (parts.empty()) {
        return "no findings";
    }
    return join(parts, parts.size() == 2 ? " and " : ", ");
}

std::string finding_text(const Model& model, const Finding& finding, const TextStyle& style) {
    constexpr std::array<std::string_view, 3> kColours{"1;36", "1;33", "1;31"};
    const std::string place = printable(finding.source ? to_string(*finding.source) : model.file);
    std::string text = fmt::format("{} {} {} {}\n", style.paint("1", place + ":"),
                                   style.paint(kColours[static_cast<std::size_t>(finding.severity)],
                                               fmt::format("{}:", severity_name(finding.severity))),
                                   style.paint("1", finding.message), style.paint("2", "[" + rules_of(finding) + "]"));
    if (finding.source && !finding.source->text.empty()) {
        text += fmt::format("{} {}\n", style.paint("34", fmt::format("{:>5} |", finding.source->line)),
                            shorten(printable(trim(finding.source->text)), 200));
    }
    const std::string bullet = style.paint("34", "      =");
    const NodeRef at = find_node(model, finding.node).value();
    // One line of source says more than a scope.
    if (!finding.scope.empty() && (!finding.source || finding.members.size() > 1)) {
        text += fmt::format("{} in {}\n", bullet, shorten(finding.scope, 200));
    }
    for (const std::string& detail : finding.details) {
        text += fmt::format("{} {}\n", bullet, detail);
    }
    const bool lists_all = style.verbose || finding.members.size() < 2;
    text += fmt::format("{} {}{}\n", bullet, lists_all ? "" : "such as ", node_line(model, at));
    for (std::size_t member = 1; style.verbose && member < finding.members.size(); ++member) {
        text += fmt::format("{} {}\n", bullet, node_line(model, find_node(model, finding.members[member]).value()));
    }
    text += finding.hint.empty() ? "" : fmt::format("{} {} {}\n", bullet, style.paint("1;32", "help:"), finding.hint);
    if (const Repair& repair = finding.repair; repair.exists()) {
        text += fmt::format("{} `opscope fix{}` can {}\n", bullet, repair.is_safe() ? "" : " --unsafe", repair.action);
    }
    if (style.verbose) {
        text += fmt::format("{} it is fed by:\n{}", bullet,
                            node_tree(at, {.depth = 4, .inner_graphs = false, .indent = "        "}));
    }
    return text;
}

std::string findings_text(const CheckedFile& file, const TextStyle& style) {
    std::string text;
    std::map<std::string_view, std::int64_t> seen;
    std::int64_t hidden = 0;
    const std::vector<Finding> causes = file.causes();
    for (const Finding& finding : causes) {
        ++seen[finding.rule];
        if (seen[finding.rule] <= kShownBySeverity[static_cast<std::size_t>(finding.severity)] || style.verbose) {
            text += finding_text(*file.model, finding, style) + "\n";
        } else {
            ++hidden;
        }
    }
    text += style.verbose ? op_histogram(*file.model) + "\n" : "";
    text += fmt::format("{}: {}", printable(file.model->file), count_findings(causes));
    text += unchecked_text(file);
    text += hidden > 0 ? fmt::format("; -v shows the {} left out", format_count(hidden)) : "";
    text += file.verdict.suppressed > 0 ? fmt::format("; {} suppressed", format_count(file.verdict.suppressed)) : "";
    text +=
        file.verdict.in_baseline > 0 ? fmt::format("; {} in the baseline", format_count(file.verdict.in_baseline)) : "";
    return text + "\n";
}

}  // namespace opscope
