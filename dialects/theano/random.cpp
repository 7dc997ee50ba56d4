// Random variables. The first result of each is the next state of its generator.
#include <algorithm>

#include "base/text.h"
#include "dialects/theano/ops.h"

namespace opscope::dialects::theano {
namespace {

/// Before signatures, the type's code was the third input.
std::size_t first_parameter(const Inference& at) {
    return at.attributes.has("signature") || at.attributes.has("fn") ? 2 : 3;
}

/// The size, or else what the parameters broadcast to without their core axes. `cores` counts those.
Extents batch_of(Inference& at, const Integers& cores) {
    const bool is_empty_for_none = !at.attributes.has("signature");
    Extents batch;
    const bool has_size = at.has(1) && !(is_empty_for_none && at.size(1, 0).is(0));
    if (has_size) {
        batch = at.elements(1);
    }
    for (std::size_t index = 0; first_parameter(at) + index < at.input_count(); ++index) {
        const Extents& shape = at.shape(first_parameter(at) + index);
        const std::int64_t core = index < cores.size() ? cores[index] : 0;
        const Extents joint = at.broadcast(batch, part_of(shape, 0, std::ssize(shape) - core));
        batch = has_size ? batch : joint;
    }
    return batch;
}

void scalar_draws(Inference& at) {
    at.set(batch_of(at, {}), 1);
}

void categorical(Inference& at) {
    at.set(batch_of(at, {1}), 1);
}

void dirichlet(Inference& at) {
    at.set(joined(batch_of(at, {1}), {at.size(first_parameter(at), -1)}), 1);
}

void multinomial(Inference& at) {
    at.set(joined(batch_of(at, {0, 1}), {at.size(first_parameter(at) + 1, -1)}), 1);
}

void multivariate_normal(Inference& at) {
    const std::size_t mean = first_parameter(at);
    at.needs_positive_definite(mean + 1);
    const Extent order = at.same(at.size(mean + 1, -2), at.size(mean + 1, -1), "the sides of the covariance");
    at.set(joined(batch_of(at, {1, 2}), {at.broadcast(at.size(mean, -1), order)}), 1);
}

/// Of the parameters after it, PyMC lets none vary over a batch.
void like_the_mean(Inference& at) {
    const std::size_t mean = first_parameter(at);
    const Extents batch = at.has(1) ? at.elements(1) : part_of(at.shape(mean), 0, -1);
    at.set(joined(batch, {at.size(mean, -1)}), 1);
}

void intrinsic_autoregression(Inference& at) {
    at.set(joined(batch_of(at, {2}), {at.size(first_parameter(at), -1)}), 1);
}

void matrix_normal(Inference& at) {
    const std::size_t mean = first_parameter(at);
    at.set(joined(batch_of(at, {2, 2, 2}), {at.size(mean + 1, -2), at.size(mean + 2, -2)}), 1);
}

void wishart(Inference& at) {
    const std::size_t scale = first_parameter(at) + 1;
    at.needs_positive_definite(scale);
    at.set(joined(batch_of(at, {0, 2}), part_of(at.shape(scale), -2)), 1);
}

void stick_breaking(Inference& at) {
    at.set(joined(batch_of(at, {}), {at.scalar(first_parameter(at) + 1) + 1}), 1);
}

/// A number n stands for 0, ..., n - 1.
void permutation(Inference& at) {
    const std::size_t given = first_parameter(at);
    const std::int64_t core = population_rank(at.attributes, at.rank(given));
    const Extents one = core == 0 ? Extents{at.scalar(given)} : part_of(at.shape(given), -core);
    at.set(joined(batch_of(at, {core}), one), 1);
}

/// Parameters: the population, perhaps its chances, and the shape of one sample.
void choice(Inference& at) {
    const std::size_t given = first_parameter(at);
    const std::int64_t core = population_rank(at.attributes, at.rank(given));
    const Extents item = core > 1 ? part_of(at.shape(given), 1 - core) : Extents();
    at.set(joined(joined(batch_of(at, {core, 1, 1}), at.elements(at.input_count() - 1)), item), 1);
}

void by_function_name(Inference& at) {
    const std::string function = at.text("fn");
    if (function.starts_with("multinomial")) {
        multinomial(at);
    } else if (function.starts_with("permutation")) {
        permutation(at);
    } else {
        scalar_draws(at);
    }
}

void from_streams(Inference& at) {
    infer_same_shape(at);
    at.set(at.elements(1), 1);
}

}  // namespace

std::vector<std::string> scalar_variables() {
    constexpr std::string_view kNames =
        "Uniform Normal StandardNormal HalfNormal LogNormal Exponential Gamma InvGamma GenGamma ChiSquare Beta "
        "BetaClipped Cauchy HalfCauchy StudentT Laplace Logistic Gumbel Pareto Weibull TruncExponential Triangular "
        "Wald VonMises Bernoulli Binomial BetaBinomial NegBinomial Poisson Geometric HyperGeometric Integers RandInt "
        "MinibatchIndex TruncatedNormal SkewNormal SkewStudentT Rice Moyal PolyaGamma DiscreteUniform "
        "pymc_extras.distributions.continuous.GenExtreme pymc_extras.distributions.discrete.GeneralizedPoisson";
    std::vector<std::string> names;
    for (const std::string_view name : opscope::split(kNames, ' ')) {
        names.push_back(std::string(name) + "RV");
    }
    return names;
}

std::int64_t population_rank(const Attributes& attributes, std::int64_t rank) {
    // "(a0,a1),(2)->..." has two, and "()->(x)" has none. Before signatures there were no batches.
    const std::string signature = attributes.text("signature");
    if (signature.empty()) {
        return rank;
    }
    const std::string_view first = std::string_view(signature).substr(0, signature.find(')'));
    return first == "(" ? 0 : std::ranges::count(first, ',') + 1;
}

void add_random(OpTable& all) {
    constexpr OpKind kKind = OpKind::Random;
    for (const std::string& name : scalar_variables()) {
        all.add(name, {kKind, scalar_draws, {}, "rng size parameter"});
    }
    all.add("FlatRV HalfFlatRV", {kKind, scalar_draws});
    all.add("InterpolatedRV", {kKind, [](Inference& at) { at.set(batch_of(at, {1, 1, 1}), 1); }});
    all.add("MatrixNormalRV", {kKind, matrix_normal});
    all.add("WishartRV", {kKind, wishart});
    all.add("CARRV", {kKind, like_the_mean, {}, "rng size mu W alpha tau W_is_valid"});
    all.add("ICARRV", {kKind, intrinsic_autoregression});
    all.add("StickBreakingWeightsRV", {kKind, stick_breaking});
    all.add("ChoiceWithoutReplacement", {kKind, choice});
    all.add("CategoricalRV", {kKind, categorical});
    all.add("DirichletRV", {kKind, dirichlet});
    all.add("MultinomialRV", {kKind, multinomial});
    all.add("MvNormalRV", {kKind, multivariate_normal});
    all.add("PermutationRV", {kKind, permutation});
    all.add("RandomFunction", {kKind, by_function_name});
    all.add("mrg_uniform GPU_mrg_uniform GPUA_mrg_uniform", {kKind, from_streams, {}, "state size"});
    all.add("MultinomialFromUniform GPUAMultinomialFromUniform", {kKind, infer_same_shape});
    all.add("DefaultGeneratorMakerOp RandomStateConstructor",
            {kKind, [](Inference& at) { at.results[0].kind = TypeKind::Random; }});
}

}  // namespace opscope::dialects::theano
