#include "graph/narrow_types.h"

#include <cmath>
#include <cstring>
#include <limits>

namespace opscope {
namespace {

/// A float of a sign, an exponent and a mantissa, with subnormal numbers.
double small_float(unsigned code, int bits, int mantissa_bits, int bias) {
    const unsigned sign = 1U << (bits - 1);
    const auto exponent = static_cast<int>((code & (sign - 1)) >> mantissa_bits);
    const double fraction = std::ldexp(code & ((1U << mantissa_bits) - 1), -mantissa_bits);
    const double magnitude = exponent == 0 ? std::ldexp(fraction, 1 - bias) : std::ldexp(1 + fraction, exponent - bias);
    return (code & sign) != 0 ? -magnitude : magnitude;
}

double number_of(DType dtype, unsigned code) {
    constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
    constexpr unsigned kNegativeZero = 0x80;
    const unsigned sign = is_signed_integer(dtype) ? 1U << (dtype_bits(dtype) - 1) : 0;
    switch (dtype) {
        case DType::Float8E4M3FN: return (code & 0x7FU) == 0x7F ? kNan : small_float(code, 8, 3, 7);
        case DType::Float8E4M3FNUZ: return code == kNegativeZero ? kNan : small_float(code, 8, 3, 8);
        case DType::Float8E5M2: return half_to_float(static_cast<std::uint16_t>(code << 8U));
        case DType::Float8E5M2FNUZ: return code == kNegativeZero ? kNan : small_float(code, 8, 2, 16);
        case DType::Float8E8M0: return code == 0xFF ? kNan : std::ldexp(1.0, static_cast<int>(code) - 127);
        case DType::Float4E2M1: return small_float(code, 4, 1, 1);
        default: return static_cast<double>(code ^ sign) - sign;
    }
}

/// `table` has an element of `kWidth` bytes for each code. A byte holds its first code in its lowest bits.
template <std::size_t kWidth>
Array looked_up(const Array& array, const Array& table) {
    const auto bits = static_cast<unsigned>(dtype_bits(array.dtype()));
    const auto count = static_cast<std::size_t>(array.size());
    const std::string_view packed = array.bytes().view;
    const std::string_view elements = table.bytes().view;
    std::string bytes(count * kWidth, '\0');
    for (std::size_t at = 0; at < count; ++at) {
        const unsigned byte = static_cast<unsigned char>(packed[at * bits / 8]);
        const unsigned code = (byte >> (at * bits % 8)) & ((1U << bits) - 1);
        std::memcpy(&bytes[at * kWidth], &elements[code * kWidth], kWidth);
    }
    return {table.dtype(), array.shape(), Bytes::own(std::move(bytes))};
}

}  // namespace

bool is_narrow(DType dtype) {
    return (is_integer(dtype) && dtype_bits(dtype) < 8) || (is_float(dtype) && dtype_bits(dtype) < 16);
}

Array widened(const Array& array) {
    if (!is_narrow(array.dtype()) || !array.has_data()) {
        return array;
    }
    std::vector<double> numbers(std::size_t{1} << dtype_bits(array.dtype()));
    for (unsigned code = 0; code < numbers.size(); ++code) {
        numbers[code] = number_of(array.dtype(), code);
    }
    if (is_float(array.dtype())) {
        return looked_up<2>(array, Array::of_reals(DType::BFloat16, {std::ssize(numbers)}, numbers));
    }
    return looked_up<1>(array, Array::of_reals(DType::Int8, {std::ssize(numbers)}, numbers));
}

}  // namespace opscope
