"""Runs ONNX models on opscope and on ONNX Runtime, and prints the table of calls in docs/benchmarks/onnx.md.

    onnx_runs.py build/opscope MODEL.onnx... [--threads N] [--rounds N] [--by-op]

The inputs of NAME.onnx are read from NAME.inputs.npz beside it. Without that file they are random floats, in the
shapes that the model declares. Needs onnxruntime and GNU time.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime as ort

SECONDS = 0.5
LEAST_CALLS = 3
Feed = dict[str, np.ndarray]
PEER_MEMORY = """
import re, sys, numpy, onnxruntime as ort
def kibibytes(key): return int(re.search(key + r":\\s*(\\d+)", open("/proc/self/status").read())[1])
before = kibibytes("VmRSS")
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
options.intra_op_num_threads, options.log_severity_level = int(sys.argv[3]), 3
session = ort.InferenceSession(sys.argv[1], options)
for _ in range(3): session.run(None, dict(numpy.load(sys.argv[2])))
print(kibibytes("VmHWM") - before)
"""


@dataclass
class Timing:
    seconds: float
    by_op: dict[str, float]
    """Seconds in one call."""


def output_of(*words: object) -> str:
    return subprocess.run([str(word) for word in words], stdout=subprocess.PIPE, text=True, check=True).stdout


class Contest:
    def __init__(self, program: Path, model: Path, threads: int, folder: Path) -> None:
        self.model, self.threads, self.folder = model, threads, folder
        self.feed = self._inputs()
        np.savez(folder / "inputs.npz", **self.feed)  # type: ignore[arg-type]
        self.run = [program, "run", model, "--inputs", folder / "inputs.npz", "--threads", threads]

    def _session(self, *, optimised: bool = False, profiled: bool = False) -> ort.InferenceSession:
        """Keep none while opscope runs, since its idle threads spin."""
        options = ort.SessionOptions()
        if not optimised:
            options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.intra_op_num_threads = self.threads
        options.log_severity_level = 3
        options.enable_profiling = profiled
        options.profile_file_prefix = str(self.folder / "profile")
        return ort.InferenceSession(self.model, options, providers=["CPUExecutionProvider"])

    def _inputs(self) -> Feed:
        if (stored := self.model.with_suffix(".inputs.npz")).exists():
            return dict(np.load(stored))
        rng = np.random.default_rng(0)
        return {value.name: rng.random(value.shape, dtype="float32") for value in self._session().get_inputs()}

    def require_agreement(self) -> None:
        """To a few percent of an output's largest magnitude, since a model that quantises amplifies the last bit."""
        output_of(*self.run, "--calls", 1, "--outputs", self.folder / "outputs.npz")
        found = np.load(self.folder / "outputs.npz").values()
        wanted, again = (self._session(optimised=optimised).run(None, self.feed) for optimised in (False, True))
        for ours, theirs, optimised in zip(found, wanted, again, strict=True):
            slack = 0.05 * np.abs(theirs).max()
            if np.allclose(optimised, theirs, rtol=0, atol=slack):
                np.testing.assert_allclose(ours, theirs, rtol=0, atol=slack)
            else:
                print(f"{self.model.stem}: not compared, since the runtime disagrees with itself", file=sys.stderr)

    def ours(self) -> Timing:
        profile = json.loads(output_of(*self.run, "--seconds", SECONDS, "--format", "json"))
        by_op: dict[str, float] = defaultdict(float)
        for node in profile["nodes"]:
            by_op[node["op"]] += node["own_seconds"] / profile["calls"]
        return Timing(profile["seconds_per_call"], by_op)

    def _call_times(self, session: ort.InferenceSession) -> list[float]:
        for _ in range(2):  # its first calls plan the memory of the later ones
            session.run(None, self.feed)
        # Like opscope, it is not charged for the time that other processes take from its one thread.
        clock = time.thread_time if self.threads == 1 else time.perf_counter
        times: list[float] = []
        while len(times) < LEAST_CALLS or sum(times) < SECONDS:
            start = clock()
            session.run(None, self.feed)
            times.append(clock() - start)
        return times

    def theirs(self, *, optimised: bool) -> float:
        return statistics.median(self._call_times(self._session(optimised=optimised)))

    def their_profile(self) -> Timing:
        session = self._session(profiled=True)
        self._call_times(session)
        durations = defaultdict(list)
        for event in json.loads(Path(session.end_profiling()).read_text()):
            if event["name"].endswith("_kernel_time"):
                durations[event["args"]["op_name"], event["name"]].append(event["dur"] * 1e-6)
        by_op: dict[str, float] = defaultdict(float)
        for (op, _), times in durations.items():
            by_op[op] += statistics.median(times)
        return Timing(sum(by_op.values()), by_op)

    def megabytes(self) -> tuple[float, float]:
        """What the model adds to the resident memory of each side's idle process."""

        def peak_of(*words: object) -> int:
            output_of("/usr/bin/time", "--format", "%M", "--output", self.folder / "memory", *words)
            return int((self.folder / "memory").read_text())

        ours = peak_of(*self.run, "--calls", 3) - peak_of(self.run[0], "--version")
        theirs = output_of(sys.executable, "-c", PEER_MEMORY, self.model, self.folder / "inputs.npz", self.threads)
        return ours * 1024e-6, int(theirs) * 1024e-6


def overlap(ours: Timing, theirs: Timing) -> float:
    """The part of the time that both give to the same op types."""
    own_total = sum(ours.by_op.values())
    return sum(min(ours.by_op.get(op, 0) / own_total, spent / theirs.seconds) for op, spent in theirs.by_op.items())


def print_ops(ours: Timing, theirs: Timing) -> None:
    for op, _ in (Counter(ours.by_op) + Counter(theirs.by_op)).most_common(10):
        print(f"    {op:24} {ours.by_op.get(op, 0) * 1e3:9.2f} ms {theirs.by_op.get(op, 0) * 1e3:9.2f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("opscope", type=Path)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--by-op", action="store_true", help="also list both sides' times for the costliest op types")
    args = parser.parse_args()

    print(f"| Model | opscope | ONNX Runtime {ort.__version__} | Ratio | Optimisation on | Overlap | Memory, MB |")
    print("|---|---|---|---|---|---|---|")
    ratios = []
    for model in args.models:
        with tempfile.TemporaryDirectory() as folder:
            contest = Contest(args.opscope, model, args.threads, Path(folder))
            contest.require_agreement()
            # In turns, so that other load on the machine meets all alike.
            own_runs, profiles, plain, optimised = [], [], math.inf, math.inf
            for _ in range(args.rounds):
                own_runs.append(contest.ours())
                plain = min(plain, contest.theirs(optimised=False))
                optimised = min(optimised, contest.theirs(optimised=True))
                profiles.append(contest.their_profile())
            our_memory, their_memory = contest.megabytes()
        ours, profile = (min(timings, key=lambda timing: timing.seconds) for timings in (own_runs, profiles))
        ratios.append((ours.seconds / plain, ours.seconds / optimised))
        cells = [model.stem, f"{ours.seconds * 1e3:.4g} ms", f"{plain * 1e3:.4g} ms", *(f"{r:.2f}" for r in ratios[-1])]
        cells += f"{overlap(ours, profile):.0%}", f"{our_memory:.0f} against {their_memory:.0f}"
        print(f"| {' | '.join(cells)} |", flush=True)
        if args.by_op:
            print_ops(ours, profile)
    means = " | ".join(f"{statistics.geometric_mean(column):.2f}" for column in zip(*ratios, strict=True))
    print(f"| Geometric mean | | | {means} | | |")


if __name__ == "__main__":
    main()
