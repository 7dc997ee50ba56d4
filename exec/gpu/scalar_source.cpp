#include <algorithm>
#include <bit>

#include "base/text.h"
#include "exec/core/failure.h"
#include "exec/gpu/kernel_source.h"

namespace opscope::exec {
namespace {

// In the helpers, $T is the type and $F the suffix of its literals.

constexpr std::string_view kFloatDivision = R"(
FUNCTION $T mod_$T($T a, $T b) { $T r = fmod(a, b); return r != 0 && (r < 0) != (b < 0) ? r + b : r; }
FUNCTION $T floor_div_$T($T a, $T b) {
    $T r = fmod(a, b);
    return b == 0 ? a / b : round((a - r) / b - (r != 0 && (r < 0) != (b < 0) ? 1 : 0));
}
)";

constexpr std::string_view kIntegerFunctions = R"(
FUNCTION $T div_$T($T a, $T b) { return b == 0 ? 0 : b < 0 && b + 1 == 0 ? ($T)(0 - (u64)a) : a / b; }
FUNCTION $T fmod_$T($T a, $T b) { return b == 0 || (b < 0 && b + 1 == 0) ? 0 : a % b; }
FUNCTION $T mod_$T($T a, $T b) { $T r = fmod_$T(a, b); return r != 0 && (r < 0) != (b < 0) ? r + b : r; }
FUNCTION $T floor_div_$T($T a, $T b) { $T r = fmod_$T(a, b); return div_$T(a, b) - (r != 0 && (r < 0) != (b < 0)); }
FUNCTION $T pow_$T($T a, $T b) {
    if (b < 0) return a == 1 || a + 1 == 0 ? (b % 2 == 0 ? 1 : a) : 0;
    u64 result = 1;
    for (u64 base = a; b != 0; b /= 2, base *= base) result *= b % 2 == 0 ? 1 : base;
    return result;
}
)";

// Recurrence up to 10, then the asymptotic series (DLMF 5.11.2 and 5.15.8); reflection below zero.
constexpr std::string_view kPolygammas = R"(
FUNCTION $T digamma_$T($T x) {
    const $T pi = 3.14159265358979323846$F;
    if (x <= 0 && x == floor(x)) return x == 0 ? -1 / x : sqrt(x);
    $T sum = x < 0 ? -pi / tan(pi * (x - round(x))) : 0;
    for (x = x < 0 ? 1 - x : x; x < 10; x += 1) sum -= 1 / x;
    $T s = 1 / (x * x);
    return sum + log(x) - 0.5$F / x - s * (1.0$F / 12 - s * (1.0$F / 120 - s * (1.0$F / 252 - s * (1.0$F / 240
        - s * (1.0$F / 132 - s * (691.0$F / 32760 - s / 12))))));
}
FUNCTION $T trigamma_$T($T x) {
    const $T pi = 3.14159265358979323846$F;
    $T sine = x <= 0 ? sin(pi * (x - round(x))) : 0, sum = 0;
    bool reflected = x <= 0;
    for (x = reflected ? 1 - x : x; x < 10; x += 1) sum += 1 / (x * x);
    $T s = 1 / (x * x);
    sum += s / 2 + (1 + s * (1.0$F / 6 - s * (1.0$F / 30 - s * (1.0$F / 42 - s * (1.0$F / 30 - s * (5.0$F / 66
        - s * (691.0$F / 2730 - s * 7 / 6))))))) / x;
    return reflected ? pi * pi / (sine * sine) - sum : sum;
}
)";

// A continued fraction (DLMF 7.9.1) for large arguments, and Newton's method for the inverses.
constexpr std::string_view kErrorFunctions = R"(
FUNCTION $T erfcx_$T($T x) {
    if (!(x > 6)) return exp(x * x) * erfc(x);
    $T fraction = x;
    for (i32 k = 20; k > 0; --k) fraction = x + 0.5$F * k / fraction;
    return 0.56418958354775628695$F / fraction;
}
FUNCTION $T erf_root_$T($T y, $T tail) {
    const $T slope = 0.88622692545275801365$F;
    if (!(tail > 0)) return tail == 0 ? 1 / fabs(tail) : sqrt(tail);
    $T x = tail < 0.5$F ? sqrt(-log(tail)) : slope * y;
    for (i32 k = 0; k < 6; ++k) {
        $T scaled = erfcx_$T(x);
        x += slope * (tail < 0.5$F ? (log(scaled) - x * x - log(tail)) * scaled : (y - erf(x)) * exp(x * x));
    }
    return x;
}
FUNCTION $T erfinv_$T($T y) { return copysign(erf_root_$T(fabs(y), 1 - fabs(y)), y); }
FUNCTION $T erfcinv_$T($T p) { return copysign(erf_root_$T(fabs(1 - p), p > 1 ? 2 - p : p), 1 - p); }
)";

/// Empty for an op that is not written as an operator.
std::string_view operator_form(ScalarOp op, DType dtype) {
    const bool real = is_float(dtype);
    switch (op) {
        case ScalarOp::Less: return "{0} < {1}";
        case ScalarOp::LessEqual: return "{0} <= {1}";
        case ScalarOp::Equal: return "{0} == {1}";
        case ScalarOp::NotEqual: return "{0} != {1}";
        case ScalarOp::And: return "{0} & {1}";
        case ScalarOp::Or: return "{0} | {1}";
        case ScalarOp::Xor: return "{0} ^ {1}";
        case ScalarOp::Not: return dtype == DType::Bool ? "!{0}" : "~{0}";
        case ScalarOp::ShiftLeft: return "(u64){1} < 64 ? (u64){0} << {1} : 0";
        case ScalarOp::ShiftRight: return "(u64){1} < 64 ? {0} >> {1} : {0} >> 63 >> 1";
        // Signed overflow is undefined, so integers go through u64.
        case ScalarOp::Add: return real ? "{0} + {1}" : "(u64){0} + (u64){1}";
        case ScalarOp::Sub: return real ? "{0} - {1}" : "(u64){0} - (u64){1}";
        case ScalarOp::Mul: return real ? "{0} * {1}" : "(u64){0} * (u64){1}";
        case ScalarOp::Neg: return real ? "-{0}" : "0 - (u64){0}";
        case ScalarOp::Div: return real ? "{0} / {1}" : "";
        case ScalarOp::Abs: return real ? "fabs({0})" : "{0} < 0 ? 0 - (u64){0} : (u64){0}";
        case ScalarOp::Max: return "{0} > {1} || {0} != {0} ? {0} : {1}";
        case ScalarOp::Min: return "{0} < {1} || {0} != {0} ? {0} : {1}";
        default: return "";
    }
}

/// Empty for a function that both languages have.
std::string_view helper_for(ScalarOp op, DType dtype) {
    if (!is_float(dtype)) {
        return kIntegerFunctions;
    }
    if (op == ScalarOp::Mod || op == ScalarOp::FloorDiv) {
        return kFloatDivision;
    }
    if (is_between(op, ScalarOp::Erfcx, ScalarOp::Erfcinv)) {
        return kErrorFunctions;
    }
    return op == ScalarOp::Digamma || op == ScalarOp::Trigamma ? kPolygammas : "";
}

/// Both languages leave a float that is out of range undefined, and cards saturate. This does as exec/cpu/casts.cpp:
/// the least int32 or int64, which a narrower type then wraps.
std::string truncation(DType to, const std::string& value) {
    const bool through_int32 = dtype_size(to) < 4 || to == DType::Int32;
    const std::string whole =
        through_int32 ? fmt::format("(fabs({0}) < 2147483648.0f ? (i32){0} : (i32)0x80000000u)", value)
                      : fmt::format("(fabs({0}) < 9223372036854775808.0f ? (i64){0} : (i64)((u64)1 << 63))", value);
    if (to == DType::UInt64) {
        return fmt::format("{0} >= 0 && {0} < 18446744073709551616.0f ? (u64){0} : (u64){1}", value, whole);
    }
    return fmt::format("({}){}", device_type(to), whole);
}

std::string cast_expression(DType from, DType to, const std::string& value) {
    if (from == DType::Float16 || from == DType::BFloat16) {
        return (from == DType::Float16 ? "from_half(" : "from_bfloat(") + value + ")";
    }
    if (to == DType::Float16 || to == DType::BFloat16) {
        return (to == DType::Float16 ? "to_half((float)" : "to_bfloat((float)") + value + ")";
    }
    if (to == DType::Bool) {
        return value + " != 0";
    }
    if (is_float(from) && is_integer(to)) {
        return truncation(to, value);
    }
    return fmt::format("({}){}", device_type(to), value);
}

std::string statement(const ScalarProgram& program, std::uint32_t id, std::string& helpers) {
    const Instruction& instruction = program.instructions[id];
    std::vector<std::string> v;
    for (int at = 0; at < info_of(instruction.op).arity; ++at) {
        v.push_back("v" + std::to_string(instruction.arguments[at]));
    }
    const DType operand = program.instructions[instruction.arguments[0]].dtype;
    const auto define = [&](const std::string& value) {
        return fmt::format("{} v{} = {};", device_type(instruction.dtype), id, value);
    };
    switch (instruction.op) {
        case ScalarOp::Constant: return define(constant_expression(instruction.dtype, instruction.bits));
        case ScalarOp::Position: return define("position");
        case ScalarOp::Cast: return define(cast_expression(operand, instruction.dtype, v[0]));
        case ScalarOp::Select: return define(v[0] + " ? " + v[1] + " : " + v[2]);
        case ScalarOp::Carry: return define(v[0]);
        case ScalarOp::Repeat: return "do {";
        case ScalarOp::Assign: return v[0] + " = " + v[1] + ";";
        case ScalarOp::While: return "} while (" + v[0] + ");";
        default: return define(scalar_expression(instruction.op, operand, v, helpers));
    }
}

}  // namespace

std::string_view common_source() {
    return R"(
#define EACH(type, i, count) for (type i = (type)(GROUP * 256 + ITEM); i < (count); i += (type)(GROUPS * 256))
#define ARRAY(type, name) GLOBAL type* name, i64 name##_offset
// An array that the kernel's stores cannot change, so that its loads need not wait for them.
#define UNCHANGING(type, name) GLOBAL const type* __restrict__ name, i64 name##_offset
#define UNROLLED _Pragma("unroll")
FUNCTION float from_bfloat(u16 h) { return bits_to_float((u32)h << 16); }
FUNCTION u16 to_bfloat(float x) {
    u32 bits = float_to_bits(x);
    return x != x ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}
)";
}

std::string_view device_type(DType dtype) {
    constexpr std::array<std::string_view, 4> kSigned{"i8", "i16", "i32", "i64"};
    constexpr std::array<std::string_view, 4> kUnsigned{"u8", "u16", "u32", "u64"};
    if (dtype == DType::Float32 || dtype == DType::Float64) {
        return dtype == DType::Float32 ? "float" : "double";
    }
    return (is_signed_integer(dtype) ? kSigned : kUnsigned)[std::countr_zero(dtype_size(dtype))];
}

std::string counting_types(bool wide) {
    return wide ? "typedef u64 count; typedef i64 delta;\n" : "typedef u32 count; typedef i32 delta;\n";
}

std::string substitute(std::string_view text,
                       std::initializer_list<std::pair<std::string_view, std::string_view>> words) {
    std::string result(text);
    for (const auto& [name, word] : words) {
        result = replace_all(result, "$" + std::string(name), word);
    }
    return result;
}

std::string constant_expression(DType dtype, std::uint64_t bits) {
    if (dtype == DType::Float32 || dtype == DType::Float64) {
        return fmt::format("bits_to_{}({:#x}u)", device_type(dtype), bits);
    }
    return fmt::format("({}){:#x}u", device_type(dtype), bits);
}

std::string scalar_expression(ScalarOp op, DType dtype, const std::vector<std::string>& arguments,
                              std::string& helpers) {
    if (const std::string_view form = operator_form(op, dtype); !form.empty()) {
        return "(" + fmt::format(fmt::runtime(form), arguments[0], arguments.back()) + ")";
    }
    const std::string_view type = device_type(dtype);
    const std::string helper =
        substitute(helper_for(op, dtype), {{"T", type}, {"F", dtype == DType::Float32 ? "f" : ""}});
    helpers += contains(helpers, helper) ? "" : helper;
    return fmt::format("{}{}{}({})", info_of(op).name, helper.empty() ? "" : "_", helper.empty() ? "" : type,
                       join(arguments, ", "));
}

std::string scalar_function(const ScalarProgram& program) {
    std::string helpers;
    std::string text = "FUNCTION void apply(";
    for (std::uint32_t id = 0; id < program.inputs; ++id) {
        text += fmt::format("{} v{}, ", device_type(program.input_type(id)), id);
    }
    text += "i64 position";
    for (std::size_t at = 0; at < program.outputs.size(); ++at) {
        text += fmt::format(", {}* result{}", device_type(program.output_type(at)), at);
    }
    text += ") {\n";
    for (std::uint32_t id = program.inputs; id < program.instructions.size(); ++id) {
        text += "    " + statement(program, id, helpers) + "\n";
    }
    for (std::size_t at = 0; at < program.outputs.size(); ++at) {
        text += fmt::format("    *result{} = v{};\n", at, program.outputs[at]);
    }
    return helpers + text + "}\n";
}

}  // namespace opscope::exec
