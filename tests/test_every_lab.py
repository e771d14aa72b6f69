"""What every lab in the catalogue must do."""

import json
from pathlib import Path

import plotly.graph_objects as go
import pytest

from livepapers.catalogue import labs
from tests import released
from tests.apptest import charts, open_lab, plain, run

ILLEGIBLE = Path(__file__).with_name("legibility.js").read_text(encoding="utf-8")
# The vendored plotly.js would draw any other kind of trace as a scatter, without an error.
BUNDLED_TRACES = {"bar", "box", "contour", "heatmap", "histogram", "image", "scatter", "violin"}
UNFOLDED = "job_show_graph=true&perf_effects=true&w2s_map=true"

pytestmark = pytest.mark.parametrize("lab", labs(), ids=lambda lab: lab.package)


def test_every_tab_draws_and_nothing_released_is_gone(lab):
    app = open_lab(lab.package)
    assert app.title[0].value == lab.question
    assert charts(app)
    pages = released.every_tab(lab)
    assert list(pages)[-2:] == ["Claims", "Method"]
    for label, app in pages.items():
        assert next(tab for tab in app.tabs if tab.label == label).children, label
        assert not [plain(error) for error in app.error], label
        for figure in charts(app):
            checked = go.Figure(json.loads(figure))  # raises on what `quick_figure` did not check
            assert {trace.type for trace in checked.data} <= BUNDLED_TRACES

    # A label may be reworded if it stays as an alias: test that link, then drop it from the record.
    assert not set(released.recorded()[lab.package]) - released.surface(lab, pages.values())


def test_both_ends_of_every_sidebar_slider_give_a_result_or_a_message(lab):
    app = open_lab(lab.package)
    ends = [(s.key, s.value, (s.min, s.max)) for s in app.sidebar.slider]
    assert ends
    for key, default, extremes in ends:
        for end in extremes:
            value = (end, end) if isinstance(default, tuple) else type(default)(end)
            app.slider(key=key).set_value(value)
            run(app)
            assert charts(app) or app.error or app.info or app.warning, (key, end)
        app.slider(key=key).set_value(default)
        run(app)


def test_the_tour_has_four_to_six_steps_and_a_link_opens_each(lab):
    app = open_lab(lab.package)
    run(app.button(key=f"{lab.prefix}_tour_start").click())
    captions = []
    while any(button.key == "tour_next" for button in app.button):
        assert not app.error
        captions.append((app.title[0].value, plain(app.main.markdown[0])))
        run(app.button(key="tour_next").click())
    assert 4 <= len(set(captions)) == len(captions) <= 6
    for number, caption in enumerate(captions, 1):
        linked = open_lab(lab.package, **{f"{lab.prefix}_tour": number})
        assert (linked.title[0].value, plain(linked.main.markdown[0])) == caption


def test_a_cold_link_shows_the_main_figure_and_the_report_opens_offline(lab, visitor, tmp_path):
    page = visitor.open(f"/{lab.address}")
    figure = page.locator(".js-plotly-plot").first
    figure.wait_for()
    box = figure.bounding_box()
    assert box["y"] + box["height"] <= 900
    answer = visitor.answer()

    visitor.click("Share")
    report = tmp_path / "report.html"
    report.write_bytes(visitor.download(f"{lab.prefix}_report"))
    page.goto(report.as_uri())
    page.locator(".js-plotly-plot .main-svg").first.wait_for()
    assert page.locator(".answer").inner_text() == answer
    assert lab.citation in page.inner_text("body")
    assert not page.evaluate(ILLEGIBLE)
    page.emulate_media(media="print")
    assert page.evaluate("document.body.scrollWidth <= document.body.clientWidth")


def test_no_label_is_cut_off_or_overlaps_on_a_phone(lab, new_visitor):
    visitor = new_visitor(width=390)
    page = visitor.open(f"/{lab.address}?{UNFOLDED}")
    tabs = page.locator(f".st-key-{lab.prefix}_view [role=tablist]").first.get_by_role("tab")
    for tab in tabs.all()[:-2]:  # Claims and Method have no figure
        tab.click()
        while visitor.settle().get_by_role("progressbar").count():
            page.wait_for_timeout(500)
        assert not page.evaluate(ILLEGIBLE), tab.inner_text()
        assert page.get_by_test_id("stMain").evaluate("e => e.scrollWidth <= e.clientWidth")
