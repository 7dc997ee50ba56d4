#include <cmath>

#include "exec/core/tensor.h"
#include "exec/cpu/block_functions.h"
#include "exec/cpu/each_element.h"
#include "exec/cpu/operators.h"
#include "exec/cpu/simd.h"

namespace opscope::exec {
namespace {

using Bool = std::uint8_t;

template <class Op, class Result, class... Arguments>
BlockFunction vectorised(Op /*op*/ = {}) {
    return best_build<each_element<Op, Result, Arguments...>>();
}

template <class T, class Op>
BlockFunction unary(Op op) {
    return vectorised<Op, T, T>(op);
}

template <class T, class Op>
BlockFunction binary(Op op) {
    return vectorised<Op, T, T, T>(op);
}

/// For ops that no instruction set speeds up.
template <class T, class Op>
BlockFunction slow_binary(Op /*op*/) {
    return each_element<Op, T, T, T>;
}

template <class Op, class T, bool kFirstIsSingle>
void with_single(void* const* table, const std::uint32_t* operands, std::int64_t count) {
    auto* result = static_cast<T*>(table[operands[0]]);
    const T single = *static_cast<const T*>(table[operands[kFirstIsSingle ? 1 : 2]]);
    const auto* block = static_cast<const T*>(table[operands[kFirstIsSingle ? 2 : 1]]);
#pragma omp simd
    for (std::int64_t at = 0; at < count; ++at) {
        result[at] = kFirstIsSingle ? Op()(single, block[at]) : Op()(block[at], single);
    }
}

template <class T, bool kFirstIsSingle>
BlockFunction single_function(ScalarOp op) {
    switch (op) {
        case ScalarOp::Add: return best_build<with_single<std::plus<>, T, kFirstIsSingle>>();
        case ScalarOp::Sub: return best_build<with_single<std::minus<>, T, kFirstIsSingle>>();
        case ScalarOp::Mul: return best_build<with_single<std::multiplies<>, T, kFirstIsSingle>>();
        case ScalarOp::Div: return best_build<with_single<std::divides<>, T, kFirstIsSingle>>();
        default: return nullptr;
    }
}

template <class T>
T quotient(T a, T b) {
    if (b == 0) {
        return 0;
    }
    return std::is_signed_v<T> && b == T(-1) ? T(0) - a : a / b;  // the lowest integer over -1 would trap
}

template <class T>
T remainder_of(T a, T b) {
    if constexpr (std::is_floating_point_v<T>) {
        return std::fmod(a, b);
    } else {
        return b == 0 || (std::is_signed_v<T> && b == T(-1)) ? 0 : a % b;
    }
}

/// Whether division towards zero went past the floor.
template <class T>
bool overshoots(T rest, T b) {
    return rest != 0 && std::less<>()(rest, T(0)) != std::less<>()(b, T(0));
}

template <class T>
T modulo(T a, T b) {
    const T rest = remainder_of(a, b);
    return overshoots(rest, b) ? rest + b : rest;
}

template <class T>
T floor_divide(T a, T b) {
    const T rest = remainder_of(a, b);
    const T correction = overshoots(rest, b) ? 1 : 0;
    if constexpr (std::is_floating_point_v<T>) {
        return b == 0 ? a / b : std::round((a - rest) / b - correction);  // floor(a / b) can be off by one
    } else {
        return quotient(a, b) - correction;
    }
}

template <class T>
T integer_power(T base, T exponent) {
    if (std::less<>()(exponent, T(0))) {
        if (base != 1 && base != T(-1)) {
            return 0;
        }
        return exponent % 2 == 0 ? 1 : base;
    }
    T result = 1;
    for (; exponent != 0; exponent /= 2, base *= base) {
        result *= exponent % 2 == 0 ? 1 : base;
    }
    return result;
}

template <class T>
BlockFunction float_function(ScalarOp op, DType dtype) {
    switch (op) {
        case ScalarOp::Div: return binary<T>(std::divides<>());
        case ScalarOp::Abs: return unary<T>([](T x) { return std::abs(x); });
        case ScalarOp::Floor: return unary<T>([](T x) { return std::floor(x); });
        case ScalarOp::Ceil: return unary<T>([](T x) { return std::ceil(x); });
        case ScalarOp::Trunc: return unary<T>([](T x) { return std::trunc(x); });
        case ScalarOp::RoundEven: return unary<T>([](T x) { return std::nearbyint(x); });
        case ScalarOp::RoundAway: return unary<T>([](T x) { return std::round(x); });
        case ScalarOp::Sqrt: return unary<T>([](T x) { return std::sqrt(x); });
        default: return is_special(op) ? special_function(op, dtype) : math_function(op, dtype);
    }
}

template <class T>
BlockFunction integer_function(ScalarOp op) {
    using Bits = std::uint64_t;
    switch (op) {
        case ScalarOp::Div: return slow_binary<T>([](T a, T b) { return quotient(a, b); });
        case ScalarOp::Pow: return slow_binary<T>([](T a, T b) { return integer_power(a, b); });
        case ScalarOp::Abs: return unary<T>([](T x) { return std::less<>()(x, T(0)) ? T(0) - x : x; });
        case ScalarOp::Not: return unary<Bits>(std::bit_not<>());
        case ScalarOp::ShiftLeft: return slow_binary<Bits>([](Bits a, Bits b) { return b < 64 ? a << b : 0; });
        case ScalarOp::ShiftRight:
            return slow_binary<T>([](T a, T b) { return static_cast<Bits>(b) < 64 ? a >> b : a >> 63 >> 1; });
        default: return with_bitwise_fold(op, [](auto fold) { return binary<Bits>(fold); });
    }
}

template <class T>
BlockFunction number_function(ScalarOp op, DType dtype) {
    switch (op) {
        case ScalarOp::Less: return vectorised<std::less<>, Bool, T, T>();
        case ScalarOp::LessEqual: return vectorised<std::less_equal<>, Bool, T, T>();
        case ScalarOp::Equal: return vectorised<std::equal_to<>, Bool, T, T>();
        case ScalarOp::NotEqual: return vectorised<std::not_equal_to<>, Bool, T, T>();
        case ScalarOp::Add:
        case ScalarOp::Mul:
        case ScalarOp::Max:
        case ScalarOp::Min: return with_fold(op, [](auto fold) { return binary<T>(fold); });
        case ScalarOp::Sub: return binary<T>(std::minus<>());
        case ScalarOp::Neg: return unary<T>(std::negate<>());
        case ScalarOp::FloorDiv: return slow_binary<T>([](T a, T b) { return floor_divide(a, b); });
        case ScalarOp::Mod: return slow_binary<T>([](T a, T b) { return modulo(a, b); });
        case ScalarOp::Remainder: return slow_binary<T>([](T a, T b) { return remainder_of(a, b); });
        default: break;
    }
    if constexpr (std::is_floating_point_v<T>) {
        return float_function<T>(op, dtype);
    } else {
        return integer_function<T>(op);
    }
}

}  // namespace

BlockFunction arithmetic_function(ScalarOp op, DType dtype, Single single) {
    if (single != Single::Neither) {
        return !is_float(dtype) ? nullptr : with_float_type(dtype, [&]<class T>(T) {
            return single == Single::First ? single_function<T, true>(op) : single_function<T, false>(op);
        });
    }
    if (op == ScalarOp::Select) {
        return with_item_type(static_cast<std::int64_t>(dtype_size(dtype)), []<class T>(T) {
            const auto choose = [](Bool condition, T a, T b) { return condition != 0 ? a : b; };
            return vectorised<decltype(choose), T, Bool, T, T>();
        });
    }
    if (dtype == DType::Bool) {
        return op == ScalarOp::Not ? unary<Bool>(std::logical_not<>())
                                   : with_bitwise_fold(op, [](auto fold) { return binary<Bool>(fold); });
    }
    return with_number_type(dtype, [&]<class T>(T) { return number_function<T>(op, dtype); });
}

}  // namespace opscope::exec
