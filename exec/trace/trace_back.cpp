#include "exec/trace/trace_back.h"

#include <cmath>

#include "base/text.h"
#include "exec/ops/elementwise.h"
#include "exec/trace/describe.h"
#include "exec/trace/probe.h"

namespace opscope::exec {
namespace {

/// The first NaN, or else the first infinity: beside a NaN, an infinity is more often meant.
std::optional<std::int64_t> first_symptom(const Array& output) {
    std::optional<std::int64_t> infinity;
    for (std::int64_t at = 0; is_float(output.dtype()) && at < output.size(); ++at) {
        const double number = output.real_at(at);
        if (std::isnan(number)) {
            return at;
        }
        if (!infinity && std::isinf(number)) {
            infinity = at;
        }
    }
    return infinity;
}

std::string relation_of(ScalarOp comparison) {
    switch (comparison) {
        case ScalarOp::Less: return "<";
        case ScalarOp::LessEqual: return "<=";
        case ScalarOp::Equal: return "==";
        default: return "!=";
    }
}

class Tracer {
public:
    Tracer(const Model& model, Tape& tape) : model_(model), tape_(tape), describer_(model, tape) {}

    NonFinite run(std::uint32_t output, std::int64_t position) {
        const Array& array = tape_.outputs()[output];
        const Dims shape(array.shape());
        const Value& value = model_.top().values[model_.top().outputs[output]];
        found_.output = output;
        found_.symptom = {value.kind,
                          value.producer != kNone ? NodePath{value.producer} : NodePath(),
                          printable(value.name),
                          array.dtype(),
                          array.shape(),
                          index_of(position, shape).vector(),
                          array.real_at(position)};
        for (Next next = Spot{{tape_.output(output), shape, position}}; next;) {
            next = step_back({tape_.settle(next->element), next->instruction});
        }
        std::ranges::reverse(found_.path);
        return std::move(found_);
    }

private:
    /// An element, or one instruction on the way to it.
    struct Spot {
        Element element;
        std::optional<Expression::Id> instruction;
    };
    /// Absent when the origin is found.
    using Next = std::optional<Spot>;

    /// A select whose chosen value has only been moved since.
    struct Choice {
        Element element;
        Expression::Id select = 0;
        std::size_t hops = 0;  ///< up to its own
    };

    Next step_back(const Spot& spot) {
        const Element& at = spot.element;
        if (at.link.is_leaf()) {
            TracedElement leaf = describer_.element(at, tape_.leaf_number(at));
            const bool is_literal = leaf.kind == ValueKind::Constant && at.shape.product() == 1;
            return is_literal && choice_ ? explain_choice(*choice_) : finish(NonFiniteCause::Held, std::move(leaf));
        }
        const Event& event = tape_.load(at.link.event);
        const double number = event.outputs[at.link.value].real(at.position);
        if (!describer_.is_same_node(at.link.event, last_hop_)) {
            found_.path.push_back({describer_.element(at, number), describer_.loop_steps(at.link.event)});
        }
        last_hop_ = at.link.event;
        if (expression_of(event.step->kernel) != nullptr) {
            return through_expression(event, spot);
        }
        const Affinity affinity = event.step->kernel.affinity;
        if (affinity != Affinity::View && affinity != Affinity::Creates) {
            choice_.reset();
        }
        if (const std::optional<Culprit> culprit = find_culprit(tape_.replay(), event, at)) {
            found_.path.back().is_guess |= culprit->is_guess;
            return Spot{element_of(event, *culprit)};
        }
        found_.operands = describer_.largest_operands(at.link.event);
        const bool overflows = std::isinf(number) && affinity != Affinity::Host;
        return finish(overflows ? NonFiniteCause::Overflow : NonFiniteCause::Invalid, describer_.element(at, number));
    }

    Next through_expression(const Event& event, const Spot& spot) {
        const Element& at = spot.element;
        const Expression expression(tape_.replay().host(), event, at);
        const Expression::End end = expression.follow(spot.instruction.value_or(expression.result()));
        const Expression::Id id = end.instruction;
        found_.path.back().is_guess |= end.is_guess || std::isfinite(expression.number(id));
        if (end.select) {
            choice_ = {at, *end.select, found_.path.size()};
        } else if (end.is_computed) {
            choice_.reset();
        }
        if (expression[id].op == ScalarOp::Input) {
            return Spot{expression.input(id)};
        }
        TracedElement origin = describer_.instruction(expression, at, id);
        if (expression[id].op == ScalarOp::Constant) {
            return choice_ ? explain_choice(*choice_) : finish(NonFiniteCause::Held, std::move(origin));
        }
        if (expression[id].op == ScalarOp::Cast) {
            found_.unrounded = expression.number(expression[id].arguments[0]);
        }
        found_.operands = describer_.operands(expression, at, id);
        return finish(expression.cause(id), std::move(origin));
    }

    /// The select is the origin, unless a NaN decided it.
    Next explain_choice(Choice choice) {
        choice_.reset();
        found_.path.resize(choice.hops);
        last_hop_ = choice.element.link.event;
        const Event& event = tape_.load(last_hop_);
        const Expression expression(tape_.replay().host(), event, choice.element);
        finish(NonFiniteCause::Chosen, describer_.instruction(expression, choice.element, choice.select));
        Next next = Spot{choice.element, expression[choice.select].arguments[0]};
        while (next) {
            next = step_back_in_condition({tape_.settle(next->element), next->instruction});
        }
        return std::exchange(deciding_nan_, std::nullopt);
    }

    Next step_back_in_condition(const Spot& spot) {
        const Element& at = spot.element;
        if (at.link.is_leaf()) {
            found_.condition = {describer_.element(at, tape_.leaf_number(at))};
            return std::nullopt;
        }
        if (tape_[at.link.event].step == nullptr) {
            return std::nullopt;
        }
        const Event& event = tape_.load(at.link.event);
        if (expression_of(event.step->kernel) != nullptr) {
            return through_logic(event, spot);
        }
        const Tensor& result = event.outputs[at.link.value];
        const auto culprit = result.dtype() == DType::Bool ? find_culprit(tape_.replay(), event, at) : std::nullopt;
        if (culprit && !culprit->is_guess) {
            return Spot{element_of(event, *culprit)};
        }
        found_.condition = {describer_.element(at, result.real(at.position))};
        return std::nullopt;
    }

    Next through_logic(const Event& event, const Spot& spot) {
        const Element& at = spot.element;
        const Expression expression(tape_.replay().host(), event, at);
        const Expression::Id id = expression.decider(spot.instruction.value_or(expression.result()));
        if (expression[id].op == ScalarOp::Input) {
            return Spot{expression.input(id)};
        }
        TracedCondition condition{describer_.instruction(expression, at, id)};
        if (is_comparison(expression[id].op)) {
            condition.relation = relation_of(expression[id].op);
            for (const Expression::Id argument : std::span(expression[id].arguments).first(2)) {
                if (std::isnan(expression.number(argument))) {
                    deciding_nan_ = {at, argument};
                    return std::nullopt;
                }
                condition.operands.push_back(
                    describer_.instruction(expression, at, expression.without_casts(argument)));
            }
        }
        found_.condition = std::move(condition);
        return std::nullopt;
    }

    static Element element_of(const Event& event, const Culprit& culprit) {
        return {event.reads[culprit.input], event.inputs[culprit.input].shape(), culprit.position};
    }

    Next finish(NonFiniteCause cause, TracedElement origin) {
        found_.cause = cause;
        found_.origin = std::move(origin);
        return std::nullopt;
    }

    const Model& model_;
    Tape& tape_;
    Describer describer_;
    NonFinite found_;
    EventId last_hop_ = kNoEvent;
    std::optional<Choice> choice_;
    Next deciding_nan_;
};

}  // namespace

std::optional<NonFinite> trace_back(const Model& model, const RunOptions& options, std::int64_t window_bytes) {
    RunOptions plain = options;
    plain.check_nan = false;
    plain.verify = false;
    Tape tape(model, plain, std::min(window_bytes, memory_limit(options) / 4));
    for (std::uint32_t output = 0; output < tape.outputs().size(); ++output) {
        if (const std::optional<std::int64_t> position = first_symptom(tape.outputs()[output])) {
            return Tracer(model, tape).run(output, *position);
        }
    }
    return std::nullopt;
}

}  // namespace opscope::exec
