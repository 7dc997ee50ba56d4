#include "exec/trace/expression.h"

#include <cmath>
#include <set>

#include "exec/ops/elementwise.h"

namespace opscope::exec {
namespace {

/// The same computation for one position, with every value that outlives a loop as an output.
ScalarProgram with_all_values(const ScalarProgram& program, std::int64_t position) {
    ScalarProgram open{program.instructions, program.inputs};
    int loops = 0;
    for (std::uint32_t id = program.inputs; id < open.instructions.size(); ++id) {
        Instruction& instruction = open.instructions[id];
        if (instruction.op == ScalarOp::Position) {
            instruction = {ScalarOp::Constant, DType::Int64, {}, static_cast<std::uint64_t>(position)};
        }
        loops += instruction.op == ScalarOp::Repeat ? 1 : 0;
        if (loops == 0) {
            open.outputs.push_back(id);
        }
        loops -= instruction.op == ScalarOp::While ? 1 : 0;
    }
    return open;
}

std::vector<const Tensor*> addresses_of(const std::vector<Tensor>& tensors) {
    std::vector<const Tensor*> addresses;
    std::ranges::transform(tensors, std::back_inserter(addresses), [](const Tensor& tensor) { return &tensor; });
    return addresses;
}

}  // namespace

Expression::Expression(Backend& host, const Event& event, const Element& result)
    : event_(event),
      program_(*expression_of(event.step->kernel)),
      result_(result),
      numbers_(program_.instructions.size()) {
    std::vector<Tensor> inputs;
    for (Id id = 0; id < program_.inputs; ++id) {
        const Tensor& whole = event.inputs[id];
        inputs.push_back(whole.restrided({}, {}, offset_at(whole.shape(), whole.strides(), input(id).position)));
        numbers_[id] = inputs.back().real();
    }
    const ScalarProgram open = with_all_values(program_, result.position);
    std::vector<Tensor> outputs;
    for (std::size_t at = 0; at < open.outputs.size(); ++at) {
        outputs.emplace_back(host.memory(), open.output_type(at), Dims());
    }
    if (!outputs.empty()) {
        host.map(open, addresses_of(inputs), addresses_of(outputs));
    }
    for (std::size_t at = 0; at < outputs.size(); ++at) {
        numbers_[open.outputs[at]] = outputs[at].real();
    }
}

Element Expression::input(Id id) const {
    const Dims& shape = event_.inputs[id].shape();
    return {event_.reads[id], shape, position_before_broadcast(shape, result_.shape, result_.position)};
}

std::span<const Expression::Id> Expression::arguments(Id id) const {
    return std::span((*this)[id].arguments).first(static_cast<std::size_t>(info_of((*this)[id].op).arity));
}

/// Any of them would do as a cause. A mask's -inf comes last, since it is there by design.
std::optional<Expression::Id> Expression::likeliest_cause(Id id, std::span<const Id> candidates) const {
    const auto rank = [&](Id candidate) {
        const double value = number(candidate);
        if (std::isfinite(value)) {
            return 0;
        }
        if (std::isnan(value) || value == number(id)) {
            return 3;
        }
        return value > 0 ? 2 : 1;
    };
    const auto best = std::ranges::max_element(candidates, {}, rank);
    return best != candidates.end() && rank(*best) > 0 ? std::optional(*best) : std::nullopt;
}

/// The first values of what it carries, and all else that it reads from before it.
std::vector<Expression::Id> Expression::inputs_of_loop(Id carry) const {
    Id first = carry;
    while ((*this)[first - 1].op == ScalarOp::Carry) {
        --first;
    }
    std::vector<Id> inputs;
    for (Id id = first; (*this)[id].op != ScalarOp::While; ++id) {
        std::ranges::copy_if(arguments(id), std::back_inserter(inputs), [&](Id argument) { return argument < first; });
    }
    return inputs;
}

Expression::End Expression::follow(Id id) const {
    End end{id};
    while (true) {
        const Id at = end.instruction;
        const Instruction& instruction = (*this)[at];
        if (instruction.op == ScalarOp::Select) {
            end.select = at;
            end.instruction = instruction.arguments[number(instruction.arguments[0]) != 0 ? 1 : 2];
            continue;
        }
        const bool is_loop = instruction.op == ScalarOp::Carry;
        const std::optional<Id> cause =
            is_loop ? likeliest_cause(at, inputs_of_loop(at)) : likeliest_cause(at, arguments(at));
        if (!cause) {
            return end;
        }
        if (instruction.op != ScalarOp::Cast) {
            end.select.reset();
            end.is_computed = true;
        }
        end.is_guess = end.is_guess || is_loop;
        end.instruction = *cause;
    }
}

Expression::Id Expression::decider(Id id) const {
    while (true) {
        const ScalarOp op = (*this)[id].op;
        const std::span<const Id> operands = arguments(id);
        if (op == ScalarOp::Cast || op == ScalarOp::Not) {
            id = operands[0];
        } else if (op == ScalarOp::And || op == ScalarOp::Or) {
            id = operands[(number(operands[0]) != 0) == (number(id) != 0) ? 0 : 1];
        } else if (op == ScalarOp::Select) {
            id = operands[number(operands[0]) != 0 ? 1 : 2];
        } else {
            return id;
        }
    }
}

Expression::Id Expression::without_casts(Id id) const {
    while ((*this)[id].op == ScalarOp::Cast) {
        id = (*this)[id].arguments[0];
    }
    return id;
}

std::vector<Expression::Id> Expression::operands(Id id) const {
    const Node* term = (*this)[id].term;
    std::vector<Id> found;
    std::set<Id> visited;
    for (std::vector<Id> pending{id}; !pending.empty();) {
        const Id at = pending.back();
        pending.pop_back();
        if (!visited.insert(at).second) {
            continue;
        }
        if ((*this)[at].op == ScalarOp::Input || (*this)[at].term != term) {
            found.push_back(at);
        } else {
            pending.insert(pending.end(), arguments(at).rbegin(), arguments(at).rend());
        }
    }
    return found;
}

NonFiniteCause Expression::cause(Id id) const {
    if (std::isnan(number(id))) {
        return NonFiniteCause::Invalid;
    }
    const auto argument = [&](std::size_t at) { return number((*this)[id].arguments[at]); };
    const auto pole_if = [](bool is_pole) { return is_pole ? NonFiniteCause::Pole : NonFiniteCause::Overflow; };
    switch ((*this)[id].op) {
        case ScalarOp::Div:
        case ScalarOp::FloorDiv:
        case ScalarOp::Kve: return pole_if(argument(1) == 0);
        case ScalarOp::Pow: return pole_if(argument(0) == 0);
        case ScalarOp::Gamma:
        case ScalarOp::GammaLn:
        case ScalarOp::Digamma:
        case ScalarOp::Trigamma: return pole_if(argument(0) <= 0);
        case ScalarOp::Polygamma: return pole_if(argument(1) <= 0);
        case ScalarOp::Hyp2F1: return pole_if(argument(3) >= 1);
        case ScalarOp::Log:
        case ScalarOp::Log2:
        case ScalarOp::Log10:
        case ScalarOp::Log1p:
        case ScalarOp::Atanh:
        case ScalarOp::Erfinv:
        case ScalarOp::Erfcinv:
        case ScalarOp::NdtriExp:
        case ScalarOp::GammaIncInv:
        case ScalarOp::GammaIncCInv: return NonFiniteCause::Pole;
        case ScalarOp::Carry: return NonFiniteCause::Invalid;
        default: return NonFiniteCause::Overflow;
    }
}

}  // namespace opscope::exec
