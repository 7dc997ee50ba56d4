"""Ops that opscope cannot run are recorded at the dumped point."""

import time

import numpy as np
import opscope
import pytest

pm = pytest.importorskip("pymc")
import pytensor  # noqa: E402
import pytensor.tensor as pt  # noqa: E402
from pytensor.graph.op import Op  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore")
NAP = 0.005
SEEN = np.linspace(-1, 1, 30)


class SlowCube(Op):
    """It has no gradient."""

    itypes = otypes = (pt.dvector,)

    def perform(self, node, inputs, outputs):
        time.sleep(NAP)
        outputs[0][0] = inputs[0] ** 3


class Failing(SlowCube):
    def perform(self, node, inputs, outputs):
        raise RuntimeError("the solver is not installed")


def with_black_box(through=lambda values: SlowCube()(values)):
    with pm.Model() as model:
        pm.Normal("apart")
        pm.Normal("y", through(pm.Normal("b", 1) * SEEN), observed=SEEN)
    return model


def exact_logp(mean, apart=0):
    return -0.5 * (np.sum((SEEN - mean) ** 2) + apart**2 + 32 * np.log(2 * np.pi))


def run(cli, folder, *words):
    profile = cli("run", folder / "m.yaml", *words, "--outputs", folder / "out.npz", "--calls", 3, "--format", "json")
    with np.load(folder / "out.npz") as results:
        return profile, [results[name] for name in results.files]


@pytest.mark.parametrize("has_program", [True, False])
def test_an_op_of_the_users_is_replayed_with_its_time(cli, tmp_path, monkeypatch, has_program):
    with monkeypatch.context() as patch:
        if not has_program:
            patch.setenv("OPSCOPE", str(tmp_path / "missing"))
        opscope.dump(with_black_box(), tmp_path / "m.yaml", data=True)
    profile, (logp,) = run(cli, tmp_path)
    np.testing.assert_allclose(logp, exact_logp(SEEN**3))
    (recorded,) = (node for node in profile["nodes"] if node["recorded"])
    assert recorded["op"] == "SlowCube"
    assert NAP <= recorded["seconds"] / 3 <= profile["seconds_per_call"]
    assert "recorded in Python" in cli("run", tmp_path / "m.yaml", "--calls", 1)


def test_a_recording_holds_only_for_its_own_inputs(cli, tmp_path):
    opscope.dump(with_black_box(), tmp_path / "m.yaml", data=True)
    np.savez(tmp_path / "in.npz", apart=2.0)
    _, (logp,) = run(cli, tmp_path, "--inputs", tmp_path / "in.npz")
    np.testing.assert_allclose(logp, exact_logp(SEEN**3, apart=2))

    np.savez(tmp_path / "in.npz", b=1 + 1e-12)
    with pytest.raises(AssertionError, match=r"SlowCube.*only at the dumped point, where input 'b' has other values"):
        run(cli, tmp_path, "--inputs", tmp_path / "in.npz")


def test_a_loop_around_the_op_is_recorded_whole(cli, tmp_path):
    def twice(values):
        return pytensor.scan(lambda last: SlowCube()(last), outputs_info=pt.specify_shape(values, 30), n_steps=2)[0][-1]

    opscope.dump(with_black_box(twice), tmp_path / "m.yaml", data=True)
    profile, (logp,) = run(cli, tmp_path)
    np.testing.assert_allclose(logp, exact_logp(SEEN**9))
    assert [node["op"] for node in profile["nodes"] if node["recorded"]] == ["Scan"]


def test_complex_values_pass_between_recordings(cli, tmp_path):
    opscope.dump(
        with_black_box(lambda values: pt.real(pt.exp(SlowCube()(values) * 1j))), tmp_path / "m.yaml", data=True
    )
    np.testing.assert_allclose(run(cli, tmp_path)[1][0], exact_logp(np.cos(SEEN**3)))


def test_the_text_does_not_hold_the_time(tmp_path):
    texts = []
    for _ in range(2):
        opscope.dump(with_black_box(), tmp_path / "m.yaml", data=True)
        texts.append((tmp_path / "m.yaml").read_text())
    assert texts[0] == texts[1]


def test_what_is_missing_is_said(cli, tmp_path):
    opscope.dump(with_black_box(), tmp_path / "m.yaml")
    assert [
        node["op"] for node in cli("info", tmp_path / "m.yaml", "--unrunnable", "--format", "json")["unrunnable"]
    ] == ["SlowCube"]
    with pytest.raises(AssertionError, match=r"(?s)has no gradient.*SlowCube.*data=True"):
        run(cli, tmp_path)

    opscope.dump(with_black_box(Failing()), tmp_path / "m.yaml", data=True)
    with pytest.raises(AssertionError, match="Failing raised RuntimeError: the solver is not installed"):
        run(cli, tmp_path)
