"""Fitting the dynamics to a log, with profile-likelihood intervals and the reasons to doubt it."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from livepapers.errors import InputError, check_choice
from livepapers.performative.logs import ForecastLog
from livepapers.performative.model import DEPLOYMENTS, Array, Deployment, Scenario
from livepapers.progress import Progress, silent

if TYPE_CHECKING:
    from livepapers.performative.likelihood import Surface

FITTED = ("alpha", "lam", "pi", "p0")
_FEW_COUNTS = 5  # below this many of the rarer outcome, a period's rate is far from Gaussian


@dataclass(frozen=True, eq=False)
class Fit:
    """Estimates in centred coding. `intervals` holds a 95% (low, high) for the first four."""

    alpha: float
    lam: float
    pi: float
    p0: float
    sigma: float  # standard deviation of the shocks to the mean; 0 if they were not modelled
    intervals: Mapping[str, tuple[float, float]]
    deviance: float  # of the binomial model without shocks
    shocks: bool  # whether shocks were modelled
    deployment: Deployment
    warnings: tuple[str, ...]
    log: ForecastLog  # as fitted: each prediction beside the counts that followed it
    expected: Array  # each period's mean, as expected before its counts were seen
    spread: Array  # the standard deviation of the observed rate around that

    @property
    def dispersion(self) -> float:
        """Deviance per degree of freedom. Well above 1, sampling alone cannot explain the log."""
        return _dispersion(self.deviance, self.log)

    def scenario(self, gamma: float = 0.9, horizon: int | None = None) -> Scenario:
        """The fitted world, for `solve`. A log says nothing of the discount or the horizon."""
        return Scenario(self.alpha, self.lam, self.pi, self.p0, gamma, horizon, self.deployment)


def fit(
    log: ForecastLog,
    *,
    deployment: Deployment = "slow",
    shocks: bool = True,
    progress: Progress = silent,
) -> Fit:
    """Maximum likelihood: Kalman with latent shocks or, with `shocks=False`, exact binomial.

    Slow: a row's outcomes came after its prediction took effect. Rapid: before.
    The pull is causal only if the predictions were randomised, which a log cannot show.
    """
    check_choice("deployment", deployment, DEPLOYMENTS)
    if deployment == "rapid":
        log = log.shifted()
    if np.ptp(log.prediction) < 1e-9:
        raise InputError(
            "The prediction is constant in every period whose effect was observed, so its pull "
            "cannot be told apart from the natural rate. Predictions must vary between periods."
        )
    if log.successes.sum() in (0, log.trials.sum()):
        raise InputError("Every outcome in the log is the same, so there is no movement to fit.")
    stage = (0.0, "Fitting")

    def heartbeat() -> None:
        progress(*stage)

    plain = likelihood_surface(log, False, heartbeat)
    modelled = shocks and counts_allow_shocks(log)
    surface = likelihood_surface(log, True, heartbeat) if modelled else plain
    intervals = {}
    for index, name in enumerate(FITTED):
        stage = ((index + 1) / 5, "Finding the intervals")
        intervals[name] = surface.interval(index)

    alpha, lam, pi, p0, noise = surface.best.point.tolist()
    expected, variance = surface.likelihood.expected(surface.best.point)
    sampling = np.maximum(0.25 - expected**2, 0) / np.where(log.trials > 0, log.trials, np.inf)
    deviance = plain.best.value
    doubts = _doubts(log, alpha, lam, shocks, modelled, _dispersion(deviance, log))
    return Fit(
        alpha=alpha,
        lam=lam,
        pi=pi,
        p0=p0,
        sigma=math.sqrt(noise),
        intervals=intervals,
        deviance=deviance,
        shocks=modelled,
        deployment=deployment,
        warnings=tuple(doubts),
        log=log,
        expected=expected,
        spread=np.sqrt(variance + sampling),
    )


def likelihood_surface(
    log: ForecastLog, shocks: bool, heartbeat: Callable[[], None] = lambda: None
) -> "Surface":
    from livepapers.performative.likelihood import Likelihood, Surface  # SciPy is slow to import

    return Surface(Likelihood(log.prediction - 0.5, log.trials, log.successes, shocks, heartbeat))


def counts_allow_shocks(log: ForecastLog) -> bool:
    rarer = np.minimum(log.successes, log.trials - log.successes)[log.trials > 0]
    return bool(np.median(rarer) >= _FEW_COUNTS)


def _dispersion(deviance: float, log: ForecastLog) -> float:
    return deviance / max(1, int(np.count_nonzero(log.trials)) - len(FITTED))


def _doubts(
    log: ForecastLog, alpha: float, lam: float, asked: bool, modelled: bool, dispersion: float
) -> Iterator[str]:
    if (share := _explained_by_last_rate(log)) > 0.9:
        yield (
            f"The predictions nearly follow the last observed rate (it explains {share:.0%} of "
            "their variation), so pull and inertia are hard to tell apart, and the intervals may "
            "be too narrow. Dither the predictions."
        )
    if max(abs(alpha), lam) > 0.9:
        cause = "inertia" if lam > 0.9 else "pull"
        yield f"The {cause} is so strong that the log says little about the natural rate."
    if asked and not modelled:
        yield (
            f"A typical period has fewer than {_FEW_COUNTS} of the rarer outcome, too few to model "
            "shocks, so the binomial model was used. If the rate has shocks, the intervals are "
            "too narrow; longer periods would allow for them."
        )
    elif not modelled and dispersion > 1 + 3 * math.sqrt(2 / len(log)):
        yield (
            f"The rates scatter {dispersion:.1f} times as much as sampling explains, so these "
            "intervals are too narrow. Allow for shocks."
        )


def _explained_by_last_rate(log: ForecastLog) -> float:
    seen = log.trials[:-1] > 0
    last, prediction = log.rate[:-1][seen], log.prediction[1:][seen]
    if min(np.ptp(last), np.ptp(prediction)) < 1e-12:
        return 0.0
    return float(np.corrcoef(last, prediction)[0, 1] ** 2)
