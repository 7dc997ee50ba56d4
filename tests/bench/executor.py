"""Runs six models on opscope and on PyTensor's C and Numba back ends, for docs/benchmarks/executor.md.

    executor.py build/opscope [--threads N] [--work FOLDER] [--only TEXT] [--cold]

Needs PyTensor 2, PyMC and Numba. With --work, a second run finds PyTensor's compiled code again.
"""

import argparse
import json
import math
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("opscope", type=os.path.abspath)
parser.add_argument("--threads", type=int, default=1)
parser.add_argument("--work", type=Path)
parser.add_argument("--only", default="")
parser.add_argument("--rounds", type=int, default=7, help="0 leaves only --cold, on the files in --work")
parser.add_argument("--cold", action="store_true", help="also time a first profile with an empty compile directory")
args = parser.parse_args()
work = args.work or Path(tempfile.mkdtemp())
work.mkdir(exist_ok=True)
# The libraries read these as they load.
os.environ["PYTENSOR_FLAGS"] = f"base_compiledir={work / 'compiled'}"
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"):
    os.environ[variable] = str(args.threads)
warnings.simplefilter("ignore")

import cloudpickle  # noqa: E402
import numpy as np  # noqa: E402
import pymc as pm  # noqa: E402
import pytensor  # noqa: E402
import pytensor.tensor as pt  # noqa: E402

rng = np.random.default_rng(0)


@dataclass
class Graph:
    feed: dict[Any, np.ndarray]
    outputs: list[Any]
    updates: list[tuple[Any, Any]]


def floats(*shape: int) -> np.ndarray:
    return rng.standard_normal(shape, dtype="float32")


def training_step(feed: dict[Any, np.ndarray], cost: Any, weights: list[Any]) -> Graph:
    steps = zip(weights, pytensor.grad(cost, weights), strict=True)
    return Graph(feed, [cost], [(weight, weight - np.float32(1e-4) * slope) for weight, slope in steps])


def log_density(model: pm.Model) -> Graph:
    point = model.initial_point()
    logp = pm.pytensorf.rewrite_pregrad(model.logp())
    feed = {value: np.asarray(point[value.name] + 0.1) for value in model.value_vars}
    return Graph(feed, [logp, *pytensor.grad(logp, model.value_vars)], [])


def mlp(scale: int) -> Graph:
    x, labels, rows = pt.fmatrix("x"), pt.ivector("labels"), 128 * scale
    w1, b1, w2, b2 = weights = [pytensor.shared(floats(*shape) / 10) for shape in [(96, 128), (128,), (128, 10), (10,)]]
    chances = pt.special.softmax(pt.tanh(x.dot(w1) + b1).dot(w2) + b2, axis=-1)
    cost = -pt.log(chances)[pt.arange(labels.shape[0]), labels].mean()
    return training_step({x: floats(rows, 96), labels: rng.integers(0, 10, rows, "int32")}, cost, weights)


def rnn_scan(scale: int) -> Graph:
    xs, start = pt.ftensor3("xs"), pt.fmatrix("start")
    u, w = weights = [pytensor.shared(floats(rows, 8) / 10) for rows in (6, 8)]
    states, _ = pytensor.scan(lambda x, state: pt.tanh(x.dot(u) + state.dot(w)), xs, start)
    feed = {xs: floats(12, 4 * scale, 6), start: floats(4 * scale, 8)}
    return training_step(feed, pt.sqr(states[-1]).sum(), weights)


def pymc_eight_schools(scale: int) -> Graph:
    count = 8 * scale
    with pm.Model() as model:
        effects = pm.Normal("mu", 0, 5) + pm.HalfCauchy("tau", 5) * pm.Normal("z", shape=count)
        pm.Normal("y", effects, rng.uniform(9, 18, count), observed=rng.normal(8, 10, count))
    return log_density(model)


def pymc_hierarchical(scale: int) -> Graph:
    count = 919 * scale
    group = rng.integers(0, 85, count)
    with pm.Model() as model:
        a, b = (pm.Normal(n, pm.Normal(n + "_mu", 0, 10), pm.Exponential(n + "_sd", 1), shape=85) for n in "ab")
        mean = a[group] + b[group] * rng.integers(0, 2, count)
        pm.StudentT("y", pm.Gamma("nu", 2, 0.1), mean, sigma=pm.HalfNormal("sd"), observed=rng.normal(1, 1, count))
    return log_density(model)


def pymc_gaussian_process(scale: int) -> Graph:
    times = np.linspace(0, 10, 120 * math.isqrt(scale))  # the data is the covariance matrix
    with pm.Model() as model:
        covariance = pm.HalfNormal("eta", 2) ** 2 * pm.gp.cov.Matern52(1, pm.Gamma("length", 2, 1))
        seen = np.sin(times) + rng.normal(0, 0.2, times.size)
        pm.gp.Marginal(cov_func=covariance).marginal_likelihood("y", times[:, None], seen, pm.HalfNormal("sd"))
    return log_density(model)


def pymc_mixture(scale: int) -> Graph:
    with pm.Model() as model:
        weights, means = pm.Dirichlet("w", np.ones(3)), pm.Normal("mu", [-2, 0, 2], 3)
        pm.NormalMixture("y", weights, means, pm.HalfNormal("sd", shape=3), observed=rng.normal(0, 2, 500 * scale))
    return log_density(model)


def compile_for(graph: Graph, mode: str, **options: Any) -> Any:
    function = pytensor.function(list(graph.feed), graph.outputs, updates=graph.updates, mode=mode, **options)
    function.trust_input = True
    function(*graph.feed.values())
    return function


def peer_seconds(call: Callable[[], Any]) -> float:
    """The median over batches of about half a millisecond, as long as opscope's rounds."""
    clock = time.thread_time if args.threads == 1 else time.perf_counter
    times, batch, deadline = [], 1, time.perf_counter() + 0.1
    while not times or time.perf_counter() < deadline:
        start = clock()
        for _ in range(batch):
            call()
        times.append((clock() - start) / batch)
        batch = max(1, int(5e-4 / times[-1]))
    return statistics.median_low(times)


def peer_peak(call: Callable[[], Any]) -> int:
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def run_opscope(stem: Path, *words: str) -> dict[str, Any]:
    command = [args.opscope, "run", f"{stem}.pkl", "--inputs", f"{stem}.npz", "--threads", str(args.threads)]
    return json.loads(subprocess.run([*command, "--format", "json", *words], capture_output=True, check=True).stdout)


def processor_seconds(run: Callable[[], Any]) -> float:
    """Of child processes. Unlike the time on a clock, it holds on a busy machine."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    run()
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def first_profile(stem: Path) -> str:
    script = (
        f"import pickle, numpy; f = pickle.load(open('{stem}.pkl', 'rb')); "
        f"f.trust_input = False; f(**numpy.load('{stem}.npz'))"
    )
    with tempfile.TemporaryDirectory() as empty:
        cold = {**os.environ, "PYTENSOR_FLAGS": f"base_compiledir={empty}"}
        peer = processor_seconds(lambda: subprocess.run([sys.executable, "-c", script], env=cold, check=True))
    ours = statistics.median(processor_seconds(lambda: run_opscope(stem)) for _ in range(5))
    return f"| {stem.name} | {peer:.1f} s | {ours:.3f} s | {peer / ours:.0f} |"


def finds_hottest(graph: Graph, stem: Path) -> bool:
    """Both profiles are of one saved function, so their node ids agree."""
    profiled = compile_for(graph, "CVM", profile=pytensor.compile.profiling.ProfileStats(atexit_print=False))
    for _ in range(5 if profiled.profile.fct_call_time > 0.02 else 100):
        profiled(*graph.feed.values())
    Path(f"{stem}.pkl").write_bytes(cloudpickle.dumps(profiled))
    report = subprocess.run(
        [args.opscope, "report", f"{stem}.pkl", "--format", "json"], capture_output=True, check=True
    )

    def ranked(profile: dict[str, Any]) -> list[str]:
        return [node["id"] for node in sorted(profile["nodes"], key=lambda n: -n["seconds"]) if "/" not in node["id"]]

    return ranked(json.loads(report.stdout))[0] in ranked(run_opscope(stem))[:3]


def compare(graph: Graph, stem: Path) -> tuple[float, str]:
    values = list(graph.feed.values())
    np.savez(f"{stem}.npz", **{variable.name: value for variable, value in graph.feed.items()})
    hottest = finds_hottest(graph, stem)
    functions = {"C": compile_for(graph, "CVM")}
    try:
        functions["Numba"] = compile_for(graph, "NUMBA")
    except Exception as error:
        print(f"{stem.name}: Numba failed: {type(error).__name__}", file=sys.stderr)
    Path(f"{stem}.pkl").write_bytes(cloudpickle.dumps(functions["C"]))
    profile = run_opscope(stem, "--outputs", f"{stem}.out.npz")
    np.testing.assert_allclose(np.load(f"{stem}.out.npz")["arr_0"], functions["C"](*values)[0], rtol=1e-4)

    calls = {name: (lambda function=function: function(*values)) for name, function in functions.items()}
    best = dict.fromkeys(["C", "Numba", "opscope"], math.inf)
    for _ in range(args.rounds):
        best.update({name: min(best[name], peer_seconds(call)) for name, call in calls.items()})
        best["opscope"] = min(best["opscope"], run_opscope(stem, "--seconds", "0.1")["seconds_per_call"])
    faster = min(calls, key=best.__getitem__)
    ratio = best["opscope"] / best[faster]
    peak = sum(value["bytes"] for value in profile["live_at_peak"] if value["kind"] == "result")
    cells = [f"{seconds * 1e6:,.1f}" if seconds < math.inf else "fails" for seconds in best.values()]
    cells += [
        f"{ratio:.2f}",
        f"{peer_peak(calls[faster]) / 1024:,.1f}",
        f"{peak / 1024:,.1f}",
        "yes" if hottest else "no",
    ]
    return ratio, f"| {stem.name} | " + " | ".join(cells) + " |"


def main() -> None:
    sys.setrecursionlimit(50000)
    models = [mlp, rnn_scan, pymc_eight_schools, pymc_hierarchical, pymc_gaussian_process, pymc_mixture]
    for scale in (1, 100) if args.rounds > 0 else ():
        print(f"\n| Data × {scale} | C, µs | Numba, µs | opscope, µs | Ratio | Peer, KiB | opscope, KiB | Hottest |")
        print("|---" * 8 + "|")
        ratios = []
        for model in models:
            if args.only in f"{model.__name__}_{scale}.":
                ratio, row = compare(model(scale), work / f"{model.__name__}_{scale}")
                ratios.append(ratio)
                print(row, flush=True)
        if ratios:
            print(f"\nGeometric mean of the ratios: {statistics.geometric_mean(ratios):.2f}")
    if args.cold:
        print("\n| Model | PyTensor, cold | opscope | Times sooner |\n|---|---|---|---|")
        for model in models:
            if args.only in f"{model.__name__}_1.":
                print(first_profile(work / f"{model.__name__}_1"), flush=True)


main()
