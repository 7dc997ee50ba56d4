"""The wheel in dist/, installed in a clean environment and used from another folder. `.ci/run` shows how to call it.

OLD_GLIBC is a folder with the libraries of the oldest glibc that the wheel is for.
"""

import gzip
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml

SOURCE = Path(__file__).resolve().parents[2]
# Each graph, with one of its ops as a picture names it.
GRAPHS = {"classifier.pkl": "Softmax", "solver.onnx": "Det", "tagger.pt2": "linear"}
UNUSUAL_NAMES = "{opscope: 1, family: theano, inputs: {权重_مرحبا_🚀: 'float32[]'}, outputs: [权重_مرحبا_🚀]}"
GLIBC = re.compile(r"/(ld-linux[^/]*|ld\.so\.cache|localtime|lib(c|m|mvec|dl|pthread|rt|resolv|util)\.so\.\d)$")


def run(*words, exits=(0,), **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, timeout=300, **options)
    assert done.returncode in exits, done.stdout + done.stderr
    return done


@pytest.fixture(scope="session")
def wheel():
    (only,) = (SOURCE / "dist").glob("opscope-*.whl")
    return only


@pytest.fixture(scope="session")
def prefix(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", folder)
    run(folder / "bin/pip", "install", wheel, env={**os.environ, "PYTHONPATH": ""})
    return folder


@pytest.fixture
def work(prefix, tmp_path, monkeypatch):
    import onnx
    from onnx import helper

    shutil.copy(prefix / "share/opscope/examples/classifier.pkl", tmp_path)
    (tmp_path / "tagger.pt2").write_bytes(gzip.decompress((SOURCE / "tests/data/torch/tagger.pt2.gz").read_bytes()))
    # A determinant needs LAPACK.
    x, y = helper.make_tensor_value_info("x", 11, [40, 40]), helper.make_tensor_value_info("y", 11, [])
    graph = helper.make_graph([helper.make_node("Det", ["x"], ["y"])], "solver", [x], [y])
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]), tmp_path / "solver.onnx")
    (tmp_path / "names.yaml").write_text(UNUSUAL_NAMES)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def main_job(graph):
    yield ["check", graph, "--fail-on", "never"]
    yield ["run", graph, "--calls", "2", "--profile", "times.json"]
    for picture in ("picture.png", "picture.pdf", "picture.svg", "picture.dot"):
        yield ["render", graph, "--profile", "times.json", "-o", picture]


def in_bare_root(prefix, work):
    """A command that runs the program on a machine with nothing but the oldest glibc."""
    mounts = ["--ro-bind", os.environ["OLD_GLIBC"], "/lib64", "--ro-bind", prefix, "/opt", "--bind", work, "/work"]
    return ["bwrap", *mounts, "--proc", "/proc", "--dev", "/dev", "--chdir", "/work", "--clearenv", "/opt/bin/opscope"]


def borrowed_from_machine(program, words, own_folders):
    """The libraries, fonts and programs that a call opens, other than its own and glibc's."""
    run("strace", "--follow-forks", "--successful-only", "--trace=open,openat,execve", "-o", "calls", program, *words)
    paths = re.findall(r'\((?:AT_FDCWD, )?"(/[^"]*)"', Path("calls").read_text())
    not_borrowed = (*map(str, own_folders), "/proc/", "/sys/", "/dev/")
    return {path for path in paths if not path.startswith(not_borrowed) and not GLIBC.search(path)}


def test_it_is_small_and_for_any_python_on_an_old_linux(wheel):
    assert "-py3-none-" in wheel.name
    assert "manylinux_2_17_x86_64" in wheel.name
    assert wheel.stat().st_size < 50e6


@pytest.mark.parametrize("graph", GRAPHS)
def test_the_main_job_needs_only_glibc(prefix, work, graph):
    for words in main_job(graph):
        complaints = run(*in_bare_root(prefix, work), *words).stderr.splitlines()
        assert [line for line in complaints if not line.startswith("opscope: note:")] == []
    assert json.loads((work / "times.json").read_text())["seconds_per_call"] > 0
    assert (work / "picture.png").read_bytes().startswith(b"\x89PNG")
    assert GRAPHS[graph] in run("pdftotext", "picture.pdf", "-").stdout
    assert GRAPHS[graph] in (work / "picture.svg").read_text()


def test_the_carried_lapack_computes_as_numpy_does(prefix, work):
    matrix = np.random.default_rng(0).normal(size=(40, 40))
    np.save("x.npy", matrix)
    run(*in_bare_root(prefix, work), "run", "solver.onnx", "--inputs", "x.npy", "--outputs", "y.npz")
    (result,) = np.load("y.npz").values()
    np.testing.assert_allclose(result, np.linalg.det(matrix), rtol=1e-10)


def test_names_in_any_script_are_drawn_silently_with_no_fonts(prefix, work):
    for picture in ("names.png", "names.pdf"):
        assert run(*in_bare_root(prefix, work), "render", "names.yaml", "-o", picture).stderr == ""
    assert "مرحبا" in run("pdftotext", "names.pdf", "-").stdout


@pytest.mark.parametrize("graph", GRAPHS)
def test_it_takes_nothing_from_a_machine_that_has_it_all(prefix, work, graph):
    for words in main_job(graph):
        assert borrowed_from_machine(prefix / "bin/opscope", words, [prefix, work]) == set()


def test_that_check_sees_what_is_borrowed(prefix, work):
    usual_build = borrowed_from_machine(SOURCE / "build/opscope", ["run", "solver.onnx"], [SOURCE, work])
    assert any("libopenblas" in path for path in usual_build)
    assert any("libcgraph" in path for path in usual_build)
    fallback = borrowed_from_machine(prefix / "bin/opscope", ["render", "names.yaml", "-o", "a.png"], [prefix, work])
    assert any(path.startswith("/usr/share/fonts") for path in fallback)


def test_a_driver_with_the_machines_cpp_runtime_works_beside_the_carried_one(prefix, work):
    for device in ("cpu", "opencl"):
        run(
            prefix / "bin/opscope",
            "run",
            "classifier.pkl",
            "--device",
            device,
            "--calls",
            "1",
            "--outputs",
            f"{device}.npz",
        )
    for on_cpu, on_device in zip(np.load("cpu.npz").values(), np.load("opencl.npz").values(), strict=True):
        np.testing.assert_allclose(on_device, on_cpu, rtol=1e-3, atol=1e-6)


def test_the_package_finds_the_program_with_no_path(wheel, prefix, work):
    script = "from opscope._process import program; print(program())"
    assert run(prefix / "bin/python", "-c", script, env={}).stdout.strip() == str(prefix / "bin/opscope")
    run(prefix / "bin/pip", "install", "--no-deps", "--target", work / "target", wheel)
    found = run(prefix / "bin/python", "-c", script, env={"PYTHONPATH": str(work / "target")}).stdout.strip()
    assert found == str(work / "target/bin/opscope")
    run(found, "run", "solver.onnx")


def test_each_carried_package_has_its_licence(prefix):
    folder = prefix / "share/doc/opscope/licences"
    packages = re.findall(r"^(\S+) \S+ \(", (folder / "README").read_text(), re.MULTILINE)
    assert {"cairo", "graphviz", "libopenblas"} <= set(packages)
    assert [name for name in packages if not any((folder / name).glob("*"))] == []
    assert "Bitstream" in (folder.parent / "DejaVu.LICENSE").read_text()


def test_the_workflow_installs_it_and_reviews_a_change(wheel, prefix, work):
    workflow = yaml.safe_load((prefix / "share/opscope/integration/opscope.yml").read_text())
    scripts = {step["name"]: step["run"] for step in workflow["jobs"]["review"]["steps"] if "run" in step}
    (work / "runner").mkdir()
    variables = {
        **os.environ,
        **workflow["env"],
        "OPSCOPE_SOURCE": wheel.as_uri(),
        "RUNNER_TEMP": str(work / "runner"),
        "GITHUB_PATH": str(work / "path"),
        "GITHUB_STEP_SUMMARY": str(work / "summary"),
    }
    shell = ["bash", "-eo", "pipefail", "-c"]
    run(*shell, scripts["Install opscope"], env=variables)
    variables["PATH"] = (work / "path").read_text().strip() + ":/usr/bin:/bin"
    run("git", "init")
    for graph in ("solver.onnx", "classifier.pkl"):
        run("git", "add", graph)
        run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-m", graph)
    assert "::warning" in run(*shell, scripts["Compare the graphs"], env=variables, exits=(1,)).stdout
    assert "float64" in (work / "summary").read_text()
    assert {path.name for path in (work / "opscope-review").iterdir()} == {"classifier.pkl.html", "classifier.pkl.png"}
