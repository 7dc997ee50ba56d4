"""Write the programs in this folder, with PyTorch's own results.

usage: python make.py

Needs torch. NAME.pt2.gz is in the default dialect and NAME.core.pt2.gz in Core ATen. NAME.npz holds the inputs by
name, and the results as "output N: WORDS".
"""

import copy
import gzip
import io
import json
import re
import zipfile
from pathlib import Path
from typing import Any

import modules
import numpy as np
import op_cases
import torch
from torch import Tensor
from torch.export import Dim, ExportedProgram, export

HERE = Path(__file__).resolve().parent


class Expressions(torch.nn.Module):
    def __init__(self, family: str) -> None:
        super().__init__()
        self.lines = op_cases.lines_of(family)

    def by_line(self, inputs: dict[str, Tensor]) -> list[tuple[str, Tensor]]:
        names = {"torch": torch, "F": torch.nn.functional} | inputs
        return [(line, result) for line in self.lines for result in eval(f"[{line}]", names)]

    def forward(self, **inputs: Tensor) -> list[Tensor]:
        return [result for _, result in self.by_line(inputs)]


def without_machine(text: bytes) -> bytes:
    return re.sub(rb'[^"]*/site-packages/', b"site-packages/", text.replace(f"{HERE}/".encode(), b""))


def save(program: ExportedProgram, name: str) -> None:
    saved, scrubbed = io.BytesIO(), io.BytesIO()
    program.example_inputs = None
    torch.export.save(program, saved)
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(scrubbed, "w") as target:
        for member in source.namelist():
            data = source.read(member)
            target.writestr(zipfile.ZipInfo(member), without_machine(data) if member.endswith(".json") else data)
    (HERE / f"{name}.pt2.gz").write_bytes(gzip.compress(scrubbed.getvalue(), mtime=0))


def save_results(name: str, inputs: dict[str, Tensor], results: list[tuple[str, Tensor]]) -> None:
    named = inputs | {f"output {at}: {words[:40]}": result for at, (words, result) in enumerate(results)}
    arrays: dict[str, Any] = {key.replace("/", "|"): value.detach().numpy() for key, value in named.items()}
    np.savez_compressed(HERE / f"{name}.npz", **arrays)


def save_both(name: str, module: torch.nn.Module, inputs: dict[str, Tensor], **options: Any) -> None:
    program = export(copy.deepcopy(module), (), inputs, **options)
    save(program.run_decompositions(), f"{name}.core")
    save(program, name)


def save_trace(module: torch.nn.Module, tokens: Tensor) -> None:
    """Three calls, each after work that is no part of the model."""
    with torch.no_grad(), torch.profiler.profile(record_shapes=True) as profile:
        for _ in range(3):
            with torch.profiler.record_function("step"):
                module(torch.stack(list(tokens)))
    plain = HERE / "tagger.trace.json"
    profile.export_chrome_trace(str(plain))
    trace = json.loads(plain.read_text())
    plain.unlink()
    kept = {"schemaVersion": trace["schemaVersion"], "traceEvents": trace["traceEvents"]}
    (HERE / "tagger.trace.json.gz").write_bytes(gzip.compress(json.dumps(kept).encode(), mtime=0))


def main() -> None:
    for family in op_cases.EXPRESSIONS:
        inputs = op_cases.inputs()
        save_both(family, Expressions(family), inputs)
        save_results(family, inputs, Expressions(family).by_line(inputs))

    torch.manual_seed(0)
    x = torch.randn(3, 4)
    for name, module in {
        "writes": modules.Writes(),
        "control": modules.Control(),
        "recurrent": modules.Recurrent(),
    }.items():
        save_both(name, module.eval(), {"x": x})
        with torch.no_grad():
            save_results(name, {"x": x}, [(name, result) for result in module(x)])

    # Decomposing makes dropout a copy, so the write through it reaches nothing.
    decomposed = export(modules.Writes(), (x,)).run_decompositions().module()
    save_results("writes.core", {"x": x}, [("writes", result) for result in decomposed(x)])

    tagger = modules.Tagger().eval()
    open_axes = {"tokens": {0: Dim("rows"), 1: Dim("length", min=2)}}
    save_both("tagger", tagger, {"tokens": torch.randint(20, (2, 5))}, dynamic_shapes=open_axes)
    tokens = torch.randint(20, (3, 7))
    save_results("tagger", {"tokens": tokens}, [("tagger", tagger(tokens))])
    save_trace(tagger, tokens)

    on_meta = (x.to("meta"),)
    save(export(modules.Faults(), on_meta), "faults")
    save(export(modules.LoopFaults(), on_meta, strict=True), "loop_faults")
    with torch.device("meta"):
        weightless = modules.Tagger().eval()
    save(export(weightless, (tokens.to("meta"),)), "tagger_on_meta")


if __name__ == "__main__":
    main()
