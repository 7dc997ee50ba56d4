#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/text.h"
#include "dialects/label.h"
#include "dialects/source.h"
#include "reports/agreement.h"
#include "reports/node_facts.h"
#include "reports/profile_view.h"
#include "reports/table.h"

namespace opscope {
namespace {

std::string short_op(const Model& model, const NodePath& path) {
    const NodeRef at = find_node(model, path).value();
    return op_label(model, at.scope.graph(), at.node(), 40);
}

/// Of the second side against the first.
std::string speed_verdict(const Agreement& agreement) {
    const auto& [first, second] = agreement.costs;
    if (!first || !second || first->seconds <= 0 || second->seconds <= 0) {
        return "";
    }
    const double ratio = std::max(first->seconds, second->seconds) / std::min(first->seconds, second->seconds);
    if (ratio < 1.1 || std::abs(first->seconds - second->seconds) <= first->spread + second->spread) {
        return ", about as fast";
    }
    return fmt::format(", {:.1f} times {}", ratio, second->seconds < first->seconds ? "faster" : "slower");
}

std::string numbers_verdict(const Agreement& agreement) {
    const double error = agreement.error();
    if (agreement.agrees()) {
        return error == 0 ? "outputs are equal" : "outputs agree to " + error_text(error);
    }
    const OutputError& worst = *std::ranges::max_element(agreement.outputs, {}, &OutputError::error);
    return std::isinf(error) ? "outputs differ (" + worst.remark + ")" : "outputs differ by " + error_text(error);
}

/// "MatMul in encoder/layer.1 (model.py:12)".
std::string divergence_place(const ComparedSides& sides, const Divergence& divergence) {
    const Model& model = sides.model(divergence.side);
    const std::string scope = Outline(model).path_of(divergence.node);
    const Frame* frame = source_of(model, divergence.node);
    std::string text = short_op(model, divergence.node);
    text += scope.empty() ? ", node " + path_text(divergence.node) : " in " + scope;
    return frame != nullptr ? text + " (" + short_place(*frame) + ")" : text;
}

std::string jump_text(const PartnerError& value) {
    return error_text(value.inherited) + " before it, " + error_text(value.error) + " after it";
}

std::string next_step(const ComparedSides& sides, const Divergence& divergence) {
    switch (divergence.cause) {
        case DivergenceCause::Overflow:
        case DivergenceCause::Underflow: return "keep this node, and those that read it, in a wider type";
        case DivergenceCause::Saturation: return "calibrate on inputs like these, or leave this node unquantised";
        case DivergenceCause::Invalid: return "`opscope run --trace-nan` gives the element and its operands";
        default: break;
    }
    if (divergence.unpaired > 0 && !sides.agreement.costs[1]) {
        return "add values from before this node to the file of --expect, by their names, to narrow it down";
    }
    return "";
}

std::string outputs_table(const Agreement& agreement, std::size_t rows) {
    std::vector<OutputError> outputs = agreement.outputs;
    if (rows > 0 && outputs.size() > rows) {
        std::ranges::stable_sort(outputs, std::greater(), &OutputError::error);
    }
    Table table({"output", "error", "absolute", "relative", "cosine", ""}, "lrrrrl");
    for (const OutputError& output : outputs) {
        const bool has_figures = std::isfinite(output.error);
        const auto figure = [&](const std::string& text) { return has_figures ? text : ""; };
        table.add({shorten(output.name, 60), error_text(output.error), figure(error_text(output.absolute)),
                   figure(error_text(output.relative)), figure(fmt::format("{:.6f}", output.cosine)), output.remark});
    }
    return fmt::format("\nOutputs (error is a share of the largest magnitude; the tolerance is {:g})\n{}",
                       agreement.tolerance, table.text(rows));
}

std::string costs_table(const ComparedSides& sides) {
    Table table({"", "a call", "peak memory"}, "lrr");
    for (const std::size_t side : {0U, 1U}) {
        if (const std::optional<SideCost>& cost = sides.agreement.costs[side]) {
            table.add({sides.names[side], format_seconds(cost->seconds), format_bytes(cost->peak_bytes)});
        }
    }
    return "\nTime and memory, with opscope's kernels\n" + table.text();
}

std::string error_bar(double error, double largest) {
    constexpr double kWidth = 12;
    const double share = std::isinf(error) ? 1 : error / largest;
    std::string bar;
    for (auto blocks = std::lround(kWidth * share); blocks > 0; --blocks) {
        bar += "█";
    }
    return bar;
}

/// "intermediate/dense: MatMul", below the part of the row.
std::string place_within(const ComparedSides& sides, const Outline& outline, PartId part, const NodePath& node) {
    const std::string& path = outline.path_of(node);
    const std::size_t skipped = std::min(path.size(), outline[part].path.size() + (part == 0 ? 0 : 1));
    const std::string op = short_op(sides.first, node);
    return skipped < path.size() ? shorten(path.substr(skipped), 50) + ": " + op : op + ", node " + path_text(node);
}

std::string layers_table(const ComparedSides& sides, std::size_t rows) {
    const Outline outline(sides.first);
    const std::vector<LayerError> layers = errors_by_layer(outline, sides.agreement);
    double largest = 0;
    for (const LayerError& layer : layers) {
        largest = std::max(largest, std::isinf(layer.last->error) ? 1 : layer.last->error);
    }
    if (layers.size() < 2 || largest == 0) {
        return "";
    }
    Table table({"scope", "error", "", "most added", "by"}, "lrlrl");
    for (const auto& [part, last, steepest] : layers) {
        const bool adds = steepest->added > 0;
        table.add({part == 0 ? "(no scope)" : shorten(outline[part].path, 60), error_text(last->error),
                   error_bar(last->error, largest), adds ? error_text(steepest->added) : "",
                   adds ? place_within(sides, outline, part, steepest->node) : ""});
    }
    // A reader wants every layer of a model, which has more of them than other tables have rows.
    constexpr std::size_t kLayersForARow = 5;
    return fmt::format("\nRelative error at the end of each layer ({} of {} have a partner)\n{}",
                       format_count(std::ssize(sides.agreement.partners)), plural(sides.agreement.values, "value"),
                       table.text(kLayersForARow * rows));
}

}  // namespace

std::string agreement_verdict(const ComparedSides& sides) {
    const Agreement& agreement = sides.agreement;
    std::string text = numbers_verdict(agreement) + (sides.has_two_graphs() ? speed_verdict(agreement) : "");
    if (!agreement.first_divergence) {
        return text;
    }
    const Divergence& divergence = *agreement.first_divergence;
    return text + (divergence.is_sudden ? "; they part at " : "; the error builds up, most at ") +
           divergence_place(sides, divergence);
}

std::string divergence_text(const ComparedSides& sides) {
    if (!sides.agreement.first_divergence) {
        return "";
    }
    const Divergence& divergence = *sides.agreement.first_divergence;
    const Model& model = sides.model(divergence.side);
    const bool is_seen_there = divergence.side == 0 && divergence.node == divergence.seen_at.node;
    const Frame* frame = source_of(model, divergence.node);
    std::string text = divergence.is_sudden ? "First divergence\n" : "The error never jumps. It rises most here\n";
    text +=
        fact_line("node", node_title(model, divergence.node) + (divergence.side == 0 ? "" : " of " + sides.names[1]));
    text += fact_line("scope", Outline(model).path_of(divergence.node));
    text += fact_line("line", frame != nullptr ? place_with_code(*frame) : "");
    text += fact_line("step", divergence.step ? format_count(*divergence.step) + " of its loop, from 0" : "");
    text += fact_line("reason", divergence.reason);
    text += fact_line("shows at", is_seen_there ? "" : node_title(sides.first, divergence.seen_at.node));
    text += fact_line("error", jump_text(divergence.seen_at));
    if (divergence.unpaired > 0 && divergence.cause == DivergenceCause::Unknown) {
        text += fact_line("or before", plural(divergence.unpaired, "value") + " on the way to it had no partner");
    }
    return text + fact_line("next", next_step(sides, divergence));
}

Finding divergence_finding(const ComparedSides& sides) {
    const Divergence& divergence = sides.agreement.first_divergence.value();
    const NodePath& node = divergence.side == 0 ? divergence.node : divergence.seen_at.node;
    Finding finding{.rule = "first-divergence", .severity = Severity::Error, .node = node};
    finding.message = fmt::format("{} at {}: {}", divergence.is_sudden ? "The results part" : "The error rises most",
                                  short_op(sides.model(divergence.side), divergence.node),
                                  divergence.reason.empty() ? jump_text(divergence.seen_at) : divergence.reason);
    finding.hint = next_step(sides, divergence);
    finding.scope = Outline(sides.first).path_of(node);
    if (const Frame* frame = source_of(sides.model(divergence.side), divergence.node)) {
        finding.source = *frame;
    }
    return finding;
}

std::string agreement_text(const ComparedSides& sides, std::size_t rows) {
    const std::string divergence = divergence_text(sides);
    return fmt::format("{} against {}: {}\n", sides.names[0], sides.names[1], agreement_verdict(sides)) +
           (divergence.empty() ? "" : "\n" + divergence) + outputs_table(sides.agreement, rows) +
           layers_table(sides, rows) + costs_table(sides);
}

}  // namespace opscope
