"""Running single nodes in Python, without compiling a function."""

from __future__ import annotations

import copy
import time
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pytensor
from pytensor.compile.mode import Mode

from opscope._pymc.formulas import held_value


class PythonCall:
    """One node, ready to be called on the same inputs any number of times."""

    def __init__(self, node: Any, inputs: Sequence[Any]) -> None:
        self._node = node
        self._inputs = inputs
        self._cells: dict[Any, list[Any]] = {variable: [None] for variable in (*node.inputs, *node.outputs)}
        self._is_computed = {variable: [True] for variable in self._cells}
        self._thunk = node.op.make_thunk(node, self._cells, self._is_computed, [], impl="py")

    def run(self) -> tuple[list[Any], float]:
        """The outputs, and the seconds that they took."""
        overwritten = {position for positions in self._node.op.destroy_map.values() for position in positions}
        for position, (variable, value) in enumerate(zip(self._node.inputs, self._inputs)):
            self._cells[variable][0] = copy.deepcopy(value) if position in overwritten else value
        for variable in self._node.outputs:
            self._cells[variable][0] = None
            self._is_computed[variable][0] = False
        start = time.perf_counter()
        self._thunk()
        seconds = time.perf_counter() - start
        return [self._cells[variable][0] for variable in self._node.outputs], seconds


class Evaluation:
    """The values of a graph at one point. What follows from a node that fails stays unknown."""

    def __init__(self, point: Mapping[Any, Any]) -> None:
        self.values = dict(point)
        self.calls: dict[Any, PythonCall] = {}
        self.errors: dict[Any, Exception] = {}

    def knows(self, variable: Any) -> bool:
        return variable in self.values or hasattr(variable, "data") or hasattr(variable, "container")

    def __getitem__(self, variable: Any) -> Any:
        return self.values[variable] if variable in self.values else held_value(variable)

    def run(self, nodes: Sequence[Any]) -> None:
        """Each node must come after those that feed it."""
        with pytensor.config.change_flags(mode=Mode("py", "fast_run")), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            for node in nodes:
                if node not in self.calls and all(map(self.knows, node.inputs)):
                    self._run(node)

    def _run(self, node: Any) -> None:
        try:
            call = PythonCall(node, [self._typed(variable) for variable in node.inputs])
            outputs, _ = call.run()
        except Exception as error:  # an op runs the user's code, or has no Python form
            self.errors[node] = error
            return
        # Its contents are whatever the memory held, and a dump must be the same each time.
        if type(node.op).__name__ == "AllocEmpty":
            outputs = [np.zeros_like(outputs[0])]
        self.calls[node] = call
        self.values.update(zip(node.outputs, outputs))

    def _typed(self, variable: Any) -> Any:
        """Ops hand on NumPy's scalars and arrays without axes as if they were the same."""
        value = self[variable]
        if type(variable.type).__name__ == "ScalarType":
            return np.asarray(value)[()]
        return np.asarray(value) if isinstance(value, np.generic) else value
