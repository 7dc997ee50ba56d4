"""Time opscope.dump beside PyMC's own rewriting, on the models of the Python tests.

usage: python pymc_dump.py

It needs PyMC, opscope's Python package, and the program in OPSCOPE or on the PATH.
"""

import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import opscope
import pymc as pm
import pytensor

sys.path.insert(0, str(Path(__file__).parents[2] / "python" / "tests"))
from pymc_families import FAMILIES


def seconds_of(name: str, work: Callable[[Any], object]) -> float:
    """The better of two tries, each on a model of its own."""
    times = []
    for _ in range(2):
        with pm.Model() as model:
            FAMILIES[name](np.random.default_rng(0))
        start = time.process_time()
        work(model)
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    warnings.simplefilter("ignore")
    print("| Model | PyMC | `dump` | `data=True` | `compiled=True` |\n|---|---|---|---|---|")
    # With this linker nothing is compiled, so PyMC's time is that of making the graph and rewriting it.
    with (
        tempfile.TemporaryDirectory() as folder,
        pytensor.config.change_flags(mode=pytensor.compile.Mode("py", "fast_run")),
    ):
        path = Path(folder, "model.yaml")
        dumps: list[Callable[[Any], object]] = [
            lambda model: opscope.dump(model, path),
            lambda model: opscope.dump(model, path, data=True),
            lambda model: opscope.dump(model, path, compiled=True),
        ]
        for name in FAMILIES:
            own = seconds_of(name, lambda model: model.logp_dlogp_function(ravel_inputs=True))
            ratios = " | ".join(f"{seconds_of(name, dump) / own:.2f}" for dump in dumps)
            print(f"| {name.replace('_', ' ')} | {own:.2f} s | {ratios} |", flush=True)


if __name__ == "__main__":
    main()
