"""Runs with whichever of PyTensor, Aesara and Theano is installed."""

import importlib
import importlib.util
import inspect
import os
import pickle
import subprocess
import sys
import time
import types
from pathlib import Path
from typing import Any

import numpy as np
import opscope
import pytest

PACKAGE = next(name for name in ("pytensor", "aesara", "theano") if importlib.util.find_spec(name))
fw = importlib.import_module(PACKAGE)
T = importlib.import_module(PACKAGE + ".tensor")
OpFromGraph = importlib.import_module(PACKAGE + ".compile.builders").OpFromGraph
Op: Any = next(cls for cls in OpFromGraph.__mro__ if cls.__name__ == "Op")
rng = np.random.RandomState(0)


def f32(*shape):
    return rng.standard_normal(shape).astype("float32")


def training_step():
    x, w = T.fmatrix("x"), fw.shared(f32(6, 5), name='say "hi": [σ]$1')
    cost = (T.tanh(T.dot(x, w) + np.linspace(0, 1, 5, dtype="float32"))[1:, ::-1] ** 2).mean()
    return fw.function([x], [cost], updates=[(w, w - np.float32(0.1) * fw.grad(cost, w))]), [f32(4, 6)]


def scan_with_gradient():
    xs, start = T.fmatrix("xs"), T.fmatrix("start")
    taps = {"initial": start, "taps": [-2, -1]}
    hs, _ = fw.scan(lambda x, older, old: T.tanh(x + older * old), sequences=xs, outputs_info=[taps])
    return fw.function([xs, start], [hs.sum(), fw.grad(hs.sum(), start)]), [f32(5, 3), f32(2, 3)]


def nested_calls():
    a, b, x = T.fvector("a"), T.fvector("b"), T.fvector("x")
    inner = OpFromGraph([a, b], [T.exp(a) * b])
    outer = OpFromGraph([a], [inner(a, a + 1), a * 2])
    return fw.function([x], outer(outer(x)[1])), [f32(3)]


def linear_algebra():
    a, rows = T.dmatrix("a"), T.lvector("rows")
    linalg = getattr(T, "linalg", None) or importlib.import_module(PACKAGE + ".tensor.slinalg")
    k = T.dot(a, a.T) + np.eye(7)
    return fw.function([a, rows], [linalg.cholesky(k)[rows, 1:], linalg.solve(k, a[0])]), [rng.rand(7, 7), [0, 3]]


@pytest.mark.parametrize("model", [training_step, scan_with_gradient, nested_calls, linear_algebra])
def test_dump_equals_pickle_and_framework(model, cli, tmp_path):
    function, values = model()
    sys.setrecursionlimit(20000)
    (tmp_path / "f.pkl").write_bytes(pickle.dumps(function))
    opscope.dump(function, tmp_path / "f.yaml", data=True, inputs=values)

    report = cli("diff", tmp_path / "f.pkl", tmp_path / "f.yaml", "--weights", "--format", "json")
    assert report["edits"] == []
    assert report["new_findings"] == report["fixed_findings"] == []

    expected = list(function(*values)) + [i.variable.get_value() for i in function.maker.inputs if i.update is not None]
    for saved in ("f.pkl", "f.yaml"):
        cli("run", tmp_path / saved, "--inputs", tmp_path / "f.inputs.npz", "--outputs", tmp_path / "out.npz")
        with np.load(tmp_path / "out.npz") as results:
            assert len(results.files) == len(expected)
            for name, wanted in zip(results.files, expected):
                np.testing.assert_allclose(results[name], wanted, rtol=1e-4, atol=1e-6)


class Settings:
    def __init__(self, tolerance: float) -> None:
        self.tolerance = tolerance


class Pipeline(Op):
    """A user's own op, with graphs and other objects in its fields."""

    def __init__(self, step: Any, tolerance: float) -> None:
        a = T.dvector("a")
        self.stages = [OpFromGraph([a], [T.exp(a)]), {"last": step(a)}]
        self._settings = Settings(tolerance)

    def make_node(self, x: Any) -> Any:
        return type(T.exp(x).owner)(self, [x], [x.type()])

    def perform(self, *arguments: Any) -> None:
        raise NotImplementedError


def test_all_that_an_op_holds_is_compared(cli: Any, tmp_path: Path) -> None:
    def edits_against(output: Any) -> Any:
        opscope.dump(output, tmp_path / "new.yaml")
        return cli("diff", tmp_path / "old.pkl", tmp_path / "new.yaml", "--format", "json", exits=(0, 1))["edits"]

    x = T.dvector("x")
    (tmp_path / "old.pkl").write_bytes(pickle.dumps(Pipeline(T.sin, 0.5)(x)))
    assert edits_against(Pipeline(T.sin, 0.5)(x)) == []
    assert edits_against(Pipeline(T.cos, 0.5)(x)) != []
    assert edits_against(Pipeline(T.sin, 0.25)(x)) != []


@pytest.mark.skipif(not importlib.util.find_spec(PACKAGE + ".conditional"), reason="needs PyTensor 3.4")
@pytest.mark.parametrize(("name", "body"), [("lazy_if", "name: true_branch"), ("root", "name: fgraph")])
def test_branches_and_objectives_are_named(name: str, body: str, cli: Any, tmp_path: Path) -> None:
    pickled = Path(__file__).parents[2] / "tests" / "data" / "pickles" / f"{name}.pkl"
    opscope.dump(pickle.loads(pickled.read_bytes()), tmp_path / "f.yaml")
    assert body in (tmp_path / "f.yaml").read_text()
    assert cli("diff", pickled, tmp_path / "f.yaml", "--format", "json")["edits"] == []


def test_a_long_chain_needs_no_recursion(cli, tmp_path):
    out = T.fvector("x")
    for _ in range(3000):
        out = T.tanh(out)
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(len(inspect.stack()) + 100)
    try:
        opscope.dump(out, tmp_path / "chain.yaml")
    finally:
        sys.setrecursionlimit(limit)
    assert cli("info", tmp_path / "chain.yaml", "--format", "json")["ops"] == {"Elemwise": 3000}


def test_data_and_paths_stay_out(tmp_path):
    secret = np.arange(100.0) + 0.123456
    opscope.dump({"shifted": T.dvector("x") + secret}, tmp_path / "g.yaml", root=os.path.dirname(__file__))
    text = (tmp_path / "g.yaml").read_text()
    assert os.listdir(tmp_path) == ["g.yaml"]
    assert "123456" not in text
    assert 'at: "test_dump.py:' in text
    assert "out: shifted" in text
    assert os.path.dirname(__file__) not in text
    assert sys.prefix not in text


def test_check_and_function_name_the_line():
    x, counts = T.fvector("x"), T.lvector("counts")
    out, line = x * counts, inspect.currentframe().f_lineno
    (finding,) = opscope.check(out)
    assert (finding.rule, finding.line, os.path.basename(finding.file)) == ("float64-source", line, "test_dump.py")
    assert opscope.check(x * counts.astype("float32")) == []
    with pytest.warns(opscope.GraphWarning, match="'counts' gives float64"):
        compiled = opscope.function([x, counts], out)
    np.testing.assert_array_equal(compiled([1.5], [2]), [3])


def test_show_displays_svg_in_a_notebook(monkeypatch):
    shown = []
    kernel = types.SimpleNamespace(kernel=None)
    monkeypatch.setitem(sys.modules, "IPython", types.SimpleNamespace(get_ipython=lambda: kernel))
    monkeypatch.setitem(sys.modules, "IPython.display", types.SimpleNamespace(display=lambda d, raw: shown.append(d)))
    opscope.show(T.tanh(T.fvector("my_input")))
    assert "my_input" in shown[0]["image/svg+xml"]


def test_show_says_when_there_is_no_display(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(opscope.OpscopeError, match="display"):
        opscope.show(T.tanh(T.fvector("x")), block=True)


def test_the_window_gets_its_graph_after_the_script_has_ended(tmp_path):
    slow_window = tmp_path / "window"
    slow_window.write_text("#!/bin/sh\nsleep 4; echo a remark >&2; cat > part; mv part received\n")
    slow_window.chmod(0o755)
    script = f"import opscope, {PACKAGE}.tensor as T; opscope.show(T.tanh(T.fvector('x' * 200_000)))"
    subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env={**os.environ, "OPSCOPE": str(slow_window)}, check=True
    )
    deadline = time.monotonic() + 30
    while not (tmp_path / "received").exists() and time.monotonic() < deadline:
        time.sleep(0.1)
    assert "\noutputs: [" in (tmp_path / "received").read_text()


def test_clear_errors(monkeypatch, tmp_path):
    x = T.fvector("x")
    with pytest.raises(TypeError, match="not ndarray"):
        opscope.dump(np.zeros(3), tmp_path / "g.yaml")
    with pytest.raises(ValueError, match="no input 'y'"):
        opscope.dump(x + 1, tmp_path / "g.yaml", inputs={"y": [1]})
    assert os.listdir(tmp_path) == []
    monkeypatch.setenv("OPSCOPE", str(tmp_path / "absent"))
    with pytest.raises(opscope.OpscopeError, match="set OPSCOPE"):
        opscope.check(x + 1)
