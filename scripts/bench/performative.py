"""The performative lab: the solver against L-BFGS-B, a slider move, a fit, and a large log."""

import statistics
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
from scipy.linalg.blas import dtbsv
from scipy.optimize import minimize
from streamlit.testing.v1 import AppTest

from livepapers.performative import Scenario, fit, read_log, simulate_log, solve
from livepapers.performative.model import DEPLOYMENTS, Array
from scripts.bench.measure import Row, peak_megabytes, seconds
from scripts.chromium import ROOT

TRUTH = Scenario(0.3, 0.6, 0.1, -0.1)


def random_world(rng: np.random.Generator, horizon: int | None) -> Scenario:
    low, high = (-0.95, 0, -0.5, -0.5, 0.5), (0.95, 0.95, 0.5, 0.5, 0.99)
    alpha, lam, pi, p0, gamma = rng.uniform(low, high).tolist()
    return Scenario(alpha, lam, pi, p0, gamma, horizon, DEPLOYMENTS[rng.integers(2)])


def four_start_lbfgsb(scenario: Scenario) -> float:
    """The least loss found from zero, both bounds and alternating bounds.

    A strong baseline: the gradient is exact, and the recursion and its adjoint run in BLAS.
    """
    world, periods = scenario.world, scenario.periods
    alpha, beta, c = world.alpha, world.beta, world.c
    a, b, d = world.loss_terms
    discounts, band = world.gamma ** np.arange(periods), np.full((2, periods), -beta, order="F")

    def loss(theta: Array) -> tuple[float, Array]:
        pull = b * dtbsv(1, band, np.append(world.p0, alpha * theta[:-1] + c), lower=1, diag=1) + d
        back = dtbsv(1, band, -2 * b * discounts * theta, lower=1, trans=1, diag=1)
        slope = 2 * discounts * (a * theta - pull)
        slope[:-1] += alpha * back[1:]
        return discounts @ (theta * (a * theta - 2 * pull) + 0.25), slope

    top, bounds = np.full(periods, 0.5), [(-0.5, 0.5)] * periods
    starts = (0 * top, top, -top, top * (-1) ** np.arange(periods))
    found = (minimize(loss, x, jac=True, method="L-BFGS-B", bounds=bounds) for x in starts)
    return min(float(result.fun) for result in found)


def _objective(scenario: Scenario) -> float:
    return solve(scenario).objective


def _solver() -> Iterator[Row]:
    rng = np.random.default_rng(0)
    worlds = [random_world(rng, 50) for _ in range(200)]
    exact, general = (
        np.array([seconds(partial(method, world), 3) for world in worlds])
        for method in (_objective, four_start_lbfgsb)
    )
    ratio = statistics.median(general / exact)
    times = f"{1e3 * np.median(exact):.2f} ms against {1e3 * np.median(general):.1f} ms"
    what = "Exact solver against four-start L-BFGS-B with exact gradients, horizon 50, 200 worlds"
    yield Row(what, f"{ratio:.0f} times as fast ({times})", "10 times", ratio >= 10)
    gaps = np.array([_objective(world) - four_start_lbfgsb(world) for world in worlds])
    worse, better = int((gaps > 1e-12).sum()), int((gaps < -1e-4).sum())
    measured = f"{worse} (better by over 0.0001 in {better})"
    yield Row("Worlds in which the exact solver is worse", measured, "0", worse == 0)


def _slider() -> Row:
    app = AppTest.from_file(str(ROOT / "pages" / "_shell.py"), default_timeout=60)
    app.run().switch_page("performative.py").run()
    pulls = cycle(step / 10 for step in range(-9, 10))
    taken = seconds(lambda: app.slider(key="perf_alpha").set_value(next(pulls)).run(), 19)
    if app.exception:
        raise RuntimeError(app.exception[0].message)
    what = "A slider move on the opening view: the whole script, under AppTest"
    return Row(what, f"{1e3 * taken:.0f} ms", "100 ms", taken <= 0.1)


def _fit() -> Row:
    log = simulate_log(TRUTH, 500, sigma=0.03)
    taken = seconds(lambda: fit(log), 3)
    return Row(
        "Fit with shocks and four intervals, 500 periods", f"{taken:.2f} s", "2 s", taken <= 2
    )


def _large_log() -> Iterator[Row]:
    periods, trials = 500, 2000
    log = simulate_log(TRUTH, periods, trials, sigma=0.03)
    columns = {
        "date": np.repeat(np.datetime64("2024-01-01") + np.arange(periods), trials),
        "prediction": np.repeat(log.prediction, trials),
        "outcome": (np.arange(trials) < log.successes[:, None]).ravel().astype(np.int8),
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "log.csv")
        pyarrow.csv.write_csv(pa.table(columns), path)
        megabytes = peak_megabytes(lambda: fit(read_log(path)))  # first, before any pool has grown
        taken = seconds(lambda: fit(read_log(path)), 3, warm_up=False)
    what = "Read and fit a million dated outcomes in 500 periods"
    yield Row(what, f"{taken:.2f} s", "5 s", taken <= 5)
    yield Row("Memory that this adds", f"{megabytes:.0f} MB", "1,000 MB", megabytes <= 1000)


def run() -> Iterator[Row]:
    yield from _solver()
    yield _slider()
    yield _fit()
    yield from _large_log()
