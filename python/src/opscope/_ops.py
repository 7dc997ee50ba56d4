"""Types and ops as plain data. The rules are those of opscope's pickle reader, so that both give one graph."""

from __future__ import annotations

import contextlib
import inspect
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from opscope._graphs import is_variable

IGNORED_FIELDS = frozenset(Path(__file__).with_name("ignored_fields.txt").read_text().split("\n"))
KNOWN_PACKAGES = ("theano", "aesara", "pytensor", "pymc", "pymc3", "aeppl")
BOOKKEEPING = ("view_map", "destroy_map", "_op_use_c_code")
DEEPEST_ATTRIBUTE = 8
_TYPE_WORDS = {"Sparse": "sparse ", "GpuArray": "gpu ", "Cuda": "gpu "}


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
        if sizes is None:
            sizes = (None, None)
        elif rank is not None:
            sizes = sizes[len(sizes) - rank :]
        kind = next((word for prefix, word in _TYPE_WORDS.items() if name.startswith(prefix)), "")
        return f"{kind}{dtype}[{','.join('?' if size is None else str(size) for size in sizes)}]"
    if name.startswith(("Random", "XRandom")):
        return "rng"
    return {"SliceType": "slice", "NoneTypeT": "none"}.get(name, f"opaque {name}")


def sparse_parts(variable_type: Any, matrix: Any) -> list[Any]:
    """The format, and then the arrays and the shape of a SciPy matrix, if there is one."""
    if not hasattr(matrix, "indptr"):
        return [variable_type.format]
    return [variable_type.format, matrix.data, matrix.indices, matrix.indptr, list(map(int, matrix.shape))]


def plain(value: Any, depth: int = 0) -> Any:
    if depth > DEEPEST_ATTRIBUTE:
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


def inherits(op: Any, framework_class: str) -> bool:
    return any(cls.__name__ == framework_class and _is_known(cls) for cls in type(op).__mro__)


def is_function(obj: Any) -> bool:
    return inherits(obj, "Function")


def is_function_graph(obj: Any) -> bool:
    return type(obj).__name__ in ("FunctionGraph", "FrozenFunctionGraph")


def is_graph(obj: Any) -> bool:
    return is_function_graph(obj) or is_function(obj) or (is_variable(obj) and obj.owner is not None)


def is_atom(obj: Any) -> bool:
    """Whether a pickle would show none of its fields."""
    plain_types = (bool, int, float, str, bytes, np.generic, np.ndarray, np.dtype, type)
    return obj is None or isinstance(obj, plain_types) or inspect.isroutine(obj) or inspect.ismodule(obj)


def _is_known(cls: type) -> bool:
    return cls.__module__.partition(".")[0] in KNOWN_PACKAGES


def is_of_framework(obj: Any) -> bool:
    return _is_known(type(obj))


def _has_framework_fields(obj: Any) -> bool:
    if isinstance(obj, Mapping) or is_of_framework(obj):
        return True
    return inherits(obj, "OpFromGraph") or inherits(obj, "Scan") or hasattr(obj, "inputs_type")


def _state(obj: Any) -> Mapping[str, Any]:
    """What a pickle would store, which leaves out compiled code and caches."""
    if isinstance(obj, Mapping):
        return obj
    try:
        state = obj.__getstate__()
    except Exception:  # a user's op may hold what cannot be pickled
        state = None
    if isinstance(state, tuple) and len(state) == 2 and isinstance(state[1], dict):
        return {**getattr(obj, "__dict__", {}), **state[1]}
    return state if isinstance(state, dict) else getattr(obj, "__dict__", {})


def telling_fields(obj: Any) -> dict[str, Any]:
    """The fields that are not None, less the framework's caches and the values that it derives from other fields."""
    fields = {str(name): value for name, value in _state(obj).items() if value is not None}
    if _has_framework_fields(obj):
        return {name: value for name, value in fields.items() if name[:1] != "_" and name not in IGNORED_FIELDS}
    return {name: value for name, value in fields.items() if name not in BOOKKEEPING}


def _reduced(obj: Any) -> tuple[str, tuple[Any, ...], Any]:
    """The name of what a pickle would call to make the object, its arguments, and its state."""
    try:
        maker, arguments, *rest = obj.__reduce_ex__(2)
        state = rest[0] if rest else None
        if maker.__name__ == "__newobj__":
            return type(obj).__name__, arguments[1:], state
        return maker.__name__, arguments, state
    except Exception:  # as in _state
        return type(obj).__name__, (), None


def _sketch_instance(obj: Any, depth: int, sketched: dict[int, Any]) -> Any:
    if inspect.isfunction(obj):
        return "function"
    if is_graph(obj):
        return "graph"
    name, arguments, state = _reduced(obj)
    if id(obj) in sketched:
        return name
    sketched[id(obj)] = obj
    if is_variable(obj):
        value = obj.container.storage[0] if hasattr(obj, "container") else getattr(obj, "data", None)
        return [name, _sketch(value, depth + 1, sketched)]
    parts = [name, *(_sketch(argument, depth + 1, sketched) for argument in arguments)]
    if state is not None and _state(obj):
        parts += ([field, _sketch(value, depth + 2, sketched)] for field, value in telling_fields(obj).items())
    elif state is not None and not isinstance(state, Mapping):
        parts.append(_sketch(state, depth + 1, sketched))
    return parts


def _order_in_set(item: Any) -> tuple[str, int]:
    return item if isinstance(item, str) else "", item if type(item) is int else 0


def _sketch(obj: Any, depth: int, sketched: dict[int, Any]) -> Any:
    """Any object, as far as plain data can show it: [class, arguments..., [field, value]...]."""
    if depth > DEEPEST_ATTRIBUTE:
        return "..."
    if isinstance(obj, Mapping):
        return [[_sketch(part, depth + 2, sketched) for part in pair] for pair in obj.items()]
    if isinstance(obj, (set, frozenset)):
        return sorted((_sketch(item, depth + 1, sketched) for item in obj), key=_order_in_set)
    if isinstance(obj, list) or type(obj) is tuple:
        return [_sketch(item, depth + 1, sketched) for item in obj]
    if isinstance(obj, bytes):
        return obj.decode(errors="backslashreplace")
    if isinstance(obj, tuple):
        return _sketch_instance(obj, depth, sketched)
    try:
        return plain(obj, depth)
    except NotPlainError:
        return _sketch_instance(obj, depth, sketched)


def _fields(obj: Any) -> dict[str, Any]:
    is_users = not is_of_framework(obj) and not isinstance(obj, Mapping)
    fields: dict[str, Any] = {}
    for name, value in telling_fields(obj).items():
        holds_op = name in ("scalar_op", "core_op") or (not is_users and name.endswith("_op"))
        if is_graph(value) or (name == "info" and _has_framework_fields(obj)):
            continue
        if name == "idx_list" and not is_users:
            fields[name] = [_index_pattern(index) for index in value]
        elif holds_op and hasattr(value, "make_node"):
            fields[name] = type(value).__name__
        elif is_users:
            fields[name] = _sketch(value, 0, {id(obj): obj})
        else:
            with contextlib.suppress(NotPlainError):
                fields[name] = plain(value)
    return fields


def attributes(op: Any) -> dict[str, Any]:
    state = _state(op)
    info = state.get("info") if "n_seqs" not in state and _has_framework_fields(op) else None
    return dict(sorted({**_fields(state.get("scalar_op")), **_fields(info), **_fields(op)}.items()))


def axis_names(apply: Any) -> dict[str, Any]:
    """For the xtensor ops that match axes by name. The others only change the type of their input."""
    module = type(apply.op).__module__
    if not module.startswith("pytensor.xtensor.") or module.endswith((".basic", ".type")):
        return {}
    sides = {"input_dims": apply.inputs, "output_dims": apply.outputs}
    return {key: [list(getattr(variable.type, "dims", ())) for variable in side] for key, side in sides.items()}


def domain(op: Any) -> str:
    """The module of a user's own op; empty for the framework's."""
    applied = op.core_op if type(op).__name__ == "XRV" else getattr(op, "scalar_op", op)
    modules = (type(part).__module__ for part in (applied, op))
    return next((module for module in modules if module.partition(".")[0] not in KNOWN_PACKAGES), "")


def name_of(op: Any) -> str:
    """Other ops' names only repeat their class and fields."""
    state, kind = _state(op), type(op).__name__
    is_named = kind == "IfElse" or any(key in state for key in ("ndims_params", "fgraph", "output_types"))
    return str(state.get("name") or "") if is_named and kind != "Composite" else ""


def aliases(op: Any, field: str) -> dict[int, Any]:
    pairs = (getattr(op, field, None) or {}).items()
    return {output: inputs[0] if len(inputs) == 1 else list(inputs) for output, inputs in pairs if inputs}
