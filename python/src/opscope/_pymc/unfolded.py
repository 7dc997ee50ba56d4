"""Keeping bad data from being folded away.

Rewriting computes whatever depends only on constants. An observation outside the support then leaves a bare -inf, and
nothing that a trace could follow. So such constants pass for inputs while the graph is rewritten.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from opscope._graphs import Graph, walk
from opscope._held import held_graphs
from opscope._pymc.evaluate import Evaluation
from opscope._pymc.follow import kind_of
from opscope._pymc.terms import users_own_trace
from opscope._traces import recorded_traces

_NEED_TRUTH = ("AND", "All", "MakeVector", "CheckParameterValue")


def _is_finite(value: Any) -> bool:
    is_float = isinstance(value, (np.ndarray, np.generic)) and value.dtype.kind == "f"
    return not is_float or bool(np.isfinite(value).all())


def _has_missing_values(variable: Any) -> bool:
    data = getattr(variable, "data", None)
    return isinstance(data, np.ndarray) and data.size > 1 and data.dtype.kind == "f" and bool(np.isnan(data).any())


class _Constants:
    """The values that rewriting would fold."""

    def __init__(self, nodes: list[Any]) -> None:
        self._foldable: set[Any] = set()
        for node in nodes:
            if all(map(self._is_foldable, node.inputs)) and not held_graphs(node.op):
                self._foldable.add(node)
        self._evaluation = Evaluation({})
        self._evaluation.run([node for node in nodes if node in self._foldable])

    def _is_foldable(self, variable: Any) -> bool:
        return hasattr(variable, "data") or variable.owner in self._foldable

    def value(self, variable: Any) -> Any:
        """None unless it is a constant."""
        is_known = self._is_foldable(variable) and self._evaluation.knows(variable)
        return self._evaluation[variable] if is_known else None

    def spoils(self, node: Any) -> bool:
        """Whether it makes a NaN or an infinity of finite constants."""
        reads_finite = all(_is_finite(self.value(variable)) for variable in node.inputs)
        return reads_finite and not _is_finite(self.value(node.outputs[0]))

    def suspects(self, node: Any) -> list[Any]:
        """The constant values of the node that may keep the log-density from being finite."""
        result = self.value(node.outputs[0])
        if self.spoils(node) or (np.size(result) > 1 and not _is_finite(result)):
            return [node.outputs[0]]
        kind, values = kind_of(node), list(map(self.value, node.inputs))
        if kind == "Switch" and values[0] is not None:
            is_taken = (np.any(values[0]), not np.all(values[0]))
            takes_infinity = any(taken and not _is_finite(side) for taken, side in zip(is_taken, values[1:]))
            return node.inputs[:1] if takes_infinity else []
        masks = [(each, value) for each, value in zip(node.inputs, values) if getattr(value, "dtype", None) == "bool"]
        if kind in _NEED_TRUTH:
            return [variable for variable, mask in masks if not mask.all()]
        return [variable for variable, mask in masks if kind == "OR" and mask.any()]


def _leaves(values: list[Any]) -> list[Any]:
    """The arrays that the values are made of, or else their single numbers."""
    found: list[Any] = []
    for value in values:
        reads = [value, *(variable for node in walk(Graph([], [value])) for variable in node.inputs)]
        leaves = [each for each in reads if isinstance(getattr(each, "data", None), np.ndarray)]
        found += [leaf for leaf in leaves if leaf.data.size > 1] or leaves
    return found


def _stand_ins(values: list[Any]) -> dict[Any, Any]:
    """By the constant that each stands for."""
    return {leaf: leaf.type(name=leaf.name) for leaf in _leaves(values)}


def unfold_users_faults(fgraph: Any) -> dict[Any, Any]:
    """For the user's arrays with a NaN, and expressions like log(0). Returns the constant of each stand-in.

    The density may well be finite, since a switch can hide such a value from it, though not from the gradient.
    """
    nodes = fgraph.toposort()
    constants = _Constants(nodes)
    spoilt = [node.outputs[0] for node in nodes if constants.spoils(node)]
    bad = [value for value in spoilt if any(map(users_own_trace, recorded_traces(value)))]
    bad += (variable for node in nodes for variable in node.inputs if _has_missing_values(variable))
    stand_ins = _stand_ins(bad)
    fgraph.replace_all(stand_ins.items(), import_missing=True)
    return {stand_in: leaf for leaf, stand_in in stand_ins.items()}


def unfold_bad_constants(terms: list[Any], point: Mapping[Any, Any]) -> dict[Any, Any]:
    """For each of the terms that is not finite at the point. Returns the constant of each stand-in."""
    nodes = list(walk(Graph([], terms)))
    constants = _Constants(nodes)
    bad: list[Any] = []
    suspects = {node: constants.suspects(node) for node in nodes}
    evaluation = Evaluation(point)
    for term in terms:
        own_nodes = list(walk(Graph([], [term])))
        own_suspects = [value for node in own_nodes for value in suspects[node]]
        if own_suspects:
            evaluation.run(own_nodes)
            bad += [] if evaluation.knows(term) and _is_finite(evaluation[term]) else own_suspects
    stand_ins = _stand_ins(bad)
    for node in nodes if stand_ins else ():
        node.inputs = [stand_ins.get(variable, variable) for variable in node.inputs]
    return {stand_in: leaf for leaf, stand_in in stand_ins.items()}
