"""The build backend that pip calls: scikit-build-core, with a fetched toolchain before it and auditwheel after it."""

from __future__ import annotations

import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from scikit_build_core import build as scikit_build
from scikit_build_core.build import build_sdist, get_requires_for_build_sdist, prepare_metadata_for_build_wheel

__all__ = [
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
    "prepare_metadata_for_build_wheel",
]

PORTABLE_TOOLS = ["auditwheel>=6.8,<7", "patchelf", "py-rattler>=0.30,<0.31", "ninja"]
OTHER_WAYS = (
    "Other ways to install opscope (see docs/installing.md):\n"
    "  - a wheel that was built on another machine;\n"
    "  - set OPSCOPE_TOOLCHAIN=system, to build with this machine's compiler and the libraries in packages.txt;\n"
    '  - the Python package without the program: pip install "git+URL#subdirectory=python".'
)


def _refusal(reason: str) -> SystemExit:
    return SystemExit(f"opscope cannot be built: {reason}.\n{OTHER_WAYS}")


def _uses_system_toolchain() -> bool:
    choice = os.environ.get("OPSCOPE_TOOLCHAIN") or "conda-forge"
    if choice not in ("conda-forge", "system"):
        raise _refusal(f"OPSCOPE_TOOLCHAIN is {choice!r}, and must be conda-forge or system")
    return choice == "system"


def _require_suitable_machine() -> None:
    if platform.system() != "Linux":
        raise _refusal(f"the program needs Linux, and this is {platform.system()}")
    if _uses_system_toolchain():
        return
    if platform.machine() != "x86_64" or platform.libc_ver()[0] != "glibc":
        raise _refusal("the compiler that the build fetches needs x86-64 and glibc")
    if sys.version_info < (3, 10):
        raise _refusal(
            f"the tools of the build need Python 3.10 or later, and this is {platform.python_version()}. "
            "A wheel that a later Python built installs in this one"
        )


def get_requires_for_build_wheel(config_settings: dict[str, Any] | None = None) -> list[str]:
    _require_suitable_machine()
    tools = [] if _uses_system_toolchain() else PORTABLE_TOOLS
    return [*scikit_build.get_requires_for_build_wheel(config_settings), *tools]


def _build_portable(folder: Path, settings: dict[str, Any], metadata_directory: str | None) -> Path:
    import toolchain  # what it imports is installed only after pip has asked for the requirements

    try:
        prefix = toolchain.fetch(folder)
    except toolchain.UnavailableError as error:
        raise _refusal(str(error)) from None
    toolchain.activate(prefix)
    settings = {**settings, "build-dir": str(folder / "cmake")}
    return Path(folder, scikit_build.build_wheel(str(folder), settings, metadata_directory))


def _audit(wheel: Path, destination: Path) -> str:
    """Gives the wheel its manylinux tag, and fails if something in it needs a later glibc."""
    with tempfile.TemporaryDirectory(dir=destination) as folder:
        options = ["--plat", "manylinux_2_17_x86_64", "--only-plat", "--wheel-dir", folder]
        subprocess.run([sys.executable, "-m", "auditwheel", "repair", *options, wheel], check=True)
        (audited,) = Path(folder).iterdir()
        audited.replace(destination / audited.name)
    return audited.name


def build_wheel(
    wheel_directory: str, config_settings: dict[str, Any] | None = None, metadata_directory: str | None = None
) -> str:
    _require_suitable_machine()
    if _uses_system_toolchain():
        return str(scikit_build.build_wheel(wheel_directory, config_settings, metadata_directory))
    settings = config_settings or {}
    with tempfile.TemporaryDirectory(prefix="opscope-") as scratch:
        folder = Path(settings.get("build-dir") or scratch).resolve()
        return _audit(_build_portable(folder, settings, metadata_directory), Path(wheel_directory))
