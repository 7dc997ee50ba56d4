"""Writes BUILD/lint/compile_commands.json, in which each source file is compiled by itself.

clang-tidy cannot read the precompiled headers of g++, and would not look into the files of a unity batch. Without
them it also fails on a file that lacks an #include which only the precompiled header or a neighbour supplies.
"""

import json
import re
import sys
from pathlib import Path

PRECOMPILED_HEADER = re.compile(r" -Winvalid-pch| (-Xclang )?-include(-pch)? (-Xclang )?\S*/cmake_pch\.hxx\S*")


def sources_of(compiled):
    if compiled.parent.name == "Unity":
        return re.findall(r'^#include "(.*)"$', compiled.read_text(), re.MULTILINE)
    return [str(compiled)]


def main():
    build = Path(sys.argv[1])
    entries = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        command = PRECOMPILED_HEADER.sub("", entry["command"])
        for source in sources_of(Path(entry["file"])):
            own_command = command.replace(entry["file"], source)
            entries.setdefault(source, {"directory": entry["directory"], "file": source, "command": own_command})
    (build / "lint").mkdir(exist_ok=True)
    (build / "lint" / "compile_commands.json").write_text(json.dumps(list(entries.values()), indent=1))


main()
