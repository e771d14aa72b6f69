"""The distribution of a job's error, by the most exact method that its rules allow."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from livepapers.errors import check_range
from livepapers.jobfit.fourier import Series
from livepapers.jobfit.job import Job
from livepapers.jobfit.noise import ROUNDING, Array, Noise
from livepapers.jobfit.sampling import REPLICATES, sample_errors
from livepapers.jobfit.staffing import Level, Terms, all_terms, job_errors, mean_of, staff
from livepapers.jobfit.workers import Performer

MAX_ERROR = 2  # two subskill errors of 1, summed
SOBOL = "Sobol sampling"


@dataclass(frozen=True, eq=False)
class Distribution:
    """A job's error. `cdf(tau)` is the success probability at any threshold."""

    method: str
    _cdf: Callable[[Array], Array]
    _mean: float | None = None
    _samples: Array | None = None

    def cdf(self, tau: ArrayLike) -> Array:
        return self._cdf(np.asarray(tau, dtype=np.float64))

    def standard_error(self, tau: float) -> float:
        """The sampling error of `cdf(tau)`, which is 0 for every method but Sobol sampling."""
        if self._samples is None:
            return 0.0
        estimates = np.mean(self._samples <= tau + ROUNDING, axis=1)
        return float(estimates.std(ddof=1) / np.sqrt(REPLICATES))

    def quantile(self, probability: float) -> float:
        """The lowest threshold that is met with this probability, to 1e-8."""
        check_range("The probability", probability, 0, 1)
        low, high = 0.0, float(MAX_ERROR)
        for _ in range(7):  # sixteen points a call cost little more than one
            points = np.linspace(low, high, 17)
            met = np.append(self.cdf(points[1:-1]) >= probability, True)
            low, high = points[met.argmax()], points[met.argmax() + 1]
        return float(high)

    @cached_property
    def bulk(self) -> tuple[float, float]:
        """The range that holds all but 0.02% of the errors."""
        return self.quantile(1e-4), self.quantile(1 - 1e-4)

    @cached_property
    def mean(self) -> float:
        if self._mean is not None:
            return self._mean
        points = np.linspace(self.quantile(1e-6), self.quantile(1 - 1e-6), 257)
        return float(points[0] + np.trapezoid(1 - self.cdf(points), points))


def success_probability(job: Job, worker: Performer, tau: float, dependence: float = 0.0) -> float:
    """The probability that a worker's or team's error on `job` is at most `tau`.

    `dependence` is the chance that a subskill follows one draw shared by the whole attempt.
    """
    check_range("The threshold τ", tau, 0, MAX_ERROR)
    return float(error_distribution(job, worker, dependence).cdf(tau))


def error_distribution(job: Job, worker: Performer, dependence: float = 0.0) -> Distribution:
    """The whole distribution behind `success_probability`, with its method and error bar."""
    check_range("The dependence p", dependence, 0, 1)
    return distribution_of(job, staff(job, worker), dependence)


def distribution_of(
    job: Job, levels: Sequence[Level], dependence: float, *, rough: bool = False
) -> Distribution:
    """`rough` trades digits that no map can show for speed."""
    tolerance = 1e-3 if rough else 1e-7
    if job.linear:
        parts = all_terms(job, levels)
        mean = float(mean_of(parts))
        if dependence == 1 or sum(np.count_nonzero(terms.spread) for terms in parts) == 1:
            return Distribution("Root finding", _lockstep(job, levels), mean)
        return Distribution("Fourier inversion", Series(parts, dependence, tolerance), mean)
    one_doer_each = np.all(job.task_reach == 1) or not any(level.routed.any() for level in levels)
    if job.g == job.f == "max" and one_doer_each:
        skills = np.flatnonzero(job.links.any(axis=0))
        if job.h == "max":
            return Distribution("Product formula", _worst_subskill(levels, skills, dependence))
        if dependence == 0:
            return Distribution("Product of skills", _worst_skill(job, levels, skills, tolerance))
    if dependence == 1:
        return Distribution("Root finding", _lockstep(job, levels))
    samples = sample_errors(job, levels, dependence, rough)

    def share_met(tau: Array) -> Array:
        counts = [np.searchsorted(row, tau + ROUNDING, side="right") for row in samples]
        return np.asarray(np.sum(counts, axis=0) / samples.size)

    return Distribution(SOBOL, share_met, float(samples.mean()), samples)


def _lockstep(job: Job, levels: Sequence[Level]) -> Callable[[Array], Array]:
    """With one draw u behind every subskill the error rises with u, so P is a root in u."""

    def errors_at(u: Array) -> Array:
        return job_errors(job, levels, np.broadcast_to(u[:, None], (2, 2, len(u), 1)))

    def cdf(tau: Array) -> Array:
        limit = tau.ravel() + ROUNDING
        ways = 32 if len(limit) == 1 else 4
        low, width = np.zeros(len(limit)), 1.0
        while width > 1e-9:
            width /= ways
            trials = low[:, None] + width * np.arange(1, ways)
            met = errors_at(trials.ravel()).reshape(trials.shape) <= limit[:, None]
            low += width * met.sum(axis=1)
        return np.where(low + width >= 1, 1.0, low).reshape(tau.shape)

    return cdf


def _doer(level: Level, skill: int) -> tuple[Noise, Array]:
    if level.routed[skill]:
        return level.ai_noise, 1 - level.ai[[skill]]
    return level.human_noise, 1 - level.human[[skill]]


def _worst_subskill(
    levels: Sequence[Level], skills: Sequence[int] | np.ndarray, p: float
) -> Callable[[Array], Array]:
    """Every subskill must meet τ. Between two sorted F_j, the shared draw passes the same ones."""

    def cdf(tau: Array) -> Array:
        x = tau[..., None]
        passes = [
            np.where(
                level.routed,
                level.ai_noise.cdf(1 - level.ai, x),
                level.human_noise.cdf(1 - level.human, x),
            )[..., skills]
            for level in levels
        ]
        chances = np.sort(np.concatenate(passes, axis=-1), axis=-1)  # (..., subskills)
        ones = np.ones_like(x)
        failing = np.cumprod(np.concatenate([ones, (1 - p) * chances], axis=-1), axis=-1)
        passing = np.concatenate([p + (1 - p) * chances, ones], axis=-1)
        passing = np.cumprod(passing[..., ::-1], axis=-1)[..., ::-1]
        widths = np.diff(chances, prepend=0, append=1, axis=-1)
        return np.asarray(np.clip(np.sum(widths * failing * passing, axis=-1), 0, 1))

    return cdf


def _worst_skill(
    job: Job, levels: Sequence[Level], skills: Sequence[int] | np.ndarray, tolerance: float
) -> Callable[[Array], Array]:
    """Every skill must meet τ, and skills are independent sums of two terms."""
    weight = np.array([job.subskill_share])
    each = [
        # The bound on the series' tail ignores that its terms cancel, and is far too high here.
        Series([Terms(*_doer(level, skill), weight) for level in levels], 0, max(tolerance, 1e-5))
        for skill in skills
    ]
    return lambda tau: np.asarray(np.prod([series(tau) for series in each], axis=0))
