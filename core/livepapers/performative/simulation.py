"""Logs drawn from the model: the examples, and how much a dithered experiment would reveal."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from livepapers.errors import check_choice, check_range, check_seed
from livepapers.performative.fitting import counts_allow_shocks, likelihood_surface
from livepapers.performative.logs import MAX_PERIODS, MAX_TRIALS, MIN_PERIODS, ForecastLog
from livepapers.performative.model import Array, Scenario
from livepapers.progress import Progress, silent

Forecaster = Literal["random", "follower", "informed"]
DITHERS = (0.0, 0.02, 0.05, 0.1, 0.2)
PLAN_RUNS = 15


def simulate_log(
    scenario: Scenario,
    periods: int = 60,
    trials: int = 200,
    *,
    forecaster: Forecaster = "random",
    dither: float = 0.3,
    sigma: float = 0.0,
    seed: int = 0,
) -> ForecastLog:
    """A log from this world, with normal shocks of standard deviation `sigma` to the mean.

    The prediction is a base plus uniform noise within ±`dither`. The base is 50% ("random"), the
    last observed rate ("follower"), or the coming rate with its shock ("informed").
    """
    check_range("periods", periods, MIN_PERIODS, MAX_PERIODS, whole=True)
    check_range("trials", trials, 1, MAX_TRIALS, whole=True)
    check_choice("forecaster", forecaster, ("random", "follower", "informed"))
    check_range("dither", dither, 0, 0.5)
    check_range("sigma", sigma, 0, 0.5)
    check_seed(seed)
    rng, world = np.random.default_rng(seed), scenario.world
    nudges, shocks = rng.uniform(-dither, dither, periods), rng.normal(0, sigma, periods)
    p = last_rate = world.p0
    predictions, successes = np.empty((2, periods))
    for t in range(periods):
        unprompted = world.beta * p + world.c + shocks[t]
        base = {"random": 0.0, "follower": last_rate, "informed": unprompted}[forecaster]
        theta = round(min(0.5, max(-0.5, base + nudges[t])), 3)
        following = min(0.5, max(-0.5, world.alpha * theta + unprompted))
        predictions[t] = round(theta + 0.5, 3)
        successes[t] = rng.binomial(trials, 0.5 + (following if world.slow else p))
        p, last_rate = following, successes[t] / trials - 0.5
    numbers = np.arange(1.0, periods + 1)
    return ForecastLog(predictions, np.full(periods, float(trials)), successes, numbers)


@dataclass(frozen=True, eq=False)
class DitherPlan:
    dithers: Array  # the largest random offset, as a probability
    widths: Array  # dithers x simulated logs: the width of the pull's 95% interval

    @property
    def added_loss(self) -> Array:
        """The variance of a uniform offset, which is roughly what it adds to the Brier score."""
        return self.dithers**2 / 3


def dither_plan(
    scenario: Scenario,
    periods: int,
    trials: int,
    *,
    sigma: float = 0.0,
    seed: int = 0,
    progress: Progress = silent,
) -> DitherPlan:
    """Simulate publishing the last observed rate plus a random offset, at several sizes."""
    widths = np.empty((len(DITHERS), PLAN_RUNS))
    for done, (row, run) in enumerate(np.ndindex(widths.shape)):
        progress(done / widths.size, "Simulating and fitting logs")
        log = simulate_log(
            scenario,
            periods,
            trials,
            forecaster="follower",
            dither=DITHERS[row],
            sigma=sigma,
            seed=seed + run,
        )
        if not scenario.world.slow:
            log = log.shifted()
        low, high = likelihood_surface(log, counts_allow_shocks(log)).interval(0)
        widths[row, run] = high - low
    return DitherPlan(np.array(DITHERS), widths)


def dither_schedule(periods: int, dither: float, seed: int) -> pd.DataFrame:
    """Offsets, in percentage points, to add to each period's prediction."""
    offsets = np.random.default_rng(seed).uniform(-dither, dither, periods)
    return pd.DataFrame(
        {"period": range(1, periods + 1), "offset (points)": (100 * offsets).round(1)}
    )


@dataclass(frozen=True)
class Example:
    label: str
    truth: Scenario
    forecaster: Forecaster
    dither: float
    sigma: float

    @property
    def randomised(self) -> bool:
        return self.forecaster == "random"

    def log(self) -> ForecastLog:
        """Sixty weeks of 200 outcomes each."""
        drawn = simulate_log(
            self.truth, forecaster=self.forecaster, dither=self.dither, sigma=self.sigma, seed=1
        )
        weeks = np.datetime64("2024-01-01", "us") + np.arange(len(drawn)) * np.timedelta64(7, "D")
        return ForecastLog(drawn.prediction, drawn.trials, drawn.successes, weeks)


_PULLED, _UNMOVED = Scenario(0.3, 0.6, 0.1, -0.1), Scenario(0.0, 0.6, 0.1, 0.1)
EXAMPLES = {
    "random": Example("Randomised predictions", _PULLED, "random", 0.3, 0.02),
    "follower": Example("Predictions follow the last rate", _PULLED, "follower", 0.0, 0.02),
    "informed": Example("Well-informed forecaster, no pull", _UNMOVED, "informed", 0.0, 0.04),
}
