#include "exec/ops/random.h"

#include <cfloat>
#include <cmath>
#include <numbers>
#include <random>

#include "base/hash.h"
#include "base/text.h"
#include "exec/core/call.h"
#include "exec/ops/elementwise.h"

namespace opscope::exec {
namespace {

/// SplitMix64.
class Engine {
public:
    using result_type = std::uint64_t;

    Engine(std::uint64_t seed, const Progress& progress) : state_(seed), progress_(progress) {}
    static constexpr result_type min() { return 0; }
    static constexpr result_type max() { return ~result_type{0}; }

    /// Throws Cancelled when the user has asked to stop, since one sample may take any number of these.
    result_type operator()() {
        if (state_ % 1024 == 0) {
            progress_.throw_if_stopped();
        }
        std::uint64_t bits = state_ += 0x9E3779B97F4A7C15ULL;
        bits = (bits ^ bits >> 30U) * 0xBF58476D1CE4E5B9ULL;
        bits = (bits ^ bits >> 27U) * 0x94D049BB133111EBULL;
        return bits ^ bits >> 31U;
    }

    /// Strictly between 0 and 1, and still below 1 as a float32.
    double uniform() { return (static_cast<double>((*this)() >> 12U) + 0.5) * 0x1p-52 * (1 - 0x1p-25); }
    double normal() { return normal_(*this); }
    double exponential() { return -std::log(uniform()); }
    double cauchy() { return std::tan(std::numbers::pi * (uniform() - 0.5)); }
    double gamma(double shape) { return std::gamma_distribution(within(shape, 1e-300, 1e300))(*this); }
    /// It stays finite for a shape so small that the number itself underflows.
    double log_gamma(double shape) {
        if (within(shape, 0) >= 1) {
            return std::log(gamma(shape));
        }
        const double larger_shape = std::log(gamma(shape + 1));
        return larger_shape - exponential() / shape;
    }
    double beta(double a, double b) {
        const double first = log_gamma(within(a, 1e-300));
        return 1 / (1 + std::exp(log_gamma(within(b, 1e-300)) - first));
    }
    double poisson(double mean) {
        return within(mean, 0, 1e15) == 0 ? 0 : static_cast<double>(std::poisson_distribution<long>(mean)(*this));
    }
    double binomial(double trials, double chance) {
        std::binomial_distribution<long> counts(static_cast<long>(within(trials, 0, 1e15)), within(chance, 0, 1));
        return static_cast<double>(counts(*this));
    }

    static double within(double parameter, double least, double most = HUGE_VAL) {
        if (!(parameter >= least && parameter <= most)) {
            fail("{} is outside the domain of the distribution's parameter", parameter);
        }
        return parameter;
    }

private:
    std::uint64_t state_;
    const Progress& progress_;
    std::normal_distribution<double> normal_;
};

double scale(double parameter) {
    return Engine::within(parameter, 0);
}

double triangular(Engine& e, const double* p) {
    const double u = e.uniform();
    const double width = p[2] - p[0];
    return u * width < p[1] - p[0] ? p[0] + std::sqrt(u * width * (p[1] - p[0]))
                                   : p[2] - std::sqrt((1 - u) * width * (p[2] - p[1]));
}

/// Michael, Schucany and Haas.
double wald(Engine& e, const double* p) {
    const double y = scale(p[0]) * std::pow(e.normal(), 2);
    const double x = p[0] + p[0] / (2 * scale(p[1])) * (y - std::sqrt(4 * p[1] * y + y * y));
    return e.uniform() * (p[0] + x) <= p[0] ? x : p[0] * p[0] / x;
}

/// Best and Fisher.
double von_mises(Engine& e, const double* p) {
    const double kappa = std::max(Engine::within(p[1], 0, 1e12), 1e-6);
    const double r = (1 + std::sqrt(1 + 4 * kappa * kappa)) / (2 * kappa);
    while (true) {
        const double angle = std::numbers::pi * (2 * e.uniform() - 1);
        const double f = (1 + r * std::cos(angle)) / (r + std::cos(angle));
        const double c = kappa * (r - f);
        if (e.uniform() <= c * std::exp(1 - c)) {
            return std::remainder(p[0] + std::copysign(std::acos(std::clamp(f, -1.0, 1.0)), angle),
                                  2 * std::numbers::pi);
        }
    }
}

double hypergeometric(Engine& e, const double* p) {
    double good = scale(p[0]);
    const double total = good + scale(p[1]);
    const auto draws = static_cast<std::int64_t>(Engine::within(p[2], 0, std::min(total, 1e9)));
    for (std::int64_t drawn = 0; drawn < draws; ++drawn) {
        good -= e.uniform() * (total - static_cast<double>(drawn)) < good ? 1 : 0;
    }
    return p[0] - good;
}

/// Of the standard normal distribution between the bounds. Each proposal is taken about half the time or more.
double normal_between(Engine& e, double lower, double upper) {
    if (upper <= 0 && lower < 0) {
        return -normal_between(e, -upper, -lower);
    }
    const double width = upper - lower;
    // Robert's best rate for an exponential proposal in a tail.
    const double rate = lower / 2 + std::hypot(lower, 2) / 2;
    while (true) {
        double x = 0;
        double log_chance = 0;
        if (lower >= 0) {
            x = lower - std::log1p(e.uniform() * std::expm1(-rate * width)) / rate;
            log_chance = -(x - rate) * (x - rate) / 2;
        } else if (width < 2.5) {
            x = lower + width * e.uniform();
            log_chance = -x * x / 2;
        } else {
            x = e.normal();
        }
        if (x >= lower && x <= upper && -e.exponential() <= log_chance) {
            return x;
        }
    }
}

/// Parameters: the mean, the deviation, and the two bounds.
double truncated_normal(Engine& e, const double* p) {
    const double deviation = Engine::within(p[1], DBL_MIN);
    const double lower = Engine::within((p[2] - p[0]) / deviation, -HUGE_VAL, 1e150);
    const double upper = Engine::within((p[3] - p[0]) / deviation, std::max(lower, -1e150));
    return std::clamp(p[0] + deviation * normal_between(e, lower, upper), p[2], std::max(p[2], p[3]));
}

/// Parameters: the location, the scale and the slant.
double skew_normal(Engine& e, const double* p) {
    const double folded = std::abs(e.normal());
    return p[0] + scale(p[1]) * (p[2] * folded + e.normal()) / std::hypot(1, p[2]);
}

/// Jones and Faddy's. Parameters: the two shapes, the location and the scale.
double skew_student(Engine& e, const double* p) {
    const double first = e.log_gamma(p[0]);
    const double log_odds = first - e.log_gamma(p[1]);
    return p[2] + scale(p[3]) * std::sqrt(p[0] + p[1]) * std::sinh(log_odds / 2);
}

double rice(Engine& e, const double* p) {
    const double along = scale(p[0]) + e.normal();
    return scale(p[1]) * std::hypot(along, e.normal());
}

/// Its defining sum of gamma numbers. The terms that are too small to vary the result are replaced by their mean.
double polya_gamma(Engine& e, const double* p) {
    constexpr double kPi = std::numbers::pi;
    const double tilt = Engine::within(std::abs(p[1]), 0, 1e6);
    double sum = 0;
    double weights_left = tilt < 1e-8 ? 0.25 : std::tanh(tilt / 2) / (2 * tilt);
    for (int term = 0; term < 100 + static_cast<int>(tilt); ++term) {
        const double weight = 2 / (std::pow(kPi * (2 * term + 1), 2) + tilt * tilt);
        sum += weight * e.gamma(p[0]);
        weights_left -= weight;
    }
    return sum + p[0] * weights_left;
}

/// Parameters: the location, the scale and the shape.
double extreme_value(Engine& e, const double* p) {
    const double gumbel = -std::log(e.exponential());
    return p[0] + scale(p[1]) * (p[2] == 0 ? gumbel : std::expm1(p[2] * gumbel) / p[2]);
}

/// Consul's. With a positive second parameter it counts the members of a branching process.
double generalized_poisson(Engine& e, const double* p) {
    const double theta = scale(p[0]);
    const double lambda = Engine::within(p[1], -1, 1);
    double count = 0;
    if (lambda >= 0) {
        double born = e.poisson(theta);
        while (born > 0) {
            count += born;
            born = e.poisson(lambda * born);
        }
        return count;
    }
    double mass_left = e.uniform() - std::exp(-Engine::within(theta, 0, 1e7));
    while (mass_left > 0 && theta + lambda * (count + 1) > 0) {
        const double rate = theta + lambda * ++count;
        mass_left -= theta * std::exp((count - 1) * std::log(rate) - rate - std::lgamma(count + 1));
    }
    return count;
}

constexpr std::size_t kMostParameters = 4;

struct Distribution {
    std::string_view name;
    std::size_t parameters;
    double (*sample)(Engine&, const double*);
};

/// Parameters are in the order, and with the meaning, that PyTensor's and PyMC's ops of these names give them.
constexpr auto kDistributions = std::to_array<Distribution>({
    {"uniform", 2, [](Engine& e, const double* p) { return p[0] + (p[1] - p[0]) * e.uniform(); }},
    {"normal", 2, [](Engine& e, const double* p) { return p[0] + scale(p[1]) * e.normal(); }},
    {"halfnormal", 2, [](Engine& e, const double* p) { return p[0] + scale(p[1]) * std::abs(e.normal()); }},
    {"lognormal", 2, [](Engine& e, const double* p) { return std::exp(p[0] + scale(p[1]) * e.normal()); }},
    {"exponential", 1, [](Engine& e, const double* p) { return scale(p[0]) * e.exponential(); }},
    {"gamma", 2, [](Engine& e, const double* p) { return scale(p[1]) * e.gamma(p[0]); }},
    {"invgamma", 2, [](Engine& e, const double* p) { return scale(p[1]) / e.gamma(p[0]); }},
    {"gengamma", 3, [](Engine& e, const double* p) { return scale(p[2]) * std::pow(e.gamma(p[0] / p[1]), 1 / p[1]); }},
    {"chisquare", 1, [](Engine& e, const double* p) { return 2 * e.gamma(p[0] / 2); }},
    {"beta", 2, [](Engine& e, const double* p) { return e.beta(p[0], p[1]); }},
    {"betaclipped", 2,
     [](Engine& e, const double* p) { return std::clamp(e.beta(p[0], p[1]), DBL_TRUE_MIN, 1 - DBL_EPSILON / 2); }},
    {"loggamma", 1, [](Engine& e, const double* p) { return e.log_gamma(p[0]); }},
    {"cauchy", 2, [](Engine& e, const double* p) { return p[0] + scale(p[1]) * e.cauchy(); }},
    {"halfcauchy", 2, [](Engine& e, const double* p) { return p[0] + scale(p[1]) * std::abs(e.cauchy()); }},
    {"studentt", 3,
     [](Engine& e, const double* p) { return p[1] + p[2] * e.normal() / std::sqrt(2 * e.gamma(p[0] / 2) / p[0]); }},
    {"laplace", 2,
     [](Engine& e, const double* p) { return p[0] + scale(p[1]) * std::copysign(e.exponential(), e.normal()); }},
    {"logistic", 2, [](Engine& e, const double* p) { return p[0] - scale(p[1]) * std::log(1 / e.uniform() - 1); }},
    {"gumbel", 2, [](Engine& e, const double* p) { return p[0] - scale(p[1]) * std::log(e.exponential()); }},
    {"pareto", 2, [](Engine& e, const double* p) { return scale(p[1]) * std::exp(e.exponential() / scale(p[0])); }},
    {"weibull", 1, [](Engine& e, const double* p) { return std::pow(e.exponential(), 1 / scale(p[0])); }},
    {"truncexponential", 3,
     [](Engine& e, const double* p) { return p[1] - p[2] * std::log1p(e.uniform() * std::expm1(-p[0])); }},
    {"triangular", 3, triangular},
    {"wald", 2, wald},
    {"wald", 3, [](Engine& e, const double* p) { return wald(e, p) + p[2]; }},
    {"truncatednormal", 4, truncated_normal},
    {"skewnormal", 3, skew_normal},
    {"skewstudentt", 4, skew_student},
    {"rice", 2, rice},
    {"moyal", 2, [](Engine& e, const double* p) { return p[0] - 2 * scale(p[1]) * std::log(std::abs(e.normal())); }},
    {"polyagamma", 2, polya_gamma},
    {"genextreme", 3, extreme_value},
    {"vonmises", 2, von_mises},
    {"bernoulli", 1, [](Engine& e, const double* p) { return e.uniform() < Engine::within(p[0], 0, 1) ? 1.0 : 0.0; }},
    {"binomial", 2, [](Engine& e, const double* p) { return e.binomial(p[0], p[1]); }},
    {"betabinomial", 3, [](Engine& e, const double* p) { return e.binomial(p[0], e.beta(p[1], p[2])); }},
    {"negbinomial", 2, [](Engine& e, const double* p) { return e.poisson(e.gamma(p[0]) * (1 - p[1]) / p[1]); }},
    {"poisson", 1, [](Engine& e, const double* p) { return e.poisson(p[0]); }},
    {"geometric", 1,
     [](Engine& e, const double* p) { return 1 + std::floor(e.exponential() / -std::log1p(-scale(p[0]))); }},
    {"hypergeometric", 3, hypergeometric},
    {"generalizedpoisson", 2, generalized_poisson},
    {"discreteuniform", 2,
     [](Engine& e, const double* p) { return p[0] + std::floor(Engine::within(p[1] - p[0] + 1, 1) * e.uniform()); }},
    {"integers", 2,
     [](Engine& e, const double* p) { return p[0] + std::floor(Engine::within(p[1] - p[0], 1) * e.uniform()); }},
});

/// Reads the state from input 0, or else from `own`, and writes the next one to output 0.
Engine advance(Call& call, std::array<std::uint64_t, 2>& own) {
    std::array<std::uint64_t, 2> state = own;
    ++own[1];
    if (call.has(0)) {
        state = {static_cast<std::uint64_t>(call.in(0).integer(0)), static_cast<std::uint64_t>(call.in(0).integer(1))};
    }
    ++state[1];
    std::ranges::copy(state, call.out(0, kRandomStateType, {2}).data<std::uint64_t>());
    return {Hash().add(call.runtime().seed).add(state[0]).add(state[1]).value(), call.runtime().progress};
}

/// By name, so that a node draws the same numbers in two versions of a model.
std::uint64_t key_of_site(const Builder& b) {
    Hash hash;
    for (SiteId id = b.site; id != kNone; id = b.program().sites[id].parent) {
        const Site& site = b.program().sites[id];
        std::string_view name = site.node->name;
        if (name.empty() && !site.node->outputs.empty() && site.node->outputs[0] != kNone) {
            name = site.graph->values[site.node->outputs[0]].name;
        }
        hash.add(name).add(name.empty() ? site.number : 0);
    }
    return hash.value();
}

class DrawKernel {
public:
    DrawKernel(const Distribution& distribution, std::uint64_t key, DType dtype)
        : distribution_(distribution), state_{key, 0}, dtype_(dtype) {}

    void operator()(Call& call) {
        Engine engine = advance(call, state_);
        Dims shape = call.has(1) ? call.in(1).to_dims() : Dims();
        for (std::size_t at = 2; !call.has(1) && at < call.inputs(); ++at) {
            broadcast_into(shape, call.in(at).shape());
        }
        const Tensor& result = call.out(1, dtype_, shape);
        std::array<Tensor, kMostParameters> varying;
        std::array<double, kMostParameters> values{};
        for (std::size_t at = 0; result.size() > 0 && at < distribution_.parameters; ++at) {
            const Tensor spread = call.in(at + 2).broadcast_to(shape);
            values[at] = spread.real();
            varying[at] = spread.is_uniform() ? Tensor() : call.contiguous(spread);
        }
        for (std::int64_t position = 0, count = result.size(); position < count; ++position) {
            for (std::size_t at = 0; at < varying.size(); ++at) {
                values[at] = varying[at] ? varying[at].data<double>()[position] : values[at];
            }
            const double value = distribution_.sample(engine, values.data());
            if (dtype_ == DType::Float32) {
                result.data<float>()[position] = static_cast<float>(value);
            } else {
                result.data<double>()[position] = value;
            }
        }
    }

private:
    const Distribution& distribution_;
    std::array<std::uint64_t, 2> state_;
    DType dtype_;
};

}  // namespace

Slots draw(Builder& b, std::string_view distribution, Slot state, Slot shape, const Slots& parameters, DType dtype) {
    const auto* found = std::ranges::find_if(kDistributions, [&](const Distribution& known) {
        return known.name == distribution && known.parameters == parameters.size();
    });
    if (found == kDistributions.end()) {
        fail("there is no kernel for the distribution {} with {} parameters", quoted(distribution), parameters.size());
    }
    const DType work = dtype == DType::Float32 ? dtype : DType::Float64;
    Slots results = b.emit({"random numbers", Affinity::Host, {Use::Host}, DrawKernel(*found, key_of_site(b), work)},
                           Slots{state, shape} + cast(b, parameters, DType::Float64), {kRandomStateType, work});
    results[1] = cast(b, results[1], dtype);
    return results;
}

Slots draw_multinomial(Builder& b, Slot state, Slot shape, Slot trials, Slot weights) {
    const auto run = [own = std::array<std::uint64_t, 2>{key_of_site(b), 0}](Call& call) mutable {
        Engine engine = advance(call, own);
        const std::int64_t categories = call.in(3).dim(-1);
        Dims batch = call.has(1) ? call.in(1).to_dims() : call.in(2).shape();
        broadcast_into(batch, call.in(3).shape().part(0, call.in(3).rank() - 1));
        auto* counts = call.out(1, DType::Int64, batch + Dims{categories}).data<std::int64_t>();
        const Tensor totals = call.in(2).broadcast_to(batch);
        const Tensor chances = call.in(3).broadcast_to(call.out(1).shape());
        for (std::int64_t position = 0; position < chances.size();) {
            double left = totals.real(position / categories);
            double mass = 1;
            for (std::int64_t category = 1; category <= categories; ++category, ++position) {
                const double chance = Engine::within(chances.real(position), 0, 1);
                const double count =
                    engine.binomial(left, category == categories || chance >= mass ? 1 : chance / mass);
                counts[position] = static_cast<std::int64_t>(count);
                left -= count;
                mass -= chance;
            }
        }
    };
    return b.emit({"random numbers", Affinity::Host, {Use::Host}, run}, {state, shape, trials, weights},
                  {kRandomStateType, DType::Int64});
}

}  // namespace opscope::exec
