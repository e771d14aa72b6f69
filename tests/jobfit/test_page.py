import json
from dataclasses import replace

import pytest

from livepapers import jobfit
from livepapers.jobfit import sharing
from livepapers.jobfit.saved import scenario_json
from livepapers.jobfit.wording import answer, percent
from pages.jobfit_views.settings import PRESETS
from tests.apptest import charts, open_lab, plain, run
from tests.jobfit.reference import DATA
from tests.jobfit.releases import LAWYERS, tables, zipped

ANALYSES = ["Team", "The cliff", "Merging and compression", "Plan", "Claims"]
ROLES = (
    b"role,task,skill,level\nClerk,File,Reading,0.4\nClerk,File,Typing,0.6\nCook,Fry,Timing,0.5\n"
)


def open_tab(tab, **link):
    return open_lab("jobfit", job_view=tab, **link)


def headline(app):
    return plain(app.main.markdown[0])


def give(app, name, content):
    app.file_uploader[0].upload(name, content)
    run(app)


def go(app, **state):
    for key, value in state.items():
        app.session_state[key] = value
    run(app)


def test_it_opens_on_the_case_study_and_says_what_results_are_not():
    app = open_lab("jobfit")
    assert headline(app) == answer(jobfit.Scenario())
    assert [metric.value for metric in app.metric] == [
        "88.8%",
        "67.5%",
        "99.5%",
        "+10.7 points",
        "8.8%",
    ]
    assert any("no forecast of job loss" in plain(caption) for caption in app.caption)


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_works_on_every_analysis_and_its_notebook_agrees(preset):
    app = open_lab("jobfit")
    app.selectbox(key="job_preset").select(preset)
    run(app)
    assert app.selectbox(key="job_preset").value == preset
    shown = [metric.value for metric in app.metric][:3]
    go(app, job_share=True)
    notebook = {"print": lambda *values: None}
    exec(app.code[-1].value, notebook)
    result = notebook["result"]
    assert [percent(one.success) for one in (result.human, result.ai, result.team)] == shown
    for tab in ANALYSES[1:]:
        go(app, job_view=tab)
        assert not app.error and (charts(app) or tab == "Claims"), tab


@pytest.mark.parametrize(
    ("tab", "part"),
    [("The cliff", ""), ("Merging and compression", ""), ("Plan", ""), ("Your data", "Roster")],
)
def test_both_ends_of_the_sliders_on_a_tab_work(tab, part):
    app = open_tab(tab, job_data=part)
    assert app.main.slider
    for key, low, high in [(s.key, s.min, s.max) for s in app.main.slider]:
        for end in (low, high):
            app.slider(key=key).set_value(end)
            run(app)
            assert charts(app) and not app.error, (key, end)


@pytest.mark.parametrize(
    "link",
    [
        {"job_h": "Worst", "job_g": "Worst", "job_f": "Worst", "job_tau": 0.65},
        {"job_human_action_shape": "Polynomial", "job_human_action": 1, "job_split": "Mirrored"},
        {
            f"job_{who}_{level}_sigma": 0
            for who in ("human", "ai")
            for level in ("decision", "action")
        },
        {"job_human_decision": 1, "job_human_decision_start": 0, "job_tau": 0},
    ],
    ids=["worst", "polynomial", "no noise", "no room"],
)
def test_unusual_models_work_on_every_analysis(link):
    app = open_lab("jobfit", **link)
    for tab in ANALYSES:
        go(app, job_view=tab)
        assert not app.error, tab


@pytest.mark.parametrize("fold", ["team", "human", "ai", "rules"])
def test_both_ends_of_the_folded_sliders_give_a_result_or_a_message(fold):
    app = open_lab("jobfit")
    always = {slider.key for slider in app.sidebar.slider}
    go(app, **{f"job_fold_{fold}": True})
    folded = [(s.key, s.min, s.max, s.value) for s in app.sidebar.slider if s.key not in always]
    assert folded
    for key, *values in folded:
        for value in values:
            go(app, **{f"job_fold_{fold}": True, key: value})
            assert app.slider(key=key).value == value
            assert charts(app) or "a + c" in plain(app.error[0])


def test_a_sampled_result_shows_its_error_bar():
    app = open_lab("jobfit", job_f="Worst", job_tau=0.48)
    assert "±" in app.metric[0].value


def test_an_impossible_profile_is_a_message_and_the_controls_stay():
    app = open_lab("jobfit", job_human_action_start=0.5)
    assert "Human action profile" in plain(app.error[0])
    app.slider(key="job_human_action").set_value(0.5)
    run(app)
    assert not app.error


def test_a_link_opens_an_occupation_by_title_or_code_and_owns_up_to_a_missing_role():
    for name in ("Lawyers", LAWYERS):
        app = open_lab("jobfit", job_role=name, job_difficulty=0.6)
        assert headline(app) == answer(jobfit.Scenario(jobfit.occupation(name, difficulty=0.6)))
    assert "not loaded here" in plain(open_lab("jobfit", job_role="Yours: Clerk").info[0])


def test_the_threshold_can_be_set_to_the_baseline():
    app = open_tab("Occupations", job_role="Lawyers", job_baseline=0.8)
    app.button(key="job_rebase").click()
    run(app)
    assert "the human succeeds 80.0%" in headline(app)


def test_an_uploaded_release_is_one_visitors_and_the_download_is_everyones(onet_server):
    app = open_tab("Occupations", job_role="Lawyers")
    give(app, "db.zip", zipped({name: t for name, t in tables().items() if name != "Skills"}))
    assert "no table 'Skills'" in plain(app.error[0])
    give(app, "db.zip", zipped(tables(later=True)))
    assert "sketch" not in headline(app) and charts(app)

    other = open_tab("Occupations", job_role="Lawyers")
    assert "sketch" in headline(other) and not onet_server.paths
    other.button(key="job_download_start").click()
    run(other)
    assert headline(other) == headline(app) == headline(open_lab("jobfit", job_role="Lawyers"))


def test_uploaded_roles_open_and_a_bad_file_leaves_them():
    app = open_tab("Your data", job_data="Upload roles")
    give(app, "roles.csv", ROLES)
    expected = answer(jobfit.Scenario(jobfit.read_roles(ROLES)[0]))
    assert headline(app) == expected
    give(app, "roles.csv", ROLES + b"Cook,Boil,,\n")
    assert "row 5" in plain(app.error[0]) and headline(app) == expected
    go(app, job_data="roster")
    give(app, "staff.csv", b"role,headcount,ability\ncook,2,low\nClerk,3,High\n")
    assert app.dataframe[-1].value["Role"].tolist() == ["Cook", "Clerk"]
    go(app, job_share=True)
    assert "cannot carry" in plain(app.info[-1])


def test_a_fit_can_be_used_for_the_ai():
    app = open_tab("Your data", job_data="Fit a profile", job_fit_level="Actions")
    records = "difficulty,score\n" + "".join(
        f"{i / 10},{0.9 - i / 20 + i % 2 / 100}\n" for i in range(11)
    )
    give(app, "scores.csv", records.encode())
    app.button(key="job_use_ai").click()
    run(app)
    fitted = jobfit.fit_profile(jobfit.read_records(records.encode())).profile
    scenario = jobfit.Scenario()
    assert headline(app) == answer(replace(scenario, ai=replace(scenario.ai, action=fitted)))


def test_a_saved_scenario_reopens_on_the_page_and_in_the_notebook(tmp_path, monkeypatch):
    saved = jobfit.load_scenario(DATA / "scenario-v1.json")
    app = open_tab("Your data", job_data="Save or open")
    give(app, "s.json", (DATA / "scenario-v1.json").read_bytes())
    assert headline(app) == answer(saved)
    give(app, "s.json", json.dumps({"kind": "other"}).encode())
    assert "not a saved" in plain(app.error[0]) and headline(app) == answer(saved)
    go(app, job_share=True)
    monkeypatch.chdir(tmp_path)
    (tmp_path / sharing.SCENARIO_FILE).write_bytes(scenario_json(saved))
    exec(app.code[-1].value, notebook := {"print": lambda *values: None})
    assert notebook["scenario"] == saved
