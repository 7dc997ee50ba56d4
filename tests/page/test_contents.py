"""What the file holds, and what it must not."""

import base64
import re
import sys
import types
import zlib
from pathlib import Path

import onnx
import opscope
import pytest
from onnx import numpy_helper
from playwright.sync_api import expect

ROOT = Path(__file__).parents[2]
MARKUP = "<img src=x onerror=alert(1)><!--<script>\"'&amp;{0}"

# Boxes that overlap without one holding the other, and ends of lines that meet no box and no other line.
FAULTS_OF_THE_PICTURE = """() => {
  const rectOf = (drawn) => [...drawn.querySelectorAll(":scope > rect, :scope > ellipse")]
    .map((shape) => shape.getBoundingClientRect())
    .reduce((first, other) => (other.width > first.width - 0.01 ? other : first));
  const boxes = [...document.querySelectorAll(".card, .tag, .frame")]
    .map((drawn) => ({ rect: rectOf(drawn), name: drawn.textContent, isFrame: drawn.matches(".frame") }));
  const { a: scale } = document.getElementById("picture").getScreenCTM();
  const holds = (a, b) => a.left <= b.left && a.right >= b.right && a.top <= b.top && a.bottom >= b.bottom;
  const meets = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const faults = boxes.flatMap((one, at) => boxes.slice(at + 1)
    .filter((other) => meets(one.rect, other.rect) && !(one.isFrame && holds(one.rect, other.rect)))
    .map((other) => `${one.name} overlaps ${other.name}`));
  const lines = [...document.querySelectorAll(".reach")].flatMap((path) => path.getAttribute("d").split("M").slice(1))
    .map((line) => line.match(/[-\\d.]+,[-\\d.]+/g).map((point) => new DOMPoint(...point.split(",").map(Number))));
  const onScreen = (point) => point.matrixTransform(document.getElementById("picture").getScreenCTM());
  const touches = ({ x, y }, side, reach) => boxes.some(({ rect }) =>
    x >= rect.left && x <= rect.right && Math.abs(y - rect[side]) <= reach * scale);
  for (const line of lines) {
    const [start, end] = [line[0], line[line.length - 1]];
    const isNear = (one, other) => Math.hypot(one.x - other.x, one.y - other.y) < 1;
    const joins = (point, pick) => lines.some((other) => isNear(pick(other), point));
    if (!joins(start, (other) => other[other.length - 1]) && !touches(onScreen(start), "bottom", 5)) {
      faults.push(`a line starts nowhere, at ${start.x},${start.y}`);
    }
    if (!joins(end, (other) => other[0]) && !touches(onScreen(end), "top", 12)) {
      faults.push(`a line ends nowhere, at ${end.x},${end.y}`);
    }
  }
  return faults;
}"""


def unpacked(path):
    text = path.read_text(encoding="utf-8")
    parts = re.findall(r'<script type="text/plain" id="part-[^"]*">([^<]*)</script>', text)
    return text + "".join(zlib.decompress(base64.b64decode(part)).decode() for part in parts)


@pytest.mark.parametrize("style", ["cards", "classic"])
@pytest.mark.parametrize(
    "graph",
    [
        "resources/examples/gated_network.yaml",
        "resources/examples/gpu_fallback.yaml",
        "tests/data/onnx_models/control.onnx",
        "tests/data/pymc/shops.yaml",
        "tests/data/torch/tagger.pt2.gz",
    ],
)
def test_boxes_stay_apart_and_lines_stay_joined_at_every_level(open_page, graph, style):
    page = open_page("render", ROOT / graph, "--depth", "0", "--style", style)
    assert page.evaluate(FAULTS_OF_THE_PICTURE) == []
    while page.locator("#canvas [aria-expanded=false]").count():
        page.keyboard.press("l")
        assert page.evaluate(FAULTS_OF_THE_PICTURE) == []


def test_names_stay_text(open_page, network):
    page = open_page(
        "render", network("<img src=x onerror=alert(2)>.onnx", input_name="</script>" + MARKUP, head=MARKUP)
    )
    assert page.title() == "<img src=x onerror=alert(2)>.onnx"
    page.fill("#search", "onerror")
    for _ in range(3):
        page.keyboard.press("Enter")
        expect(page.locator("#details")).to_contain_text(MARKUP)
    page.reload()
    expect(page.locator("#details")).to_contain_text(MARKUP)
    expect(page.locator("#canvas")).to_contain_text("</script><img")
    expect(page.locator("img")).to_have_count(0)


def test_the_summary_has_what_the_file_says_of_itself(open_page, network):
    details = open_page("render", network()).locator("#details")
    expect(details).to_contain_text(re.compile(r"description\s*Four layers\s*licence\s*MIT"))


def test_it_holds_no_weights(write_page, network):
    path = network()
    model = onnx.load(path)
    before = unpacked(write_page("render", path))
    assert "mlp/down.bias" in before
    for weight in model.graph.initializer:
        weight.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weight) * 3 + 1, weight.name))
    onnx.save(model, path)
    assert unpacked(write_page("render", path)) == before


def test_a_file_that_is_damaged_says_so(tab, write_page, network):
    path = write_page("render", network())
    path.write_text(re.sub(r'(id="part-rooms">.{40})[^<]*', r"\1", path.read_text(encoding="utf-8")), encoding="utf-8")
    tab.goto(path.as_uri())
    expect(tab.locator("#failure")).to_contain_text("cut short")


def test_it_works_inside_a_notebook(tab, network, monkeypatch, tmp_path):
    shown = []
    shell = types.SimpleNamespace(kernel=None)
    display = types.SimpleNamespace(display=lambda bundle, raw: shown.append(bundle))
    monkeypatch.setitem(sys.modules, "IPython", types.SimpleNamespace(get_ipython=lambda: shell))
    monkeypatch.setitem(sys.modules, "IPython.display", display)
    opscope.show(network(input_name=MARKUP), "--depth", "1")
    notebook = tmp_path / "notebook.html"
    notebook.write_text(f"<meta charset=utf-8>{shown[0]['text/html']}", encoding="utf-8")
    tab.goto(notebook.as_uri())
    frame = tab.frame_locator("iframe")
    frame.locator("#canvas").get_by_text("layer ×4", exact=True).dblclick()
    frame.locator("#canvas").get_by_text("attention", exact=True).click()
    frame.locator("#details .choices a", has_text="layer.1").click()
    expect(frame.locator("#breadcrumb a")).to_have_text(["encoder", "layer.1", "attention"])
    assert tab.url == notebook.as_uri()
