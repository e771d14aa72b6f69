import json
from dataclasses import replace

import numpy as np
import pytest

from livepapers import InputError, jobfit
from livepapers.jobfit import sharing
from livepapers.jobfit.presets import GENAI_2022
from livepapers.jobfit.roster import TEMPLATE
from livepapers.jobfit.saved import scenario_json
from livepapers.jobfit.workers import with_ability
from tests.jobfit import reference
from tests.jobfit.reference import DATA, REFERENCE, random_worker

ANSWERS = {case["name"]: case["P"] for case in REFERENCE["cases"]}
DEFAULT = jobfit.Scenario()


@pytest.mark.parametrize(
    ("name", "role", "split"),
    [
        ("programmer", "programmer", "conserving"),
        ("programmer_preset", "programmer_preset", "conserving"),
        ("programmer_preset_alt_split", "programmer_preset", "mirrored"),
    ],
)
def test_the_case_study_gives_the_reference_answers(name, role, split):
    scenario = jobfit.Scenario(jobfit.example_role(role), split=split)
    assert scenario.job.s == pytest.approx(reference.job(name).s)
    result, old = jobfit.assess(scenario), jobfit.assess(replace(scenario, ai=GENAI_2022))
    expected = [ANSWERS[f"{name}_{who}"] for who in ("human", "genai", "merged")]
    assert [result.human.success, old.ai.success, result.team.success] == pytest.approx(
        expected, abs=1e-6
    )


def test_reach_keeps_the_ai_out_of_manual_work():
    dishwashers = jobfit.Scenario(jobfit.occupation("Dishwashers", difficulty=0.3))
    assert jobfit.assess(replace(dishwashers, limit_reach=False)).ai.success > 0.5
    assert jobfit.assess(dishwashers).ai.success < 1e-6
    tasks = tuple(replace(task, reach=0) for task in DEFAULT.role.tasks)
    manual = replace(DEFAULT, role=replace(DEFAULT.role, tasks=tasks))
    assert jobfit.assess(manual).gain == pytest.approx(0, abs=1e-9)
    assert set(jobfit.assignments(manual)["Done by"]) == {"Human"}


def test_the_ais_share_of_a_subskill_is_the_part_in_reach():
    tasks = (jobfit.Task("Desk", ("Both",), weight=1), jobfit.Task("Site", ("Both",), 3, reach=0))
    role = jobfit.Role("Surveyor", (jobfit.Skill("Both", 0.9, 0.1),), tasks)
    table = jobfit.assignments(jobfit.Scenario(role))
    assert table[["Done by", "AI share"]].to_numpy().tolist() == [["Human", 0], ["Both", 0.25]]


def test_the_gain_map_agrees_with_assessing_each_ai():
    scenario = jobfit.Scenario(jobfit.occupation("Accountants and Auditors"))
    found = jobfit.gain_map(scenario)
    for i, j in [(0, 0), (80, 8), (20, 25), (99, 99), (60, 70)]:
        ai = scenario.ai.with_ability(0, found.decision[j]).with_ability(1, found.action[i])
        assert found.values[i, j] == pytest.approx(
            jobfit.assess(replace(scenario, ai=ai)).gain, abs=1e-6
        )


def test_the_trust_curve_passes_through_the_reference():
    ai = reference.worker(REFERENCE["cases"][-1]["ai"])
    curve = jobfit.trust_curve(jobfit.Scenario(jobfit.example_role("programmer_preset"), ai=ai))
    names = ("programmer_preset_human", "programmer_trust_1", "programmer_trust_1.3")
    found = np.interp([0, 1, 1.3], curve.trust, curve.success)
    assert found == pytest.approx([ANSWERS[name] for name in names], abs=1e-6)


@pytest.mark.parametrize("tau", [0.36, 0.45])
def test_a_needed_ability_is_the_nearest_edge_of_the_target(tau):
    scenario, edges = replace(DEFAULT, tau=tau), 0
    for need in jobfit.plan(scenario).needs:
        performer = scenario.team if need.assisted else scenario.human

        def meets(ability, need=need, performer=performer):
            moved = with_ability(performer, need.member, int(need.level == "action"), ability)
            return scenario.success(moved) >= scenario.target

        end = 1 if need.needed is None else need.needed
        assert len({meets(a) for a in np.linspace(need.current, end, 40)[:-1]}) == 1
        assert meets(end) == (need.needed is not None)
        if need.needed:
            assert not meets(need.needed - 2e-5)
            edges += 1
    assert edges >= 4


def test_training_a_subskill_is_like_making_it_easier():
    best = jobfit.plan(DEFAULT).training.iloc[0]
    assert (best["Skill"], best["Subskill"]) == ("Critical Thinking", "Decision")
    difficulty = np.array(DEFAULT.job.difficulty)
    difficulty[14, 0] -= 0.1 / 0.78  # the human's ability falls by 0.78 for each unit of difficulty
    after = jobfit.success_probability(
        replace(DEFAULT.job, difficulty=difficulty), DEFAULT.human, 0.45
    )
    assert best["Gain alone"] == pytest.approx(after - ANSWERS["programmer_human"], abs=1e-6)


def test_sensitivity_spans_each_changed_assumption():
    table = jobfit.plan(DEFAULT).sensitivity.set_index("Assumption")
    dependent = jobfit.assess(replace(DEFAULT, dependence=0.5)).team.success
    assert table.loc["Dependence 0 to 0.5", "Together, low"] == pytest.approx(dependent)
    trust = table.loc["Trust ±30%"]
    assert trust["Alone, low"] == trust["Alone, high"] > trust["Together, low"]


@pytest.mark.parametrize("seed", range(5))
def test_a_saved_scenario_reopens_equal(seed, tmp_path):
    rng = np.random.default_rng(seed)
    role, others = jobfit.occupation("Lawyers"), (jobfit.example_role("ladder"),)
    workers = random_worker(rng), random_worker(rng)
    scenario = jobfit.Scenario(role, *workers, tau=rng.random(), own_roles=others, roster=TEMPLATE)
    jobfit.save_scenario(scenario, tmp_path / "s.json")
    assert jobfit.load_scenario(tmp_path / "s.json") == scenario


def test_a_version_1_file_keeps_opening():
    scenario = jobfit.load_scenario(DATA / "scenario-v1.json")
    assert (scenario.role.name, scenario.roster[0].headcount) == ("Example", 3)
    assert jobfit.assess(scenario).human.success == pytest.approx(0.125, abs=1e-6)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d.update(format=2), "format version 2"),
        (lambda d: d.pop("kind"), "not a saved job-fit scenario"),
        (lambda d: d.pop("human"), "lacks the entry 'human'"),
        (lambda d: d.update(tau="high"), "τ is 'high'"),
        (lambda d: d.update(colour=1), "unknown or of the wrong kind"),
        (lambda d: d["role"]["tasks"][2].update(skills=["Juggling"]), "task 3.*'Juggling'"),
        (lambda d: d["ai"]["action"].update(kind="cubic"), "'cubic'"),
    ],
)
def test_a_bad_scenario_file_is_named(change, message):
    document = json.loads(scenario_json(DEFAULT))
    change(document)
    with pytest.raises(InputError, match=f"s.json.*{message}"):
        jobfit.load_scenario(json.dumps(document).encode(), "s.json")


def test_any_damage_to_a_scenario_file_gives_a_message_or_a_result():
    def places(node):
        for key in node if isinstance(node, dict) else range(len(node)):
            yield node, key
            if isinstance(node[key], dict | list):
                yield from places(node[key])

    document, refused = json.loads((DATA / "scenario-v1.json").read_text()), 0
    for node, key in list(places(document)):
        original = node[key]
        for node[key] in (None, -1, 10**400, "x", [], [[1]], {}, float("nan")):
            try:
                scenario = jobfit.load_scenario(json.dumps(document).encode())
            except InputError:
                refused += 1
            else:
                assert hash(scenario) and 0 <= jobfit.assess(scenario).team.success <= 1
        node[key] = original
    assert refused > 300


def test_the_report_lists_assumptions_and_warns():
    report = sharing.report(
        replace(DEFAULT, role=jobfit.occupation("Roofers"), trust=1.2, roster=TEMPLATE)
    )
    assert "t = 1.2" in report.assumptions["Merging"]
    assert "no forecast of job loss" in report.caveats[0] and "sketch" in report.caveats[-1]
    assert report.tables["Roster by band"]["Headcount"].sum() == 145
    assert all(len(chart.numbers()) for chart in report.charts)
