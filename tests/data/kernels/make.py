"""Saves graphs with the results that a framework computes for them. Run it with each framework's Python.

    make.py theano|aesara|pytensor [FOLDER] [--random N] [--only TEXT]

NAME.pkl.gz is the graph after the framework's rewrites, and NAME.plain.pkl.gz the graph as it was written.
NAME.parts.pkl.gz has sparse ops in the forms that take a matrix in parts.
NAME.npz holds the inputs by name, and as out_0, out_1, ... the results of the plain graph.
A sparse matrix is written out in full there.
"""

import argparse
import gzip
import importlib
import os
import pickle
import sys
import types
import warnings
from functools import partial
from pathlib import Path
from typing import Any, Callable, Dict, List

import numpy as np
from op_cases import CASES, Kit, Outputs
from package_cases import SPARSE_REWRITES

LEFT_OUT = ("ufunc", "fortran", "Mode", "Function", "Scratchpad", "ValidatingScratchpad", "scratchpad")


def random_graph(k: Kit) -> Outputs:
    """Thirty random steps over matrices of several types and layouts, and the gradient of their sum."""
    T, pick = k.T, k.rng.randint
    inputs = [k.normal(4, 4, dtype=dtype) for dtype in ("float64", "float64", "float32")]
    rows = k.given(pick(-4, 4, 4))
    pool = [x.astype("float64") for x in inputs] + [k.given(pick(-3, 4, (4, 4)), "int8") * 0.25]
    steps: List[Callable[[Any, Any], Any]] = [
        lambda a, b: a + b,
        lambda a, b: T.tanh(a * b),
        lambda a, b: a / (1 + b**2),
        lambda a, b: T.switch(a > 0.123, T.sin(a), b),
        lambda a, b: T.log1p(T.exp(-(a**2))) - b.mean(pick(2), keepdims=True),
        lambda a, b: T.dot(a, b.T) / 4,
        lambda a, b: b - 0.1 * T.dot(a.T, a),
        lambda a, b: a[::-1].T,
        lambda a, b: a[rows] * b[pick(4)],
        lambda a, b: T.inc_subtensor(a[:, rows], b),
        lambda a, b: T.set_subtensor(a[1:3], b.T[::2]),
        lambda a, b: T.concatenate([a[:1], b[1:]]).reshape((2, 8)).T.reshape((4, 4)),
        lambda a, b: k.cumsum(a, pick(2)) / 2,
        lambda a, b: k.softmax(a, axis=pick(2)) + T.erf(b),
        lambda a, b: k.ifelse(a.sum() > 0.123, a, b),
        lambda a, b: k.fw.scan(lambda x, h: T.tanh(h + x), sequences=a, outputs_info=b[0])[0],
        lambda a, b: k.solve(T.dot(a, a.T) + T.eye(4), b),
    ]
    for _ in range(30):
        a, b = (pool[-1 - pick(min(len(pool), 8))].astype("float64") for _ in range(2))
        pool.append(steps[pick(len(steps))](a, b))
    cost = sum(T.tanh(x).sum() for x in pool[4:])
    return [*pool[-3:], cost, *k.fw.grad(cost, inputs[:2], disconnected_inputs="ignore")]


def log_density(make: Callable[[Any], None], k: Kit) -> Outputs:
    pm = importlib.import_module("pymc")
    with pm.Model() as model:
        make(np.random.default_rng(1))
    point = model.initial_point(random_seed=1)
    for value in model.value_vars:
        start = point[value.name]
        moved = start + k.rng.uniform(-0.2, 0.2, start.shape) if start.dtype.kind == "f" else start
        k.feed.append((value, np.asarray(moved)))
    return [pm.pytensorf.rewrite_pregrad(model.logp()), model.dlogp()]


class GraphPickler(pickle.Pickler):
    """Leaves out what ops keep for running, which pickle cannot store, and the tags, which are large."""

    def reducer_override(self, value: Any) -> Any:
        local = isinstance(value, types.FunctionType) and "<" in value.__qualname__
        unwanted = type(value).__name__ in LEFT_OUT
        return (str, ()) if local or unwanted else NotImplemented


def write_pickle(path: Path, graph: Any) -> None:
    with gzip.GzipFile(str(path), "wb", mtime=0) as file:
        GraphPickler(file, 4).dump(graph)


def as_array(value: Any) -> Any:
    return value.toarray() if hasattr(value, "toarray") else value


def in_parts(k: Kit, outputs: Outputs) -> Outputs:
    rewriting = importlib.import_module("pytensor.graph.rewriting.basic")
    sparse = importlib.import_module("pytensor.sparse.rewriting")
    graph = k.fw.graph.FunctionGraph(outputs=outputs)
    with k.fw.config.change_flags(blas__ldflags="-lblas"):
        for name in ["local_usmm", *SPARSE_REWRITES]:
            rewriting.in2out(getattr(sparse, name), ignore_newtrees=True).rewrite(graph)
    return list(graph.outputs)


def save(k: Kit, outputs: Outputs, stem: Path, plain: bool) -> None:
    modes = importlib.import_module(k.name + ".compile.mode")
    variables = [variable for variable, _ in k.feed]

    def compiled(rewrites: Any) -> Any:
        return k.fw.function(
            variables,
            outputs,
            mode=modes.Mode("vm" if rewrites is least else "py", rewrites),
            on_unused_input="ignore",
        )

    # An xtensor op has no implementation, so it must at least be lowered.
    least = modes.optdb.query("+lower_xtensor") if stem.name.endswith("named_axes") else "None"
    results = compiled(least)(*(array.copy() for _, array in k.feed))
    arrays = {variable.name: as_array(array) for variable, array in k.feed}
    np.savez_compressed(f"{stem}.npz", **arrays, **{f"out_{at}": as_array(result) for at, result in enumerate(results)})
    numba = k.name == "pytensor" and k.fw.__version__.startswith("3")
    if stem.name.endswith("windows"):
        k.fw.config.cxx = "g++"  # Theano chooses CorrMM only when it has a compiler
    rewritten = compiled(modes.get_mode("NUMBA").provided_optimizer if numba else "fast_run")
    k.fw.config.cxx = ""
    for inner, outer in zip(rewritten.maker.fgraph.inputs, variables):  # noqa: B905
        inner.name = outer.name  # one of Theano's rewrites renames an input
    write_pickle(Path(f"{stem}.pkl.gz"), rewritten.maker.fgraph.clone_get_equiv(False, attach_feature=False)[0].outputs)
    if plain:
        write_pickle(Path(f"{stem}.plain.pkl.gz"), outputs)
    if "_sparse_" in stem.name:
        write_pickle(Path(f"{stem}.parts.pkl.gz"), in_parts(k, outputs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("framework", choices=("theano", "aesara", "pytensor"))
    parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).parent)
    parser.add_argument("--random", type=int, default=0, help="also this many random graphs")
    parser.add_argument("--pymc", action="store_true", help="also the PyMC models")
    parser.add_argument("--only", default="", help="the cases whose name holds this text")
    args = parser.parse_args()
    limit = "traceback.limit=0" if args.framework == "theano" else "traceback__limit=0"
    os.environ[args.framework.upper() + "_FLAGS"] = "cxx=," + limit
    warnings.simplefilter("ignore")
    sys.setrecursionlimit(50000)

    cases: Dict[str, Callable[[Kit], Outputs]] = dict(CASES)
    cases.update({f"random_{seed}": random_graph for seed in range(args.random)})
    if args.pymc:
        models = importlib.import_module("pymc_cases").MODELS
        cases.update({"pymc_" + name: partial(log_density, make) for name, make in models.items()})
    for seed, (name, make) in enumerate(cases.items()):
        k = Kit(args.framework, seed)
        outputs = make(k) if args.only in name else []
        if outputs:
            save(k, outputs, args.folder / f"{args.framework}{k.fw.__version__[0]}_{name}", name in CASES)
            print(name, len(outputs), "outputs", flush=True)


if __name__ == "__main__":
    main()
