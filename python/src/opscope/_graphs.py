"""Where each generation of the framework keeps the parts of a graph."""

from __future__ import annotations

import importlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

FRAMEWORKS = ("pytensor", "aesara", "theano")


@dataclass
class Graph:
    inputs: list[Any] = field(default_factory=list)
    outputs: list[Any] = field(default_factory=list)
    updates: list[tuple[Any, Any]] = field(default_factory=list)
    names: dict[int, str] = field(default_factory=dict)
    """By the id of a variable: a name that stands outside it, such as a key of a dict."""
    point: dict[int, Any] = field(default_factory=dict)
    """By the id of an input of a PyMC model: its value at the dumped point."""
    model: dict[str, Any] | None = None
    """The variables of a PyMC model."""

    def results(self) -> list[Any]:
        return self.outputs + [result for _, result in self.updates]


def is_variable(obj: Any) -> bool:
    return hasattr(obj, "owner") and hasattr(obj, "type")


def framework_of(obj: Any) -> str | None:
    packages = (cls.__module__.partition(".")[0] for cls in type(obj).__mro__)
    return next((package for package in packages if package in FRAMEWORKS), None)


def compiled_function(obj: Any) -> Any:
    """The object itself, or the function that PyMC wraps in it, as compile_logp and logp_dlogp_function do, or None."""
    names = ("f", *(f"_{package}_function" for package in FRAMEWORKS))
    functions: list[Any] = [obj, *(getattr(obj, name, None) for name in names)]
    return next((function for function in functions if hasattr(function, "maker")), None)


def _add_function(graph: Graph, maker: Any) -> None:
    inputs, outputs = maker.fgraph.inputs, list(maker.fgraph.outputs)
    updated = [variable for variable, declared in zip(inputs, maker.inputs) if declared.update is not None]
    end = len(outputs) - len(updated)
    graph.inputs += inputs
    graph.outputs += outputs[:end]
    graph.updates += zip(updated, outputs[end:])
    graph.names.update((id(v), declared.name) for v, declared in zip(inputs, maker.inputs) if declared.name)
    keys = getattr(maker, "output_keys", None) or ()
    graph.names.update((id(v), key) for v, key in zip(outputs, keys) if v.owner and not v.name)


def _add_pymc_model(graph: Graph, model: Any, given: Mapping[str, Any], compiled: bool, data: bool) -> None:
    if framework_of(next(iter(model.named_vars.values()), None)) in ("theano", "aesara"):
        _add_early_pymc_model(graph, model)
        return
    made = importlib.import_module("opscope._pymc.graph").model_graph(model, given, compiled=compiled, data=data)
    graph.inputs += made.inputs
    graph.outputs += made.outputs
    graph.names.update(made.names)
    graph.point.update(made.point)
    graph.model = graph.model or made.model


def _add_early_pymc_model(graph: Graph, model: Any) -> None:
    """PyMC3 and PyMC 4 give a plain graph, before any rewrite."""
    is_pymc3 = not hasattr(model, "value_vars")
    logp = model.logpt if is_pymc3 else model.logp()
    inputs = list(model.vars if is_pymc3 else model.value_vars)
    continuous = [variable for variable in inputs if variable.dtype.startswith("float")]
    grad = importlib.import_module(framework_of(logp) or "pytensor").grad
    gradient = grad(logp, continuous, disconnected_inputs="ignore") if continuous else []
    graph.inputs += inputs
    graph.outputs += [logp, *gradient]
    graph.names[id(logp)] = "logp"
    graph.names.update((id(g), f"dlogp/d{v.name}") for v, g in zip(continuous, gradient) if g.owner)


def top_level(obj: Any, given: Mapping[str, Any], *, compiled: bool = False, data: bool = False) -> Graph:
    """One graph for a function, a FunctionGraph, a variable, a PyMC model, or any nest of lists and dicts of these.

    The other arguments are for a PyMC model. `given` holds values of its inputs, by name.
    """
    graph = Graph()
    stack: list[tuple[object, Any]] = [(None, obj)]
    while stack:
        key, item = stack.pop()
        if is_variable(item):
            graph.outputs.append(item)
            if isinstance(key, str) and item.owner and not item.name:
                graph.names[id(item)] = key
        elif isinstance(item, Mapping):
            stack += reversed(list(item.items()))
        elif isinstance(item, (list, tuple)):
            stack += ((None, each) for each in reversed(item))
        elif (function := compiled_function(item)) is not None:
            _add_function(graph, function.maker)
        elif hasattr(item, "free_RVs"):
            _add_pymc_model(graph, item, given, compiled, data)
        elif type(item).__name__.endswith("FunctionGraph"):
            graph.inputs += item.inputs
            graph.outputs += item.outputs
        else:
            raise TypeError(
                f"expected a compiled function, variables, a FunctionGraph or a PyMC model, not {type(item).__name__}"
            )
    if not graph.results():
        raise ValueError("the graph has no outputs")
    return graph


def walk(graph: Graph) -> Iterator[Any]:
    """Each node after those that feed it, without recursion."""
    stops = {id(variable) for variable in graph.inputs}
    seen: set[int] = set()
    stack: list[tuple[Any, Iterator[Any]]] = [(None, iter(graph.results()))]
    while stack:
        node, unread = stack[-1]
        variable = next(unread, None)
        if variable is None:
            stack.pop()
            if node is not None:
                yield node
        elif variable.owner is not None and id(variable) not in stops and id(variable.owner) not in seen:
            seen.add(id(variable.owner))
            stack.append((variable.owner, iter(variable.owner.inputs)))
