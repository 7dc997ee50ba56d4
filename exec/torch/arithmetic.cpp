// Elementwise arithmetic, comparisons, casts, and the arithmetic on symbolic sizes.
#include <cmath>
#include <limits>

#include "base/text.h"
#include "exec/torch/families.h"

namespace opscope::exec::torch {
namespace {

using Op = ScalarOp;

Slots values_of(const Arguments& a, std::string_view names) {
    Slots values;
    for (const std::string_view name : opscope::split(names, ' ')) {
        values.push_back(a.value(name));
    }
    return values;
}

Slot map_as(const Arguments& a, const Slots& inputs, DType dtype, const Formula& formula) {
    return map(a.b, inputs, [&](const Scalars& given) {
        Scalars operands;
        std::ranges::transform(given, std::back_inserter(operands), [&](Scalar x) { return x.to(dtype); });
        return formula(operands).to(a.result_type());
    });
}

/// PyTorch's promotion: floats outrank integers, and within those, tensors with axes outrank the rest.
DType compared_type(const Arguments& a, std::string_view names) {
    DType common = DType::Bool;
    std::pair<int, int> standing;
    for (const std::string_view name : opscope::split(names, ' ')) {
        const Type* type = a.type(name);
        const bool is_tensor = type != nullptr && type->kind == TypeKind::Tensor;
        DType dtype = a.b.dtype(a.value(name));
        dtype = is_float(dtype) && !is_tensor ? DType::Float32 : dtype;
        const int category = (is_float(dtype) ? 2 : 0) + (is_integer(dtype) ? 1 : 0);
        const std::pair<int, int> own(category, is_tensor ? 1 + std::min(type->rank(), 1) : 0);
        if (own >= standing) {
            common = own == standing ? promote(common, dtype) : dtype;
            standing = own;
        }
    }
    return is_float(common) ? common : DType::Int64;
}

void add_comparison(AtenConverters& all, const std::string& name, Op op, bool is_swapped) {
    const auto compare = [=](const Scalars& v) { return compute(op, is_swapped ? Scalars{v[1], v[0]} : v); };
    all.add(name, [=](const Arguments& a) {
        return map_as(a, values_of(a, "self other"), compared_type(a, "self other"), compare);
    });
    all.add("_operator." + name, [=](const Arguments& a) { return map(a.b, values_of(a, "a b"), compare); });
}

void add_comparisons(AtenConverters& all) {
    add_comparison(all, "eq", Op::Equal, false);
    add_comparison(all, "ne", Op::NotEqual, false);
    add_comparison(all, "lt", Op::Less, false);
    add_comparison(all, "le", Op::LessEqual, false);
    add_comparison(all, "gt", Op::Less, true);
    add_comparison(all, "ge", Op::LessEqual, true);
    const auto add_test = [&](std::string_view names, Scalar (*test)(Scalar)) {
        all.add(names, [test](const Arguments& a) {
            return map(a.b, {a.self()}, [&](const Scalars& v) { return test(v[0].to(DType::Float64)); });
        });
    };
    add_test("isnan", is_nan);
    add_test("isinf", is_inf);
    add_test("isfinite", [](Scalar x) { return ~(is_nan(x) | is_inf(x)); });
    add_test("isposinf", [](Scalar x) { return equal(x, x.like(kInfinity)); });
    add_test("isneginf", [](Scalar x) { return equal(x, x.like(-kInfinity)); });
    add_test("logical_not torch.sym_not", [](Scalar x) { return equal(x, x.like(0)); });
}

void add_function(AtenConverters& all, std::string_view names, std::string_view arguments, Op op) {
    all.add(names, [=](const Arguments& a) {
        return map_arguments(a, arguments, [op](const Scalars& v) { return compute(op, v); });
    });
}

void add_formula(AtenConverters& all, std::string_view names, std::string_view arguments, const Formula& formula) {
    all.add(names, [=](const Arguments& a) { return map_arguments(a, arguments, formula); });
}

void add_logic(AtenConverters& all, std::string_view names, std::string_view arguments, Op op) {
    all.add(names, [=](const Arguments& a) {
        return map_as(a, values_of(a, arguments), a.result_type(), [op](const Scalars& v) { return compute(op, v); });
    });
}

void add_functions(AtenConverters& all) {
    constexpr std::pair<std::string_view, Op> kOfOne[] = {
        {"abs absolute", Op::Abs}, {"neg negative", Op::Neg}, {"floor", Op::Floor}, {"ceil", Op::Ceil},
        {"trunc fix", Op::Trunc},  {"sqrt", Op::Sqrt},        {"exp", Op::Exp},     {"exp2", Op::Exp2},
        {"expm1", Op::Expm1},      {"log", Op::Log},          {"log2", Op::Log2},   {"log10", Op::Log10},
        {"log1p", Op::Log1p},      {"sin", Op::Sin},          {"cos", Op::Cos},     {"tan", Op::Tan},
        {"asin", Op::Asin},        {"acos", Op::Acos},        {"atan", Op::Atan},   {"sinh", Op::Sinh},
        {"cosh", Op::Cosh},        {"tanh", Op::Tanh},        {"asinh", Op::Asinh}, {"acosh", Op::Acosh},
        {"atanh", Op::Atanh},      {"erf", Op::Erf},          {"erfc", Op::Erfc},   {"erfinv", Op::Erfinv},
        {"lgamma", Op::GammaLn},   {"digamma", Op::Digamma}};
    for (const auto& [names, op] : kOfOne) {
        add_function(all, names, "self", op);
    }
    constexpr std::pair<std::string_view, Op> kOfTwo[] = {{"mul multiply", Op::Mul},
                                                          {"floor_divide", Op::FloorDiv},
                                                          {"remainder", Op::Mod},
                                                          {"fmod", Op::Remainder},
                                                          {"maximum", Op::Max},
                                                          {"minimum", Op::Min},
                                                          {"atan2", Op::Atan2},
                                                          {"__lshift__ bitwise_left_shift", Op::ShiftLeft},
                                                          {"__rshift__ bitwise_right_shift", Op::ShiftRight}};
    for (const auto& [names, op] : kOfTwo) {
        add_function(all, names, "self other", op);
    }
    add_function(all, "clamp_min", "self min", Op::Max);
    add_function(all, "clamp_max", "self max", Op::Min);
    add_logic(all, "__and__ bitwise_and logical_and", "self other", Op::And);
    add_logic(all, "__or__ bitwise_or logical_or", "self other", Op::Or);
    add_logic(all, "__xor__ bitwise_xor logical_xor", "self other", Op::Xor);
    add_logic(all, "bitwise_not", "self", Op::Not);
    add_formula(all, "rsqrt", "self", [](const Scalars& v) { return 1 / square_root(v[0]); });
    add_formula(all, "reciprocal", "self", [](const Scalars& v) { return 1 / v[0]; });
    add_formula(all, "square", "self", [](const Scalars& v) { return v[0] * v[0]; });
    add_formula(all, "frac", "self", [](const Scalars& v) { return v[0] - compute(Op::Trunc, v); });
    add_formula(all, "sign sgn", "self",
                [](const Scalars& v) { return (v[0] > 0).to(v[0].dtype()) - (v[0] < 0).to(v[0].dtype()); });
    add_formula(all, "addcmul", "self tensor1 tensor2 value",
                [](const Scalars& v) { return v[0] + v[3] * v[1] * v[2]; });
    add_formula(all, "addcdiv", "self tensor1 tensor2 value",
                [](const Scalars& v) { return v[0] + v[3] * v[1] / v[2]; });
    add_formula(all, "hypot", "self other", [](const Scalars& v) { return square_root(v[0] * v[0] + v[1] * v[1]); });
    add_formula(all, "logaddexp", "self other", [](const Scalars& v) {
        const Scalar gap = select(equal(v[0], v[1]), v[0].like(0), magnitude(v[0] - v[1]));  // also for infinities
        return larger(v[0], v[1]) + softplus(-gap);
    });
    add_formula(all, "lerp", "self end weight", [](const Scalars& v) { return v[0] + v[2] * (v[1] - v[0]); });
}

void add_size_arithmetic(AtenConverters& all) {
    constexpr std::pair<std::string_view, Op> kOfTwo[] = {
        {"_operator.add", Op::Add},          {"_operator.sub", Op::Sub},           {"_operator.mul", Op::Mul},
        {"_operator.truediv", Op::Div},      {"_operator.floordiv", Op::FloorDiv}, {"_operator.mod", Op::Mod},
        {"_operator.pow", Op::Pow},          {"_operator.and_", Op::And},          {"_operator.or_", Op::Or},
        {"_operator.lshift", Op::ShiftLeft}, {"_operator.rshift", Op::ShiftRight}, {"torch.sym_max", Op::Max},
        {"torch.sym_min", Op::Min}};
    for (const auto& [names, op] : kOfTwo) {
        add_function(all, names, "a b", op);
    }
    add_function(all, "_operator.neg", "a", Op::Neg);
    add_function(all, "torch._sym_sqrt", "a", Op::Sqrt);
    all.add("_operator.pos math.trunc torch.sym_int torch.sym_float",
            [](const Arguments& a) { return cast(a.b, a.self(), a.result_type()); });
}

/// first + alpha second, or first - alpha second.
Slot scaled_sum(const Arguments& a, const std::string& operands, Op op) {
    if (a.is("alpha", 1)) {
        return map_arguments(a, operands, [op](const Scalars& v) { return compute(op, v); });
    }
    return map_arguments(a, operands + " alpha", [op](const Scalars& v) { return compute(op, {v[0], v[1] * v[2]}); });
}

Slot quotient(const Arguments& a) {
    const std::string mode = a.text("rounding_mode");
    return map_arguments(a, "self other", [&](const Scalars& v) {
        const Scalar exact = compute(mode == "floor" ? Op::FloorDiv : Op::Div, v);
        return mode == "trunc" ? compute(Op::Trunc, {exact}) : exact;
    });
}

Slot power(const Arguments& a) {
    if (a.is("exponent", 2) || a.is("exponent", 3)) {
        const bool is_cube = a.is("exponent", 3);
        return map_arguments(a, "self", [&](const Scalars& v) { return is_cube ? v[0] * v[0] * v[0] : v[0] * v[0]; });
    }
    return map_arguments(a, "self exponent", [](const Scalars& v) { return compute(Op::Pow, v); });
}

Slot clamped(const Arguments& a) {
    const std::string names = fmt::format("self{}{}", a.has("min") ? " min" : "", a.has("max") ? " max" : "");
    return map_arguments(a, names, [&](const Scalars& v) {
        const Scalar raised = a.has("min") ? larger(v[0], v[1]) : v[0];
        return a.has("max") ? smaller(raised, v.back()) : raised;
    });
}

Slot rounded(const Arguments& a) {
    const double scale = std::pow(10, a.real("decimals", 0));
    return map_arguments(a, "self", [&](const Scalars& v) {
        return scale == 1 ? round_even(v[0]) : round_even(v[0] * scale) / v[0].like(scale);
    });
}

Slot choose(const Arguments& a, std::string_view names) {
    const DType dtype = a.result_type();
    return map(a.b, values_of(a, names),
               [&](const Scalars& v) { return select(v[0].to(DType::Bool), v[1].to(dtype), v[2].to(dtype)); });
}

double greatest_finite(DType dtype) {
    switch (dtype) {
        case DType::Float16: return 65504;
        case DType::BFloat16: return 0x1.FEp127;
        case DType::Float32: return std::numeric_limits<float>::max();
        default: return std::numeric_limits<double>::max();
    }
}

Slot without_non_finite(const Arguments& a) {
    const double most = greatest_finite(a.result_type());
    return map_arguments(a, "self", [&](const Scalars& v) {
        const Scalar x = v[0];
        const Scalar bound = select(x > 0, x.like(a.real("posinf", most)), x.like(a.real("neginf", -most)));
        return select(is_nan(x), x.like(a.real("nan", 0)), select(is_inf(x), bound, x));
    });
}

}  // namespace

Slot map_arguments(const Arguments& a, std::string_view names, const Formula& formula) {
    return map_as(a, values_of(a, names), a.work_type(), formula);
}

void add_arithmetic(AtenConverters& all) {
    add_comparisons(all);
    add_functions(all);
    add_size_arithmetic(all);
    all.add("add", [](const Arguments& a) { return scaled_sum(a, "self other", Op::Add); });
    all.add("sub subtract", [](const Arguments& a) { return scaled_sum(a, "self other", Op::Sub); });
    all.add("rsub", [](const Arguments& a) { return scaled_sum(a, "other self", Op::Sub); });
    all.add("div divide true_divide", quotient);
    all.add("pow", power);
    all.add("clamp clip", clamped);
    all.add("round", rounded);
    all.add("nan_to_num", without_non_finite);
    all.add("masked_fill", [](const Arguments& a) { return choose(a, "mask value self"); });
    all.add("torch.sym_ite", [](const Arguments& a) { return choose(a, "b t f"); });
    all.add("where", [](const Arguments& a) {
        return a.has("other") ? Slots{choose(a, "condition self other")} : nonzero_by_axis(a.b, a.self(), a.rank());
    });
    all.add("to _to_copy type_as prims.convert_element_type prims.device_put", [](const Arguments& a) {
        a.ignore("other");
        return a.n.definition.has(Trait::Casts) ? cast(a.b, a.self(), a.result_type()) : a.self();
    });
}

}  // namespace opscope::exec::torch
