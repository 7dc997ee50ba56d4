"""The compiler and the libraries of a portable wheel. They come from conda-forge, which builds for an old glibc."""

from __future__ import annotations

import asyncio
import os
from pathlib import Path

import rattler

OLDEST_GLIBC = "2.17"
# Where behaviour could differ, the versions are those of Debian 12, with which the tests run.
PACKAGES = [
    f"sysroot_linux-64 {OLDEST_GLIBC}.*",
    "gxx_impl_linux-64 12.*",
    "pkg-config",
    "cairo 1.18.*",
    "cli11 2.3.*",
    "fmt 9.*",
    "icu",
    "libboost-headers 1.82.*",
    "libmd",
    "libopenblas 0.3.* *pthreads*",
    "nlohmann_json 3.11.*",
    "opencl-headers",
    "pango 1.*",
    "yaml-cpp 0.7.*",
    "zlib",
    # pkg-config wants these for Cairo and Pango.
    "expat",
    "glib",
    "xorg-xorgproto",
]
# Only one header of CLBlast and the parser of Graphviz are used, so what else they need is left out.
PACKAGES_WITHOUT_DEPENDENCIES = ["clblast 1.*", "graphviz 2.42.*"]
TARGET = "x86_64-conda-linux-gnu"


class UnavailableError(Exception):
    """The packages could not be found or downloaded."""


async def _install(channel: str, prefix: Path, downloads: Path) -> None:
    gateway = rattler.Gateway(cache_dir=downloads / "index")
    machine = [
        rattler.GenericVirtualPackage(rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0"))
        for name, version in [("__glibc", OLDEST_GLIBC), ("__linux", "3.10"), ("__unix", "0")]
    ]
    records = await rattler.solve([channel], PACKAGES, gateway=gateway, virtual_packages=machine)
    for wanted in PACKAGES_WITHOUT_DEPENDENCIES:
        (builds,) = await gateway.query([channel], ["linux-64"], [wanted], recursive=False)
        if not builds:
            raise LookupError(f"it has no {wanted}")
        records.append(max(builds, key=lambda build: (build.version, build.build_number)))
    await rattler.install(records, prefix, cache_dir=downloads, show_progress=False, execute_link_scripts=False)


def fetch(folder: Path) -> Path:
    """Installs the toolchain below the folder, unless it is there from an earlier build. Returns its prefix."""
    prefix = folder / "toolchain"
    receipt = prefix / "packages.txt"
    wanted = "\n".join(PACKAGES + PACKAGES_WITHOUT_DEPENDENCIES)
    if receipt.exists() and receipt.read_text() == wanted:
        return prefix
    channel = os.environ.get("OPSCOPE_CONDA_MIRROR") or "conda-forge"
    print(f"Fetching a compiler and libraries from {channel}", flush=True)
    try:
        asyncio.run(_install(channel, prefix, folder / "downloads"))
    except Exception as error:  # rattler's exceptions share no narrower class
        raise UnavailableError(
            f"it needs a compiler and libraries from {channel}, and could not get them: {error}.\n"
            "If you have a mirror of conda-forge, set OPSCOPE_CONDA_MIRROR to its address"
        ) from error
    receipt.write_text(wanted)
    return prefix


def activate(prefix: Path) -> None:
    """Makes the programs that this process starts build with the toolchain, and with nothing of the machine's."""
    for name in ["CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "CMAKE_ARGS", "PKG_CONFIG_PATH"]:
        os.environ.pop(name, None)  # an active conda environment sets these
    os.environ["CC"] = str(prefix / "bin" / f"{TARGET}-gcc")
    os.environ["CXX"] = str(prefix / "bin" / f"{TARGET}-g++")
    os.environ["PKG_CONFIG"] = str(prefix / "bin" / "pkg-config.bin")  # its wrapper needs bash and sed
    os.environ["PKG_CONFIG_LIBDIR"] = f"{prefix}/lib/pkgconfig:{prefix}/share/pkgconfig"
    os.environ["CMAKE_TOOLCHAIN_FILE"] = str(Path(__file__).with_name("toolchain.cmake"))
    os.environ["OPSCOPE_TOOLCHAIN_PREFIX"] = str(prefix)
