#pragma once

#include <vector>

#include "exec/trace/expression.h"
#include "graph/non_finite.h"

// From the tape's steps and slots back to the nodes and values of the file.
namespace opscope::exec {

class Describer {
public:
    Describer(const Model& model, const Tape& tape) : model_(model), tape_(tape) {}

    /// The element must be settled.
    TracedElement element(const Element& at, double number) const;
    /// One instruction of the expression that made `result`.
    TracedElement instruction(const Expression& expression, const Element& result, Expression::Id id) const;
    /// Of the op that the instruction is a part of.
    std::vector<TracedElement> operands(const Expression& expression, const Element& result, Expression::Id id) const;
    /// The largest element of each float array that the event's node read to get there.
    std::vector<TracedElement> largest_operands(EventId id) const;
    /// The step of each loop around the event.
    std::vector<std::int64_t> loop_steps(EventId id) const;
    /// Whether both are steps of one run of one node.
    bool is_same_node(EventId first, EventId second) const;

private:
    TracedElement operand(Element at, double number) const;
    std::string name_of(Slot slot) const;

    const Model& model_;
    const Tape& tape_;
};

}  // namespace opscope::exec
