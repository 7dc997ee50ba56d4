"""What `fix` writes must satisfy ONNX's checker and ONNX Runtime, and keep all that it did not repair."""

from pathlib import Path

import numpy as np
import pytest

onnx = pytest.importorskip("onnx")
onnxruntime = pytest.importorskip("onnxruntime")

REPAIRS = Path(__file__).parents[2] / "tests/data/repairs"
FLAGS = {
    "control": [],
    "functions": [],
    "weights": [],
    "stale": [],
    "operands": [],
    "interface": [],
    "pair": ["--unsafe"],
    "kernels": ["--target", "onnxruntime-cpu"],
}


def repair(cli, name, folder):
    output = folder / "fixed.onnx"
    cli("fix", REPAIRS / f"{name}.onnx", "--inputs", REPAIRS / f"{name}.inputs.npz", "-o", output, *FLAGS[name])
    return output


@pytest.mark.parametrize("name", FLAGS)
def test_the_runtime_gives_the_right_outputs(cli, tmp_path, name):
    output = repair(cli, name, tmp_path)
    onnx.checker.check_model(output, full_check=True)
    results = onnxruntime.InferenceSession(output).run(None, dict(np.load(REPAIRS / f"{name}.inputs.npz")))
    for result, wanted in zip(results, np.load(REPAIRS / f"{name}.outputs.npz").values(), strict=True):
        np.testing.assert_allclose(result, wanted, rtol=1e-3, atol=1e-5)


def test_names_and_metadata_survive(cli, tmp_path):
    model = onnx.load(repair(cli, "control", tmp_path))
    fill = next(node for node in model.graph.node if node.name == "fill")
    assert (model.doc_string, model.graph.doc_string) == ("doc of the model", "doc of the graph")
    assert model.metadata_props[0].value == "property of the model"
    assert (fill.doc_string, fill.metadata_props[0].value) == ("doc of a node", "property of a node")
    assert fill.attribute[0].doc_string == "doc of an attribute"
    assert fill.attribute[0].t.data_type == onnx.TensorProto.FLOAT


def test_functions_stay_functions(cli, tmp_path):
    model = onnx.load(repair(cli, "functions", tmp_path))
    called = {node.op_type for node in model.graph.node if node.domain == "local"}
    assert called
    assert called <= {function.name for function in model.functions}


def test_external_weights_stay_external(cli, tmp_path):
    model = onnx.load(repair(cli, "weights", tmp_path), load_external_data=False)
    assert {weight.data_location for weight in model.graph.initializer} == {onnx.TensorProto.EXTERNAL}
