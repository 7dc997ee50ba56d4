#include "exec/theano/scalar_ops.h"

#include <numbers>
#include <optional>
#include <unordered_map>
#include <utility>

#include "base/text.h"
#include "dialects/theano/ops.h"
#include "exec/core/builder.h"

namespace opscope::exec {
namespace {

using Op = ScalarOp;

constexpr int kAny = -1;

struct Rule {
    int arity = 0;
    std::function<Scalar(const Scalars&)> make;
    /// Whether the arguments are first converted to the type of the result, as for arithmetic.
    bool converts = true;
};

using Rules = std::unordered_map<std::string_view, Rule>;

Rule direct(Op op) {
    return {info_of(op).arity, [op](const Scalars& v) { return compute(op, v); }};
}

Rule folded(Op op) {
    return {kAny, [op](const Scalars& v) {
                Scalar total = v[0];
                std::for_each(v.begin() + 1, v.end(), [&](Scalar next) { total = compute(op, {total, next}); });
                return total;
            }};
}

Rule with_order(Op op, double order) {
    return {1, [op, order](const Scalars& v) { return compute(op, {v[0].like(order), v[0]}); }};
}

Scalar log1mexp(const Scalars& v) {
    return select(v[0] < -std::numbers::ln2, compute(Op::Log1p, {-exp(v[0])}), log(-compute(Op::Expm1, {v[0]})));
}

Scalar x_log_y(Scalar x, Scalar y) {
    return select(equal(x, x.like(0)), x.like(0), x * log(y));
}

/// Theano's three-piece approximation.
Scalar ultra_fast_sigmoid(const Scalars& v) {
    const Scalar x = compute(Op::Abs, {v[0]}) * 0.5;
    const Scalar high = select(x < 3, (x - 1.7) * 0.0458812946797165 + 0.935409070603099, x.like(0.99505475368673));
    return (sign(v[0]) * select(x < 1.7, x * 1.5 / (x + 1), high) + 1) * 0.5;
}

void add_direct_rules(Rules& rules) {
    constexpr auto kDirect = std::to_array<std::pair<std::string_view, Op>>({
        {"Sub", Op::Sub},
        {"Pow", Op::Pow},
        {"TrueDiv", Op::Div},
        {"IntDiv", Op::FloorDiv},
        {"Mod", Op::Mod},
        {"Neg", Op::Neg},
        {"Abs", Op::Abs},
        {"Invert", Op::Not},
        {"Floor", Op::Floor},
        {"Ceil", Op::Ceil},
        {"Trunc", Op::Trunc},
        {"RoundHalfToEven", Op::RoundEven},
        {"RoundHalfAwayFromZero", Op::RoundAway},
        {"Sqrt", Op::Sqrt},
        {"Exp", Op::Exp},
        {"Exp2", Op::Exp2},
        {"Expm1", Op::Expm1},
        {"Log", Op::Log},
        {"Log2", Op::Log2},
        {"Log10", Op::Log10},
        {"Log1p", Op::Log1p},
        {"Sin", Op::Sin},
        {"Cos", Op::Cos},
        {"Tan", Op::Tan},
        {"ArcSin", Op::Asin},
        {"ArcCos", Op::Acos},
        {"ArcTan", Op::Atan},
        {"ArcTan2", Op::Atan2},
        {"Sinh", Op::Sinh},
        {"Cosh", Op::Cosh},
        {"Tanh", Op::Tanh},
        {"ArcSinh", Op::Asinh},
        {"ArcCosh", Op::Acosh},
        {"ArcTanh", Op::Atanh},
        {"Erf", Op::Erf},
        {"Erfc", Op::Erfc},
        {"Erfcx", Op::Erfcx},
        {"Erfinv", Op::Erfinv},
        {"Erfcinv", Op::Erfcinv},
        {"NdtriExp", Op::NdtriExp},
        {"Owens_t", Op::OwensT},
        {"Gamma", Op::Gamma},
        {"GammaLn", Op::GammaLn},
        {"Psi", Op::Digamma},
        {"TriGamma", Op::Trigamma},
        {"PolyGamma", Op::Polygamma},
        {"GammaInc", Op::GammaInc},
        {"GammaIncC", Op::GammaIncC},
        {"GammaIncInv", Op::GammaIncInv},
        {"GammaIncCInv", Op::GammaIncCInv},
        {"BetaInc", Op::BetaInc},
        {"BetaIncInv", Op::BetaIncInv},
        {"Jv", Op::Jv},
        {"Iv", Op::Iv},
        {"Ive", Op::Ive},
        {"Kve", Op::Kve},
        {"Hyp2F1", Op::Hyp2F1},
    });
    for (const auto& [name, op] : kDirect) {
        rules.emplace(name, direct(op));
    }
}

Rules make_rules() {
    const auto first = [](const Scalars& v) { return v[0]; };
    Rules rules{
        {"Add", folded(Op::Add)},
        {"Mul", folded(Op::Mul)},
        {"Maximum", folded(Op::Max)},
        {"Minimum", folded(Op::Min)},
        {"AND", folded(Op::And)},
        {"OR", folded(Op::Or)},
        {"XOR", folded(Op::Xor)},
        {"LT", {2, [](const Scalars& v) { return v[0] < v[1]; }, false}},
        {"LE", {2, [](const Scalars& v) { return v[0] <= v[1]; }, false}},
        {"GT", {2, [](const Scalars& v) { return v[0] > v[1]; }, false}},
        {"GE", {2, [](const Scalars& v) { return v[0] >= v[1]; }, false}},
        {"EQ", {2, [](const Scalars& v) { return equal(v[0], v[1]); }, false}},
        {"NEQ", {2, [](const Scalars& v) { return compute(Op::NotEqual, v); }, false}},
        {"IsNan", {1, [](const Scalars& v) { return is_nan(v[0]); }, false}},
        {"IsInf", {1, [](const Scalars& v) { return is_inf(v[0]); }, false}},
        {"Switch", {3, [](const Scalars& v) { return select(v[0], v[1], v[2]); }, false}},
        {"Clip",
         {3, [](const Scalars& v) { return select(v[0] < v[1], v[1], select(v[0] > v[2], v[2], v[0])); }, false}},
        {"Second", {2, [](const Scalars& v) { return v[1]; }, false}},
        {"Cast", {1, first, false}},
        {"Identity", {1, first, false}},
        {"Real", {1, first}},
        {"Conj", {1, first}},
        {"Imag", {1, [](const Scalars& v) { return v[0].like(0); }}},
        {"Angle",
         {1,
          [](const Scalars& v) {
              return compute(Op::Atan2, {v[0].like(0), v[0]});
          }}},
        {"Sqr", {1, [](const Scalars& v) { return v[0] * v[0]; }}},
        {"Reciprocal", {1, [](const Scalars& v) { return 1 / v[0]; }}},
        {"Sign", {1, [](const Scalars& v) { return sign(v[0]); }}},
        {"Deg2Rad", {1, [](const Scalars& v) { return v[0] * (std::numbers::pi / 180); }}},
        {"Rad2Deg", {1, [](const Scalars& v) { return v[0] * (180 / std::numbers::pi); }}},
        {"Sigmoid", {1, [](const Scalars& v) { return sigmoid(v[0]); }}},
        {"UltraFastScalarSigmoid", {1, ultra_fast_sigmoid}},
        {"Softplus", {1, [](const Scalars& v) { return softplus(v[0]); }}},
        {"ScalarSoftsign", {1, [](const Scalars& v) { return v[0] / (compute(Op::Abs, v) + 1); }}},
        {"Log1mexp", {1, log1mexp}},
        {"XlogX", {1, [](const Scalars& v) { return x_log_y(v[0], v[0]); }}},
        {"XlogY0", {2, [](const Scalars& v) { return x_log_y(v[0], v[1]); }}},
        {"MulWithoutZeros", {2, [](const Scalars& v) { return select(v[0], select(v[1], v[0] * v[1], v[0]), v[1]); }}},
        {"GammaL", {2, [](const Scalars& v) { return compute(Op::GammaInc, v) * compute(Op::Gamma, {v[0]}); }}},
        {"GammaU", {2, [](const Scalars& v) { return compute(Op::GammaIncC, v) * compute(Op::Gamma, {v[0]}); }}},
        {"Chi2SF",
         {2,
          [](const Scalars& v) {
              return compute(Op::GammaIncC, {v[1] * 0.5, v[0] * 0.5});
          }}},
        {"J0", with_order(Op::Jv, 0)},
        {"J1", with_order(Op::Jv, 1)},
        {"I0", with_order(Op::Iv, 0)},
        {"I1", with_order(Op::Iv, 1)},
        {"I0e", with_order(Op::Ive, 0)},
        {"I1e", with_order(Op::Ive, 1)},
    };
    add_direct_rules(rules);
    return rules;
}

const Rule* find_rule(std::string_view name) {
    static const Rules kRules = make_rules();
    const OpDefinition* definition = dialects::theano::find_scalar_op(name);
    const auto found = definition != nullptr ? kRules.find(definition->name) : kRules.end();
    return found != kRules.end() ? &found->second : nullptr;
}

bool is_loop(std::string_view name) {
    return name == "ScalarLoop" || name == "Grad2F1Loop";
}

/// The arguments are the most steps, the carried values and the constant ones. A while loop also gives whether it
/// ended.
Scalars apply_loop(ScalarBuilder& builder, const Model& model, const Graph& body, bool is_while,
                   const Scalars& arguments) {
    const std::size_t carried = part(body.outputs, is_while ? 1 : 0).size();
    Scalars state = part(arguments, 1, carried);
    const Scalars constants = part(arguments, 1 + carried);
    const Scalar steps = arguments[0].to(DType::Int64);
    state.push_back(builder.constant(DType::Bool, 0));
    state.push_back(steps);
    return part(builder.loop(state, steps > 0,
                             [&](const Scalars& now) {
                                 Scalars inner = part(now, 0, carried);
                                 inner.insert(inner.end(), constants.begin(), constants.end());
                                 Scalars next = evaluate_scalar_graph(builder, model, body, inner, body.outputs);
                                 if (!is_while) {
                                     next.push_back(now[carried]);
                                 }
                                 const Scalar ended = next.back().to(DType::Bool);
                                 const Scalar left = now.back() - 1;
                                 next.insert(next.end(), {left, ~ended & (left > 0)});
                                 return next;
                             }),
                0, body.outputs.size());
}

}  // namespace

Scalar apply_scalar_op(std::string_view name, const Attributes& attributes, const Scalars& arguments, DType result) {
    if (name == "InRange" && arguments.size() == 3) {
        const Scalar above = attributes.flag("openlow") ? arguments[0] > arguments[1] : arguments[0] >= arguments[1];
        const Scalar below = attributes.flag("openhi") ? arguments[0] < arguments[2] : arguments[0] <= arguments[2];
        return (above & below).to(result);
    }
    const Rule* rule = find_rule(name);
    if (rule == nullptr) {
        fail("there is no kernel for the scalar op {}", quoted(name));
    }
    if (arguments.empty() || (rule->arity != kAny && std::ssize(arguments) != rule->arity)) {
        fail("the scalar op {} does not take {} inputs", quoted(name), arguments.size());
    }
    DType work = is_float(result) ? arithmetic_type(result) : result;
    for (const Scalar argument : arguments) {
        work = is_float(argument.dtype()) ? promote(work, argument.dtype()) : work;
    }
    Scalars converted;
    for (const Scalar argument : arguments) {
        converted.push_back(rule->converts ? argument.to(work) : argument);
    }
    return rule->make(converted).to(result);
}

Scalars apply_scalar_node(ScalarBuilder& builder, const Model& model, const Graph& graph, const Node& node,
                          const Scalars& arguments) {
    const std::string name = node.attributes.text("scalar_op", node.op);
    if (!node.domain.empty()) {
        fail("there is no kernel for the scalar op {} of {}", quoted(name), quoted(node.domain));
    }
    if (node.outputs.empty() || std::ranges::count(node.outputs, kNone) > 0) {
        fail("an output is missing");
    }
    const auto dtype = [&](std::size_t output) { return graph.values[node.outputs[output]].type.dtype; };
    Scalars results;
    if (const Body* body = node.body(BodyKind::Scalar)) {
        const Graph& inner = model.graph_of(*body);
        results = is_loop(name) || node.attributes.has("is_while")
                      ? apply_loop(builder, model, inner, node.attributes.flag("is_while"), arguments)
                      : evaluate_scalar_graph(builder, model, inner, arguments, inner.outputs);
    } else {
        results = {apply_scalar_op(name, node.attributes, arguments, dtype(0))};
    }
    results = part(results, 0, node.outputs.size());
    for (std::size_t at = 0; at < results.size(); ++at) {
        results[at] = results[at].to(dtype(at));
    }
    return results;
}

Scalars evaluate_scalar_graph(ScalarBuilder& builder, const Model& model, const Graph& graph, const Scalars& arguments,
                              const std::vector<ValueId>& wanted) {
    if (arguments.size() != graph.inputs.size()) {
        fail("its scalar graph takes {} inputs, not {}", graph.inputs.size(), arguments.size());
    }
    std::vector<std::optional<Scalar>> known(graph.values.size());
    for (std::size_t at = 0; at < arguments.size(); ++at) {
        known[graph.inputs[at]] = arguments[at].to(graph.values[graph.inputs[at]].type.dtype);
    }
    const auto values_of = [&](const std::vector<ValueId>& ids) {
        Scalars values;
        for (const ValueId id : ids) {
            if (id == kNone || (!known[id] && !graph.values[id].data)) {
                fail("a value in its scalar graph is missing");
            }
            known[id] = known[id] ? known[id] : builder.constant(*graph.values[id].data);
            values.push_back(*known[id]);
        }
        return values;
    };
    for (const Node& node : graph.nodes) {
        const Scalars operands = values_of(node.inputs);
        const Node* outer = std::exchange(builder.term, &node);
        const Scalars results = apply_scalar_node(builder, model, graph, node, operands);
        builder.term = outer;
        for (std::size_t at = 0; at < results.size(); ++at) {
            known[node.outputs[at]] = results[at];
        }
    }
    return values_of(wanted);
}

}  // namespace opscope::exec
