#include "reports/model_fault.h"

#include <algorithm>
#include <cctype>
#include <cmath>

#include <fmt/format.h>

#include "base/text.h"
#include "dialects/definition.h"
#include "dialects/source.h"
#include "graph/scope.h"
#include "graph/value_range.h"
#include "reports/fault_place.h"

namespace opscope {
namespace {

using ElementIndex = std::vector<std::int64_t>;

/// The exporter names a node of the gradient after the op that it differentiates.
constexpr std::string_view kGradientOf = "gradient of ";

/// "17", or "[3, 2]".
std::string position_text(const ElementIndex& index) {
    return index.size() == 1 ? std::to_string(index[0]) : fmt::format("[{}]", fmt::join(index, ", "));
}

/// "element 3 of 'x'", or "'x'" for a scalar.
std::string element_of(const ElementIndex& index, const std::string& whole) {
    return index.empty() ? whole : fmt::format("element {} of {}", position_text(index), whole);
}

std::string at_element(const ElementIndex& index) {
    return index.empty() ? "" : " at element " + position_text(index);
}

/// "2", or "low = 2" where the value has a name.
std::string operand_text(const TracedElement& operand) {
    std::string number = number_text(operand.number);
    if (operand.name.empty() || operand.kind == ValueKind::Result) {
        return number;
    }
    const std::string index = operand.index.empty() ? "" : fmt::format("[{}]", fmt::join(operand.index, ", "));
    return fmt::format("{}{} = {}", shorten(operand.name, 60), index, number);
}

/// A condition that bounds one parameter by numbers, such as "0 <= p <= 1".
struct Bounded {
    std::string parameter;
    std::vector<double> bounds;
};

std::optional<Bounded> parse_bounds(std::string_view condition) {
    const auto is_in_name = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
    Bounded bounded;
    for (const std::string_view word : split(condition, ' ')) {
        if (word.find_first_not_of("<>=") == std::string_view::npos) {
            continue;
        }
        if (const std::optional<double> bound = parse_real(word)) {
            bounded.bounds.push_back(*bound);
        } else if (bounded.parameter.empty() && std::ranges::all_of(word, is_in_name)) {
            bounded.parameter = word;
        } else {
            return std::nullopt;
        }
    }
    return bounded.parameter.empty() ? std::nullopt : std::optional(bounded);
}

/// The operand of a failed comparison that is not the bound. Null if neither is one, as after a rewrite.
const TracedElement* operand_out_of_bounds(const TracedCondition& condition, const Bounded& bounded) {
    if (condition.operands.size() != 2) {
        return nullptr;
    }
    const auto is_bound = [&](const TracedElement& operand) {
        return operand.kind == ValueKind::Constant && element_count(operand.shape) == 1 &&
               std::ranges::count(bounded.bounds, operand.number) > 0;
    };
    if (is_bound(condition.operands[0])) {
        return &condition.operands[1];
    }
    return is_bound(condition.operands[1]) ? condition.operands.data() : nullptr;
}

class FaultWording {
public:
    FaultWording(const Model& model, const NonFinite& trace, const FaultPlace& place)
        : model_(model),
          trace_(trace),
          place_(place),
          variable_(*place.variable),
          name_(quoted(variable_.name)),
          distribution_(shorten(printable(variable_.distribution), 60)) {}

    ModelFault fault() const {
        // The trace starts at the first output that is not finite, and the first of all is the log-density.
        if (trace_.output == 0) {
            return in_density();
        }
        const std::string start =
            fmt::format("the gradient through {} is {}", name_, number_text(trace_.symptom.number));
        if (place_.is_gradient && trace_.cause != NonFiniteCause::Held) {
            return in_gradient(start);
        }
        ModelFault hidden = in_density();
        hidden.message = start + ", although the log-density is finite: " + hidden.message;
        return hidden;
    }

private:
    ModelFault here(std::string message, ElementIndex index) const {
        return {&variable_, std::move(message), std::move(index), source_of(model_, place_.node)};
    }

    const Node& node_at(const NodePath& path) const { return find_node(model_, path).value().node(); }

    ModelFault in_density() const {
        if (trace_.cause == NonFiniteCause::Held) {
            return held();
        }
        if (const std::string condition = broken_condition(); !condition.empty()) {
            return bad_parameter(condition);
        }
        return place_.is_pymcs ? in_distribution() : in_expression();
    }

    ModelFault in_gradient(const std::string& start) const {
        std::string op = operation();
        for (NodePath path = place_.node; !path.empty(); path.pop_back()) {
            if (const std::string& name = node_at(path).name; name.starts_with(kGradientOf)) {
                op = path == place_.node ? shorten(printable(name.substr(kGradientOf.size())), 60) : op + " in a loop";
                break;
            }
        }
        const ElementIndex index = index_without_broadcast(trace_.origin);
        const std::string where = index.empty() ? "" : ", for element " + position_text(index);
        if (place_.is_pymcs) {
            return here(fmt::format("{} at the {} inside {}{}", start, op, distribution_, where), index);
        }
        return here(fmt::format("{} at this {}{}", start, op, where), index);
    }

    ModelFault held() const {
        const TracedElement& origin = trace_.origin;
        const std::string number = number_text(origin.number);
        if (origin.kind == ValueKind::Input) {
            return bad_point();
        }
        for (const ModelVariable& holder : model_.statistical->variables) {
            if (printable(holder.name) != origin.name) {
                continue;
            }
            if (holder.role == VariableRole::Observed) {
                const std::string message = subject(holder, origin.index) + " is " + number;
                return {&holder, message, origin.index, model_.source(holder.trace)};
            }
            const std::string data = element_of(origin.index, "the data " + quoted(holder.name));
            return here(fmt::format("{} is {}, and {} reads it", data, number, name_), origin.index);
        }
        const ElementIndex index = index_without_broadcast(origin);
        if (index.empty()) {
            return here(fmt::format("a constant that {} reads is {}", name_, number), index);
        }
        const std::string array =
            origin.name.empty() ? fmt::format("an array of {}", fmt::join(origin.shape, "×")) : quoted(origin.name);
        return here(fmt::format("covariate {} is {}, in {} that {} reads", position_text(index), number, array, name_),
                    index);
    }

    ModelFault bad_point() const {
        const TracedElement& origin = trace_.origin;
        const std::vector<ModelVariable>& all = model_.statistical->variables;
        const auto own =
            std::ranges::find_if(all, [&](const ModelVariable& each) { return each.input == origin.name; });
        const ModelVariable& variable = own != all.end() ? *own : variable_;
        const std::string name = quoted(variable.name);
        const std::string what = own != all.end()
                                     ? element_of(origin.index, name)
                                     : fmt::format("{}, as {},", name, element_of(origin.index, quoted(origin.name)));
        std::string message = fmt::format("{} is {}", what, number_text(origin.number));
        if (variable.transform.empty()) {
            message += " at this point";
        } else {
            message += fmt::format(" after its {} transform, so its value lies outside what that transform allows",
                                   shorten(printable(variable.transform), 40));
        }
        return {&variable, message, origin.index, model_.source(variable.trace)};
    }

    /// The exporter names the nodes that test and enforce a condition after it.
    std::string condition_named_by(const NodePath& path) const {
        const auto at = find_node(model_, path);
        const bool is_test = at && definition_of(*at).kind == OpKind::Elementwise;
        return is_test && !at->node().name.starts_with(kGradientOf) ? at->node().name : "";
    }

    /// Empty unless a check of the distribution's parameters gave the result.
    std::string broken_condition() const {
        if (trace_.cause != NonFiniteCause::Chosen) {
            return "";
        }
        const std::string enforced = condition_named_by(trace_.origin.node);
        const std::string tested = trace_.condition ? condition_named_by(trace_.condition->result.node) : "";
        return tested.empty() ? enforced : tested;
    }

    ModelFault bad_parameter(const std::string& condition) const {
        const std::string needs = fmt::format("{} needs {}", distribution_.empty() ? "its density" : distribution_,
                                              shorten(printable(condition), 120));
        const std::optional<Bounded> bounded = parse_bounds(condition);
        const TracedElement* operand =
            bounded && trace_.condition ? operand_out_of_bounds(*trace_.condition, *bounded) : nullptr;
        if (operand == nullptr) {
            const ElementIndex index =
                trace_.condition ? index_without_broadcast(trace_.condition->result) : ElementIndex();
            return here(fmt::format("the parameters of {} are not valid{}: {}{}", name_, at_element(index), needs,
                                    comparison(", but ")),
                        index);
        }
        const ElementIndex index = index_without_broadcast(*operand);
        std::string value = number_text(operand->number) + at_element(index);
        if (operand->number < 0) {
            value = "negative (" + value + ")";
        }
        return here(fmt::format("{} of {} is {}, but {}", quoted(bounded->parameter), name_, value, needs), index);
    }

    static std::string subject(const ModelVariable& variable, const std::optional<ElementIndex>& index) {
        const std::string name = quoted(variable.name);
        if (variable.role != VariableRole::Observed) {
            return index ? element_of(*index, name) : "an element of " + name;
        }
        if (!index) {
            return "an observation of " + name;
        }
        return index->empty() ? "the observation of " + name
                              : fmt::format("observation {} of {}", position_text(*index), name);
    }

    ModelFault in_distribution() const {
        // A decomposition fails on the whole of a parameter, whichever element of the variable shows that first.
        if (std::ranges::any_of(trace_.operands, &TracedElement::is_largest) && std::isnan(trace_.origin.number)) {
            return here(fmt::format("the parameters of {} are not valid: the {} inside {} gives NaN{}", name_,
                                    operation(), distribution_, remark_on_decomposition()),
                        {});
        }
        const VariableElement element = element_at_fault(model_, trace_, variable_);
        const ElementIndex index = element.index.value_or(ElementIndex());
        const std::string number = element.number ? " " + number_text(*element.number) + "," : "";
        const std::string start = subject(variable_, element.index) + " is" + number;
        const bool is_impossible = trace_.symptom.number < 0;
        if (trace_.cause == NonFiniteCause::Chosen && trace_.origin.number < 0) {
            return here(fmt::format("{} outside the support of {}", start, distribution_), index);
        }
        if (trace_.cause == NonFiniteCause::Pole && is_impossible) {
            return here(fmt::format("{} impossible under {} with these parameters", start, distribution_), index);
        }
        const std::string value = element.number ? " (" + number_text(*element.number) + ")" : "";
        return here(fmt::format("the density of {}{} is not finite: the {} inside {} {}",
                                subject(variable_, element.index), value, operation(), distribution_, outcome("")),
                    index);
    }

    std::string remark_on_decomposition() const {
        const bool is_of_matrix = definition_of(find_node(model_, place_.node).value()).kind == OpKind::LinearAlgebra;
        return is_of_matrix ? ", as it does for a covariance that is not positive definite" : "";
    }

    ModelFault in_expression() const {
        const ElementIndex index = index_without_broadcast(trace_.origin);
        std::string where = at_element(index);
        if (const ElementIndex& steps = trace_.path.front().steps; !steps.empty()) {
            where += " in step " + position_text(steps);
        }
        const std::string what = fmt::format("this {} {}", operation(), outcome(where));
        switch (variable_.role) {
            case VariableRole::Potential: {
                const std::string number = number_text(trace_.symptom.number);
                const std::string state = trace_.output == 0 ? "is " + number : "hides a value";
                return here(fmt::format("the Potential {} {}: {}", name_, state, what), index);
            }
            case VariableRole::Deterministic: return here(fmt::format("in {}, {}", name_, what), index);
            default: return here(fmt::format("on the way to {}, {}", name_, what), index);
        }
    }

    /// "log", "cholesky", or "'/'".
    std::string operation() const {
        const NodeRef at = find_node(model_, place_.node).value();
        const OpDefinition& definition = definition_of(at);
        if (!definition.infix.symbol.empty()) {
            return quoted(trim(definition.infix.symbol));
        }
        return to_lower(shorten(printable(definition.scalar_op.empty() ? at.node().op : definition.scalar_op), 60));
    }

    /// "gives NaN at element 3, for -1".
    std::string outcome(const std::string& where) const {
        const std::string number = number_text(trace_.origin.number);
        if (trace_.cause == NonFiniteCause::Chosen) {
            return "chooses " + number + where + comparison(", because ");
        }
        const std::string verb = trace_.cause == NonFiniteCause::Overflow ? "overflows" : "gives " + number;
        if (trace_.operands.empty() || std::ranges::any_of(trace_.operands, &TracedElement::is_largest)) {
            return verb + where;
        }
        const auto shown = std::span(trace_.operands).first(std::min<std::size_t>(trace_.operands.size(), 3));
        return verb + where + (where.empty() ? " for " : ", for ") + join(shown, " and ", operand_text);
    }

    /// `start` and "1 < 0 is false", or nothing if no comparison decided.
    std::string comparison(std::string_view start) const {
        if (!trace_.condition || trace_.condition->operands.size() != 2) {
            return "";
        }
        const TracedCondition& condition = *trace_.condition;
        return fmt::format("{}{} {} {} is {}", start, number_text(condition.operands[0].number), condition.relation,
                           number_text(condition.operands[1].number), condition.result.number != 0);
    }

    const Model& model_;
    const NonFinite& trace_;
    const FaultPlace& place_;
    const ModelVariable& variable_;
    std::string name_;
    std::string distribution_;
};

}  // namespace

std::optional<ModelFault> model_fault(const Model& model, const NonFinite& trace) {
    if (!model.statistical) {
        return std::nullopt;
    }
    const FaultPlace place = place_of_origin(model, trace);
    if (place.variable == nullptr) {
        return std::nullopt;
    }
    return FaultWording(model, trace, place).fault();
}

}  // namespace opscope
