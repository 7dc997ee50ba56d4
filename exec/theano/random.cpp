#include "exec/ops/random.h"

#include "base/text.h"
#include "exec/core/call.h"
#include "exec/ops/control.h"
#include "exec/ops/elementwise.h"
#include "exec/ops/indexing.h"
#include "exec/ops/linalg.h"
#include "exec/ops/matmul.h"
#include "exec/ops/shape.h"
#include "exec/ops/sort.h"
#include "exec/theano/converters.h"

namespace opscope::exec {
namespace {

/// The inputs of a random variable, whichever generation orders them.
struct Variable {
    Builder& b;
    Slot state;
    Slot size;  ///< left out when the parameters give it
    Slots parameters;

    explicit Variable(const Lowering& n) : b(n.b), state(n.in(0)), size(n.optional(1)) {
        // Before signatures, the type's code was the third input, and an empty size meant none.
        const bool old = !n.attributes.has("signature");
        parameters = n.from(old && n.node.op != "RandomFunction" ? 3 : 2);
        if (size && old && n.input_type(1).elements() == 0) {
            size = {};
        }
    }

    Slot parameter(std::size_t at) const { return nth(parameters, at); }

    /// The size, or else the batch shape of `like`, whose last `core` axes are no part of it.
    Slot batch(Slot like, std::int64_t core) const {
        return size ? size : index(b, shape_of(b, like), {Index::slice({}, b.integer(-core))});
    }

    Slots standard(std::string_view distribution, const Slots& sizes) const {
        return draw(b, distribution, state, make_shape(b, sizes), {b.integer(0), b.integer(1)}, DType::Float64);
    }
};

Slots convert_dirichlet(const Variable& v) {
    const Slot shape = make_shape(v.b, {v.batch(v.parameter(0), 1), dimension(v.b, v.parameter(0), -1)});
    const Slots drawn = draw(v.b, "gamma", v.state, shape, {v.parameter(0), v.b.integer(1)}, DType::Float64);
    return {drawn[0], map(v.b, ScalarOp::Div, {drawn[1], reduce(v.b, drawn[1], {ScalarOp::Add, Integers{-1}, true})})};
}

/// How many of the running totals of `chances` each uniform number reaches.
Slot category(Builder& b, Slot chances, Slot uniform) {
    const Slot totals = index(b, move_axis(b, accumulate(b, chances, ScalarOp::Add, b.integer(-1)), -1, 0),
                              {Index::slice({}, b.integer(-1))});
    const Slot reached = map(b, ScalarOp::LessEqual, {move_axis(b, totals, 0, -1), expand_dims(b, uniform, {-1})});
    return reduce(b, reached, {ScalarOp::Add, Integers{-1}, false, DType::Int64, DType::Int64});
}

Slots convert_categorical(const Variable& v) {
    const Slots drawn = v.standard("uniform", {v.batch(v.parameter(0), 1)});
    return {drawn[0], category(v.b, v.parameter(0), drawn[1])};
}

/// Through the eigenvectors, so that a singular covariance works too.
Slots convert_multivariate_normal(const Variable& v) {
    Builder& b = v.b;
    const Slot root = vectorize(b, parse_signature("(n,n)->(n,n)"), {v.parameter(1)}, [&](const Slots& covariance) {
        return Slots{map(b, eigh(b, covariance[0], {}, true, true),
                         [](const Scalars& x) { return x[1] * square_root(larger(x[0], x[0].like(0))); })};
    })[0];
    const Slot mean = broadcast_to(b, v.parameter(0), shape_of(b, diagonal(b, root, 0, -2, -1)), true);
    const Slots drawn = v.standard("normal", {v.batch(mean, 1), dimension(b, mean, -1), b.integer(1)});
    return {drawn[0], map(b, ScalarOp::Add, {mean, squeeze(b, matmul(b, root, drawn[1]), {-1})})};
}

/// A number n stands for 0, ..., n - 1.
Slots convert_permutation(const Lowering& n) {
    const Variable v(n);
    const int rank = n.rank(n.inputs.size() - 1);
    if (rank > 0 && (v.size || n.attributes.integer("ndim_supp", rank) != rank)) {
        fail("there is no kernel for a batch of permutations");
    }
    const Slot count = rank == 0 ? v.parameter(0) : dimension(n.b, v.parameter(0), 0);
    const Slots drawn = v.standard("uniform", v.size ? Slots{v.size, count} : Slots{count});
    const Slot order = argsort(n.b, drawn[1], n.b.integer(-1));
    return {drawn[0], rank == 0 ? order : take(n.b, v.parameter(0), order, 0)};
}

Slots convert_distribution(const Lowering& n, const std::string& name) {
    Variable v(n);
    if (name == "multinomial") {
        return draw_multinomial(n.b, v.state, v.size, v.parameter(0), v.parameter(1));
    }
    if (name.starts_with("permutation")) {
        return convert_permutation(n);
    }
    if (name.starts_with("random_integers")) {  // both ends are included
        v.parameters = {v.parameter(0), map(n.b, ScalarOp::Add, {v.parameter(1), n.b.integer(1)})};
    }
    const std::string_view known =
        name.starts_with("random_integers") || name == "randint" ? std::string_view("integers") : name;
    return draw(n.b, known, v.state, v.size, v.parameters, n.output_dtype(1));
}

/// The state is a matrix of MRG31k3p streams. Its first number keys our generator, and counts the calls.
Slots convert_mrg_uniform(const Lowering& n) {
    const Slot key = cast(n.b, index(n.b, n.in(0), {Index::scalar(n.b.integer(0))}), kRandomStateType);
    const Slots drawn = draw(n.b, "uniform", key, n.in(1), {n.b.integer(0), n.b.integer(1)}, n.output_dtype(1));
    const Index first = Index::scalar(n.b.integer(0));
    return {update(n.b, n.in(0), {first, first}, n.b.integer(1), ScalarOp::Add), drawn[1]};
}

/// Inputs: rows of chances, one uniform number for each row and draw, and the number of draws.
Slot convert_multinomial_from_uniform(const Lowering& n) {
    const Slot shape = make_shape(n.b, {n.b.integer(-1), dimension(n.b, n.in(0), 0)});
    const Slot chosen = expand_dims(n.b, category(n.b, n.in(0), reshape(n.b, n.in(1), shape)), {-1});
    return reduce(n.b, map(n.b, ScalarOp::Equal, {chosen, positions_along(n.b, n.in(0), 1)}),
                  {ScalarOp::Add, Integers{0}, false, DType::Int64, DType::Int64});
}

Slot convert_make_generator(const Lowering& n) {
    const Slot seed =
        n.optional(0) ? reduce(n.b, n.in(0), {.result = kRandomStateType}) : n.b.number(kRandomStateType, 0);
    return stack(n.b, {seed, n.b.number(kRandomStateType, 0)}, kRandomStateType);
}

}  // namespace

void add_random_converters(Converters& all) {
    constexpr std::string_view kNames =
        "Uniform Normal HalfNormal LogNormal Exponential Gamma InvGamma GenGamma ChiSquare Beta Cauchy HalfCauchy "
        "StudentT Laplace Logistic Gumbel Pareto Weibull TruncExponential Triangular Wald VonMises Bernoulli Binomial "
        "BetaBinomial NegBinomial Poisson Geometric HyperGeometric Integers RandInt Multinomial Permutation";
    for (const std::string_view name : opscope::split(kNames, ' ')) {
        all.add(std::string(name) + "RV",
                [name](const Lowering& n) { return convert_distribution(n, to_lower(name)); });
    }
    all.add("StandardNormalRV", [](const Lowering& n) { return convert_distribution(n, "normal"); });
    all.add("BetaClippedRV", [](const Lowering& n) { return convert_distribution(n, "beta"); });
    all.add("MinibatchIndexRV", [](const Lowering& n) { return convert_distribution(n, "integers"); });
    all.add("DirichletRV", [](const Lowering& n) { return convert_dirichlet(Variable(n)); });
    all.add("CategoricalRV", [](const Lowering& n) { return convert_categorical(Variable(n)); });
    all.add("MvNormalRV", [](const Lowering& n) { return convert_multivariate_normal(Variable(n)); });
    all.add("RandomFunction", [](const Lowering& n) {
        return convert_distribution(n, replace_all(n.attributes.text("fn"), "_helper", ""));
    });
    all.add("mrg_uniform GPU_mrg_uniform GPUA_mrg_uniform", convert_mrg_uniform);
    all.add("MultinomialFromUniform GPUAMultinomialFromUniform", convert_multinomial_from_uniform);
    all.add("DefaultGeneratorMakerOp RandomStateConstructor", convert_make_generator);
}

}  // namespace opscope::exec
