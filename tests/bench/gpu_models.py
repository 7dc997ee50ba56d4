"""Times whole models on a CUDA card, on opscope and on eager PyTorch, and prints a table of docs/benchmarks/gpu.md.

    gpu_models.py build/opscope [--keep FOLDER]

The models get seeded random weights, so nothing is downloaded. Both sides take their inputs from the host and bring
their outputs back, in full float32. Needs torch, torchvision, transformers and onnx.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
import torchvision
import transformers


class Encoder(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.bert = transformers.BertModel(transformers.BertConfig(attn_implementation="eager"))

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        return self.bert(tokens).last_hidden_state


def models() -> Iterator[tuple[str, torch.nn.Module, torch.Tensor]]:
    for name in ("resnet50", "mobilenet_v2"):
        for batch in (1, 32):
            yield f"{name}, batch {batch}", torchvision.models.get_model(name), torch.randn(batch, 3, 224, 224)
    yield "BERT base, 16 x 128 tokens", Encoder(), torch.randint(1000, 2000, (16, 128))


def settle_statistics(model: torch.nn.Module, x: torch.Tensor) -> None:
    """With the default statistics of batch normalisation, a deep net's output vanishes and would match anything."""
    for layer in model.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1
    model.train()(x)
    model.eval()


def peer_seconds(model: torch.nn.Module, x: torch.Tensor) -> float:
    times = []
    for _ in range(30):
        start = time.perf_counter()
        model(x.cuda()).cpu()
        times.append(time.perf_counter() - start)
    return statistics.median(times[10:])


def compare(opscope: Path, model: torch.nn.Module, x: torch.Tensor, stem: Path) -> str:
    graph, inputs, outputs, profile = (stem.with_suffix(end) for end in (".onnx", ".npz", ".out.npz", ".json"))
    settle_statistics(model.cuda(), x.cuda())
    torch.onnx.export(model, (x.cuda(),), graph, input_names=["x"], dynamo=False)
    np.savez(inputs, x=x.numpy())
    words = [opscope, "run", graph, "--inputs", inputs, "--outputs", outputs, "--profile", profile]
    subprocess.run([*words, "--device", "cuda", "--calls", "20"], check=True, stdout=subprocess.DEVNULL)
    ours, theirs = json.loads(profile.read_text())["seconds_per_call"], peer_seconds(model, x)
    wanted = model.double()(x.cuda().double() if x.is_floating_point() else x.cuda()).cpu().numpy()
    error = np.linalg.norm(np.load(outputs)["arr_0"] - wanted) / np.linalg.norm(wanted)
    return f"{ours * 1e3:.2f} ms | {theirs * 1e3:.2f} ms | {ours / theirs:.2f} | {error:.0e}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("opscope", type=Path)
    parser.add_argument("--keep", type=Path, help="an existing folder for the models and their profiles")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = True
    print(f"| Model | opscope | PyTorch {torch.__version__} | Ratio | Error against float64 |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as work:
        for number, (name, model, x) in enumerate(models()):
            print(f"| {name} | {compare(args.opscope, model, x, Path(args.keep or work, str(number)))} |", flush=True)


if __name__ == "__main__":
    main()
