#include "exec/theano/random_variable.h"

#include "base/text.h"
#include "base/word_list.h"
#include "dialects/theano/ops.h"
#include "exec/ops/control.h"
#include "exec/ops/elementwise.h"
#include "exec/ops/indexing.h"
#include "exec/ops/linalg.h"
#include "exec/ops/matmul.h"
#include "exec/ops/random.h"
#include "exec/ops/reduce.h"
#include "exec/ops/shape.h"
#include "exec/ops/sort.h"
#include "exec/ops/sparse.h"

namespace opscope::exec {
namespace {

Slot last_axes_swapped(Builder& b, Slot x) {
    return move_axis(b, x, -1, -2);
}

/// For a parameter that PyMC gives axes of size 1 in front, and does not let vary over a batch.
Slot without_batch(Builder& b, Slot x, std::int64_t core) {
    const Slot shape = shape_of(b, x);
    return reshape(b, x, core == 0 ? b.integers({}) : index(b, shape, {Index::slice(b.integer(-core))}));
}

Slots draw_dirichlet(const RandomVariable& v) {
    const Slot shape = make_shape(v.b, {v.batch({1}), dimension(v.b, v.parameter(0), -1)});
    // As logarithms, since the gamma numbers of a small shape underflow.
    const Slots drawn = draw(v.b, "loggamma", v.state, shape, {v.parameter(0)}, DType::Float64);
    return {drawn[0], softmax(v.b, drawn[1], Integers{-1})};
}

Slots draw_categorical(const RandomVariable& v) {
    const Slots drawn = v.standard("uniform", {v.batch({1})});
    return {drawn[0], category(v.b, v.parameter(0), drawn[1])};
}

/// Through the eigenvectors, so that a singular covariance works too.
Slots draw_multivariate_normal(const RandomVariable& v) {
    Builder& b = v.b;
    const Slot root = vectorize(b, parse_signature("(n,n)->(n,n)"), {v.parameter(1)}, [&](const Slots& covariance) {
        return Slots{map(b, eigh(b, covariance[0], {}, true, true),
                         [](const Scalars& x) { return x[1] * square_root(larger(x[0], x[0].like(0))); })};
    })[0];
    const Slots drawn = v.standard("normal", {v.batch({1, 2}), dimension(b, root, -1), b.integer(1)});
    return {drawn[0], map(b, ScalarOp::Add, {v.parameter(0), squeeze(b, matmul(b, root, drawn[1]), {-1})})};
}

/// Parameters: the mean, and the Cholesky factors for the rows and for the columns.
Slots draw_matrix_normal(const RandomVariable& v) {
    Builder& b = v.b;
    const Slots drawn =
        v.standard("normal", {v.batch({2, 2, 2}), dimension(b, v.parameter(1), -2), dimension(b, v.parameter(2), -2)});
    const Slot spread = matmul(b, v.parameter(1), matmul(b, drawn[1], last_axes_swapped(b, v.parameter(2))));
    return {drawn[0], map(b, ScalarOp::Add, {v.parameter(0), spread})};
}

/// Bartlett's decomposition. PyMC cuts the fraction off the degrees of freedom.
Slots draw_wishart(const RandomVariable& v) {
    Builder& b = v.b;
    const Slot root = cholesky(b, without_batch(b, v.parameter(1), 2), true, OnSingular::Fail);
    const Slot order = dimension(b, root, 0);
    const Slot batch = v.batch({0, 2});
    const Slot degrees = map(b, {without_batch(b, v.parameter(0), 0), positions_along(b, root, 0)},
                             [](const Scalars& x) { return x[0].to(DType::Int64) - x[1]; });
    const Slots normal = v.standard("normal", {batch, order, order});
    const Slots squares =
        draw(b, "chisquare", normal[0], make_shape(b, {batch, b.integer(1), order}), {degrees}, DType::Float64);
    const Slot lower = map(b, {normal[1], squares[1], diagonal_numbers(b, order, order)}, [](const Scalars& x) {
        return select(x[2] < 0, x[0], select(x[2] > 0, x[0].like(0), square_root(x[1])));
    });
    const Slot factor = matmul(b, root, lower);
    return {squares[0], matmul(b, factor, last_axes_swapped(b, factor))};
}

/// Parameters: the mean, the adjacency matrix, alpha, tau, and whether the matrix is valid.
/// PyMC solves with the whole precision matrix, and not with its root. This does the same.
Slots draw_conditional_autoregression(const RandomVariable& v) {
    Builder& b = v.b;
    const Slot given = v.parameter(1);
    const Slot adjacency = is_sparse(b, given) ? to_dense(b, sparse_of(b, given)) : without_batch(b, given, 2);
    const Slot order = dimension(b, adjacency, 0);
    const Slot alpha = without_batch(b, v.parameter(2), 0);
    const Slot is_proper = map(b, {alpha}, [](const Scalars& x) { return magnitude(x[0]) < 1; });
    const Slot weights = check(b, cast(b, adjacency, DType::Float64), {v.parameter(4), is_proper},
                               "W must be a symmetric adjacency matrix, and alpha must lie between -1 and 1");
    const Slots terms{weights, reduce(b, weights, {ScalarOp::Add, Integers{0}}), diagonal_numbers(b, order, order),
                      alpha, without_batch(b, v.parameter(3), 0)};
    const Slot precision =
        map(b, terms, [](const Scalars& x) { return x[4] * (select(x[2], x[1].like(0), x[1]) - x[3] * x[0]); });
    const Slots drawn = v.standard("normal", {v.batch({1}), order});
    const Slot columns = last_axes_swapped(b, reshape(b, drawn[1], make_shape(b, {b.integer(-1), order})));
    const Slot solved =
        solve_factored(b, cholesky(b, precision, true, OnSingular::Fail), columns, true, OnSingular::Fail);
    const Slot spread = reshape(b, last_axes_swapped(b, solved), shape_of(b, drawn[1]));
    return {drawn[0], map(b, ScalarOp::Add, {v.parameter(0), spread})};
}

/// Parameters: alpha, and the number of breaks. Each weight is what one break takes off the stick.
Slots draw_stick_breaking(const RandomVariable& v) {
    Builder& b = v.b;
    const Slot batch = v.batch({0});
    const Slot shape = make_shape(b, {batch, without_batch(b, v.parameter(1), 0)});
    const Slots drawn =
        draw(b, "beta", v.state, shape, {b.integer(1), expand_dims(b, v.parameter(0), {-1})}, DType::Float64);
    const Slot last = b.integer(-1);
    const Slot ones = full(b, b.number(DType::Float64, 1), {batch, b.integer(1)});
    const Slot left = accumulate(b, map(b, {drawn[1]}, [](const Scalars& x) { return 1 - x[0]; }), ScalarOp::Mul, last);
    return {drawn[0],
            map(b, ScalarOp::Mul, {concatenate(b, {ones, left}, last), concatenate(b, {drawn[1], ones}, last)})};
}

/// Parameters: points, with the density and the distribution function at each. The density is linear between them.
Slots draw_interpolated(const RandomVariable& v) {
    Builder& b = v.b;
    const Slots drawn = v.standard("uniform", {v.batch({1, 1, 1})});
    const Slot points = without_batch(b, v.parameter(0), 1);
    const Slot density = without_batch(b, v.parameter(1), 1);
    const Slot totals = without_batch(b, v.parameter(2), 1);
    const Slot start = search_sorted(b, index(b, totals, {Index::slice(b.integer(1), b.integer(-1))}), drawn[1], false);
    const Slot end = map(b, ScalarOp::Add, {start, b.integer(1)});
    const Slots terms{take(b, points, start, 0), take(b, points, end, 0),   take(b, density, start, 0),
                      take(b, density, end, 0),  take(b, totals, start, 0), drawn[1]};
    return {drawn[0], map(b, terms, [](const Scalars& x) {
                const Scalar slope = (x[3] - x[2]) / (x[1] - x[0]);
                const Scalar mass = x[5] - x[4];
                const Scalar density_there = square_root(larger(x[2] * x[2] + slope * mass * 2, mass.like(0)));
                return x[0] + mass * 2 / (x[2] + density_there);
            })};
}

Slots draw_counts(const RandomVariable& v) {
    return draw_multinomial(v.b, v.state, v.size, v.parameter(0), v.parameter(1));
}

Slots refuse_improper(const RandomVariable& /*variable*/) {
    fail("its distribution is improper, so nothing can draw from it");
}

using Sampler = std::pair<std::string_view, Slots (*)(const RandomVariable&)>;

constexpr auto kSamplers = std::to_array<Sampler>({
    {"DirichletRV", draw_dirichlet},
    {"CategoricalRV", draw_categorical},
    {"MultinomialRV", draw_counts},
    {"MvNormalRV", draw_multivariate_normal},
    {"MatrixNormalRV", draw_matrix_normal},
    {"WishartRV", draw_wishart},
    {"CARRV", draw_conditional_autoregression},
    {"StickBreakingWeightsRV", draw_stick_breaking},
    {"InterpolatedRV", draw_interpolated},
    {"FlatRV", refuse_improper},
    {"HalfFlatRV", refuse_improper},
    {"ICARRV", refuse_improper},
});

}  // namespace

Slot RandomVariable::batch(const Integers& cores) const {
    if (size) {
        return size;
    }
    return compute_shape(b, part(parameters, 0, cores.size()), {Use::Shape}, [cores](Call& call) {
        Dims joint;
        for (std::size_t at = 0; at < cores.size(); ++at) {
            broadcast_into(joint, call.in(at).shape().part(0, call.in(at).rank() - static_cast<int>(cores[at])));
        }
        return joint;
    });
}

Slots RandomVariable::standard(std::string_view distribution, const Slots& sizes) const {
    return draw(b, distribution, state, make_shape(b, sizes), {b.integer(0), b.integer(1)}, DType::Float64);
}

Slots draw_variable(std::string_view op, const RandomVariable& v) {
    if (const auto* sampler = std::ranges::find(kSamplers, op, &Sampler::first); sampler != kSamplers.end()) {
        return sampler->second(v);
    }
    if (!op.ends_with("RV")) {
        fail("there is no kernel for the distribution {}", quoted(op));
    }
    std::string name = to_lower(op.substr(0, op.size() - 2));
    if (among(name, "randint minibatchindex")) {
        name = "integers";
    } else if (name == "standardnormal") {
        name = "normal";
    }
    return draw(v.b, name, v.state, v.size, v.parameters, v.dtype);
}

std::vector<std::string> drawn_variables() {
    std::vector<std::string> names = dialects::theano::scalar_variables();
    for (const Sampler& sampler : kSamplers) {
        names.emplace_back(sampler.first);
    }
    return names;
}

Slot category(Builder& b, Slot chances, Slot uniform) {
    const Slot totals = index(b, move_axis(b, accumulate(b, chances, ScalarOp::Add, b.integer(-1)), -1, 0),
                              {Index::slice({}, b.integer(-1))});
    const Slot reached = map(b, ScalarOp::LessEqual, {move_axis(b, totals, 0, -1), expand_dims(b, uniform, {-1})});
    return reduce(b, reached, {ScalarOp::Add, Integers{-1}, false, DType::Int64, DType::Int64});
}

}  // namespace opscope::exec
