from dataclasses import replace

import numpy as np
import pytest
from scipy import optimize, stats

from livepapers import InputError, jobfit
from livepapers.jobfit import fitting
from livepapers.jobfit.role_tables import editable_rows, edited_role, role_table
from livepapers.text import csv_bytes

HEADER = "task,skill,level,skill weight,task weight\n"
DEFAULT = jobfit.Scenario()


@pytest.mark.parametrize(
    "role", [jobfit.example_role(), jobfit.occupation("Roofers")], ids=["case", "sketch"]
)
def test_a_role_survives_its_table(role):
    (read,) = jobfit.read_roles(csv_bytes(role_table(role)))
    assert (read.name, set(read.skills), read.tasks) == (role.name, set(role.skills), role.tasks)


def test_a_messy_role_file_reads_like_a_clean_one():
    clean = (
        b"role,task,skill,level,reach\nA,t,x,0.4,0.5\nA,t,y,0.25,0.5\nA,u,x,0.4,1\nB,t,x,0.9,1\n"
    )
    messy = (
        "My roles\n\n Job ;TASK;Skill;Difficulty;Reach\n"
        "A;t;x;40%;0,5\na;T.;y;0,25;\nＡ;u;X;;\nB;t;x;0,9;\n"
    )
    roles = jobfit.read_roles(messy.encode("utf-16"))
    assert roles == jobfit.read_roles(clean)
    assert [role.skills[0].level for role in roles] == [0.4, 0.9]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,x,0.5,1,1\nb,,,,1", "row 3: task 'b' has no skill"),
        ("a,x,0.5,1,1\nb,y,,,1", "row 3: the skill 'y' is unknown"),
        ("a,x,0.5,1,1\nb,y,4,1,1", "row 3, column 'level' is 4; it must be from 0 to 1"),
        ("a,x,0.5,1,1\nb,x,0.6,1,1", "row 3 gives 'x' the level 0.6, but an earlier row gives 0.5"),
        ("a,x,0.5,1,1\n,y,0.5,1,\nb,x,0.5,1,1", "row 3 has no task"),
        ("a,x,0.5,1,1\nb,y,0.5,0,1", r"task 2 \('b'\) has skill weights that sum to zero"),
        ("a,x,0.5,1,0\nb,y,0.5,1,0", "task weights that sum to zero"),
    ],
)
def test_a_bad_role_file_names_the_row(rows, message):
    with pytest.raises(InputError, match=f"roles.csv.*{message}"):
        jobfit.read_roles((HEADER + rows).encode(), "roles.csv")


def test_edits_name_the_row_and_skip_blank_ones():
    role = jobfit.example_role()
    skills, tasks = editable_rows(role)
    assert edited_role(role, "Mine", [*skills, {"name": None}], tasks).skills == role.skills
    with pytest.raises(InputError, match=r"Skills, row 19: 'New' has no level"):
        edited_role(role, "Mine", [*skills, {"name": "New"}], tasks)
    with pytest.raises(InputError, match=r"Tasks, row 2: .* has no skill"):
        edited_role(role, "Mine", skills, [tasks[0], tasks[1] | {"skills": []}])


def gains(text, scenario=DEFAULT):
    roster = jobfit.read_roster(text.encode(), "roster.csv")
    return jobfit.roster_gains(replace(scenario, roster=roster))


def test_a_roster_is_assessed_by_role_and_band_with_headcount_weights():
    mine = replace(jobfit.example_role("programmer_preset"), name="Coder")
    found = gains(
        "Job title,People,Ability,Grade\n"
        "coder,3,0.12,Junior\nCODER,1,22%,Senior\n47-2181,4,0.22,Senior\n",
        replace(DEFAULT, own_roles=(mine,), baseline=0.6),
    )
    junior, senior, roofer = (row for _, row in found.groups.iterrows())
    assert (senior["Alone"], roofer["Alone"]) == pytest.approx((0.6, 0.6), abs=1e-5)
    human = DEFAULT.human.with_ability(0, 0.12).with_ability(1, 0.12)
    direct = jobfit.assess(jobfit.Scenario(mine, human, tau=junior["Threshold"]))
    assert (junior["Alone"], junior["With the AI"]) == pytest.approx(
        (direct.human.success, direct.team.success)
    )
    assert found.by_role["Role"].tolist() == ["Coder", "Roofers (sketch)"]
    assert found.by_role["Gain"][0] == pytest.approx((3 * junior["Gain"] + senior["Gain"]) / 4)
    assert found.by_role["Compression"][0] == pytest.approx(junior["Gain"] - senior["Gain"])
    assert np.isnan(found.by_role["Compression"][1])
    assert found.by_band["Gain"][1] == pytest.approx((senior["Gain"] + 4 * roofer["Gain"]) / 5)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (
            "Lawyers,1,low\nLawyrs,2,high",
            "row 3: There is no role 'Lawyrs'. Did you mean 'Lawyers'",
        ),
        ("Lawyers,-1,low", "row 2, column 'headcount' is -1"),
        ("Lawyers,1,low\nLawyers,1,great", "row 3: The ability is 'great'"),
        ("Lawyers,1,70", "row 2, column 'ability' is 70"),
        ("Lawyers,0,low", "headcounts sum to zero"),
    ],
)
def test_a_bad_roster_names_the_row(rows, message):
    with pytest.raises(InputError, match=message):
        gains("role,headcount,ability\n" + rows)


def drawn(profile, count, rng):
    s = rng.random(count)
    expected, sigma = profile.curve(s), profile.noise.sigma
    if isinstance(profile.noise, jobfit.Uniform):
        scatter = np.minimum(expected, 1 - expected) * rng.uniform(-sigma, sigma, count)
        return jobfit.Records(s, expected + scatter)
    ends = -expected / sigma, (1 - expected) / sigma
    return jobfit.Records(s, stats.truncnorm.rvs(*ends, expected, sigma, random_state=rng))


@pytest.mark.parametrize("noise", ["truncated_normal", "uniform"])
@pytest.mark.parametrize(
    ("shape", "truth"),
    [("linear", {"a": 0.3, "c": 0.9}), ("constant", {"c": 0.85}), ("polynomial", {"beta": 1.8})],
)
def test_a_fit_recovers_the_profile(shape, truth, noise, monkeypatch):
    monkeypatch.setattr(fitting, "RESAMPLES", 20)
    scatter = (jobfit.Uniform if noise == "uniform" else jobfit.TruncatedNormal)(0.2)
    profile = getattr(jobfit, shape.title())(**truth, noise=scatter)
    fit = jobfit.fit_profile(drawn(profile, 4000, np.random.default_rng(0)), shape, noise)
    assert fit.estimates == pytest.approx(truth | {"sigma": 0.2}, rel=0.04, abs=0.03)


def test_the_fit_is_the_maximum_of_scipys_likelihood():
    truth = jobfit.Linear(0.5, c=0.8, noise=jobfit.TruncatedNormal(0.2))
    records = drawn(truth, 100, np.random.default_rng(1))

    def surprise(point):
        mean, sigma = point[1] - (1 - point[0]) * records.difficulty, point[2]
        return -stats.truncnorm.logpdf(
            records.score, -mean / sigma, (1 - mean) / sigma, mean, sigma
        ).sum()

    best = optimize.minimize(surprise, [0.5, 0.8, 0.2], method="Nelder-Mead").x
    assert list(jobfit.fit_profile(records).estimates.values()) == pytest.approx(best, abs=1e-3)


def test_intervals_cover_the_truth_and_are_as_wide_as_the_scatter(monkeypatch):
    monkeypatch.setattr(fitting, "RESAMPLES", 80)
    rng, truth = np.random.default_rng(0), jobfit.Constant(0.7, jobfit.TruncatedNormal(0.15))
    fits = [jobfit.fit_profile(drawn(truth, 60, rng), "constant") for _ in range(20)]
    low, high = np.array([fit.intervals["c"] for fit in fits]).T
    assert np.sum((low <= 0.7) & (high >= 0.7)) >= 16
    scatter = np.std([fit.profile.c for fit in fits])
    assert np.mean(high - low) == pytest.approx(2 * 1.96 * scatter, rel=0.4)


def test_a_fit_to_whole_skills_adds_up_over_the_two_subskills():
    whole = jobfit.Linear(0.6, c=0.7, noise=jobfit.TruncatedNormal(0.02))
    half = fitting.ProfileFit(whole, {}, np.zeros(0), 0).for_subskills()
    errors = jobfit.error_distribution(
        jobfit.Job([[0.2, 0.3]], [[0]], h="sum"), jobfit.Worker(half, half)
    )
    assert errors.cdf([0.5, 0.52]) == pytest.approx(stats.norm.cdf([0, 1]), abs=1e-6)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("0.1,0.9\n0.5,0.6\n", "number of records is 2"),
        ("0.1,1\n0.9,0\n" * 5, "Every score is 0 or 1"),
        ("0.5,0.4\n0.5,0.6\n" * 5, "Fit a constant profile"),
        ("0.5,0.4\n" * 9 + "0.5,85\n", "row 11, column 'score' is 85"),
    ],
)
def test_records_that_cannot_be_fitted_say_why(rows, message):
    with pytest.raises(InputError, match=message):
        jobfit.fit_profile(jobfit.read_records(b"difficulty,score\n" + rows.encode()))
