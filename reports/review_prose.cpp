#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "dialects/label.h"
#include "graph/scope.h"
#include "reports/markdown.h"
#include "reports/review.h"

namespace opscope {
namespace {

constexpr std::size_t kMostTimesShown = 8;

std::vector<const Finding*> pointers(const std::vector<Finding>& findings) {
    std::vector<const Finding*> found;
    std::ranges::transform(findings, std::back_inserter(found), [](const Finding& finding) { return &finding; });
    return found;
}

std::string findings_verdict(const FindingsDiff& findings) {
    std::string text =
        findings.appeared.empty() ? "no new findings" : "new: " + count_findings(pointers(findings.appeared));
    return text + (findings.fixed.empty() ? "" : "; fixed: " + count_findings(pointers(findings.fixed)));
}

std::string graph_verdict(const Diff& diff) {
    std::vector<std::string> parts;
    for (const auto& [kind, verb] : {std::pair(ChangeKind::Added, "added"),
                                     {ChangeKind::Removed, "removed"},
                                     {ChangeKind::Changed, "changed"},
                                     {ChangeKind::Followed, "followed"}}) {
        if (const std::int64_t count = diff.count(kind); count > 0) {
            parts.push_back((parts.empty() ? plural(count, "node") : format_count(count)) + " " + verb);
        }
    }
    if (!parts.empty()) {
        return join(parts, ", ");
    }
    return diff.edits.empty() ? "the graph did not change" : "no node changed";
}

struct EditStyle {
    const char* sign;
    const char* colour;  ///< an ANSI code
    const char* verb;
};

EditStyle style_of(const Edit& edit) {
    switch (edit.kind) {
        case ChangeKind::Added: return {"+", "32", "Added"};
        case ChangeKind::Removed: return {"-", "31", "Removed"};
        default: return {"~", "33", "Changed"};
    }
}

/// "(node 3, and 40 nodes after it followed)".
std::string extent(const Diff& diff, const Edit& edit) {
    constexpr std::size_t kMostIds = 4;
    const auto id = [&](std::size_t index) {
        const NodeChange& change = diff.changes[index];
        return path_text(change.new_node.empty() ? change.old_node : change.new_node);
    };
    std::string text;
    if (edit.changes.size() > kMostIds) {
        text = plural(std::ssize(edit.changes), "node");
    } else if (!edit.changes.empty()) {
        text = edit.kind == ChangeKind::Removed ? "old " : "";
        text += edit.changes.size() > 1 ? "nodes " : "node ";
        text += join(edit.changes, ", ", id);
    }
    if (edit.followers > 0) {
        text += (text.empty() ? "" : ", and ") + plural(edit.followers, "node") + " after it followed";
    }
    return text.empty() ? "" : " (" + text + ")";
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

}  // namespace

std::string review_text(const Review& review, const TextStyle& style) {
    constexpr std::size_t kMostEdits = 40;
    const Diff& diff = review.diff;
    std::string text = style.paint("1", fmt::format("{}: {}; {}", printable(review.new_model->file),
                                                    graph_verdict(diff), findings_verdict(review.findings))) +
                       "\n";
    const std::size_t shown = style.verbose ? diff.edits.size() : std::min(diff.edits.size(), kMostEdits);
    text += shown > 0 ? "\n" : "";
    for (const Edit& edit : std::span(diff.edits).first(shown)) {
        const EditStyle look = style_of(edit);
        text += fmt::format("  {}{}{}\n", style.paint(look.colour, fmt::format("{} {}", look.sign, edit.summary)),
                            extent(diff, edit),
                            edit.source ? style.paint("2", "  " + printable(to_string(*edit.source))) : "");
    }
    if (shown < diff.edits.size()) {
        text += fmt::format("  and {}, which -v shows\n",
                            plural(static_cast<std::int64_t>(diff.edits.size() - shown), "more edit"));
    }
    if (review.times) {
        text += "\n" + join(totals(*review.times), "\n") + "\n";
        text += join(node_times(review), "", [](const std::string& line) { return "  " + line + "\n"; });
    }
    for (const Finding& finding : review.findings.appeared) {
        text += "\n" + finding_text(*review.new_model, finding, style);
    }
    text += review.findings.fixed.empty() ? "" : "\n";
    for (const Finding& finding : review.findings.fixed) {
        text += fmt::format("{} {} [{}]\n", style.paint("1;32", "fixed:"), finding.message, finding.rule);
    }
    return text;
}

std::string review_markdown(const Review& review) {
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
    comment.add("### opscope: " + findings_verdict(review.findings));
    comment.add(markdown::code(repository.graph()) + ": " + graph_verdict(review.diff) + ".");
    comment.add_list(items(review.findings.appeared));
    if (review.times) {
        comment.add_list(escaped(totals(*review.times)));
        comment.add_folded("Nodes whose time changed", escaped(node_times(review)));
    }
    std::vector<std::string> edits;
    for (const Edit& edit : review.diff.edits) {
        edits.push_back(fmt::format("{} {}{}{}", style_of(edit).verb, markdown::code(edit.summary),
                                    extent(review.diff, edit),
                                    edit.source ? " at " + markdown::source_place(*edit.source, repository) : ""));
    }
    comment.add_folded(plural(std::ssize(edits), "edit"), edits);
    comment.add_folded(plural(std::ssize(review.findings.fixed), "fixed finding"), items(review.findings.fixed));
    return comment.text();
}

}  // namespace opscope
