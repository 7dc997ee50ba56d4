"""`run --trace-nan` on models whose fault is planted."""

import inspect

import numpy as np
import opscope
import pytest

pm = pytest.importorskip("pymc")
from pymc_faults import FAULTS, X  # noqa: E402
from pytensor.raise_op import Assert  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::DeprecationWarning")
FUSED = ["outside_support", "negative_scale", "missing_covariate", "gradient_of_a_distance", "overflow"]


def marked_line(function):
    lines, first = inspect.getsourcelines(function)
    return first + next(at for at, line in enumerate(lines) if line.rstrip().endswith("# here"))


def dumped(build, folder, **options):
    with pm.Model() as model:
        build()
    opscope.dump(model, folder / "m.yaml", data=True, **options)
    return folder / "m.yaml"


@pytest.mark.parametrize(("name", "compiled"), [(name, False) for name in FAULTS] + [(name, True) for name in FUSED])
def test_a_fault_is_told_in_the_models_words(cli, tmp_path, name, compiled):
    fault = FAULTS[name]
    path = dumped(fault.build, tmp_path, compiled=compiled)
    traced = cli("run", path, "--trace-nan", "--calls", 1, "--format", "json", exits=(3,))["non_finite"]
    assert fault.says in traced["message"]
    assert traced["scope"] == fault.variable
    assert fault.index is None or traced["index"] == fault.index
    assert traced["source"]["line"] == marked_line(fault.build)


def test_the_text_ends_with_the_sentence_and_the_line(cli, tmp_path):
    fault = FAULTS["outside_support"]
    text = cli("run", dumped(fault.build, tmp_path), "--trace-nan", "--calls", 1, exits=(3,))
    sentence, line = text.splitlines()[-2:]
    assert sentence == "In the model: " + fault.says
    assert f"pymc_faults.py:{marked_line(fault.build)}: pm.Gamma(" in line


def test_a_fault_at_another_point_or_in_other_data(cli, tmp_path):
    def healthy():
        pm.Gamma("y", pm.Normal("k", 2), 1, observed=pm.Data("seen", X))

    def message(**arrays):
        np.savez(tmp_path / "in.npz", **arrays)
        words = ("--inputs", tmp_path / "in.npz", "--trace-nan", "--calls", 1, "--format", "json")
        return cli("run", path, *words, exits=(3,))["non_finite"]["message"]

    path = dumped(healthy, tmp_path)
    assert message(k=-0.5).startswith("'alpha' of 'y' is negative (-0.5)")
    assert message(seen=np.where(np.arange(40) == 9, -7, X)).startswith("observation 9 of 'y' is -7, outside")


def test_the_users_assertion_stops_the_run_with_its_words(cli, tmp_path):
    def asserting():
        dose = pm.Normal("dose", -1)
        pm.Normal("y", Assert("the dose must be positive")(dose, dose > 0), 1, observed=X)

    with pytest.raises(AssertionError, match="the dose must be positive"):
        cli("run", dumped(asserting, tmp_path), "--trace-nan")
