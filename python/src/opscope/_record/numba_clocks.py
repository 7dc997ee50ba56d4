"""Times for the nodes of a graph that Numba compiles into one function."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from pytensor.link.numba.dispatch import basic
from pytensor.link.numba.linker import NumbaLinker
from pytensor.link.utils import fgraph_to_python

from opscope._record.pytensor_function import NodeTimes
from opscope._record.timing import changed, seconds_of

_read_clock = types.ExternalFunction("clock_gettime", types.intc(types.intc, types.uintp))
_CLOCK = time.CLOCK_MONOTONIC


def _between_clocks(compute: Callable[..., Any], readings: np.ndarray[Any, Any]) -> Any:
    before, after = readings[0].ctypes.data, readings[1].ctypes.data

    def clocked(*arguments: Any) -> Any:
        _read_clock(_CLOCK, before)
        results = compute(*arguments)
        _read_clock(_CLOCK, after)
        return results

    return basic.numba_njit(clocked)


class _ClockedLinker(NumbaLinker):
    readings: dict[Any, np.ndarray[Any, Any]]

    def fgraph_convert(self, fgraph: Any, **options: Any) -> Any:
        def convert(op: Any, node: Any, **options: Any) -> Any:
            compute, _cache_key = basic.numba_funcify_ensure_cache(op, node=node, **options)
            return _between_clocks(compute, self.readings[node])

        return fgraph_to_python(fgraph, convert, type_conversion_fn=basic.numba_typify, **options)

    def jit_compile(self, source: Any) -> Any:
        return basic.numba_njit(source, final_function=True)


def time_nodes(function: Any, run: Callable[[], object], warm_up: int, calls: int) -> NodeTimes:
    """Compiles the function's graph again with the clocks, and lets `run` call that."""
    nodes = function.maker.fgraph.toposort()
    readings = np.zeros((len(nodes), 2, 2), dtype=np.int64)  # before and after each node, C's timespec
    linker = _ClockedLinker().accept(function.maker.fgraph)
    linker.readings = dict(zip(nodes, readings))
    machine, _inputs, _outputs = linker.make_thunk(
        input_storage=[container.storage for container in function.input_storage],
        output_storage=[container.storage for container in function.output_storage],
    )
    call_seconds: list[float] = []
    node_seconds = np.zeros(len(nodes))
    with changed(function, vm=machine):
        seconds_of(run, warm_up)
        for _ in range(calls):
            call_seconds += seconds_of(run, 1)
            node_seconds += (readings[:, 1] - readings[:, 0]) @ [1, 1e-9]
    return NodeTimes(call_seconds, dict.fromkeys(nodes, calls), dict(zip(nodes, node_seconds.tolist())))
