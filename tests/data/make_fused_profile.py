"""Write a small model that ONNX Runtime fuses, its profile, and the nodes that each fused op really replaced.

The last come from the optimised model that the runtime saves, which opscope never sees.

usage: python make_fused_profile.py
"""

import json
import os
import tempfile
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

FOLDER = Path(__file__).with_name("fused_profile")
WIDTH = 8


def build() -> onnx.ModelProto:
    """Two layers of a normalisation, a dense layer and a GELU, written out as PyTorch's older exporter does."""
    nodes: list[onnx.NodeProto] = []
    weights: list[onnx.TensorProto] = []
    random = np.random.default_rng(0)

    def stored(value: object) -> str:
        weights.append(numpy_helper.from_array(np.asarray(value, np.float32), f"w{len(weights)}"))
        return str(weights[-1].name)

    def add(name: str, *inputs: str) -> str:
        op = name.rsplit("/", 1)[1].split("_")[0]
        axes = [helper.make_attribute("axes", [-1])] if op == "ReduceMean" else []
        nodes.append(helper.make_node(op, list(inputs), [f"{name}_output_0"], name))
        nodes[-1].attribute.extend(axes)
        return f"{name}_output_0"

    x = "x"
    for layer in range(2):
        at = f"/layer.{layer}/norm/"
        centred = add(at + "Sub", x, add(at + "ReduceMean", x))
        variance = add(at + "ReduceMean_1", add(at + "Pow", centred, stored(2)))
        x = add(at + "Div", centred, add(at + "Sqrt", add(at + "Add", variance, stored(1e-5))))
        x = add(at + "Add_1", add(at + "Mul", x, stored(random.random(WIDTH))), stored(random.random(WIDTH)))
        at = f"/layer.{layer}/dense/"
        x = add(at + "MatMul", x, stored(random.random((WIDTH, WIDTH))))
        x = add(at + "Add", stored(random.random(WIDTH)), x)
        at = f"/layer.{layer}/gelu/"
        gate = add(at + "Add", add(at + "Erf", add(at + "Div", x, stored(2**0.5))), stored(1))
        x = add(at + "Mul_1", add(at + "Mul", x, gate), stored(0.5))
    shape: list[str | int] = ["batch", "sequence", WIDTH]
    ends = [[helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)] for name in ("x", x)]
    graph = helper.make_graph(nodes, "layers", ends[0], ends[1], weights)
    return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 14)])


def replaced_nodes(original: onnx.ModelProto, optimised: onnx.ModelProto) -> list[tuple[str, list[int]]]:
    """For each op that took the place of others, the original nodes between its inputs and its result."""
    makers = {output: index for index, node in enumerate(original.graph.node) for output in node.output}
    fusions = []
    for fused in optimised.graph.node:
        inside: set[int] = set()
        waiting = [fused.output[0]]
        while waiting:
            value = waiting.pop()
            if value in makers and value not in fused.input and makers[value] not in inside:
                inside.add(makers[value])
                waiting.extend(original.graph.node[makers[value]].input)
        if len(inside) > 1:
            fusions.append((fused.op_type, sorted(inside)))
    return sorted(fusions, key=lambda fusion: fusion[1])


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    model = build()
    onnx.save(model, FOLDER / "layers.onnx")
    with tempfile.TemporaryDirectory() as scratch:
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
        options.optimized_model_filepath = f"{scratch}/optimised.onnx"
        options.profile_file_prefix = f"{scratch}/profile"
        options.enable_profiling = True
        options.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(model.SerializeToString(), options)
        for _ in range(3):
            session.run(None, {"x": np.ones((2, 64, WIDTH), np.float32)})
        (FOLDER / "profile.json").write_text(Path(session.end_profiling()).read_text())
        fusions = replaced_nodes(model, onnx.load(options.optimized_model_filepath))
    (FOLDER / "fusions.json").write_text(json.dumps(fusions) + "\n")


if __name__ == "__main__":
    main()
