#pragma once

#include <functional>
#include <limits>
#include <type_traits>

#include "exec/core/failure.h"
#include "exec/core/scalar_op.h"

// The binary ops that also fold: in reductions, running sums and scatters.
namespace opscope::exec {

struct Maximum {
    template <class T>
    T operator()(T a, T b) const {
        return ((a > b) | (a != a)) ? a : b;  // NOLINT(misc-redundant-expression): true for NaN
    }
};

struct Minimum {
    template <class T>
    T operator()(T a, T b) const {
        return ((a < b) | (a != a)) ? a : b;  // NOLINT(misc-redundant-expression): true for NaN
    }
};

/// What leaves any value unchanged under `Op`. Bools are uint8.
template <class Op, class T>
constexpr T identity_of() {
    using Limits = std::numeric_limits<T>;
    if constexpr (std::is_same_v<Op, Maximum>) {
        return Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
    } else if constexpr (std::is_same_v<Op, Minimum>) {
        return Limits::has_infinity ? Limits::infinity() : Limits::max();
    } else if constexpr (std::is_same_v<Op, std::bit_and<>>) {
        return static_cast<T>(sizeof(T) == 1 ? 1 : -1);
    } else {
        return std::is_same_v<Op, std::multiplies<>> ? 1 : 0;
    }
}

/// Calls `action` with the function object for Add, Mul, Max or Min.
template <class Action>
decltype(auto) with_fold(ScalarOp op, const Action& action) {
    switch (op) {
        case ScalarOp::Add: return action(std::plus<>());
        case ScalarOp::Mul: return action(std::multiplies<>());
        case ScalarOp::Max: return action(Maximum());
        case ScalarOp::Min: return action(Minimum());
        default: fail("'{}' cannot combine elements", info_of(op).name);
    }
}

/// The same for And, Or and Xor.
template <class Action>
decltype(auto) with_bitwise_fold(ScalarOp op, const Action& action) {
    switch (op) {
        case ScalarOp::And: return action(std::bit_and<>());
        case ScalarOp::Or: return action(std::bit_or<>());
        case ScalarOp::Xor: return action(std::bit_xor<>());
        default: fail("'{}' cannot combine elements", info_of(op).name);
    }
}

}  // namespace opscope::exec
