"""Times `opscope check` beside onnx's own loading and shape inference, for docs/benchmarks/onnx.md.

    onnx_checks.py build/opscope MODEL.onnx... [--rounds N]

Needs onnx.
"""

import argparse
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import onnx

PEER_CHECK = "import sys, onnx; onnx.shape_inference.infer_shapes(onnx.load(sys.argv[1]))"


def cpu_seconds_of(action: Callable[[], object]) -> float:
    def used() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.thread_time() + children.ru_utime + children.ru_stime

    start = used()
    action()
    return used() - start


def call(*words: object) -> bytes:
    done = subprocess.run([str(word) for word in words], capture_output=True, check=False)
    if done.returncode > 1:
        sys.exit(done.stderr.decode())
    return done.stdout


def time_checks(args: argparse.Namespace, model: Path) -> list[float]:
    """CPU seconds of opscope and of the peer: as whole processes, then for one more file once they have started."""
    files = 2 if model.stat().st_size > 1 << 24 else 10
    once, repeated, peer_work = best_of(
        args.rounds,
        lambda: cpu_seconds_of(lambda: call(args.opscope, "check", model)),
        lambda: cpu_seconds_of(lambda: call(args.opscope, "check", *[model] * (files + 1))),
        lambda: cpu_seconds_of(lambda: onnx.shape_inference.infer_shapes(onnx.load(model))),
    )
    [peer] = best_of(2, lambda: cpu_seconds_of(lambda: call(sys.executable, "-c", PEER_CHECK, model)))
    return [once, peer, (repeated - once) / files, peer_work]


def best_of(rounds: int, *measures: Callable[[], float]) -> list[float]:
    """Takes them in turns, so that other load on the machine meets all alike."""
    return [min(column) for column in zip(*([measure() for measure in measures] for _ in range(rounds)), strict=True)]


def shown(seconds: float) -> str:
    factor, unit = (1e6, "µs") if seconds < 9.99e-4 else (1e3, "ms") if seconds < 0.999 else (1, "s")
    return f"{seconds * factor:.3g} {unit}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("opscope", type=Path)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--rounds", type=int, default=9)
    args = parser.parse_args()

    print(f"| Model | Process: opscope | onnx {onnx.__version__} | One more file: opscope | onnx |")
    print("|---|---|---|---|---|")
    for model in args.models:
        print(f"| {model.stem} | {' | '.join(map(shown, time_checks(args, model)))} |", flush=True)


if __name__ == "__main__":
    main()
