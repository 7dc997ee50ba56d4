"""Save functions whose ops hold graphs in their fields, each with its inputs and PyTensor's outputs.

usage: python make_held_graphs.py

Needs PyTensor 3.4. In NAME.npz, the inputs have their own names, and the outputs are output_0, output_1 and so on.
"""

import io
from pathlib import Path
from typing import Any

import numpy as np
import pytensor
import pytensor.tensor as pt
from pytensor.compile.builders import OpFromGraph
from pytensor.graph.basic import Apply
from pytensor.graph.fg import FunctionGraph
from pytensor.graph.op import Op
from pytensor.tensor.optimize import minimize, root
from scrubbed_pickle import dumps

FOLDER = Path(__file__).parent / "pickles"
# The back ends that compile ask for this rewrite, which gives LazyIfElse.
MODE = pytensor.compile.Mode("py", "fast_run").including("lazy_ifelse")


def save(name: str, inputs: dict[Any, Any], outputs: list[Any]) -> Any:
    function = pytensor.function(list(inputs), outputs, mode=MODE)
    (FOLDER / f"{name}.pkl").write_bytes(dumps(function, 4))
    arrays = {variable.name: value for variable, value in inputs.items()}
    arrays.update((f"output_{position}", value) for position, value in enumerate(function(*inputs.values())))
    packed = io.BytesIO()
    np.savez(packed, **arrays)
    (FOLDER / f"{name}.npz").write_bytes(packed.getvalue())
    return function


def save_conditional(name: str, leaks: bool) -> Any:
    """The first output takes the true branch, and the second the false one."""
    x, counts = pt.fvector("x"), pt.lvector("counts")
    scaled = (pt.tanh(x) * counts).astype("float32") if leaks else pt.tanh(x) * counts.astype("float32")
    outputs = [pytensor.ifelse(x[0] > 0, scaled, x + 1), pytensor.ifelse(x[1] > 0, pt.sin(x), pt.exp(x))]
    return save(name, {x: np.array([0.5, -1, 2], "float32"), counts: np.array([3, 4, 5])}, outputs)


class Settings:
    def __init__(self, tolerance: float) -> None:
        self.tolerance = tolerance
        self.itself = self


class Doubling(OpFromGraph):  # type: ignore[misc]
    pass


class Pipeline(Op):  # type: ignore[misc]
    """A user's own op, with a graph in each kind of place."""

    def __init__(self, tolerance: float) -> None:
        a, b = pt.dvector("a"), pt.dvector("b")
        self.stages = [FunctionGraph([a], [pt.exp(a)]), OpFromGraph([b], [pt.sin(b)])]
        self.by_name = {"last": (pt.cos(b),)}
        self._settings = Settings(tolerance)

    def make_node(self, x: Any) -> Any:
        return Apply(self, [x], [x.type()])

    def perform(self, node: Any, inputs: Any, outputs: Any) -> None:
        raise NotImplementedError


def save_own_ops(name: str, tolerance: float) -> None:
    x, inner = pt.dvector("x"), pt.dvector("inner")
    pipeline = Pipeline(tolerance)
    output = pipeline(Doubling([inner], [inner + inner])(x))
    pipeline.last_output = output
    (FOLDER / f"{name}.pkl").write_bytes(dumps(output, 4))


def main() -> None:
    conditional = save_conditional("lazy_if", leaks=False)
    (FOLDER / "lazy_if.txt").write_text(pytensor.dprint(conditional, print_type=True, file="str"))
    save_conditional("lazy_if_leak", leaks=True)
    x, target = pt.dvector("x"), pt.dvector("target")
    start = {x: np.array([1.0, 1.0]), target: np.array([4.0, 9.0])}
    solver = save("minimize", start, [minimize(((x - target) ** 2).sum(), x)[0]])
    (FOLDER / "minimize.txt").write_text(pytensor.dprint(solver, print_type=True, file="str"))
    save("root", start, [root(x**2 - target, x)[0]])
    save_own_ops("own_ops", tolerance=0.5)
    save_own_ops("own_ops_stricter", tolerance=0.25)


if __name__ == "__main__":
    main()
