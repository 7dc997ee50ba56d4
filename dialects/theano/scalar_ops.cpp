// Scalar ops. The same rules serve them alone, inside a Composite, and mapped by an Elemwise.
#include <algorithm>
#include <array>
#include <cmath>

#include "dialects/binding.h"
#include "dialects/shapes/arithmetic.h"
#include "dialects/theano/ops.h"

namespace opscope::dialects::theano {
namespace {

/// How the type of the result follows from those of the operands. Files record it; YAML may leave it out.
enum class Gives : std::uint8_t {
    Bool,
    Common,
    CommonFloat,  ///< for integers it depends on their width
    Recorded,
};

template <Gives Result>
void elementwise(Inference& at) {
    keep_type(at);
    const std::size_t first = at.definition.scalar_op == "Switch" ? 1 : 0;
    DType common = DType::Bool;
    for (std::size_t input = first; input < at.input_count(); ++input) {
        common = promote(common, at.fact(input).dtype);
    }
    const bool is_common = Result == Gives::Common || (Result == Gives::CommonFloat && is_float(common));
    at.set_dtype(is_common ? common : DType::Unknown);
    if (Result == Gives::Bool) {
        at.set_dtype(DType::Bool);
    }
    at.set_all(broadcast_inputs(at));
}

DType recorded_dtype(const Inference& at) {
    return at.node.outputs.empty() ? DType::Unknown : at.graph.values[at.node.outputs[0]].type.dtype;
}

/// Shape arithmetic is mostly in int64, with int8 for small constants and for Theano's truth values.
template <Gives Result, Extent (*Compute)(const Extents&)>
void computed(Inference& at) {
    elementwise<Result>(at);
    const DType dtype = recorded_dtype(at);
    if (dtype == DType::Unknown || is_unsigned_integer(dtype) || dtype == DType::Float16) {
        return;
    }
    map_contents(at, Compute);
    const int exact_bits = is_float(dtype) ? 24 : dtype_bits(dtype) - 1;
    const double limit = dtype == DType::Bool ? 2 : std::ldexp(1, exact_bits);
    const auto wraps = [&](const Extent& element) {
        return std::abs(static_cast<double>(element.constant())) >= limit;
    };
    if (auto& contents = at.results[0].contents; contents && std::ranges::any_of(*contents, wraps)) {
        contents.reset();
    }
}

Extent square(const Extents& operands) {
    return operands.at(0) * operands.at(0);
}

Extent sign(const Extents& operands) {
    return is_less(0, operands.at(0)) - is_less(operands.at(0), 0);
}

Extent remainder(const Extents& operands) {
    return operands.at(0) - fold<divide_down>(operands) * operands.at(1);
}

template <Extent (*Holds)(const Extents&)>
Extent opposite(const Extents& operands) {
    return select(Holds(operands), 0, 1);
}

Extent clip(const Extents& operands) {
    return select(is_less(operands.at(0), operands.at(1)), operands[1], minimum(operands[0], operands.at(2)));
}

/// On other numbers than 0 and 1 these work bit by bit.
template <Extent (*Compute)(const Extents&)>
void logical(Inference& at) {
    const auto is_truth_value = [](const Extent& element) {
        return element.is(0) || element.is(1) || !element.number();
    };
    bool is_logic = dtype_bits(recorded_dtype(at)) <= 8;
    for (std::size_t input = 0; input < at.input_count(); ++input) {
        is_logic = is_logic && std::ranges::all_of(at.fact(input).contents.value_or(Extents()), is_truth_value);
    }
    return is_logic ? computed<Gives::Common, Compute>(at) : elementwise<Gives::Common>(at);
}

void invert(Inference& at) {
    const bool is_logic = at.fact(0).dtype == DType::Bool;
    return is_logic ? computed<Gives::Common, opposite<operand<0>>>(at) : elementwise<Gives::Common>(at);
}

void cast(Inference& at) {
    elementwise<Gives::Recorded>(at);
    if (const DType dtype = recorded_dtype(at); dtype != DType::Unknown) {
        cast_contents(at, dtype);
    }
}

void identity(Inference& at) {
    elementwise<Gives::Common>(at);
    at.keep_elements();
}

/// A compiled graph fuses its shape arithmetic too, so the formula is followed where it has numbers to work on.
void composite(Inference& at) {
    constexpr std::int64_t kLongestFollowed = 8;
    elementwise<Gives::Recorded>(at);
    const std::int64_t count = product(at.results[0].shape.value_or(Extents{-1})).number().value_or(-1);
    const std::vector<Fact> operands = at.facts_from(0);
    const auto is_followed = [&](const Fact& fact) {
        return fact.contents && (fact.contents->size() == 1 || std::ssize(*fact.contents) == count);
    };
    if (count < 1 || count > kLongestFollowed || std::ranges::none_of(operands, is_followed)) {
        return;
    }
    std::vector<Extents> contents(at.results.size());
    for (std::int64_t index = 0; index < count; ++index) {
        std::vector<Fact> elements(operands.size());
        for (std::size_t input = 0; input < operands.size(); ++input) {
            if (const Fact& given = operands[input]; is_followed(given)) {
                elements[input].contents = Extents{given.contents->at(given.contents->size() == 1 ? 0 : index)};
            }
        }
        const std::vector<Fact> outputs = at.solve_body(0, std::move(elements), Visit::Trial);
        for (std::size_t output = 0; output < contents.size(); ++output) {
            contents[output] = joined(contents[output], outputs.at(output).contents.value_or(Extents()));
        }
    }
    for (std::size_t output = 0; output < contents.size(); ++output) {
        if (std::ssize(contents[output]) == count) {
            at.results[output].contents = contents[output];
        }
    }
}

/// The first input is the most steps.
Binding bind_scalar_loop(const Node& node, const Graph& /*body*/) {
    return bind_from(node, 1);
}

void add_infix(OpTable& all, std::string_view name, void (*infer)(Inference&), Traits traits, Infix infix) {
    all.add(name, {.kind = OpKind::Elementwise, .infer = infer, .traits = traits, .infix = infix});
}

void add_operators(OpTable& all) {
    using enum Gives;
    add_infix(all, "LT", computed<Bool, fold<is_less>>, {}, {"<", 1});
    add_infix(all, "GT", computed<Bool, greater>, {}, {">", 1});
    add_infix(all, "LE", computed<Bool, opposite<greater>>, {}, {"<=", 1});
    add_infix(all, "GE", computed<Bool, opposite<fold<is_less>>>, {}, {">=", 1});
    add_infix(all, "EQ", computed<Bool, fold<is_equal>>, Trait::Commutes, {"==", 1});
    add_infix(all, "NEQ", computed<Bool, opposite<fold<is_equal>>>, Trait::Commutes, {"!=", 1});
    add_infix(all, "OR", logical<fold<maximum>>, Trait::Commutes, {"|", 2});
    add_infix(all, "AND", logical<fold<minimum>>, Trait::Commutes, {"&", 2});
    add_infix(all, "XOR", logical<opposite<fold<is_equal>>>, Trait::Commutes, {"^", 2});
    add_infix(all, "Add", computed<Common, add_up>, Trait::Commutes, {"+", 4, "plus"});
    add_infix(all, "Sub", computed<Common, subtract>, {}, {"-", 4, "minus"});
    add_infix(all, "Mul", computed<Common, multiply>, Trait::Commutes, {"*", 5, "times"});
    add_infix(all, "TrueDiv", computed<CommonFloat, exact_quotient>, {}, {"/", 5, "divided by"});
    add_infix(all, "IntDiv", computed<Common, fold<divide_down>>, {}, {"//", 5, "divided by"});
    add_infix(all, "Mod", computed<Common, remainder>, {}, {"%", 5});
    add_infix(all, "Pow", elementwise<Common>, {}, {"**", 7, "to the power of"});
}

OpTable make_table() {
    using enum Gives;
    constexpr OpKind kKind = OpKind::Elementwise;
    OpTable all;
    add_operators(all);
    all.add("Maximum", {kKind, computed<Common, fold<maximum>>, Trait::Commutes});
    all.add("Minimum", {kKind, computed<Common, fold<minimum>>, Trait::Commutes});
    all.add("Neg", {kKind, computed<Common, negate>});
    all.add("Abs", {kKind, computed<Common, magnitude>});
    all.add("Sqr", {kKind, computed<Common, square>});
    all.add("Sign", {kKind, computed<Common, sign>});
    all.add("Switch", {kKind, computed<Common, choose_between>, {}, "condition if_true if_false"});
    all.add("Clip", {kKind, computed<Common, clip>, {}, "x min max"});
    all.add("Second", {kKind, computed<Recorded, operand<1>>, {}, "like value"});
    all.add("Floor Ceil Trunc RoundHalfToEven RoundHalfAwayFromZero", {kKind, computed<Recorded, operand<0>>});
    all.add("Invert", {kKind, invert});
    all.add("Identity", {kKind, identity});
    all.add("Cast", {kKind, cast, Trait::Casts});
    all.add("IsNan IsInf", {kKind, elementwise<Bool>});
    all.add("Reciprocal Exp Expm1 Log Log1p Sqrt Sin Cos Tan Tanh Sigmoid Softplus Erf GammaLn",
            {kKind, elementwise<CommonFloat>});
    all.add(
        "Angle ArcCos ArcCosh ArcSin ArcSinh ArcTan ArcTan2 ArcTanh BetaInc BetaIncInv Chi2SF Complex ComplexFromPolar "
        "Conj Cosh Deg2Rad Erfc Erfcinv Erfcx Erfinv Exp2 Gamma GammaInc GammaIncC GammaIncCInv GammaIncInv GammaL "
        "GammaU Hyp2F1 I0 I0e I1 I1e Imag InRange Iv Ive J0 J1 Jv Kve Log10 Log1mexp Log2 MulWithoutZeros NdtriExp "
        "Owens_t PolyGamma Psi Rad2Deg Real ScalarSoftsign Sinh TriGamma UltraFastScalarSigmoid XlogX XlogY0",
        {kKind, infer_elementwise});
    all.add("Composite", {kKind, composite, Trait::Fused, "", bind_in_order, formula_of});
    all.add("ScalarLoop Grad2F1Loop", {kKind, infer_elementwise, {}, "", bind_scalar_loop});
    all.amend(
        "Abs Ceil Clip Floor Identity Maximum Minimum Neg RoundHalfAwayFromZero RoundHalfToEven Second Sign Switch "
        "Trunc",
        [](OpDefinition& op) { op.traits.add(Trait::Exact); });
    all.amend_all([](OpDefinition& op) { op.scalar_op = op.op; });
    return all;
}

}  // namespace

void infer_elementwise(Inference& at) {
    elementwise<Gives::Recorded>(at);
}

const OpTable& scalar_ops() {
    static const OpTable kTable = make_table();
    return kTable;
}

const OpDefinition* find_scalar_op(std::string_view name) {
    constexpr auto kRenamed = std::to_array<std::pair<std::string_view, std::string_view>>({
        {"TrueDivide", "TrueDiv"},
        {"FloorDivide", "IntDiv"},
        {"Inv", "Reciprocal"},
        {"Sgn", "Sign"},
        {"ScalarSigmoid", "Sigmoid"},
        {"ScalarSoftplus", "Softplus"},
        {"ScalarMaximum", "Maximum"},
        {"ScalarMinimum", "Minimum"},
        {"GpuErfinv", "Erfinv"},
        {"GpuErfcinv", "Erfcinv"},
    });
    const auto* renamed = std::ranges::find_if(kRenamed, [&](const auto& names) { return names.first == name; });
    return scalar_ops().find(renamed != kRenamed.end() ? renamed->second : name);
}

}  // namespace opscope::dialects::theano
