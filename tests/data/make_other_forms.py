"""Save graphs in the forms that people have besides a plain pickle or .onnx file.

usage: python make_other_forms.py theano|pytensor

Run it once with Theano 1.0, and once with PyTensor 2, joblib and onnx.
"""

import importlib
import io
import sys
from pathlib import Path
from typing import Any

import numpy as np
from scrubbed_pickle import scrub

PACKAGE = sys.argv[1]
framework = importlib.import_module(PACKAGE)
tensor = importlib.import_module(PACKAGE + ".tensor")
FOLDER = Path(__file__).parent / "other_forms"


def product() -> tuple[Any, Any]:
    """The input and output of x @ w + b, where w is [[0, 1, 2], [3, 4, 5]] by columns and b is [10, 20, 30]."""
    x = tensor.dvector("x")
    weights = framework.shared(np.asfortranarray(np.arange(6.0).reshape(2, 3)), name="w")
    return x, tensor.dot(x, weights) + np.array([10, 20, 30], "int16")


def save_archive() -> None:
    framework.config.traceback.limit = 0  # a trace holds the paths of the machine
    with (FOLDER / "theano_dump.zip").open("wb") as file:
        importlib.import_module("theano.misc.pkl_utils").dump(product()[1], file)


def save_joblib() -> None:
    framework.config.traceback__limit = 0
    joblib = importlib.import_module("joblib")
    others = [np.array(["text", "more"]), np.array([None, np.ones(2)], object), np.zeros(2, "i2,f8")]
    for name, compress in {"plain": 0, "zlib": 3, "lzma": ("lzma", 3)}.items():
        joblib.dump([others, product()[1]], FOLDER / f"{name}.joblib", compress=compress)
    joblib.dump({"w": np.ones(3)}, FOLDER / "weights.joblib")


def save_summary() -> None:
    x, y = product()
    profile = importlib.import_module("pytensor.compile.profiling").ProfileStats(atexit_print=False)
    function = framework.function([x], y, profile=profile)
    function([1, 2])
    text = io.StringIO()
    function.profile.summary(file=text)
    (FOLDER / "summary.txt").write_text(scrub(text.getvalue()))


def save_onnx_as_text() -> None:
    onnx = importlib.import_module("onnx")
    graph = "g (float[4] x) => (float[4] y) { y = Relu(x) }"
    model = onnx.parser.parse_model('<ir_version: 10, opset_import: ["" : 17]>' + graph)
    for form in ("json", "textproto", "onnxtxt"):
        onnx.save(model, FOLDER / f"relu.{form}", format=form)


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for save in [save_archive] if PACKAGE == "theano" else [save_joblib, save_summary, save_onnx_as_text]:
        save()
