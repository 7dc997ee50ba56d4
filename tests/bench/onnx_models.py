"""Times ONNX models on opscope and on ONNX Runtime, and prints the tables of docs/benchmarks/onnx.md.

    onnx_models.py build/opscope MODEL.onnx... [--threads N] [--rounds N]

The inputs of NAME.onnx are read from NAME.inputs.npz beside it. A model with no such file must take tokens, as a
sentence encoder does, and gets one sentence of 128. Needs onnx and onnxruntime.
"""

import argparse
import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort

SECONDS = 0.3
PEER_CHECK = "import sys, onnx; onnx.shape_inference.infer_shapes(onnx.load(sys.argv[1]))"
Feed = dict[str, np.ndarray]


def open_session(model: Path, threads: int) -> ort.InferenceSession:
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    return ort.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def inputs_of(model: Path, session: ort.InferenceSession) -> Feed:
    if (stored := model.with_suffix(".inputs.npz")).exists():
        return dict(np.load(stored))
    tokens = np.random.default_rng(0).integers(1000, 2000, (1, 128))
    given = {"input_ids": tokens, "attention_mask": np.ones_like(tokens), "token_type_ids": np.zeros_like(tokens)}
    return {value.name: given[value.name] for value in session.get_inputs()}


def seconds_of(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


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


def peer_seconds(session: ort.InferenceSession, feed: Feed) -> float:
    """The fastest call. Inputs and outputs are bound beforehand, so that Python converts no arrays."""
    binding = session.io_binding()
    for name, array in feed.items():
        binding.bind_cpu_input(name, array)
    for output in session.get_outputs():
        binding.bind_output(output.name)
    for _ in range(3):  # its first calls plan the memory of the later ones
        session.run(None, feed)
        session.run_with_iobinding(binding)
    times: list[float] = []
    end = time.perf_counter() + SECONDS
    while time.perf_counter() < end:
        times.append(seconds_of(lambda: session.run_with_iobinding(binding)))
    return min(times)


def time_runs(args: argparse.Namespace, model: Path, work: Path) -> list[float]:
    """Seconds for a call on opscope and on ONNX Runtime, once they are seen to agree."""
    session = open_session(model, args.threads)
    feed = inputs_of(model, session)
    np.savez(work / "in.npz", **feed)
    run = [args.opscope, "run", model, "--inputs", work / "in.npz", "--threads", args.threads, "--seconds", SECONDS]
    call(*run, "--outputs", work / "out.npz")
    for ours, theirs in zip(np.load(work / "out.npz").values(), session.run(None, feed), strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-3, atol=1e-3)
    del session  # the idle threads of a session spin, and would slow opscope
    return best_of(
        args.rounds,
        lambda: json.loads(call(*run, "--format", "json"))["seconds_per_call"],
        lambda: peer_seconds(open_session(model, args.threads), feed),
    )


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
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--no-check", action="store_true", help="leave out the table for `check`")
    args = parser.parse_args()

    print(f"| Model | opscope | ONNX Runtime {ort.__version__} | Ratio |\n|---|---|---|---|")
    ratios = []
    for model in args.models:
        with tempfile.TemporaryDirectory() as work:
            ours, theirs = time_runs(args, model, Path(work))
        ratios.append(ours / theirs)
        print(f"| {model.stem} | {shown(ours)} | {shown(theirs)} | {ratios[-1]:.2f} |", flush=True)
    print(f"| Geometric mean | | | {statistics.geometric_mean(ratios):.2f} |")
    if args.no_check:
        return

    print(f"\n| Model | Process: opscope | onnx {onnx.__version__} | One more file: opscope | onnx |")
    print("|---|---|---|---|---|")
    for model in args.models:
        print(f"| {model.stem} | {' | '.join(map(shown, time_checks(args, model)))} |", flush=True)


if __name__ == "__main__":
    main()
