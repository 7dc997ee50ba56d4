from __future__ import annotations

import dataclasses
import inspect
import subprocess
import sys
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import opscope
import pytest

torch = pytest.importorskip("torch")


@dataclasses.dataclass
class Result:
    scores: Any
    note: str = "not a tensor"


class Scorer(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.project = torch.nn.Linear(4, 4)
        self.recur = torch.nn.GRU(4, 4)
        self.offsets = torch.ones(4)
        self.register_buffer("calls", torch.zeros(1))

    def forward(self, x: Any, scale: float = 2.0) -> Result:
        self.calls += 1
        hidden = self.recur(self.project(x) + self.offsets)[0] * scale
        ranked = hidden.cpu().sort()[0].cuda()  # host-fallback transfer-round-trip
        ranked = ranked / ranked.max().item()  # host-sync
        return Result(ranked * torch.from_numpy(np.hanning(4)).to("cuda"))  # float64-source


def marked_lines() -> set[tuple[str, int]]:
    lines, first = inspect.getsourcelines(Scorer)
    return {(rule, first + at) for at, line in enumerate(lines) for rule in line.partition("  # ")[2].split()}


@pytest.mark.parametrize("inputs", [lambda x: x, lambda x: (x, 3.0), lambda x: {"x": x}])
def test_check_finds_each_fault_at_its_line(inputs: Callable[[Any], Any]) -> None:
    findings = opscope.check(Scorer(), inputs(torch.randn(3, 4)))
    assert {(finding.rule, finding.line) for finding in findings} == marked_lines()
    assert all(finding.file and not Path(finding.file).is_absolute() for finding in findings)


def test_the_module_stays_as_it_was() -> None:
    module = Scorer()
    before = {name: value.clone() for name, value in module.state_dict().items()}
    opscope.check(module, torch.randn(3, 4))
    assert all(torch.equal(value, before[name]) for name, value in module.state_dict().items())
    assert module.training and module.offsets.is_cpu and not module._forward_hooks


def test_a_module_without_inputs_is_refused() -> None:
    with pytest.raises(TypeError, match="example inputs"):
        opscope.check(Scorer())


def test_a_dump_holds_no_weights_and_no_paths_of_this_machine(tmp_path: Path, cli: Any) -> None:
    opscope.dump(torch.nn.Linear(2000, 1000), tmp_path / "wide.pt2", torch.randn(1, 2000))
    assert (tmp_path / "wide.pt2").stat().st_size < 100_000
    assert cli("info", tmp_path / "wide.pt2", "--format", "json")["parameters"] == 2001 * 1000
    with zipfile.ZipFile(tmp_path / "wide.pt2") as archive:
        assert all(sys.prefix.encode() not in archive.read(name) for name in archive.namelist())


@pytest.mark.parametrize("name", ["net.pt2", "net.yaml"])
def test_a_dump_with_data_gives_pytorchs_results(name: str, tmp_path: Path, cli: Any) -> None:
    torch.manual_seed(0)
    module = torch.nn.TransformerEncoderLayer(8, 2, 16, batch_first=True).eval()
    x = torch.randn(2, 5, 8)
    opscope.dump(module, tmp_path / name, x, data=True)
    cli("run", tmp_path / name, "--inputs", tmp_path / "net.inputs.npz", "--outputs", tmp_path / "got.npz")
    np.testing.assert_allclose(np.load(tmp_path / "got.npz")["arr_0"], module(x).detach().numpy(), atol=1e-5)


def test_a_tensor_that_is_given_twice_makes_two_inputs(tmp_path: Path, cli: Any) -> None:
    class Difference(torch.nn.Module):
        def forward(self, first: Any, second: Any) -> Any:
            return first - second

    ones = torch.ones(3)
    opscope.dump(Difference(), tmp_path / "model.pt2", (ones, ones), data=True)
    np.savez(tmp_path / "in.npz", first=np.full(3, 5, "float32"), second=np.full(3, 2, "float32"))
    cli("run", tmp_path / "model.pt2", "--inputs", tmp_path / "in.npz", "--outputs", tmp_path / "out.npz")
    assert [result.tolist() for result in np.load(tmp_path / "out.npz").values()] == [[3, 3, 3]]


def test_show_draws_a_module_in_a_notebook(monkeypatch: pytest.MonkeyPatch) -> None:
    shown: list[dict[str, str]] = []
    display = type(sys)("IPython.display")
    display.display = lambda bundle, raw: shown.append(bundle)
    monkeypatch.setitem(sys.modules, "IPython.display", display)
    monkeypatch.setattr("opscope._show._in_notebook", lambda: True)
    opscope.show(Scorer(), torch.randn(3, 4), "--depth", "all")
    assert "recur" in shown[0]["image/svg+xml"]


def test_importing_the_package_does_not_import_torch() -> None:
    subprocess.run([sys.executable, "-c", "import opscope, sys; assert 'torch' not in sys.modules"], check=True)
