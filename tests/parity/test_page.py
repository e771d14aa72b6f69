import base64
import json
import re

import numpy as np
import pytest

from livepapers import catalogue, parity
from livepapers.parity import wording
from livepapers.parity.figures.frames import frames
from livepapers.parity.labelled import template
from livepapers.reports import report_html
from pages.parity_views import share
from pages.parity_views.scenario import PRESETS, Scenario
from tests.apptest import charts, open_lab, plain, run

VIEWS = ["Training", "One string", "Chain of thought", "Margin", "Sweep", "Your data", "Claims"]


def text_of(app):
    kinds = (app.markdown, app.caption, app.error, app.warning, app.info, app.success)
    return "\n".join(plain(element) for kind in kinds for element in kind)


def trace_names(app):
    return [trace["name"] for trace in json.loads(charts(app)[0])["data"]]


def upload(app, name, text):
    app.file_uploader[0].upload(name, text.encode())
    return run(app)


def test_every_preset_gives_the_outcome_that_its_name_promises():
    expected = {
        "As reported": "all 126 strings right from step 231",
        "Frozen attention": "all 126 strings right from step 106",
        "Parity fails": "50.8% of 126 strings",
        "Parity by thinking": "right from step 629",
        "No regulariser": "never moves",
        "Few strings": "of those held out",
        "Steps too large": "Training diverged",
    }
    app = open_lab("parity")
    for name in PRESETS:
        app.selectbox(key="par_preset").set_value(name)
        run(app)
        assert expected[name] in text_of(app) and app.selectbox(key="par_preset").value == name


@pytest.mark.parametrize(
    "link",
    [
        {"par_task": "parity", "par_length": 2, "par_t0": 0},
        {"par_task": "parity_cot", "par_length": 5, "par_regulariser": "false", "par_t0": 1000},
        {"par_eta": 100, "par_lam": 0.5, "par_length": 20},
        {"par_task": "own", "par_held_out": 95, "par_start": 0.5, "par_freeze": "true"},
    ],
    ids=["shortest", "stuck", "diverging", "own"],
)
def test_every_tab_draws_for_awkward_runs(link):
    for view in VIEWS:
        app = open_lab("parity", par_view=view, par_steps=100, **link)
        assert not app.error, view
        assert view == "Claims" or charts(app), view
        assert " nan" not in text_of(app), view


@pytest.mark.parametrize("view", VIEWS[:4])
def test_both_ends_of_every_stepped_slider_give_a_figure(view):
    app = open_lab("parity", par_view=view, par_steps=200)
    ends = {
        "Training": {"par_eta": (0.01, 100.0), "par_lam": (0.5, 100.0), "par_steps": (100_000, 0)},
        "Chain of thought": {"par_shown": (1, 0)},
    }
    for key, values in ends.get(view, {"par_step": (0, -1)}).items():
        for value in values:
            app.select_slider(key=key).set_value(value)
            run(app)
            assert charts(app) and not app.error, (key, value)


def test_a_pinned_run_stays_while_the_controls_move():
    app = open_lab("parity")
    app.button(key="par_pin").click()
    run(app)
    app.slider(key="par_t0").set_value(300)
    run(app)
    assert "Pinned run" in trace_names(app)
    assert "(Phase 1 steps t₀: 100) ends with a loss of 0.0941" in text_of(app)
    app.button(key="par_unpin").click()
    run(app)
    assert "Pinned run" not in trace_names(app)


def test_one_string_follows_the_model_at_the_chosen_step_and_keeps_a_bad_string():
    app = open_lab("parity", par_view="One string", par_string="0011", par_step=100)
    output = parity.train().model(100).output("aabb")
    assert "Reading aabb at step 100" in text_of(app)
    assert f"T = {output:+.3g}, so it says yes, which is wrong" in text_of(app)
    app.text_input(key="par_string").set_value("abx")
    run(app)
    assert "'x' at position 3" in plain(app.error[0])
    assert app.text_input(key="par_string").value == "abx"


def test_a_flipped_thought_changes_the_answer_and_the_switch_stops_the_trained_chain():
    app = open_lab("parity", par_view="Chain of thought", par_input="abba")
    assert "is even. It is 2, so that is right" in text_of(app)
    app.selectbox(key="par_flip").set_value(1)
    run(app)
    assert "is odd. It is 2, so that is wrong" in text_of(app)
    assert text_of(app).count("**100%** right") == 2
    app.toggle(key="par_regulariser_here").set_value(False)
    run(app)
    assert text_of(app).count("**100%** right") == 1 and not app.toggle(key="par_regulariser").value


def test_a_pattern_gets_a_verdict_a_run_and_then_every_tab():
    app = open_lab("parity", par_view="Your data", par_source="Pattern", par_pattern="a*b*")
    assert "no weights get all strings of length 4" in plain(app.warning[0])
    assert "more common answer scores 78.6%" in text_of(app)
    app.text_input(key="par_pattern").set_value("a(b")
    run(app)
    assert "never closed" in plain(app.error[0])
    app.text_input(key="par_pattern").set_value("a.*")
    run(app)
    assert "Nothing rules it out" in plain(app.success[0])
    app.button(key="par_use_language").click()
    run(app)
    assert app.sidebar.text_input(key="par_pattern").value == "a.*"
    assert plain(app.main.markdown[0]).startswith("Asked whether the whole string matches a.*")


def test_a_table_with_other_headers_trains_once_its_columns_are_picked():
    app = open_lab("parity", par_view="Your data", par_source="Table", par_steps=200)
    upload(app, "mine.csv", "bits,ok\n0,1\n1,0\n01,1\n")
    for box, column in zip(app.main.selectbox, ("bits", "ok"), strict=True):
        box.set_value(column)
    assert "Trained on mine.csv, the model gets all 3 strings" in text_of(run(app))
    upload(app, "bad.csv", "string,label\nab,1\nab,0\n")
    assert "Each string needs one label" in plain(app.error[0])


@pytest.mark.parametrize("source", ["paper", "Pattern", "Table"])
def test_the_notebook_code_reproduces_the_page(source, tmp_path, monkeypatch):
    link = {"par_task": "parity_cot", "par_lam": 4, "par_start": 0.5, "par_seed": 7}
    if source != "paper":
        link = {"par_task": "own", "par_source": source, "par_held_out": 20, "par_steps": 500}
    app = open_lab("parity", **link)
    if source == "Table":
        upload(app, "it's mine.csv", template())
    app.session_state["par_share"] = True
    code = next(block.value for block in run(app).code if "import" in block.value)
    assert ("cannot carry your table" in text_of(app)) == (source == "Table")
    (tmp_path / "it's mine.csv").write_text(template())
    monkeypatch.chdir(tmp_path)
    exec(code, names := {})
    assert wording.answer(names["run"]) in text_of(app)
    assert (names["run"].loss == app.session_state["_jobs"]["par_run"][1].result().loss).all()


@pytest.mark.parametrize("rows", ["a,1", "a,1\nb,0", "aa,1\nab,1\nba,1", "aa,1\nab,0\nba,0\nbb,1"])
@pytest.mark.parametrize("changes", [{}, {"t0": 0, "held_out": 0.5}, {"eta": 1000}], ids=str)
def test_a_tiny_table_gives_a_whole_report_without_nan(rows, changes):
    table = parity.read_strings(f"string,label\n{rows}\n".encode())
    report = share.report(Scenario(parity.Settings(table, steps=300, **changes), 300, True, None))
    texts = [report.answer, *(c.measured for c in report.claims), *(c.alt for c in report.charts)]
    assert len(report.claims) == 9 and not re.search(r"\b(nan|inf)\b", " ".join(texts))
    assert all(len(chart.numbers()) for chart in report.charts)


def test_a_hostile_file_name_stays_text_in_the_report():
    table = parity.read_strings(template().encode(), "<img src=x onerror=alert(1)>.csv")
    scenario = Scenario(parity.Settings(table, steps=100), 100, True, parity.train())
    page = report_html(catalogue.lab("parity"), share.report(scenario), share.notebook(scenario))
    assert "<img src=x" not in page and "&lt;img src=x" in page


@pytest.mark.parametrize(("length", "kilobytes"), [(6, 100), (64, 700)])
def test_the_player_gets_every_snapshot_in_a_small_payload(length, kilobytes):
    trained = parity.train(parity.Settings(max_length=length))
    data = frames(trained)
    assert len(json.dumps(data)) < 1000 * kilobytes
    matrix = np.frombuffer(base64.b64decode(data["matrix"]), "<f4").reshape(len(data["steps"]), -1)
    np.testing.assert_allclose(matrix, trained.W[:, *np.transpose(data["cells"])], rtol=1e-6)
