"""Which variable of a PyMC model a node serves, and which line made it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from opscope._traces import Trace

_NEGLIGIBLE = 0.02
"""Of the largest share. Without a limit, each rewrite would leave a trace of every neighbour."""


@dataclass(frozen=True)
class Origin:
    shares: tuple[tuple[str, float], ...]
    """Variables, and in the end scopes such as "y/density". The largest share is first, and they sum to 1."""
    trace: Trace | None = None
    check: str = ""
    """The condition on parameters that the node tests or enforces, such as "sigma > 0"."""
    derives: str = ""
    """Of a node of the gradient: the op that it differentiates, such as "sqrt"."""
    is_transform: bool = False
    """The node works on its variable's own value, so it stays that variable's when others read it too."""
    inner: tuple[Origin, ...] = ()
    """Of a fused node: one for each node of its inner graph, in the order of `walk`."""

    @property
    def scope(self) -> str:
        return self.shares[0][0]

    @property
    def name(self) -> str:
        """The program reads these names when it explains a NaN."""
        is_derivative = self.derives and self.scope.endswith("/gradient") and not self.inner
        return f"gradient of {self.derives}" if is_derivative else self.check

    def keys(self) -> dict[str, Any]:
        """As the YAML format has them."""
        if len(self.shares) == 1:
            return {"scope": self.scope}
        return {"shares": {scope: float(f"{share:.3g}") for scope, share in self.shares}}


def origin_of(node: Any) -> Origin | None:
    """It is kept in the node's tag, which the framework copies when it clones a graph."""
    found: Origin | None = node.tag.__dict__.get("opscope")
    return found


def line_of_leak(variable: Any) -> Trace | None:
    """Of a float64 value in a narrower model: the user's line that it follows from, if any."""
    found: Trace | None = variable.tag.__dict__.get("opscope_leak")
    return found


def mixed(parts: Iterable[tuple[Origin, float]]) -> Origin:
    """Of a node that does the work of all these, each with its weight. The line is that of the largest share."""
    weighted = sorted(parts, key=lambda part: -part[1])
    totals: dict[str, float] = {}
    for origin, weight in weighted:
        for scope, share in origin.shares:
            totals[scope] = totals.get(scope, 0) + share * weight
    least = _NEGLIGIBLE * max(totals.values())
    kept = sorted((pair for pair in totals.items() if pair[1] >= least), key=lambda pair: (-round(pair[1], 9), pair[0]))
    whole = sum(total for _, total in kept)
    shares = tuple((scope, total / whole) for scope, total in kept)
    origins = [origin for origin, _ in weighted]
    leading = next((origin for origin in origins if origin.scope == shares[0][0]), origins[0])
    return replace(leading, shares=shares, inner=())


def shared_by(origins: list[Origin]) -> Origin:
    """Of a node whose one result all these need."""
    owners = [origin for origin in origins if origin.is_transform] or origins
    if all(origin.shares == owners[0].shares for origin in owners):
        return owners[0]
    return mixed((origin, len(origin.shares)) for origin in owners)
