import time
from dataclasses import replace

import pytest
from pytest import approx
from streamlit.testing.v1 import AppTest

from livepapers.catalogue import lab
from livepapers.performative import Scenario, fit, sharing, simulation, wording
from livepapers.performative.claims import claims
from livepapers.performative.simulation import EXAMPLES
from livepapers.performative.stories import STORIES
from livepapers.performative.study import Evidence, Study
from livepapers.reports import report_html
from scripts.chromium import ROOT
from tests.apptest import charts, open_lab, plain, run

TABS = ["Story", "Regimes", "Trade-off", "Unknown dynamics", "Claims", "Method"]
LOG = EXAMPLES["random"].log()


def text(app):
    return " ".join(plain(element) for element in [*app.main.markdown, *app.main.caption])


def upload(app, frame, name="log.csv"):
    app.file_uploader[0].upload(name, frame.to_csv(index=False).encode())
    return run(app)


def study_of(**numbers):
    return Study(Scenario(**numbers), STORIES["own"])


def test_each_story_is_one_click_away_in_its_own_words_and_marked_illustrative():
    expected = {
        "drug": "publishes 65.3% and patients' response rate is 61.4%, against 60.0%",
        "credit": "publishes 3.4% and borrowers' default rate is 12.5%, against 15.0%",
        "traffic": "drivers' chance of a jam swinging from 29.2% to 80.3%",
        "bank": "savers' withdrawal rate is 12.1%, against 45.0%",
        "poll": "publishes 57.3% and voters' support is 54.5%, against 52.0%",
    }
    app = open_lab("performative")
    for key, sentence in expected.items():
        shown = text(run(app.radio(key="perf_story").set_value(key)))
        assert sentence in shown
        assert "Illustrative: the numbers are invented" in shown
        assert "Model after Tsoy et al., formulas derived independently" in shown


def test_a_changed_story_says_so_and_can_be_restored():
    app = open_lab("performative", perf_alpha=-0.3)
    assert "changed from the story's own numbers" in text(app)
    assert STORIES["poll"].premise not in text(app)
    assert "publishes 57.3%" in text(run(app.button(key="perf_restore").click()))


@pytest.mark.parametrize(
    ("numbers", "verdict", "holds"),
    [
        ({}, "amplifies both bias and shift", [True] * 4),
        ({"alpha": -0.4, "pi": 0.2}, "more bias and less shift", [True, True, False, False]),
        ({"alpha": 0}, "the same side effects", [False] * 4),
    ],
)
def test_the_verdict_and_the_claims_follow_the_setting(numbers, verdict, holds):
    study = study_of(**numbers)
    assert verdict in wording.answer(study)
    assert [claim.holds for claim in claims(study)[:4]] == holds


def test_the_estimator_checks_can_hold_fail_or_not_apply():
    def verdicts(**numbers):
        return [claim.holds for claim in claims(study_of(**numbers))[4:]]

    assert verdicts(alpha=0.3, p0=0.2) == [True, True]
    assert verdicts(alpha=0.3, p0=0) == [False, False]
    assert verdicts(alpha=0) == [None, None]


def test_a_finite_path_is_never_reported_as_a_long_run():
    answer = wording.answer(study_of(horizon=30))
    assert answer.startswith("On average over 30 periods")
    assert "long run" not in answer


@pytest.mark.parametrize(
    "link",
    [
        {"perf_alpha": -0.6, "perf_lam": 0.3, "perf_pi": 70, "perf_deployment": "Rapid"},
        {"perf_alpha": 0.7, "perf_pi": 50, "perf_p0": 50, "perf_finite": "true", "perf_horizon": 1},
        {"perf_alpha": 0.99, "perf_lam": 0.99, "perf_pi": 100, "perf_p0": 100, "perf_gamma": 1},
        {"perf_alpha": 0, "perf_lam": 0, "perf_finite": "true", "perf_horizon": 2, "perf_gamma": 1},
    ],
    ids=["oscillating", "tie", "no loss at all", "no pull"],
)
def test_every_tab_draws_at_the_edges_of_the_model(link):
    for tab in TABS:
        more = {"perf_map_layer": "Bias", "perf_surface": "true", "perf_effects": "true"}
        app = open_lab("performative", perf_view=tab, **more, **link)
        assert not app.error, tab
        assert not {"nan", "inf", "nan%", "inf%"} & set(text(app).split()), tab
        assert charts(app) or tab in ("Claims", "Method")


def test_both_ends_of_every_slider_in_a_tab_draw():
    for tab, key in (("Regimes", "perf_retrain_from"), ("Trade-off", "perf_remove")):
        app = open_lab("performative", perf_view=tab)
        drawn = len(charts(app))
        for end in (app.slider(key=key).min, app.slider(key=key).max):
            assert len(charts(run(app.slider(key=key).set_value(int(end))))) == drawn
    for samples, quantity, result in ((1, "Bias", "ties with"), (1000, "Loss", "loses to")):
        link = {"perf_samples": samples, "perf_quantity": quantity, "perf_learning": "Episodic"}
        app = open_lab("performative", perf_view="Unknown dynamics", perf_p0=51, **link)
        assert f"**{result}**" in text(app)
        assert "Optimistic" in text(app)


def test_a_closed_form_is_shown_only_where_it_is_valid():
    assert r"\omega^t" in " ".join(
        m.value for m in open_lab("performative", perf_view="Method").markdown
    )
    clipped = {"perf_alpha": 0.25, "perf_lam": 0.6, "perf_pi": 80, "perf_p0": 50}
    app = open_lab("performative", perf_view="Method", **clipped)
    assert "is not valid here" in text(app)
    assert r"\omega" not in " ".join(element.value for element in app.markdown)


def test_choosing_the_other_axis_swaps_them():
    app = open_lab("performative", perf_view="Regimes")
    run(app.selectbox(key="perf_map_x").set_value("pi"))
    assert app.selectbox(key="perf_map_y").value == "alpha"
    assert not app.error


def test_the_exact_pass_is_offered_for_approximate_cells_and_then_goes():
    link = {"perf_finite": "true", "perf_horizon": 3, "perf_map_layer": "Shift"}
    app = open_lab("performative", perf_view="Regimes", **link)
    assert "Approximate" in charts(app)[0]
    run(app.button(key="perf_map_exact_start").click())
    assert "Approximate" not in charts(app)[0]


def test_an_upload_is_an_association_with_a_plan_until_it_is_said_to_be_randomised(monkeypatch):
    monkeypatch.setattr(simulation, "PLAN_RUNS", 1)
    app = upload(open_lab("performative", perf_view="Your data"), LOG.to_frame().iloc[::-1])
    assert "have been sorted" in plain(app.info[0])
    assert "This is an association" in text(app)
    assert "expect an interval" in text(run(app.button(key="perf_plan_start").click()))

    question = next(group for group in app.segmented_control if "randomised" in group.key)
    run(question.set_value("Yes"))
    assert "The predictions are self-fulfilling" in text(app)
    assert "A dither plan" not in [heading.value for heading in app.subheader]

    upload(app, LOG.to_frame().head(30))
    assert "This is an association" in text(app)


def test_the_fitted_world_loads_into_the_other_views_with_its_caveat():
    app = upload(open_lab("performative", perf_view="Your data"), LOG.to_frame())
    run(app.button(key="perf_load").click())
    fitted = fit(LOG)
    assert app.slider(key="perf_alpha").value == approx(fitted.alpha, abs=5e-4)
    assert app.slider(key="perf_pi").value == approx(100 * fitted.pi + 50, abs=0.05)
    assert "Fitted to the log “log.csv”. It was not randomised" in text(app)


def test_unknown_columns_can_be_picked_and_a_bad_log_gets_its_message():
    app = open_lab("performative", perf_view="Your data")
    upload(app, LOG.to_frame().rename(columns={"trials": "asked"}))
    run(next(box for box in app.selectbox if box.label == "Trials").set_value("asked"))
    assert "This is an association" in text(app)
    upload(app, LOG.to_frame().assign(prediction=0.5))
    assert "the prediction is constant" in plain(app.error[0])


def test_the_notebook_code_reproduces_the_result_and_the_fit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = "it's <b>my log.csv"
    LOG.to_frame().to_csv(name, index=False)
    evidence = Evidence(name, fit(LOG, deployment="rapid", shocks=False), randomised=False)
    study = Study(replace(STORIES["traffic"].scenario, horizon=7), STORIES["traffic"], "", evidence)
    exec(sharing.notebook(study), names := {})
    assert names["solution"].objective == study.solution.objective
    assert names["prm"].shift == study.impacts[0].shift
    assert names["fitted"].intervals == evidence.fit.intervals

    report = report_html(lab("performative"), sharing.report(study))
    assert "This is an association" in report
    assert "&lt;b&gt;my log.csv" in report
    assert "<b>my log" not in report


def test_a_slow_solve_shows_progress_and_can_be_cancelled(monkeypatch):
    from livepapers.performative import solver

    real = solver.step_back
    monkeypatch.setattr(solver, "same_shape", lambda *_: False)
    monkeypatch.setattr(solver, "step_back", lambda *given: time.sleep(0.02) or real(*given))
    app = AppTest.from_file(str(ROOT / "pages" / "_shell.py"), default_timeout=60)
    app.run().switch_page("performative.py").run()
    assert app.get("progress") and not app.error
    app.button(key="perf_solve_cancel").click().run()
    assert "cancelled" in plain(app.sidebar.info[0])
    assert app.session_state["_jobs"]["perf_solve"][1].wait(5)
