"""These tests drive the HTML page in headless Chromium. They need onnx, playwright, and the program in OPSCOPE."""

import os
import shutil
import subprocess

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from playwright.sync_api import sync_playwright

LAYERS = 4
WIDTH = 16


class Network:
    """Nodes that are named as PyTorch's exporter names them, over activations of float32[batch,16]."""

    def __init__(self):
        self.nodes, self.weights = [], []
        self.random = np.random.default_rng(0)

    def op(self, scope, op, *inputs, **attributes):
        name = f"/{scope}/{op}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(op, inputs, [name + "_out"], name, **attributes))
        return name + "_out"

    def weight(self, name, *shape):
        self.weights.append(numpy_helper.from_array(self.random.normal(size=shape).astype("float32"), name))
        return name

    def linear(self, scope, value):
        product = self.op(scope, "MatMul", value, self.weight(f"{scope}.weight", WIDTH, WIDTH))
        return self.op(scope, "Add", product, self.weight(f"{scope}.bias", WIDTH))

    def layer(self, scope, value, activation):
        query, key = (self.linear(f"{scope}/attention/{name}", value) for name in ("query", "key"))
        scores = self.op(f"{scope}/attention", "Softmax", self.op(f"{scope}/attention", "Sub", query, key))
        value = self.op(scope, "Add", scores, value)
        hidden = self.op(f"{scope}/mlp", activation, self.linear(f"{scope}/mlp/up", value))
        return self.op(scope, "Add", self.linear(f"{scope}/mlp/down", hidden), value)


def network_model(edited_layer=None, input_name="tokens", head="head"):
    """Equal layers, and then a head that casts to float64. The edited layer has Tanh in place of Relu."""
    network = Network()
    value = input_name
    for index in range(LAYERS):
        value = network.layer(f"encoder/layer.{index}", value, "Tanh" if index == edited_layer else "Relu")
    value = network.op(head, "Exp", network.op(head, "Cast", value, to=TensorProto.DOUBLE))
    graph = helper.make_graph(
        network.nodes,
        "network",
        [helper.make_tensor_value_info(input_name, TensorProto.FLOAT, ["batch", WIDTH])],
        [helper.make_tensor_value_info(value, TensorProto.DOUBLE, ["batch", WIDTH])],
        network.weights,
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], doc_string="Four layers")
    helper.set_model_props(model, {"licence": "MIT", head: head})
    return model


@pytest.fixture
def network(tmp_path):
    def save(name="network.onnx", **options):
        onnx.save(network_model(**options), tmp_path / name)
        return tmp_path / name

    return save


@pytest.fixture
def write_page(tmp_path):
    def write(*words):
        path = tmp_path / "page.html"
        subprocess.run([os.environ.get("OPSCOPE", "opscope"), *map(str, words), "-o", path], check=True)
        return path

    return write


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def tab(browser):
    """A test fails if its page has an error, opens a dialog, or asks for anything but a file."""
    context = browser.new_context(viewport={"width": 1200, "height": 800}, offline=True)
    context.set_default_timeout(20_000)
    page = context.new_page()
    faults = []
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request.url))
    yield page
    context.close()
    assert not faults


@pytest.fixture
def open_page(tab, write_page):
    def open_it(*words, link=""):
        tab.goto(write_page(*words).as_uri() + link)
        tab.wait_for_selector("body[data-state=ready]", state="attached")
        return tab

    return open_it
