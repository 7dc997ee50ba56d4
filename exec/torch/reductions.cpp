#include <cmath>

#include "exec/torch/families.h"
#include "exec/torch/views.h"

namespace opscope::exec::torch {
namespace {

/// No `dim`, and an empty one, mean all axes.
Axes reduced_axes(const Arguments& a) {
    const Integers axes = a.integers("dim");
    return axes.empty() || a.rank() == 0 ? Axes() : Axes(axes);
}

Slot fold_as_asked(const Arguments& a, Slot x, ScalarOp op) {
    return reduce(a.b, x, {.op = op, .axes = reduced_axes(a), .keep_dims = a.flag("keepdim")});
}

Slot in_work_type(const Arguments& a) {
    return cast(a.b, cast(a.b, a.self(), a.result_type()), a.work_type());
}

Slots extreme(const Arguments& a, ScalarOp op) {
    if (a.has("other")) {
        return {map_arguments(a, "self other", [op](const Scalars& v) { return compute(op, v); })};
    }
    Slots results{fold_as_asked(a, a.self(), op)};
    if (a.n.node.outputs.size() > 1) {
        results.push_back(arg_reduce(a.b, a.self(), op, reduced_axes(a), a.flag("keepdim")));
    }
    return results;
}

/// Here an empty `dim` means no axes.
Slot any_or_all(const Arguments& a) {
    const Slot flags = cast(a.b, a.self(), DType::Bool);
    const bool folds_nothing = a.has("dim") && a.integers("dim").empty();
    a.ignore("keepdim");
    return folds_nothing ? flags : fold_as_asked(a, flags, a.op() == "any" ? ScalarOp::Or : ScalarOp::And);
}

/// The variance or the deviation, and the mean.
Slots spread(const Arguments& a) {
    Builder& b = a.b;
    const double correction = a.real("correction", a.real("unbiased", 1));
    const Slot x = in_work_type(a);
    const Slot centre = onnx::mean(b, x, reduced_axes(a));
    const Slot squares = map(b, {x, centre}, [](const Scalars& v) { return (v[0] - v[1]) * (v[0] - v[1]); });
    const Slot sums = fold_as_asked(a, squares, ScalarOp::Add);
    const Slot count = compute_size(b, {x, sums}, {Use::Shape}, [](Call& call) {
        return call.in(0).size() / std::max<std::int64_t>(call.in(1).size(), 1);
    });
    const Slot result = map(b, {sums, count}, [&](const Scalars& v) {
        const Scalar variance = v[0] / larger(v[1].to(v[0].dtype()) - correction, v[0].like(0));
        return a.op().starts_with("std") ? square_root(variance) : variance;
    });
    return {result, reshape_like(b, centre, result)};
}

Slot vector_norm(const Arguments& a, double order) {
    return norm_along(a.b, in_work_type(a), order, reduced_axes(a), a.flag("keepdim"));
}

Slot any_norm(const Arguments& a) {
    const std::size_t axes = a.has("dim") ? a.integers("dim").size() : a.rank();
    if (a.has("ord") && axes != 1) {
        fail("there is no kernel for the norms of a matrix");
    }
    return vector_norm(a, a.real("ord", 2));
}

Slot log_sum_exp(const Arguments& a) {
    Builder& b = a.b;
    const Slot x = in_work_type(a);
    const Slot shift = map(b, {fold(b, ScalarOp::Max, x, reduced_axes(a))},
                           [](const Scalars& v) { return select(is_inf(v[0]), v[0].like(0), v[0]); });
    const Slot terms = map(b, {x, shift}, [](const Scalars& v) { return exp(v[0] - v[1]); });
    const Slot sums = fold_as_asked(a, terms, ScalarOp::Add);
    return map(b, {sums, reshape_like(b, shift, sums)}, [](const Scalars& v) { return log(v[0]) + v[1]; });
}

Slot differences(const Arguments& a) {
    Builder& b = a.b;
    const int axis = a.axis("dim");
    Slots parts{a.optional("prepend"), a.self(), a.optional("append")};
    std::erase(parts, Slot());
    Slot x = concatenate(b, cast(b, parts, a.result_type()), b.integer(axis));
    for (std::int64_t order = 0; order < a.integer("n"); ++order) {
        const Slot later = index(b, x, along(axis, Index::slice(b.integer(1))));
        const Slot earlier = index(b, x, along(axis, Index::slice({}, b.integer(-1))));
        x = map(b, a.result_type() == DType::Bool ? ScalarOp::Xor : ScalarOp::Sub, {later, earlier});
    }
    return x;
}

Slot running(const Arguments& a, ScalarOp op) {
    const int axis = a.axis("dim");
    return a.rank() == 0 ? a.self() : accumulate(a.b, in_work_type(a), op, a.b.integer(axis));
}

/// PyTorch numbers the reductions of a loss none, mean, sum.
Slot reduced_loss(const Arguments& a, Slot losses) {
    const std::int64_t how = a.integer("reduction");
    if (how == 0) {
        return losses;
    }
    return how == 1 ? onnx::mean(a.b, losses, {}, false) : fold(a.b, ScalarOp::Add, losses, {}, false);
}

Slots class_loss(const Arguments& a, std::string op) {
    const std::vector<std::string> reductions{"none", "mean", "sum"};
    if (!is_integer(a.b.dtype(a.value("target")))) {
        fail("there is no kernel for a target of probabilities");
    }
    const Attributes settings{{"reduction", nth(reductions, a.integer("reduction"))},
                              {"ignore_index", a.integer("ignore_index")}};
    return as_onnx(a, std::move(op), settings, {a.self(), a.value("target"), a.optional("weight")});
}

}  // namespace

Slot norm_along(Builder& b, Slot x, double order, const Axes& axes, bool keeps_axes) {
    const auto raised = [](Scalar base, double exponent) {
        return exponent == 1 ? base : compute(ScalarOp::Pow, {base, base.like(exponent)});
    };
    const Slot terms = map(b, {x}, [&](const Scalars& v) {
        if (order == 0) {
            return (~equal(v[0], v[0].like(0))).to(v[0].dtype());
        }
        return order == 2 ? v[0] * v[0] : raised(magnitude(v[0]), std::isinf(order) ? 1 : order);
    });
    if (std::isinf(order)) {
        return fold(b, order > 0 ? ScalarOp::Max : ScalarOp::Min, terms, axes, keeps_axes);
    }
    return map(b, {fold(b, ScalarOp::Add, terms, axes, keeps_axes)}, [&](const Scalars& v) {
        return order == 2 ? square_root(v[0]) : raised(v[0], order == 0 ? 1 : 1 / order);
    });
}

Slot softmax_or_zeros(Builder& b, Slot scores, std::int64_t axis) {
    const Slots inputs{softmax(b, scores, Integers{axis}), fold(b, ScalarOp::Max, scores, Integers{axis})};
    return map(b, inputs,
               [](const Scalars& v) { return select(equal(v[1], v[1].like(-kInfinity)), v[0].like(0), v[0]); });
}

void add_reductions(AtenConverters& all) {
    using Given = const Arguments&;
    all.add("sum", [](Given a) { return fold_as_asked(a, in_work_type(a), ScalarOp::Add); });
    all.add("prod", [](Given a) { return fold_as_asked(a, in_work_type(a), ScalarOp::Mul); });
    all.add("mean", [](Given a) { return onnx::mean(a.b, in_work_type(a), reduced_axes(a), a.flag("keepdim")); });
    all.add("max amax", [](Given a) { return extreme(a, ScalarOp::Max); });
    all.add("min amin", [](Given a) { return extreme(a, ScalarOp::Min); });
    all.add("argmax argmin", [](Given a) {
        const ScalarOp op = a.op() == "argmax" ? ScalarOp::Max : ScalarOp::Min;
        return arg_reduce(a.b, a.self(), op, reduced_axes(a), a.flag("keepdim"));
    });
    all.add("any all", any_or_all);
    all.add("var std var_mean std_mean", spread);
    all.add("linalg_vector_norm", [](Given a) { return vector_norm(a, a.real("ord")); });
    all.add("norm", [](Given a) { return vector_norm(a, a.real("p", 2)); });
    all.add("linalg_norm", any_norm);
    all.add("logsumexp", log_sum_exp);
    all.add("cumsum", [](Given a) { return running(a, ScalarOp::Add); });
    all.add("cumprod", [](Given a) { return running(a, ScalarOp::Mul); });
    all.add("count_nonzero", [](Given a) {
        return fold_as_asked(a, cast(a.b, cast(a.b, a.self(), DType::Bool), DType::Int64), ScalarOp::Add);
    });
    all.add("cross_entropy_loss", [](Given a) { return class_loss(a, "SoftmaxCrossEntropyLoss"); });
    all.add("nll_loss_nd", [](Given a) { return class_loss(a, "NegativeLogLikelihoodLoss"); });
    all.add("mse_loss l1_loss", [](Given a) {
        return reduced_loss(a, map_arguments(a, "self target", [&](const Scalars& v) {
                                return a.op() == "l1_loss" ? magnitude(v[0] - v[1]) : (v[0] - v[1]) * (v[0] - v[1]);
                            }));
    });
    all.add("diff", differences);
    all.add("softmax _softmax", [](Given a) { return softmax(a.b, in_work_type(a), reduced_axes(a)); });
    all.add("log_softmax _log_softmax", [](Given a) { return softmax(a.b, in_work_type(a), reduced_axes(a), true); });
    all.add("_safe_softmax", [](Given a) { return softmax_or_zeros(a.b, in_work_type(a), a.integer("dim")); });
}

}  // namespace opscope::exec::torch
