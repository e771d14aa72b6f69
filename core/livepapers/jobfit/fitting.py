"""Fitting an ability profile to (difficulty, score) records, with bootstrap intervals."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.special import ndtr

from livepapers import files
from livepapers.errors import InputError, check_choice, check_range
from livepapers.jobfit.noise import Array, TruncatedNormal, Uniform
from livepapers.jobfit.role_tables import find_columns, numbers_within
from livepapers.jobfit.workers import SHAPES, Constant, Linear, Polynomial, Profile
from livepapers.progress import Progress, silent
from livepapers.tables import Table, read_table

MIN_RECORDS = 8
MAX_RECORDS = 50_000
RESAMPLES = 200
COLUMNS = {"difficulty": ("level", "s"), "score": ("ability", "accuracy", "result")}
NOISES = ("truncated_normal", "uniform")
CURVE_POINTS = np.linspace(0, 1, 51)
_SIGMA_RANGE = (0.001, 1.0)


@dataclass(frozen=True, eq=False)
class Records:
    difficulty: Array
    score: Array

    def __post_init__(self) -> None:
        for name in COLUMNS:
            try:
                values = np.asarray(getattr(self, name), dtype=np.float64).ravel()
            except (TypeError, ValueError) as error:
                raise InputError(f"{name} must be a list of numbers.") from error
            for row in np.flatnonzero(~((values >= 0) & (values <= 1)))[:1]:
                check_range(f"{name}[{row}]", values[row], 0, 1)
            object.__setattr__(self, name, values)
        if len(self.score) != len(self.difficulty):
            raise InputError("There must be one score for each difficulty.")
        check_range("The number of records", len(self.score), MIN_RECORDS, MAX_RECORDS, whole=True)


def read_records(source: files.Source, name: str | None = None) -> Records:
    """Records from a table with the columns difficulty and score, each from 0 to 1."""
    return records_from(read_table(source, name, max_rows=MAX_RECORDS))


def records_from(table: Table) -> Records:
    found = find_columns(table, COLUMNS)
    return Records(*(numbers_within(table, found[name], 1) for name in COLUMNS))


def example_records() -> pd.DataFrame:
    """Made-up scores, drawn from a linear profile with a = 0.35 and σ = 0.1."""
    rng = np.random.default_rng(0)
    difficulty = np.sort(rng.random(80)).round(2)
    errors = TruncatedNormal(0.1).quantile(0.65 * difficulty, rng.random(80))
    return pd.DataFrame({"difficulty": difficulty, "score": (1 - errors).round(3)})


@dataclass(frozen=True, eq=False)
class ProfileFit:
    profile: Profile
    intervals: Mapping[str, tuple[float, float]]  # 95%, by parameter: a, c, beta, sigma
    band: Array = field(repr=False)  # 95% for E(s) at CURVE_POINTS: (2, points)
    residual: float  # root mean square, to compare shapes by

    @property
    def estimates(self) -> dict[str, float]:
        return _parameters(self.profile)

    def for_subskills(self) -> Profile:
        """The profile of each half of a skill, if the records scored whole skills.

        Under the conserving split, two halves add up to the whole's nominal error and variance.
        """
        whole = self.profile
        if isinstance(whole, Polynomial):
            raise InputError("A polynomial profile cannot be divided between two subskills.")
        noise = whole.noise
        if isinstance(noise, TruncatedNormal):  # uniform noise already shrinks with the error
            noise = TruncatedNormal(noise.sigma / math.sqrt(2))
        return replace(whole, c=(1 + whole.c) / 2, noise=noise)


def fit_profile(
    records: Records,
    shape: str = "linear",
    noise: str = "truncated_normal",
    *,
    progress: Progress = silent,
) -> ProfileFit:
    """Fit a "linear", "constant" or "polynomial" profile, with one of NOISES.

    Truncated normal noise is fitted by maximum likelihood, since its mean is not E(s). Uniform
    noise, whose likelihood has hard edges, by least squares and the variance of the residuals.
    """
    check_choice("The shape", shape, SHAPES)
    check_choice("The noise", noise, NOISES)
    s, score = records.difficulty, records.score
    if shape != "constant" and np.ptp(s) < 0.05:
        raise InputError(
            "The difficulties span under 0.05, too little for a slope. Fit a constant profile."
        )
    if np.isin(score, (0, 1)).all():
        raise InputError(
            "Every score is 0 or 1. First average the passes and fails of similar items."
        )
    best = _optimum(shape, noise, s, score, None)
    profile, rng, refits = _profile(shape, noise, best, s, score), np.random.default_rng(0), []
    for done in range(RESAMPLES):
        progress(done / RESAMPLES, "Resampling the records")
        rows = rng.integers(0, len(s), len(s))
        point = _optimum(shape, noise, s[rows], score[rows], best)
        refits.append(_profile(shape, noise, point, s[rows], score[rows]))
    limits = pd.DataFrame(map(_parameters, refits)).quantile([0.025, 0.975])
    intervals = {name: (float(low), float(high)) for name, (low, high) in limits.items()}
    band = np.quantile([refit.curve(CURVE_POINTS) for refit in refits], [0.025, 0.975], axis=0)
    mean = 1 - profile.noise.mean(1 - profile.curve(s))
    return ProfileFit(profile, intervals, band, float(np.sqrt(np.mean((score - mean) ** 2))))


def _parameters(profile: Profile) -> dict[str, float]:
    shape = {name: getattr(profile, name) for name in ("a", "c", "beta") if hasattr(profile, name)}
    return shape | {"sigma": profile.noise.sigma}


def _curve(shape: str, point: Array, s: Array) -> tuple[Array, list[Array]]:
    """E(s) and its gradient. A line is (c, the share of c lost at s = 1), so bounds are a box."""
    if shape == "linear":
        return point[0] * (1 - point[1] * s), [1 - point[1] * s, -point[0] * s]
    if shape == "constant":
        return np.full_like(s, point[0]), [np.ones_like(s)]
    beta = np.exp(point[0])
    return 1 - s**beta, [-beta * s**beta * np.log(np.maximum(s, 1e-300))]


def _optimum(shape: str, noise: str, s: Array, score: Array, start: Array | None) -> Array:
    """The curve's parameters, then ln σ, which stays put under least squares."""
    from scipy.optimize import minimize

    def squares(point: Array) -> tuple[float, Array]:
        expected, slopes = _curve(shape, point, s)
        gap = expected - score
        return float(np.mean(gap**2)), np.array([*(2 * np.mean(gap * d) for d in slopes), 0])

    def surprise(point: Array) -> tuple[float, Array]:
        expected, slopes = _curve(shape, point, s)
        sigma = np.exp(point[-1])
        z, low, high = (score - expected) / sigma, -expected / sigma, (1 - expected) / sigma
        mass = ndtr(high) - ndtr(low)
        at_low, at_high = (np.exp(-(x**2) / 2) / np.sqrt(2 * np.pi) / mass for x in (low, high))
        by_curve = (at_low - at_high - z) / sigma
        by_sigma = np.mean(1 - z**2 + low * at_low - high * at_high)
        value = np.mean(z**2 / 2 + np.log(mass)) + point[-1]
        return float(value), np.array([*(np.mean(by_curve * d) for d in slopes), by_sigma])

    box = [(-6.9, 6.9)] if shape == "polynomial" else [(0.0, 1.0)] * (1 + (shape == "linear"))
    bounds = [*box, tuple(np.log(_SIGMA_RANGE))]
    if start is None:
        start = np.array([0.5] * len(box) + [math.log(0.2)])
    objective = squares if noise == "uniform" else surprise
    options = {"ftol": 1e-13, "gtol": 1e-8}
    result = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return np.asarray(result.x)


def _profile(shape: str, noise: str, point: Array, s: Array, score: Array) -> Profile:
    scatter: Uniform | TruncatedNormal = TruncatedNormal(float(np.exp(point[-1])))
    if noise == "uniform":
        expected, _ = _curve(shape, point, s)
        room = np.sum(np.minimum(expected, 1 - expected) ** 2) + 1e-300
        scatter = Uniform(float(min(np.sqrt(3 * np.sum((score - expected) ** 2) / room), 1)))
    if shape == "linear":
        return Linear(float(1 - point[0] * point[1]), c=float(point[0]), noise=scatter)
    if shape == "constant":
        return Constant(float(point[0]), scatter)
    return Polynomial(float(np.exp(point[0])), scatter)
