"""Print one compiled function with each option of `debugprint`, and pickle it.

usage: python make_dump_options.py theano|aesara|pytensor

Run it once with each of Theano 1.0, Aesara 2.9 and PyTensor 3, the last with `rich` installed.
"""

import gzip
import importlib
import io
import sys
from pathlib import Path
from typing import Any

import numpy as np
from scrubbed_pickle import dumps, scrub

PACKAGE = sys.argv[1]
framework = importlib.import_module(PACKAGE)
tensor = importlib.import_module(PACKAGE + ".tensor")
FOLDER = Path(__file__).parent / "dump_options" / PACKAGE

THEANO: dict[str, dict[str, Any]] = {
    "no_ids": {"ids": ""},
    "no_ids_typed": {"ids": "", "print_type": True},
    "everything": {"ids": "int", "print_type": True, "print_storage": True, "print_clients": True},
}
EXTRAS = {"print_storage": True, "print_op_info": True, "print_destroy_map": True, "print_view_map": True}
AESARA: dict[str, dict[str, Any]] = {
    "no_ids": {"id_type": ""},
    "inputs": {"print_fgraph_inputs": True},
    "everything": {"id_type": "auto", "print_type": True, "print_fgraph_inputs": True, **EXTRAS},
    "no_ids_everything": {"id_type": "", "print_type": True, "print_fgraph_inputs": True, **EXTRAS},
}
PYTENSOR: dict[str, dict[str, Any]] = {
    **AESARA,
    "shape": {"print_shape": True},
    "shape_and_more": {"print_shape": True, **EXTRAS},
    "no_ids_shape": {"id_type": "", "print_shape": True},
    "rich": {"file": "rich"},
}


def build() -> Any:
    """Its nodes repeat, two of its inner graphs print under one label, and it has an input that nothing reads."""
    rows, start, unused = tensor.dmatrix("rows"), tensor.dvector("layer 3"), tensor.iscalar("unused")
    mixed = tensor.dot(rows, np.array([[1.0, 2.0], [3.0, 4.0]]))
    first = framework.scan(lambda last: tensor.tanh(last + 1), outputs_info=start, n_steps=3)[0]
    second = framework.scan(lambda last: tensor.cos(last * 2), outputs_info=first[-1], n_steps=4)[0]
    mode = framework.compile.Mode("vm", "fast_run")
    outputs = [tensor.dot(mixed, second.T), mixed]
    return framework.function([unused, start, rows], outputs, mode=mode, on_unused_input="ignore")


def printed(function: Any, options: dict[str, Any]) -> str:
    shown = framework.printing.debugprint(function, **{"file": "str", **options})
    if isinstance(shown, str):
        return shown
    text = io.StringIO()
    importlib.import_module("rich.console").Console(file=text, width=200).print(shown)
    return text.getvalue()


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    function = build()
    (FOLDER / "function.pkl.gz").write_bytes(gzip.compress(dumps(function, 2), mtime=0))
    for name, options in {"plain": {}, **{"theano": THEANO, "aesara": AESARA, "pytensor": PYTENSOR}[PACKAGE]}.items():
        (FOLDER / f"{name}.txt").write_text(scrub(printed(function, options)))
    (FOLDER / "cut.txt").write_text(printed(function, {"depth": 2}))


if __name__ == "__main__":
    main()
