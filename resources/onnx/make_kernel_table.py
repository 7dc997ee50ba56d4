"""Write the table of ONNX Runtime's CUDA kernels that `opscope check --target onnxruntime-cuda` reads.

usage: python make_kernel_table.py OperatorKernels.md RELEASE > onnxruntime-cuda.tsv

OperatorKernels.md is in the docs folder of ONNX Runtime's source. `--kernel-table` takes the result.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

RENAMED = {"float": "float32", "double": "float64"}


def table_rows(markdown: str, provider: str) -> Iterator[list[str]]:
    sections = markdown.split("## Operators implemented by ")
    section = next((text for text in sections if text.startswith(f"{provider}ExecutionProvider")), None)
    if section is None:
        sys.exit(f"the file has no section for {provider}ExecutionProvider")
    for line in section.splitlines():
        if line.startswith("|") and line.count("|") >= 5:
            yield [cell.strip() for cell in line.split("|")[1:5]]


def constraint(text: str) -> str:
    variable, types = text.split("=")
    names = sorted({RENAMED.get(name, name) for name in re.findall(r"tensor\((\w+)\)", types)})
    return f"{variable.strip('* ')}={','.join(names)}"


def kernels(markdown: str, provider: str) -> Iterator[tuple[str, ...]]:
    domain = op = ""
    for name, _, versions, types in table_rows(markdown, provider):
        if heading := re.fullmatch(r"\*\*Operator Domain:\*\* \*(.*)\*", name):
            domain = "" if heading[1] == "ai.onnx" else heading[1]
        elif numbers := re.findall(r"\d+", versions):
            op = name or op
            # "13+" matches schema version 13 alone: a later version of the op needs a kernel of its own.
            constraints = " ".join(constraint(text) for text in types.split("<br/>") if "=" in text)
            yield domain, op, numbers[0], numbers[-1], constraints


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    print("# Made by make_kernel_table.py: provider, domain, op, first and last schema version, element types")
    print("release", sys.argv[2], sep="\t")
    markdown = Path(sys.argv[1]).read_text(encoding="utf-8")
    for kernel in kernels(markdown, "CUDA"):
        print("cuda", *kernel, sep="\t")
    # An op that has a function body is expanded, and does not fall back, unless the host has a kernel for it.
    for kernel in kernels(markdown, "CPU"):
        print("cpu", *kernel[:4], "*", sep="\t")


if __name__ == "__main__":
    main()
