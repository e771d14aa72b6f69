"""Spearman's rank correlation with bootstrap intervals, quick enough to follow a slider."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from livepapers.w2sg.metric import Floats

RESAMPLES = 2000


def spearman(x: Floats, y: Floats) -> float:
    """NaN if either is constant."""
    return float(_weighted_spearman([x], y, np.ones((1, len(y))))[0][0])


def bootstrap(predictors: Sequence[Floats], y: Floats) -> list[Floats]:
    """Each predictor's correlation with y in the same resamples, so that they can be paired."""
    return _weighted_spearman(predictors, y, resample_counts(len(y)))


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


def _weighted_spearman(predictors: Sequence[Floats], y: Floats, counts: Floats) -> list[Floats]:
    def ranks(values: Floats) -> tuple[Floats, Floats, Floats]:
        """Centred ranks, the same times their counts, and their spread."""
        # Twice a centred rank is (items below - items above): one product ranks every resample.
        centred = counts @ np.sign(values - values[:, None])
        weighted = counts * centred
        spread = np.sqrt(np.vecdot(weighted, centred))
        return centred, weighted, np.where(spread > 0, spread, np.nan)

    _, y_weighted, y_spread = ranks(y)
    return [
        np.vecdot(x, y_weighted) / (spread * y_spread) for x, _, spread in map(ranks, predictors)
    ]
