"""Values in the flow style of YAML, and the ids that stand for names."""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from typing import Any

import numpy as np

MOST_INLINE = 16
_PLAIN = re.compile(r"[A-Za-z_$/]([A-Za-z0-9_$/. -]*[A-Za-z0-9_$/.-])?")
_RESERVED = ("null", "true", "false", "yes", "no", "on", "off", "inf", "infinity", "nan")
_SUFFIX = re.compile(r"\$[A-Za-z0-9_]*\Z")


def _character(c: str) -> str:
    if c in '"\\':
        return "\\" + c
    if c.isprintable():
        return c
    is_surrogate = 0xD800 <= ord(c) < 0xE000
    return "\\ufffd" if is_surrogate else f"\\U{ord(c):08x}"


def _real(text: str) -> str:
    if text in ("nan", "inf", "-inf"):
        return text[:-3] + "." + text[-3:]
    return text if "." in text else text.replace("e", ".0e")


class Writer:
    """Remembers the large arrays that it wrote as digests."""

    def __init__(self) -> None:
        self.arrays: dict[str, np.ndarray[Any, Any]] = {}

    def flow(self, value: Any) -> str:
        if isinstance(value, str):
            is_plain = _PLAIN.fullmatch(value) and value.lower() not in _RESERVED
            return value if is_plain else '"' + "".join(map(_character, value)) + '"'
        if isinstance(value, np.ndarray):
            shown = f"{value.dtype.name}[{','.join(map(str, value.shape))}]"
            return self.flow({"type": shown, **self.array_keys(value, shown)})
        if isinstance(value, dict):
            return "{" + ", ".join(f"{self.flow(key)}: {self.flow(item)}" for key, item in value.items()) + "}"
        if isinstance(value, list):
            return "[" + ", ".join(map(self.flow, value)) + "]"
        if isinstance(value, (float, np.floating)):
            return _real(str(value))
        return "null" if value is None else str(value).lower()

    def array_keys(self, array: np.ndarray[Any, Any], type_text: str) -> dict[str, Any]:
        """The keys that hold an array whose variable has that type."""
        array = array.astype(array.dtype.newbyteorder("<"), copy=False)
        keys: dict[str, Any] = {}
        if array.dtype.name not in re.split(r"[ \[]", type_text):
            keys["dtype"] = array.dtype.name
        if array.ndim and not type_text.endswith(f"[{','.join(map(str, array.shape))}]"):
            keys["shape"] = list(array.shape)
        data = array.tobytes()
        # A float16 is written as the float32 that it equals, which has only one nearest float16.
        elements = array.astype("float32").flat if array.dtype == "float16" else array.flat
        if array.size <= MOST_INLINE:
            if array.dtype.kind == "c":
                return {**keys, "hex": data.hex()}
            return {**keys, "data": list(elements) if array.ndim else elements[0]}
        if array.dtype.kind != "c" and data[array.itemsize :] == data[: -array.itemsize]:
            return {**keys, "fill": elements[0]}
        digest = hashlib.sha256(data).hexdigest()[:16]
        self.arrays[digest] = array
        return {**keys, "digest": digest}


class Ids:
    """An id is a name, or has a suffix that starts with $ and that readers drop."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._counts: Counter[str] = Counter()

    def make(self, name: str, hint: str = "") -> str:
        chosen = name
        stem = name + "$" + ("" if name else re.sub(r"[^a-z0-9]", "", hint.lower()))
        stem += "_" if stem[-1].isdigit() else ""
        while not chosen or chosen in self._taken or (chosen is name and _SUFFIX.search(name)):
            chosen = f"{stem}{self._counts[stem]}"
            self._counts[stem] += 1
        self._taken.add(chosen)
        return chosen
