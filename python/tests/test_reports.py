"""What the program writes for other tools, held against those tools' own definitions."""

import gzip
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jsonschema
import pytest

DATA = Path(__file__).parents[2] / "tests/data"
Cli = Callable[..., Any]


def sarif_results(cli: Cli, *words: object) -> list[dict[str, Any]]:
    document = json.loads(cli(*words, "--format", "sarif", exits=(0, 1)))
    schema = json.loads(gzip.decompress((DATA / "sarif-schema-2.1.0.json.gz").read_bytes()))
    jsonschema.validate(document, schema, format_checker=jsonschema.FormatChecker())
    return list(document["runs"][0]["results"])


def test_sarif_follows_the_official_schema(cli: Cli) -> None:
    models = sorted([*DATA.glob("placements/*.onnx"), *DATA.glob("exports/*.onnx")])
    results = sarif_results(cli, "check", *models, "--target", "onnxruntime-cuda")
    assert {"no-kernel", "predicted-fallback", "float64-source", "fixed-axis"} <= {each["ruleId"] for each in results}
    hashes = [each["partialFingerprints"]["primaryLocationLineHash"] for each in results]
    assert len(set(hashes)) == len(hashes)


def test_sarif_of_a_review_follows_it_too(cli: Cli) -> None:
    assert sarif_results(cli, "diff", DATA / "exports/healthy_dynamo.onnx", DATA / "exports/promoted_dynamo.onnx")


def test_sarif_doubles_braces(cli: Cli) -> None:
    (result,) = sarif_results(cli, "check", DATA / "placements/missing_opset.onnx", "--target", "onnxruntime-cuda")
    assert "MaxPool{{" in result["message"]["text"]
    # Without placeholders, formatting only undoes the doubling.
    assert "MaxPool{{" not in result["message"]["text"].format()


def test_the_installed_runtime_gives_a_table_that_knows_its_limits(cli: Cli, tmp_path: Path) -> None:
    onnxruntime = pytest.importorskip("onnxruntime")
    table = tmp_path / "kernels.tsv"
    cli("kernel-table", "--python", sys.executable, "-o", table)
    for name in ("all_on_device", "no_kernel", "function_saves_it", "function_is_newer", "float16_between_casts"):
        model = DATA / f"placements/{name}.onnx"
        try:
            starts = bool(onnxruntime.InferenceSession(model))
        except onnxruntime.capi.onnxruntime_pybind11_state.NotImplemented:
            starts = False
        report = cli(
            "check", model, "--target", "onnxruntime-cpu", "--kernel-table", table, "--format", "json", exits=(0, 1)
        )
        assert starts == all(finding["rule"] != "no-kernel" for finding in report["findings"]), name


def test_a_missing_python_is_refused(cli: Cli, tmp_path: Path) -> None:
    cli("kernel-table", "--python", tmp_path / "python", "-o", tmp_path / "kernels.tsv", exits=(2,))
    assert not (tmp_path / "kernels.tsv").exists()
