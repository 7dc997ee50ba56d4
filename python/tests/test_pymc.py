import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import opscope
import pytest

pm = pytest.importorskip("pymc")
DOCS = Path(__file__).resolve().parents[2] / "docs"


def regression(prior_sd):
    rng = np.random.default_rng(1)
    group, x = rng.integers(0, 6, 60), rng.standard_normal(60)
    with pm.Model() as model:
        a = pm.Normal("a", pm.Normal("mu", 0, prior_sd), pm.Exponential("tau", 1), shape=6)
        pm.Normal("y", a[group] + pm.Normal("b") * x, pm.HalfNormal("sd"), observed=rng.standard_normal(60))
    return model


def test_a_model_runs_as_pymc_does(cli, tmp_path):
    model = regression(2.5)
    point = {name: value + 0.25 for name, value in model.initial_point().items()}
    opscope.dump(model, tmp_path / "m.yaml", data=True, inputs=point)
    cli("run", tmp_path / "m.yaml", "--inputs", tmp_path / "m.inputs.npz", "--outputs", tmp_path / "out.npz")
    with np.load(tmp_path / "out.npz") as results:
        logp, *gradient = (results[name] for name in results.files)
    np.testing.assert_allclose(logp, model.compile_logp()(point))
    np.testing.assert_allclose(np.concatenate([g.ravel() for g in gradient]), model.compile_dlogp()(point))


def test_the_samplers_function_runs_as_pymc_does(cli, tmp_path):
    function = regression(2.5).logp_dlogp_function(ravel_inputs=True)
    function.set_extra_values({})
    position = np.linspace(-1, 1, 10)
    opscope.dump(function, tmp_path / "m.yaml", data=True, inputs=[position])
    cli("run", tmp_path / "m.yaml", "--inputs", tmp_path / "m.inputs.npz", "--outputs", tmp_path / "out.npz")
    with np.load(tmp_path / "out.npz") as results:
        for name, wanted in zip(("arr_0", "arr_1"), function(position)):
            np.testing.assert_allclose(results[name], wanted)


def test_a_new_prior_is_one_edit(cli, tmp_path):
    for name, prior_sd in (("old", 2.5), ("rebuilt", 2.5), ("new", 3.5)):
        opscope.dump(regression(prior_sd), tmp_path / f"{name}.yaml")
    assert (tmp_path / "old.yaml").read_text() == (tmp_path / "rebuilt.yaml").read_text()
    report = cli("diff", tmp_path / "old.yaml", tmp_path / "new.yaml", "--format", "json")
    assert [each["summary"] for each in report["variables"]] == ["Normal(0, 2.5) → Normal(0, 3.5)"]


def test_the_worked_review_in_the_manual(cli, tmp_path):
    def run(*words):
        subprocess.run(words, cwd=tmp_path, check=True, capture_output=True)

    source = Path(shutil.copy(DOCS / "review" / "model.py", tmp_path))
    run("git", "init")
    run(sys.executable, "model.py")
    run("git", "add", ".")
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-m", "Add the model")
    assert cli("check", "model.yaml", "--format", "json", cwd=tmp_path)["files"][0]["float64_checked"]

    old_line, new_line = (
        '    expected = base + slope * visits.astype("float32")',
        "    expected = base + slope * visits",
    )
    number = source.read_text().split("\n").index(old_line) + 1
    source.write_text(source.read_text().replace(old_line, new_line))
    run(sys.executable, "model.py")
    words = ["diff", "--base", "HEAD", "model.yaml", "--format", "markdown", "-o", "change.svg"]
    comment = cli(*words, exits=(1,), cwd=tmp_path)

    assert f"`float64-source` at `model.py:{number}`" in comment
    assert f"model.py:{number}" in (tmp_path / "change.svg").read_text()
    if not pm.__version__.startswith("5."):
        return  # the manual's nodes and notes are those of PyMC 5
    if os.environ.get("OPSCOPE_UPDATE_DOCS"):
        (DOCS / "review" / "comment.md").write_text(comment)
        cli("diff", "--base", "HEAD", "model.yaml", "-o", DOCS / "review" / "change.png", exits=(1,), cwd=tmp_path)
    assert comment == (DOCS / "review" / "comment.md").read_text()
