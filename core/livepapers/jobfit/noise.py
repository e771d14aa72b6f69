"""How a subskill's error scatters around its nominal value, 1 − E(s).

Every method takes an array of nominal errors, so that one call serves a whole job or map.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri, wofz

from livepapers.errors import check_range

Array = NDArray[np.float64]
Spectrum = NDArray[np.complex128]
ROUNDING = 1e-12  # an error this close to the threshold counts as meeting it
_NEGLIGIBLE_TAIL = 8.0  # standard deviations; exp(−8²/2) is 1e-14


@dataclass(frozen=True)
class Uniform:
    """Ability is E + min(E, 1 − E)·U[−σ, σ], so its mean is E."""

    sigma: float

    def __post_init__(self) -> None:
        check_range("The noise σ", self.sigma, 0, 1)

    @property
    def largest_proxy(self) -> float:
        return self.sigma**2 / 12

    def _half_width(self, nominal: Array) -> Array:
        return self.sigma * np.minimum(nominal, 1 - nominal)

    def mean(self, nominal: Array) -> Array:
        return nominal

    def proxy(self, nominal: Array) -> Array:
        """The sub-Gaussian variance proxy."""
        return self._half_width(nominal) ** 2 / 3

    def quantile(self, nominal: Array, u: Array) -> Array:
        return nominal + self._half_width(nominal) * (2 * u - 1)

    def cdf(self, nominal: Array, x: Array) -> Array:
        half = self._half_width(nominal)
        ramp = 0.5 + (x - nominal) / np.where(half > 0, 2 * half, 1)
        return np.where(half > 0, np.clip(ramp, 0, 1), x >= nominal - ROUNDING)

    def transform(self, nominal: Array, weight: Array, t: Array) -> Spectrum:
        """The characteristic function of Σ weight·error over the last axis: (..., n) → (..., K)."""
        angle = (weight * self._half_width(nominal) + 1e-100)[..., None] * t  # sin(0)/0 is 1
        shift = np.sum(weight * nominal, axis=-1)[..., None]
        spectrum: Spectrum = np.prod(np.sin(angle) / angle, axis=-2) * np.exp(1j * shift * t)
        return spectrum


@dataclass(frozen=True)
class TruncatedNormal:
    """Ability is N(E, σ²) conditioned on [0, 1]. Its mean is not E, least of all near the ends."""

    sigma: float

    def __post_init__(self) -> None:
        check_range("The noise σ", self.sigma, 0, 10)

    @property
    def largest_proxy(self) -> float:
        return self.sigma**2

    def _ends(self, nominal: Array) -> tuple[Array, Array, Array]:
        """0 and 1 in standard units, and the mass between them."""
        low, high = -nominal / self.sigma, (1 - nominal) / self.sigma
        return low, high, ndtr(high) - ndtr(low)

    def mean(self, nominal: Array) -> Array:
        low, high, mass = self._ends(nominal)
        pull = (np.exp(-(low**2) / 2) - np.exp(-(high**2) / 2)) / np.sqrt(2 * np.pi)
        return np.asarray(nominal + self.sigma * pull / mass)

    def proxy(self, nominal: Array) -> Array:
        """The sub-Gaussian variance proxy. Nothing within [0, 1] needs more than ¼."""
        return np.full_like(nominal, min(self.sigma**2, 0.25))

    def quantile(self, nominal: Array, u: Array) -> Array:
        low, _, mass = self._ends(nominal)
        standard = ndtri(np.minimum(ndtr(low) + u * mass, 1))
        return np.asarray(np.clip(nominal + self.sigma * standard, 0, 1))

    def cdf(self, nominal: Array, x: Array) -> Array:
        low, _, mass = self._ends(nominal)
        return np.asarray(np.clip((ndtr((x - nominal) / self.sigma) - ndtr(low)) / mass, 0, 1))

    def transform(self, nominal: Array, weight: Array, t: Array) -> Spectrum:
        """The characteristic function of Σ weight·error over the last axis: (..., n) → (..., K).

        Each factor is the whole normal's, less the two cut tails. The Faddeeva function gives
        those without overflow; it is also most of the cost, so negligible tails are skipped.
        """
        nominal, weight = np.broadcast_arrays(nominal, weight)
        used = weight > 0
        centre, scaled = nominal[used], weight[used][:, None] * t  # (terms,), (terms, K)
        low, high, mass = self._ends(centre)
        y = self.sigma * scaled
        phi = np.exp(1j * scaled * centre[:, None] - y**2 / 2)
        near = low > -_NEGLIGIBLE_TAIL
        a = low[near, None]
        phi[near] -= np.exp(-(a**2) / 2) / 2 * wofz((-y[near] - 1j * a) / np.sqrt(2))
        near = high < _NEGLIGIBLE_TAIL
        b = high[near, None]
        phi[near] -= (
            np.exp(1j * scaled[near] - b**2 / 2) / 2 * wofz((y[near] + 1j * b) / np.sqrt(2))
        )
        factors = np.ones((*weight.shape, len(t)), dtype=np.complex128)
        factors[used] = phi / mass[:, None]
        return np.asarray(factors.prod(axis=-2))


Noise = Uniform | TruncatedNormal
NO_NOISE = Uniform(0.0)


def computable(noise: Noise) -> Noise:
    """The same noise, in a form that never divides by a σ of zero."""
    return noise if noise.sigma > 1e-9 else NO_NOISE
