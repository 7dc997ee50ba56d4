"""Every distribution of PyMC: its log-density and gradient against PyMC's, and its draws against PyMC's own."""

import numpy as np
import opscope
import pytest

pm = pytest.importorskip("pymc")
pytensor = pytest.importorskip("pytensor")
pt = pytest.importorskip("pytensor.tensor")
stats = pytest.importorskip("scipy.stats")
sparse = pytest.importorskip("scipy.sparse")

DRAWS = 4000
PYTHON = pytensor.compile.Mode("py", "fast_run")
COVARIANCE = np.array([[2.0, 0.6, 0.1], [0.6, 1.0, -0.3], [0.1, -0.3, 1.5]])
CHAIN = np.eye(4, k=1) + np.eye(4, k=-1)
CHANCES = np.array([0.2, 0.5, 0.3])
POINTS = np.linspace(-1, 2, 7)


def normal(mean=0.0):
    return pm.Normal.dist(mean, 1)


def chances(s):
    return pt.special.softmax(CHANCES * s, axis=-1)


# Each takes a positive number near 1, so that the gradient also passes through the parameters.
SCALAR = {
    "AsymmetricLaplace": lambda s: {"kappa": s, "mu": 1, "b": 2},
    "Bernoulli": lambda s: {"logit_p": s},
    "Beta": lambda s: {"alpha": s / 20, "beta": 0.3},
    "BetaBinomial": lambda s: {"n": 9, "alpha": s, "beta": 2},
    "Binomial": lambda s: {"n": 12, "logit_p": s},
    "Categorical": lambda s: {"p": chances(s)},
    "Cauchy": lambda s: {"alpha": 1, "beta": s},
    "ChiSquared": lambda s: {"nu": 3 * s},
    "DiscreteUniform": lambda s: {"lower": -2, "upper": 4},
    "DiscreteWeibull": lambda s: {"q": 0.7, "beta": s},
    "ExGaussian": lambda s: {"mu": 1, "sigma": s, "nu": 2},
    "Exponential": lambda s: {"lam": 2 * s},
    "Gamma": lambda s: {"alpha": 2 * s, "beta": 3},
    "Geometric": lambda s: {"p": s / 5},
    "Gumbel": lambda s: {"mu": 1, "beta": s},
    "HalfCauchy": lambda s: {"beta": s},
    "HalfNormal": lambda s: {"sigma": s},
    "HalfStudentT": lambda s: {"nu": 4 * s, "sigma": 2},
    "HurdleGamma": lambda s: {"psi": 0.6, "alpha": 2 * s, "beta": 1},
    "HurdleLogNormal": lambda s: {"psi": 0.6, "mu": 0, "sigma": s},
    "HurdleNegativeBinomial": lambda s: {"psi": 0.6, "mu": 3 * s, "alpha": 2},
    "HurdlePoisson": lambda s: {"psi": 0.6, "mu": 3 * s},
    "HyperGeometric": lambda s: {"N": 20, "k": 8, "n": 6},
    "InverseGamma": lambda s: {"alpha": 3 * s, "beta": 2},
    "Kumaraswamy": lambda s: {"a": 2 * s, "b": 3},
    "Laplace": lambda s: {"mu": 1, "b": s},
    "Logistic": lambda s: {"mu": 1, "s": s},
    "LogitNormal": lambda s: {"mu": 0.5, "sigma": s},
    "LogNormal": lambda s: {"mu": 0.5, "sigma": s},
    "Moyal": lambda s: {"mu": 1, "sigma": 2 * s},
    "NegativeBinomial": lambda s: {"mu": 4, "alpha": 2 * s},
    "Normal": lambda s: {"mu": 1, "sigma": 2 * s},
    "OrderedLogistic": lambda s: {"eta": s, "cutpoints": [0.0, 1.5]},
    "OrderedProbit": lambda s: {"eta": s, "cutpoints": [0.0, 1.5]},
    "Pareto": lambda s: {"alpha": 3 * s, "m": 2},
    "Poisson": lambda s: {"mu": 4 * s},
    "Rice": lambda s: {"nu": 3, "sigma": 2 * s},
    "SkewNormal": lambda s: {"mu": 1, "sigma": 2, "alpha": -3 * s},
    "SkewStudentT": lambda s: {"a": 2 * s, "b": 5, "mu": 1, "sigma": 2},
    "StudentT": lambda s: {"nu": 4 * s, "mu": 1, "sigma": 2},
    "Triangular": lambda s: {"lower": -1, "c": s / 2, "upper": 3},
    "TruncatedNormal": lambda s: {"mu": 1, "sigma": 2 * s, "lower": -1, "upper": 2},
    "TruncatedNormal wide": lambda s: {"mu": 1, "sigma": s, "lower": 0},
    "TruncatedNormal tail": lambda s: {"mu": 1, "sigma": s, "upper": -20},
    "TruncatedNormal narrow tail": lambda s: {"mu": 0, "sigma": s, "lower": 3, "upper": 3.5},
    "Uniform": lambda s: {"lower": -1, "upper": 3 * s},
    "VonMises": lambda s: {"mu": 1, "kappa": 2 * s},
    "Wald": lambda s: {"mu": 2, "lam": 3 * s, "alpha": 0.5},
    "Weibull": lambda s: {"alpha": 2 * s, "beta": 3},
    "ZeroInflatedBinomial": lambda s: {"psi": 0.6, "n": 8, "p": s / 4},
    "ZeroInflatedNegativeBinomial": lambda s: {"psi": 0.6, "mu": 3 * s, "alpha": 2},
    "ZeroInflatedPoisson": lambda s: {"psi": 0.6, "mu": 3 * s},
    "Censored": lambda s: {"dist": normal(s), "lower": 0, "upper": 2},
    "Truncated": lambda s: {"dist": pm.Logistic.dist(s, 1), "lower": 0, "upper": 2},
    "Truncated by rejection": lambda s: {"dist": pm.Gamma.dist(2 * s, 1), "lower": 0.5, "upper": 4},
    "Mixture": lambda s: {"w": [0.3, 0.7], "comp_dists": [normal(s), pm.Laplace.dist(-2, 1)]},
    "NormalMixture": lambda s: {"w": chances(s), "mu": [-2, 0, 3], "sigma": s},
}
JOINT = {
    "AR": lambda s: {"rho": [0.5, -0.2], "sigma": s, "init_dist": normal(), "steps": 3},
    "CAR": lambda s: {"mu": np.arange(4.0), "W": CHAIN, "alpha": s / 2, "tau": 2 * s},
    "CAR sparse": lambda s: {"mu": np.arange(4.0), "W": sparse.csr_matrix(CHAIN), "alpha": s / 2, "tau": 2 * s},
    "Dirichlet": lambda s: {"a": CHANCES * s},
    "DirichletMultinomial": lambda s: {"n": 7, "a": CHANCES * 4 * s},
    "EulerMaruyama": lambda s: {
        "dt": 0.1,
        "sde_fn": lambda x, rate: (-rate * x, 1.0),
        "sde_pars": (s,),
        "init_dist": normal(),
        "steps": 3,
    },
    "GARCH11": lambda s: {"omega": s, "alpha_1": 0.2, "beta_1": 0.3, "initial_vol": 1.0, "steps": 3},
    "GaussianRandomWalk": lambda s: {"mu": 0.3, "sigma": s, "init_dist": normal(), "steps": 3},
    "KroneckerNormal": lambda s: {"mu": np.arange(6.0), "covs": [COVARIANCE * s, COVARIANCE[:2, :2]], "sigma": 0.5},
    "LKJCorr": lambda s: {"n": 3, "eta": 2.0},
    "MatrixNormal": lambda s: {"mu": np.ones((3, 2)), "rowcov": COVARIANCE * s, "colcov": COVARIANCE[:2, :2]},
    "Multinomial": lambda s: {"n": 7, "p": chances(s)},
    "MvGaussianRandomWalk": lambda s: {
        "mu": CHANCES,
        "cov": COVARIANCE * s,
        "init_dist": pm.MvNormal.dist(CHANCES, COVARIANCE),
        "steps": 2,
    },
    "MvNormal": lambda s: {"mu": CHANCES, "cov": COVARIANCE * s},
    "MvNormal by precision": lambda s: {"mu": CHANCES, "tau": COVARIANCE * s},
    "MvStudentT": lambda s: {"nu": 5 * s, "mu": CHANCES, "scale": COVARIANCE},
    "OrderedMultinomial": lambda s: {"eta": s, "cutpoints": [0.0, 1.5], "n": 6},
    "StickBreakingWeights": lambda s: {"alpha": 2 * s, "K": 3},
    "ZeroSumNormal": lambda s: {"sigma": s, "support_shape": (3,)},
}
ONLY_DRAWS = {
    "Interpolated": lambda s: {"x_points": POINTS, "pdf_points": np.array([0, 1, 1, 3, 0.5, 0, 2])},
    "Wishart": lambda s: {"nu": 5, "V": COVARIANCE},
}
ONLY_DENSITY = {
    "Flat": lambda s: {},
    "HalfFlat": lambda s: {},
    "ICAR": lambda s: {"W": CHAIN.astype(int), "sigma": s},
    "LKJCholeskyCov": lambda s: {"n": 3, "eta": 2.0, "sd_dist": pm.Exponential.dist(s, shape=3)},
}
DENSITIES = {**SCALAR, **JOINT, **ONLY_DENSITY}
SAMPLERS = {**SCALAR, **JOINT, **ONLY_DRAWS}


def distribution(case):
    return getattr(pm, case.split()[0])


@pytest.fixture
def outputs_of(cli, tmp_path):
    def run(obj, **options):
        opscope.dump(obj, tmp_path / "graph.yaml", data=True, **options)
        cli("run", tmp_path / "graph.yaml", "--calls", 1, "--outputs", tmp_path / "outputs.npz")
        with np.load(tmp_path / "outputs.npz") as saved:
            return list(saved.values())

    return run


def assert_density_equals_pymcs(model, outputs_of):
    rng = np.random.default_rng(0)
    point = model.initial_point(random_seed=0)
    for name, start in point.items():
        point[name] = start + rng.uniform(-0.1, 0.1, start.shape) if start.dtype.kind == "f" else start
    logp, *gradient = outputs_of(model, inputs=point)
    np.testing.assert_allclose(logp, model.compile_logp(mode="FAST_COMPILE")(point), rtol=1e-8)
    wanted = model.compile_dlogp(mode="FAST_COMPILE")(point)
    np.testing.assert_allclose(np.concatenate([each.ravel() for each in gradient]), wanted, rtol=1e-6, atol=1e-8)


def assert_same_distribution(drawn, wanted):
    """Each element by itself, and sums with random signs, which show how the elements depend on each other."""
    assert (drawn.shape, drawn.dtype) == (wanted.shape, wanted.dtype)
    drawn, wanted = drawn.reshape(len(drawn), -1), wanted.reshape(len(wanted), -1)
    width = drawn.shape[1]
    directions = np.hstack([np.eye(width), np.random.default_rng(0).choice([-1, 1], (width, 4))])
    for ours, theirs in zip((drawn @ directions).T.round(9), (wanted @ directions).T.round(9)):
        assert stats.ks_2samp(ours, theirs, method="asymp").pvalue > 1e-5


@pytest.mark.parametrize("case", DENSITIES)
def test_a_density_and_its_gradient_equal_pymcs(case, outputs_of):
    with pm.Model() as model:
        distribution(case)("x", **DENSITIES[case](pm.LogNormal("s", 0, 0.1)))
    assert_density_equals_pymcs(model, outputs_of)


@pytest.mark.parametrize("case", SAMPLERS)
def test_draws_are_distributed_as_pymcs(case, outputs_of):
    draws = distribution(case).dist(**SAMPLERS[case](pt.constant(1.1, dtype="float64")), size=DRAWS)
    function = pm.compile([], draws, random_seed=1, mode="FAST_COMPILE")
    wanted = function()
    for graph in (draws, function):
        assert_same_distribution(outputs_of(graph)[0], wanted)


def test_polya_gamma_draws_have_the_exact_moments(outputs_of):
    h, z = 2.5, 3.0
    (drawn,) = outputs_of(pm.PolyaGamma.dist(h, z, size=40000))
    assert drawn.mean() == pytest.approx(h / (2 * z) * np.tanh(z / 2), rel=0.01)
    assert drawn.var() == pytest.approx(h * (np.sinh(z) - z) / (4 * z**3 * np.cosh(z / 2) ** 2), rel=0.05)


@pytest.mark.parametrize("case", ["GenExtreme 1 2 0.3", "GeneralizedPoisson 5 0.4", "GeneralizedPoisson 9 -0.3"])
def test_draws_are_distributed_as_those_of_pymc_extras(case, outputs_of):
    name, *parameters = case.split()
    draws = getattr(pytest.importorskip("pymc_extras.distributions"), name).dist(*map(float, parameters), size=DRAWS)
    assert_same_distribution(outputs_of(draws)[0], pm.draw(draws, random_seed=1, mode="FAST_COMPILE"))


SHUFFLES = {
    "permutation of a vector": lambda: pt.random.permutation(np.arange(4), size=(DRAWS,)),
    "permutation of rows": lambda: pt.random.permutation(COVARIANCE, size=(DRAWS,)),
    "choice": lambda: pt.random.choice(POINTS, size=(DRAWS,), p=np.arange(7) / 21),
    "choice of all": lambda: pt.random.choice(np.arange(DRAWS) % 7, size=(DRAWS // 2, 2), replace=False),
    "weighted choice": lambda: pt.random.choice(
        20 * DRAWS, size=(DRAWS,), replace=False, p=np.arange(20 * DRAWS) / np.arange(20 * DRAWS).sum()
    ),
}


@pytest.mark.parametrize("case", SHUFFLES)
def test_shuffles_are_distributed_as_pytensors(case, outputs_of):
    draws = SHUFFLES[case]()
    assert_same_distribution(outputs_of(draws)[0], pm.draw(draws, random_seed=1, mode="FAST_COMPILE"))


def test_a_choice_without_replacement_repeats_nothing(outputs_of):
    (drawn,) = outputs_of(pt.random.choice(50, size=(5, 10), replace=False))
    assert sorted(drawn.ravel()) == list(range(50))


def test_an_improper_distribution_is_refused(cli, tmp_path):
    opscope.dump(pm.Flat.dist(size=3), tmp_path / "flat.yaml")
    cli("run", tmp_path / "flat.yaml", exits=(3,))


def model_with_named_axes():
    dims = pytest.importorskip("pymc.dims")
    rng = np.random.default_rng(0)
    with pm.Model(coords={"group": range(3), "case": range(20), "feature": range(2)}) as model:
        groups = dims.Data("groups", rng.integers(0, 3, 20), dims="case")
        features = dims.Data("features", rng.normal(size=(20, 2)), dims=("case", "feature"))
        effect = dims.ZeroSumNormal("effect", core_dims="group")
        slope = dims.Normal("slope", dims="feature")
        noise = dims.HalfStudentT("noise", nu=4, sigma=1)
        observed = dims.as_xtensor(rng.normal(size=20), dims=("case",))
        dims.Normal("y", effect.isel(group=groups) + features.dot(slope), noise, observed=observed)
    return model


def test_a_model_with_named_axes_has_pymcs_density(outputs_of):
    assert_density_equals_pymcs(model_with_named_axes(), outputs_of)


def test_a_model_with_named_axes_gives_prior_draws(outputs_of):
    effect, slope, noise, y = outputs_of(pm.compile([], model_with_named_axes().basic_RVs, mode=PYTHON))[:4]
    assert (effect.shape, slope.shape, noise.shape, y.shape) == ((3,), (2,), (), (20,))
    assert effect.sum() == pytest.approx(0, abs=1e-12)


def test_draws_with_named_axes_are_distributed_as_pytensors(outputs_of):
    xt = pytest.importorskip("pytensor.xtensor")
    dims = pytest.importorskip("pymc.dims")
    mean, scale = xt.as_xtensor(CHANCES * 9, dims=("a",)), xt.as_xtensor(np.array([1.0, 3.0]), dims=("b",))
    draws = dims.Normal.dist(mean, scale, dim_lengths={"draw": DRAWS}).transpose("draw", "b", "a")
    assert_same_distribution(outputs_of(draws)[0], pm.draw(draws, random_seed=1, mode="FAST_COMPILE"))


def test_a_seasonal_arima_model_has_pymcs_density(outputs_of):
    statespace = pytest.importorskip("pymc_extras.statespace")
    arima = statespace.BayesianSARIMAX(order=(2, 0, 1), stationary_initialization=True, verbose=False)
    with pm.Model(coords=arima.coords) as model:
        pm.Normal("ar_params", 0.2, 0.1, dims=["lag_ar"])
        pm.Normal("ma_params", 0.1, 0.1, dims=["lag_ma"])
        pm.HalfNormal("sigma_state")
        arima.build_statespace_graph(np.random.default_rng(0).normal(size=(12, 1)))
    assert_density_equals_pymcs(model, outputs_of)
