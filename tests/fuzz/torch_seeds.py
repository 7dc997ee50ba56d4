"""Write small seeds for the fuzz target `torch`, in the form that its as_torch_archive reads.

usage: python torch_seeds.py FOLDER

Each seed is a few nodes of a test program, with the values that they read as its inputs.
"""

import gzip
import json
import re
import sys
import zipfile
from pathlib import Path
from typing import Any

NODES_IN_A_SEED = 6
DATA = Path(__file__).resolve().parents[1] / "data/torch"


def names_in(item: Any) -> set[str]:
    return set(re.findall(r'"(?:as_)?name": "(\w+)"', json.dumps(item)))


def excerpt(program: dict[str, Any], nodes: list[Any]) -> dict[str, Any]:
    graph = program["graph_module"]["graph"]
    used, made = names_in(nodes), names_in([node["outputs"] for node in nodes])
    values = {key: {n: v for n, v in graph[key].items() if n in used} for key in graph if key.endswith("_values")}
    specs = program["graph_module"]["signature"]["input_specs"]
    stored = [spec for spec in specs if "user_input" not in spec and names_in(spec) & used]
    free = sorted({name for table in values.values() for name in table} - made - names_in(stored))
    signature = {
        "input_specs": stored + [{"user_input": {"arg": {"as_tensor": {"name": name}}}} for name in free],
        "output_specs": [{"user_output": {"arg": output}} for node in nodes for output in node["outputs"]],
    }
    module = {"graph": {"nodes": nodes} | values, "signature": signature}
    return {"graph_module": module, "schema_version": program["schema_version"]}


def write_seeds(path: Path, folder: Path) -> None:
    with gzip.open(path) as file, zipfile.ZipFile(file) as archive:
        texts = {Path(name).name: archive.read(name) for name in archive.namelist()}
    program = json.loads(texts["model.json"])
    nodes = program["graph_module"]["graph"]["nodes"]
    for first in range(0, len(nodes), NODES_IN_A_SEED):
        part = json.dumps(excerpt(program, nodes[first : first + NODES_IN_A_SEED]))
        lines = [part]
        for kind in ("weights", "constants"):
            listed = json.loads(texts[f"model_{kind}_config.json"])["config"]
            lines.append(json.dumps({"config": {name: listed[name] for name in listed if f'"{name}"' in part}}))
        has_arrays = any("path_name" in line for line in lines)
        (folder / f"{path.name}-{first}").write_text("\n".join([*lines, "?" * 1024 * has_arrays]))


if __name__ == "__main__":
    for archive_path in DATA.glob("*.pt2.gz"):
        write_seeds(archive_path, Path(sys.argv[1]))
