"""The dump of a model gives PyMC's numbers, and its time has variables."""

import numpy as np
import opscope
import pytest

pm = pytest.importorskip("pymc")
import pytensor  # noqa: E402
from pymc_families import FAMILIES  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore")
FUSED = ["weibull_survival", "marginal_gaussian_process", "hidden_markov", "change_point_with_missing_counts"]


def point_off_the_start(model, rng):
    def moved(value):
        return np.asarray(value + rng.uniform(-0.2, 0.2, value.shape)) if value.dtype.kind == "f" else value

    with pytensor.config.change_flags(mode="FAST_COMPILE"):
        return {name: moved(value) for name, value in model.initial_point(random_seed=0).items()}


def pymcs_numbers(model, point):
    logp = pm.pytensorf.rewrite_pregrad(model.logp())
    outputs = [logp, *pytensor.grad(logp, model.continuous_value_vars)]
    function = pm.pytensorf.compile(model.value_vars, outputs, mode=pytensor.compile.Mode("py", "fast_compile"))
    return np.concatenate([np.ravel(each) for each in function(*(point[value.name] for value in model.value_vars))])


@pytest.mark.parametrize("name", FAMILIES)
def test_a_family_of_models(cli, tmp_path, name):
    rng = np.random.default_rng(0)
    with pm.Model() as model:
        FAMILIES[name](rng)
    point = point_off_the_start(model, rng)
    wanted = pymcs_numbers(model, point)
    assert np.isfinite(wanted).all()

    for compiled in (False, True) if name in FUSED else (False,):
        opscope.dump(model, tmp_path / "m.yaml", data=True, inputs=point, compiled=compiled)
        words = ("--outputs", tmp_path / "out.npz", "--seconds", 0.1, "--format", "json")
        profile = cli("run", tmp_path / "m.yaml", *words)
        with np.load(tmp_path / "out.npz") as results:
            found = np.concatenate([results[key].ravel() for key in results.files])
        np.testing.assert_allclose(found, wanted, rtol=1e-7, atol=1e-7)

        assert not any(node["recorded"] for node in profile["nodes"])
        with_variable = sum(scope["seconds"] for scope in profile["scopes"] if scope["path"] in model.named_vars)
        assert with_variable >= 0.8 * sum(node["seconds"] for node in profile["nodes"] if "/" not in node["id"])
