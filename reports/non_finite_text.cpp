#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "analysis/outline/outline.h"
#include "base/text.h"
#include "dialects/definition.h"
#include "dialects/label.h"
#include "dialects/source.h"
#include "graph/scope.h"
#include "graph/value_range.h"
#include "reports/model_fault.h"
#include "reports/node_facts.h"
#include "reports/non_finite.h"
#include "reports/profile_view.h"
#include "reports/table.h"

namespace opscope {
namespace {

constexpr std::size_t kLongestValueName = 70;
constexpr std::size_t kMostOperandsInMessage = 3;

std::string bracketed(const std::vector<std::int64_t>& numbers) {
    const auto text = [](std::int64_t number) { return std::to_string(number); };
    return numbers.empty() ? "" : "[" + join(numbers, ", ", text) + "]";
}

std::string operation_at(const Model& model, const NodePath& path) {
    const NodeRef at = find_node(model, path).value();
    const std::string_view scalar_op = scalar_op_name(at.node());
    const bool is_plain_map = definition_of(at).has(Trait::MapsScalarOp) && at.node().bodies.empty();
    return is_plain_map && !scalar_op.empty() ? printable(scalar_op) : shorten(printable(at.node().op), 60);
}

/// "x[0, 1]", "(Exp, node 3)[2]", or nothing for a bare number.
std::string element_name(const Model& model, const TracedElement& element) {
    if (!element.name.empty()) {
        return shorten(element.name, kLongestValueName) + bracketed(element.index);
    }
    if (element.kind == ValueKind::Result) {
        return fmt::format("({}, node {}){}", operation_at(model, element.node), path_text(element.node),
                           bracketed(element.index));
    }
    if (element.kind == ValueKind::Constant) {
        return element_count(element.shape) == 1 ? "" : "(constant)" + bracketed(element.index);
    }
    return "(no name)" + bracketed(element.index);
}

std::string element_value(const TracedElement& element) {
    if (element.dtype == DType::Bool) {
        return element.number != 0 ? "true" : "false";
    }
    return number_text(element.number);
}

std::string element_equation(const Model& model, const TracedElement& element) {
    const std::string name = element_name(model, element);
    return (name.empty() ? "" : name + " = ") + element_value(element);
}

std::string element_with_type(const Model& model, const TracedElement& element) {
    return fmt::format("{}, {} {}{}", element_equation(model, element), element.is_largest ? "the largest in" : "in",
                       dtype_name(element.dtype), replace_all(bracketed(element.shape), " ", ""));
}

std::string holder_of(const TracedElement& element) {
    if (element.kind == ValueKind::Constant) {
        return element.name.empty() || element.shape.empty() ? "a constant" : "a weight";
    }
    return element.kind == ValueKind::Shared ? "a shared variable" : "an input";
}

std::string condition_clause(const Model& model, const TracedCondition& condition) {
    if (condition.relation.empty()) {
        return element_equation(model, condition.result);
    }
    const std::string truth = element_value(condition.result);
    std::string text = fmt::format("{} {} {} is {}", element_value(condition.operands[0]), condition.relation,
                                   element_value(condition.operands[1]), truth);
    std::vector<std::string> named;
    for (const TracedElement& operand : condition.operands) {
        if (!element_name(model, operand).empty()) {
            named.push_back(element_equation(model, operand));
        }
    }
    return named.empty() ? text : text + ", for " + join(named, " and ");
}

std::string operands_clause(const Model& model, const NonFinite& trace) {
    if (trace.operands.empty()) {
        return "";
    }
    if (std::ranges::any_of(trace.operands, &TracedElement::is_largest)) {
        const auto magnitude = [](const TracedElement& operand) { return std::abs(operand.number); };
        return " for finite operands of up to " +
               number_text(magnitude(std::ranges::max(trace.operands, {}, magnitude)));
    }
    const auto shown = std::span(trace.operands).first(std::min(trace.operands.size(), kMostOperandsInMessage));
    const auto equation = [&](const TracedElement& operand) { return element_equation(model, operand); };
    return " for " + join(shown, " and ", equation) + (shown.size() < trace.operands.size() ? " and more" : "");
}

/// Rewrites and libraries leave many nodes without a line. One further on the way may have kept its own.
std::string source_fact(const Model& model, const NonFinite& trace, const NodePath& node) {
    if (const Frame* frame = source_of(model, node)) {
        return fact_line("line", place_with_code(*frame));
    }
    for (const TracedHop& hop : trace.path) {
        if (const Frame* frame = source_of(model, hop.result.node)) {
            return fact_line("line", fmt::format("not recorded; the next is that of node {}, {}",
                                                 path_text(hop.result.node), place_with_code(*frame)));
        }
    }
    return "";
}

std::string origin_facts(const Model& model, const Outline& outline, const NonFinite& trace) {
    const bool is_held = trace.cause == NonFiniteCause::Held;
    std::string text = fact_line(is_held ? "value" : "result", element_with_type(model, trace.origin));
    for (const TracedElement& operand : trace.operands) {
        text += fact_line("operand", element_with_type(model, operand));
    }
    const NodePath node = blamed_node(trace);
    if (node.empty()) {
        return text;
    }
    const TracedHop& first = trace.path.front();
    text += fact_line(is_held ? "read by" : "node", node_title(model, node));
    text += fact_line("fused in", node == first.result.node ? "" : node_title(model, first.result.node));
    text += fact_line("step", first.steps.empty() ? "" : bracketed(first.steps) + " of the loops around it, from 0");
    text += fact_line("scope", outline.path_of(node));
    text += source_fact(model, trace, node);
    if (trace.condition && trace.condition->result.kind == ValueKind::Result) {
        text += fact_line("test", node_title(model, trace.condition->result.node));
    }
    return text;
}

bool is_nan_hop(const TracedHop& hop) {
    return std::isnan(hop.result.number);
}

/// An infinity may be meant, as in a mask. The node that makes a NaN of it is then the one to look at.
std::string turning_point(const Model& model, const NonFinite& trace) {
    const auto hop = std::ranges::find_if(trace.path, is_nan_hop);
    if (std::isnan(trace.origin.number) || hop == trace.path.end()) {
        return "";
    }
    const Frame* frame = source_of(model, hop->result.node);
    return node_title(model, hop->result.node) + (frame != nullptr ? ", " + short_place(*frame) : "");
}

std::string path_table(const Model& model, const Outline& outline, const NonFinite& trace, std::size_t rows) {
    const std::vector<TracedHop>& path = trace.path;
    const auto first_nan = static_cast<std::size_t>(std::ranges::find_if(path, is_nan_hop) - path.begin());
    Table table({"node", "op", "step", "index", "value", "scope", ""}, "llllrll");
    std::int64_t passed = 0;
    for (std::size_t at = 0; at < path.size(); ++at) {
        const bool is_at_an_end = at < (rows + 1) / 2 || path.size() - at <= std::max<std::size_t>(rows / 2, 1);
        if (rows > 0 && path.size() > rows + 1 && !is_at_an_end && at != first_nan) {
            ++passed;
            continue;
        }
        if (passed > 0) {
            table.add({"…", format_count(std::exchange(passed, 0)) + " more", "", "", "", "", ""});
        }
        const TracedElement& result = path[at].result;
        const NodeRef node = find_node(model, result.node).value();
        table.add({path_text(result.node), op_label(model, node.scope.graph(), node.node(), 40),
                   bracketed(path[at].steps), bracketed(result.index), element_value(result),
                   node.node().shares.empty() ? outline.path_of(result.node) : "(shared)",
                   path[at].is_guess ? "its cause is a guess" : ""});
    }
    return path.size() < 2 ? "" : "\nIts way to the output\n" + table.text();
}

std::string guess_warning(const Model& model, const NonFinite& trace) {
    const auto last = std::ranges::find_if(trace.path.rbegin(), trace.path.rend(), &TracedHop::is_guess);
    if (last == trace.path.rend()) {
        return "";
    }
    return fmt::format(
        "\nThis rests on a guess: at node {}, opscope could not tell which element caused the result,\n"
        "and followed one that was not finite.\n",
        node_title(model, last->result.node));
}

std::string model_paragraph(const Model& model, const NonFinite& trace) {
    const std::optional<ModelFault> fault = model_fault(model, trace);
    if (!fault) {
        return "";
    }
    return "\nIn the model: " + fault->message + "\n" +
           fact_line("line", fault->source != nullptr ? place_with_code(*fault->source) : "");
}

}  // namespace

NodePath blamed_node(const NonFinite& trace) {
    if (trace.origin.kind == ValueKind::Result) {
        return trace.origin.node;
    }
    return trace.path.empty() ? NodePath() : trace.path.front().result.node;
}

std::string non_finite_message(const Model& model, const NonFinite& trace) {
    const TracedElement& origin = trace.origin;
    if (trace.cause == NonFiniteCause::Held) {
        return holder_of(origin) + " holds it: " + element_equation(model, origin);
    }
    const std::string op = operation_at(model, origin.node);
    if (trace.cause == NonFiniteCause::Chosen) {
        const std::string why = trace.condition ? ", because " + condition_clause(model, *trace.condition) : "";
        return op + " chooses " + number_text(origin.number) + why;
    }
    if (trace.cause == NonFiniteCause::Overflow) {
        const std::string exact = trace.unrounded ? ": the result would be " + number_text(*trace.unrounded) : "";
        return fmt::format("{} overflows {}{}{}", op, dtype_name(origin.dtype), operands_clause(model, trace), exact);
    }
    return op + " gives " + number_text(origin.number) + operands_clause(model, trace);
}

std::string non_finite_text(const Model& model, const NonFinite& trace, std::size_t rows) {
    const Outline outline(model);
    const TracedElement& symptom = trace.symptom;
    const std::string name = symptom.name.empty() ? std::to_string(trace.output) : quoted(symptom.name);
    const std::string index = symptom.index.empty() ? "" : " at " + bracketed(symptom.index);
    return fmt::format("{}: output {} is {}{}\n\nIt began where {}\n", printable(model.file), name,
                       number_text(symptom.number), index, non_finite_message(model, trace)) +
           origin_facts(model, outline, trace) + fact_line("NaN from", turning_point(model, trace)) +
           path_table(model, outline, trace, rows) + guess_warning(model, trace) + model_paragraph(model, trace);
}

}  // namespace opscope
