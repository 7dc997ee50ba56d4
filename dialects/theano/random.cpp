// Random variables. The first result of each is the next state of its generator.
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

/// A number n stands for 0, ..., n - 1.
void permutation(Inference& at) {
    const std::size_t given = first_parameter(at);
    const Extents one = at.rank(given) == 0 ? Extents{at.scalar(given)} : at.shape(given);
    at.set(joined(batch_of(at, {at.rank(given)}), one), 1);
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

void add_random(OpTable& all) {
    constexpr OpKind kKind = OpKind::Random;
    constexpr std::string_view kScalar =
        "Uniform Normal StandardNormal HalfNormal LogNormal Exponential Gamma InvGamma GenGamma ChiSquare Beta "
        "BetaClipped Cauchy HalfCauchy StudentT Laplace Logistic Gumbel Pareto Weibull TruncExponential Triangular "
        "Wald VonMises Bernoulli Binomial BetaBinomial NegBinomial Poisson Geometric HyperGeometric Integers RandInt "
        "MinibatchIndex";
    for (const std::string_view name : opscope::split(kScalar, ' ')) {
        all.add(std::string(name) + "RV", {kKind, scalar_draws, {}, "rng size parameter"});
    }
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
