import io
from urllib.parse import parse_qs, urlparse

import pandas as pd
from pytest import approx

from livepapers.performative import Scenario, wording
from livepapers.performative.stories import STORIES
from livepapers.performative.study import Study


def click_map(visitor, across, up):
    """Click at these shares of the map's width and height. Returns the numbers in the link."""
    before = visitor.page.url
    box = visitor.page.locator(".st-key-perf_map .nsewdrag").bounding_box()
    x, y = box["x"] + across * box["width"], box["y"] + (1 - up) * box["height"]
    visitor.page.mouse.move(x, y)
    visitor.page.locator(".st-key-perf_map .hovertext").wait_for()
    visitor.page.mouse.click(x, y)
    visitor.page.wait_for_function("before => location.href !== before", arg=before)
    link = parse_qs(urlparse(visitor.settle().url).query)
    return float(link["perf_alpha"][0]), float(link["perf_pi"][0])


def test_a_click_on_the_map_loads_that_world_and_its_link_restores_it(new_visitor):
    visitor = new_visitor()
    visitor.open("/performative?perf_view=Regimes")
    for across, up in ((0.805, 0.305), (0.255, 0.905)):  # a contested cell, then a settling one
        alpha, pi = click_map(visitor, across, up)
        assert alpha == approx(2 * across - 1, abs=0.021)
        assert pi == approx(100 * up, abs=1.01)
        expected = wording.answer(Study(Scenario(alpha=alpha, pi=pi / 100 - 0.5), STORIES["poll"]))
        assert visitor.answer() == expected
    other = new_visitor()
    other.open(visitor.page.url)
    assert other.answer() == expected


def test_a_template_goes_back_in_and_its_file_name_stays_text(visitor):
    page = visitor.open("/performative?perf_view=Your+data")
    name = "![x](y.png) <b>log $a$.csv"
    visitor.upload("perf_log", name, visitor.download("perf_rows"))
    page.get_by_text("This is an association").wait_for()
    assert page.get_by_text("1,200 outcomes were added up into 30 periods").count()
    numbers = pd.read_csv(io.BytesIO(visitor.download("perf_fit_chart_csv")))
    assert list(numbers["trials"]) == [40] * 30

    visitor.click("Load the fitted world")
    page.locator(".st-key-perf_paths .js-plotly-plot").wait_for()
    assert f"Fitted to the log “{name}”" in page.inner_text("body").replace("\u2060", "")
    assert "a forecaster who optimises" in visitor.answer()
    visitor.click("Share")
    page.get_by_text("A link cannot carry your log").wait_for()
