#include "exec/onnx/activations.h"

#include <cmath>
#include <numbers>

#include "base/text.h"
#include "exec/onnx/families.h"

namespace opscope::exec::onnx {
namespace {

Scalar elu(Scalar x, double alpha) {
    return select(x < 0, compute(ScalarOp::Expm1, {x}) * alpha, x);
}

constexpr Activation kActivations[] = {
    {"Relu", [](Scalar x, double, double) { return larger(x, x.like(0)); }},
    {"Tanh", [](Scalar x, double, double) { return hyperbolic_tangent(x); }},
    {"Sigmoid", [](Scalar x, double, double) { return sigmoid(x); }},
    {"Softplus", [](Scalar x, double, double) { return softplus(x); }},
    {"Softsign", [](Scalar x, double, double) { return x / (magnitude(x) + 1); }},
    {"Mish", [](Scalar x, double, double) { return x * hyperbolic_tangent(softplus(x)); }},
    {"HardSwish", [](Scalar x, double, double) { return x * clamp(x * (1.0 / 6) + 0.5, 0, 1); }},
    {"LeakyRelu",
     [](Scalar x, double a, double) { return a > 0 && a <= 1 ? larger(x, x * a) : select(x < 0, x * a, x); }, 1, 0.01},
    {"ThresholdedRelu", [](Scalar x, double a, double) { return select(x > a, x, x.like(0)); }, 1, 1},
    {"Elu", [](Scalar x, double a, double) { return elu(x, a); }, 1, 1},
    {"Celu", [](Scalar x, double a, double) { return select(x < 0, compute(ScalarOp::Expm1, {x * (1 / a)}) * a, x); },
     1, 1},
    {"Swish", [](Scalar x, double a, double) { return x * sigmoid(x * a); }, 1, 1},
    {"HardSigmoid", [](Scalar x, double a, double b) { return clamp(x * a + b, 0, 1); }, 2, 0.2, 0.5},
    {"Affine", [](Scalar x, double a, double b) { return x * a + b; }, 2, 1, 0},
    {"ScaledTanh", [](Scalar x, double a, double b) { return hyperbolic_tangent(x * b) * a; }, 2, 1, 1},
};

Slot activate(const Lowering& n) {
    Activation activation = activation_named(n.node.op);
    activation.alpha = n.attributes.real("alpha", activation.alpha);
    activation.beta = n.attributes.real("beta", activation.beta);
    return map_wide(n.b, {n.in(0)}, [&](const Scalars& v) { return activation(v[0]); });
}

Slot selu(const Lowering& n) {
    const bool rounded = n.node.opset < 6;
    const double alpha = n.attributes.real("alpha", rounded ? 1.6732 : 1.6732632423543772);
    const double gamma = n.attributes.real("gamma", rounded ? 1.0507 : 1.0507009873554805);
    return map_wide(n.b, {n.in(0)}, [&](const Scalars& v) { return elu(v[0], alpha) * gamma; });
}

Slot shrink(const Lowering& n) {
    const double bias = n.attributes.real("bias", 0);
    const double limit = n.attributes.real("lambd", 0.5);
    return map_wide(n.b, {n.in(0)}, [&](const Scalars& v) {
        const Scalar x = is_float(v[0].dtype()) ? v[0] : v[0].to(DType::Float64);
        return select(x < -limit, x + bias, select(x > limit, x - bias, x.like(0)));
    });
}

Slot parametric_relu(const Lowering& n) {
    const Slot slope = n.node.opset < 7 ? align(n.b, n.in(1), n.in(0), 1) : n.in(1);
    return map_wide(n.b, {n.in(0), slope}, [](const Scalars& v) { return select(v[0] < 0, v[0] * v[1], v[0]); });
}

}  // namespace

Activation activation_named(std::string_view name) {
    const auto same_letter = [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); };
    for (const Activation& activation : kActivations) {
        if (std::ranges::equal(activation.name, name, same_letter)) {
            return activation;
        }
    }
    fail("there is no kernel for the activation {}", quoted(name));
}

Scalar gelu(Scalar x, bool approximate) {
    const Scalar step = approximate ? hyperbolic_tangent(x * (x * x * 0.044715 + 1) * std::sqrt(2 / std::numbers::pi))
                                    : compute(ScalarOp::Erf, {x * std::sqrt(0.5)});
    return x * 0.5 * (step + 1);
}

void add_activations(Converters& all) {
    for (const Activation& activation : kActivations) {
        all.add(activation.name, activate);
    }
    all.add("Selu", selu);
    all.add("Shrink", shrink);
    all.add("PRelu", parametric_relu);
    all.add("Gelu", [](const Lowering& n) {
        return map_wide(n.b, {n.in(0)},
                        [&](const Scalars& v) { return gelu(v[0], choice(n, "approximate", "none tanh") == 1); });
    });
}

}  // namespace opscope::exec::onnx
