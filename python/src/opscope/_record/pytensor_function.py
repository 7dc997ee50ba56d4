"""Recording a compiled function of PyTensor, Aesara or Theano, with the timers of its own virtual machine."""

from __future__ import annotations

import contextlib
import copy
import importlib
import json
import statistics
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from opscope._dump import _values_by_name, dump
from opscope._graphs import compiled_function, framework_of, top_level, walk
from opscope._record.timing import Plan, Take, changed, in_order, matched_profile, model_beside, seconds_of

_MOST_CALLS = 1000


@dataclass(frozen=True)
class NodeTimes:
    call_seconds: list[float]
    """Of each call of the function."""
    calls: dict[Any, int]
    seconds: dict[Any, float]
    """The total over a node's calls."""


@contextlib.contextmanager
def _state_copied(function: Any) -> Iterator[None]:
    """A training step changes its weights and its generators, often in place, so it gets copies of them."""
    pairs = zip(function.maker.expanded_inputs, function.input_storage)
    state = [(container.storage, container.storage[0]) for declared, container in pairs if declared.update is not None]
    try:
        for cell, value in state:
            cell[0] = copy.deepcopy(value)
        yield
    finally:
        for cell, value in state:
            cell[0] = value


def _arguments(function: Any, inputs: Any) -> list[Any]:
    """In order and of the right types, since a function with `trust_input`, as PyMC makes them, checks nothing."""
    declared = [each for each in function.maker.inputs if not each.implicit]
    names = [each.name or each.variable.name for each in declared]
    if isinstance(inputs, Mapping):
        given = _values_by_name(None, inputs)
        if unknown := [name for name in given if name not in names]:
            raise ValueError(f"the function has no input {unknown[0]!r}; its inputs are {names}")
        values = [given.get(name, each.value) for name, each in zip(names, declared)]
    else:
        values = in_order(inputs)
        values += (each.value for each in declared[len(values) :])
    if len(values) > len(declared) or any(value is None for value in values):
        raise ValueError(f"the function needs one value for each of its inputs {names}")
    return [
        each.variable.type.filter(copy.deepcopy(value), allow_downcast=each.allow_downcast)
        for each, value in zip(declared, values)
    ]


def _time_in_machine(function: Any, machine: Any, run: Callable[[], object], calls: int) -> NodeTimes:
    counts_before, seconds_before = list(machine.call_counts), list(machine.call_times)
    config = importlib.import_module(framework_of(function) or "pytensor").config
    machine.call_counts[:] = [0] * len(counts_before)
    machine.call_times[:] = [0.0] * len(seconds_before)
    try:
        # The machine in Python for lazy ops keeps its times only under that flag.
        with changed(machine, time_thunks=True), changed(config, profile=True):
            call_seconds = seconds_of(run, calls)
        nodes = machine.nodes
        return NodeTimes(call_seconds, dict(zip(nodes, machine.call_counts)), dict(zip(nodes, machine.call_times)))
    finally:
        machine.call_counts[:], machine.call_times[:] = counts_before, seconds_before


def _device_of(node: Any) -> str:
    return "gpu" if any(type(output.type).__name__.startswith("Gpu") for output in node.outputs) else "cpu"


def _node_entries(function: Any, times: NodeTimes) -> list[dict[str, Any]]:
    return [
        {
            "id": str(position),
            "op": type(node.op).__name__,
            "calls": times.calls[node],
            "seconds": times.seconds[node],
            "device": _device_of(node),
        }
        for position, node in enumerate(walk(top_level(function, {})))  # the order of a dump
        if times.calls[node]
    ]


def take(obj: Any, profile: Path, inputs: Any, plan: Plan) -> Take:
    function = compiled_function(obj)
    machine = function.vm if hasattr(function, "vm") else function.fn
    linker = type(function.maker.linker).__name__
    if linker != "NumbaLinker" and not hasattr(machine, "call_times"):
        raise ValueError(
            f"the function was compiled by {linker}, which keeps no time for each node. "
            'Compile it with the linker "cvm" or "numba", as in mode=Mode(linker="cvm")'
        )
    arguments = _arguments(function, inputs)

    def run() -> None:
        function(*arguments)

    notes = []
    own_timers_off = {"time_thunks": False} if hasattr(machine, "time_thunks") else {}
    with _state_copied(function), changed(function, profile=None), changed(machine, **own_timers_off):
        rehearsal = plan.rehearse(run, _MOST_CALLS)
        if linker == "NumbaLinker":
            clocks = importlib.import_module("opscope._record.numba_clocks")
            times = clocks.time_nodes(function, run, plan.warm_up, rehearsal.calls)
            notes.append("Numba keeps no time for each node, so the graph was compiled again with a clock around each")
        else:
            times = _time_in_machine(function, machine, run, rehearsal.calls)
    nodes = _node_entries(function, times)
    document = {
        "schema": 1,
        "origin": "recorded",
        "device": "gpu" if any(node["device"] == "gpu" for node in nodes) else "cpu",
        "calls": rehearsal.calls,
        "seconds_per_call": statistics.mean(times.call_seconds),
        "spread": statistics.pstdev(times.call_seconds),
        "first_call_seconds": rehearsal.first_seconds,
        "notes": notes,
        "nodes": nodes,
    }
    model = model_beside(profile, ".yaml")
    dump(function, model)
    return Take(model, matched_profile(model, json.dumps(document).encode()), rehearsal.seconds)
