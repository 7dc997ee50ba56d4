#include <cmath>
#include <functional>
#include <limits>

#include "exec/core/tensor.h"
#include "exec/cpu/block_functions.h"
#include "exec/cpu/each_element.h"
#include "exec/cpu/simd.h"

namespace opscope::exec {
namespace {

template <class To, class From, class Op = std::identity>
BlockFunction converter(Op /*op*/ = {}) {
    return best_build<each_element<Op, To, From>>();
}

/// C++ leaves it undefined what a float that is out of range becomes. This gives the least integer, as x86-64 does.
template <class Signed, class From>
Signed truncated(From x) {
    if constexpr (std::is_floating_point_v<From>) {
        constexpr auto kLeast = static_cast<From>(std::numeric_limits<Signed>::min());
        x = std::abs(x) < -kLeast ? x : kLeast;
    }
    return static_cast<Signed>(x);
}

/// By way of a signed integer, so that what is out of range wraps as it does in NumPy.
template <class To, class Signed, class From>
BlockFunction to_integer() {
    return converter<To, From>([](From x) { return truncated<Signed>(x); });
}

template <class From>
BlockFunction to_unsigned_64() {
    return converter<std::uint64_t, From>([](From x) {
        const bool upper_half = std::is_floating_point_v<From> && x >= 0x1p63 && x < 0x1p64;
        return upper_half ? static_cast<std::uint64_t>(x) : static_cast<std::uint64_t>(truncated<std::int64_t>(x));
    });
}

template <class From>
BlockFunction from_arithmetic(DType to) {
    using Half = std::uint16_t;
    const auto to_half = [](From x) { return double_to_half(static_cast<double>(x)); };
    const auto to_bfloat = [](From x) { return float_to_bfloat16(static_cast<float>(x)); };
    switch (to) {
        case DType::Bool: return converter<std::uint8_t, From>([](From x) { return x != 0; });
        case DType::Int8:
        case DType::UInt8: return to_integer<std::uint8_t, std::int32_t, From>();
        case DType::Int16:
        case DType::UInt16: return to_integer<std::uint16_t, std::int32_t, From>();
        case DType::Int32: return to_integer<std::int32_t, std::int32_t, From>();
        case DType::UInt32: return to_integer<std::uint32_t, std::int64_t, From>();
        case DType::Int64: return to_integer<std::int64_t, std::int64_t, From>();
        case DType::UInt64: return to_unsigned_64<From>();
        case DType::Float16: return each_element<decltype(to_half), Half, From>;
        case DType::BFloat16: return each_element<decltype(to_bfloat), Half, From>;
        case DType::Float32: return converter<float, From>();
        default: return converter<double, From>();
    }
}

}  // namespace

BlockFunction cast_to_float32(DType from) {
    switch (from) {
        case DType::Int8: return converter<float, std::int8_t>();
        case DType::UInt8: return converter<float, std::uint8_t>();
        case DType::Int32: return converter<float, std::int32_t>();
        default: return nullptr;
    }
}

BlockFunction cast_function(DType from, DType to) {
    const auto from_half = [](std::uint16_t bits) { return half_to_float(bits); };
    const auto from_bfloat = [](std::uint16_t bits) { return bfloat16_to_float(bits); };
    switch (from) {
        case DType::Int8: return converter<std::int64_t, std::int8_t>();
        case DType::UInt8: return converter<std::int64_t, std::uint8_t>();
        case DType::Int16: return converter<std::int64_t, std::int16_t>();
        case DType::UInt16: return converter<std::int64_t, std::uint16_t>();
        case DType::Int32: return converter<std::int64_t, std::int32_t>();
        case DType::UInt32: return converter<std::int64_t, std::uint32_t>();
        case DType::Float16: return each_element<decltype(from_half), float, std::uint16_t>;
        case DType::BFloat16: return each_element<decltype(from_bfloat), float, std::uint16_t>;
        case DType::Bool: return from_arithmetic<std::uint8_t>(to);
        default: return with_number_type(from, [to]<class T>(T) { return from_arithmetic<T>(to); });
    }
}

}  // namespace opscope::exec
