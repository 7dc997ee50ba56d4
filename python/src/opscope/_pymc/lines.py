"""The user's line of each variable of a model."""

from __future__ import annotations

import ast
import linecache
from collections.abc import Iterator
from typing import Any

from opscope._graphs import Graph, walk
from opscope._traces import Trace, from_users_line, recorded_traces


def users_trace(variable: Any) -> Trace | None:
    return next(filter(None, map(from_users_line, recorded_traces(variable))), None)


def _naming_calls(file: str) -> Iterator[tuple[str, tuple[Any, ...]]]:
    """Each call whose first argument is a text, such as `pm.Normal("b")`: that text, and the call's frame."""
    try:
        unvisited: list[tuple[ast.AST, str]] = [(ast.parse("".join(linecache.getlines(file))), "<module>")]
    except (SyntaxError, ValueError):
        return
    while unvisited:
        part, function = unvisited.pop()
        if isinstance(part, ast.FunctionDef):
            function = part.name
        if isinstance(part, ast.Call):
            for first in (*part.args[:1], *(keyword.value for keyword in part.keywords if keyword.arg == "name")):
                if isinstance(first, ast.Constant) and isinstance(first.value, str):
                    yield first.value, (file, part.lineno, function, linecache.getline(file, part.lineno).strip())
        unvisited += ((child, function) for child in ast.iter_child_nodes(part))


def _written_call(name: str, neighbours: list[Trace]) -> tuple[Any, ...] | None:
    """The call that names the variable, in the function of a variable that was made about then, and nearest to it."""
    for (file, line, function, _), *_ in neighbours:
        calls = [frame for text, frame in _naming_calls(file) if text == name and frame[2] == function]
        if calls:
            return min(calls, key=lambda frame: (frame[1] < line, abs(frame[1] - line)))
    return None


def _latest_part(variable: Any, named: list[Any]) -> Trace | None:
    stops = [other for other in named if other is not variable]
    traces = [users_trace(node.outputs[0]) for node in walk(Graph(stops, [variable]))]
    return max(filter(None, traces), key=lambda trace: trace[0][1], default=None)


def lines_of(model: Any, variables: list[Any]) -> dict[Any, Trace | None]:
    """PyTensor keeps eight frames, which for many distributions end inside PyMC. The source then tells the rest."""
    recorded = {}
    for variable in variables:
        made_with_it = model.rvs_to_values[variable] if variable in model.free_RVs else None
        recorded[variable] = users_trace(variable) or users_trace(made_with_it)
    lines = dict(recorded)
    for position, variable in enumerate(variables):
        # A Potential only renames an expression, which an earlier line may have made.
        if recorded[variable] and variable not in model.potentials:
            continue
        nearby = [variable, *reversed(variables[:position]), *variables[position + 1 :]]
        latest = _latest_part(variable, variables)
        by_function = {trace[0][0:3:2]: trace for trace in reversed([*map(recorded.get, nearby), latest]) if trace}
        call = _written_call(variable.name.rpartition("::")[2], list(by_function.values())[::-1])
        found = (call,) if call else recorded[variable] or latest
        if found and not recorded[variable]:
            found = (found[0], *next(iter(recorded_traces(variable)), ())[:1])
        lines[variable] = found
    return lines
