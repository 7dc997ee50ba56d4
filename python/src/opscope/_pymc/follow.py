"""Keeping each node's origin while PyTensor rewrites and differentiates a graph."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

from pytensor.graph.features import Feature
from pytensor.graph.op import Op

from opscope._graphs import Graph, walk
from opscope._origin import Origin, mixed, origin_of, shared_by
from opscope._pymc.widening import hand_on_leak

_QUICK_OPS = frozenset(
    """Abs Add AND Cast Clip DimShuffle EQ GE GT Identity Invert IsInf IsNan LE LT MakeVector Maximum Minimum Mul Neg
    NEQ OR Reshape ScalarFromTensor ScalarMaximum ScalarMinimum Second Shape Shape_i Sign SpecifyShape Sqr Sub Subtensor
    Sum Switch TensorFromScalar ViewOp""".split()  # noqa: SIM905
)
_PASS_ON = ("DimShuffle", "Identity", "ScalarFromTensor", "TensorFromScalar")
"""Rewrites move these about freely, and they change no number."""
_SPOKEN = {"TrueDiv": "division", "Mul": "product", "Pow": "power", "Sqr": "square"}
_SLOW_OP_WORK = 8
_MOST_REPLACED = 40
"""How far to look for the nodes that one rewrite replaced."""
_DEEPEST_REPEATED = 4


def kind_of(node: Any) -> str:
    op = getattr(node.op, "core_op", node.op)
    return type(op.scalar_op if type(op).__name__ == "Elemwise" else op).__name__


def _fused_graph(op: Any) -> Graph | None:
    """The former nodes that a fusion keeps inside one, with an input for each of the node's."""
    holder = op.scalar_op if type(op).__name__ == "Elemwise" else op
    name = type(holder).__name__
    if (name == "Composite" or name.endswith("Elemwise")) and hasattr(holder, "fgraph"):
        return Graph(list(holder.fgraph.inputs), list(holder.fgraph.outputs))
    return None


def _work(node: Any) -> float:
    """A rough cost for each element, by which a fused node is shared out."""
    if inner := _fused_graph(node.op):
        return max(1, sum(map(_work, walk(inner))))
    return 1 if kind_of(node) in _QUICK_OPS else _SLOW_OP_WORK


def _is_heavy(node: Any) -> bool:
    """A product, a decomposition, a loop or the like."""
    return not hasattr(node.op, "scalar_op") and kind_of(node) not in _QUICK_OPS


def replaced_nodes(fgraph: Any, old: Any) -> list[Any]:
    """Those that worked for `old` alone, the nearest first. What reads only constants is folded, and tells nothing."""
    found = [old.owner] if old.owner else []
    for node in found:
        for source in (variable.owner for variable in node.inputs):
            if source is None or source in found or all(hasattr(variable, "data") for variable in source.inputs):
                continue
            if all(reader in found for output in source.outputs for reader, _ in fgraph.clients.get(output, ())):
                found.append(source)
        if len(found) > _MOST_REPLACED:
            break
    return found


def _common_reads(first: Any, second: Any) -> int:
    return len(set(map(_behind_views, first.inputs)) & set(map(_behind_views, second.inputs)))


def nearest_twin(node: Any, twins: list[Any]) -> Any:
    """Of old nodes of the same kind, the one that reads the most of the same values."""
    return max(twins, key=lambda twin: _common_reads(node, twin))


def _repeated_nodes(node: Any, replaced: list[Any]) -> list[Any]:
    """Those whose work the node does again, while they stay for other readers: c * (a / b) becomes c * a / b."""
    feeders, layer = [], replaced
    for _ in range(_DEEPEST_REPEATED):
        layer = [variable.owner for old in layer for variable in old.inputs if variable.owner][:_MOST_REPLACED]
        feeders += layer
    alike = [feeder for feeder in feeders if origin_of(feeder) and kind_of(feeder) == kind_of(node)]
    return [feeder for feeder in alike if feeder is not node and _common_reads(node, feeder)]


def _behind_views(variable: Any) -> Any:
    while variable.owner and kind_of(variable.owner) in _PASS_ON:
        variable = variable.owner.inputs[0]
    return variable


def _inherited(node: Any, siblings: list[Any], replaced: list[Any], fallback: Origin) -> Origin:
    """A new node takes over from the old ones that did the same kind of work."""
    kind = kind_of(node)
    alike = [old for old in replaced if kind_of(old) == kind]
    if not alike and kind not in _QUICK_OPS:
        alike = _repeated_nodes(node, replaced)
    is_only_one = sum(kind_of(sibling) == kind for sibling in siblings) == 1
    if _is_heavy(node) and (is_only_one or not alike):
        alike = alike or list(filter(_is_heavy, replaced))
    elif hasattr(getattr(node.op, "scalar_op", None), "fgraph") and not alike:
        alike = replaced
    elif alike:
        alike = [nearest_twin(node, alike)]
    origin = mixed((old.tag.opscope, _work(old)) for old in alike) if alike else replace(fallback, inner=())
    sources = [origin_of(variable.owner) for variable in node.inputs if variable.owner]
    if len(origin.shares) > 1 and len(node.inputs) == 1 and sources and sources[0] and len(sources[0].shares) == 1:
        origin = replace(sources[0], inner=())
    can_be_check = kind in ("Switch", "CheckParameterValue") or getattr(node.outputs[0], "dtype", "") == "bool"
    return origin if can_be_check else replace(origin, check="")


class _KnownWork:
    """Origins by what a node computes from which values. That is how the parts of a fused node are recognised."""

    def __init__(self, nodes: list[Any]) -> None:
        self._same_as: dict[Any, Any] = {}
        self._known: dict[Any, tuple[Origin, list[Any]]] = {}
        self._by_one_read: dict[tuple[str, Any], Origin] = {}
        for node in nodes:
            self.learn(node)

    def equate(self, new: Any, old: Any) -> None:
        self._same_as[new] = self._identity(old)

    def _identity(self, variable: Any) -> Any:
        if variable not in self._same_as:
            variable = _behind_views(variable)
        if variable in self._same_as:
            return self._same_as[variable]
        # Fusion moves single numbers into the fused node, as new constants.
        data: Any = getattr(variable, "data", None)
        return repr(float(data.item())) if getattr(data, "size", 0) == 1 and data.dtype.kind in "biuf" else variable

    def learn(self, node: Any) -> None:
        if origin := origin_of(node):
            reads, results = (list(map(self._identity, values)) for values in (node.inputs, node.outputs))
            self._learn(node, origin, reads, results)

    def _learn(self, node: Any, origin: Origin, reads: list[Any], results: list[Any]) -> None:
        inner = _fused_graph(node.op) if origin.inner else None
        if inner is None:
            self._known[(kind_of(node), *reads)] = (origin, results)
            self._by_one_read.update(((kind_of(node), read), origin) for read in reads if not isinstance(read, str))
            return
        values = {**dict(zip(inner.outputs, results)), **dict(zip(inner.inputs, reads))}
        for part, part_origin in zip(walk(inner), origin.inner):
            part_reads = [values.get(variable, self._identity(variable)) for variable in part.inputs]
            if kind_of(part) in _PASS_ON:
                values.setdefault(part.outputs[0], part_reads[0])
                continue
            part_results = [values.setdefault(variable, _Unnamed()) for variable in part.outputs]
            self._learn(part, part_origin, part_reads, part_results)

    def recognise(self, node: Any, fallback: Origin) -> Origin:
        return self._recognise(node, list(map(self._identity, node.inputs)), fallback)[0]

    def _likeliest(self, node: Any, reads: list[Any], fallback: Origin) -> tuple[Origin, list[Any]]:
        """For a node that was rewritten once more on its way into the fused one."""
        alike = (self._by_one_read.get((kind_of(node), read)) for read in reads)
        return next(filter(None, alike), fallback), [_Unnamed() for _ in node.outputs]

    def _recognise(self, node: Any, reads: list[Any], fallback: Origin) -> tuple[Origin, list[Any]]:
        inner = _fused_graph(node.op)
        if inner is None:
            if kind_of(node) in _PASS_ON:
                return fallback, reads
            return self._known.get((kind_of(node), *reads)) or self._likeliest(node, reads, fallback)
        values = dict(zip(inner.inputs, reads))
        parts = []
        for part in walk(inner):
            part_reads = [values.get(variable, self._identity(variable)) for variable in part.inputs]
            origin, results = self._recognise(part, part_reads, fallback)
            values.update(zip(part.outputs, results))
            parts.append((origin, _work(part)))
        whole = replace(mixed(parts or [(fallback, 1)]), check="", inner=tuple(origin for origin, _ in parts))
        return whole, [values.get(variable, _Unnamed()) for variable in inner.outputs]


class _Unnamed:
    """A value inside a fused node."""


class FollowRewrites(Feature):  # type: ignore[misc]
    """Gives each node that a rewrite adds the origin of those that it replaces."""

    def __init__(self, follows_leaks: bool) -> None:
        self._follows_leaks = follows_leaks
        self._added: list[Any] = []
        self._fused: _KnownWork | None = None
        self._last_merge: tuple[Any, Any] = (None, None)

    def clone(self) -> FollowRewrites:
        return FollowRewrites(self._follows_leaks)

    def on_import(self, fgraph: Any, node: Any, reason: Any) -> None:
        self._added.append(node)

    def on_change_input(self, fgraph: Any, node: Any, i: int, old: Any, new: Any, reason: Any = None) -> None:
        added, self._added = self._added, []
        if self._follows_leaks:
            hand_on_leak(old, new, replaced_nodes(fgraph, old), added)
        if added:
            self._adopt(fgraph, added, old, node)
        elif new.owner and old.owner and new.owner.op == old.owner.op and new.owner.inputs == old.owner.inputs:
            self._merge(new.owner, old.owner)
        if self._fused is not None:
            if new.owner in added:
                self._fused.equate(new, old)
            for changed in (*added, node):
                self._fused.learn(changed)

    def _merge(self, survivor: Any, twin: Any) -> None:
        """It is called once for each reader of the twin."""
        origins = [origin_of(survivor), origin_of(twin)]
        if self._last_merge != (survivor, twin) and origins[0] and origins[1]:
            survivor.tag.opscope = replace(shared_by([origins[0], origins[1]]), inner=origins[0].inner)
        self._last_merge = (survivor, twin)

    def _adopt(self, fgraph: Any, added: list[Any], old: Any, reader: Any) -> None:
        unknown = [node for node in added if origin_of(node) is None]
        fallback = (old.owner and origin_of(old.owner)) or origin_of(reader)
        if not unknown or not fallback:
            return
        replaced = list(filter(origin_of, replaced_nodes(fgraph, old)))
        for node in unknown:
            if _fused_graph(node.op) is None:
                node.tag.opscope = _inherited(node, unknown, replaced, fallback)
                continue
            if self._fused is None:
                self._fused = _KnownWork(list(walk(Graph([], [old, *fgraph.outputs]))))
            node.tag.opscope = self._fused.recognise(node, replace(fallback, inner=()))


def fill_gaps(outputs: list[Any], origins: list[Origin]) -> None:
    """Gives each node without an origin that of the nodes that read it, or of the output that it makes."""
    readers: dict[Any, list[Origin]] = {}
    for output, origin in zip(outputs, origins):
        readers.setdefault(output.owner, []).append(origin)
    for node in reversed(list(walk(Graph([], outputs)))):
        if origin_of(node) is None:
            node.tag.opscope = replace(shared_by(readers[node]), check="", inner=())
        for variable in node.inputs:
            readers.setdefault(variable.owner, []).append(node.tag.opscope)


def _with_phases(graph: Graph, origins: Sequence[Origin], for_density: set[Any]) -> list[Origin]:
    """`for_density` holds the outputs that the log-density needs, and gains the values that those need."""
    phased = []
    for node, origin in reversed(list(zip(walk(graph), origins))):
        is_needed = [output in for_density for output in node.outputs]
        inner = _fused_graph(node.op) if origin.inner else None
        if inner is None:
            phase = "density" if any(is_needed) else "gradient"
            phased.append(replace(origin, shares=tuple((f"{name}/{phase}", share) for name, share in origin.shares)))
            for_density.update(node.inputs if any(is_needed) else ())
            continue
        needed_inside = set(compress(inner.outputs, is_needed))
        parts = _with_phases(inner, origin.inner, needed_inside)
        phased.append(replace(mixed(zip(parts, map(_work, walk(inner)))), check="", inner=tuple(parts)))
        for_density.update(outer for outer, within in zip(node.inputs, inner.inputs) if within in needed_inside)
    return phased[::-1]


def add_phases(graph: Graph) -> None:
    """Turns the variables' names into scopes. What the first output needs is density, and the rest is gradient."""
    nodes = list(walk(graph))
    for node, origin in zip(nodes, _with_phases(graph, [node.tag.opscope for node in nodes], {graph.outputs[0]})):
        node.tag.opscope = origin


def _claim(terms: Any, origin: Origin) -> None:
    unvisited = [term.owner for term in terms or () if getattr(term, "owner", None)]
    while unvisited:
        node = unvisited.pop()
        if origin_of(node) is None:
            node.tag.opscope = origin
            unvisited += (variable.owner for variable in node.inputs if variable.owner)


def _derivative_of(node: Any) -> Origin:
    kind = kind_of(node)
    origin: Origin = node.tag.opscope
    return replace(origin, check="", derives=_SPOKEN.get(kind, kind.lower()), is_transform=False)


@contextlib.contextmanager
def following_gradients(cost: Any) -> Iterator[None]:
    """Meanwhile, the nodes that differentiate a node take its origin.

    PyTensor tells nobody which op made which part of a gradient, so the ops' methods are wrapped for that time.
    """
    method = "pullback" if hasattr(Op, "pullback") else "L_op"
    nodes = set(walk(Graph([], [cost])))

    def watched(differentiate: Any) -> Any:
        @functools.wraps(differentiate)
        def wrapper(op: Any, inputs: Any, outputs: Any, *rest: Any, **named: Any) -> Any:
            terms = differentiate(op, inputs, outputs, *rest, **named)
            if outputs[0].owner in nodes:
                _claim(terms, _derivative_of(outputs[0].owner))
            return terms

        return wrapper

    definers = {next(cls for cls in type(node.op).__mro__ if method in vars(cls)) for node in nodes}
    originals = {cls: vars(cls)[method] for cls in definers}
    try:
        for cls, original in originals.items():
            setattr(cls, method, watched(original))
        yield
    finally:
        for cls, original in originals.items():
            setattr(cls, method, original)
