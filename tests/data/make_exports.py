"""Writes exports/: small modules with one known fault each, through both of PyTorch's exporters.

Needs torch, onnx and onnxscript. Each `# cause` marks a line that a finding must name.
"""

import importlib
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor, nn

LIBRARY = """import torch


class PositionCode(torch.nn.Module):
    def forward(self, length):
        steps = torch.arange(length, dtype=torch.float64)
        return torch.cos(steps)[:, None]
"""


class Healthy(nn.Module):
    """Its mask, its bound and its cast to float16 are all as they should be."""

    def __init__(self) -> None:
        super().__init__()
        self.query = nn.Linear(4, 4)
        self.register_buffer("mask", torch.full((16, 16), -torch.inf).triu(1))

    def forward(self, x: Tensor) -> Tensor:
        scores = self.query(x) @ x.transpose(1, 2) + self.mask[: x.shape[1], : x.shape[1]]
        mixed = scores.softmax(-1) @ x.clamp(0.0, torch.inf)
        return mixed.reshape(x.shape[0], -1).half()


class Promoted(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        ramp = torch.arange(x.shape[1], dtype=torch.float64)  # cause
        return (x.relu() * ramp.exp()[:, None]).float()


class Widened(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        wide = x.double()  # cause
        return (wide * 0.3 + x.tanh()).float()


class InLibrary(nn.Module):
    def __init__(self, library: Any) -> None:
        super().__init__()
        self.position_code = library.PositionCode()

    def forward(self, x: Tensor) -> Tensor:
        code = self.position_code(x.shape[1])  # cause
        return (x + code).float()


class Traced(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return x.relu().reshape(len(x), x.shape[1], 2, 2)


def export(module: nn.Module, name: str, dynamo: bool) -> None:
    path = Path(__file__).with_name("exports") / f"{name}_{'dynamo' if dynamo else 'script'}.onnx"
    path.parent.mkdir(exist_ok=True)
    axes = {0: "batch", 1: "length"}
    options: dict[str, Any] = {"dynamic_shapes": (axes,), "external_data": False}
    if not dynamo:
        options = {"dynamic_axes": {"x": axes}, "opset_version": 17}
    torch.onnx.export(module.eval(), (torch.ones(3, 5, 4),), path, input_names=["x"], dynamo=dynamo, **options)
    model = onnx.load(path)
    for entry in (entry for node in model.graph.node for entry in node.metadata_props):
        entry.value = re.sub(r'File "[^"]*/(site-packages/|make_exports)', r'File "\1', entry.value)
    onnx.save(model, path)


def main() -> None:
    torch.manual_seed(0)
    for module in (Healthy(), Promoted(), Widened()):
        for dynamo in (True, False):
            export(module, type(module).__name__.lower(), dynamo)
    export(Traced(), "traced", dynamo=False)
    with tempfile.TemporaryDirectory() as folder:
        package = Path(folder, "site-packages/positions")
        package.mkdir(parents=True)
        (package / "codes.py").write_text(LIBRARY)
        sys.path.append(str(package.parent))
        export(InLibrary(importlib.import_module("positions.codes")), "library", dynamo=True)


if __name__ == "__main__":
    main()
