"""Sharing the nodes of a fresh log-density among the model's variables."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from opscope import _ops
from opscope._graphs import Graph, walk
from opscope._origin import Origin, shared_by
from opscope._traces import Trace, from_users_line, library_path, recorded_traces


def owned_by(variable: Any, lines: Mapping[Any, Trace | None]) -> Origin:
    return Origin(((variable.name, 1.0),), lines[variable])


def users_own_trace(frames: Any) -> Trace | None:
    """None for what a distribution makes of its parameters, which is PyMC's work like its density."""
    trace = from_users_line(frames)
    if trace and len(trace) > 1 and "/distributions/" in (library_path(trace[1][0]) or ""):
        return None
    return trace


def _deterministics_by_trace(model: Any, lines: Mapping[Any, Trace | None]) -> dict[int, Origin]:
    """PyMC clones the model's nodes into its log-density, and the clones keep the very same trace objects."""
    needed = set(walk(Graph([], model.basic_RVs + model.potentials)))
    found: dict[int, Origin] = {}
    for variable in model.deterministics:
        if variable.owner not in needed:
            continue
        stops = [other for other in model.named_vars.values() if other is not variable]
        for node in walk(Graph(stops, [variable])):
            for frames in recorded_traces(node.outputs[0]):
                found.setdefault(id(frames), owned_by(variable, lines))
    return found


def _conditions(check: Any) -> list[Any]:
    """PyMC joins the conditions of a check as all([all(first), all(second)])."""
    conditions = check.inputs[1:]
    if len(conditions) == 1:
        joined = conditions[0]
        while joined.owner and len(joined.owner.inputs) == 1:
            joined = joined.owner.inputs[0]
        if joined.owner and type(joined.owner.op).__name__ == "MakeVector":
            return list(joined.owner.inputs)
    return list(conditions)


def _name_conditions(check: Any) -> None:
    message = str(check.op.msg)
    check.tag.opscope = replace(check.tag.opscope, check=message)
    conditions = _conditions(check)
    # "0 <= p <= 1, n > 0" stands for three conditions.
    clauses = [clause.strip() for clause in message.split(",") for _ in re.findall("[<>]", clause) or [clause]]
    for condition, text in zip(conditions, clauses if len(clauses) == len(conditions) else [message] * len(conditions)):
        unvisited = [condition]
        while unvisited:
            value = unvisited.pop()
            if value.owner and value.dtype == "bool" and not value.owner.tag.opscope.check:
                value.owner.tag.opscope = replace(value.owner.tag.opscope, check=text)
                unvisited += value.owner.inputs


def attribute_terms(model: Any, terms: Mapping[Any, Any], lines: Mapping[Any, Trace | None]) -> list[Any]:
    """Gives an origin to each node of `terms`, which holds each variable's log-density. Returns the nodes."""
    nodes = list(walk(Graph([], list(terms.values()))))
    deterministics = _deterministics_by_trace(model, lines)
    free_by_value = {model.rvs_to_values[variable]: owned_by(variable, lines).scope for variable in model.free_RVs}
    values_read: dict[Any, set[str]] = {None: set()}
    for node in nodes:
        direct = {free_by_value[variable] for variable in node.inputs if variable in free_by_value}
        values_read[node] = direct.union(*(values_read[variable.owner] for variable in node.inputs))

    readers: dict[Any, list[Origin]] = {}
    for variable, term in terms.items():
        readers.setdefault(term.owner, []).append(owned_by(variable, lines))
    for node in reversed(nodes):
        wanted = [replace(origin, is_transform=origin.scope in values_read[node]) for origin in readers[node]]
        traces = recorded_traces(node.outputs[0])
        origin = next((deterministics[id(frames)] for frames in traces if id(frames) in deterministics), None)
        origin = origin or shared_by(wanted)
        own_trace = next(filter(None, map(users_own_trace, traces)), None)
        node.tag.opscope = origin = replace(origin, trace=own_trace or origin.trace)
        for variable in node.inputs:
            readers.setdefault(variable.owner, []).append(origin)
    for node in nodes:
        if _ops.inherits(node.op, "CheckParameterValue"):
            _name_conditions(node)
    return nodes
