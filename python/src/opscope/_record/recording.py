"""What `record` returns."""

from __future__ import annotations

import html
import shlex
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from opscope._notebook import _duration
from opscope._process import call
from opscope._show import _framed


@dataclass(frozen=True, repr=False)
class Recording:
    model: Path
    profile: Path
    seconds_per_call: float
    """As in the profile, so with the profiler's own cost."""
    seconds_without_profiler: float
    text: str
    """What `opscope report` prints."""
    data: dict[str, Any]
    """The profile's JSON."""

    def __repr__(self) -> str:
        devices = ", ".join(sorted({self.data["device"], *(node["device"] for node in self.data["nodes"])}))
        files = f"{shlex.quote(str(self.model))} --profile {shlex.quote(str(self.profile))}"
        return (
            f"Recorded {self.data['calls']} calls on {devices}: {_duration(self.seconds_per_call)} a call, and "
            f"{_duration(self.seconds_without_profiler)} with the profiler off. To see where the time goes:\n"
            f"    opscope report {files}\n"
            f"    opscope render {files} -o times.png\n"
            f"    opscope view {files}"
        )

    def _repr_html_(self) -> str:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "times.html")
            call("render", "--profile", str(self.profile), "-o", str(file), "--", str(self.model))
            page = _framed(file.read_text(encoding="utf-8"), height=640)
        report = f"<details><summary>The whole report</summary><pre>{html.escape(self.text)}</pre></details>"
        return f"<pre>{html.escape(repr(self))}</pre>{page}{report}"
