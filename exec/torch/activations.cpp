#include "exec/onnx/activations.h"

#include "exec/ops/random.h"
#include "exec/torch/families.h"

namespace opscope::exec::torch {
namespace {

void add_activation(AtenConverters& all, std::string_view names, Scalar (*formula)(Scalar x, const Arguments& a)) {
    all.add(names, [formula](const Arguments& a) {
        return map_arguments(a, "self", [&](const Scalars& v) { return formula(v[0], a); });
    });
}

Scalar exponential_unit(Scalar x, double alpha, double scale, double input_scale) {
    return select(x > 0, x * scale, compute(ScalarOp::Expm1, {x * input_scale}) * (alpha * scale));
}

Scalar hard_sigmoid(Scalar x) {
    return clamp(x + 3, 0, 6) / x.like(6);
}

Scalar soft_plus(Scalar x, const Arguments& a) {
    const Scalar scaled = x * a.real("beta");
    return select(scaled > a.real("threshold"), x, softplus(scaled) / x.like(a.real("beta")));
}

Slot gated_unit(const Arguments& a) {
    const Slots halves = split_evenly(a.b, a.self(), a.integer("dim"), 2);
    return onnx::map_wide(a.b, halves, [](const Scalars& v) { return v[0] * sigmoid(v[1]); });
}

Slot parametric_relu(const Arguments& a) {
    const Slot slopes = a.rank() > 1 ? align(a.b, a.value("weight"), a.self(), 1) : a.value("weight");
    return onnx::map_wide(a.b, {a.self(), slopes},
                          [](const Scalars& v) { return select(v[0] > 0, v[0], v[0] * v[1]); });
}

/// Also gives the mask.
Slots dropout(const Arguments& a) {
    Builder& b = a.b;
    const bool trains = !a.has("train") || a.flag("train");
    const double dropped = trains ? a.real("p") : 0;
    a.ignore("p");
    if (dropped == 0) {
        const bool wants_mask = a.op() == "native_dropout";
        return {a.self(), wants_mask ? broadcast_to(b, b.number(DType::Bool, 1), shape_of(b, a.self())) : Slot()};
    }
    if (a.op() != "dropout" && a.op() != "native_dropout") {
        fail("there is no kernel for it in training mode");
    }
    const Slots bounds{b.number(DType::Float64, 0), b.number(DType::Float64, 1)};
    const Slot draws = draw(b, "uniform", {}, shape_of(b, a.self()), bounds, DType::Float64)[1];
    return map_many(b, {a.self(), draws}, [&](const Scalars& v) {
        const Scalar is_kept = ~(v[1] < dropped);
        return Scalars{select(is_kept, v[0] * (dropped < 1 ? 1 / (1 - dropped) : 0), v[0].like(0)), is_kept};
    });
}

}  // namespace

void add_activations(AtenConverters& all) {
    using Given = const Arguments&;
    add_activation(all, "relu", [](Scalar x, Given) { return larger(x, x.like(0)); });
    add_activation(all, "relu6", [](Scalar x, Given) { return clamp(x, 0, 6); });
    add_activation(all, "hardtanh", [](Scalar x, Given a) { return clamp(x, a.real("min_val"), a.real("max_val")); });
    add_activation(all, "leaky_relu", [](Scalar x, Given a) { return select(x > 0, x, x * a.real("negative_slope")); });
    add_activation(all, "sigmoid", [](Scalar x, Given) { return sigmoid(x); });
    add_activation(all, "log_sigmoid", [](Scalar x, Given) { return -softplus(-x); });
    add_activation(all, "silu", [](Scalar x, Given) { return x * sigmoid(x); });
    add_activation(all, "mish", [](Scalar x, Given) { return x * hyperbolic_tangent(softplus(x)); });
    add_activation(all, "gelu", [](Scalar x, Given a) { return onnx::gelu(x, a.text("approximate") == "tanh"); });
    add_activation(all, "hardsigmoid", [](Scalar x, Given) { return hard_sigmoid(x); });
    add_activation(all, "hardswish", [](Scalar x, Given) { return x * hard_sigmoid(x); });
    add_activation(all, "softplus", soft_plus);
    add_activation(all, "elu", [](Scalar x, Given a) {
        return exponential_unit(x, a.real("alpha"), a.real("scale"), a.real("input_scale"));
    });
    add_activation(all, "celu",
                   [](Scalar x, Given a) { return exponential_unit(x, a.real("alpha"), 1, 1 / a.real("alpha")); });
    add_activation(all, "selu",
                   [](Scalar x, Given) { return exponential_unit(x, 1.6732632423543772, 1.0507009873554805, 1); });
    add_activation(all, "threshold", [](Scalar x, Given a) {
        return select(x <= x.like(a.real("threshold")), x.like(a.real("value")), x);
    });
    all.add("glu", gated_unit);
    all.add("prelu", parametric_relu);
    all.add("dropout native_dropout feature_dropout alpha_dropout feature_alpha_dropout", dropout);
}

}  // namespace opscope::exec::torch
