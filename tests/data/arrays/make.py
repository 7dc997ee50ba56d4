"""Writes NumPy's array files in each of their layouts, and a key.pkl from PyTensor's compile directory."""

import os
import pickle
import sys
import tempfile
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent))
import scrubbed_pickle  # noqa: E402


def write_arrays() -> None:
    arrays = {
        "columns": np.asfortranarray(np.arange(6, dtype="int16").reshape(2, 3)),
        "big": np.array([1.5, -2], ">f8"),
        "σ": np.uint8(7),
        "none": np.zeros((0, 4), "float32"),
    }
    np.savez(HERE / "stored.npz", **arrays)
    np.savez_compressed(HERE / "compressed.npz", **arrays)
    np.savez_compressed(HERE / "zeros.npz", zeros=np.zeros(10000))
    remarks = {"note": "hello", "settings": np.array({"rate": 1}), "day": np.datetime64("2020-01-01")}
    np.savez(HERE / "remarks.npz", x=np.array([1.5, -2]), **remarks)
    np.save(HERE / "objects.npy", np.array([None]))
    path = HERE / "long_shape.npy"  # as Python 2 wrote a shape of longs
    np.save(path, np.arange(2, dtype="int32"))
    path.write_bytes(path.read_bytes().replace(b"(2,), } ", b"(2L,), }"))


def write_key() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ["PYTENSOR_FLAGS"] = f"base_compiledir={folder},traceback__limit=0"
        import pytensor
        import pytensor.tensor as pt

        x, y = pt.fmatrices("x", "y")
        pytensor.function([x, y], pt.tanh(x + y), mode=pytensor.Mode("c|py", "fast_run"))
        (key,) = Path(folder).glob("*/*/key.pkl")
        data = pickle.loads(key.read_bytes())
        data.key_pkl, data.entry = "key.pkl", "module.so"
        (HERE / "compiled_key.pkl").write_bytes(scrubbed_pickle.dumps(data, 4))


write_arrays()
write_key()
