// Elementwise arithmetic, logic and casts.
#include "exec/onnx/common.h"
#include "exec/onnx/families.h"

namespace opscope::exec::onnx {
namespace {

using Op = ScalarOp;
using Named = std::pair<std::string_view, ScalarOp>;

constexpr Named kUnary[] = {
    {"Abs", Op::Abs},     {"Neg", Op::Neg},     {"Floor", Op::Floor},        {"Ceil", Op::Ceil}, {"Sqrt", Op::Sqrt},
    {"Exp", Op::Exp},     {"Log", Op::Log},     {"Round", Op::RoundEven},    {"Sin", Op::Sin},   {"Cos", Op::Cos},
    {"Tan", Op::Tan},     {"Asin", Op::Asin},   {"Acos", Op::Acos},          {"Atan", Op::Atan}, {"Sinh", Op::Sinh},
    {"Cosh", Op::Cosh},   {"Asinh", Op::Asinh}, {"Not BitwiseNot", Op::Not}, {"Erf", Op::Erf},   {"Acosh", Op::Acosh},
    {"Atanh", Op::Atanh},
};

constexpr Named kBinary[] = {
    {"Add", Op::Add},
    {"Sub", Op::Sub},
    {"Mul", Op::Mul},
    {"Div", Op::Div},
    {"Equal", Op::Equal},
    {"Less", Op::Less},
    {"And BitwiseAnd", Op::And},
    {"Or BitwiseOr", Op::Or},
    {"Xor BitwiseXor", Op::Xor},
    {"LessOrEqual", Op::LessEqual},
};

/// Before opset 7, an attribute tells at which axis of the first operand the second begins.
Slots operands(const Lowering& n) {
    const bool placed = n.attributes.flag("broadcast") && n.attributes.has("axis");
    return {n.in(0), placed ? align(n.b, n.in(1), n.in(0), n.attributes.integer("axis", 0)) : n.in(1)};
}

Slot power(const Lowering& n) {
    const Array* known = n.b.constant_of(n.in(1));
    const double exponent = known != nullptr && known->is_numeric() && known->size() == 1 ? known->real_at(0) : 0;
    return map_wide(n.b, operands(n), [exponent](const Scalars& v) {
        if (exponent == 2 || exponent == 3) {
            return exponent == 2 ? v[0] * v[0] : v[0] * v[0] * v[0];
        }
        const bool adapts = !is_float(v[1].dtype());
        return compute(Op::Pow, {v[0], adapts ? v[1].to(v[0].dtype()) : v[1]});
    });
}

Slot combine_all(const Lowering& n, ScalarOp op, bool average = false) {
    n.in(0);
    return map_wide(n.b, n.inputs, [&](const Scalars& v) {
        Scalar result = v[0];
        for (std::size_t at = 1; at < v.size(); ++at) {
            result = compute(op, {result, v[at]});
        }
        return average ? result / result.like(static_cast<double>(v.size())) : result;
    });
}

Slot clip(const Lowering& n) {
    const auto bound = [&](std::string_view name, std::size_t position) {
        return n.attributes.has(name) ? n.b.number(n.b.dtype(n.in(0)), n.attributes.real(name, 0))
                                      : n.optional(position);
    };
    const Slot least = bound("min", 1);
    const Slot most = bound("max", 2);
    Slots inputs{n.in(0), least, most};
    std::erase(inputs, Slot());
    return map_wide(n.b, inputs, [&](const Scalars& v) {
        const Scalar raised = least ? larger(v[0], v[1]) : v[0];
        return most ? smaller(raised, v.back()) : raised;
    });
}

Slot infinite(const Lowering& n) {
    return map(n.b, {n.in(0)}, [&](const Scalars& v) {
        const auto detects = [&](const char* name, double value) {
            return n.attributes.flag(name, true) ? equal(v[0], v[0].like(value))
                                                 : v[0].builder().constant(DType::Bool, 0);
        };
        return detects("detect_positive", kInfinity) | detects("detect_negative", -kInfinity);
    });
}

Slot convert(const Lowering& n) {
    if (n.b.program()[n.in(0)].is_text) {
        if (n.output_dtype() != DType::String) {
            fail("there is no kernel that reads numbers from strings");
        }
        return n.in(0);
    }
    // A graph that was given another precision says so only by its types.
    if (is_float(n.output_dtype())) {
        return cast(n.b, n.in(0), n.output_dtype());
    }
    // Opset 1 names the type. These are in the order of their codes.
    constexpr std::string_view kNames =
        "UNDEFINED FLOAT UINT8 INT8 UINT16 INT16 INT32 INT64 STRING BOOL FLOAT16 DOUBLE UINT32 UINT64";
    const Attribute& to = n.attributes.at("to");
    return cast(n.b, n.in(0), dtype_from_onnx(to.is_text() ? choice(n, "to", kNames) : to.as_integer()));
}

Slot reinterpret(const Lowering& n) {
    const DType to = dtype_attribute(n, "to", DType::Unknown);
    if (dtype_bits(to) != dtype_bits(n.b.dtype(n.in(0)))) {
        fail("{} and {} differ in size", dtype_name(n.b.dtype(n.in(0))), dtype_name(to));
    }
    const DType stored = to == DType::Bool ? DType::UInt8 : to;
    const Slot bits = on_host(n.b, "bit_cast", {n.in(0)}, stored, [stored](Call& call) {
        const Tensor x = call.contiguous(call.in(0));
        std::copy_n(x.data(), x.bytes(), call.out(0, stored, x.shape()).data());
    });
    return cast(n.b, bits, to);
}

}  // namespace

void add_arithmetic(Converters& all) {
    for (const auto& [names, op] : kUnary) {
        all.add(names, [op = op](const Lowering& n) { return cast(n.b, map(n.b, op, {n.in(0)}), n.b.dtype(n.in(0))); });
    }
    for (const auto& [names, op] : kBinary) {
        all.add(names, [op = op](const Lowering& n) { return map(n.b, op, operands(n)); });
    }
    all.add("Greater",
            [](const Lowering& n) { return map(n.b, operands(n), [](const Scalars& v) { return v[0] > v[1]; }); });
    all.add("GreaterOrEqual",
            [](const Lowering& n) { return map(n.b, operands(n), [](const Scalars& v) { return v[0] >= v[1]; }); });
    all.add("Mod", [](const Lowering& n) {
        return map(n.b, n.attributes.flag("fmod") ? Op::Remainder : Op::Mod, operands(n));
    });
    all.add("BitShift", [](const Lowering& n) {
        return map(n.b, choice(n, "direction", "LEFT RIGHT") == 0 ? Op::ShiftLeft : Op::ShiftRight, operands(n));
    });
    all.add("Pow", power);
    all.add("Sum", [](const Lowering& n) { return combine_all(n, Op::Add); });
    all.add("Mean", [](const Lowering& n) { return combine_all(n, Op::Add, true); });
    all.add("Max", [](const Lowering& n) { return combine_all(n, Op::Max); });
    all.add("Min", [](const Lowering& n) { return combine_all(n, Op::Min); });
    all.add("Reciprocal",
            [](const Lowering& n) { return map(n.b, {n.in(0)}, [](const Scalars& v) { return 1 / v[0]; }); });
    all.add("Sign", [](const Lowering& n) { return map(n.b, {n.in(0)}, [](const Scalars& v) { return sign(v[0]); }); });
    all.add("IsNaN",
            [](const Lowering& n) { return map(n.b, {n.in(0)}, [](const Scalars& v) { return is_nan(v[0]); }); });
    all.add("IsInf", infinite);
    all.add("Where", [](const Lowering& n) { return map(n.b, Op::Select, n.inputs); });
    all.add("Clip", clip);
    all.add("Cast", convert);
    all.add("CastLike", [](const Lowering& n) { return cast(n.b, n.in(0), n.b.dtype(n.in(1))); });
    all.add("BitCast", reinterpret);
}

}  // namespace opscope::exec::onnx
