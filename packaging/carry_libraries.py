"""Copies the libraries that the installed program needs out of the toolchain, each with its licence.

usage: carry_libraries.py PROGRAM TOOLCHAIN STRIP LIBRARY_FOLDER LICENCE_FOLDER

auditwheel would leave out OpenBLAS, which is loaded on first use, and the libraries that it expects of every
Linux but that a small container lacks, such as GLib and X11's.
"""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from elftools.elf.elffile import ELFFile

LOADED_ON_FIRST_USE = ["libopenblas.so.0"]
COMPILED_IN = {"cli11", "libboost-headers", "nlohmann_json"}
# Where the libraries are once pip has installed them, and where auditwheel finds them inside the wheel.
SEARCH_PATH = "$ORIGIN/../libexec/opscope:$ORIGIN/../data/libexec/opscope"
# The carried C++ runtime and zlib get names of their own, for their files and for their symbols' versions. Under the
# usual ones, auditwheel takes them for demands on the machine, and a GPU's driver would get them in place of its own.
PRIVATE_NAMES = {
    "libstdc++.so.6": "libownc++.so.6",
    "GLIBCXX_": "OWNCXXL_",
    "CXXABI_": "OWNABI_",
    "libz.so.1": "libownz.1",
    "ZLIB_": "OWNZ_",
}
# From the ELF format: where a symbol has its binding and its kind, and two of the bindings.
SYMBOL_INFO_OFFSET = 4
GLOBAL_BINDING = 1
UNIQUE_BINDING = 10
GPL_3 = ("ld_impl_linux-64", "info/licenses/COPYING3")
# Texts that are missing from a package's info/licenses: the package that has each, and where.
FURTHER_LICENCES = {
    "libfreetype6": [("freetype", "info/licenses/docs/FTL.TXT")],
    "libgcc": [GPL_3, ("libgcc", "share/licenses/gcc-libs/RUNTIME.LIBRARY.EXCEPTION")],
    "libgfortran5": [GPL_3, ("libgfortran5", "share/licenses/libgfortran/RUNTIME.LIBRARY.EXCEPTION")],
    "libstdcxx": [GPL_3, ("libstdcxx", "share/licenses/libstdc++/RUNTIME.LIBRARY.EXCEPTION")],
    "pcre2": [("pcre2", "share/doc/pcre2/LICENCE.md")],
}


def needed_by(binary: Path) -> list[str]:
    with binary.open("rb") as file:
        return [tag.needed for tag in ELFFile(file).get_section_by_name(".dynamic").iter_tags("DT_NEEDED")]


def libraries_of(program: Path, toolchain: Path) -> dict[str, Path]:
    """The files by the names that the loader asks for. Those that the toolchain lacks are glibc's."""
    found: dict[str, Path] = {}
    names = needed_by(program) + LOADED_ON_FIRST_USE
    while names:
        name = names.pop()
        if name not in found and (toolchain / "lib" / name).exists():
            found[name] = (toolchain / "lib" / name).resolve()
            names += needed_by(found[name])
    return found


def use_private_names(binary: Path) -> None:
    """Each new name is as long as the old one, so nothing in the file moves."""
    with binary.open("r+b") as file:
        section = ELFFile(file).get_section_by_name(".dynstr")
        names = section.data()
        for usual, private in PRIVATE_NAMES.items():
            names = names.replace(b"\0" + usual.encode(), b"\0" + private.encode())
        file.seek(section["sh_offset"])
        file.write(names)


def unshare_symbols(binary: Path) -> None:
    """The loader merges "unique" symbols whatever their version, which would tie the carried C++ runtime to the
    machine's once a GPU's driver loads that. As ordinary global symbols, they stay apart."""
    with binary.open("r+b") as file:
        section = ELFFile(file).get_section_by_name(".dynsym")
        table = bytearray(section.data())
        for at in range(SYMBOL_INFO_OFFSET, len(table), section["sh_entsize"]):
            binding, kind = divmod(table[at], 16)
            if binding == UNIQUE_BINDING:
                table[at] = GLOBAL_BINDING * 16 + kind
        file.seek(section["sh_offset"])
        file.write(table)


def copy_licences(names: set[str], packages: dict[str, Any], folder: Path) -> None:
    lines = ["What opscope's wheel holds of these packages is from conda-forge, whose recipes name their sources.\n"]
    for name in sorted(names):
        package = packages[name]
        (folder / name).mkdir(parents=True)
        texts = Path(package["extracted_package_dir"], "info/licenses")
        if texts.exists():
            shutil.copytree(texts, folder / name, dirs_exist_ok=True)
        for holder, path in FURTHER_LICENCES.get(name, []):
            shutil.copy(Path(packages[holder]["extracted_package_dir"], path), folder / name)
        lines.append(f"{name} {package['version']} ({package['build']}): {package['license']}")
    (folder / "README").write_text("\n".join(lines) + "\n")


def main() -> None:
    program, toolchain, strip, library_folder, licence_folder = map(Path, sys.argv[1:])
    records = [json.loads(record.read_text()) for record in toolchain.glob("conda-meta/*.json")]
    owners = {toolchain / file: package for package in records for file in package["files"]}
    libraries = libraries_of(program, toolchain)
    library_folder.mkdir(parents=True)
    for name, file in libraries.items():
        # The installed copy has the toolchain's temporary path written into it, and the downloaded one has not.
        downloaded = Path(owners[file]["extracted_package_dir"], file.relative_to(toolchain))
        carried = library_folder / PRIVATE_NAMES.get(name, name)
        subprocess.run([strip, "--strip-unneeded", "-o", carried, downloaded], check=True)
    for binary in [program, *library_folder.iterdir()]:
        use_private_names(binary)
        unshare_symbols(binary)
    subprocess.run(["patchelf", "--force-rpath", "--set-rpath", SEARCH_PATH, program], check=True)
    names = COMPILED_IN | {owners[file]["name"] for file in libraries.values()}
    copy_licences(names, {package["name"]: package for package in records}, licence_folder)


if __name__ == "__main__":
    main()
