"""Recording, at the dumped point, the nodes that opscope cannot run."""

from __future__ import annotations

import json
import statistics
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from pytensor.link.c.op import COp

from opscope import _ops
from opscope._graphs import Graph, walk
from opscope._held import held_graphs, is_blockwise
from opscope._process import OpscopeError, call
from opscope._pymc.evaluate import Evaluation, PythonCall

_MOST_TIMED_CALLS = 5
_TIMING_SECONDS = 0.02


@dataclass
class Recording:
    inputs: list[Any]
    """None for a value that is no array of real numbers."""
    outputs: list[Any]
    seconds: float


def _is_real_array(variable: Any) -> bool:
    kind = _ops.type_text(variable.type)
    return not kind.startswith(("sparse", "rng", "slice", "none", "opaque")) and "complex" not in kind


def _may_lack_kernel(op: Any) -> bool:
    """opscope has kernels for what PyTensor itself writes in C, and for loops and calls that are made of that."""
    if is_blockwise(op):
        return _may_lack_kernel(op.core_op)
    if graphs := held_graphs(op):
        is_only_its_graph = len(graphs) == 1 and not graphs[0].name
        return not is_only_its_graph or any(map(_is_doubtful, walk(graphs[0].graph())))
    worker = getattr(op, "scalar_op", op)
    return not isinstance(worker, COp) or not type(worker).__module__.startswith("pytensor.")


def _is_doubtful(node: Any) -> bool:
    kinds = [_ops.type_text(variable.type) for variable in (*node.inputs, *node.outputs)]
    return any("complex" in kind or "sparse" in kind for kind in kinds) or _may_lack_kernel(node.op)


def _refused_positions(text: str) -> list[int] | None:
    """Only the program knows for certain what it can run. None if it is not at hand."""
    try:
        listing = call("info", "-", "--unrunnable", "--format", "json", graph=text.encode())
    except (OpscopeError, OSError):
        return None
    return [int(node["id"]) for node in json.loads(listing)["unrunnable"]]


def _usual_seconds(python_call: PythonCall) -> float:
    """The first call is over, and with it whatever the op compiles or loads only once."""
    times: list[float] = []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        while len(times) < _MOST_TIMED_CALLS and sum(times) < _TIMING_SECONDS:
            times.append(python_call.run()[1])
    return statistics.median(times)


def _arrays(evaluation: Evaluation, variables: list[Any]) -> list[Any]:
    return [np.array(evaluation[each], each.type.dtype) if _is_real_array(each) else None for each in variables]


def _failure_note(evaluation: Evaluation) -> str:
    node, error = next(iter(evaluation.errors.items()))
    reason = " ".join(f"{type(error).__name__}: {error}".split())[:200]
    return f"not every op that opscope cannot run was recorded, since {type(node.op).__name__} raised {reason}"


def record(graph: Graph, text: str, notes: list[str]) -> dict[int, Recording]:
    """By the position of their nodes in `text`, which is the dump of the graph."""
    nodes = list(walk(graph))
    refused = _refused_positions(text)
    positions = [at for at, node in enumerate(nodes) if _is_doubtful(node)] if refused is None else refused
    evaluation = Evaluation({each: graph.point[id(each)] for each in graph.inputs if id(each) in graph.point})
    evaluation.run(list(walk(Graph([], [nodes[position].outputs[0] for position in positions]))))
    if refused and evaluation.errors:
        notes.append(_failure_note(evaluation))
    recordings = {}
    for position in positions:
        node = nodes[position]
        if node in evaluation.calls:
            inputs, outputs = _arrays(evaluation, node.inputs), _arrays(evaluation, node.outputs)
            recordings[position] = Recording(inputs, outputs, _usual_seconds(evaluation.calls[node]))
    return recordings
