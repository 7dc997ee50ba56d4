"""Seeded settings for ONNX Runtime's own ops of language models and of quantised ones.

Each function draws one node: the op's name, its inputs (None for one that is left out), its attributes and its
number of outputs. make_onnx_ops.py keeps a few of each.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from onnx import TensorProto, helper

Input = np.ndarray | TensorProto | None


@dataclass
class Case:
    op: str
    inputs: list[Input]
    attributes: dict[str, Any] = field(default_factory=dict)
    outputs: int = 1


class Draws:
    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)

    def one_of(self, *options: Any) -> Any:
        return options[self.rng.integers(len(options))]

    def chance(self, probability: float = 0.5) -> bool:
        return bool(self.rng.random() < probability)

    def floats(self, *shape: int) -> np.ndarray:
        return self.rng.standard_normal(shape).astype("float32")

    def scales(self, *shape: int) -> np.ndarray:
        return self.rng.uniform(0.005, 0.02, shape).astype("float32")

    def integers(self, low: int, high: int, *shape: int, dtype: str = "int32") -> np.ndarray:
        return self.rng.integers(low, high, shape).astype(dtype)

    def codes(self, dtype: str, *shape: int) -> np.ndarray:
        """Of seven bits, because the runtime's products of eight can saturate on some processors."""
        least = 64 if dtype == "uint8" else -64
        return self.integers(least, least + 128, *shape, dtype=dtype)

    def maybe(self, value: Input, probability: float = 0.5) -> Input:
        return value if self.chance(probability) else None

    def some(self, probability: float, **attributes: Any) -> dict[str, Any]:
        return {name: value for name, value in attributes.items() if self.chance(probability)}


def group_query_attention(draw: Draws) -> Case:
    key_heads, size = draw.one_of(1, 2), 16
    heads = key_heads * draw.one_of(1, 2, 3)
    past, length = draw.one_of((0, 4), (3, 1), (3, 2), (0, 1))
    batch = 1 if past and length > 1 else draw.one_of(1, 2)
    total = past + length
    last = np.full(batch, total - 1, "int32")
    if past and batch > 1:
        last[1] -= 1
    attributes = {"num_heads": heads, "kv_num_heads": key_heads}
    attributes |= draw.some(0.3, scale=0.4, softcap=1.5, smooth_softmax=1)
    attributes |= draw.one_of({}, {}, {"local_window_size": 2}, {"causal": 0})
    inputs: list[Input] = [draw.floats(batch, length, count * size) for count in (heads, key_heads, key_heads)]
    if draw.chance(0.3):
        inputs = [draw.floats(batch, length, (heads + 2 * key_heads) * size), None, None]
    elif past and draw.chance(0.3):  # a layer that only reads another's cache
        inputs[1:] = [draw.floats(batch, 0, key_heads * size)] * 2
        past = total
    capacity = draw.one_of(past, total + 2)
    has_past = past > 0 or draw.chance()
    inputs += [draw.floats(batch, key_heads, capacity, size) if has_past else None for _ in range(2)]
    inputs += [last, np.array(total, "int32")]
    if draw.chance():
        attributes |= {"do_rotary": 1, "rotary_interleaved": draw.one_of(0, 1)}
        positions = draw.maybe(draw.integers(0, 5, batch, length, dtype="int64"), 0.4)
        inputs += [draw.floats(9, size // 2), draw.floats(9, size // 2), positions]
    else:
        inputs += [None] * 3
    bias = draw.floats(draw.one_of(1, batch), draw.one_of(1, heads), length, total)
    inputs += [draw.maybe(bias, 0.3), draw.maybe(draw.floats(heads), 0.3)]
    return Case("GroupQueryAttention", inputs, attributes, 3)


def rotary_embedding(draw: Draws) -> Case:
    batch, heads, length, size = draw.one_of(1, 2), draw.one_of(1, 3), draw.one_of(1, 3), 8
    width = draw.one_of(size, 4)
    attributes = {"interleaved": draw.one_of(0, 1)}
    if width < size or draw.chance():
        attributes |= {"rotary_embedding_dim": width, "num_heads": heads}
    shape = draw.one_of((batch, length, heads * size), (batch, heads, length, size))
    positions = draw.integers(0, 4, *draw.one_of((1,), (batch, length)), dtype="int64")
    tables = [draw.floats(7, width // 2) for _ in range(2)]
    return Case("RotaryEmbedding", [draw.floats(*shape), positions, *tables], attributes)


def nibbles(draw: Draws, name: str, signed: bool, shape: list[int]) -> TensorProto:
    packed = draw.integers(0, 256, (int(np.prod(shape)) + 1) // 2, dtype="uint8").tobytes()
    return helper.make_tensor(name, TensorProto.INT4 if signed else TensorProto.UINT4, shape, packed, raw=True)


def gather_block_quantized(draw: Draws) -> Case:
    indices = draw.integers(-3, 3, *draw.one_of((4,), (2, 2)), dtype=draw.one_of("int32", "int64"))
    shape = draw.one_of([3, 48], [3, 3, 20])
    blocked, gathered, bits = len(shape) - 1, 0, 4
    in_bytes = draw.chance()
    if in_bytes:
        bits = draw.one_of(2, 4, 8)
    else:
        shape = draw.one_of(shape, [35, 3], [3, 17, 3])
        blocked, gathered = int(np.argmax(shape)), draw.one_of(0, 1, -1)
    blocks = [-(-size // 16) if axis == blocked else size for axis, size in enumerate(shape)]
    table: Input
    zero_points: Input
    if in_bytes:
        table = draw.integers(0, 256, *shape[:-1], shape[-1] * bits // 8, dtype="uint8")
        zero_points = draw.integers(0, 256, *blocks[:-1], -(-blocks[-1] * bits // 8), dtype="uint8")
    else:
        signed = draw.chance()
        table, zero_points = nibbles(draw, "table", signed, shape), nibbles(draw, "zeros", signed, blocks)
    scales = draw.floats(*blocks).astype(draw.one_of("float32", "float16"))
    attributes = {"bits": bits, "block_size": 16, "gather_axis": gathered, "quantize_axis": blocked}
    return Case("GatherBlockQuantized", [table, indices, scales, draw.maybe(zero_points)], attributes)


def dynamic_quantize_lstm(draw: Draws) -> Case:
    direction = draw.one_of("forward", "reverse", "bidirectional")
    ways = 2 if direction == "bidirectional" else 1
    steps, batch, features, hidden = 3, draw.one_of(1, 2), 5, 4
    dtype = draw.one_of("int8", "uint8")
    each = draw.one_of((ways,), (ways, 4 * hidden))
    zero_points = np.full(each, 128 if dtype == "uint8" else 0, dtype)
    lengths = np.full(batch, steps, "int32")
    optional = [
        draw.floats(ways, 8 * hidden),
        lengths,
        *draw.floats(2, ways, batch, hidden),
        draw.floats(ways, 3 * hidden),
    ]
    inputs: list[Input] = [draw.floats(steps, batch, features)]
    inputs += [draw.codes(dtype, ways, rows, 4 * hidden) for rows in (features, hidden)]
    inputs += [draw.maybe(value) for value in optional]
    inputs += [draw.scales(*each), zero_points, draw.scales(*each), zero_points]
    attributes = {"direction": direction, "hidden_size": hidden} | draw.some(0.3, clip=0.8, input_forget=1)
    return Case("DynamicQuantizeLSTM", inputs, attributes, 3)


def quantized_attention(draw: Draws) -> Case:
    batch, length, heads, size = 2, 3, 2, 4
    hidden, past, dtype = heads * size, draw.one_of(0, 2), draw.one_of("int8", "uint8")
    each = draw.one_of((), (3 * hidden,))
    total = past + length
    mask = np.ones((batch, total), "int32")
    mask[1, -1] = 0
    inputs: list[Input] = [draw.codes("uint8", batch, length, hidden), draw.codes(dtype, hidden, 3 * hidden)]
    inputs += [draw.floats(3 * hidden), draw.scales(), draw.scales(*each)]
    inputs += [draw.one_of(None, mask, mask.sum(1, dtype="int32")), draw.codes("uint8"), draw.codes(dtype, *each)]
    inputs += [draw.floats(2, batch, heads, past, size) if past else None]
    attributes = {"num_heads": heads} | draw.some(0.4, unidirectional=1, scale=0.3, mask_filter_value=-3.0)
    return Case("QAttention", inputs, attributes, 2 if past else 1)


def quantized_embedding(draw: Draws) -> Case:
    dtype, has_segments = draw.one_of("int8", "uint8"), draw.chance()
    ids, segments = draw.integers(0, 5, 2, 3), draw.integers(0, 2, 2, 3)
    tables = [draw.codes(dtype, *shape) for shape in ((5, 6), (4, 6), (2, 6), (6,), (6,))]
    mask = draw.maybe(np.array([[1, 1, 1], [1, 1, 0]], "int32"))
    inputs: list[Input] = [ids, segments, *tables, mask]
    inputs += [draw.scales() for _ in tables] + [draw.codes(dtype) for _ in tables]
    for position in () if has_segments else (1, 4, 10, 15):
        inputs[position] = None
    return Case("QEmbedLayerNormalization", inputs, draw.some(0.5, epsilon=0.01), 2)


def quantized_softmax(draw: Draws) -> Case:
    dtype = draw.one_of("int8", "uint8")
    zero_point = np.array(0 if dtype == "uint8" else -128, dtype)
    scale = np.array(draw.one_of(1 / 256, 0.0061, 0.002), "float32")
    inputs: list[Input] = [draw.codes(dtype, 2, 3, 4), draw.scales() * 3, draw.maybe(draw.codes(dtype))]
    attributes = {"opset": draw.one_of(11, 13), "axis": draw.one_of(0, 1, -1)}
    return Case("QLinearSoftmax", [*inputs, scale, zero_point], attributes)


KINDS: list[Callable[[Draws], Case]] = [
    group_query_attention,
    rotary_embedding,
    gather_block_quantized,
    dynamic_quantize_lstm,
    quantized_attention,
    quantized_embedding,
    quantized_softmax,
]
