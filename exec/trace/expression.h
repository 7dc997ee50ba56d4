#pragma once

#include <optional>
#include <vector>

#include "exec/trace/tape.h"

namespace opscope::exec {

/// One element of an elementwise step, with the value of every instruction. Borrows the event.
class Expression {
public:
    using Id = std::uint32_t;  ///< of an instruction

    /// Where following a number that is not finite ends, inside the expression.
    struct End {
        Id instruction = 0;        ///< an Input, a Constant, or one whose arguments are finite
        std::optional<Id> select;  ///< the last that chose it, if nothing was computed from it before that
        bool is_computed = false;  ///< whether arithmetic lay on the way
        bool is_guess = false;
    };

    /// The event's kernel must have an expression.
    Expression(Backend& host, const Event& event, const Element& result);

    const Instruction& operator[](Id id) const { return program_.instructions[id]; }
    double number(Id id) const { return numbers_[id]; }
    Id result() const { return program_.outputs[result_.link.value]; }
    /// The element that an Input reads.
    Element input(Id id) const;

    End follow(Id id) const;
    /// Goes through the logic behind a truth value, to the comparison or the Input that decided it.
    Id decider(Id id) const;
    Id without_casts(Id id) const;
    /// What the op that the instruction is a part of reads: earlier ops of a fused node, Inputs and Constants.
    std::vector<Id> operands(Id id) const;
    /// Why finite arguments gave no finite result.
    NonFiniteCause cause(Id id) const;

private:
    std::span<const Id> arguments(Id id) const;
    std::optional<Id> likeliest_cause(Id id, std::span<const Id> candidates) const;
    std::vector<Id> inputs_of_loop(Id carry) const;

    const Event& event_;
    const ScalarProgram& program_;
    Element result_;
    std::vector<double> numbers_;
};

}  // namespace opscope::exec
