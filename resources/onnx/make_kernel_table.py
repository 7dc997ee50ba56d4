"""Write the table of ONNX Runtime's kernels that `opscope check --kernel-table` reads.

usage: python make_kernel_table.py > kernels.tsv
       python make_kernel_table.py OperatorKernels.md RELEASE > kernels.tsv

The first form asks the onnxruntime that is installed, with its CUDA and WebGPU providers if it has them.
`opscope kernel-table` runs it. The second reads the list in the docs folder of ONNX Runtime's source,
which leaves some kernels out.
"""

import ctypes
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

RENAMED = {"float": "float32", "double": "float64", "map": "*"}
PROVIDERS = {"CPUExecutionProvider": "cpu", "CUDAExecutionProvider": "cuda", "WebGpuExecutionProvider": "webgpu"}
OPEN_ENDED = 2**31 - 1


class Place(NamedTuple):
    provider: str
    domain: str
    op: str
    first: int
    last: int


Types = dict[str, frozenset[str]]


def element_types(texts: Iterable[str]) -> frozenset[str]:
    """The words of "tensor(float)", "seq(tensor(int64))" and the like. A map stands for any type."""
    names = {name for text in texts for name in re.findall(r"\w+", text)} - {"tensor"}
    return frozenset(RENAMED.get(name, name) for name in names)


def row(place: Place, types: Types) -> str:
    variables = " ".join(f"{name}={','.join(sorted(allowed))}" for name, allowed in sorted(types.items()))
    return "\t".join([*map(str, place), variables])


# ---- From the published list


def published_cells(markdown: str, provider: str) -> Iterator[list[str]]:
    sections = markdown.split("## Operators implemented by ")
    section = next((text for text in sections if text.startswith(f"{provider}ExecutionProvider")), None)
    if section is None:
        sys.exit(f"the file has no section for {provider}ExecutionProvider")
    for line in section.splitlines():
        if line.startswith("|") and line.count("|") >= 5:
            yield [cell.strip() for cell in line.split("|")[1:5]]


def published_kernels(markdown: str, provider: str) -> Iterator[tuple[Place, Types]]:
    domain = op = ""
    for name, _, versions, constraints in published_cells(markdown, provider):
        if heading := re.fullmatch(r"\*\*Operator Domain:\*\* \*(.*)\*", name):
            domain = "" if heading[1] == "ai.onnx" else heading[1]
        elif numbers := re.findall(r"\d+", versions):
            op = name or op
            pairs = (text.split("=") for text in constraints.split("<br/>") if "=" in text)
            types = {key.strip("* "): element_types(re.findall(r"tensor\(\w+\)", text)) for key, text in pairs}
            yield Place(provider.lower(), domain, op, int(numbers[0]), int(numbers[-1])), types


def published_rows(path: str, release: str) -> Iterator[str]:
    markdown = Path(path).read_text(encoding="utf-8")
    yield f"release\t{release}"
    for provider in ("CUDA", "CPU"):
        for place, types in published_kernels(markdown, provider):
            yield row(place, types)


# ---- Loading the CUDA provider without NVIDIA's libraries


def tool_output(*words: str | Path, text: str = "") -> str:
    try:
        return subprocess.run(words, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout
    except FileNotFoundError:
        sys.exit(f"listing the CUDA kernels takes `{words[0]}`; install gcc and binutils")


def wanted_functions(providers: Iterable[Path]) -> dict[str, set[str]]:
    """By NVIDIA's library. A function without a version may come from any library, so it goes into all."""
    wanted: dict[str, set[str]] = {}
    for provider in providers:
        listing = tool_output("objdump", "-pT", provider)
        # Newer releases open cuDNN themselves, and look up its functions by name.
        looked_up = re.findall(rb"\0(cudnn[A-Z]\w+)(?=\0)", provider.read_bytes())
        wanted.setdefault("libcudnn.so.9", set()).update(name.decode() for name in looked_up)
        unversioned = re.findall(r"\*UND\*\s+\w+\s+(?:Base\s+)?((?:cu|create|get)[A-Z]\w+)$", listing, re.M)
        for library in re.findall(r"NEEDED\s+(lib(?:cu|nv)\S+)", listing):
            versioned = re.findall(rf"\*UND\*.*{re.escape(library)}\)?\s+(\w+)$", listing, re.M)
            wanted.setdefault(library, set()).update(versioned, unversioned)
    return wanted


def load_stand_in(library: str, functions: Iterable[str], source: str = "") -> None:
    """Loads a library of that name whose functions do nothing, unless the C `source` defines them."""
    idle = "".join(f'__asm__(".weak {name}\\n.set {name}, idle");\n' for name in functions if f"{name}(" not in source)
    with tempfile.TemporaryDirectory() as folder:
        versions, built = Path(folder, "versions"), Path(folder, library)
        versions.write_text(f"{library} {{ global: *; }};")
        options = ["-shared", "-fPIC", f"-Wl,-soname,{library},--version-script={versions}", "-o", str(built)]
        tool_output("cc", *options, "-xc", "-", text=f"{source}\nint idle(void) {{ return 0; }}\n{idle}")
        ctypes.CDLL(str(built))


def gpu_providers() -> list[Path]:
    import onnxruntime

    folder = Path(onnxruntime.__file__).parent / "capi"
    return [path for name in ("cuda", "tensorrt") for path in folder.glob(f"libonnxruntime_providers_{name}.so")]


# ---- From the runtime's own registry


def registered_kernels() -> Iterator[Any]:
    import onnxruntime
    from onnxruntime.capi import _pybind_state as runtime

    # To list its kernels the runtime starts each provider of its build, and crashes without a card or TensorRT.
    for library, functions in wanted_functions(gpu_providers()).items():
        load_stand_in(library, functions)
    yield from runtime.get_all_opkernel_def()
    try:
        import onnxruntime_ep_webgpu as plugin
    except ImportError:
        return
    onnxruntime.register_execution_provider_library("webgpu", plugin.get_library_path())
    try:
        yield from runtime.get_registered_ep_kernel_defs(plugin.get_ep_name())
    except RuntimeError:
        print("note: WebGPU is left out for lack of an adapter; Mesa's lavapipe will do", file=sys.stderr)


def add_joined(kernels: list[Types], new: Types) -> None:
    """Two kernels that differ in one type variable say no more than one with both sets of types."""
    for known in kernels:
        differing = [name for name in known if known[name] != new.get(name)]
        if known.keys() == new.keys() and len(differing) <= 1:
            known.update({name: known[name] | new[name] for name in differing})
            return
    kernels.append(new)


def registry_rows() -> Iterator[str]:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    os.environ.setdefault("ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER", "1")
    try:
        import onnxruntime
        from onnxruntime.capi._pybind_state import get_all_operator_schema
    except ImportError:
        sys.exit(f"{sys.executable} has no onnxruntime")
    onnxruntime.set_default_logger_severity(3)
    kernels: dict[Place, list[Types]] = {}
    for kernel in registered_kernels():
        first, last = kernel.version_range
        # An open range matches its first version alone: a later version of the op needs a kernel of its own.
        last = first if last == OPEN_ENDED else last
        if kernel.provider in PROVIDERS:
            place = Place(PROVIDERS[kernel.provider], kernel.domain, kernel.op_name, first, last)
            types = {name: element_types(texts) for name, texts in kernel.type_constraints.items()}
            add_joined(kernels.setdefault(place, []), types)
    yield "release\t" + ".".join(onnxruntime.__version__.split(".")[:2])
    yield f"registry\t{max(schema.since_version for schema in get_all_operator_schema() if not schema.domain)}"
    yield from sorted(row(place, types) for place, variants in kernels.items() for types in variants)


def main() -> None:
    if len(sys.argv) not in (1, 3):
        sys.exit(__doc__)
    rows = list(published_rows(*sys.argv[1:]) if len(sys.argv) == 3 else registry_rows())
    print("# Made by make_kernel_table.py: provider, domain, op, first and last schema version, element types.")
    print("# A row `registry` says that no kernel is left out, and gives the newest opset that the release reads.")
    print(*rows, sep="\n")


if __name__ == "__main__":
    main()
