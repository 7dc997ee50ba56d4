"""Writes onnx_ops.npz: small ONNX models with seeded inputs, and the outputs that ONNX Runtime gives for them.

Each row of the table becomes the entries ROW/model, ROW/in/NAME and ROW/out/NUMBER. Needs onnx and onnxruntime.
"""

import io
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime as ort
from onnx import helper, numpy_helper
from runtime_op_cases import KINDS, Case, Draws, Input

rng = np.random.default_rng(0)


@dataclass
class Row:
    name: str
    model: onnx.ModelProto
    feed: dict[str, np.ndarray]


def f(*shape: int) -> np.ndarray:
    return rng.standard_normal(shape).astype("float32")


def p(*shape: int) -> np.ndarray:
    """Between 0.1 and 0.9."""
    return rng.uniform(0.1, 0.9, shape).astype("float32")


def r(low: int, high: int, *shape: int, dtype: str = "int64") -> np.ndarray:
    return rng.integers(low, high, shape).astype(dtype)


def u8(*shape: int) -> np.ndarray:
    return r(90, 150, *shape, dtype="uint8")


def i(values: Any, dtype: str = "int64") -> np.ndarray:
    return np.array(values, dtype)


def v(values: Any) -> np.ndarray:
    return np.array(values, "float32")


def op(name: str, *inputs: Input, opset: int = 21, outputs: int = 1, **attributes: Any) -> Row:
    """One node. No output type is declared, so inference is tested too."""
    domain, _, op_type = name.replace("ml.", "ai.onnx.ml.").replace("ms.", "com.microsoft.").rpartition(".")
    names = ["" if array is None else f"x{at}" for at, array in enumerate(inputs)]
    feed = {name: array for name, array in zip(names, inputs, strict=True) if isinstance(array, np.ndarray)}
    constants = [tensor for tensor in inputs if isinstance(tensor, onnx.TensorProto)]
    names = [
        given.name if isinstance(given, onnx.TensorProto) else name for name, given in zip(names, inputs, strict=True)
    ]
    declared = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(array.dtype), array.shape)
        for name, array in feed.items()
    ]
    results = [f"y{at}" for at in range(outputs)]
    node = helper.make_node(op_type, names, results, domain=domain, **attributes)
    body = helper.make_graph([node], "g", declared, [onnx.ValueInfoProto(name=result) for result in results], constants)
    versions = {"": opset} | {domain: {"": opset, "ai.onnx.ml": 3, "com.microsoft": 1}[domain]}
    imports = [helper.make_opsetid(*version) for version in versions.items()]
    return Row(f"{name}-{opset}", helper.make_model(body, opset_imports=imports, ir_version=10), feed)


def graph(name: str, text: str, opset: int = 21, **feed: np.ndarray) -> Row:
    header = f'<ir_version: 10, opset_import: ["" : {opset}, "local" : 1]>'
    return Row(name, onnx.parser.parse_model(header + text), feed)


def elementwise() -> list[Row]:
    anywhere = "Abs Neg Floor Ceil Round Exp Sin Cos Tan Atan Sinh Cosh Asinh Erf Sign Reciprocal Relu Tanh Sigmoid "
    anywhere += "Softplus Softsign Mish HardSwish LeakyRelu ThresholdedRelu Elu Celu Selu HardSigmoid Gelu Shrink"
    binary = "Add Sub Mul Div Max Min Sum Mean PRelu Equal Less LessOrEqual Greater GreaterOrEqual"
    odd = v([np.nan, np.inf, -np.inf, 1])
    return [
        *(op(name, f(7) * 2) for name in anywhere.split()),
        *(op(name, p(5)) for name in ["Sqrt", "Log", "Asin", "Acos", "Atanh"]),
        *(op(name, f(2, 3).round(), v([1, -1, 2])) for name in binary.split()),
        *(op(name, f(2, 4) > 0, f(4) > 0) for name in ["And", "Or", "Xor"]),
        *(op("Bitwise" + name, u8(4), u8(4)) for name in ["And", "Or", "Xor"]),
        op("Acosh", p(3) + 1),
        op("Not", f(4) > 0),
        op("BitwiseNot", u8(3)),
        op("BitShift", u8(3), i([1, 2, 3], "uint8"), direction="LEFT"),
        op("Div", i([-7, 7]), i([2, -2])),
        op("Mod", i([-7, 7]), i([2, -2])),
        op("Mod", f(4) * 4, f(4), fmod=1),
        op("Pow", p(4), f(4)),
        op("Pow", f(4), i([3])),
        op("Pow", i([2, 3]), v([3, 2])),
        op("Clip", f(6), None, v(0.5)),
        op("Clip", f(6), min=-0.5, max=0.5, opset=7),
        op("Where", f(2, 1) > 0, f(3), f(2, 3)),
        op("IsNaN", odd),
        op("IsInf", odd, detect_negative=0),
        op("Cast", f(5) * 9, to=onnx.TensorProto.INT32),
        op("CastLike", f(5), i([1], "float16")),
        op("Gelu", f(5), approximate="tanh"),
    ]


def layout() -> list[Row]:
    return [
        op("Identity", f(2)),
        op("Dropout", f(3), outputs=2),
        op("Shape", f(2, 3, 1), start=-2),
        op("Size", f(2, 3)),
        op("Reshape", f(2, 3, 2), i([0, -1])),
        op("Flatten", f(2, 3, 2), axis=3),
        op("Squeeze", f(1, 3, 1)),
        op("Unsqueeze", f(3), axes=[0, -1], opset=11),
        op("Transpose", f(2, 3, 2)),
        op("Slice", f(4, 5), i([-9, 3]), i([-20, -(2**63)]), i([0, 1]), i([-1, -2])),
        op("Slice", f(4, 5), starts=[1], ends=[99], axes=[1], opset=9),
        op("Split", f(2, 7), outputs=3, axis=1, num_outputs=3),
        op("Split", f(5), outputs=2, split=[1, 4], opset=11),
        op("Concat", f(2, 1), f(2, 0), f(2, 3), axis=-1),
        op("Expand", f(3, 1), i([2, 1, 2])),
        op("Tile", f(2, 2), i([2, 3])),
        op("DepthToSpace", f(1, 8, 1, 2), blocksize=2, mode="CRD"),
        op("SpaceToDepth", f(1, 2, 2, 4), blocksize=2),
        op("Trilu", f(3, 4), i(1), upper=0),
        *(op("Pad", f(3, 4), i([2, -1, 1, 2]), mode=mode) for mode in ["constant", "reflect", "edge", "wrap"]),
        op("Pad", f(2, 2), pads=[1, 0, 0, 1], value=3.0, opset=9),
        op("CenterCropPad", f(5, 2), i([2, 5])),
        op("ConstantOfShape", i([2, 1]), value=numpy_helper.from_array(i([7]))),
        op("Constant", value_floats=[1.0, 2.5]),
        op("Range", v(5), v(0), v(-1.5)),
        op("EyeLike", f(3, 4), k=1),
        op("OneHot", i([0, -1, 9]), i(3), v([2, 5]), axis=0),
        op("Gather", f(3, 4), i([[0, -1]]), axis=1),
        op("GatherElements", f(3, 4), r(-3, 3, 2, 2)),
        op("GatherND", f(2, 3, 2), r(0, 3, 2, 2, 1), batch_dims=1),
        op("ScatterElements", f(3, 4), r(0, 4, 2, 3), f(2, 3), axis=1, reduction="add"),
        op("ScatterND", f(3, 2), i([[2], [0], [2]]), f(3, 2), reduction="max"),
        op("ReverseSequence", f(4, 2, 2), i([3, 2])),
        op("Compress", f(3, 2), i([0, 1, 1], "bool"), axis=0),
        op("NonZero", r(0, 2, 2, 3)),
        op("TopK", f(3, 5), i([2]), outputs=2, largest=0),
        op("TopK", f(4, 2), outputs=2, k=3, axis=0, opset=9),
        op("Unique", r(0, 4, 9), outputs=4, sorted=0),
        op("Unique", r(0, 2, 2, 7), outputs=4, axis=1),
    ]


def reductions() -> list[Row]:
    kinds = ["Sum", "Prod", "Max", "Min", "L1", "L2", "SumSquare", "LogSum", "LogSumExp", "Mean"]
    return [
        *(op("Reduce" + kind, p(2, 3, 2), i([0, -1]), keepdims=0) for kind in kinds),
        op("ReduceMean", r(0, 9, 2, 3, dtype="int32"), axes=[1], opset=11),
        op("ReduceSum", f(2, 2), noop_with_empty_axes=1),
        op("ArgMax", r(0, 2, 3, 4, dtype="float32"), axis=1, select_last_index=1),
        op("ArgMin", f(3, 4), keepdims=0),
        op("CumSum", f(2, 4), i(1), exclusive=1, reverse=1),
        *(op(name, f(2, 3, 2), axis=1, opset=n) for name in ["Softmax", "LogSoftmax", "Hardmax"] for n in [11, 13]),
        op("SoftmaxCrossEntropyLoss", f(4, 3), i([0, 2, 1, 1]), p(3), outputs=2, ignore_index=2),
        op("NegativeLogLikelihoodLoss", f(2, 3, 2), r(0, 3, 2, 2), reduction="none"),
        op("BatchNormalization", f(2, 3, 2), f(3), f(3), f(3), p(3)),
        op("InstanceNormalization", f(2, 2, 4), f(2), f(2)),
        op("GroupNormalization", f(1, 4, 3), f(4), f(4), num_groups=2),
        op("LayerNormalization", f(2, 2, 3), f(2, 3), f(2, 3), outputs=3, axis=1),
        op("RMSNormalization", f(2, 4), f(4), opset=23),
        op("LpNormalization", f(2, 3), p=1),
        op("MeanVarianceNormalization", f(2, 2, 2, 2)),
        op("LRN", f(1, 5, 2, 1), size=3, alpha=0.5),
    ]


def layers() -> list[Row]:
    def recurrent(name: str, gates: int, *more: Input, **attributes: Any) -> Row:
        weights = f(2, 2 * gates, 3), f(2, 2 * gates, 2), f(2, 4 * gates)
        given = f(4, 2, 3), *weights, i([4, 2], "int32"), f(2, 2, 2), *more
        return op(name, *given, outputs=3 if more else 2, hidden_size=2, direction="bidirectional", **attributes)

    return [
        op("MatMul", f(2, 1, 2, 3), f(2, 3, 2)),
        op("Gemm", f(3, 2), f(4, 3), f(4), transA=1, transB=1, alpha=0.5, beta=2.0),
        op("Det", f(2, 3, 3)),
        op("Einsum", f(2, 3, 2), f(2, 2), f(3), equation="...ij,jk,i->k..."),
        op("Einsum", f(3, 3, 2), equation="iij"),
        op("Conv", f(2, 4, 5, 4), f(2, 2, 3, 2), f(2), group=2, pads=[1, 0, 2, 1], dilations=[1, 2]),
        op("Conv", f(1, 3, 5, 6), f(3, 1, 3, 3), group=3, strides=[2, 2], auto_pad="SAME_LOWER"),
        op("Conv", f(2, 2, 4, 11), f(4, 1, 3, 3), f(4), group=2, pads=[1, 2, 0, 1], dilations=[1, 2]),
        op("ConvTranspose", f(1, 2, 3), f(2, 2, 3), f(4), group=2, strides=[2], pads=[1, 0], output_padding=[1]),
        op("ConvTranspose", f(1, 1, 3), f(1, 1, 3), strides=[2], auto_pad="SAME_LOWER"),
        op("MaxPool", f(1, 2, 4, 5), outputs=2, kernel_shape=[2, 2], strides=[2, 2], ceil_mode=1, storage_order=1),
        op("MaxPool", f(1, 2, 5, 7), kernel_shape=[3, 3], strides=[2, 2], pads=[1, 1, 1, 1]),
        op("AveragePool", f(1, 2, 5), kernel_shape=[3], pads=[1, 1], count_include_pad=1),
        op("LpPool", f(1, 1, 5), kernel_shape=[2], p=3),
        *(op(f"Global{kind}Pool", f(1, 2, 2, 3)) for kind in ["Average", "Max", "Lp"]),
        op("MaxUnpool", f(1, 1, 2), i([[[1, 2]]]), kernel_shape=[2], strides=[2]),
        op("Col2Im", f(1, 4, 4), i([3, 3]), i([2, 2])),
        recurrent("RNN", 1, activations=["Relu", "Tanh"]),
        recurrent("GRU", 3),
        recurrent("GRU", 3, linear_before_reset=1),
        recurrent("LSTM", 4, f(2, 2, 2), f(2, 6)),
        recurrent("LSTM", 4, f(2, 2, 2), clip=0.7, input_forget=1),
        op("Attention", f(1, 2, 8), f(1, 3, 4), f(1, 3, 4), f(2, 3), q_num_heads=4, kv_num_heads=2, opset=23),
        op("Attention", f(1, 2, 3, 2), f(1, 2, 3, 2), f(1, 2, 3, 2), is_causal=1, softcap=2.0, opset=23),
        op("RotaryEmbedding", f(1, 2, 2, 4), f(5, 2), f(5, 2), i([[3, 1]]), interleaved=1, opset=23),
        op("TensorScatter", f(2, 4, 2), f(2, 2, 2), i([3, 1]), mode="circular", opset=24),
    ]


def images_and_signals() -> list[Row]:
    def resize(size: list[int], transform: str, **attributes: Any) -> Row:
        given = f(1, 1, 4, 5), v([0, 0, 0.2, -0.2, 1, 1, 0.9, 0.7]), None, i([1, 1, *size])
        return op("Resize", *given, coordinate_transformation_mode=transform, **attributes)

    return [
        resize([7, 3], "half_pixel", nearest_mode="round_prefer_ceil"),
        resize([1, 7], "pytorch_half_pixel", mode="linear"),
        resize([6, 3], "align_corners", mode="cubic", exclude_outside=1),
        resize([2, 3], "half_pixel", mode="linear", antialias=1),
        resize([3, 4], "tf_crop_and_resize", mode="linear", extrapolation_value=9.0),
        op("Resize", f(1, 1, 5, 3), v([1, 1, 0.6, 1.7]), opset=10),
        op("Upsample", f(1, 1, 2, 2), scales=[1.0, 1.0, 2.0, 1.5], mode="linear", opset=7),
        op("GridSample", f(1, 2, 3, 3), f(1, 2, 3, 2), mode="bilinear", padding_mode="reflection", opset=16),
        op("GridSample", f(1, 1, 3, 4), f(1, 2, 3, 2), mode="cubic", align_corners=1),
        op("DeformConv", f(2, 4, 3, 2), f(2, 2, 2, 1), f(2, 8, 2, 2), f(2), p(2, 4, 2, 2), group=2, offset_group=2),
        op("AffineGrid", f(1, 2, 3), i([1, 1, 2, 3])),
        op("RoiAlign", f(2, 2, 4, 4), v([[0, 1, 3, 3.5], [1, 0, 9, 2]]), i([1, 0]), output_height=2, output_width=2),
        op("NonMaxSuppression", p(1, 8, 4), p(1, 2, 8), i([4]), v([0.1]), v([0.2])),
        op("DFT", f(1, 6, 2), inverse=1),
        op("STFT", f(1, 12, 1), i(3), p(5)),
        *(op(name + "Window", i(5), periodic=0) for name in ["Hann", "Hamming", "Blackman"]),
        op("MelWeightMatrix", i(3), i(16), i(8000), v(100), v(4000)),
    ]


def quantized() -> list[Row]:
    def q(*shape: int) -> list[np.ndarray]:
        return [u8(*shape), v(p() / 9), u8()]

    result = [v(0.21), u8()]
    return [
        op("QuantizeLinear", f(2, 3) * 50, p(3), r(-9, 9, 3, dtype="int8")),
        op("DequantizeLinear", u8(2, 5), p(2, 3), u8(2, 3), block_size=2),
        op("DynamicQuantizeLinear", f(6), outputs=3),
        op("MatMulInteger", u8(2, 3), u8(3, 2), u8(), u8(2)),
        op("ConvInteger", u8(1, 1, 3, 3), u8(2, 1, 2, 2), u8(), u8(), pads=[1, 1, 0, 0]),
        op("QLinearMatMul", *q(2, 3), *q(3, 2), *result),
        op("QLinearConv", *q(1, 1, 3, 3), u8(2, 1, 2, 2), p(2) / 9, u8().repeat(2), *result, i([99, -9], "int32")),
        *(op("ms.QLinear" + name, *q(2, 3), *q(3), *result) for name in ["Add", "Mul"]),
        *(op("ms.QLinear" + name, *q(1, 2, 2, 2), *result) for name in ["Sigmoid", "LeakyRelu", "GlobalAveragePool"]),
        op("ms.QLinearAveragePool", *q(1, 1, 3, 3), *result, kernel_shape=[2, 2]),
        op("ms.QLinearConcat", *result, *q(2), *q(3), axis=0),
        op("ms.QGemm", *q(2, 3), *q(2, 3), i([40, -40], "int32"), *result, transB=1),
        op("ms.MatMulNBits", f(1, 40), u8(2, 3, 8), p(6), u8(4), K=40, N=2, bits=4, block_size=16),
        op("ms.MatMulNBits", f(1, 16), u8(2, 1, 8), p(2), K=16, N=2, bits=4, block_size=16),
        op("ms.DynamicQuantizeMatMul", f(2, 3), *q(3, 2), f(2)),
        op("ms.MatMulIntegerToFloat", u8(2, 3), u8(3, 2), p(1), p(2), u8(1), u8(2), f(2)),
    ]


def fused() -> list[Row]:
    tokens, mask = r(0, 2, 2, 3, dtype="int32"), i([[1, 1, 1], [1, 1, 0]], "int32")
    return [
        *(op("ms." + name, f(4)) for name in ["Gelu", "QuickGelu"]),
        *(op("ms." + name, f(2, 3), f(3)) for name in ["BiasGelu", "FastGelu"]),
        op("ms.FusedConv", f(1, 1, 3, 3), f(2, 1, 2, 2), f(2), activation="LeakyRelu", activation_params=[0.2]),
        op("ms.FusedGemm", f(2, 3), f(3, 2), f(2), activation="Relu"),
        op("ms.FusedMatMul", f(2, 3, 2), f(2, 3, 2), transA=1, alpha=0.5),
        op("ms.SkipLayerNormalization", f(1, 2, 4), f(1, 2, 4), f(4), f(4), f(4)),
        op("ms.SkipSimplifiedLayerNormalization", f(1, 2, 4), f(1, 2, 4), f(4)),
        op("ms.EmbedLayerNormalization", tokens, tokens, f(2, 4), f(3, 4), f(2, 4), f(4), f(4), mask, outputs=2),
        op("ms.Attention", f(2, 3, 4), f(4, 12), f(12), i([3, 2], "int32"), num_heads=2),
        op(
            "ms.Attention",
            f(2, 2, 4),
            f(4, 12),
            f(12),
            mask,
            f(2, 2, 2, 1, 2),
            outputs=2,
            num_heads=2,
            unidirectional=1,
        ),
        op("ms.MultiHeadAttention", f(2, 2, 4), f(2, 3, 4), f(2, 3, 4), f(12), mask, num_heads=2),
        op("ms.CDist", f(2, 3), f(4, 3), metric="euclidean"),
    ]


def row_of(case: Case) -> Row:
    inputs = [np.asarray(given) if isinstance(given, np.generic) else given for given in case.inputs]
    row = op("ms." + case.op, *inputs, outputs=case.outputs)
    row.model.graph.node[0].attribute.extend(helper.make_attribute(*pair) for pair in case.attributes.items())
    return row


def batches() -> list[Row]:
    text = """g (float[3, 4, 5] x, float[6, 2, 3] w) => (float[?, ?, ?] y, float[?, ?, ?] back) {
        y = Conv<group = 2>(x, w) back = ConvTranspose<group = 2, strides = [2]>(y, w) }"""
    return [graph("grouped convolutions", text, x=f(3, 4, 5), w=f(6, 2, 3))]


def drawn() -> list[Row]:
    return [row_of(kind(Draws(seed))) for kind in KINDS for seed in range(16 if kind is KINDS[0] else 6)]


def classical() -> list[Row]:
    def some(count: int) -> list[float]:
        return f(count).tolist()

    def stumps(name: str, prefix: str, targets: list[int], weights: list[float], **attributes: Any) -> Row:
        x = f(6, 2)
        x[0] = np.nan
        nodes = {"treeids": [0, 0, 0, 1, 1, 1], "nodeids": [0, 1, 2] * 2, "featureids": [0, 0, 0, 1, 0, 0]}
        nodes |= {"truenodeids": [1, 0, 0] * 2, "falsenodeids": [2, 0, 0] * 2, "values": some(6)}
        nodes |= {"modes": ["BRANCH_LEQ", "LEAF", "LEAF", "BRANCH_GT", "LEAF", "LEAF"]}
        nodes |= {"missing_value_tracks_true": [1, 0, 0, 0, 0, 0]}
        votes = {"treeids": [0, 0, 1, 1], "nodeids": [1, 2, 1, 2], "ids": targets, "weights": weights}
        attributes |= {f"nodes_{key}": column for key, column in nodes.items()}
        return op(name, x, **attributes, **{f"{prefix}_{key}": column for key, column in votes.items()})

    def svc(classes: int, **attributes: Any) -> Row:
        attributes |= {"vectors_per_class": [2] * classes, "support_vectors": some(4 * classes)}
        attributes |= {"coefficients": some(2 * classes * (classes - 1)), "rho": some(classes * (classes - 1) // 2)}
        labels = [4, 6, 9][:classes]
        return op(
            "ml.SVMClassifier", f(5, 2), outputs=2, classlabels_ints=labels, kernel_params=[0.5, 1.0, 2.0], **attributes
        )

    def forest(labels: list[int], targets: list[int], weights: list[float], **attributes: Any) -> Row:
        return stumps(
            "ml.TreeEnsembleClassifier", "class", targets, weights, outputs=2, classlabels_int64s=labels, **attributes
        )

    linear = {"coefficients": some(6), "intercepts": some(3)}
    return [
        stumps("ml.TreeEnsembleRegressor", "target", [0, 1, 0, 0], some(4), n_targets=2, aggregate_function="MAX"),
        stumps(
            "ml.TreeEnsembleRegressor",
            "target",
            [0] * 4,
            some(4),
            n_targets=1,
            aggregate_function="AVERAGE",
            base_values=[1.0],
        ),
        forest([3, 5, 8], [0, 1, 2, 1], some(4), post_transform="SOFTMAX", base_values=some(3)),
        forest([3, 5], [0] * 4, [0.1, 0.5, 0.0, 0.3]),
        forest([3, 5], [0] * 4, [-1.0, 0.5, 0.7, -0.9], post_transform="LOGISTIC", base_values=[0.1]),
        op("ml.LinearRegressor", f(2, 2), targets=3, **linear),
        op("ml.LinearClassifier", f(4, 2), outputs=2, classlabels_ints=[2, 4, 8], post_transform="LOGISTIC", **linear),
        op(
            "ml.SVMRegressor",
            f(3, 2),
            n_supports=2,
            support_vectors=some(4),
            coefficients=some(2),
            rho=[0.3],
            kernel_type="SIGMOID",
            kernel_params=[0.5, 0.1, 0.0],
        ),
        svc(2, kernel_type="POLY"),
        svc(3, kernel_type="RBF", prob_a=some(3), prob_b=some(3)),
        op("ml.Scaler", f(2, 3), offset=some(3), scale=some(3)),
        *(op("ml.Normalizer", f(2, 3), norm=norm) for norm in ["MAX", "L1", "L2"]),
        op("ml.Imputer", v([[1, np.nan], [np.nan, 2]]), replaced_value_float=np.nan, imputed_value_floats=some(2)),
        op("ml.Binarizer", f(2, 3), threshold=0.2),
        op("ml.OneHotEncoder", i([[1], [7], [4]]), cats_int64s=[4, 1]),
        op("ml.LabelEncoder", i([9, 0, 2, 5, 11]), keys_int64s=[9, 2], values_floats=some(2), default_float=4.0),
        op("ml.ArrayFeatureExtractor", f(4), i([3, 1])),
        op("ml.FeatureVectorizer", f(2, 1), f(2, 3), inputdimensions=[2, 2]),
    ]


def control() -> list[Row]:
    loop = """g (int64 n, float[2] x) => (float[2] last, float[?, 2] all) { last, all = Loop (n, "", x) <body =
        b (int64 at, bool on, float[2] a) => (bool more, float[2] next, float[2] kept) <float limit = {9}> {
            next = Add(a, x) kept = Neg(a) total = ReduceL1<keepdims = 0>(next) more = Less(total, limit) }> }"""
    branch = """g (bool c, float[2] x, int64 far) => (float[?] y) { y = If (c) <
        then_branch = t () => (float[?] a) { a = Concat<axis = 0>(x, x) },
        else_branch = e () => (float[?] b) <int64[1] axes = {0}> { k = Unsqueeze(far, axes) b = Gather(x, k) }> }"""
    scan = """g (float[2] s, float[2, 3] x) => (float[2] last, float[2, 3] all) { last, all = Scan (s, x) <
        num_scan_inputs = 1, scan_input_axes = [1], scan_input_directions = [1], scan_output_axes = [-1],
        body = b (float[2] a, float[2] row) => (float[2] next, float[2] kept) {
            next = Add(a, row) kept = Abs(next) }> }"""
    function = """g (float[3] x, float k) => (float[3] y) {
            a = local.Leak<slope = 0.5>(x) y = local.Leak<slope = 0.1>(a, k) }
        <domain: "local", opset_import: ["" : 21]>
        Leak <slope> (x, least) => (y) { a = LeakyRelu<alpha: float = @slope>(x) y = Clip(a, least) }"""
    sequences = """g (float[2, 5] x) => (float[?, ?, ?] y, int64 n) <int64 two = {2}, int64 zero = {0}> {
        pieces = SplitToSequence<axis = 1>(x, two) n = SequenceLength(pieces) a = SequenceAt(pieces, zero) b = Neg(a)
        s = SequenceConstruct(a, a) t = SequenceInsert(s, b, two) u = SequenceErase(t, zero)
        y = ConcatFromSequence<axis = 1, new_axis = 1>(u) }"""
    return [
        *(graph(f"Loop of {trips}", loop, n=i(trips), x=v([1, -2])) for trips in [0, 2, 50]),
        graph("If, with a bad index in the other branch", branch, c=i(True, "bool"), x=f(2), far=i(99)),
        graph("If, false", branch, c=i(False, "bool"), x=f(2), far=i(1)),
        graph("Scan", scan, s=f(2), x=f(2, 3)),
        graph("function", function, x=v([-4, -1, 2]), k=v(-0.1)),
        graph("sequences", sequences, x=f(2, 5)),
    ]


def main() -> None:
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 3
    options.intra_op_num_threads = 1  # with more, DynamicQuantizeLSTM quantises each part of a batch by itself
    families = [elementwise, layout, reductions, layers, images_and_signals, quantized, fused, classical, control]
    families += [batches, drawn]
    arrays: dict[str, np.ndarray] = {}
    for row in (row for family in families for row in family()):
        while f"{row.name}/model" in arrays:
            row.name += "+"
        model = row.model.SerializeToString()
        results = ort.InferenceSession(model, options).run(None, row.feed)
        arrays[f"{row.name}/model"] = np.frombuffer(model, "uint8")
        arrays |= {f"{row.name}/in/{name}": array for name, array in row.feed.items()}
        arrays |= {f"{row.name}/out/{at}": array for at, array in enumerate(results)}
    with zipfile.ZipFile(Path(__file__).with_name("onnx_ops.npz"), "w") as archive:
        for name, array in arrays.items():
            np.save(buffer := io.BytesIO(), array)
            archive.writestr(zipfile.ZipInfo(name + ".npy"), buffer.getvalue(), zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    main()
