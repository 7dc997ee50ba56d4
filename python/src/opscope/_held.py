"""The graphs that an op holds. The rules are those of opscope's pickle reader, so that both give one graph."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from opscope import _ops
from opscope._graphs import Graph, is_variable

_COPIES_OF_OWN_GRAPH = ("fgraph", "fn", "_fn", "local_outputs", "new_outputs", "outputs", "grad_ops")


@dataclass
class HeldGraph:
    kind: str
    name: str
    """Where the op keeps it; empty for the graph that defines an OpFromGraph, a Scan or a scalar op."""
    holder: Any
    """A FunctionGraph, a compiled function, a variable, a list of variables, or an op with a `graph_field`."""

    def graph(self) -> Graph:
        holder = self.holder
        if is_variable(holder):
            return Graph([], [holder])
        if isinstance(holder, (list, tuple)):
            return Graph([], list(holder))
        field = graph_field(holder)
        if field.endswith("outputs"):
            inputs = getattr(holder, field.replace("outputs", "inputs"), [])
            return Graph(list(inputs), list(getattr(holder, field)))
        source = getattr(holder, field) if field else holder
        fgraph = source.maker.fgraph if _ops.is_function(source) else source
        outputs = list(fgraph.outputs)
        return Graph(list(fgraph.inputs), _scan_outputs(holder, outputs) if field == "fn" else outputs)


def _scan_outputs(scan: Any, compiled: list[Any]) -> list[Any]:
    """Theano compiles preallocated mit-mot outputs as updates, which moves them to the end."""
    preallocated = getattr(scan, "mitmots_preallocated", ())
    moved, first = [], 0
    for taps, written in zip(getattr(scan, "tap_array", ()), getattr(scan, "mit_mot_out_slices", ())):
        positions = [first + list(written).index(tap) for tap in taps if tap in written]
        moved += [position for position in positions if preallocated[position]]
        first += len(written)
    order = [position for position in range(len(compiled)) if position not in moved] + moved
    return [compiled[order.index(position)] for position in range(len(compiled))]


def graph_field(op: Any) -> str:
    """The field in which a pickle of the op would keep its graph, if in one of the framework's ways."""
    state = getattr(op, "__dict__", {})
    if _ops.is_graph(op):
        return ""
    fgraph = state.get("fgraph")
    is_cache = "inputs_type" in state and type(fgraph).__name__ == "FunctionGraph"
    if _ops.is_function_graph(fgraph) and not is_cache:
        return "fgraph"
    if _ops.is_function(state.get("fn")) and "outputs" in state:
        return "fn"
    for field in ("local_outputs", "new_outputs", "outputs"):
        outputs = state.get(field)
        if isinstance(outputs, (list, tuple)) and outputs and is_variable(outputs[0]):
            return field
    return ""


def is_blockwise(op: Any) -> bool:
    return hasattr(op, "core_op") and hasattr(op, "signature") and not graph_field(op)


def _own_graph(op: Any, is_first: bool) -> HeldGraph:
    if hasattr(op, "inputs_type"):
        return HeldGraph("scalar", "", op)
    if _ops.inherits(op, "Scan"):
        return HeldGraph("loop", "", op)
    is_plain_call = is_first and _ops.inherits(op, "OpFromGraph")
    return HeldGraph("call", "" if is_plain_call else graph_field(op), op)


def _is_list_of_outputs(obj: Any) -> bool:
    return isinstance(obj, (list, tuple)) and all(map(is_variable, obj)) and any(map(_ops.is_graph, obj))


def _is_compiler_state(obj: Any) -> bool:
    """These refer to whatever graph was last compiled with them."""
    return _ops.is_of_framework(obj) and type(obj).__name__.endswith(("Mode", "Linker", "Stats"))


def _fields(holder: Any, path: str) -> Iterator[tuple[str, Any]]:
    copies = _COPIES_OF_OWN_GRAPH if graph_field(holder) else ()
    return ((path + field, value) for field, value in _ops.telling_fields(holder).items() if field not in copies)


def _parts(obj: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(obj, Mapping):
        for position, (key, value) in enumerate(obj.items()):
            yield f"{path}[{key if isinstance(key, str) else position}]", value
    elif isinstance(obj, (list, tuple, set, frozenset)):
        yield from ((f"{path}[{position}]", item) for position, item in enumerate(obj))
    else:
        yield from _fields(obj, path + ".")


def held_graphs(op: Any) -> list[HeldGraph]:
    """From every field of the op, and the containers and objects in them. An unnamed graph comes first."""
    scalar_op = getattr(op, "__dict__", {}).get("scalar_op")
    found = [HeldGraph("scalar", "", scalar_op)] if graph_field(scalar_op) else []
    if graph_field(op):
        found.append(_own_graph(op, is_first=not found))
    read_apart = ("scalar_op", "core_op") if is_blockwise(op) else ("scalar_op",)
    unvisited = [(path, value) for path, value in _fields(op, "") if path not in read_apart]
    unvisited += _fields(scalar_op, "scalar_op.")
    unvisited.reverse()
    kind = "branch" if type(op).__name__ == "LazyIfElse" else "call"
    seen = {id(scalar_op): scalar_op}
    while unvisited:
        path, obj = unvisited.pop()
        if obj is op or _ops.is_atom(obj) or _is_compiler_state(obj):
            continue
        is_whole_graph = _ops.is_graph(obj) or _is_list_of_outputs(obj)
        if is_whole_graph or graph_field(obj):
            found.append(HeldGraph(kind, path, obj))
        if not is_whole_graph and not is_variable(obj) and id(obj) not in seen:
            seen[id(obj)] = obj
            unvisited += reversed(list(_parts(obj, path)))
    return found
