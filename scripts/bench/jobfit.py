"""Speed and memory of the job-fit lab."""

import os
import statistics
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from streamlit.testing.v1 import AppTest
from threadpoolctl import threadpool_limits

from livepapers import jobfit
from livepapers.jobfit.maps import AbilityMap
from livepapers.jobfit.noise import Array
from livepapers.jobfit.occupations import Release, shipped_titles
from scripts.bench.measure import Row, peak_megabytes, seconds
from scripts.chromium import ROOT

DRAWS = 250_000  # the standard error of a probability is then at most 0.001
CHUNK = 2000  # draws at a time, so that the baseline works within the processor's cache


def run() -> Iterator[Row]:
    with threadpool_limits(1):
        yield _large_job()  # first, while the process has no freed memory to reuse
        yield _map()
        yield _slider()
        yield _comparison()


def _monte_carlo_map(scenario: jobfit.Scenario, grid: AbilityMap) -> Array:
    """Every cell shares the draws, and each level's errors are computed once for each ability."""
    job, rng = scenario.job, np.random.default_rng(0)
    weights, successes = np.add(*job.coefficients), np.zeros(grid.values.shape)
    levels = list(zip(scenario.human.profiles, job.s, (grid.decision, grid.action), strict=True))
    for _ in range(DRAWS // CHUNK):
        errors = []
        for profile, s, abilities in levels:
            u, nominals = rng.random((CHUNK, len(s))), 1 - profile.curve(s, abilities[:, None])
            errors.append(np.array([profile.noise.quantile(row, u) @ weights for row in nominals]))
        for row, action in zip(successes, errors[1], strict=True):
            row += np.count_nonzero(errors[0] <= scenario.tau - action, axis=1)
    return successes / DRAWS


def _map() -> Row:
    scenario = jobfit.Scenario()

    def exact() -> AbilityMap:
        return jobfit.success_map(scenario.job, scenario.human, scenario.tau)

    grid, ours, start = exact(), seconds(exact), time.perf_counter()
    sampled = _monte_carlo_map(scenario, grid)
    baseline, worst = time.perf_counter() - start, np.abs(sampled - grid.values).max()
    return Row(
        "100 × 100 map, Computer Programmers, against shared-draw Monte Carlo",
        f"{baseline / ours:.0f}×: {ours * 1000:.0f} ms against {baseline:.1f} s, "
        f"agreeing within {worst:.4f}",
        "at least 200×",
        bool(baseline / ours >= 200 and worst < 0.005),
    )


def _slider() -> Row:
    app = AppTest.from_file(str(ROOT / "pages" / "_shell.py"), default_timeout=120)
    app.run().switch_page("jobfit.py").run()
    times = []
    for step in range(21):
        app.slider(key="job_human_decision").set_value(0.1 + step / 100)
        start = time.process_time()  # the harness sleeps between polls, so not the wall clock
        app.run()
        times.append(time.process_time() - start)
    taken = 1000 * statistics.median(times)
    what = "A slider move on the default view, with the test harness's own work"
    return Row(what, f"{taken:.0f} ms of CPU", "100 ms", taken <= 100 and not app.exception)


def _comparison() -> Row:
    data = Path(os.environ.get("LIVEPAPERS_TEST_DATA", ROOT.parent / "shared/data"))
    if (folder := data / "onet/db_29_0_excel").is_dir():
        release, kind = jobfit.read_release(folder), "rated occupations"
    else:
        sketches = {code: jobfit.occupation(code) for code in shipped_titles()}
        release, kind = Release("", sketches, shipped_titles()), "sketches (no release at hand)"
    taken = seconds(lambda: jobfit.compare_occupations(release), repeats=3, warm_up=False)
    return Row(f"Comparing {len(release.roles)} {kind}", f"{taken:.1f} s", "10 s", taken <= 10)


def _large_job() -> Row:
    rng = np.random.default_rng(0)
    skills = tuple(jobfit.Skill(f"Skill {j}", rng.random(), rng.random()) for j in range(200))
    needs = (tuple(skills[j].name for j in rng.choice(200, 12)) for _ in range(500))
    tasks = tuple(jobfit.Task(f"Task {i}", names, 1, i % 3 / 2) for i, names in enumerate(needs))
    plain = jobfit.Scenario(jobfit.Role("Large", skills, tasks))
    kinds = {
        "averaged": plain,
        "dependent": replace(plain, dependence=0.5),
        "worst task, sampled": replace(plain, f="max"),
    }

    def assess_all() -> None:
        for scenario in kinds.values():
            _assess_afresh(scenario)

    memory = peak_megabytes(assess_all)
    times = {name: seconds(partial(_assess_afresh, one), 3) for name, one in kinds.items()}
    measured = ", ".join(f"{name} {1000 * taken:.0f} ms" for name, taken in times.items())
    return Row(
        "200 skills and 500 tasks: human, AI and team",
        f"{measured}; {memory:.0f} MB",
        "1 s and 500 MB",
        max(times.values()) <= 1 and memory <= 500,
    )


def _assess_afresh(scenario: jobfit.Scenario) -> None:
    jobfit.assess(replace(scenario))  # a copy has no cached result
