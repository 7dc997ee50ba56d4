"""Write small ONNX models that `fix` must repair, each with inputs and with the outputs that are right.

usage: python make_repairs.py

Those outputs are ONNX Runtime's. Where it refuses a model, or the model rounds wrongly, it runs a healthy twin.
"""

import os
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper, parser

FOLDER = Path(__file__).with_name("repairs")
HEADER = '<ir_version: 10, opset_import: ["" : 17, "local" : 1]>\n'
FUNCTION = '<domain: "local", opset_import: ["" : 17]>\n'

CONTROL = """
(float[3] x, bool flag, int64 count) => (float[3] y) <double[3] wide, double[3] looped> {
    [widen] wide = Cast <to = 11> (x)
    size = Shape (x)
    [fill] ones = ConstantOfShape <value = double[1] {1.5}> (size)
    looped = Loop (count, flag, ones) <body = step (int64 i, bool go, double[3] h) => (bool again, double[3] next)
        <double[1] rate = {0.1}> {
        again = Identity (go)
        scaled = Mul (h, rate)
        next = Add (scaled, wide)
    }>
    chosen = If (flag) <
        then_branch = first () => (double[3] a) { a = Mul (looped, wide) },
        else_branch = other () => (double[3] b) { b = Constant <value = double[3] {1, 2, 3}> () }>
    [narrow] y = Cast <to = 1> (chosen)
}"""

FUNCTIONS = f"""
(float[3] x) => (float[3] y, int64[3] whole) {{
    leaked = local.Third <kind = 11> (x)
    y = Cast <to = 1> (leaked)
    whole = local.Third <kind = 7> (x)
}}
{FUNCTION}Third <kind> (given) => (result) {{
    converted = Cast <to: int = @kind> (given)
    three = Constant <value_int = 3> ()
    divisor = CastLike (three, converted)
    result = Div (converted, divisor)
}}"""

INTERFACE = """
(float[3] x, double[3] scale) => (double[3] y, float[3] z) {
    wide = Cast <to = 11> (x)
    y = Mul (wide, scale)
    root = Exp (y)
    z = Cast <to = 1> (root)
}"""

WEIGHTS = """
(float[2,40] x) => (float[2,40] y) {
    kept = MatMul (x, narrow_weight)
    wide = Cast <to = 11> (kept)
    product = MatMul (wide, wide_weight)
    y = Cast <to = 1> (product)
}"""

CANCELLING = """
(float[3] x) => (float[3] y) <double far = {100000000}> {
    wide = Cast <to = 11> (x)
    [shift] shifted = Add (wide, far)
    [unshift] back = Sub (shifted, far)
    y = Cast <to = 1> (back)
}"""

PAIR = """
(float[2,3] x) => (float[3,2] y) {{
    square = Mul (x, x)
    {}
    y = Sqrt (back)
}}"""

HALF = """
(float16[3] x, int64[3] mask) => (float16[3] y) {} {{
    weights = Cast <to = {}> (mask)
    masked = Mul (x, weights)
    y = Softmax (masked)
}}"""

OPERANDS = (
    "(float[3] x) => (float[3] y) <{}[3] mean = {{0.1, 0.2, 0.3}}> {{ centred = Sub (mean, x) y = Mul (centred, x) }}"
)

KERNELS = "({0}[4] x) => ({0}[4] y) {{ positive = Relu (x) y = Max (positive, x) }}"

CUSTOM = """
(float[3] x) => (float[3] y) <float[3] narrow> {
    wide = Cast <to = 11> (x)
    root = Sqrt (wide)
    narrow = Cast <to = 1> (root)
    y = local.Unknown (narrow)
}"""


def model_of(text, weights=()):
    model = parser.parse_model(HEADER + "repairs " + text)
    model.graph.initializer.extend(numpy_helper.from_array(array, name) for name, array in dict(weights).items())
    return model


def annotate(model):
    """Adds what a reader drops, and a repair must keep."""
    model.doc_string = "doc of the model"
    helper.set_model_props(model, {"licence": "property of the model"})
    model.graph.doc_string = "doc of the graph"
    model.graph.value_info[1].doc_string = "doc of a value"
    fill = next(node for node in model.graph.node if node.name == "fill")
    fill.doc_string = "doc of a node"
    fill.attribute[0].doc_string = "doc of an attribute"
    fill.metadata_props.add(key="origin", value="property of a node")
    return model


def save(name, model, inputs, healthy=None, **options):
    session = onnxruntime.InferenceSession((healthy or model).SerializeToString())
    types = {each.name: each.type.tensor_type.elem_type for each in (healthy or model).graph.input}
    fed = {key: array.astype(helper.tensor_dtype_to_np_dtype(types[key])) for key, array in inputs.items()}
    np.savez(FOLDER / f"{name}.inputs.npz", **inputs)
    np.savez(FOLDER / f"{name}.outputs.npz", *session.run(None, fed))
    onnx.save(model, FOLDER / f"{name}.onnx", **options)


def main():
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    FOLDER.mkdir(exist_ok=True)
    random = np.random.default_rng(0)
    x = np.array([0.5, -1.25, 7.1], "f4")

    save("control", annotate(model_of(CONTROL)), {"x": x, "flag": np.array(True), "count": np.array(4)})
    save("functions", model_of(FUNCTIONS), {"x": x})
    save("interface", model_of(INTERFACE), {"x": x, "scale": np.array([0.1, 0.2, 0.3])})
    save("cancelling", model_of(CANCELLING), {"x": x})

    (FOLDER / "weights.data").unlink(missing_ok=True)
    weights = {"narrow_weight": random.normal(size=(40, 8)).astype("f4"), "wide_weight": random.normal(size=(8, 40))}
    inputs = {"x": random.normal(size=(2, 40)).astype("f4")}
    save("weights", model_of(WEIGHTS, weights), inputs, save_as_external_data=True, location="weights.data")

    pair = "half = Cast <to = 10> (square) turned = Transpose (half) back = Cast <to = 1> (turned)"
    inputs = {"x": np.array([[1, 2, 3], [100, 300, 500]], "f4")}
    save("pair", model_of(PAIR.format(pair)), inputs, model_of(PAIR.format("back = Transpose (square)")))

    inputs = {"x": x.astype("f2"), "mask": np.array([1, 1, 0])}
    stale = model_of(HALF.format("<float16[3] weights, float16[3] masked>", 1))
    save("stale", stale, inputs, model_of(HALF.format("", 10)))
    save("operands", model_of(OPERANDS.format("double")), {"x": x}, model_of(OPERANDS.format("float")))
    inputs = {"x": np.array([-32768, -1, 5, 32767], "i2")}
    save("kernels", model_of(KERNELS.format("int16")), inputs, model_of(KERNELS.format("int32")))
    onnx.save(model_of(CUSTOM), FOLDER / "custom.onnx")


if __name__ == "__main__":
    main()
