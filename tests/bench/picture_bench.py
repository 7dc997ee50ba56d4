"""Time opscope's default picture beside Graphviz's drawing of the same ONNX models. Needs onnx and dot.

usage: picture_bench.py OPSCOPE MODEL.onnx...
"""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import onnx

PATIENCE_SECONDS = 60


def plain_dot(path: Path) -> str:
    """One box for each node but the constants, and no weights or edge labels: the least that dot could be asked."""
    nodes = [node for node in onnx.load(path, load_external_data=False).graph.node if node.op_type != "Constant"]
    makers = {result: index for index, node in enumerate(nodes) for result in node.output if result}
    lines = [f'{index} [shape=box, label="{node.op_type}"]' for index, node in enumerate(nodes)]
    lines += [f"{makers[name]} -> {index}" for index, node in enumerate(nodes) for name in node.input if name in makers]
    return "digraph {\n" + "\n".join(lines) + "\n}\n"


def measure(command: list[str | Path], picture: Path, tries: int) -> str:
    """The best time and the picture's size, as two cells."""
    times = []
    for _ in range(tries):
        start = time.perf_counter()
        try:
            subprocess.run(command, check=True, capture_output=True, timeout=PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            return f"> {PATIENCE_SECONDS} s | "
        times.append(time.perf_counter() - start)
    box = re.findall(r'viewBox="([^"]*)"', picture.read_text())[0]
    width, height = (float(number) for number in box.split()[2:])
    return f"{min(times):.2f} s | {width:,.0f} by {height:,.0f}"


def main(program: str, models: list[Path]) -> None:
    print("| Model | opscope | Its picture | dot | Its picture |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        picture, source = Path(folder, "picture.svg"), Path(folder, "graph.dot")
        for model in models:
            source.write_text(plain_dot(model))
            own = measure([program, "render", model, "-o", picture], picture, tries=3)
            peer = measure(["dot", "-Tsvg", source, "-o", picture], picture, tries=1)
            print(f"| {model.stem} | {own} | {peer} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1], [Path(word) for word in sys.argv[2:]])
