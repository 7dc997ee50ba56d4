#pragma once

#include "dialects/shapes/inference.h"

// What elementwise ops do to known elements, in the form that `map_contents` takes.
namespace opscope::dialects {

template <Extent (*Combine)(const Extent&, const Extent&)>
Extent fold(const Extents& operands) {
    Extent total = operands.at(0);
    for (std::size_t at = 1; at < operands.size(); ++at) {
        total = Combine(total, operands[at]);
    }
    return total;
}

template <std::size_t Position>
Extent operand(const Extents& operands) {
    return operands.at(Position);
}

inline Extent add_up(const Extents& operands) {
    return sum(operands);
}

inline Extent multiply(const Extents& operands) {
    return product(operands);
}

inline Extent subtract(const Extents& operands) {
    return operands.at(0) - operands.at(1);
}

inline Extent negate(const Extents& operands) {
    return operands.at(0) * -1;
}

inline Extent magnitude(const Extents& operands) {
    return maximum(operands.at(0), negate(operands));
}

inline Extent greater(const Extents& operands) {
    return is_less(operands.at(1), operands.at(0));
}

/// By a condition, which comes first.
inline Extent choose_between(const Extents& operands) {
    return select(operands.at(0), operands.at(1), operands.at(2));
}

/// Of floats. Only whole numbers are followed, so a remainder ends the rule.
inline Extent exact_quotient(const Extents& operands) {
    const Extent quotient = divide_down(operands.at(0), operands.at(1));
    return quotient * operands[1] == operands[0] ? quotient : throw Undetermined();
}

}  // namespace opscope::dialects
