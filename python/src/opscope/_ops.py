"""Types and ops as plain data. The rules are those of opscope's pickle reader, so that both give one graph."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

IGNORED_FIELDS = frozenset(Path(__file__).with_name("ignored_fields.txt").read_text().split("\n"))
KNOWN_PACKAGES = ("theano", "aesara", "pytensor", "pymc", "pymc3", "aeppl")


class NotPlainError(Exception):
    """The value is not made of numbers, text and lists."""


def type_text(variable_type: Any, rank: int | None = None) -> str:
    """The type as the YAML format spells it; with `rank`, only its last axes."""
    name = type(variable_type).__name__
    dtype = getattr(variable_type, "dtype", "?")
    if name in ("Scalar", "ScalarType"):
        return f"scalar {dtype}"
    sizes = getattr(variable_type, "shape", None)
    if not isinstance(sizes, tuple) and hasattr(variable_type, "broadcastable"):
        sizes = tuple(1 if flag else None for flag in variable_type.broadcastable)
    if name.startswith("Sparse") or isinstance(sizes, tuple):
        sizes = (None, None) if sizes is None else sizes if rank is None else sizes[len(sizes) - rank :]
        kind = "sparse " if name.startswith("Sparse") else "gpu " if name.startswith(("GpuArray", "Cuda")) else ""
        return f"{kind}{dtype}[{','.join('?' if size is None else str(size) for size in sizes)}]"
    if name.startswith("Random"):
        return "rng"
    return {"SliceType": "slice", "NoneTypeT": "none"}.get(name, f"opaque {name}")


def plain(value: Any, depth: int = 0) -> Any:
    if depth > 8:
        raise NotPlainError
    if isinstance(value, (np.generic, np.ndarray)):
        if value.dtype.kind not in "biuf":
            raise NotPlainError
        return value.item() if value.ndim == 0 else value
    if value is None or isinstance(value, (bool, int, float, str)):
        return value
    if isinstance(value, np.dtype):
        return value.name
    if isinstance(value, slice):
        value = (value.start, value.stop, value.step)
    if isinstance(value, Mapping):
        value = list(value.items())
    if isinstance(value, (list, tuple)):
        return [plain(item, depth + 1) for item in value]
    name = getattr(value, "__name__", None)
    if isinstance(name, str) and "<" not in getattr(value, "__qualname__", "<") and not hasattr(value, "__func__"):
        return name
    raise NotPlainError


def _index_pattern(index: Any) -> str:
    if not isinstance(index, slice):
        return "None" if index is None else "?"
    start, stop, step = ("" if part is None else "?" for part in (index.start, index.stop, index.step))
    return f"{start}:{stop}" + (":?" if step else "")


def _state(obj: Any) -> Mapping[str, Any]:
    """What a pickle would store, which leaves out compiled code and caches."""
    state = obj.__getstate__() if hasattr(obj, "__getstate__") else getattr(obj, "__dict__", None)
    return state if isinstance(state, dict) else getattr(obj, "__dict__", {})


def _fields(obj: Any) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in _state(obj).items() if obj is not None else ():
        if name.startswith("_") or name in IGNORED_FIELDS or name == "info" or value is None:
            continue
        try:
            if name == "idx_list":
                fields[name] = [_index_pattern(index) for index in value]
            else:
                fields[name] = (
                    type(value).__name__ if hasattr(value, "make_node") and name.endswith("_op") else plain(value)
                )
        except NotPlainError:
            continue
    return fields


def attributes(op: Any) -> dict[str, Any]:
    state = _state(op)
    info = None if "n_seqs" in state else state.get("info")
    return dict(sorted({**_fields(state.get("scalar_op")), **_fields(info), **_fields(op)}.items()))


def domain(op: Any) -> str:
    """The module of a user's own op; empty for the framework's."""
    modules = (type(part).__module__ for part in (getattr(op, "scalar_op", op), op))
    return next((module for module in modules if module.partition(".")[0] not in KNOWN_PACKAGES), "")


def name_of(op: Any) -> str:
    """Other ops' names only repeat their class and fields."""
    state, kind = _state(op), type(op).__name__
    is_named = kind == "IfElse" or any(key in state for key in ("ndims_params", "fgraph", "output_types"))
    return str(state.get("name") or "") if is_named and kind != "Composite" else ""


def aliases(op: Any, field: str) -> dict[int, Any]:
    pairs = (getattr(op, field, None) or {}).items()
    return {output: inputs[0] if len(inputs) == 1 else list(inputs) for output, inputs in pairs if inputs}
