"""In a PyMC model, float64 is a warning only where the author can change it. A comment marks such a line."""

import inspect

import numpy as np
import opscope
import pytest

pm = pytest.importorskip("pymc")
import pytensor  # noqa: E402
import pytensor.tensor as pt  # noqa: E402

WIDE = np.linspace(0.5, 2, 40)
NARROW = WIDE.astype("float32")
COUNTS = np.arange(40)


def clean_counts():
    rate = pt.exp(pm.Normal("b") * NARROW)
    pm.Poisson("y", rate, observed=COUNTS)
    pm.NegativeBinomial("z", mu=rate, alpha=pm.Exponential("alpha", 1), observed=COUNTS)


def clean_hierarchy():
    level = pm.StudentT("level", 4, mu=pm.Normal("centre"), sigma=pm.HalfNormal("spread"), shape=4)
    pm.Binomial("y", 50, logit_p=level[COUNTS % 4] * pm.Data("x", WIDE), observed=COUNTS)
    pm.Categorical("z", pm.Dirichlet("p", np.ones(4, "float32")), observed=COUNTS % 4)


def wide_covariate():
    mean = pm.Normal("b") * WIDE  # leak
    pm.Normal("y", mean, pm.HalfNormal("s"), observed=WIDE)


def wide_covariate_that_is_folded():
    slopes = pm.Normal("b", shape=3)
    mean = slopes * pt.log(WIDE)[:, None]  # leak
    pm.Normal("y", mean.sum(1), pm.HalfNormal("s"), observed=WIDE)


def wide_parameter():
    mean = pm.Normal("b") * NARROW
    pm.Normal("y", mean, WIDE, observed=WIDE)  # leak


def cast_covariate():
    slope = pm.Normal("b")
    mean = pm.Deterministic("mean", slope * pt.cast(COUNTS, "float64"))  # leak
    pm.Poisson("y", pt.exp(mean / 40), observed=COUNTS)


def cast_variable():
    slope = pm.Normal("b", shape=40).astype("float64")  # leak
    pm.Normal("y", slope * NARROW, 1, observed=WIDE)


def wide_number():
    mean = pm.Normal("b") * NARROW
    scaled = mean * np.float64(0.3)  # leak
    pm.Normal("y", scaled, 1, observed=WIDE)


def float64_findings(build, float_type):
    with pytensor.config.change_flags(floatX=float_type), pm.Model() as model:
        build()
        return [finding for finding in opscope.check(model) if finding.rule == "float64-source"]


@pytest.mark.parametrize(
    "build",
    [
        clean_counts,
        clean_hierarchy,
        wide_covariate,
        wide_covariate_that_is_folded,
        wide_parameter,
        cast_covariate,
        cast_variable,
        wide_number,
    ],
)
def test_only_the_authors_lines_are_warned_of(build):
    lines, first = inspect.getsourcelines(build)
    leaks = {first + at for at, line in enumerate(lines) if line.rstrip().endswith("# leak")}
    assert {finding.line for finding in float64_findings(build, "float32") if finding.severity != "note"} == leaks


def test_what_pymc_widens_is_one_note_a_variable():
    messages = [finding.message for finding in float64_findings(clean_counts, "float32")]
    assert sum("Poisson density of 'y'" in message for message in messages) == 1
    assert sum("NegativeBinomial density of 'z'" in message for message in messages) == 1


def test_a_float64_model_is_one_note():
    (finding,) = float64_findings(clean_hierarchy, "float64")
    assert finding.severity == "note"
    assert "floatX is float64" in finding.message
