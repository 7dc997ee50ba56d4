"""Export the three models of docs/pictures.md, with random weights. Needs torch, torchvision and transformers.

usage: export_models.py FOLDER
"""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import torch
import torchvision
import transformers
from torch import nn


class UNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList([self.block(3, 32), self.block(32, 64), self.block(64, 128)])
        self.middle = self.block(128, 256)
        self.upsample = nn.ModuleList([nn.ConvTranspose2d(2 * width, width, 2, 2) for width in (128, 64, 32)])
        self.up = nn.ModuleList([self.block(2 * width, width) for width in (128, 64, 32)])
        self.head = nn.Conv2d(32, 2, 1)

    @staticmethod
    def block(before: int, after: int) -> Any:
        return nn.Sequential(
            nn.Conv2d(before, after, 3, padding=1), nn.ReLU(), nn.Conv2d(after, after, 3, padding=1), nn.ReLU()
        )

    def forward(self, image: Any) -> Any:
        skipped = []
        for down in self.down:
            skipped.append(down(image))
            image = nn.functional.max_pool2d(skipped[-1], 2)
        image = self.middle(image)
        for level, up in enumerate(self.up):
            image = up(torch.cat([self.upsample[level](image), skipped.pop()], 1))
        return self.head(image)


class Whisper(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.whisper = transformers.WhisperForConditionalGeneration(transformers.WhisperConfig())

    def forward(self, mel: Any, tokens: Any) -> Any:
        return self.whisper(input_features=mel, decoder_input_ids=tokens, use_cache=False).logits


def export(model: Any, inputs: dict[str, Any], output: str, path: Path, dynamo: bool) -> None:
    arguments = tuple(inputs.values())
    torch.onnx.export(model.eval(), arguments, path, input_names=list(inputs), output_names=[output], dynamo=dynamo)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    speech = {"mel": torch.zeros(1, 80, 3000), "tokens": torch.ones(1, 8, dtype=torch.long)}
    image = {"image": torch.zeros(1, 3, 224, 224)}
    export(Whisper(), speech, "logits", folder / "whisper.onnx", dynamo=True)
    export(torchvision.models.resnet50(), image, "logits", folder / "resnet50.onnx", dynamo=False)
    export(UNet(), image, "mask", folder / "unet.onnx", dynamo=False)
