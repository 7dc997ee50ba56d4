#pragma once

#include <cstdint>
#include <string_view>

namespace opscope::exec {

/// An operation on one element. Its arguments have one type, which is float32, float64, int64, uint64 or bool,
/// except for a Cast and for a Select's condition. scalar_op.cpp has a row for each, in this order.
enum class ScalarOp : std::uint8_t {
    Input,
    Constant,
    Position,  ///< the row-major position of the element, as int64
    Cast,
    Select,

    // A loop is its Carry values, Repeat, the body, an Assign for each Carry, and While.
    Carry,
    Repeat,
    Assign,
    While,

    Less,
    LessEqual,
    Equal,
    NotEqual,

    And,  ///< bitwise
    Or,
    Xor,
    Not,
    ShiftLeft,
    ShiftRight,

    Add,
    Sub,
    Mul,
    Div,  ///< integers round towards zero; dividing one by zero gives zero, as in NumPy
    FloorDiv,
    Mod,        ///< with the sign of the divisor
    Remainder,  ///< with the sign of the dividend
    Pow,
    Max,  ///< NaN if either is
    Min,
    Neg,
    Abs,

    // These leave integers as they are.
    Floor,
    Ceil,
    Trunc,
    RoundEven,
    RoundAway,

    // The rest take floats.
    Sqrt,
    Exp,
    Exp2,
    Expm1,
    Log,
    Log2,
    Log10,
    Log1p,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Atan2,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Erf,
    Erfc,

    // Special functions, with the arguments of SciPy's function of the same name.
    Erfcx,
    Erfinv,
    Erfcinv,
    Gamma,
    GammaLn,
    Digamma,
    Trigamma,
    NdtriExp,  ///< from here on there is no device form
    OwensT,
    Polygamma,
    GammaInc,
    GammaIncC,
    GammaIncInv,
    GammaIncCInv,
    BetaInc,
    BetaIncInv,
    Jv,
    Iv,
    Ive,
    Kve,
    Hyp2F1,
};

struct ScalarOpInfo {
    std::string_view name;  ///< for a function of C's library, its name there
    int arity = 0;
};

const ScalarOpInfo& info_of(ScalarOp op);

constexpr bool is_between(ScalarOp op, ScalarOp first, ScalarOp last) {
    return op >= first && op <= last;
}
constexpr bool is_comparison(ScalarOp op) {
    return is_between(op, ScalarOp::Less, ScalarOp::NotEqual);
}
constexpr bool is_bitwise(ScalarOp op) {
    return is_between(op, ScalarOp::And, ScalarOp::ShiftRight);
}
constexpr bool is_rounding(ScalarOp op) {
    return is_between(op, ScalarOp::Floor, ScalarOp::RoundAway);
}
constexpr bool needs_floats(ScalarOp op) {
    return op >= ScalarOp::Sqrt;
}
constexpr bool is_special(ScalarOp op) {
    return op >= ScalarOp::Erfcx;
}
constexpr bool has_device_form(ScalarOp op) {
    return op < ScalarOp::NdtriExp;
}

}  // namespace opscope::exec
