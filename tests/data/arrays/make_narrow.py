"""Writes every code of each type below 16 bits: as ONNX packs it, and as the number that ml_dtypes takes it for."""

from pathlib import Path

import ml_dtypes
import numpy as np
from onnx import numpy_helper

FLOATS = ["float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m2", "float8_e5m2fnuz", "float8_e8m0fnu", "float4_e2m1fn"]
INTEGERS = ["int4", "uint4", "int2", "uint2"]

arrays = {}
for name in FLOATS + INTEGERS:
    dtype = getattr(ml_dtypes, name)
    bits = (ml_dtypes.finfo if name in FLOATS else ml_dtypes.iinfo)(dtype).bits
    # One more than there are codes, so that the last byte of a packed type is not full.
    elements = np.array([*range(2**bits), 1], "uint8").view(dtype)
    tensor = numpy_helper.from_array(elements)
    arrays[f"packed_{tensor.data_type}"] = np.frombuffer(tensor.raw_data, "uint8")
    arrays[f"numbers_{tensor.data_type}"] = elements.astype("float32")
np.savez_compressed(Path(__file__).with_name("narrow.npz"), allow_pickle=False, **arrays)
