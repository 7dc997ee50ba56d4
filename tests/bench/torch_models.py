"""Hold opscope's runs of public architectures against PyTorch, in the default dialect and as Core ATen.

usage: python torch_models.py OPSCOPE FOLDER [NAME...]

Needs torch, torchvision and transformers. Each model is built from its configuration with seeded weights, so nothing
is downloaded. Exports that FOLDER holds already are used again. Exits 1 if a model is refused or differs.
"""

import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torchvision
import transformers

TOLERANCE = 1e-4
Case = tuple[torch.nn.Module, dict[str, torch.Tensor]]


class FirstOutput(torch.nn.Module):
    """Transformers returns a class of its own, which an archive could hold only after registering it."""

    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, **inputs: torch.Tensor) -> Any:
        is_vision = not isinstance(self.model, transformers.PreTrainedModel)
        result = self.model(*inputs.values()) if is_vision else self.model(**inputs)
        return next(iter(result.values())) if isinstance(result, dict) else result


def vision(name: str, size: int = 224, **options: Any) -> Case:
    model = torchvision.models.get_model(name, **options)
    for module in model.modules():
        # Some classifiers start from zeros, and would hide every mistake.
        if isinstance(module, torch.nn.Linear):
            module.reset_parameters()
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = None
    with torch.no_grad():
        model.train()(torch.randn(4, 3, size, size))  # gives batch normalisation real statistics
    return FirstOutput(model), {"x": torch.randn(1, 3, size, size)}


def transformer(kind: str, inputs: Callable[[], dict[str, torch.Tensor]], **options: Any) -> Case:
    configuration = transformers.AutoConfig.for_model(kind, use_cache=False, **options)
    return FirstOutput(transformers.AutoModel.from_config(configuration)), inputs()


def tokens() -> dict[str, torch.Tensor]:
    mask = torch.ones(2, 24, dtype=torch.int64)
    mask[1, 20:] = 0
    return {"input_ids": torch.randint(5, 900, (2, 24)), "attention_mask": mask}


def token_pairs() -> dict[str, torch.Tensor]:
    return tokens() | {"decoder_input_ids": torch.randint(5, 900, (2, 9))}


def speech() -> dict[str, torch.Tensor]:
    return {"input_features": torch.randn(1, 80, 3000), "decoder_input_ids": torch.randint(5, 900, (1, 6))}


def pixels() -> dict[str, torch.Tensor]:
    return {"pixel_values": torch.randn(1, 3, 224, 224)}


DECODER = {
    "vocab_size": 1000,
    "hidden_size": 256,
    "intermediate_size": 512,
    "num_hidden_layers": 4,
    "num_attention_heads": 8,
    "num_key_value_heads": 2,
    "pad_token_id": 0,
}
MODELS: dict[str, Callable[[], Case]] = {
    "resnet50": partial(vision, "resnet50"),
    "mobilenet_v3": partial(vision, "mobilenet_v3_large"),
    "efficientnet": partial(vision, "efficientnet_b0"),
    "convnext": partial(vision, "convnext_tiny"),
    "densenet": partial(vision, "densenet121"),
    "shufflenet": partial(vision, "shufflenet_v2_x1_0"),
    "swin": partial(vision, "swin_t"),
    "vit": partial(vision, "vit_b_32"),
    "lraspp": partial(vision, "lraspp_mobilenet_v3_large", weights_backbone=None),
    "distilbert": partial(transformer, "distilbert", tokens),
    "deberta": partial(transformer, "deberta", tokens, num_hidden_layers=2, vocab_size=1000),
    "t5": partial(transformer, "t5", token_pairs),
    "bart": partial(transformer, "bart", token_pairs, encoder_layers=2, decoder_layers=2, vocab_size=1000),
    "whisper": partial(transformer, "whisper", speech),
    "segformer": partial(transformer, "segformer", pixels),
    "wav2vec2": partial(transformer, "wav2vec2", lambda: {"input_values": torch.randn(1, 8000)}, num_hidden_layers=2),
    "qwen3": partial(transformer, "qwen3", tokens, **DECODER),
    "gemma2": partial(transformer, "gemma2", tokens, **DECODER),
    "mixtral": partial(transformer, "mixtral", tokens, **DECODER),
    "gpt_neox": partial(transformer, "gpt_neox", tokens, **DECODER),
    "mamba": partial(transformer, "mamba", tokens, vocab_size=1000, hidden_size=64, num_hidden_layers=2),
}


def export(name: str, folder: Path) -> None:
    torch.manual_seed(0)
    model, inputs = MODELS[name]()
    model.eval()
    with torch.no_grad():
        expected = model(**inputs)
    program = torch.export.export(model, (), inputs)
    torch.export.save(program, folder / f"{name}.pt2")
    torch.export.save(program.run_decompositions(), folder / f"{name}.core.pt2")
    np.savez(folder / f"{name}.inputs.npz", *[value.numpy() for value in inputs.values()])
    np.save(folder / f"{name}.npy", expected.numpy())


def error_of_run(opscope: str, archive: Path, name: str) -> float:
    """The largest difference from PyTorch, over the largest magnitude."""
    folder = archive.parent
    words = ["run", archive, "--inputs", folder / f"{name}.inputs.npz", "--outputs", folder / "got.npz", "--calls", "1"]
    done = subprocess.run([opscope, *map(str, words)], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        print(done.stderr, file=sys.stderr)
        return float("inf")
    expected = np.load(folder / f"{name}.npy")
    got = next(iter(np.load(folder / "got.npz").values()))
    return float(np.abs(got - expected).max() / np.abs(expected).max())


def main() -> int:
    opscope, folder = sys.argv[1], Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    agree = True
    for name in sys.argv[3:] or MODELS:
        if not (folder / f"{name}.npy").exists():
            export(name, folder)
        errors = [error_of_run(opscope, folder / f"{name}{ending}", name) for ending in (".pt2", ".core.pt2")]
        print(f"| {name} | {errors[0]:.1e} | {errors[1]:.1e} |", flush=True)
        agree = agree and all(error < TOLERANCE for error in errors)
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main())
