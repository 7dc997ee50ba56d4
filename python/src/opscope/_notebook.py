"""Answers that display themselves in a notebook, and print as text elsewhere."""

from __future__ import annotations

import base64
import html
import json
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from opscope._dump import dump
from opscope._process import call
from opscope._traces import project_root

_MOST_ROWS = 20


def _tag(name: str, text: str) -> str:
    return f'<{name} style="text-align: left">{html.escape(text)}</{name}>'


@dataclass(frozen=True, repr=False)
class Report:
    headline: str
    rows: list[dict[str, str]]
    """The table, with one row for each variable of a PyMC model. Empty for other graphs."""
    text: str
    """What the command prints."""
    svg: str
    data: dict[str, Any]
    """The command's JSON."""

    def __repr__(self) -> str:
        return self.text

    def _table(self) -> str:
        shown = self.rows[:_MOST_ROWS]
        lines = ["".join(_tag("th", heading) for heading in shown[0])]
        lines += ("".join(_tag("td", cell) for cell in row.values()) for row in shown)
        table = "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"
        return table + (_tag("p", f"… {len(self.rows) - len(shown)} more") if len(self.rows) > len(shown) else "")

    def _repr_html_(self) -> str:
        # As an image, the picture's styles and ids cannot meet those of the notebook or of another picture.
        address = "data:image/svg+xml;base64," + base64.b64encode(self.svg.encode()).decode()
        picture = f'<img alt="The graph" style="max-width: 100%" src="{address}">'
        text = _tag("pre", self.text)
        if not self.rows:
            return text + picture
        details = f"<details><summary>The whole report</summary>{text}</details>"
        return _tag("p", self.headline) + self._table() + picture + details


def _duration(seconds: float) -> str:
    scale, unit = next((each for each in ((1, "s"), (1e-3, "ms"), (1e-6, "µs")) if seconds >= each[0]), (1e-9, "ns"))
    return f"{seconds / scale:.3g} {unit}" if seconds else ""


def _line(source: Mapping[str, Any] | None) -> str:
    return f"{source['file']}:{source['line']}" if source else ""


def _time_rows(report: Mapping[str, Any]) -> Iterable[dict[str, str]]:
    timed = [variable for variable in report.get("variables", ()) if variable["seconds"]]
    whole = sum(node["seconds"] for node in report["nodes"] if "/" not in node["id"])
    for variable in sorted(timed, key=lambda each: -each["seconds"]):
        yield {
            "variable": variable["name"],
            "is": variable["definition"],
            "share": f"{variable['seconds'] / whole:.1%}",
            "density": _duration(variable["density_seconds"] / report["calls"]),
            "gradient": _duration(variable["gradient_seconds"] / report["calls"]),
            "line": _line(variable["source"]),
        }


def _dumped(obj: Any, path: Path, **options: Any) -> str:
    dump(obj, path, root=project_root(Path.cwd()), **options)
    return path.name


def profile(
    obj: Any,
    *,
    inputs: Mapping[Any, Any] | Sequence[Any] | None = None,
    compiled: bool = False,
    seconds: float = 1.0,
) -> Report:
    """Run the graph with opscope's kernels, and tell where the time goes.

    Args:
        obj: Anything that `dump` takes.
        inputs: Values by name or in order. A PyMC model has its initial point, and other graphs get generated ones.
        compiled: Run a PyMC model fused, as NUTS calls it.
        seconds: How long to go on measuring while the time is not steady.
    """
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        graph = _dumped(obj, folder / "model.yaml", data=True, inputs=inputs, compiled=compiled)
        given = ["--inputs", "model.inputs.npz"] if inputs is not None else []
        text = call("run", graph, *given, "--seconds", str(seconds), "--profile", "times.json", folder=folder)
        report = json.loads(call("report", graph, "--profile", "times.json", "--format", "json", folder=folder))
        call("render", graph, "--profile", "times.json", "-o", "picture.svg", folder=folder)
        svg = (folder / "picture.svg").read_text(encoding="utf-8")
    headline = f"{_duration(report['seconds_per_call'])} a call"
    return Report(headline, list(_time_rows(report)), text, svg, report)


def diff(old: Any, new: Any, *, compiled: bool = False) -> Report:
    """Tell what changed between two of anything that `dump` takes."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        graphs = [
            _dumped(obj, folder / file, compiled=compiled) for obj, file in ((old, "old.yaml"), (new, "new.yaml"))
        ]
        text = call("diff", *graphs, "-o", "picture.svg", folder=folder)
        report = json.loads(call("diff", *graphs, "--format", "json", folder=folder))
        svg = (folder / "picture.svg").read_text(encoding="utf-8")
    rows = [
        {"variable": each["name"], "change": each["change"], "how": each["summary"], "line": _line(each["source"])}
        for each in report["variables"]
    ]
    return Report(report["summary"][0], rows, text, svg, report)
