import base64
from html.parser import HTMLParser

import numpy as np
import opscope
import pytest

pm = pytest.importorskip("pymc")
import pytensor.tensor as pt  # noqa: E402


class Shown(HTMLParser):
    """What a notebook would make of a report."""

    def __init__(self, report):
        super().__init__()
        self.tags, self.texts, self.picture = set(), [], ""
        self.feed(report._repr_html_())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        if tag == "img":
            self.picture = base64.b64decode(dict(attrs)["src"].split(",")[1]).decode()

    def handle_data(self, data):
        self.texts.append(data)


def regression(prior_sd=1, likelihood="y"):
    with pm.Model() as model:
        pm.StudentT(likelihood, 4, mu=pm.Normal("b", 0, prior_sd), sigma=1, observed=np.linspace(-3, 3, 200_000))
    return model


def test_a_profile_shows_each_variable_as_text():
    report = opscope.profile(regression(likelihood="<i>y"), seconds=0.1)
    assert {row["variable"]: row["is"] for row in report.rows} == {"<i>y": "StudentT(4, b, 1)", "b": "Normal(0, 1)"}
    assert sum(float(row["share"].rstrip("%")) for row in report.rows) == pytest.approx(100, abs=1)
    shown = Shown(report)
    assert "<i>y" in shown.texts
    assert "table" in shown.tags
    assert "i" not in shown.tags
    assert "&lt;i&gt;y" in shown.picture
    assert "By variable" in repr(report)


def test_a_profile_of_a_plain_graph_runs_on_the_given_inputs():
    report = opscope.profile(pt.tanh(pt.dvector("x")), inputs={"x": np.ones(37)}, seconds=0.01)
    assert report.data["nodes"][0]["outputs"][0]["shape"] == [37]
    assert "table" not in Shown(report).tags


def test_a_diff_names_the_prior():
    report = opscope.diff(regression(1), regression(10))
    assert [(row["variable"], row["how"]) for row in report.rows] == [("b", "Normal(0, 1) → Normal(0, 10)")]
    assert "Normal(0, 10)" in Shown(report).picture
