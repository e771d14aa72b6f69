"""The phase transition (Theorem 3.2), and when Theorem 3.3 and Corollary 3.4 give a guarantee.

The half-width γ = L·√(MaxDisp·ln(1/θ)) / MinDer follows from a sub-Gaussian tail bound on a
linear job. Its constants are ours, and may differ from the paper's.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from livepapers.errors import check_choice, check_range
from livepapers.jobfit.job import Job
from livepapers.jobfit.noise import Array, computable
from livepapers.jobfit.probability import MAX_ERROR, Distribution, error_distribution
from livepapers.jobfit.staffing import all_terms, mean_of, staff
from livepapers.jobfit.workers import LEVELS, Polynomial, Worker
from livepapers.progress import Progress, silent


@dataclass(frozen=True)
class Transition:
    """Where one level's ability takes success from θ to 1 − θ. None marks a point out of range."""

    level: str
    theta: float
    critical: float | None  # the ability at which the mean error equals τ
    foot: float | None  # success is θ
    top: float | None  # success is 1 − θ
    gamma: float | None  # the bound puts foot and top within γ of the critical ability
    why_no_bound: str = ""

    @property
    def width(self) -> float | None:
        return None if self.foot is None or self.top is None else self.top - self.foot


def transition(
    job: Job,
    worker: Worker,
    tau: float,
    dependence: float = 0.0,
    *,
    level: str = "decision",
    theta: float = 0.2,
    progress: Progress = silent,
) -> Transition:
    """Measure the cliff along the "decision" or "action" ability, beside its bound."""
    check_choice("The level", level, LEVELS)
    check_range("The threshold τ", tau, 0, MAX_ERROR)
    check_range("The tail probability θ", theta, 0.001, 0.499)
    index = LEVELS.index(level)
    span = worker.profiles[index].span

    @cache
    def at(ability: float) -> Distribution:
        progress(min(at.cache_info().currsize / 40, 1), f"Finding the cliff in {level} ability")
        return error_distribution(job, worker.with_ability(index, ability), dependence)

    why_not = _why_no_bound(job, worker, index, dependence)
    return Transition(
        level,
        theta,
        critical=_root(lambda ability: tau - at(ability).mean, span),
        foot=_root(lambda ability: float(at(ability).cdf(tau)) - theta, span),
        top=_root(lambda ability: float(at(ability).cdf(tau)) - (1 - theta), span),
        gamma=None if why_not else _gamma(job, worker, index, theta),
        why_no_bound=why_not,
    )


def _root(rising: Callable[[float], float], span: tuple[float, float]) -> float | None:
    from scipy.optimize import brentq

    low, high = map(rising, span)
    if low > 0 or high < 0 or low == high:
        return None
    return float(brentq(rising, *span, xtol=1e-7))


def _why_no_bound(job: Job, worker: Worker, level: int, dependence: float) -> str:
    if not job.linear:
        return "The bound does not cover a rule that takes the worst error."
    if dependence:
        return "The bound assumes independent noise."
    if _least_slope(job, worker, level) < 1e-9:
        return "The bound is infinite, since this ability stops lowering the mean error."
    return ""


def _least_slope(job: Job, worker: Worker, level: int) -> float:
    """MinDer: the infimum of |∂(mean error)/∂ability|."""
    profile, step = worker.profiles[level], 1e-6
    low, high = profile.span
    if isinstance(profile, Polynomial) or high - low < step:  # s^β flattens out as β grows
        return 0.0

    def mean_error(abilities: Array) -> Array:
        nominal = 1 - profile.curve(job.s[level], abilities[:, None])
        return np.asarray(computable(profile.noise).mean(nominal) @ np.add(*job.coefficients))

    abilities = np.linspace(low, high - step, 201)
    return float(np.min(mean_error(abilities) - mean_error(abilities + step)) / step)


def _gamma(job: Job, worker: Worker, level: int, theta: float) -> float:
    lipschitz = np.add(*job.coefficients).max()
    dispersion = 2 * len(job.difficulty) * sum(p.noise.largest_proxy for p in worker.profiles)
    slope = _least_slope(job, worker, level)
    return float(lipschitz * np.sqrt(dispersion * np.log(1 / theta)) / slope)


def _clear_of_cliff(job: Job, worker: Worker, level: int, tau: float, theta: float) -> int:
    """1 if the ability is at least γ above the critical one, −1 if at least γ below, else 0."""
    if _why_no_bound(job, worker, level, 0):
        return 0
    profile, gamma = worker.profiles[level], _gamma(job, worker, level, theta)
    for side in (1, -1):
        ability = profile.ability - side * gamma
        if profile.span[0] <= ability <= profile.span[1]:
            mean = mean_of(all_terms(job, staff(job, worker.with_ability(level, ability))))
            if side * (tau - mean) >= 0:
                return side
    return 0


def merging_is_guaranteed(
    job: Job, first: Worker, second: Worker, tau: float, theta: float
) -> bool:
    """Whether `first` deciding for `second` must raise success by 1 − 2θ (Theorem 3.3).

    A gap in decision ability is not enough: τ has to fall inside it.
    """
    merged = Worker(first.decision, second.action)
    sides = [_clear_of_cliff(job, worker, 0, tau, theta) for worker in (second, merged)]
    return sides == [-1, 1]


def compression_is_guaranteed(
    job: Job, weaker: Worker, stronger: Worker, ai: Worker, tau: float, theta: float
) -> bool:
    """Whether the AI acting for two workers who decide alike must close 1 − 2θ of their gap."""
    assisted = Worker(weaker.decision, ai.action)
    sides = [_clear_of_cliff(job, worker, 1, tau, theta) for worker in (weaker, stronger, assisted)]
    return weaker.decision == stronger.decision and sides == [-1, 1, 1]
