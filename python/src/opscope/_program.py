"""What needs the opscope program."""

from __future__ import annotations

import importlib
import json
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from opscope._dump import graph_bytes
from opscope._graphs import FRAMEWORKS, framework_of
from opscope._process import call, program
from opscope._traces import project_root


class GraphWarning(UserWarning):
    """A finding in a function that `opscope.function` compiled."""


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: str
    """One of note, warning and error."""
    message: str
    hint: str
    node: str
    op: str
    affected: tuple[str, ...]
    file: str | None
    """The user's source file, relative to the project."""
    line: int | None

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.file else f"node {self.node}"
        return f"{place}: {self.severity}: {self.message} [{self.rule}]\n  help: {self.hint}"


def _finding(found: dict[str, Any]) -> Finding:
    source = found["source"] or {}
    return Finding(
        rule=found["rule"],
        severity=found["severity"],
        message=found["message"],
        hint=found["hint"],
        node=found["node"]["id"],
        op=found["node"]["op"],
        affected=tuple(node["id"] for node in found["affected"]),
        file=source.get("file"),
        line=source.get("line"),
    )


def check(obj: Any, inputs: Any = None, *, target: str | None = None) -> list[Finding]:
    """The findings in anything that `dump` takes, under the .opscope.yaml nearest to the current folder.

    A PyTorch module needs example `inputs`. Only their shapes and types matter.
    """
    graph = graph_bytes(obj, inputs)
    report = call("check", "-", "--format", "json", *(["--target", target] if target else []), graph=graph)
    return [_finding(found) for found in json.loads(report)["findings"]]


def _framework(arguments: list[Any]) -> Any:
    while arguments:
        item = arguments.pop()
        package = framework_of(item)
        if package:
            return importlib.import_module(package)
        arguments += item.values() if isinstance(item, dict) else item if isinstance(item, (list, tuple)) else []
    raise TypeError(f"expected the inputs and outputs of a function of one of {FRAMEWORKS}")


def function(*args: Any, **kwargs: Any) -> Any:
    """Compile as the framework's own `function` does, and give a GraphWarning for each finding above a note."""
    program()  # before a compile that may take minutes
    compiled = _framework([*args, *kwargs.values()]).function(*args, **kwargs)
    for finding in check(compiled):
        if finding.severity == "note":
            continue
        text = f"{finding.message}; {finding.hint} [{finding.rule}]"
        if finding.file and finding.line:
            warnings.warn_explicit(text, GraphWarning, str(project_root(Path.cwd()) / finding.file), finding.line)
        else:
            warnings.warn(text, GraphWarning, stacklevel=2)
    return compiled
