"""The distribution of a weighted sum of errors, by inverting its characteristic function.

With the sum confined to mean ± W and t_k = π(k + ½)/W (Gil-Pelaez's formula, midpoint rule):

    Pr[sum ≤ τ] = ½ − Σ_k Im[φ(t_k)·exp(−i·t_k·τ)] / (π(k + ½))

The frequencies do not depend on τ, so one transform answers for every threshold.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from scipy.special import ndtr

from livepapers.jobfit.noise import ROUNDING, Array, Spectrum
from livepapers.jobfit.staffing import Terms, mean_of, variance_proxy_of

WINDOW = 6.5  # sub-Gaussian scales; the mass beyond is below exp(−6.5²/2) = 7e-10
_BLOCK = 16
_MOST_FREQUENCIES = 8192  # reached only when one or two terms dominate the sum
_MOST_DEPENDENT_FREQUENCIES = 256  # cost grows with the square here
_MAP_BUDGET = 4_000_000  # factors evaluated for one map


def _blocks(most: int) -> Iterator[Array]:
    """k + ½ in blocks that double the count of frequencies."""
    start, stop = 0, _BLOCK
    while start < most:
        yield np.arange(start + 0.5, stop, dtype=np.float64)
        start, stop = stop, 2 * stop


def _transform(parts: Sequence[Terms], t: Array) -> Spectrum:
    """φ(t) of the sum less its mean."""
    phi = np.exp(-1j * mean_of(parts)[..., None] * t)
    for terms in parts:
        phi = phi * terms.noise.transform(terms.nominal, terms.weight, t)
    return phi


def _dependent_transform(parts: Sequence[Terms], p: float, window: float, t: Array) -> Spectrum:
    """The same when each term takes a shared quantile u with probability p.

    Given u the terms are independent, so φ is an integral over u = Φ(x) of a product. The
    integrand is smooth under a Gaussian weight, where evenly spaced nodes converge fastest.
    """
    x = np.linspace(-6, 6, 2 * int(t[-1] * window / np.pi) + 48)
    u, node_weights = ndtr(x)[:, None], np.exp(-(x**2) / 2)
    # Single precision is ten times as fast here, and its 1e-6 is below the error of the series.
    product = np.ones((len(x), len(t)), dtype=np.complex64)
    factor, frequencies = np.empty_like(product), t.astype(np.float32)
    for terms in parts:
        random = terms.spread > 0
        nominal, weight = terms.nominal[random], terms.weight[random]
        means = weight * terms.noise.mean(nominal)
        own = terms.noise.transform(nominal[:, None], weight[:, None], t)  # (terms, K)
        own = ((1 - p) * own * np.exp(-1j * means[:, None] * t)).astype(np.complex64)
        shared = (weight * terms.noise.quantile(nominal, u) - means).astype(np.float32)
        for offsets, fresh in zip(shared.T, own, strict=True):
            angle = offsets[:, None] * frequencies
            factor.real, factor.imag = np.cos(angle), np.sin(angle)
            factor *= np.float32(p)
            factor += fresh
            product *= factor
    return np.asarray(node_weights @ product / node_weights.sum())


class Series:
    """The distribution function of a sum of terms. `tolerance` bounds the part left out."""

    def __init__(self, parts: Sequence[Terms], dependence: float, tolerance: float) -> None:
        self.mean = float(mean_of(parts))
        scale = float(np.sqrt(variance_proxy_of(parts)))
        transform: Callable[[Array], Spectrum]
        if dependence:
            lockstep = float(sum(terms.spread.sum() for terms in parts))
            self.window = WINDOW * min(lockstep, dependence * lockstep + 2 * scale)
            transform = partial(_dependent_transform, parts, dependence, self.window)
            most, tolerance = _MOST_DEPENDENT_FREQUENCIES, max(tolerance, 1e-6)
        else:
            self.window = WINDOW * scale
            transform, most = partial(_transform, parts), _MOST_FREQUENCIES
        blocks = []
        for k in _blocks(most if self.window > ROUNDING else 0):
            blocks.append(transform(np.pi * k / self.window) / (np.pi * k))
            if 4 * np.abs(blocks[-1][-len(k) // 4 :]).sum() < tolerance:
                break
        self._coefficients = np.concatenate(blocks).reshape(-1, _BLOCK) if blocks else None

    def __call__(self, tau: Array) -> Array:
        gap = tau - self.mean
        beyond = (gap >= -ROUNDING).astype(np.float64)
        if self._coefficients is None:
            return beyond
        # exp(−iθ(16a + b + ½)) is a product of two small tables, which saves most exponentials.
        turn = -1j * np.pi * gap[..., None] / self.window
        fine = np.exp(turn * (np.arange(_BLOCK) + 0.5))
        coarse = np.exp(turn * _BLOCK * np.arange(len(self._coefficients)))
        total = np.sum(fine * (coarse @ self._coefficients), axis=-1)
        return np.where(np.abs(gap) < self.window, np.clip(0.5 - total.imag, 0, 1), beyond)


def grid_probabilities(
    rows: Sequence[Terms], columns: Sequence[Terms], tau: float
) -> tuple[Array, Array]:
    """Pr[row sum + column sum ≤ τ] for every pair, and an estimate of each cell's error.

    φ of a cell is the product of its row's and its column's, so the map is a matrix product.
    """
    row_means, column_gaps = mean_of(rows), tau - mean_of(columns)
    gap = column_gaps - row_means[:, None]
    windows = WINDOW * np.sqrt(variance_proxy_of(rows)[:, None] + variance_proxy_of(columns))
    inside = (np.abs(gap) < windows) & (windows > ROUNDING)
    probabilities, errors = (gap >= -ROUNDING).astype(np.float64), np.zeros(gap.shape)
    if not inside.any():
        return probabilities, errors
    window, total = windows[inside].max(), np.zeros(gap.shape)
    factors = sum(terms.weight.size for terms in (*rows, *columns))
    for k in _blocks(min(max(_MAP_BUDGET // factors, 64), 2048)):
        t = np.pi * k / window
        left = _transform(rows, t) * np.exp(1j * row_means[:, None] * t) / (np.pi * k)
        right = _transform(columns, t) * np.exp(-1j * column_gaps[:, None] * t)
        total += (left @ right.T).imag
        last = -len(k) // 4
        errors = 4 * inside * (np.abs(left[:, last:]) @ np.abs(right[:, last:]).T)
        if errors.max() < 1e-6:
            break
    return np.where(inside, np.clip(0.5 - total, 0, 1), probabilities), errors
