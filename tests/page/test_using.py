"""What a reader does with the mouse and the keys."""

import re

import onnx
import pytest
from playwright.sync_api import expect


def card(page, text):
    return page.locator(f'#canvas .card:has(text:text-is("{text}"))').first


def frame_title(page, text):
    return page.locator("#canvas .title", has_text=text).first


def node_index(path, name):
    return next(index for index, node in enumerate(onnx.load(path).graph.node) if node.name.startswith(name))


def is_in_view(page, locator):
    box, view = locator.bounding_box(), page.locator("#canvas").bounding_box()
    fits_across = view["x"] <= box["x"] and box["x"] + box["width"] <= view["x"] + view["width"]
    return fits_across and view["y"] <= box["y"] and box["y"] + box["height"] <= view["y"] + view["height"]


def test_it_opens_on_the_cards_of_the_one_page_picture(open_page, network, browser):
    page = open_page("render", network())
    without_scripts = browser.new_page(java_script_enabled=False)
    without_scripts.goto(page.url)
    still = set(without_scripts.locator("svg text").all_text_contents())
    shown = set(page.locator("#canvas .card text, #canvas .title text").all_text_contents())
    assert "layer ×4" in shown
    assert shown <= still


def test_a_group_opens_and_folds(open_page, network):
    page = open_page("render", network(), "--depth", "0")
    expect(card(page, "attention")).to_have_count(0)
    card(page, "encoder").dblclick()
    card(page, "layer ×4").dblclick()
    expect(card(page, "attention")).to_have_attribute("aria-expanded", "false")
    card(page, "attention").locator(".sign").click()
    expect(card(page, "query")).to_be_visible()
    frame_title(page, "attention").locator(".sign").click()
    expect(card(page, "query")).to_have_count(0)
    page.keyboard.press("Enter")
    expect(card(page, "query")).to_be_visible()
    page.keyboard.press("Backspace")
    expect(card(page, "layer ×4")).to_have_attribute("aria-expanded", "false")
    page.keyboard.press("l")
    expect(frame_title(page, "layer ×4")).to_be_visible()
    page.get_by_role("button", name="Reset").click()
    expect(frame_title(page, "layer ×4")).to_have_count(0)


def test_dragging_moves_the_picture_and_selects_nothing(open_page, network):
    page = open_page("render", network())
    before = card(page, "tokens").bounding_box()
    page.mouse.move(before["x"] + 5, before["y"] + 5)
    page.mouse.down()
    page.mouse.move(before["x"] + 105, before["y"] + 55, steps=4)
    page.mouse.up()
    after = card(page, "tokens").bounding_box()
    assert (after["x"] - before["x"], after["y"] - before["y"]) == pytest.approx((100, 50), abs=1)
    expect(page.locator("#details h2")).to_have_text("network.onnx")


def test_zoom_keeps_what_is_under_the_pointer(open_page, network):
    page = open_page("render", network())
    before = card(page, "tokens").bounding_box()
    page.mouse.move(before["x"], before["y"])
    page.keyboard.down("Control")
    page.mouse.wheel(0, -100)
    page.keyboard.up("Control")
    page.wait_for_timeout(200)
    after = card(page, "tokens").bounding_box()
    assert after["width"] > 1.1 * before["width"]
    assert (after["x"], after["y"]) == pytest.approx((before["x"], before["y"]), abs=2)
    for _ in range(6):
        page.keyboard.press("+")
    assert not is_in_view(page, page.locator("#picture"))
    expect(page.locator("#minimap")).to_be_visible()
    page.keyboard.press("0")
    assert is_in_view(page, page.locator("#picture"))
    expect(page.locator("#minimap")).to_be_hidden()


def test_search_goes_to_a_node_in_a_later_repeat(open_page, network):
    path = network()
    page = open_page("render", path, "--depth", "0")
    page.keyboard.press("/")
    page.keyboard.type("softmax")
    expect(page.locator("#results [role=option] .note")).to_have_text(
        [f"encoder/layer.{n}/attention" for n in range(4)]
    )
    for _ in range(3):
        page.keyboard.press("Enter")
    expect(page.locator("#details")).to_contain_text("/encoder/layer.2/attention/Softmax")
    expect(page.locator("#breadcrumb a")).to_have_text(["encoder", "layer.2", "attention", "Softmax"])
    assert is_in_view(page, page.locator(".marks .selected"))
    assert page.url.endswith(f"#node={node_index(path, '/encoder/layer.2/attention/Softmax')}")
    page.keyboard.press("Escape")
    page.locator("#details .choices a", has_text="layer.0").click()
    expect(page.locator("#details")).to_contain_text("/encoder/layer.0/attention/Softmax")
    page.go_back()
    expect(page.locator("#details")).to_contain_text("/encoder/layer.2/attention/Softmax")
    page.fill("#search", "no such thing")
    expect(page.locator("#results")).to_have_text("Nothing found")


def test_every_node_has_a_link(open_page, network):
    path = network()
    nodes = onnx.load(path).graph.node
    page = open_page("render", path, "--depth", "0", link="#node=7")
    expect(page.locator("#details")).to_contain_text(nodes[7].name)
    for index, node in enumerate(nodes):
        page.evaluate("(link) => { location.hash = link; }", f"node={node.name if index % 2 else index}")
        expect(page.locator("#details")).to_contain_text(f"#{index} · {node.op_type}")
        expect(page.locator(".marks .selected")).to_have_count(1)
    page.evaluate("location.hash = 'name=encoder/layer.1/mlp'")
    expect(page.locator("#details h2")).to_have_text("mlp")


def test_the_arrow_keys_follow_the_edges_within_one_repeat(open_page, network):
    path = network()
    page = open_page("render", path, "--depth", "9", link=f"#node={node_index(path, '/encoder/layer.2/attention/Sub')}")
    page.keyboard.press("ArrowDown")
    expect(page.locator("#details")).to_contain_text(re.compile(r"name\s*/encoder/layer.2/attention/Softmax"))
    page.keyboard.press("ArrowDown")
    expect(page.locator("#details")).to_contain_text(re.compile(r"name\s*/encoder/layer.2/Add"))


def test_a_finding_leads_to_its_node(open_page, network):
    page = open_page("render", network(), "--depth", "0")
    expect(page.get_by_role("tab")).to_have_text(["Findings (1)"])
    page.locator("#rows [role=option]", has_text="float64-source").click()
    expect(page.locator("#details")).to_contain_text(re.compile(r"to\s*float64"))
    expect(page.locator(".marks .related")).to_have_count(1)  # the Exp that it reaches
    expect(page.locator("#details a[target]")).to_have_attribute("href", re.compile(r"^https://onnx\.ai/.*Cast"))


def test_the_shares_of_a_profile_add_up(open_page, network):
    page = open_page("render", network(), "--run")
    page.get_by_role("tab", name="by op").click()
    shares = [float(text.rstrip("%")) for text in page.locator("#rows .share").all_text_contents()]
    assert sum(shares) == pytest.approx(100, abs=0.1 * len(shares))
    page.locator("#rows .row", has_text="MatMul").locator(".twisty").click()
    expect(page.locator("#rows .note", has_text="encoder/layer")).to_have_count(4 * 4)
    page.locator("#rows .row", has_text="layer.3/mlp/up").click()
    expect(page.locator("#details")).to_contain_text("/encoder/layer.3/mlp/up/MatMul")


def test_a_review_opens_on_the_change(open_page, network):
    page = open_page("diff", network("old.onnx"), network("new.onnx", edited_layer=3))
    expect(page.locator("#verdict")).to_contain_text("Relu became Tanh")
    expect(page.locator("#details")).not_to_contain_text("Relu became Tanh")
    assert is_in_view(page, card(page, "Tanh"))
    page.keyboard.press("n")
    expect(page.locator("#rows [aria-selected=true]")).to_contain_text("encoder/layer.3/mlp")
    expect(page.locator("#breadcrumb")).to_contain_text("layer.3")


def test_a_focus_is_where_it_starts(open_page, network):
    page = open_page("render", network(), "--focus", "layer.2/mlp")
    expect(page.locator("#breadcrumb a")).to_have_text(["encoder", "layer.2", "mlp"])
    expect(card(page, "tokens")).to_have_count(1)


def test_it_is_drawn_by_the_time_it_has_loaded(tab, open_page, network):
    tab.add_init_script("addEventListener('load', () => (window.stateAtLoad = document.body.dataset.state))")
    assert open_page("render", network()).evaluate("window.stateAtLoad") == "ready"
