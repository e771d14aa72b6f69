import io
import re

import numpy as np
import pandas as pd
import pytest

from livepapers import catalogue, w2sg
from livepapers.reports import report_html
from livepapers.w2sg import templates, wording
from livepapers.w2sg.examples import EXAMPLES
from pages.w2sg_views import sharing
from pages.w2sg_views.scenario import Scenario
from pages.w2sg_views.sidebar import PRESETS
from tests.apptest import charts, open_lab, plain, run
from tests.w2sg.samples import TINY_MODEL, noisy_pool, npy, npz

TABS = ("Ranking", "One pair", "Why it works", "Claims", "Method", "Your data")


def answer(app):
    return next(plain(text) for text in app.main.markdown if "supervisors" in text.value)


def visit(app, tab):
    app.query_params["w2s_view"] = app.session_state["w2s_view"] = tab
    assert next(one for one in run(app).tabs if one.label == tab).children
    return app


def notebook_answer(app, tab="Ranking"):
    app.session_state["w2s_share"] = True
    names = {}
    exec(visit(app, tab).code[-1].value, names)
    return wording.answer(names["ranking"])


def test_every_preset_task_and_metric_gives_the_librarys_answer():
    app = open_lab("w2sg", w2s_map="true")
    for task, by, (preset, values) in zip(EXAMPLES, wording.SYMBOLS, PRESETS.items(), strict=True):
        app.selectbox(key="w2s_task").set_value(task)
        app.selectbox(key="w2s_by").set_value(by)
        app.selectbox(key="w2s_preset").set_value(preset)
        run(app)
        settings = w2sg.Settings(**{key[4:]: value for key, value in values.items()})
        assert answer(app) == wording.answer(w2sg.rank(w2sg.load_example(task), settings, by))
        assert len(charts(app)) == 2
        saturated = any("saturated" in plain(warning) for warning in app.warning)
        assert saturated or preset != "Saturated metric"
    assert notebook_answer(app) == answer(app)


@pytest.mark.parametrize(
    ("link", "keys"),
    [
        ({"w2s_view": "One pair"}, ["w2s_alpha_weak", "w2s_beta_weak", "w2s_alpha_strong"]),
        ({"w2s_view": "Why it works"}, ["w2s_eta", "w2s_tail_toy", "w2s_directions"]),
        ({"w2s_view": "Why it works", "w2s_setting": "Spiked model"}, ["w2s_shared"]),
    ],
)
def test_both_ends_of_each_slider_redraw_its_tab(link, keys):
    app = open_lab("w2sg", **link)
    for key in keys:
        drawn = set()
        for end in (0, -1):
            slider = app.get_by_key(key)
            if slider.type == "slider":
                slider.set_value(type(slider.value)((slider.min, slider.max)[end]))
            else:
                slider.set_value(float(slider.options[end].replace(",", "")))
            run(app)
            assert not app.error
            drawn.add("".join(charts(app)))
        assert len(drawn) == 2, key


def upload(app, index, *files):
    for name, content in files:
        app.file_uploader[index].upload(name, content)
    return run(app)


def test_the_samples_rank_with_and_without_labels_on_every_tab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    app = open_lab("w2sg", w2s_view="Your data", w2s_map="true")
    samples = [("embeddings.npz", templates.embeddings()), ("labels.csv", templates.labels())]
    for index, (name, content) in enumerate(samples):
        (tmp_path / name).write_bytes(content)
        upload(visit(app, "Your data"), index, (name, content))
        assert re.match(r"Of 6 supervisors, .* picks embeddings\.npz: weak_c;", answer(app))
        assert ("in real training" in answer(app)) == bool(index)
        for tab in TABS:
            assert not visit(app, tab).error
        assert notebook_answer(app) == answer(app)
        assert "not your data" in plain(app.info[0])
    visit(app, "Your data").button(key="w2s_embeddings_remove").click()
    run(app)
    assert "MiniLM" in answer(app)


def test_one_supervisor_is_enough_and_a_bad_file_is_named():
    weak, strong, _ = noisy_pool()
    app = open_lab("w2sg", w2s_view="Your data")
    upload(app, 0, ("strong.npy", npy(strong)), ("only.npy", npy(weak["noise 1.0"])))
    assert f"only.npy has m₁ = {w2sg.score(weak['noise 1.0'], strong).m1:.3f}" in answer(app)
    holes = np.where(strong > 2, np.nan, strong)
    upload(app, 0, ("strong.npy", npy(strong)), ("holes.npy", npy(holes)))
    assert plain(app.error[0]).startswith("holes.npy has NaN")
    for tab in TABS[:4]:
        assert not visit(app, tab).error


def test_texts_are_embedded_by_named_models_and_never_by_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    models = {"w2s_strong_model": TINY_MODEL, "w2s_weak_models": f"{TINY_MODEL}:0-1"}
    app = open_lab("w2sg", w2s_view="Your data", w2s_source="Texts", w2s_max_tokens=30, **models)
    rows = pd.read_csv(io.BytesIO(templates.texts()))[:90]
    upload(app, 0, ("texts.csv", rows.to_csv(index=False).encode()))
    app.button(key="w2s_own_start").click()
    run(app)
    assert re.match("Of 2 supervisors, .*; in real training", answer(app))
    assert re.search(r"Truncated texts, of 90: \d+ at 30 tokens", plain(app.info[0]))
    rows.to_csv("texts.csv", index=False)
    with (tmp_path / "embeddings.npz").open("wb") as stream:
        app.session_state["_w2s_adopted"].embeddings.write(stream)
    assert notebook_answer(app, "Your data") == answer(app).replace(
        "picks ", "picks embeddings.npz: "
    )
    app.text_input(key="w2s_strong_model").set_value(str(tmp_path))
    run(app)
    assert "is not a Hugging Face name" in plain(app.error[0])


def test_the_button_recomputes_an_example_and_finds_the_shipped_values():
    pytest.importorskip("rdkit")
    app = open_lab("w2sg", w2s_view="Method", w2s_task="Molecules (analogue)")
    run(app.button(key="w2s_recompute_start").click())
    found = re.search(r"for 23 supervisors.* is (\S+) in m₁", plain(app.info[0]))
    assert float(found[1]) < 0.01  # RDKit's releases add descriptors, so this need not be zero


@pytest.mark.parametrize("labelled", [False, True])
def test_the_report_of_ones_own_data_keeps_names_as_text(labelled):
    weak, strong, y = noisy_pool()
    weak["<script>alert(1)</script>"] = strong
    study = w2sg.compare(weak, strong, labels=y if labelled else None)
    scenario = Scenario("own", study, w2sg.Settings(), "m1", w2sg.Toy(), w2sg.Toy(), "")
    html = report_html(catalogue.lab("w2sg"), sharing.report(scenario))
    assert "picks &lt;script&gt;alert(1)" in html
    assert "<script>alert(1)" not in html


def test_a_link_to_someone_elses_data_says_that_it_shows_an_example():
    assert answer(open_lab("w2sg", w2s_task="Your data")).startswith("None of your data is loaded")


def click_point(visitor, selector):
    point = visitor.page.locator(selector).first
    point.scroll_into_view_if_needed()
    box = point.bounding_box()
    visitor.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    visitor.page.wait_for_timeout(300)
    visitor.page.mouse.down()
    visitor.page.mouse.up()
    return visitor.settle()


def test_a_deep_link_opens_and_clicks_choose_settings_and_a_supervisor(visitor):
    visitor.open("/weak-to-strong?w2s_task=Molecules+(analogue)&w2s_beta_weak=0.1&w2s_map=true")
    molecules = w2sg.load_example("freesolv")
    assert visitor.answer() == wording.answer(w2sg.rank(molecules, w2sg.Settings(beta_weak=0.1)))
    click_point(visitor, ".st-key-w2s_grid .scatterlayer .point")
    corner = w2sg.Settings(1e-4, 0.03, 1e-4, 1e-3)
    assert visitor.answer() == wording.answer(w2sg.rank(molecules, corner))
    page = click_point(visitor, ".st-key-w2s_ranking .scatterlayer .point")
    page.get_by_text("Morgan, 16 bits ranks").wait_for()
    assert "w2s_pair=Morgan" in page.url


def test_uploaded_names_stay_text_on_the_page_and_in_the_download(visitor):
    weak, strong, _ = noisy_pool()
    hostile = "<img src=x> ![a](b) $x$"
    content = npz(strong=strong, **{hostile: weak["noise 0.2"], "other": weak["noise 4.0"]})
    visitor.open("/weak-to-strong?w2s_view=Your+data")
    page = visitor.upload("w2s_embeddings", "=1+1.npz", content)
    page.get_by_role("button", name="Open the ranking").wait_for()
    visitor.click("Open the ranking")
    assert (
        f"Of 2 supervisors, the label-free metric m₁ picks =1+1.npz: {hostile};" in visitor.answer()
    )
    assert not page.locator("[data-testid=stMain] img").count()
    table = pd.read_csv(io.BytesIO(visitor.download("w2s_table_csv")))
    assert table.supervisor[0] == f"'=1+1.npz: {hostile}"
    assert table.m1[0] == pytest.approx(w2sg.score(weak["noise 0.2"], strong).m1)
