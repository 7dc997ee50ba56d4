"""Finding and calling the opscope program."""

from __future__ import annotations

import os
import shutil
import subprocess
from pathlib import Path


class OpscopeError(RuntimeError):
    """The opscope program is missing, or it failed."""


def _carried_program() -> str | None:
    """The program of the wheel that this package came in. Its environment need not be active."""
    # The prefix is the package's own folder after `pip install --target`, and else three above it.
    for prefix in list(Path(__file__).parents)[1:5]:
        if (prefix / "share/opscope").is_dir():
            return shutil.which(str(prefix / "bin/opscope"))
    return None


def program() -> str:
    wanted = os.environ.get("OPSCOPE") or _carried_program() or "opscope"
    found = shutil.which(wanted)
    if found is None:
        raise OpscopeError(
            f"cannot find the program {wanted!r}, which this package calls. Install opscope's wheel, which holds "
            "both; or put a program that you built on the PATH, or set OPSCOPE to its path."
        )
    return os.path.abspath(found)


def call(*words: str, graph: bytes = b"", folder: Path | None = None) -> str:
    """What the program prints. It reads `graph` as the file "-". Findings are no failure."""
    done = subprocess.run([program(), *words], input=graph, capture_output=True, cwd=folder)
    if done.returncode not in (0, 1):
        raise OpscopeError(done.stderr.decode(errors="replace").strip() or f"opscope ended with code {done.returncode}")
    return done.stdout.decode()
