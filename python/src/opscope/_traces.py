"""Creation traces, without the paths of this machine."""

from __future__ import annotations

import functools
import os
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Tuple

from opscope._yaml import Ids

Trace = Tuple[Tuple[Any, ...], ...]
_LIBRARY = "site-packages/"
_OWN_FOLDER = str(Path(__file__).parent) + os.sep


def project_root(start: Path) -> Path:
    """The git repository that holds `start`, or else the current folder."""
    start = start.resolve()
    return next((folder for folder in (start, *start.parents) if (folder / ".git").exists()), Path.cwd())


@functools.lru_cache(maxsize=None)
def library_path(file: str) -> str | None:
    """Its place in the framework, an installed package or Python's own library. None for the user's own file."""
    if file.startswith("<"):
        return _LIBRARY + file if file.startswith("<frozen") else None
    path = Path(file).absolute()
    for marker in ("site-packages", "dist-packages"):
        if marker in path.parts:
            return _LIBRARY + "/".join(path.parts[path.parts.index(marker) + 1 :])
    packages = (sys.modules.get(name) for name in ("pytensor", "aesara", "theano", "pymc", "pymc3"))
    folders = [Path(package.__file__).parent for package in packages if package and package.__file__]
    for folder in (*folders, Path(sysconfig.get_path("stdlib"))):
        if folder in path.parents:
            return _LIBRARY + path.relative_to(folder.parent).as_posix()
    return None


def portable_path(file: str, root: Path) -> str:
    if library_path(file) or file.startswith("<"):
        return library_path(file) or file
    path, root = Path(file).resolve(), root.resolve()
    return path.relative_to(root).as_posix() if root in path.parents else path.name


def recorded_traces(variable: Any) -> Sequence[Any]:
    return getattr(getattr(variable, "tag", None), "trace", None) or ()


def from_users_line(frames: Any) -> Trace | None:
    """The innermost frame of the user's own, and the library's frames inside it. A call of opscope is no such line."""
    for index in reversed(range(len(frames))):
        file = frames[index][0]
        if file.startswith(_OWN_FOLDER):
            return None
        if library_path(file) is None:
            return tuple(map(tuple, frames[index:]))
    return None


class Traces:
    def __init__(self, root: Path) -> None:
        self.ids: dict[Trace, str] = {}
        self._names = Ids()
        self._portable = functools.lru_cache(maxsize=None)(functools.partial(portable_path, root=root))

    def _convert(self, frames: Any) -> tuple[int, Trace] | None:
        """How far the user's line is from the op, and the trace from the user's first frame on."""
        if any(frame[0].startswith(_OWN_FOLDER) for frame in frames):
            return None  # made by the dump itself, as a PyMC model's log-density is
        converted = [(self._portable(frame[0]), frame[1] or 0, frame[2], frame[3] or "") for frame in frames]
        own = [index for index, frame in enumerate(converted) if not frame[0].startswith(_LIBRARY)]
        if not own:
            return None
        kept = (frame[:3] if frame[0].startswith(_LIBRARY) or not frame[3] else frame for frame in converted[own[0] :])
        return len(converted) - 1 - own[-1], tuple(kept)

    def key(self, recorded: Sequence[Any]) -> str | None:
        """Of the traces that rewrites gave a variable, the one where the user's code is nearest to the op."""
        found = [trace for trace in map(self._convert, recorded) if trace]
        if not found:
            return None
        depth, trace = min(found, key=lambda candidate: candidate[0])
        if trace not in self.ids:
            file, line = trace[-1 - depth][:2]
            self.ids[trace] = self._names.make(f"{file}:{line}")
        return self.ids[trace]
