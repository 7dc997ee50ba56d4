"""Which float64 values of a narrower model follow from which line of the user's.

That is plain in the user's own expressions, and lost once they are mixed with PyMC's densities. So it is found first,
and each rewrite hands it on.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from opscope._graphs import Graph, walk
from opscope._origin import line_of_leak
from opscope._traces import Trace, from_users_line, library_path, recorded_traces


def _is_wide(variable: Any) -> bool:
    return getattr(variable, "dtype", "") == "float64"


def _own_line(variable: Any) -> Trace | None:
    """PyMC's code makes float64 numbers and results of its own, but an array is the user's wherever it joins."""
    trace = next(filter(None, map(from_users_line, recorded_traces(variable))), None)
    is_array = getattr(getattr(variable, "data", None), "size", 0) > 1
    is_pymcs = any("/pymc/" in (library_path(frame[0]) or "") for frame in trace or ())
    return trace if is_array or not is_pymcs else None


def mark_leaks(nodes: list[Any]) -> None:
    """`nodes` are the user's expressions, each after those that feed it."""
    for node in nodes:
        wide_reads = list(filter(_is_wide, node.inputs))
        for leaf in wide_reads:
            if hasattr(leaf, "data"):
                leaf.tag.opscope_leak = _own_line(leaf)
        inherited = next(filter(None, map(line_of_leak, wide_reads)), None)
        for result in filter(_is_wide, node.outputs):
            result.tag.opscope_leak = inherited if wide_reads else _own_line(result)


def hand_on_leak(old: Any, new: Any, replaced: list[Any], added: list[Any]) -> None:
    """The float64 values that a rewrite brings in follow from the line of those that it took out."""
    taken_out = [old, *(variable for node in replaced for variable in node.inputs)]
    line = next(filter(None, map(line_of_leak, filter(_is_wide, taken_out))), None)
    if line is None:
        return
    constants = (each for each in (new, *(read for node in added for read in node.inputs)) if hasattr(each, "data"))
    for variable in (*constants, *(result for node in added for result in node.outputs)):
        if _is_wide(variable) and variable not in taken_out and not line_of_leak(variable):
            variable.tag.opscope_leak = line


def blame_widening_nodes(graph: Graph) -> None:
    """A node that makes float64 of narrower values takes the line that asked for it."""
    for node in walk(graph):
        line = line_of_leak(node.outputs[0])
        if line and _is_wide(node.outputs[0]) and not any(map(_is_wide, node.inputs)):
            node.tag.opscope = replace(node.tag.opscope, trace=line)
