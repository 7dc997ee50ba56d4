"""Dump small PyMC models into pymc/, each with PyMC's own log-density and gradient at the dumped point.

usage: python make_pymc_models.py

It needs PyMC 6 and opscope's Python package.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import opscope
import pymc as pm
import pytensor

FOLDER = Path(__file__).parent / "pymc"
SHOP = np.arange(24) % 4
PRICE = np.linspace(-1, 1, 24)
SOLD = 1.0 + np.arange(24) % 5


def shops(slope_sd: float = 1) -> None:
    spread = pm.HalfNormal("spread", 1)
    level = pm.Normal("level", 0, spread, dims="shop")
    slope = pm.Normal("slope", 0, slope_sd)
    price = pm.Data("price", PRICE, dims="sale")
    expected = pm.Deterministic("expected", level[SHOP] + slope * price, dims="sale")
    pm.Potential("penalty", -(slope**2))
    pm.Normal("sold", expected, pm.Exponential("noise", 2), observed=SOLD, dims="sale")


def save(name: str, build: Callable[[], Any], *, compiled: bool = False) -> None:
    with pm.Model(coords={"shop": range(4), "sale": range(24)}) as model:
        build()
    point = {key: value + np.asarray(0.25, value.dtype) for key, value in model.initial_point().items()}
    opscope.dump(model, FOLDER / f"{name}.yaml", data=True, inputs=point, compiled=compiled, root=FOLDER.parent)
    (FOLDER / f"{name}.inputs.npz").unlink()
    with pytensor.config.change_flags(mode=pytensor.compile.Mode("py", "fast_run")):
        logp, dlogp = model.compile_logp()(point), model.compile_dlogp()(point)
    np.savez(FOLDER / f"{name}.truth.npz", logp=logp, dlogp=dlogp)


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    save("shops", shops)
    save("shops_compiled", shops, compiled=True)
    save("shops_wider", lambda: shops(slope_sd=10))


if __name__ == "__main__":
    main()
