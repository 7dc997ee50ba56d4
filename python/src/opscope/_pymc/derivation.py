"""Watching PyMC derive the log-density, since it rewrites the user's expressions already then."""

from __future__ import annotations

from typing import Any

from pymc.logprob import basic, rewriting
from pytensor.graph.features import Feature
from pytensor.graph.rewriting.basic import GraphRewriter

from opscope._pymc.follow import kind_of, nearest_twin, replaced_nodes
from opscope._pymc.unfolded import unfold_users_faults
from opscope._pymc.widening import hand_on_leak, mark_leaks
from opscope._traces import recorded_traces


class _KeepTraces(Feature):  # type: ignore[misc]
    """A rewrite gives all its new nodes the trace of the last old one. Each takes that of its own twin instead."""

    def __init__(self, follows_leaks: bool) -> None:
        self._follows_leaks = follows_leaks
        self._added: list[Any] = []

    def clone(self) -> _KeepTraces:
        return _KeepTraces(self._follows_leaks)

    def on_import(self, fgraph: Any, node: Any, reason: Any) -> None:
        self._added.append(node)

    def on_change_input(self, fgraph: Any, node: Any, i: int, old: Any, new: Any, reason: Any = None) -> None:
        added, self._added = self._added, []
        replaced = replaced_nodes(fgraph, old) if added or self._follows_leaks else []
        if self._follows_leaks:
            hand_on_leak(old, new, replaced, added)
        for made in added:
            twins = [each for each in replaced if kind_of(each) == kind_of(made) and recorded_traces(each.outputs[0])]
            if twins:
                made.outputs[0].tag.trace = list(recorded_traces(nearest_twin(made, twins).outputs[0]))


class _WatchedRewriter(GraphRewriter):  # type: ignore[misc]
    def __init__(self, follows_leaks: bool) -> None:
        self._follows_leaks = follows_leaks
        self.unfolded: dict[Any, Any] = {}

    def apply(self, fgraph: Any) -> None:
        if self._follows_leaks:
            mark_leaks(fgraph.toposort())
        self.unfolded = unfold_users_faults(fgraph)
        watcher = _KeepTraces(self._follows_leaks)
        fgraph.attach_feature(watcher)
        rewriting.logprob_rewrites_db.query(rewriting.logprob_rewrites_basic_query).rewrite(fgraph)
        fgraph.remove_feature(watcher)


def derive_terms(model: Any, follows_leaks: bool) -> tuple[list[Any], dict[Any, Any]]:
    """What `model.logp(sum=False)` gives, and the constant of each stand-in that it reads.

    `Model.logp` takes no rewriter, so the function that it calls is wrapped for that one call.
    """
    if not hasattr(rewriting, "logprob_rewrites_basic_query"):
        return model.logp(sum=False), {}
    construct, rewriter = basic.construct_ir_fgraph, _WatchedRewriter(follows_leaks)

    def construct_watched(rv_values: Any, ir_rewriter: Any = None) -> Any:
        basic.construct_ir_fgraph = construct
        return construct(rv_values, ir_rewriter=ir_rewriter or rewriter)

    basic.construct_ir_fgraph = construct_watched
    try:
        return model.logp(sum=False), rewriter.unfolded
    finally:
        basic.construct_ir_fgraph = construct
