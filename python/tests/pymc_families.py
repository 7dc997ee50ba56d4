"""Healthy models of many families. Each function fills the current model."""

from collections.abc import Callable

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt

FAMILIES: dict[str, Callable[[np.random.Generator], None]] = {}
ORDERED = pm.distributions.transforms.ordered


def family(build):
    FAMILIES[build.__name__] = build
    return build


@family
def weibull_survival(rng):
    covariates, times, limit = rng.normal(size=(120, 3)), rng.weibull(1.5, 120), 1.4
    scale = pt.exp(pm.Normal("base") + covariates @ pm.Normal("effect", shape=3))
    lifetime = pm.Weibull.dist(alpha=pm.Gamma("shape", 3, 2), beta=scale)
    pm.Censored("time", lifetime, lower=None, upper=limit, observed=np.minimum(times, limit))


@family
def ordinal_regression(rng):
    cuts = pm.Normal("cuts", [-1, 0, 1], 1, transform=ORDERED)
    leaning = rng.normal(size=(150, 2)) @ pm.Laplace("slope", 0, 1, shape=2)
    pm.OrderedLogistic("answer", eta=leaning, cutpoints=cuts, observed=rng.integers(0, 4, 150))


@family
def gaussian_mixture(rng):
    centres = pm.Normal("centres", [-2, 0, 2], 2, transform=ORDERED)
    weights, widths = pm.Dirichlet("weights", np.ones(3)), pm.HalfCauchy("widths", 1, shape=3)
    pm.NormalMixture("y", weights, centres, sigma=widths, observed=rng.normal(size=200) * 2)


@family
def marginal_gaussian_process(rng):
    places = rng.uniform(0, 5, (40, 2))
    kernel = pm.HalfNormal("height") ** 2 * pm.gp.cov.ExpQuad(2, pm.Gamma("reach", 4, 2, shape=2))
    pm.gp.Marginal(cov_func=kernel).marginal_likelihood("y", places, np.sin(places.sum(1)), pm.HalfNormal("noise"))


@family
def item_response(rng):
    ability = pm.Normal("ability", shape=30)
    sharpness, difficulty = pm.LogNormal("sharpness", 0, 0.5, shape=8), pm.StudentT("difficulty", 4, shape=8)
    guess = pm.Beta("guess", 2, 10, shape=8)
    chance = pm.Deterministic("chance", pm.math.sigmoid(sharpness * (ability[:, None] - difficulty)))
    pm.Bernoulli("right", guess + (1 - guess) * chance, observed=rng.integers(0, 2, (30, 8)))


@family
def hidden_markov(rng):
    def forward(emission, before, moves):
        return emission + pt.logsumexp(before[:, None] + moves, axis=0)

    moves = pt.log(pm.Dirichlet("moves", np.ones((2, 2)) + np.eye(2)))
    levels = pm.Normal("levels", [-1, 1], transform=ORDERED)
    emissions = pm.logp(pm.Normal.dist(levels, pm.HalfNormal("noise")), rng.normal(size=(30, 1)))
    alphas, _ = pytensor.scan(forward, emissions[1:], emissions[0], moves)
    pm.Potential("likelihood", pt.logsumexp(alphas[-1]))


@family
def kalman_filter(rng):
    def step(seen, mean, variance, drift, noise):
        ahead = variance + drift
        gain = ahead / (ahead + noise)
        return mean + gain * (seen - mean), (1 - gain) * ahead, (seen - mean) / pt.sqrt(ahead + noise), ahead + noise

    variances = [pm.InverseGamma("drift", 3, 1), pm.InverseGamma("noise", 3, 1)]
    start = [pm.Normal("start"), pt.ones(()), None, None]
    (*_, surprises, spreads), _ = pytensor.scan(step, pt.as_tensor(rng.normal(size=40).cumsum()), start, variances)
    pm.Potential("likelihood", -0.5 * (surprises**2 + pt.log(spreads)).sum())


@family
def factor_analysis(rng):
    loadings = pm.Normal("loadings", 0.3, 1, shape=(6, 2))
    covariance = loadings @ loadings.T + pt.diag(pm.HalfNormal("unique", shape=6) ** 2)
    pm.MvStudentT("y", nu=pm.Gamma("nu", 8, 1), mu=np.zeros(6), scale=covariance, observed=rng.normal(size=(50, 6)))


@family
def dirichlet_multinomial(rng):
    concentration = pm.Dirichlet("shares", np.ones(5)) * pm.LogNormal("trust", 2, 1)
    pm.DirichletMultinomial("counts", 40, concentration, observed=rng.multinomial(40, np.full(5, 0.2), 25))


@family
def gaussian_copula(rng):
    seen = rng.exponential(size=(80, 2))
    margins = pm.Exponential.dist(pm.HalfNormal("rates", 2, shape=2))
    scores = pm.math.probit(pt.exp(pm.logcdf(margins, seen)))
    link = pm.Uniform("link", -1, 1)
    joint = pm.MvNormal.dist(np.zeros(2), pt.eye(2) + link * (1 - pt.eye(2)))
    pm.Potential("margins", pm.logp(margins, seen).sum())
    pm.Potential("copula", pm.logp(joint, scores).sum() - pm.logp(pm.Normal.dist(), scores).sum())


@family
def change_point_with_missing_counts(rng):
    counts = np.ma.masked_array(rng.poisson(3, 60), np.arange(60) % 17 == 3)
    rate = pt.switch(pm.DiscreteUniform("year", 0, 59) > np.arange(60), *pm.Exponential("rates", 1, shape=2))
    pm.Poisson("accidents", rate, observed=counts)


@family
def directions_and_skewed_errors(rng):
    hours = pm.Data("hours", rng.uniform(0, 24, 90))
    heading = pm.VonMises("heading", 0, 1) + pm.Normal("turn", 0, 0.1) * pt.sin(hours)
    pm.VonMises("wind", heading, pm.Gamma("steadiness", 2, 1), observed=rng.uniform(-3, 3, 90))
    pm.SkewNormal("speed", pt.cos(heading), pm.HalfStudentT("gust", 4, 1), pm.Normal("skew"), observed=rng.random(90))
