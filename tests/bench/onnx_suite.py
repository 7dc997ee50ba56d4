"""Runs the node cases of ONNX's backend test data, and prints the table of docs/benchmarks/onnx.md.

    onnx_suite.py build/opscope FOLDER

FOLDER is onnx/backend/test/data in ONNX's repository, or any folder that holds its `node` folder. Needs onnx.
Exits with 1 if a case gives a wrong answer, or fails without being refused.
"""

import argparse
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

RIGHT = "right, to a relative 1e-3 (1e-2 for float16)"
RANDOM = "run, but random, so not compared"
REFUSED = "refused by name"
WRONG = "wrong"
RANDOM_CASES = ("bernoulli", "training_dropout")
PLAIN_TYPES = {
    onnx.helper.np_dtype_to_tensor_dtype(np.dtype(code))
    for code in ("?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8")
}


def uses_plain_tensors(model: onnx.ModelProto) -> bool:
    return all(value.type.tensor_type.elem_type in PLAIN_TYPES for value in [*model.graph.input, *model.graph.output])


def agrees(found: NDArray[Any], wanted: NDArray[Any]) -> bool:
    if found.shape != wanted.shape or found.dtype != wanted.dtype:
        return False
    if wanted.dtype.kind != "f":
        return np.array_equal(found, wanted)
    relative, absolute = (1e-2, 1e-3) if wanted.dtype == np.float16 else (1e-3, 1e-5)
    return np.allclose(found, wanted, rtol=relative, atol=absolute, equal_nan=True)


def outcome_of(program: Path, case: Path, results: Path) -> str:
    data = case / "test_data_set_0"
    command = [str(word) for word in (program, "run", case / "model.onnx", "--inputs", data, "--outputs", results)]
    done = subprocess.run([*command, "--calls", "1"], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        return REFUSED if "has no kernel for" in done.stderr else WRONG
    if any(word in case.name for word in RANDOM_CASES):
        return RANDOM
    files = [data / f"output_{position}.pb" for position in range(len(list(data.glob("output_*.pb"))))]
    wanted = [onnx.numpy_helper.to_array(onnx.load_tensor(file)) for file in files]
    with np.load(results) as stored:
        found = [stored[name] for name in stored.files]
    return RIGHT if len(found) == len(wanted) and all(map(agrees, found, wanted)) else WRONG


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("opscope", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--list", action="store_true", help="also name the cases that are refused")
    arguments = parser.parse_args()
    models = sorted(arguments.folder.glob("node/*/model.onnx"))
    if not models:
        parser.error(f"{arguments.folder} holds no node/CASE/model.onnx")

    cases = [model.parent for model in models if uses_plain_tensors(onnx.load(model))]
    names: dict[str, list[str]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        for case in cases:
            names[outcome_of(arguments.opscope.resolve(), case, Path(scratch) / "outputs.npz")].append(case.name)

    print(f"{len(cases):,} of {len(models):,} cases use only plain numeric tensors.\n\n| Outcome | Cases |\n|---|---|")
    for outcome in (RIGHT, RANDOM, REFUSED, WRONG):
        print(f"| {outcome} | {len(names[outcome]):,} |")
    for outcome in (REFUSED, WRONG) if arguments.list else (WRONG,):
        for name in names[outcome]:
            print(f"{outcome}: {name}")
    return 1 if names[WRONG] else 0


if __name__ == "__main__":
    sys.exit(main())
