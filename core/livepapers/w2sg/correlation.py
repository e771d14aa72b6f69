"""Spearman's rank correlation with bootstrap intervals, quick enough to follow a slider."""

from functools import lru_cache

import numpy as np

from livepapers.w2sg.metric import Floats

RESAMPLES = 2000


def spearman(x: Floats, y: Floats) -> float:
    """NaN if either is constant."""
    return float(_weighted_spearman(x, y, np.ones((1, len(x))))[0])


def bootstrap(x: Floats, y: Floats) -> Floats:
    """The correlation in each resample. The resamples are fixed, so two results can be paired."""
    return _weighted_spearman(x, y, resample_counts(len(x)))


def interval(draws: Floats) -> tuple[float, float]:
    """The central 95% of the draws that are defined."""
    defined = draws[~np.isnan(draws)]
    low, high = np.quantile(defined, (0.025, 0.975)) if len(defined) else (np.nan, np.nan)
    return float(low), float(high)


@lru_cache(maxsize=8)
def resample_counts(size: int) -> Floats:
    """How often each item is drawn, in each resample."""
    counts = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), RESAMPLES)
    return counts.astype(float)


def _weighted_spearman(x: Floats, y: Floats, counts: Floats) -> Floats:
    # A centred rank is half of (items below - items above), so one product ranks every resample.
    x_ranks, y_ranks = (counts @ np.sign(values - values[:, None]) for values in (x, y))

    def moment(a: Floats, b: Floats) -> Floats:
        return np.asarray(np.einsum("ri,ri,ri->r", counts, a, b))

    spread = np.sqrt(moment(x_ranks, x_ranks) * moment(y_ranks, y_ranks))
    return moment(x_ranks, y_ranks) / np.where(spread > 0, spread, np.nan)
