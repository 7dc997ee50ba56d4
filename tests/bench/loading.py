"""Time `opscope check` beside what Python needs merely to read the same file.

usage: python loading.py OPSCOPE LARGE.pkl.gz SMALL.pkl

Needs PyTensor and onnx. Each figure is the best of five processes, taken in turns.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# The C unpickler, with an empty class in place of each one that the file names.
UNPICKLE = """
import functools, gzip, io, os, pickle, sys, time

class StandIn:
    def __init__(self, *args, **kwargs): self.args = args
    def __setstate__(self, state): self.state = state
    def __setitem__(self, key, value): self.__dict__.setdefault("items", []).append((key, value))
    def __call__(self, *args): return StandIn(*args)
    def extend(self, items): self.__dict__.setdefault("items", []).extend(items)

class Unpickler(pickle.Unpickler):
    @functools.cache
    def find_class(self, module, name): return type(name, (StandIn,), {})

data = gzip.decompress(open(sys.argv[1], "rb").read())
start = time.perf_counter()
graph = Unpickler(io.BytesIO(data)).load()
print(time.perf_counter() - start, flush=True)
os._exit(0)
"""

# 500 layers of 4 MiB each, inside the model's own file.
LARGE_ONNX = """
import sys, numpy, onnx
from onnx import helper, numpy_helper
weight = numpy.ones((1024, 1024), "float32")
nodes = [helper.make_node("MatMul", [f"h{i}", f"w{i}"], [f"h{i + 1}"]) for i in range(500)]
ends = [[helper.make_tensor_value_info(name, 1, ["batch", 1024])] for name in ("h0", "h500")]
model = helper.make_model(helper.make_graph(nodes, "large", *ends))
for i in range(500):
    model.graph.initializer.append(numpy_helper.from_array(weight, f"w{i}"))
onnx.save(model, sys.argv[1])
"""


def measure(command: list[str]) -> tuple[float, float, str]:
    """Seconds, peak MB and output of one process."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        sys.exit(f"{command[0]} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1000, output


def best(*commands: list[str]) -> list[tuple[float, float, str]]:
    rounds = [[measure(command) for command in commands] for _ in range(5)]
    return [min(results) for results in zip(*rounds, strict=True)]


def row(case: str, seconds: float, megabytes: float) -> None:
    print(f"| {case} | {seconds * 1000:,.0f} ms | {megabytes:,.0f} MB |")


def main() -> None:
    opscope, large, small = sys.argv[1:]
    print("| Case | Time | Peak memory |\n|---|---|---|")
    ours, theirs = best([opscope, "check", large], [sys.executable, "-c", UNPICKLE, large])
    row("`opscope check`, large pickle", *ours[:2])
    row("Python, the same file: start, unpack and unpickle", *theirs[:2])
    row("of that, unpickling alone", float(theirs[2]), theirs[1])
    ours, theirs = best([opscope, "check", small], [sys.executable, "-c", "import pytensor"])
    row("`opscope check`, small pickle", *ours[:2])
    row("Python: `import pytensor`", *theirs[:2])
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "large.onnx")
        subprocess.run([sys.executable, "-c", LARGE_ONNX, model], check=True)
        (ours,) = best([opscope, "check", str(model)])
        row(f"`opscope check`, ONNX model of {model.stat().st_size / 1e9:.1f} GB", *ours[:2])


if __name__ == "__main__":
    main()
