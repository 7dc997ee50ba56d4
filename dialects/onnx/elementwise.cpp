// Arithmetic, logic, activations, casts and quantisation.
#include "base/text.h"
#include "dialects/onnx/ops.h"
#include "dialects/shapes/arithmetic.h"

namespace opscope::dialects::onnx {
namespace {

void broadcasts(Inference& at) {
    constexpr int kFirstWithNumPyRules = 7;
    const bool is_legacy = at.node.domain.empty() && at.node.opset > 0 && at.node.opset < kFirstWithNumPyRules;
    at.set(is_legacy ? at.shape(0) : broadcast_inputs(at));
}

/// The other inputs broadcast to the first.
void broadcasts_to_first(Inference& at) {
    infer_same_shape(at);
    if (at.node.opset >= 7 || !at.node.domain.empty()) {
        broadcast_inputs(at);
    }
}

/// Narrower types would wrap around or round.
bool computes_exactly(const Inference& at) {
    const DType dtype = at.results[0].dtype;
    return dtype == DType::Bool || (dtype_bits(dtype) >= 32 && !is_unsigned_integer(dtype));
}

template <Extent (*Compute)(const Extents&)>
void arithmetic(Inference& at) {
    broadcasts(at);
    if (computes_exactly(at)) {
        map_contents(at, Compute);
    }
}

Extent is_at_most(const Extent& left, const Extent& right) {
    return 1 - is_less(right, left);
}

Extent is_at_least(const Extent& left, const Extent& right) {
    return 1 - is_less(left, right);
}

Extent inverted(const Extents& operands) {
    return 1 - operands.at(0);
}

Extent quotient_toward_zero(const Extent& dividend, const Extent& divisor) {
    const Extent signs_differ = is_less(dividend * divisor, 0);
    return select(signs_differ, divide_down(dividend * -1, divisor) * -1, divide_down(dividend, divisor));
}

template <Extent (*Quotient)(const Extent&, const Extent&)>
Extent remainder(const Extent& dividend, const Extent& divisor) {
    const Extent rest = dividend - Quotient(dividend, divisor) * divisor;
    return dividend.is_nonnegative() && divisor.is_nonnegative() ? rest.as_size() : rest;
}

void divide(Inference& at) {
    if (is_float(at.fact(0).dtype)) {
        arithmetic<exact_quotient>(at);
    } else {
        arithmetic<fold<quotient_toward_zero>>(at);
    }
}

void modulo(Inference& at) {
    if (at.attributes.flag("fmod")) {
        arithmetic<fold<remainder<quotient_toward_zero>>>(at);
    } else {
        arithmetic<fold<remainder<divide_down>>>(at);
    }
}

void cast(Inference& at) {
    if (const std::string name = to_lower(at.attributes.peek_text("to")); !name.empty()) {  // before opset 6
        const std::string in_numpy = replace_all(name == "float" ? "float32" : name, "double", "float64");
        at.set_dtype(parse_dtype(in_numpy).value_or(DType::Unknown));
    } else {
        set_dtype_from(at, "to", at.results[0].dtype);
    }
    infer_same_shape(at);
    cast_contents(at, at.results[0].dtype);
}

void bit_cast(Inference& at) {
    set_dtype_from(at, "to", DType::Unknown);
    infer_same_shape(at);
}

void quantize(Inference& at) {
    if (!at.has(2)) {
        set_dtype_from(at, "output_dtype", DType::UInt8);
    }
    infer_same_shape(at);
}

void dequantize(Inference& at) {
    if (at.results[0].dtype == DType::Unknown) {
        set_dtype_from(at, "output_dtype", at.fact(1).dtype);
    }
    infer_same_shape(at);
}

void quantize_by_range(Inference& at) {
    at.set({}, 1);
    at.set({}, 2);
    infer_same_shape(at);
}

/// Each operand is followed by its scale and its zero point.
void quantized_pair(Inference& at) {
    at.set(at.broadcast(at.shape(0), at.shape(3)));
}

void quantized_where(Inference& at) {
    at.set(at.broadcast(at.shape(0), at.broadcast(at.shape(1), at.shape(4))));
}

void split_gelu(Inference& at) {
    at.set(joined(part_of(at.shape(0), 0, -1), {divide_down(at.size(0, -1), 2)}));
}

void add_arithmetic(OpTable& all) {
    constexpr OpKind kKind = OpKind::Elementwise;
    all.add("Add Sum", {kKind, arithmetic<add_up>, Trait::Commutes});
    all.add("Mul", {kKind, arithmetic<multiply>, Trait::Commutes});
    all.add("Max Or", {kKind, arithmetic<fold<maximum>>, Trait::Commutes});
    all.add("Min And", {kKind, arithmetic<fold<minimum>>, Trait::Commutes});
    all.add("Equal", {kKind, arithmetic<fold<is_equal>>, Trait::Commutes});
    all.add("Xor Mean BitwiseAnd BitwiseOr BitwiseXor", {kKind, broadcasts, Trait::Commutes});
    all.add("Sub", {kKind, arithmetic<subtract>});
    all.add("Div", {kKind, divide});
    all.add("Mod", {kKind, modulo});
    all.add("Less", {kKind, arithmetic<fold<is_less>>});
    all.add("Greater", {kKind, arithmetic<greater>});
    all.add("LessOrEqual", {kKind, arithmetic<fold<is_at_most>>});
    all.add("GreaterOrEqual", {kKind, arithmetic<fold<is_at_least>>});
    all.add("Where", {kKind, arithmetic<choose_between>});
    all.add("Abs", {kKind, arithmetic<magnitude>});
    all.add("Neg", {kKind, arithmetic<negate>});
    all.add("Not", {kKind, arithmetic<inverted>});
    all.add("Floor Ceil Round", {kKind, arithmetic<operand<0>>});
    all.add("Pow BitShift StringConcat GeGLU SwiGLU", {kKind, broadcasts});
    all.add("PRelu com.microsoft.BiasGelu com.microsoft.FastGelu com.microsoft.BiasAdd", {kKind, broadcasts_to_first});
    all.amend("Add", [](OpDefinition& op) { op.infix.words = "plus"; });
    all.amend("Sub", [](OpDefinition& op) { op.infix.words = "minus"; });
    all.amend("Mul", [](OpDefinition& op) { op.infix.words = "times"; });
    all.amend("Pow", [](OpDefinition& op) { op.infix.words = "to the power of"; });
}

}  // namespace

void add_elementwise(OpTable& all) {
    constexpr OpKind kKind = OpKind::Elementwise;
    add_arithmetic(all);
    all.add(
        "Acos Acosh Affine Asin Asinh Atan Atanh BitwiseNot Celu Clip Cos Cosh Elu Erf Exp Expm1 Gelu HardSigmoid "
        "HardSwish IsInf IsNaN LeakyRelu Log Log1p Mish ParametricSoftplus Reciprocal RegexFullMatch Relu ScaledTanh "
        "Selu Shrink Sigmoid Sign Sin Sinh Softplus Softsign Sqrt Swish Tan Tanh ThresholdedRelu com.microsoft.Gelu "
        "com.microsoft.QuickGelu com.microsoft.QLinearSigmoid com.microsoft.QLinearLeakyRelu",
        {kKind, infer_same_shape});
    all.amend("Abs Ceil Clip Floor Max Min Neg Relu Round Sign Where",
              [](OpDefinition& op) { op.traits.add(Trait::Exact); });
    all.add("Cast CastLike", {kKind, cast, Trait::Casts});
    all.add("BitCast", {kKind, bit_cast});
    all.add("QuantizeLinear com.microsoft.QuantizeLinear", {kKind, quantize, {Trait::AxisOfInput, Trait::Quantizes}});
    all.add("DequantizeLinear com.microsoft.DequantizeLinear",
            {kKind, dequantize, {Trait::AxisOfInput, Trait::Dequantizes}});
    all.add("DynamicQuantizeLinear", {kKind, quantize_by_range, Trait::Quantizes});
    all.add("com.microsoft.QLinearAdd com.microsoft.QLinearMul", {kKind, quantized_pair});
    all.add("com.microsoft.QLinearWhere", {kKind, quantized_where});
    all.add("com.microsoft.BiasSplitGelu", {kKind, split_gelu});
}

}  // namespace opscope::dialects::onnx
