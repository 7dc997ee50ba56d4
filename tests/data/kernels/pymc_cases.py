"""PyMC models of many families. Each becomes its log-density and gradient."""

from collections.abc import Callable

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt

MODELS: dict[str, Callable[[np.random.Generator], None]] = {}


def model(make: Callable[[np.random.Generator], None]) -> Callable[[np.random.Generator], None]:
    MODELS[make.__name__] = make
    return make


@model
def counts(rng: np.random.Generator) -> None:
    rate = pt.exp(rng.normal(size=(30, 3)) @ pm.Laplace("beta", 0, 1, shape=3))
    pm.NegativeBinomial("y", mu=rate, alpha=pm.InverseGamma("alpha", 3, 2), observed=rng.poisson(2, 30))
    pm.ZeroInflatedPoisson("z", pm.Beta("psi", 2, 2), rate, observed=rng.poisson(1, 30))
    pm.HurdleGamma("h", 0.6, 2, rate, observed=rng.gamma(2, size=30) * rng.integers(0, 2, 30))


@model
def horseshoe(rng: np.random.Generator) -> None:
    beta = pm.Normal("z", shape=5) * pm.HalfStudentT("local", 3, shape=5) * pm.HalfCauchy("global", 1)
    score = rng.normal(size=(40, 5)) @ beta
    pm.Bernoulli("y", logit_p=score, observed=rng.integers(0, 2, 40))
    pm.Binomial("n", 9, pm.math.invprobit(score / 9), observed=rng.integers(0, 9, 40))


@model
def ordinal(rng: np.random.Generator) -> None:
    cuts = pm.Normal("cuts", [-1, 0, 1], transform=pm.distributions.transforms.ordered, initval=[-1, 0, 1])
    eta = pm.Normal("slope") * rng.normal(size=25)
    pm.OrderedLogistic("y", eta=eta, cutpoints=cuts, observed=rng.integers(0, 4, 25))
    pm.OrderedProbit("z", eta=eta, cutpoints=cuts, observed=rng.integers(0, 4, 25))


@model
def correlated(rng: np.random.Generator) -> None:
    chol, _, _ = pm.LKJCholeskyCov("cov", n=3, eta=2, sd_dist=pm.Exponential.dist(1))
    pm.MvNormal("y", pm.ZeroSumNormal("mu", shape=3), chol=chol, observed=rng.normal(size=(12, 3)))
    pm.MvStudentT("t", nu=pm.Gamma("nu", 5, 1), mu=np.zeros(3), chol=chol, observed=rng.normal(size=(4, 3)))


@model
def structured_covariance(rng: np.random.Generator) -> None:
    scale, near = pm.LogNormal("scale"), np.diag([1, 1.7, 2.9]) + 0.3
    pm.KroneckerNormal("k", np.zeros(9), covs=[near * scale, near], sigma=scale, observed=rng.normal(size=9))
    pm.MatrixNormal("m", np.zeros((3, 3)), rowcov=near * scale, colcov=near, observed=rng.normal(size=(3, 3)))
    pm.ICAR("phi", W=np.ones((4, 4), int) - np.eye(4, dtype=int), sigma=scale)


@model
def compositional(rng: np.random.Generator) -> None:
    share = pm.Dirichlet("share", np.ones(4))
    pm.DirichletMultinomial("y", 12, share * pm.LogNormal("mass"), observed=rng.multinomial(12, [0.25] * 4, 6))
    pm.Multinomial("m", 5, pm.StickBreakingWeights("sticks", 2.0, K=3), observed=rng.multinomial(5, [0.25] * 4, 6))
    pm.Categorical("c", pm.math.softmax(pm.Normal("w", shape=(7, 4)), axis=1), observed=rng.integers(0, 4, 7))


@model
def survival(rng: np.random.Generator) -> None:
    shape, scale = pm.Gamma("shape", 3, 2), pm.Wald("scale", 1, 2)
    times = np.minimum(rng.weibull(1.5, 20), 1.2)
    pm.Censored("w", pm.Weibull.dist(shape, scale), lower=None, upper=1.2, observed=times)
    pm.Censored("g", pm.Gamma.dist(shape, scale), lower=None, upper=1.2, observed=times)
    pm.Censored("t", pm.StudentT.dist(shape + 2, 0, sigma=scale), lower=None, upper=1.2, observed=times)


@model
def truncated(rng: np.random.Generator) -> None:
    mu, sigma = pm.Uniform("mu", -2, 2), pm.Triangular("sigma", 0.5, 3, 1)
    pm.TruncatedNormal("y", mu, sigma, lower=-1, upper=4, observed=rng.uniform(-1, 4, 15))
    pm.Truncated("p", pm.Poisson.dist(sigma), lower=1, observed=rng.integers(1, 5, 15))
    pm.ExGaussian("e", mu, sigma=sigma, nu=2, observed=rng.normal(size=15))
    pm.SkewNormal("s", mu=mu, sigma=sigma, alpha=pm.Logistic("alpha"), observed=rng.normal(size=15))


@model
def circular(rng: np.random.Generator) -> None:
    kappa = pm.Pareto("kappa", 3, 1)
    pm.VonMises("y", pm.VonMises("mu", 0, 1), kappa, observed=rng.uniform(-3, 3, 20))
    pm.Rice("r", nu=kappa, sigma=pm.Kumaraswamy("sigma", 2, 2), observed=rng.uniform(0.2, 3, 20))
    pm.BetaBinomial("b", 8, kappa, 2, observed=rng.integers(0, 8, 20))


@model
def time_series(rng: np.random.Generator) -> None:
    start = pm.Normal.dist(0, 1)
    volatility = pm.GaussianRandomWalk("volatility", sigma=pm.Exponential("step", 5), init_dist=start, steps=19)
    pm.StudentT("y", 5, sigma=pt.exp(volatility), observed=rng.normal(size=20))
    pm.AR("ar", pm.Normal("rho", 0, 0.5, shape=2), init_dist=pm.Normal.dist(shape=2), observed=rng.normal(size=20))
    pm.GARCH11("garch", 0.2, pm.Beta("alpha", 2, 5), pm.Beta("beta", 2, 5), 1, observed=rng.normal(size=20))


@model
def hidden_markov(rng: np.random.Generator) -> None:
    moves = pt.log(pm.Dirichlet("moves", np.ones((3, 3))))
    emitted = pm.logp(pm.Normal.dist(pm.Normal("means", shape=3)), rng.normal(size=(15, 1)))
    forward, _ = pytensor.scan(
        lambda now, before, moves: now + pt.logsumexp(before[:, None] + moves, axis=0), emitted[1:], emitted[0], moves
    )
    pm.Potential("y", pt.logsumexp(forward[-1]))


@model
def latent_process(rng: np.random.Generator) -> None:
    x = rng.uniform(0, 5, (10, 1))
    length = pm.InverseGamma("length", 5, 5)
    exact = pm.gp.Latent(cov_func=pm.gp.cov.Periodic(1, 2.0, length) + pm.gp.cov.WhiteNoise(0.1)).prior("f", X=x)
    basis = pm.gp.HSGP(m=[6], c=1.5, cov_func=pm.gp.cov.ExpQuad(1, length)).prior("g", X=x)
    pm.Poisson("y", pt.exp(exact + basis), observed=rng.poisson(2, 10))


@model
def change_point(rng: np.random.Generator) -> None:
    year = pm.DiscreteUniform("year", 0, 19)
    rate = pt.switch(np.arange(20) < year, pm.Exponential("early", 1), pm.Gumbel("late", 3, 0.1))
    pm.Poisson("y", rate, observed=np.ma.masked_equal(rng.poisson(2, 20), 3))


@model
def neural_network(rng: np.random.Generator) -> None:
    hidden = pt.tanh(rng.normal(size=(16, 3)) @ pm.Normal("first", shape=(3, 5)))
    parts = [
        pm.Normal.dist(hidden @ pm.Normal("second", shape=5)),
        pm.AsymmetricLaplace.dist(mu=0, b=1, kappa=2, shape=16),
    ]
    pm.Mixture("y", pm.Dirichlet("w", np.ones(2)), parts, observed=rng.normal(size=16))
