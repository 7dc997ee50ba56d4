// Linear models and support vector machines.
#include <cmath>
#include <numeric>

#include "exec/onnx/families.h"
#include "exec/onnx/scores.h"
#include "exec/ops/matmul.h"

namespace opscope::exec::onnx {
namespace {

Slot attribute_array(const Lowering& n, const std::string& name, Integers shape = {-1}) {
    return constant_reals(n.b, sample_type(n), reals(n, name), std::move(shape));
}

/// The products of the samples with the rows of an attribute.
Slot times_rows(const Lowering& n, const std::string& name, std::int64_t rows) {
    return matmul(n.b, samples(n, sample_type(n)), transpose(n.b, attribute_array(n, name, {rows, -1}), {1, 0}));
}

Slot linear_scores(const Lowering& n, const std::string& intercepts, std::int64_t rows) {
    return add_optional(n.b, times_rows(n, "coefficients", rows),
                        reals(n, intercepts).empty() ? Slot() : attribute_array(n, intercepts));
}

Slots linear_classifier(const Lowering& n) {
    const Array labels = class_labels(n, "classlabels_ints");
    const bool one_row = labels.size() == 2 && reals(n, "intercepts").size() == 1;
    const Slot given = linear_scores(n, "intercepts", one_row ? 1 : labels.size());
    const Slot scores = one_row ? both_classes(n.b, given, 0) : given;
    return {best_label(n.b, labels, scores), post_transform(n.b, scores, post_transform_of(n))};
}

/// Between each row of x and each row of y.
Slot squared_distances(Builder& b, Slot x, Slot y) {
    // The expanded square cancels, so it is taken in float64.
    const Slots rows = cast(b, {x, y}, DType::Float64);
    const auto norms = [&](Slot matrix, bool column) {
        return fold(b, ScalarOp::Add, map(b, ScalarOp::Mul, {matrix, matrix}), Integers{1}, column);
    };
    const Slot products = matmul(b, rows[0], transpose(b, rows[1], {1, 0}));
    return map(b, {norms(rows[0], true), norms(rows[1], false), products},
               [&](const Scalars& v) { return larger(v[0] + v[1] - v[2] * 2, v[0].like(0)).to(b.dtype(x)); });
}

/// The kernel function of each sample with each of the `count` rows of an attribute.
Slot kernel_values(const Lowering& n, const std::string& name, std::int64_t count) {
    Reals parameters = reals(n, "kernel_params");
    parameters.resize(3);
    const double gamma = parameters[0];
    const int kind = choice(n, "kernel_type", "LINEAR POLY SIGMOID RBF");
    if (kind == 3) {
        const Slot distances =
            squared_distances(n.b, samples(n, sample_type(n)), attribute_array(n, name, {count, -1}));
        return map(n.b, {distances}, [gamma](const Scalars& v) { return exp(v[0] * -gamma); });
    }
    return map(n.b, {times_rows(n, name, count)}, [&](const Scalars& v) {
        if (kind == 0) {
            return v[0];
        }
        const Scalar inner = v[0] * gamma + parameters[1];
        return kind == 1 ? compute(ScalarOp::Pow, {inner, inner.like(parameters[2])}) : hyperbolic_tangent(inner);
    });
}

Slot svm_regressor(const Lowering& n) {
    Builder& b = n.b;
    const std::int64_t count = n.attributes.integer("n_supports", 0);
    Slot scores;
    if (count > 0) {
        const Slot sums =
            matmul(b, kernel_values(n, "support_vectors", count), attribute_array(n, "coefficients", {-1, 1}));
        scores = add_optional(b, sums, attribute_array(n, "rho"));
    } else {
        scores = linear_scores(n, "rho", 1);
    }
    if (n.attributes.flag("one_class")) {
        return map(b, {scores}, [](const Scalars& v) { return select(v[0] > 0, v[0].like(1), v[0].like(-1)); });
    }
    return post_transform(b, scores, post_transform_of(n));
}

/// Calls `visit(pair, first, second)` for each pair of classes, in libsvm's order.
template <class Visit>
void for_each_pair(std::int64_t classes, const Visit& visit) {
    for (std::int64_t first = 0, pair = 0; first < classes; ++first) {
        for (std::int64_t second = first + 1; second < classes; ++second) {
            visit(pair++, first, second);
        }
    }
}

/// Class probabilities p from pairwise ones, by the second method of Wu, Lin and Weng (2004): minimises p'Qp
/// one coordinate at a time. It stops as early as libsvm does, because results depend on that.
void couple(const Call& call, std::span<double> p, const double* pairwise) {
    const std::int64_t k = std::ssize(p);
    Reals q(p.size() * p.size());
    for_each_pair(k, [&](std::int64_t pair, std::int64_t i, std::int64_t j) {
        const double wins = pairwise[pair];
        q[i * k + i] += (1 - wins) * (1 - wins);
        q[j * k + j] += wins * wins;
        q[i * k + j] = -wins * (1 - wins);
        q[j * k + i] = q[i * k + j];
    });
    const auto slope = [&](std::int64_t i) { return std::inner_product(p.begin(), p.end(), q.begin() + i * k, 0.0); };
    const auto excess = [&](std::int64_t i) {
        call.throw_if_stopped();
        double level = 0;
        for (std::int64_t j = 0; j < k; ++j) {
            level += p[j] * slope(j);
        }
        return slope(i) - level;
    };
    std::ranges::fill(p, 1 / static_cast<double>(k));
    for (int round = 0; round < 100; ++round) {
        bool settled = true;
        for (std::int64_t i = 0; settled && i < k; ++i) {
            settled = std::abs(excess(i)) < 0.005 / static_cast<double>(k);
        }
        if (settled) {
            return;
        }
        for (std::int64_t i = 0; i < k; ++i) {
            const double step = -excess(i) / q[i * k + i];
            p[i] += step;
            std::ranges::for_each(p, [step](double& share) { share /= 1 + step; });
        }
    }
}

Slot class_probabilities(const Lowering& n, Slot decisions, std::int64_t classes) {
    const Slot pairwise =
        map(n.b, {decisions, attribute_array(n, "prob_a"), attribute_array(n, "prob_b")},
            [](const Scalars& v) { return clamp(sigmoid(-(v[0] * v[1] + v[2]).to(DType::Float64)), 1e-7, 1 - 1e-7); });
    return on_host(n.b, "pairwise coupling", {pairwise}, DType::Float64, [classes](Call& call) {
        const Tensor rows = call.contiguous(call.in(0));
        require_shape(rows, {-1, classes * (classes - 1) / 2}, "the pairwise probabilities");
        auto* result = call.out(0, DType::Float64, {rows.dim(0), classes}).data<double>();
        for (std::int64_t row = 0; row < rows.dim(0); ++row) {
            couple(call, {result + row * classes, static_cast<std::size_t>(classes)},
                   rows.data<double>() + row * rows.dim(1));
        }
    });
}

/// For a table that can be far larger than the attributes that it is made from.
Reals table_of_zeros(Builder& b, std::int64_t rows, std::int64_t columns) {
    const auto size = static_cast<std::size_t>(checked_size({rows, columns}));
    b.spend(size * sizeof(double));
    return Reals(size);
}

/// The decision value of each pair of classes, which is positive for the first.
Slot pairwise_decisions(const Lowering& n, const Integers& counts) {
    const std::int64_t classes = std::ssize(counts);
    const Reals coefficients = reals(n, "coefficients");
    Integers starts{0};
    std::ranges::for_each(counts, [&](std::int64_t count) { starts.push_back(checked_sum(starts.back(), count)); });
    const std::int64_t vectors = starts.back();
    const std::int64_t pairs = classes * (classes - 1) / 2;
    if (std::ssize(coefficients) != checked_size({classes - 1, vectors}) || std::ssize(reals(n, "rho")) != pairs) {
        fail("its coefficients do not suit {} classes and {} support vectors", classes, vectors);
    }
    Reals weights = table_of_zeros(n.b, vectors, pairs);
    for_each_pair(classes, [&](std::int64_t pair, std::int64_t first, std::int64_t second) {
        for (const auto& [own, row] : {std::pair(first, second - 1), std::pair(second, first)}) {
            for (std::int64_t at = starts[own]; at < starts[own + 1]; ++at) {
                weights[at * pairs + pair] = coefficients[row * vectors + at];
            }
        }
    });
    const Slot sums = matmul(n.b, kernel_values(n, "support_vectors", vectors),
                             constant_reals(n.b, sample_type(n), weights, {vectors, pairs}));
    return add_optional(n.b, sums, attribute_array(n, "rho"));
}

Slot count_votes(Builder& b, Slot decisions, std::int64_t classes) {
    const std::int64_t pairs = classes * (classes - 1) / 2;
    Reals ballots = table_of_zeros(b, pairs, classes);
    for_each_pair(classes, [&](std::int64_t pair, std::int64_t first, std::int64_t second) {
        ballots[pair * classes + first] = 1;
        ballots[pair * classes + second] = -1;
    });
    const Slot signs =
        map(b, {decisions}, [](const Scalars& v) { return select(v[0] > 0, v[0].like(1), v[0].like(-1)); });
    return matmul(b, signs, constant_reals(b, b.dtype(signs), ballots, {pairs, classes}));
}

Slots svm_classifier(const Lowering& n) {
    Builder& b = n.b;
    const Array labels = class_labels(n, "classlabels_ints");
    const std::int64_t classes = labels.size();
    const Integers counts = n.attributes.integers("vectors_per_class");
    if (reals(n, "support_vectors").empty()) {
        const Slot scores = linear_scores(n, "rho", classes);
        return {best_label(b, labels, scores), post_transform(b, scores, post_transform_of(n))};
    }
    if (std::ssize(counts) != labels.size()) {
        fail("vectors_per_class has {} entries for {} classes", counts.size(), classes);
    }
    const Slot decisions = pairwise_decisions(n, counts);
    Slot scores = decisions;
    if (!reals(n, "prob_a").empty()) {
        scores = class_probabilities(n, decisions, classes);
    } else if (classes == 2) {
        scores = both_classes(b, decisions, 0);
    }
    return {best_label(b, labels, count_votes(b, decisions, classes)), post_transform(b, scores, post_transform_of(n))};
}

}  // namespace

void add_classical_models(Converters& all) {
    all.add("ai.onnx.ml.LinearRegressor", [](const Lowering& n) {
        return post_transform(n.b, linear_scores(n, "intercepts", n.attributes.integer("targets", 1)),
                              post_transform_of(n));
    });
    all.add("ai.onnx.ml.LinearClassifier", linear_classifier);
    all.add("ai.onnx.ml.SVMRegressor", svm_regressor);
    all.add("ai.onnx.ml.SVMClassifier", svm_classifier);
    all.add("com.microsoft.CDist", [](const Lowering& n) {
        const Slot squares = squared_distances(n.b, n.in(0), n.in(1));
        return choice(n, "metric", "sqeuclidean euclidean") == 0 ? squares : map(n.b, ScalarOp::Sqrt, {squares});
    });
}

}  // namespace opscope::exec::onnx
