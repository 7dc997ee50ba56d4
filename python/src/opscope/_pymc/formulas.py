"""The parameters of a variable in the model's words, and digests that change only when they are edited."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import inspect
from collections.abc import Iterable
from typing import Any

import numpy as np
import pymc

from opscope import _ops
from opscope._graphs import Graph, walk
from opscope._held import held_graphs
from opscope._yaml import Writer

LONGEST_TEXT = 120
_MOST_LISTED = 6
_ATOM = 9
_OPERATORS = {
    "OR": ("|", 2), "AND": ("&", 3), "Add": ("+", 4), "Sub": ("-", 4), "Mul": ("*", 5), "TrueDiv": ("/", 5),
    "IntDiv": ("//", 5), "Mod": ("%", 5), "Dot": ("@", 5), "XDot": ("@", 5), "Pow": ("**", 7),
    "LT": ("<", 1), "LE": ("<=", 1), "GT": (">", 1), "GE": (">=", 1), "EQ": ("==", 1), "NEQ": ("!=", 1),
}  # fmt: skip
_NEGATION = 6
_SAME_VALUE = frozenset(
    """Cast Identity ViewOp SpecifyShape TensorFromScalar ScalarFromTensor Rename TensorFromXTensor XTensorFromTensor
    DeepCopyOp SpecifyAssumptions""".split()  # noqa: SIM905
)
_UNSPOKEN = frozenset(("DimShuffle", "Transpose", "ExpandDims", "Squeeze", "Alloc", "CheckParameterValue", "Assert"))
_CALLED = {"MultivariateNormal": "MvNormal", "_lkjcholeskycov": "LKJCholeskyCov", "MarginalMixture": "Mixture"}
_RATES = {"Gamma": "beta", "Exponential": "lam"}
"""PyMC takes a rate for these, and hands its reciprocal to the op."""


def short_digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _kind(op: Any) -> str:
    op = op.scalar_op if type(op).__name__.endswith("Elemwise") and hasattr(op, "scalar_op") else op
    return type(getattr(op, "core_op", op)).__name__


def is_random(variable: Any) -> bool:
    kinds = ("RandomVariable", "SymbolicRandomVariable", "XRV")
    return variable.owner is not None and any(_ops.inherits(variable.owner.op, kind) for kind in kinds)


def _is_same_value(node: Any) -> bool:
    """Also for axes that broadcasting adds in front, which come and go with the shapes of other variables."""
    if _kind(node.op) == "DimShuffle":
        rank = node.inputs[0].ndim
        return list(node.op.new_order) == ["x"] * (len(node.op.new_order) - rank) + list(range(rank))
    return _kind(node.op) in _SAME_VALUE


def _plain(variable: Any) -> Any:
    while variable.owner and not variable.name and _is_same_value(variable.owner):
        variable = variable.owner.inputs[0]
    return variable


def _made_by(variable: Any, kind: str) -> list[Any]:
    """The operands, if an op of that kind made the variable and the model has no name for it."""
    variable = _plain(variable)
    is_match = variable.owner and not variable.name and _kind(variable.owner.op) == kind
    return list(map(_plain, variable.owner.inputs)) if is_match else []


def distribution_node(variable: Any) -> Any:
    """The node that draws the variable, behind a transposition or a minibatch's scaling."""
    while (
        variable.owner
        and not is_random(variable)
        and _kind(variable.owner.op) in {"MinibatchRandomVariable", *_SAME_VALUE, *_UNSPOKEN}
    ):
        variable = variable.owner.inputs[0]
    return variable.owner


def distribution_name(op: Any) -> str:
    printed = getattr(op, "_print_name", ("",))[0]
    name = printed if printed not in ("", "Unknown") else type(op).__name__.replace("RV", "").lstrip("_")
    return _CALLED.get(name, name)


@functools.lru_cache(maxsize=None)
def _parameter_names(op_class: type, count: int) -> tuple[str, ...]:
    """The op has none, but the functions of the distribution that uses it take the same parameters in order."""
    unvisited = [pymc.Distribution]
    for distribution in unvisited:
        unvisited += distribution.__subclasses__()
        if vars(distribution).get("rv_type") is not op_class:
            continue
        for function, skipped in ((getattr(distribution, "logp", None), 1), (distribution.rv_op, 0)):
            if inspect.isroutine(function):
                declared = list(inspect.signature(function).parameters.values())[skipped:]
                names = [each.name for each in declared if each.kind == each.POSITIONAL_OR_KEYWORD]
                names = [name for name in names if name not in ("size", "rng")]
                if len(names) == count:
                    return tuple(names)
    return ("",) * count


def _operands(node: Any) -> list[Any]:
    """Without the random state and the size."""
    with contextlib.suppress(AttributeError, TypeError, ValueError):
        return list(node.op.dist_params(node))
    operands = [each for each in node.inputs if _ops.type_text(each.type) not in ("rng", "none")]
    return operands[len(getattr(node.op, "extra_dims", ())) :]


def _mean_behind(count: Any, chance: Any) -> Any:
    """PyMC 5 makes the chance as alpha / (mu + alpha), and PyMC 6 as sigmoid(log(alpha) - log(mu))."""
    alpha = str(_plain(count))
    if ratio := _made_by(chance, "TrueDiv"):
        total = _made_by(ratio[1], "Add")
        return total[0] if len(total) == 2 and str(total[1]) == str(ratio[0]) == alpha else None
    terms = [term for logit in _made_by(chance, "Sigmoid") for term in _made_by(logit, "Sub")]
    logged = [operand for term in terms for operand in _made_by(term, "Log")]
    return logged[1] if len(logged) == 2 and str(logged[0]) == alpha else None


def parameters_of(node: Any) -> list[tuple[str, Any]]:
    """As the user gave them, where PyMC's conversion of them can be undone."""
    operands = _operands(node)
    name = distribution_name(node.op)
    op_class: type = type(getattr(node.op, "core_op", node.op))
    parameters = list(zip(_parameter_names(op_class, len(operands)), operands))
    has_location = name.startswith("Half") and [each for each, _ in parameters[:1]] == ["loc"]
    if has_location and np.all(getattr(_plain(operands[0]), "data", 1) == 0):
        return parameters[1:]
    if name in _RATES and (rate := _made_by(operands[-1], "Reciprocal")):
        return [*parameters[:-1], (_RATES[name], rate[0])]
    if name == "NegativeBinomial" and (mean := _mean_behind(*operands)) is not None:
        return [("mu", mean), ("alpha", operands[0])]
    if name == "Bernoulli" and (logit := _made_by(operands[0], "Sigmoid")):
        return [("logit_p", logit[0])]
    return parameters


def _number(value: Any) -> str:
    return f"{value:.6g}" if isinstance(value, float) else str(int(value) if isinstance(value, bool) else value)


def _array_text(array: Any) -> str:
    if not isinstance(array, np.ndarray) or array.dtype.kind not in "biuf":
        return "sparse" if hasattr(array, "nnz") else str(array)
    if array.size and (array == array.flat[0]).all():
        return _number(array.flat[0].item())
    if array.ndim == 1 and array.size <= _MOST_LISTED:
        return "[" + ", ".join(map(_number, array.tolist())) + "]"
    return "array(" + "×".join(map(str, array.shape)) + ")"


def array_digest(array: Any) -> str:
    """1 and 1.0 are the same number, whichever type holds them."""
    if hasattr(array, "nnz"):
        rows = array.tocsr()
        return short_digest(rows.shape, *map(array_digest, (rows.data, rows.indices, rows.indptr)))
    if not isinstance(array, (np.ndarray, np.generic)) or array.dtype.kind not in "biuf":
        return short_digest(array if isinstance(array, slice) else type(array).__name__)
    numbers = np.asarray(array, dtype="float64")
    return short_digest(numbers.shape, hashlib.sha256(numbers.tobytes()).hexdigest())


def held_value(leaf: Any) -> Any:
    value = leaf.container.storage[0] if hasattr(leaf, "container") else getattr(leaf, "data", None)
    return np.asarray(value) if isinstance(value, np.generic) else value


def _index_text(node: Any, operands: list[str]) -> str:
    patterns = _ops.attributes(node.op).get("idx_list") or ["?"] * len(operands)
    rest = iter(operands)
    return ", ".join("".join(next(rest, "…") if sign == "?" else sign for sign in each) for each in patterns)


class Formulas:
    """Each expression ends at the model's named variables."""

    def __init__(self, named: Iterable[Any], dim_lengths: dict[str, Any]) -> None:
        self._named = {variable: variable.name for variable in named}
        self._lengths = {length: f"len({dim})" for dim, length in dim_lengths.items() if hasattr(length, "container")}
        self._texts: dict[Any, tuple[str, int]] = {}
        self._digests: dict[Any, str] = {}
        self._op_digests: dict[int, tuple[Any, str]] = {}

    def _nodes(self, expression: Any, is_own: bool) -> list[Any]:
        """With `is_own`, the expression is a named variable's own, and is looked into."""
        if is_own and expression.owner:
            return [*walk(Graph(list(self._named), list(expression.owner.inputs))), expression.owner]
        return list(walk(Graph(list(self._named), [expression])))

    def parents(self, expression: Any, is_own: bool = False) -> list[str]:
        reads = [variable for node in self._nodes(expression, is_own) for variable in node.inputs]
        return [self._named[each] for each in (reads if is_own else [expression, *reads]) if each in self._named]

    def text(self, expression: Any, is_own: bool = False) -> str:
        """An expression that is too long to read only names its variables: f(a, b)."""
        for node in self._nodes(expression, is_own):
            if node.outputs[0] not in self._texts:
                text, binding = self._node_text(node)
                cut = text if len(text) <= LONGEST_TEXT else text[: LONGEST_TEXT - 1] + "…"
                self._texts.update((output, (cut, binding)) for output in node.outputs)
        text = self._texts[expression][0] if is_own and expression.owner else self._operand(expression)
        if len(text) < LONGEST_TEXT:
            return text
        return f"f({', '.join(dict.fromkeys(self.parents(expression, is_own)))})"

    def _bound_text(self, variable: Any) -> tuple[str, int]:
        """The text, and how tightly its outermost operator binds."""
        name = self._named.get(variable) or self._lengths.get(variable)
        if name or variable.owner:
            return (name, _ATOM) if name else self._texts[variable]
        text = variable.name or _array_text(held_value(variable))
        return text, _NEGATION if text.startswith("-") else _ATOM

    def _operand(self, variable: Any, least_binding: int = 0) -> str:
        text, binding = self._bound_text(variable)
        return text if binding >= least_binding else f"({text})"

    def _node_text(self, node: Any) -> tuple[str, int]:
        kind = _kind(node.op)
        if is_random(node.outputs[-1]):
            listed = ", ".join(self._operand(each) for _, each in parameters_of(node))
            return f"{distribution_name(node.op)}({listed})", _ATOM
        if getattr(node.op, "is_matrix_transpose", False):
            return self._operand(node.inputs[0], _ATOM) + ".T", _ATOM
        if kind in _SAME_VALUE or kind in _UNSPOKEN or kind == "Second":
            return self._bound_text(node.inputs[1 if kind == "Second" else 0])
        if kind in _OPERATORS:
            sign, binding = _OPERATORS[kind]
            first = self._operand(node.inputs[0], binding + (kind == "Pow"))
            return f" {sign} ".join([first, *(self._operand(each, binding + 1) for each in node.inputs[1:])]), binding
        if kind == "Neg":
            return "-" + self._operand(node.inputs[0], _NEGATION + 1), _NEGATION
        operands = [self._operand(each) for each in node.inputs]
        if kind == "Index" or (kind.rstrip("1").endswith("Subtensor") and "Inc" not in kind):
            return f"{self._operand(node.inputs[0], _ATOM)}[{_index_text(node, operands[1:])}]", _ATOM
        if kind == "MakeVector":
            return "[" + ", ".join(operands) + "]", _ATOM
        return f"{kind.lower()}({', '.join(operands)})", _ATOM

    def digest(self, expression: Any, is_own: bool = False) -> str:
        self._digest_nodes(self._nodes(expression, is_own))
        return self._digests[expression] if is_own and expression.owner else self._known_digest(expression)

    def _known_digest(self, variable: Any) -> str:
        name = self._named.get(variable) or self._lengths.get(variable)
        if name:
            return short_digest(name)
        return self._digests.get(variable) or array_digest(held_value(variable))

    def _digest_nodes(self, nodes: Iterable[Any]) -> None:
        for node in nodes:
            if node.outputs[0] in self._digests:
                continue
            if _is_same_value(node):
                self._digests[node.outputs[0]] = self._known_digest(node.inputs[0])
                continue
            reads = _operands(node) if is_random(node.outputs[-1]) else node.inputs
            whole = short_digest(self.op_digest(node.op), *map(self._known_digest, reads))
            self._digests.update((output, f"{whole}{at or ''}") for at, output in enumerate(node.outputs))

    def op_digest(self, op: Any) -> str:
        if id(op) not in self._op_digests:
            self._op_digests[id(op)] = (op, "")  # an op may hold a graph that it is part of
            fields = {name: value for name, value in _ops.attributes(op).items() if name not in _FOLLOW_FROM_TYPES}
            # A distribution's inner graph only draws from it.
            is_distribution = _ops.inherits(op, "SymbolicRandomVariable") and "Custom" not in type(op).__name__
            graphs = [] if is_distribution else [self.graph_digest(held.graph()) for held in held_graphs(op)]
            self._op_digests[id(op)] = (op, short_digest(_kind(op), Writer().flow(fields), graphs))
        return self._op_digests[id(op)][1]

    def graph_digest(self, graph: Graph) -> str:
        inner = Formulas([], {})
        inner._op_digests = self._op_digests
        inner._digests = {variable: f"input {position}" for position, variable in enumerate(graph.inputs)}
        inner._digest_nodes(walk(graph))
        return short_digest(*map(inner._known_digest, graph.outputs))


_FOLLOW_FROM_TYPES = ("dtype", "acc_dtype", "signature", "extended_signature", "extra_dims")
