#include "exec/trace/describe.h"

#include <cmath>
#include <set>

#include "base/text.h"
#include "graph/scope.h"

namespace opscope::exec {
namespace {

/// The path of a scalar op, at any depth inside a fused node.
std::optional<NodePath> path_of_term(const NodeRef& fused, const Node* term) {
    for (std::size_t body = 0; body < fused.node().bodies.size(); ++body) {
        const Scope inner = fused.scope.enter(fused.index, body);
        for (NodeIndex index = 0; index < inner.graph().nodes.size(); ++index) {
            if (&inner.node(index) == term) {
                return inner.path(index);
            }
            if (auto found = path_of_term({inner, index}, term)) {
                return found;
            }
        }
    }
    return std::nullopt;
}

std::int64_t position_of_largest(const Tensor& tensor) {
    const Tensor flat = flattened(tensor);
    std::int64_t position = 0;
    double largest = 0;
    for (std::int64_t at = 0, size = flat.size(); at < size; ++at) {
        if (const double magnitude = std::abs(flat.real(at)); magnitude > largest && std::isfinite(magnitude)) {
            largest = magnitude;
            position = at;
        }
    }
    return position;
}

}  // namespace

std::string Describer::name_of(Slot slot) const {
    const Program& program = tape_.program();
    if (program[slot].leaf != nullptr) {
        return printable(program[slot].leaf->name);
    }
    // No step makes the result of a node that only holds a constant, so it has no site.
    std::span<const Site> sites = program.sites;
    if (program[slot].site != kNone) {
        sites = sites.subspan(program[slot].site, 1);
    }
    for (const Site& site : sites) {
        const auto at = static_cast<std::size_t>(std::ranges::find(site.outputs, slot) - site.outputs.begin());
        if (at < site.outputs.size() && site.node->outputs[at] != kNone) {
            return printable(site.graph->values[site.node->outputs[at]].name);
        }
    }
    return {};
}

TracedElement Describer::element(const Element& at, double number) const {
    const Program& program = tape_.program();
    TracedElement traced{
        .shape = at.shape.vector(), .index = index_of(at.position, at.shape).vector(), .number = number};
    Slot slot{static_cast<std::uint32_t>(at.link.value)};
    if (at.link.is_leaf()) {
        traced.kind = program[slot].leaf != nullptr ? program[slot].leaf->kind : ValueKind::Constant;
    } else if (const Event& event = tape_[at.link.event]; event.step != nullptr) {
        slot = event.step->outputs[at.link.value];
        traced.node = program.path(event.step->site);
    } else {
        const Step& loop = *tape_[event.parent].step;
        slot = loop.bodies[0].inputs[at.link.value];
        traced.node = program.path(loop.site);
    }
    traced.name = name_of(slot);
    traced.dtype = program[slot].dtype;
    return traced;
}

/// The user never wrote the views that make an operand broadcast, so this names what lies behind them.
TracedElement Describer::operand(Element at, double number) const {
    for (at = tape_.settle(at); !at.link.is_leaf();) {
        const Event& event = tape_[at.link.event];
        if (event.step == nullptr || event.inputs.empty() ||
            !tape_.program().sites[event.step->site].definition->has(Trait::AddsAxes)) {
            break;
        }
        const Tensor& source = event.inputs[0];
        const Tensor& view = event.outputs[0];
        if (source.size() != view.size() || !source.is_contiguous() || !view.is_contiguous()) {
            break;
        }
        at = tape_.settle({event.reads[0], source.shape(), at.position});
    }
    return element(at, number);
}

TracedElement Describer::instruction(const Expression& expression, const Element& result, Expression::Id id) const {
    const Instruction& instruction = expression[id];
    if (instruction.op == ScalarOp::Input) {
        return operand(expression.input(id), expression.number(id));
    }
    if (instruction.op == ScalarOp::Constant) {
        return {.kind = ValueKind::Constant, .dtype = instruction.dtype, .number = expression.number(id)};
    }
    TracedElement traced = element(result, expression.number(id));
    if (instruction.term != nullptr) {
        traced.node = path_of_term(find_node(model_, traced.node).value(), instruction.term).value_or(traced.node);
        traced.name.clear();
    }
    if (expression.without_casts(expression.result()) != id) {
        traced.dtype = instruction.dtype;
    }
    return traced;
}

std::vector<TracedElement> Describer::operands(const Expression& expression, const Element& result,
                                               Expression::Id id) const {
    std::vector<TracedElement> operands;
    std::set<Slot> named;
    for (const Expression::Id operand : expression.operands(id)) {
        const bool is_input = expression[operand].op == ScalarOp::Input;
        if (is_input && is_same_node(expression.input(operand).link.event, result.link.event)) {
            return largest_operands(result.link.event);
        }
        if (!is_input || named.insert(tape_[result.link.event].step->inputs[operand]).second) {
            operands.push_back(instruction(expression, result, operand));
        }
    }
    return operands;
}

std::vector<TracedElement> Describer::largest_operands(EventId id) const {
    std::vector<TracedElement> operands;
    std::set<Slot> visited;
    std::vector<EventId> steps{id};
    for (std::size_t next = 0; next < steps.size(); ++next) {
        const Event& event = tape_[steps[next]];
        for (std::size_t at = 0; at < event.inputs.size(); ++at) {
            const Tensor& input = event.inputs[at];
            const bool is_data = input && input.size() > 0 && event.step->kernel.use(at) != Use::Shape;
            if (!is_data || !is_float(input.dtype()) || !visited.insert(event.step->inputs[at]).second) {
                continue;
            }
            if (const EventId maker = event.reads[at].event; is_same_node(maker, id) && !tape_[maker].inputs.empty()) {
                steps.push_back(maker);
                continue;
            }
            const std::int64_t position = position_of_largest(input);
            operands.push_back(operand({event.reads[at], input.shape(), position}, input.real(position)));
            operands.back().is_largest = input.size() > 1;
        }
    }
    return operands;
}

std::vector<std::int64_t> Describer::loop_steps(EventId id) const {
    std::vector<std::int64_t> steps;
    for (EventId round = tape_[id].parent; round != kNoEvent; round = tape_[tape_[round].parent].parent) {
        const bool is_branch = tape_[tape_[round].parent].step->bodies.size() > 1;
        if (!is_branch) {
            steps.insert(steps.begin(), tape_[round].number);
        }
    }
    return steps;
}

bool Describer::is_same_node(EventId first, EventId second) const {
    if (first == kNoEvent || second == kNoEvent || tape_[first].step == nullptr || tape_[second].step == nullptr) {
        return false;
    }
    return tape_[first].step->site == tape_[second].step->site && tape_[first].parent == tape_[second].parent;
}

}  // namespace opscope::exec
