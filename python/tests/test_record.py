"""Each model has one node that does nearly all the arithmetic, and the runtime's profile must single it out."""

import json
import time

import numpy as np
import opscope
import pytest

SIDE = 384


def hottest(recording):
    return max(recording.data["nodes"], key=lambda node: node["own_seconds"])


def matrix(seed):
    return np.random.default_rng(seed).normal(size=(SIDE, SIDE)).astype("float32") / SIDE


@pytest.fixture
def ort():
    return pytest.importorskip("onnxruntime")


@pytest.fixture
def dense_onnx(tmp_path):
    onnx = pytest.importorskip("onnx")
    make = onnx.helper
    nodes = [
        make.make_node("Neg", ["x"], ["negated"], "negate"),
        make.make_node("Gemm", ["negated", "W"], ["product"], "multiply"),
        make.make_node("Relu", ["product"], ["y"], "rectify"),
    ]
    x, y = (make.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [SIDE, SIDE]) for name in "xy")
    graph = make.make_graph(nodes, "dense", [x], [y], [onnx.numpy_helper.from_array(matrix(1), "W")])
    path = tmp_path / "dense.onnx"
    onnx.save(make.make_model(graph, opset_imports=[make.make_opsetid("", 17)], ir_version=9), path)
    return path


def test_a_session_is_recorded_with_its_fusions_and_without_its_warm_up(ort, dense_onnx, tmp_path, cli):
    recording = opscope.record(ort.InferenceSession(dense_onnx), tmp_path / "t.json", {"x": matrix(2)}, calls=7)
    report = cli("report", dense_onnx, "--profile", tmp_path / "t.json", "--format", "json")
    assert (report["origin"], report["calls"]) == ("onnxruntime", 7)
    assert {node["calls"] for node in report["nodes"]} == {7}
    assert [hottest(recording)[key] for key in ("name", "fused_op", "device")] == ["multiply", "FusedGemm", "cpu"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["dense.onnx", "t.json"]
    assert f"opscope render {dense_onnx} --profile {tmp_path / 't.json'}" in repr(recording)
    assert "<iframe" in recording._repr_html_()


def test_the_options_of_a_session_count_as_they_were_and_stay_as_they_are(ort, dense_onnx, tmp_path):
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.optimized_model_filepath = str(tmp_path / "optimised.onnx")
    session = ort.InferenceSession(dense_onnx.read_bytes(), options)
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_ALL
    (tmp_path / "optimised.onnx").write_text("mine")
    recording = opscope.record(session, tmp_path / "dense.json", matrix(2), calls=3, warm_up=1)
    assert [node["name"] for node in recording.data["nodes"]] == ["negate", "multiply", "rectify"]
    assert recording.model == tmp_path / "dense.recorded.onnx"
    assert (tmp_path / "optimised.onnx").read_text() == "mine"
    assert not options.enable_profiling
    assert options.graph_optimization_level == ort.GraphOptimizationLevel.ORT_ENABLE_ALL


def test_mistakes_are_named_before_anything_is_written(ort, dense_onnx, tmp_path):
    session, path = ort.InferenceSession(dense_onnx), tmp_path / "t.json"
    for error, words, arguments, options in [
        (TypeError, "not str", ("model.onnx", path), {}),
        (TypeError, "comes before the inputs", (session, {"x": matrix(2)}), {}),
        (ValueError, "must end in .json", (session, dense_onnx, matrix(2)), {}),
        (FileNotFoundError, "no folder", (session, tmp_path / "none" / "t.json", matrix(2)), {}),
        (ValueError, r"0 values were given for the inputs \['x'\]", (session, path), {}),
        (ValueError, "warm_up must be", (session, path, matrix(2)), {"warm_up": 0}),
    ]:
        with pytest.raises(error, match=words):
            opscope.record(*arguments, **options)
    assert list(tmp_path.iterdir()) == [dense_onnx]


@pytest.fixture
def pytensor():
    return pytest.importorskip("pytensor")


def training_step(pytensor, linker, **options):
    pt = pytest.importorskip("pytensor.tensor")
    x = pt.fmatrix("x")
    weights = pytensor.shared(matrix(1), "W")
    product = pt.dot(-x, weights)
    mode = pytensor.compile.Mode(linker=linker, optimizer="fast_run")
    updates = {weights: weights + np.float32(1e-3) * product}
    return pytensor.function([x], product[0].sum(), updates=updates, mode=mode, **options), weights


@pytest.mark.parametrize("linker", ["vm", "cvm", "numba"])
def test_a_function_is_recorded_and_its_weights_stay(pytensor, linker, tmp_path, cli):
    step, weights = training_step(pytensor, linker)
    recording = opscope.record(step, tmp_path / "t.json", {"x": matrix(2)}, calls=20)
    assert hottest(recording)["op"] in ("Dot", "Dot22", "Dot22Scalar", "Gemm")
    assert [node["calls"] for node in recording.data["nodes"]] == [20] * len(step.maker.fgraph.apply_nodes)
    assert any("Numba" in note for note in recording.data["notes"]) == (linker == "numba")
    assert "recorded by pytensor" in cli("report", recording.model, "--profile", recording.profile)
    np.testing.assert_array_equal(weights.get_value(), matrix(1))
    np.testing.assert_allclose(step(matrix(2)), (-matrix(2) @ matrix(1))[0].sum(), rtol=1e-3)


def test_slow_first_calls_do_not_count_and_a_functions_own_profile_is_untouched(pytensor, tmp_path):
    class SlowAtFirst(pytensor.graph.Op):
        itypes = otypes = (pytensor.tensor.dvector,)
        calls = 0

        def perform(self, node, inputs, outputs):
            self.calls += 1
            time.sleep(0.3 if self.calls <= 2 else 0.01)
            outputs[0][0] = inputs[0].copy()

    x = pytensor.tensor.dvector("x")
    statistics = pytensor.compile.ProfileStats(atexit_print=False)
    mode = pytensor.compile.Mode(linker="vm")
    function = pytensor.function([x], SlowAtFirst()(x * 2) + 1, mode=mode, profile=statistics)
    recording = opscope.record(function, tmp_path / "t.json", [[1.0, 2.0]], calls=5, warm_up=2)
    assert hottest(recording)["op"] == "SlowAtFirst"
    assert 0.01 <= hottest(recording)["seconds"] / 5 <= recording.seconds_per_call < 0.06
    assert recording.data["first_call_seconds"] >= 0.3
    function([1.0])
    assert set(statistics.apply_callcount.values()) == {1}


def test_only_the_branch_that_ran_has_a_time(pytensor, tmp_path):
    pt = pytensor.tensor
    x, choice = pt.dvector("x"), pt.bscalar("choice")
    branches = pytest.importorskip("pytensor.ifelse").ifelse(choice, pt.sort(x), pt.cumsum(x))
    function = pytensor.function([choice, x], branches, mode=pytensor.compile.Mode(linker="vm"))
    ops = {node["op"] for node in opscope.record(function, tmp_path / "t.json", [1, np.ones(9)]).data["nodes"]}
    assert "SortOp" in ops
    assert "CumOp" not in ops


def test_a_function_of_pymc_takes_a_point(tmp_path):
    pm = pytest.importorskip("pymc")
    with pm.Model() as model:
        pm.Normal("y", pm.Normal("mean"), pm.HalfNormal("scale"), observed=np.arange(9.0))
    gradient = model.compile_dlogp()
    recording = opscope.record(gradient, tmp_path / "t.json", model.initial_point(), calls=5)
    assert len(recording.data["nodes"]) == len(gradient.f.maker.fgraph.apply_nodes)
    with pytest.raises(ValueError, match="no input 'sigma'"):
        opscope.record(gradient, tmp_path / "t.json", {"sigma": 1.0})


def test_a_linker_with_no_times_is_refused(pytensor, tmp_path):
    x = pytensor.tensor.dvector("x")
    function = pytensor.function([x], x * 2, mode=pytensor.compile.Mode(linker=pytensor.link.basic.PerformLinker()))
    with pytest.raises(ValueError, match="PerformLinker, which keeps no time for each node"):
        opscope.record(function, tmp_path / "t.json", np.ones(2))


def test_times_for_other_ops_are_refused(pytensor, tmp_path, cli):
    x = pytensor.tensor.dvector("x")
    opscope.dump(pytensor.tensor.cumsum(x), tmp_path / "m.yaml")
    for op, exit_code in [("CumOp", 0), ("SortOp", 2)]:
        times = {"schema": 1, "origin": "recorded", "calls": 1, "seconds_per_call": 1, "nodes": [{"id": "0", "op": op}]}
        (tmp_path / "t.json").write_text(json.dumps(times))
        cli("report", tmp_path / "m.yaml", "--profile", tmp_path / "t.json", exits=(exit_code,))


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.mark.parametrize("is_exported", [False, True])
def test_a_module_is_recorded_and_stays_as_it_was(torch, is_exported, tmp_path, cli):
    nn = torch.nn
    module = nn.Sequential(nn.Linear(2048, 2048), nn.BatchNorm1d(2048), nn.ReLU())
    x = torch.randn(64, 2048)
    program = torch.export.export(module, (x,))
    before = {name: tensor.clone() for name, tensor in module.state_dict().items()}
    recording = opscope.record(program if is_exported else module, tmp_path / "t.json", x, calls=6)
    assert recording.data["calls"] == 6
    assert [hottest(recording)[key] for key in ("op", "device", "calls")] == ["aten.linear.default", "cpu", 6]
    assert recording.model.stat().st_size < 100_000
    for state in (module.state_dict(), program.state_dict):
        assert all(torch.equal(state[name], tensor) for name, tensor in before.items())
    torch.export.save(program, tmp_path / "own.pt2")
    assert "recorded by" in cli("report", tmp_path / "own.pt2", "--profile", recording.profile)


def test_a_fast_path_that_the_graph_lacks_is_told(torch, tmp_path):
    layer = torch.nn.TransformerEncoderLayer(128, 4, batch_first=True).eval()
    recording = opscope.record(layer, tmp_path / "t.json", torch.randn(4, 32, 128), calls=5)
    assert any("exported program" in note for note in recording.data["notes"])
    assert hottest(recording)["op"] == "aten.linear.default"
