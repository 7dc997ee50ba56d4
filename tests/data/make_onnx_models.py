"""Write small ONNX models for the reader's tests, with the types that ONNX Runtime's results really have.

usage: python make_onnx_models.py
"""

import json
import os
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper, parser

FOLDER = Path(__file__).with_name("onnx_models")
HEADER = '<ir_version: 10, opset_import: ["" : 18, "local" : 1]>\n'

SHAPES = """
shapes (float[2,4,9,9] x, float[6,4,3,3] w, float[5,2,3] steps, float[1,16,3] lw, float[1,16,4] lr) => (float[] y) {
    one = Constant <value_ints = [1]> ()
    zero = Constant <value_ints = [0]> ()
    rest = Constant <value_ints = [-1]> ()
    conv = Conv <strides = [2, 2], pads = [1, 1, 1, 1]> (x, w)
    pooled, where = MaxPool <kernel_shape = [2, 2], strides = [2, 2], ceil_mode = 1> (conv)
    grown = ConvTranspose <strides = [2, 2]> (pooled, w)
    sizes = Shape (grown)
    batch = Gather (sizes, zero)
    wanted = Concat <axis = 0> (batch, rest)
    flat = Reshape (grown, wanted)
    turned = Transpose (flat)
    square = MatMul (turned, flat)
    back = Slice (square, rest, one, one, rest)
    left, right = Split <num_outputs = 2> (back)
    largest, positions = TopK (left, one)
    column = Unsqueeze (positions, zero)
    wide = Cast <to = 11> (column)
    total = ReduceSum <keepdims = 0> (wide, one)
    is_big = Greater (total, total)
    outer = Einsum <equation = "ij,kj"> (flat, flat)
    states, last = LSTM <hidden_size = 4> (steps, lw, lr)
    y, mean = LayerNormalization (states, unit)
}
"""

CONTROL = """
control (float[3] x, bool flag, int64 count, float[4,3] rows) => (float[] chosen) {
    chosen = If (flag) <
        else_branch = other () => (float[] b) { b = Neg (looped) },
        then_branch = first () => (float[] a) { a = Add (x, looped) }>
    looped, trail = Loop (count, flag, x) <body = step (int64 i, bool go, h) => (again, next, seen) {
        again = Identity (go)
        next = Mul (h, x)
        seen = Cast <to = 11> (i)
    }>
    final, sums = Scan (x, rows) <num_scan_inputs = 1, body = add (sum, row) => (new, copy) {
        new = Add (sum, row)
        copy = Identity (new)
    }>
    as_int = local.Convert <target = 6> (x)
    as_double = local.Convert <target = 11> (rows)
}
<domain: "local", opset_import: ["" : 18]>
Convert <target> (value) => (converted) { converted = Cast <to: int = @target> (value) }
"""

PLAIN = "plain (float[2,32] x) => (float[2,32] y) { shifted = Add (x, bias)  bent = Atan (shifted)  y = Relu (bent) }"


def parse(text):
    model = parser.parse_model(HEADER + text)
    for output in model.graph.output:
        if not output.type.tensor_type.shape.dim:
            output.type.tensor_type.ClearField("shape")
    return model


def feeds(model):
    def ones(tensor):
        return np.ones([d.dim_value for d in tensor.shape.dim], onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type))

    return {value.name: ones(value.type.tensor_type) for value in model.graph.input}


def session(model, profile=False):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_profiling = profile
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def save_with_types(name, model):
    onnx.save(model, FOLDER / f"{name}.onnx")
    names = [output for node in model.graph.node for output in node.output]
    del model.graph.output[:]
    model.graph.output.extend(onnx.ValueInfoProto(name=result) for result in names)
    results = session(model).run(names, feeds(model))
    types = {
        key: f"{value.dtype}[{','.join(map(str, value.shape))}]" for key, value in zip(names, results, strict=True)
    }
    (FOLDER / f"{name}.json").write_text(json.dumps(types, indent=0) + "\n")


def main():
    shapes = parse(SHAPES)
    shapes.graph.initializer.append(numpy_helper.from_array(np.ones(4, "float32"), "unit"))
    save_with_types("shapes", shapes)
    save_with_types("control", parse(CONTROL))

    plain = parse(PLAIN)
    plain.graph.initializer.append(numpy_helper.from_array(np.arange(32, dtype="float32"), "bias"))
    add, atan, _ = plain.graph.node
    add.name, atan.name = "/encoder/layer.3/Add", 'say "hi"'
    add.doc_string = (
        "/env/site-packages/torch/nn/modules/linear.py(117): forward\nnet.py(12): forward\ntrain.py(3): main\n"
    )
    atan.metadata_props.add(key="pkg.torch.onnx.name_scopes", value="['', 'head', 'head.act', 'atan']")
    atan.metadata_props.add(
        key="pkg.torch.onnx.stack_trace",
        value='File "train.py", line 3, in main\n    net(x)\n  File "net.py", line 14, in forward\n    y = x.atan()\n',
    )
    profiled = session(plain, profile=True)
    for _ in range(3):
        profiled.run(None, feeds(plain))
    os.replace(profiled.end_profiling(), FOLDER / "plain.profile.json")
    (FOLDER / "plain.data").unlink(missing_ok=True)
    onnx.save(plain, FOLDER / "plain.onnx", save_as_external_data=True, location="plain.data", size_threshold=0)


if __name__ == "__main__":
    main()
