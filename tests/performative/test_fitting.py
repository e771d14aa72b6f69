from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.optimize import approx_fprime

from livepapers import InputError
from livepapers.performative import Scenario, dither_plan, fit, read_log, simulate_log, simulation
from livepapers.performative.likelihood import Likelihood
from livepapers.progress import Cancelled
from scripts.performative.coverage import Design, measure
from tests.performative.reference import REFERENCE

TRUTH = Scenario(0.3, 0.6, 0.1, -0.1)


@pytest.mark.parametrize("shocks", [False, True])
def test_the_fit_and_its_intervals_match_the_reference(shocks):
    (case,) = REFERENCE["fit"]
    columns = {"prediction": np.add(case["theta"], 0.5), "trials": case["n"]}
    found = fit(read_log(pd.DataFrame(columns).assign(successes=case["successes"])), shocks=shocks)
    assert type(found.alpha) is float
    assert found.deviance == approx(case["deviance"], abs=1e-4)
    for name, expected in case["estimate"].items():
        assert getattr(found, name.replace("lambda", "lam")) == approx(
            expected, abs=case["tolerance"]
        )
    for name, ends in case["profile95"].items():
        assert found.intervals[name.replace("lambda", "lam")] == approx(ends, abs=case["tolerance"])


def with_gaps(log):
    seen = np.arange(len(log)) % 7 != 3
    return replace(log, trials=log.trials * seen, successes=log.successes * seen)


def likelihood(log, shocks):
    return Likelihood(log.prediction - 0.5, log.trials, log.successes, shocks)


@pytest.mark.parametrize("shocks", [False, True])
@pytest.mark.parametrize("side", [1, -1])
def test_gradients_agree_with_finite_differences(shocks, side):
    f = likelihood(with_gaps(simulate_log(TRUTH, sigma=0.03)), shocks)
    point = np.array([0.25 * side, 0.5, 0.15, -0.2, 0.002])
    numeric = approx_fprime(point, lambda moved: f(moved, side)[0], 1e-8)
    assert f(point, side)[1] == approx(numeric, rel=1e-4, abs=1e-3)


def test_the_kalman_filter_equals_the_joint_gaussian_likelihood():
    log, point = simulate_log(TRUTH, 15, sigma=0.03), np.array([0.3, 0.6, 0.1, -0.1, 0.001])
    f, world, lags = likelihood(log, True), TRUTH.world, np.subtract.outer(range(15), range(15))
    carry = np.tril(world.beta ** lags.clip(0))
    mean = carry @ (0.3 * f.theta + world.c) + world.beta ** np.arange(1, 16) * world.p0
    sampling = (0.25 - f.expected(point)[0] ** 2) / log.trials
    covariance, error = 0.001 * carry @ carry.T + np.diag(sampling), log.rate - 0.5 - mean
    joint = np.linalg.slogdet(covariance)[1] + error @ np.linalg.solve(covariance, error)
    assert f(point, 1)[0] == approx(joint)


@pytest.mark.parametrize("truth", [TRUTH, Scenario(-0.4, 0.3, -0.2, 0.2, deployment="rapid")])
def test_a_long_log_with_gaps_gives_back_its_world_and_its_shocks(truth):
    log = with_gaps(simulate_log(truth, 500, 2000, sigma=0.02))
    found = fit(log, deployment=truth.deployment)
    assert (found.alpha, found.pi) == approx((truth.alpha, truth.pi), abs=0.025)
    assert found.lam == approx(truth.lam, abs=0.08)
    assert found.sigma == approx(0.02, rel=0.15)
    assert found.scenario().deployment == truth.deployment
    assert not found.warnings
    surprises = (found.log.rate - 0.5 - found.expected) / found.spread
    assert np.nanstd(surprises) == approx(1, abs=0.05)


def test_the_coverage_study_agrees_with_reported_intervals_and_sees_shocks():
    allowed = measure(Design("", sigma=0.06), logs=40, checked=8)
    ignored = measure(Design("", sigma=0.06, model_shocks=False), logs=40, checked=8)
    assert allowed.disagreements == ignored.disagreements == 0
    assert np.mean(ignored.shares) < 0.75 < 0.85 < np.mean(allowed.shares)


def test_a_well_informed_forecaster_looks_performative():
    example = simulation.EXAMPLES["informed"]
    assert example.truth.alpha == 0
    assert fit(example.log()).intervals["alpha"][0] > 0.5


def test_an_interval_crosses_the_kink_and_runs_to_a_bound_that_it_never_reaches():
    found = fit(simulate_log(Scenario(0, 0, 0.1, 0.1), seed=3))
    assert found.intervals["alpha"][0] < 0 < found.intervals["alpha"][1]
    assert found.intervals["p0"] == (-0.5, 0.5)  # without inertia the start leaves no trace


@pytest.mark.parametrize(
    ("warning", "simulated", "shocks"),
    [
        ("nearly follow the last observed rate", {"forecaster": "follower", "dither": 0}, True),
        ("Allow for shocks", {"sigma": 0.05}, False),
        ("too few to model shocks", {"trials": 1, "periods": 300}, True),
        ("says little about the natural rate", {"scenario": replace(TRUTH, alpha=0.96)}, True),
    ],
)
def test_a_doubtful_fit_says_why(warning, simulated, shocks):
    found = fit(simulate_log(**{"scenario": TRUTH, **simulated}), shocks=shocks)
    assert any(warning in text for text in found.warnings)


def test_every_estimate_is_inside_its_interval_on_awkward_logs():
    rng = np.random.default_rng(0)
    for seed in range(25):
        world = Scenario(*rng.uniform((-0.95, 0, -0.48, -0.5), (0.95, 0.98, 0.48, 0.5)))
        trials, sigma = int(rng.choice([3, 40, 10**6])), rng.choice([0, 0.2])
        found = fit(simulate_log(world, 10, trials, sigma=sigma, seed=seed))
        for name, (low, high) in found.intervals.items():
            assert low <= getattr(found, name) <= high, seed
        assert np.isfinite([*found.expected, *found.spread, found.deviance]).all()


def test_logs_that_cannot_show_a_pull_are_refused():
    log = simulate_log(TRUTH, 10)
    with pytest.raises(InputError, match="Every outcome in the log is the same"):
        fit(replace(log, successes=log.trials))
    with pytest.raises(InputError, match="constant"):  # its only change comes too late to be seen
        fit(replace(log, prediction=np.append(np.full(9, 0.5), 0.6)), deployment="rapid")


def test_a_fit_can_be_cancelled():
    def cancel(share, stage):
        raise Cancelled

    with pytest.raises(Cancelled):
        fit(simulate_log(TRUTH), progress=cancel)


def test_more_dither_promises_a_narrower_interval(monkeypatch):
    monkeypatch.setattr(simulation, "PLAN_RUNS", 3)
    widths = np.median(dither_plan(TRUTH, 60, 200).widths, axis=1)
    assert widths[-1] < widths[-2] < widths[0]


@pytest.mark.parametrize("world", [Scenario(0.99, 0.99, -0.5, -0.5), Scenario(0.5, 0, 0.5, 0.5)])
def test_a_plan_survives_a_world_where_nothing_happens(world, monkeypatch):
    monkeypatch.setattr(simulation, "PLAN_RUNS", 1)
    widths = dither_plan(world, 10, 1).widths
    assert ((widths > 0) & (widths < 2)).all()
