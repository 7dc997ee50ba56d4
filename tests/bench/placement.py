"""Holds the predictions of `opscope check --target onnxruntime-PROVIDER` against the installed runtime, node by node.

usage: placement.py OPSCOPE cpu|cuda|webgpu FOLDER [MODEL...] [--vary COUNT]

The models are copied into FOLDER, with a name for each node. --vary makes that many variants of them instead, with
another element type or opset. What the runtime does with each model in FOLDER is kept there, as in cuda@1.32.json.

cuda needs onnxruntime-gpu and CUDA's headers under $CUDA_PATH; webgpu needs onnxruntime-ep-webgpu and an adapter,
for which Mesa's lavapipe will do.
"""

import argparse
import collections
import json
import multiprocessing
import os
import random
import subprocess
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnx
import onnxruntime
from real_placement import every_node, placement_of

TYPE_NAMES = ["FLOAT", "FLOAT16", "DOUBLE", "BFLOAT16", "INT32", "INT64", "UINT8", "BOOL"]
TYPES = [getattr(onnx.TensorProto, name) for name in TYPE_NAMES]


def save_named(model: onnx.ModelProto, path: Path) -> None:
    for number, node in enumerate(every_node(model.graph)):
        node.name = f"{node.op_type}#{number}"
    onnx.save(model, path)


def variant(path: Path, chance: random.Random) -> onnx.ModelProto | None:
    """None if the change makes the model invalid."""
    model = onnx.load(path)
    if not model.graph.input:
        return None
    old, new = model.graph.input[0].type.tensor_type.elem_type, chance.choice(TYPES)
    for value in [*model.graph.input, *model.graph.output]:
        if old and value.type.tensor_type.elem_type == old:
            value.type.tensor_type.elem_type = new
    for opset in model.opset_import:
        if not opset.domain and chance.random() < 0.7:
            opset.version = chance.randint(11, 25)
    try:
        onnx.checker.check_model(model, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError):
        return None
    return model


def fill(folder: Path, paths: list[Path], variants: int) -> None:
    def name_of(path: Path) -> str:
        return path.parent.name if path.stem == "model" else path.stem

    folder.mkdir(exist_ok=True)
    for path in [] if variants else paths:
        save_named(onnx.load(path), folder / f"{name_of(path)}.onnx")
    chance = random.Random(0)
    while variants:
        path = chance.choice(paths)
        if model := variant(path, chance):
            save_named(model, folder / f"{name_of(path)}.{variants}.onnx")
            variants -= 1


def release() -> str:
    return ".".join(onnxruntime.__version__.split(".")[:2])


def recorded(folder: Path, provider: str) -> dict[str, Any]:
    """Some models crash the runtime, so it works in another process."""
    record = folder / f"{provider}@{release()}.json"
    known: dict[str, Any] = json.loads(record.read_text()) if record.exists() else {}
    waiting = [path for path in sorted(folder.glob("*.onnx"), reverse=True) if path.name not in known]
    while waiting:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as worker:
            while waiting:
                path = waiting.pop()
                try:
                    known[path.name] = worker.submit(placement_of, str(path), provider).result()
                except BrokenProcessPool:
                    known[path.name] = {"error": "the runtime crashed"}
                    break
    lines = (f"{json.dumps(name)}: {json.dumps(truth)}" for name, truth in sorted(known.items()))
    record.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    return known


def fault(findings: list[dict[str, Any]], truth: dict[str, Any]) -> str:
    """Empty if the prediction is right."""
    stops = [finding["message"] for finding in findings if finding["rule"] == "no-kernel"]
    if "refused" in truth:
        return "" if stops else "the session is refused, and that was not foretold"
    if stops:
        return f"the session starts, but: {stops[0]}"
    reported = {finding["node"]["name"] for finding in findings if finding["rule"] == "predicted-fallback"}
    if false_alarms := sorted(reported - set(truth["host"])):
        return f"{len(false_alarms)} false alarms, such as {false_alarms[:5]}"
    if missed := sorted(set(truth["work"]) - reported):
        return f"{len(missed)} missed, such as {missed[:5]}"
    return ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("opscope")
    parser.add_argument("provider", choices=["cpu", "cuda", "webgpu"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("models", type=Path, nargs="*")
    parser.add_argument("--vary", type=int, default=0)
    args = parser.parse_args()
    fill(args.folder, args.models, args.vary)
    truths = recorded(args.folder, args.provider)
    judged = {str(args.folder / name): truth for name, truth in truths.items() if "error" not in truth}
    target = f"onnxruntime-{args.provider}@{release()}"
    command = [args.opscope, "check", "--no-config", "--format", "json", "--target", target, *judged]
    findings = collections.defaultdict(list)
    for finding in json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)["findings"]:
        findings[finding["file"]].append(finding)
    faults = {path: text for path, truth in judged.items() if (text := fault(findings[path], truth))}
    for path, text in faults.items():
        print(f"{Path(path).name}: {text}")
    print(f"{target}: {len(faults)} of {len(judged)} wrong; {len(truths) - len(judged)} more fail for other reasons")


if __name__ == "__main__":
    main()
