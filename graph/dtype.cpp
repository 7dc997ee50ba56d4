#include "graph/dtype.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace opscope {
namespace {

struct Facts {
    std::string_view name;
    std::string_view numpy;
    int bits;
    char kind;
};

constexpr std::array<Facts, 27> kFacts{{
    {"?", "", 0, '?'},
    {"float32", "f4", 32, 'f'},
    {"uint8", "u1", 8, 'u'},
    {"int8", "i1", 8, 'i'},
    {"uint16", "u2", 16, 'u'},
    {"int16", "i2", 16, 'i'},
    {"int32", "i4", 32, 'i'},
    {"int64", "i8", 64, 'i'},
    {"string", "", 0, 's'},
    {"bool", "b1", 8, 'b'},
    {"float16", "f2", 16, 'f'},
    {"float64", "f8", 64, 'f'},
    {"uint32", "u4", 32, 'u'},
    {"uint64", "u8", 64, 'u'},
    {"complex64", "c8", 64, 'c'},
    {"complex128", "c16", 128, 'c'},
    {"bfloat16", "", 16, 'f'},
    {"float8e4m3fn", "", 8, 'f'},
    {"float8e4m3fnuz", "", 8, 'f'},
    {"float8e5m2", "", 8, 'f'},
    {"float8e5m2fnuz", "", 8, 'f'},
    {"uint4", "", 4, 'u'},
    {"int4", "", 4, 'i'},
    {"float4e2m1", "", 4, 'f'},
    {"float8e8m0", "", 8, 'f'},
    {"uint2", "", 2, 'u'},
    {"int2", "", 2, 'i'},
}};

const Facts& facts(DType dtype) {
    return kFacts[static_cast<std::size_t>(dtype)];
}

std::optional<DType> find(std::string_view Facts::*field, std::string_view text) {
    const auto* found = std::ranges::find(kFacts, text, field);
    if (text.empty() || found == kFacts.end()) {
        return std::nullopt;
    }
    return static_cast<DType>(found - kFacts.begin());
}

/// The width of the narrowest float that NumPy lets stand for the type, or for its parts.
int float_bits(DType dtype) {
    const Facts& of = facts(dtype);
    if (of.kind == 'f') {
        return of.bits;
    }
    return of.kind == 'c' ? of.bits / 2 : std::min(64, 2 * of.bits);
}

}  // namespace

std::string_view dtype_name(DType dtype) {
    return facts(dtype).name;
}

std::optional<DType> parse_dtype(std::string_view name) {
    return find(&Facts::name, name);
}

DType dtype_from_onnx(std::int64_t code) {
    return code > 0 && code < std::ssize(kFacts) ? static_cast<DType>(code) : DType::Unknown;
}

std::optional<DType> dtype_from_numpy_code(std::string_view code) {
    return find(&Facts::numpy, code);
}

std::string_view numpy_code(DType dtype) {
    return facts(dtype).numpy;
}

int dtype_bits(DType dtype) {
    return facts(dtype).bits;
}

std::size_t dtype_size(DType dtype) {
    return static_cast<std::size_t>(dtype_bits(dtype) + 7) / 8;
}

bool is_float(DType dtype) {
    return facts(dtype).kind == 'f';
}

bool is_signed_integer(DType dtype) {
    return facts(dtype).kind == 'i';
}

bool is_unsigned_integer(DType dtype) {
    return facts(dtype).kind == 'u';
}

bool is_integer(DType dtype) {
    return is_signed_integer(dtype) || is_unsigned_integer(dtype);
}

DType promote(DType first, DType second) {
    if (first == second || second == DType::Bool) {
        return first;
    }
    if (first == DType::Bool) {
        return second;
    }
    if (dtype_bits(first) == 0 || dtype_bits(second) == 0) {
        return DType::Unknown;
    }
    if (is_integer(first) && is_integer(second)) {
        const DType wider = dtype_bits(first) >= dtype_bits(second) ? first : second;
        if (facts(first).kind == facts(second).kind) {
            return wider;
        }
        const DType with_sign = is_signed_integer(first) ? first : second;
        const int bits = dtype_bits(is_signed_integer(first) ? second : first);
        if (dtype_bits(with_sign) > bits) {
            return with_sign;
        }
        if (bits <= 16) {
            return bits <= 8 ? DType::Int16 : DType::Int32;
        }
        return bits == 32 ? DType::Int64 : DType::Float64;
    }
    const int bits = std::max(float_bits(first), float_bits(second));
    if (facts(first).kind == 'c' || facts(second).kind == 'c') {
        return bits == 64 ? DType::Complex128 : DType::Complex64;
    }
    if (bits == 64) {
        return DType::Float64;
    }
    const bool two_kinds_of_half = is_float(first) && is_float(second);
    return bits == 32 || two_kinds_of_half ? DType::Float32 : DType::Float16;
}

float half_to_float(std::uint16_t bits) {
    const std::uint32_t sign = static_cast<std::uint32_t>(bits & 0x8000U) << 16U;
    const std::uint32_t exponent = (bits >> 10U) & 0x1FU;
    const std::uint32_t mantissa = bits & 0x3FFU;
    if (exponent == 0) {
        return std::bit_cast<float>(sign | std::bit_cast<std::uint32_t>(static_cast<float>(mantissa) * 0x1p-24F));
    }
    return std::bit_cast<float>(sign | (exponent == 31 ? 255U : exponent + 112U) << 23U | mantissa << 13U);
}

std::uint16_t double_to_half(double value) {
    const unsigned sign = std::signbit(value) ? 0x8000U : 0U;
    const double size = std::fabs(value);
    if (std::isnan(value)) {
        return sign | 0x7E00U;
    }
    if (size >= 65520.0) {
        return sign | 0x7C00U;
    }
    // A mantissa that rounds up to 2048 carries into the exponent, which is the right answer.
    const int exponent = size < 0x1p-14 ? -14 : std::ilogb(size);
    const auto mantissa = static_cast<unsigned>(std::nearbyint(std::ldexp(size, 10 - exponent)));
    return sign | ((static_cast<unsigned>(exponent + 14) << 10U) + mantissa);
}

float bfloat16_to_float(std::uint16_t bits) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits) << 16U);
}

std::uint16_t float_to_bfloat16(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    return std::isnan(value) ? (bits >> 16U) | 0x40U : (bits + 0x7FFFU + ((bits >> 16U) & 1U)) >> 16U;
}

}  // namespace opscope
