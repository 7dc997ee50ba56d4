"""What the recorders of all runtimes share."""

from __future__ import annotations

import contextlib
import json
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from opscope._process import call

FEWEST_CALLS = 5
MOST_TRACED_CALLS = 50
"""A trace holds an event for each node of each call, so it grows fast."""


@contextlib.contextmanager
def changed(holder: Any, **attributes: Any) -> Iterator[None]:
    """Sets attributes for a while."""
    before = {name: getattr(holder, name) for name in attributes}
    try:
        for name, value in attributes.items():
            setattr(holder, name, value)
        yield
    finally:
        for name, value in before.items():
            setattr(holder, name, value)


def in_order(inputs: Any) -> list[Any]:
    """Of inputs that are not given by name."""
    if inputs is None:
        return []
    return list(inputs) if isinstance(inputs, (list, tuple)) else [inputs]


def seconds_of(run: Callable[[], object], calls: int) -> list[float]:
    times = []
    for _ in range(calls):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return times


@dataclass(frozen=True)
class Rehearsal:
    """What the calls with no profiler showed."""

    first_seconds: float
    seconds: float
    calls: int
    """How many to record."""


@dataclass(frozen=True)
class Plan:
    calls: int | None
    warm_up: int

    def __post_init__(self) -> None:
        for name, count in (("calls", self.calls), ("warm_up", self.warm_up)):
            if count is not None and (not isinstance(count, int) or count < 1):
                raise ValueError(f"{name} must be a whole number of at least 1, not {count!r}")

    def rehearse(self, run: Callable[[], object], most_calls: int = MOST_TRACED_CALLS) -> Rehearsal:
        warming = seconds_of(run, self.warm_up)
        in_a_second = int(1 / max(min(warming), 1e-9))
        calls = self.calls or min(max(in_a_second, FEWEST_CALLS), most_calls)
        return Rehearsal(warming[0], statistics.median(seconds_of(run, calls)), calls)


@dataclass(frozen=True)
class Take:
    model: Path
    profile: dict[str, Any]
    """In opscope's JSON."""
    plain_seconds: float
    """Of a call with no profiler."""


def model_beside(profile: Path, suffix: str) -> Path:
    """With a word of its own in the name, so that "model.json" does not replace the user's "model.pt2"."""
    return profile.with_suffix(".recorded" + suffix)


def matched_profile(model: Path, times: bytes) -> dict[str, Any]:
    """Has the program match what a runtime recorded with the nodes of the model."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "trace").write_bytes(times)
        text = call("report", str(model.absolute()), "--profile", "trace", "--format", "json", folder=Path(folder))
    profile: dict[str, Any] = json.loads(text)
    return profile
