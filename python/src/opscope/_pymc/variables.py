"""The `model` section of a dump: the variables as their author wrote them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from pymc.logprob.abstract import _logprob

from opscope._graphs import Graph
from opscope._pymc.formulas import (
    Formulas,
    array_digest,
    distribution_name,
    distribution_node,
    held_value,
    parameters_of,
    short_digest,
)
from opscope._traces import Trace


def named_variables(model: Any) -> list[Any]:
    """In the order in which they were made, so each comes after its parents."""
    return list(model.named_vars.values())


def _role(model: Any, variable: Any) -> str:
    roles = {
        "free": model.free_RVs,
        "observed": model.observed_RVs,
        "potential": model.potentials,
        "deterministic": model.deterministics,
    }
    return next((role for role, members in roles.items() if variable in members), "data")


def _plain_array(expression: Any) -> Any:
    """The numbers of a constant or a Data, also behind a cast. Otherwise None."""
    while expression.owner and len(expression.owner.inputs) == 1 and expression.ndim == expression.owner.inputs[0].ndim:
        if type(getattr(expression.owner.op, "scalar_op", None)).__name__ != "Cast":
            return None
        expression = expression.owner.inputs[0]
    value = held_value(expression)
    return value if isinstance(value, np.ndarray) and value.dtype.kind in "biuf" else None


def _axes(model: Any, variable: Any, array: Any) -> list[Any]:
    """Each is a size, or [dim, size]. None is a size that is not known."""
    sizes = list(variable.type.shape)
    if array is not None and array.ndim == len(sizes):
        sizes = [found if size is None else size for size, found in zip(sizes, array.shape)]
    dims = model.named_vars_to_dims.get(variable.name) or getattr(variable.type, "dims", [None] * len(sizes))
    axes: list[Any] = []
    for dim, size in zip(dims, sizes):
        length = held_value(model.dim_lengths[dim]) if dim in model.dim_lengths else None
        known = size if length is None else int(length)
        axes.append(known if dim is None else [str(dim), known])
    return axes


class _Describer:
    def __init__(self, model: Any, point: Mapping[str, Any]) -> None:
        self._model = model
        self._point = point
        self._formulas = Formulas(named_variables(model), model.dim_lengths)

    def _parameter(self, name: str, expression: Any, is_own: bool = False) -> list[str]:
        return [name, self._formulas.text(expression, is_own), self._formulas.digest(expression, is_own)]

    def _random(self, variable: Any) -> dict[str, Any]:
        model, node = self._model, distribution_node(variable)
        parameters = parameters_of(node)
        value = model.rvs_to_values[variable]
        transform = model.rvs_to_transforms.get(variable)
        keys: dict[str, Any] = {
            "distribution": distribution_name(node.op),
            "parameters": [self._parameter(name, expression) for name, expression in parameters],
            "form": self._form(variable, node),
            "transform": transform and str(getattr(transform, "name", type(transform).__name__)),
            "parents": [parent for _, expression in parameters for parent in self._formulas.parents(expression)],
        }
        if variable in model.free_RVs:
            return {**keys, "input": value.name, "axes": _axes(model, variable, self._point.get(value.name))}
        keys["parents"] += self._formulas.parents(value)
        observations = _plain_array(value)
        keys.update(axes=_axes(model, variable, observations), data_digest=self._formulas.digest(value))
        return {**keys, "observations": observations}

    def _form(self, variable: Any, node: Any) -> str:
        """A digest of what defines the distribution besides its parameters."""
        parts = [self._formulas.op_digest(node.op)]
        if variable.owner is not node:
            parts += map(self._formulas.digest, variable.owner.inputs[1:])
        if "Custom" in type(node.op).__name__:
            parts.append(self._custom_density(variable, node))
        return short_digest(*parts)

    def _custom_density(self, variable: Any, node: Any) -> str:
        """The user's `logp` is a function, which only the graph that it makes can tell from another."""
        stand_ins = [each.type() for each in (variable, *node.inputs)]
        try:
            density = _logprob(node.op, stand_ins[:1], *stand_ins[1:])
        except Exception:  # there is no `logp`, or it needs more of its arguments than their types
            return ""
        return self._formulas.graph_digest(Graph(stand_ins, [density]))

    def describe(self, variable: Any) -> dict[str, Any]:
        role = _role(self._model, variable)
        keys: dict[str, Any] = {"role": role}
        if role in ("free", "observed"):
            keys.update(self._random(variable))
        elif role == "data":
            keys["axes"] = _axes(self._model, variable, _plain_array(variable))
            keys["data_digest"] = array_digest(held_value(variable))
        else:
            keys["parameters"] = [self._parameter("", variable, is_own=True)]
            keys["parents"] = self._formulas.parents(variable, is_own=True)
            keys["axes"] = _axes(self._model, variable, None)
        keys["parents"] = list(dict.fromkeys(keys.get("parents", ())))
        return keys


def describe_variables(
    model: Any, point: Mapping[str, Any], lines: Mapping[Any, Trace | None]
) -> dict[str, dict[str, Any]]:
    describer = _Describer(model, point)
    return {
        variable.name: {**describer.describe(variable), "at": lines[variable]} for variable in named_variables(model)
    }
