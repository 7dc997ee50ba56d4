"""Writes the small models of placements/, each of which turns on one step of how ONNX Runtime places nodes.

Needs onnx. To record what the real runtime does with them, remove the JSON files there, and with each provider run:

    python tests/bench/placement.py build/opscope PROVIDER tests/data/placements
"""

import sys
from pathlib import Path

import onnx
import onnx.parser

sys.path.append(str(Path(__file__).parents[1] / "bench"))

from placement import save_named

RECURRENT = "(float[5,2,3] x, float[1,{0},3] w, float[1,{0},4] r) => (float[{1}] y) {{ y = {2} (x, w, r) }}"
BRANCHES = """<then_branch = yes () => (float[4] a) { a = Relu(x) },
               else_branch = no () => (float[4] b) { b = Asinh(x) }>"""
# The opset, and the graph.
MODELS = {
    "all_on_device": (17, "(float[4] x) => (float[4] y) { a = Relu(x) y = Tanh(a) }"),
    "missing_op": (17, "(float[4,4] x) => (float y) { a = Relu(x) d = Det(a) y = Tanh(d) }"),
    "missing_type": (17, "(int64[4,4] x) => (int64[4,4] y) { y = MatMul(x, x) }"),
    "missing_opset": (22, "(float[1,1,4,4] x) => (float[1,1,3,3] y) { y = MaxPool<kernel_shape=[2,2]>(x) }"),
    "opset_too_new": (29, "(float[4] x) => (float[4] y) { y = Tanh(x) }"),
    "opset_too_old": (6, "(bool[4] x) => (bool[4] y) { y = Not(x) }"),
    "no_kernel": (17, "(double[4] x) => (double[4] y) { y = Acos(x) }"),
    "only_cuda_has_it": (17, "(double[1,1,4] x, double[1,1,2] w) => (double[1,1,3] y) { y = Conv(x, w) }"),
    "float16_between_casts": (17, "(float16[4] x) => (float16[4] y) { y = Acosh(x) }"),
    "function_on_device": (18, "(float[4] x) => (float[4] y) { y = Mish(x) }"),
    "function_saves_it": (18, "(int64[4] x) => (int64[4] y) { y = Relu(x) }"),
    "function_is_newer": (17, "(int64[4] x) => (int64[4] y) { y = Relu(x) }"),
    "function_is_outdated": (19, "(int64[4] x) => (int64[4] y) { y = Relu(x) }"),
    "function_lacks_step": (22, "(double[4] x) => (double[4] y) { y = HardSwish(x) }"),
    "folded": (17, "(float[2] x) => (float[2] y) <float[2] w = {1, 2}> { a = Asinh(w) y = Add(x, a) }"),
    "overridable": (17, "(float[2] x, float[2] w = {1, 2}) => (float[2] y) { a = Asinh(w) y = Add(x, a) }"),
    "static_shape": (
        17,
        "(float[3,3] x) => (float[3,3] y) { s = Shape(x) c = ConstantOfShape(s) a = Hardmax(c) y = Add(x, a) }",
    ),
    "open_shape": (
        17,
        """(float[n,m] x) => (float[n,m] y)
           { s = Shape(x) c = ConstantOfShape(s) a = Relu(c) b = Add(x, a) y = Hardmax(b) }""",
    ),
    "only_its_shape": (17, "(float[4] x) => (float[4] y) { a = Asinh(x) s = Shape(a) y = Reshape(x, s) }"),
    "settled_branch": (17, f"(float[4] x) => (float[4] y) <bool c = {{1}}> {{ y = If {BRANCHES} (c) }}"),
    "open_branch": (17, f"(float[4] x, bool c) => (float[4] y) {{ y = If {BRANCHES} (c) }}"),
    "removed": (17, "(float[4] x) => (float[4] y) { a = Relu(x) b = Dropout(a) c = Identity(b) y = Tanh(c) }"),
    "sequence": (17, "(seq(float[4]) x) => (seq(float[4]) y) { y = Identity(x) }"),
    "shape_arithmetic": (
        17,
        """(float[n,4] x) => (float[m] y) <int64[1] first = {0}, int64[1] four = {4}>
           { a = Relu(x) s = Shape(a) n = Gather(s, first) m = Mul(n, four) y = Reshape(a, m) }""",
    ),
    "heavy_after_shape": (
        17,
        """(float[n,256,256] x) => (float[n,256,256] y) <int64 first = {0}>
           { s = Shape(x) n = Gather(s, first) f = Cast<to=1>(n) a = Mul(x, f) y = MatMul(a, a) }""",
    ),
    "follows_fallback": (
        17,
        """(float[n,256,256] x) => (float[n,256,256] y) <int64 first = {0}>
           { a = Relu(x) s = Shape(x) n = Gather(s, first) f = Cast<to=1>(n) m = Mean(a, f) y = MatMul(m, m) }""",
    ),
    "dynamic_quantisation": (
        17,
        """(float[4,4] x, int8[4,4] w) => (float[4,4] y)
           { a = Relu(x) q, s, z = DynamicQuantizeLinear(a) p = MatMulInteger(q, w, z) y = Cast<to=1>(p) }""",
    ),
    "gru_default": (17, RECURRENT.format(12, "5,1,2,4", "GRU<hidden_size=4>")),
    "gru_as_in_pytorch": (17, RECURRENT.format(12, "5,1,2,4", "GRU<hidden_size=4, linear_before_reset=1>")),
    "lstm_clipped": (17, RECURRENT.format(16, "5,1,2,4", "LSTM<hidden_size=4, clip=1.0>")),
    "rnn_with_relu": (17, RECURRENT.format(4, "5,1,2,4", 'RNN<hidden_size=4, activations=["Relu"]>')),
    "lstm_batch_first": (17, RECURRENT.format(16, "5,2,1,4", "LSTM<hidden_size=4, layout=1>")),
    "uneven_pads": (17, "(float[1,1,4] x, float[1,1,3] w) => (float[1,1,5] y) { y = ConvTranspose<pads=[0,1]>(x, w) }"),
    "last_index": (17, "(float[4] x) => (int64[1] y) { y = ArgMax<select_last_index=1>(x) }"),
    "masked_attention": (
        17,
        """(float[1,2,8] x, float[8,24] w, float[24] b, int32[1] m) => (float[1,2,8] y)
           { y = com.microsoft.Attention<num_heads=2>(x, w, b, m) }""",
    ),
    "foreign_op": (17, "(float[4] x) => (float[4] y) { y = org.example.Warp(x) }"),
}


def main() -> None:
    folder = Path(__file__).with_name("placements")
    folder.mkdir(exist_ok=True)
    for name, (opset, graph) in MODELS.items():
        domains = "".join(f', "{domain}": 1' for domain in ("com.microsoft", "org.example") if domain in graph)
        model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": {opset}{domains}]> {name} {graph}')
        save_named(model, folder / f"{name}.onnx")


if __name__ == "__main__":
    main()
