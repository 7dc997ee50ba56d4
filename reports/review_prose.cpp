#include <algorithm>

#include <fmt/core.h>

#include "analysis/causes.h"
#include "base/text.h"
#include "dialects/label.h"
#include "graph/scope.h"
#include "reports/markdown.h"
#include "reports/page.h"
#include "reports/review.h"

namespace opscope {
namespace {

constexpr std::size_t kMostTimesShown = 8;

/// People are shown one finding for each cause.
FindingsDiff causes_of(const Review& review) {
    return {merge_by_cause(*review.new_model, review.findings.appeared),
            merge_by_cause(*review.old_model, review.findings.fixed)};
}

std::string findings_verdict(const FindingsDiff& findings) {
    const std::string text =
        findings.appeared.empty() ? "no new findings" : "new: " + count_findings(findings.appeared);
    return text + (findings.fixed.empty() ? "" : "; fixed: " + count_findings(findings.fixed));
}

struct EditStyle {
    const char* sign;
    const char* colour;  ///< an ANSI code
    const char* verb;
};

EditStyle style_of(ChangeKind kind) {
    switch (kind) {
        case ChangeKind::Added: return {"+", "32", "Added"};
        case ChangeKind::Removed: return {"-", "31", "Removed"};
        default: return {"~", "33", "Changed"};
    }
}

EditStyle style_of(const EditGroup& group) {
    return group.danger == Danger::Hidden ? EditStyle{"!", "1;31", "**Changed**"} : style_of(group.kind);
}

/// "(node 3, and 40 nodes after it followed)".
std::string extent(const Diff& diff, const Edit& edit) {
    constexpr std::size_t kMostIds = 4;
    std::vector<NodePath> old_nodes;
    std::vector<NodePath> new_nodes;
    for (const std::size_t index : edit.changes) {
        const NodeChange& change = diff.changes[index];
        if (change.new_node.empty()) {
            old_nodes.push_back(change.old_node);
        } else {
            new_nodes.push_back(change.new_node);
        }
    }
    const auto ids = [](const std::vector<NodePath>& nodes, const std::string& noun) {
        if (nodes.size() > kMostIds) {
            return plural(std::ssize(nodes), noun);
        }
        return nodes.empty() ? "" : noun + (nodes.size() > 1 ? "s " : " ") + join(nodes, ", ", path_text);
    };
    std::string text = ids(old_nodes, "old node");
    text += (old_nodes.empty() || new_nodes.empty() ? "" : " → ") + ids(new_nodes, "node");
    if (edit.followers > 0) {
        text += (text.empty() ? "" : ", and ") + plural(edit.followers, "node") + " after it followed";
    }
    return text.empty() ? "" : " (" + text + ")";
}

/// What follows the headline of a group.
std::string group_remarks(const EditGroup& group) {
    const std::string places = group.places.empty() ? "" : ", in " + group.places;
    if (group.danger == Danger::Hidden) {
        return places + ": " + group.detail;
    }
    return (group.detail.empty() ? "" : ", " + group.detail) + places;
}

std::string group_text(const Diff& diff, const EditGroup& group, const TextStyle& style) {
    const auto place = [&](const Edit& edit) {
        return extent(diff, edit) + (edit.source ? style.paint("2", "  " + printable(to_string(*edit.source))) : "");
    };
    const EditStyle look = style_of(group);
    std::string text =
        fmt::format("  {}{}{}\n", style.paint(look.colour, fmt::format("{} {}", look.sign, group.headline)),
                    group_remarks(group), place(group.merged()));
    for (const Edit& edit : group.edits) {
        if (style.verbose && (group.edits.size() > 1 || edit.summary != group.headline)) {
            text += fmt::format("      {}{}\n", edit.summary, place(edit));
        }
    }
    return text;
}

std::string variable_text(const VariableChange& change, const TextStyle& style) {
    const EditStyle look = style_of(change.kind);
    const std::string place = change.source ? style.paint("2", "  " + printable(to_string(*change.source))) : "";
    return fmt::format("  {} {}{}\n",
                       style.paint(look.colour, fmt::format("{} {}:", look.sign, printable(change.name))),
                       change.summary, place);
}

/// So few edits are their own summary.
bool has_few_edits(const DiffSummary& summary) {
    constexpr std::size_t kFew = 5;
    return summary.groups.size() <= kFew;
}

std::string indented(const std::vector<std::string>& lines) {
    return join(lines, "", [](const std::string& line) { return "  " + line + "\n"; });
}

void add_edits(const Review& review, const TextStyle& style, Page& page) {
    const DiffSummary& summary = review.summary;
    std::vector<std::string> edits;
    for (const EditGroup& group : summary.groups) {
        edits.push_back(group_text(review.diff, group, style));
    }
    if (!summary.variables.empty()) {
        std::vector<std::string> variables;
        for (const VariableChange& change : summary.variables) {
            variables.push_back(variable_text(change, style));
        }
        page.add_list("\n", std::move(variables), "more variable");
        const char* offer = style.verbose ? "" : "; -v lists them";
        page.add(join(summary.effect_lines, "", [&](const std::string& line) { return "  " + line + offer + "\n"; }));
        page.add_list("\n", style.verbose ? std::move(edits) : std::vector<std::string>(), "more edit");
        return;
    }
    const std::string head =
        (has_few_edits(summary) ? join(edits, "") : indented(summary.edit_lines)) + indented(summary.effect_lines);
    page.add(head.empty() ? "" : "\n" + head);
    if (!has_few_edits(summary)) {
        page.add_list("\n", std::move(edits), "more edit");
    }
}

std::string percent(double before, double after) {
    return before > 0 ? fmt::format("{:+.0f}%", 100 * (after - before) / before) : "new";
}

std::string judgement(const TimeChange& change) {
    if (change.spread == 0) {
        return "no spread was measured, so this may be noise";
    }
    const std::string beyond = "beyond the spread of " + format_seconds(change.spread);
    return change.is_significant() ? percent(change.before, change.after) + ", " + beyond : "no change " + beyond;
}

std::vector<std::string> totals(const ProfileDiff& times) {
    const TimeChange& total = times.total;
    std::vector lines{fmt::format("time per call: {} → {} ({})", format_seconds(total.before),
                                  format_seconds(total.after), judgement(total))};
    if (times.peak_before > 0 && times.peak_after > 0) {
        lines.push_back(
            fmt::format("peak memory: {} → {} ({})", format_bytes(times.peak_before), format_bytes(times.peak_after),
                        times.peak_before == times.peak_after
                            ? "no change"
                            : percent(static_cast<double>(times.peak_before), static_cast<double>(times.peak_after))));
    }
    return lines;
}

std::vector<std::string> node_times(const Review& review) {
    std::vector<std::string> lines;
    for (const TimeChange& change :
         std::span(review.times->nodes).first(std::min(review.times->nodes.size(), kMostTimesShown))) {
        const bool removed = change.new_node.empty();
        const Model& model = removed ? *review.old_model : *review.new_model;
        const NodeRef at = find_node(model, removed ? change.old_node : change.new_node).value();
        lines.push_back(fmt::format("{}node {}, {}: {} → {}", removed ? "old " : "", path_text(at.path()),
                                    op_label(model, at.scope.graph(), at.node(), 40), format_seconds(change.before),
                                    format_seconds(change.after)));
    }
    return lines;
}

std::string run_verdict_markdown(const Review& review) {
    const std::optional<Divergence>& divergence = review.agreement->first_divergence;
    const std::string reason = divergence && !divergence->reason.empty() ? ": " + divergence->reason : "";
    return "**On the same inputs:** " + markdown::escape(agreement_verdict(review.sides()) + reason) + ".";
}

}  // namespace

std::string review_text(const Review& review, const TextStyle& style) {
    const FindingsDiff causes = causes_of(review);
    constexpr std::int64_t kMostLines = 40;
    const DiffSummary& summary = review.summary;
    const std::string verdict =
        fmt::format("{}: {}; {}", printable(review.new_model->file), summary.verdict, findings_verdict(causes));
    Page page;
    page.add(style.paint("1", verdict) + "\n");
    if (review.agreement) {
        const std::string divergence = divergence_text(review.sides());
        page.add(style.paint("1", agreement_verdict(review.sides())) + "\n");
        page.add(divergence.empty() ? "" : "\n" + divergence);
    }
    add_edits(review, style, page);
    if (review.times) {
        page.add("\n" + join(totals(*review.times), "\n") + "\n");
        std::vector<std::string> nodes;
        std::ranges::for_each(node_times(review), [&](const std::string& line) { nodes.push_back(indented({line})); });
        page.add_list("", std::move(nodes), "more node");
    }
    std::vector<std::string> appeared;
    for (const Finding& finding : causes.appeared) {
        appeared.push_back("\n" + finding_text(*review.new_model, finding, style));
    }
    page.add_list("", std::move(appeared), "more new finding");
    std::vector<std::string> fixed;
    for (const Finding& finding : causes.fixed) {
        fixed.push_back(fmt::format("{} {} [{}]\n", style.paint("1;32", "fixed:"), finding.message, finding.rule));
    }
    page.add_list("\n", std::move(fixed), "more fixed finding");
    return page.text(style.verbose ? 0 : kMostLines);
}

std::string review_markdown(const Review& review) {
    const FindingsDiff causes = causes_of(review);
    Repository repository(review.new_model->file);
    const auto items = [&](const std::vector<Finding>& findings) {
        std::vector<std::string> lines;
        for (const Finding& finding : findings) {
            lines.push_back(markdown::finding_item(finding, repository));
        }
        return lines;
    };
    const auto escaped = [](std::vector<std::string> lines) {
        std::ranges::transform(lines, lines.begin(), markdown::escape);
        return lines;
    };
    markdown::Comment comment;
    comment.add("### opscope: " + findings_verdict(causes));
    if (review.agreement) {
        comment.add(run_verdict_markdown(review));
    }
    comment.add(markdown::code(repository.graph()) + ": " + review.summary.verdict + ".");
    std::vector<std::string> summary = review.summary.lines();
    std::erase(summary, review.summary.verdict);
    comment.add_list(escaped(std::move(summary)));
    comment.add_list(items(causes.appeared));
    if (review.times) {
        comment.add_list(escaped(totals(*review.times)));
        comment.add_folded("Nodes whose time changed", escaped(node_times(review)));
    }
    std::vector<std::string> edits;
    for (const EditGroup& group : review.summary.groups) {
        const Edit edit = group.merged();
        edits.push_back(fmt::format("{} {}{}{}{}", style_of(group).verb, markdown::code(group.headline),
                                    markdown::escape(group_remarks(group)), extent(review.diff, edit),
                                    edit.source ? " at " + markdown::source_place(*edit.source, repository) : ""));
    }
    comment.add_folded(plural(std::ssize(edits), "edit"), edits);
    comment.add_folded(plural(std::ssize(causes.fixed), "fixed finding"), items(causes.fixed));
    return comment.text();
}

}  // namespace opscope
