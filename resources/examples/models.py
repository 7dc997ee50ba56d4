"""The models behind the example graphs. make_examples.py saves them."""

from typing import Any

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
from pytensor.compile.builders import OpFromGraph

rng = np.random.default_rng(0)


def weights(name: str, *shape: int) -> Any:
    return pytensor.shared(rng.normal(0, 0.1, shape).astype("float32"), name=name, shape=shape)


def classifier() -> Any:
    """A float32 network, into which one line lets float64."""
    x = pt.tensor("x", shape=(512, 64), dtype="float32")
    counts = pt.tensor("counts", shape=(96,), dtype="int64")
    hidden = pt.tanh(x @ weights("W1", 64, 96) + weights("b1", 96))
    scaled = hidden * counts
    scores = scaled @ weights("W2", 96, 10)
    return pytensor.function([x, counts], pt.special.softmax(scores, axis=1))


def gated_network() -> Any:
    """Inner graphs inside inner graphs, one of them a loop."""
    a, b = pt.fmatrix("a"), pt.fmatrix("b")
    gate = OpFromGraph([a, b], [pt.sigmoid(a) * pt.tanh(b)], name="gate")
    xs = pt.tensor("xs", shape=(50, 32, 16), dtype="float32")
    h0 = pt.tensor("h0", shape=(32, 24), dtype="float32")
    U, W = weights("U", 16, 24), weights("W", 24, 24)
    hs = pytensor.scan(lambda x, h: gate(x @ U, h @ W + 1), xs, h0, name="steps", return_updates=False)
    return pytensor.function([xs, h0], hs[-1] @ weights("V", 24, 4))


def pymc_regression() -> Any:
    """The log-density of a hierarchical regression, and its gradient."""
    group, x = rng.integers(0, 8, 400), rng.normal(size=400)
    with pm.Model() as model:
        intercept = pm.Normal("intercept", pm.Normal("mu", 0, 2.5), pm.Exponential("tau", 1), shape=8)
        expected = intercept[group] + pm.Normal("slope") * x
        pm.Normal("y", expected, pm.HalfNormal("sigma"), observed=rng.normal(size=400))
    logp = model.logp()
    return pytensor.function(model.value_vars, [logp, *pytensor.grad(logp, model.value_vars)])
