"""Building a model's log-density and gradient by the steps that PyMC takes, short of compiling them."""

from __future__ import annotations

import importlib
from collections.abc import Mapping
from typing import Any

import numpy as np
import pytensor
import pytensor.tensor as pt
from pymc import pytensorf
from pytensor.compile.mode import Mode, get_mode
from pytensor.graph.fg import FunctionGraph

from opscope import _ops
from opscope._graphs import Graph, walk
from opscope._origin import Origin, mixed
from opscope._pymc.derivation import derive_terms
from opscope._pymc.follow import FollowRewrites, add_phases, fill_gaps, following_gradients
from opscope._pymc.lines import lines_of
from opscope._pymc.terms import attribute_terms, owned_by
from opscope._pymc.unfolded import unfold_bad_constants
from opscope._pymc.variables import describe_variables, named_variables
from opscope._pymc.widening import blame_widening_nodes
from opscope._traces import Trace

_IS_PYTENSOR_2 = pytensor.__version__.startswith("2.")
_ONLY_FOR_SPEED = ("fusion", "add_mul_fusion", "inplace", "BlasOpt")
_RETYPING = ("TensorFromXTensor", "XTensorFromTensor", "Rename")


def _as_tensor(variable: Any) -> Any:
    return variable.values if hasattr(variable.type, "dims") else variable


def _float_type(model: Any) -> str:
    """The floatX under which the model was built, which need not be that of now."""
    types = {value.dtype for value in model.continuous_value_vars}
    return str(types.pop() if len(types) == 1 else pytensor.config.floatX)


def _followed(model: Any, outputs: list[Any]) -> Any:
    """A copy to rewrite, which reads the model's own inputs."""
    fgraph = FunctionGraph(outputs=outputs, clone=True, copy_inputs=False)
    fgraph.attach_feature(FollowRewrites(follows_leaks=_float_type(model) != "float64"))
    return fgraph


def _with_terms(model: Any) -> list[Any]:
    """The variables that add a term to the log-density, in the order of `Model.logp`."""
    return [*model.free_RVs, *model.observed_RVs, *model.potentials]


def _whole_model(model: Any, lines: Mapping[Any, Trace | None]) -> Origin:
    return mixed((owned_by(variable, lines), 1) for variable in _with_terms(model))


def _terms(model: Any, lines: Mapping[Any, Trace | None], point: Mapping[str, Any]) -> tuple[list[Any], dict[Any, Any]]:
    """The log-density of each variable, in nodes of its own, and the constant of each stand-in that those read."""
    variables = _with_terms(model)
    if not variables:
        raise ValueError("the model has no random variable and no Potential, so it has no log-density")
    terms, unfolded = derive_terms(model, follows_leaks=_float_type(model) != "float64")
    sums = [_as_tensor(term).sum() for term in terms]
    sums = FunctionGraph(outputs=sums, clone=True, copy_inputs=False).outputs
    attribute_terms(model, dict(zip(variables, sums)), lines)
    values = {value: np.asarray(point[value.name], value.dtype) for value in model.value_vars if value.name in point}
    values.update((stand_in, constant.data) for stand_in, constant in unfolded.items())
    return sums, {**unfolded, **unfold_bad_constants(sums, values)}


def _log_density(model: Any, sums: list[Any], lines: Mapping[Any, Trace | None]) -> Any:
    total = pt.add(*sums) if len(sums) > 1 else sums[0]
    whole = _whole_model(model, lines)
    fill_gaps([total], [whole])
    fgraph = _followed(model, [total])
    pytensorf.rewrite_pregrad(fgraph)
    fill_gaps(fgraph.outputs, [whole])
    return fgraph.outputs[0]


def _gradient(logp: Any, wanted: list[Any], notes: list[str]) -> list[Any]:
    try:
        with following_gradients(logp):
            return list(pytensor.grad(logp, wanted, disconnected_inputs="ignore")) if wanted else []
    except (NotImplementedError, TypeError) as error:  # a null or a complex gradient raises the second
        reason = " ".join(str(error).split())
        notes.append("the model has no gradient, so this is its log-density alone" + (reason and f": {reason}"))
        return []


def _mode(model: Any, compiled: bool) -> Any:
    checks = "local_check_parameter_to_ninf_switch" if model.check_bounds else "local_remove_check_parameter"
    if compiled:
        return get_mode(None).including("random_make_inplace", checks)
    return Mode("py", "fast_run").including(checks).excluding(*_ONLY_FOR_SPEED)


def _rewrite_inner_graphs(fgraph: Any) -> None:
    """PyTensor 2 rewrites these only when it compiles their ops, and then without PyMC's own rewrites."""
    for node in fgraph.toposort():
        if _ops.inherits(node.op, "Scan") or _ops.inherits(node.op, "OpFromGraph"):
            node.op = node.op.clone()
            Mode("py", "fast_run").excluding(*_ONLY_FOR_SPEED).optimizer.rewrite(node.op.fgraph)
            _rewrite_inner_graphs(node.op.fgraph)


def _rewritten(model: Any, outputs: list[Any], mode: Any) -> list[Any]:
    fgraph = _followed(model, outputs)
    home = "pytensor.compile.function.types" if _IS_PYTENSOR_2 else "pytensor.compile.aliasing"
    fgraph.attach_feature(importlib.import_module(home).Supervisor(fgraph.inputs))
    with pytensor.config.change_flags(mode=mode, traceback__limit=0):
        mode.optimizer.rewrite(fgraph)
        if _IS_PYTENSOR_2:
            _rewrite_inner_graphs(fgraph)
    return list(fgraph.outputs)


def _drop_scaffolding(graph: Graph, constants: Mapping[Any, Any]) -> None:
    """Puts `constants` back for their stand-ins, and skips the ops that a lowered `pymc.dims` leaves.

    Those only say that an array with named axes is an array.
    """

    def source(variable: Any) -> Any:
        while variable.owner and type(variable.owner.op).__name__ in _RETYPING:
            variable = variable.owner.inputs[0]
        return constants.get(variable, variable)

    for node in list(walk(graph)):
        node.inputs = list(map(source, node.inputs))
    graph.outputs = list(map(source, graph.outputs))


def _dumped_point(model: Any, given: Mapping[str, Any], is_needed: bool) -> dict[str, Any]:
    if all(value.name in given for value in model.value_vars):
        return dict(given)
    try:
        return {**model.initial_point(random_seed=0), **given}
    except Exception:  # without data, it only gives the sizes of the inputs
        if is_needed:
            raise
        return dict(given)


def _as_the_sampler_calls_it(
    model: Any, logp: Any, gradient: list[Any], point: dict[str, Any]
) -> tuple[list[Any], list[Any]]:
    """The continuous variables become one vector, and so do their gradients. The vector joins `point`."""
    continuous = model.continuous_value_vars
    outputs = [logp]
    if gradient:
        outputs.append(pt.join(0, *(_as_tensor(each).ravel() for each in gradient)))
    if not continuous:
        return list(model.value_vars), outputs
    outputs, joined = pytensorf.join_nonshared_inputs(point=point, inputs=continuous, outputs=outputs)
    point[joined.name] = np.concatenate([np.ravel(point[value.name]) for value in continuous])
    return [joined, *(value for value in model.value_vars if value not in continuous)], outputs


def model_graph(model: Any, given: Mapping[str, Any], *, compiled: bool, data: bool) -> Graph:
    """`given` holds values of inputs by name, which take the place of the initial point's."""
    lines = lines_of(model, named_variables(model))
    point = _dumped_point(model, given, is_needed=data or compiled)
    notes: list[str] = []
    terms, unfolded = _terms(model, lines, point)
    logp = _log_density(model, terms, lines)
    continuous = [value for value in model.value_vars if value.dtype.startswith("float")]
    gradient = _gradient(logp, continuous, notes)
    origins = [_whole_model(model, lines)]
    origins += (owned_by(model.values_to_rvs[value], lines) for value in continuous[: len(gradient)])
    inputs, outputs = list(model.value_vars), [logp, *gradient]
    names = ["logp", *(f"dlogp/d{value.name}" for value in continuous)]
    fill_gaps(outputs, origins)
    if compiled:
        inputs, outputs = _as_the_sampler_calls_it(model, logp, gradient, point)
        names = ["logp", "dlogp"]
        origins = [origins[0], mixed((origin, 1) for origin in origins[1:] or origins)]
        fill_gaps(outputs, origins)
    graph = Graph(inputs, _rewritten(model, outputs, _mode(model, compiled)))
    fill_gaps(graph.outputs, origins)
    _drop_scaffolding(graph, unfolded)
    blame_widening_nodes(graph)
    add_phases(graph)
    for name, output in reversed(list(zip(names, graph.outputs))):
        if output not in inputs and not hasattr(output, "container"):
            graph.names[id(output)] = name
    graph.point = {id(value): np.asarray(point[value.name], value.dtype) for value in inputs if value.name in point}
    variables = describe_variables(model, point, lines)
    graph.model = {"float": _float_type(model), "notes": notes, "variables": variables}
    return graph
