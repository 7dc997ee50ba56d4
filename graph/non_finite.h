#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "graph/model.h"
#include "graph/node_path.h"

// Where a NaN or an infinity in an output began. Plain data: reports/non_finite.h has the words.
namespace opscope {

/// One element of one value, as a run saw it.
struct TracedElement {
    ValueKind kind = ValueKind::Result;
    NodePath node;     ///< that makes it; empty unless it is a result
    std::string name;  ///< the file's name for the value; printable, and may be empty
    DType dtype = DType::Unknown;
    std::vector<std::int64_t> shape;
    std::vector<std::int64_t> index;
    double number = 0;
    /// Whether it stands for all of an operand, as its largest magnitude, because the node reads many elements.
    bool is_largest = false;
};

enum class NonFiniteCause : std::uint8_t {
    Held,      ///< an input, a weight or a constant holds it
    Chosen,    ///< a select chose a constant that is not finite
    Overflow,  ///< the true result is too large for its type
    Pole,      ///< the true result is infinite, as for 1/0 and log(0)
    Invalid,   ///< finite operands have no result, as for 0/0 and log(-1)
};

/// What decided a select.
struct TracedCondition {
    TracedElement result;  ///< of a comparison, or the element of a mask
    /// "<", "<=", "==" or "!=", between the two operands. Empty if the trace did not end at a comparison.
    std::string relation;
    std::vector<TracedElement> operands;
};

/// A node that the element went through.
struct TracedHop {
    TracedElement result;
    /// The step of each loop around the node, outermost first, from 0. For a Blockwise, the place in the batch.
    std::vector<std::int64_t> steps;
    /// Whether opscope could not prove which element caused this one, and took the likeliest.
    bool is_guess = false;
};

struct NonFinite {
    std::uint32_t output = 0;  ///< the first of the graph that is not finite
    TracedElement symptom;     ///< its first NaN, or else its first infinity
    NonFiniteCause cause = NonFiniteCause::Held;
    /// The first element that was not finite. Inside a fused node, its `node` is the scalar op.
    TracedElement origin;
    /// What that node read; empty where the element was held or chosen.
    std::vector<TracedElement> operands;
    std::optional<double> unrounded;  ///< of an overflow, the result in a wider type, where the run had it
    std::optional<TracedCondition> condition;
    /// From the node that made the origin, or first read it, to the output. Empty if an output is itself an input.
    std::vector<TracedHop> path;
};

}  // namespace opscope
