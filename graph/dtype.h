#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace opscope {

/// An element type. The values are those of ONNX's TensorProto.DataType.
enum class DType : std::uint8_t {
    Unknown = 0,
    Float32,
    UInt8,
    Int8,
    UInt16,
    Int16,
    Int32,
    Int64,
    String,
    Bool,
    Float16,
    Float64,
    UInt32,
    UInt64,
    Complex64,
    Complex128,
    BFloat16,
    Float8E4M3FN,
    Float8E4M3FNUZ,
    Float8E5M2,
    Float8E5M2FNUZ,
    UInt4,
    Int4,
    Float4E2M1,
    Float8E8M0,
    UInt2,
    Int2,
};

/// NumPy's name for the type, such as "float32"; "?" for Unknown.
std::string_view dtype_name(DType dtype);
std::optional<DType> parse_dtype(std::string_view name);

/// Unknown for a code that ONNX does not define.
DType dtype_from_onnx(std::int64_t code);

/// Reads NumPy's kind and size, such as "f4" or "b1".
std::optional<DType> dtype_from_numpy_code(std::string_view code);
/// Empty for a type that NumPy lacks.
std::string_view numpy_code(DType dtype);

/// 0 for String and Unknown.
int dtype_bits(DType dtype);
/// Bytes for one element, rounded up.
std::size_t dtype_size(DType dtype);

bool is_float(DType dtype);
bool is_signed_integer(DType dtype);
bool is_unsigned_integer(DType dtype);
/// Signed or unsigned; not Bool.
bool is_integer(DType dtype);

/// The smallest type that holds both, by NumPy's rules for arrays.
DType promote(DType first, DType second);

float half_to_float(std::uint16_t bits);
/// Rounds to nearest, ties to even.
std::uint16_t double_to_half(double value);
float bfloat16_to_float(std::uint16_t bits);
std::uint16_t float_to_bfloat16(float value);

}  // namespace opscope
