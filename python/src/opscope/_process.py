"""Finding and calling the opscope program."""

from __future__ import annotations

import os
import shutil
import subprocess
from pathlib import Path


class OpscopeError(RuntimeError):
    """The opscope program is missing, or it failed."""


def program() -> str:
    wanted = os.environ.get("OPSCOPE", "opscope")
    found = shutil.which(wanted)
    if found is None:
        raise OpscopeError(
            f"cannot find the program {wanted!r}, which this package calls but does not contain. Install opscope's "
            ".deb package, or run ./build.sh in its source; then put it on the PATH, or set OPSCOPE to its path."
        )
    return os.path.abspath(found)


def call(*words: str, graph: bytes = b"", folder: Path | None = None) -> str:
    """What the program prints. It reads `graph` as the file "-". Findings are no failure."""
    done = subprocess.run([program(), *words], input=graph, capture_output=True, cwd=folder)
    if done.returncode not in (0, 1):
        raise OpscopeError(done.stderr.decode(errors="replace").strip() or f"opscope ended with code {done.returncode}")
    return done.stdout.decode()
