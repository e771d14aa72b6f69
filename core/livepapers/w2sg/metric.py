"""The kernel metric of Xue, Li and Mirzasoleiman (ICML 2025), from two spectra and their overlap.

On n rows, a representation's soft projection is P = U diag(p) U', where U (n x k) holds its
principal directions and p = lambda / (lambda + beta). Every norm of P_s (I - P_w) depends on the
rows only through the overlap M = U_s' U_w, so nothing here grows with n.
"""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from livepapers.errors import check_range

Floats = NDArray[np.float64]
NOISE_FLOOR = 1e-10  # eigenvalues under this share of the largest are rounding error
EFFECTIVE_THRESHOLD = 0.01  # the effective dimension counts eigenvalues above this share
NEAR_RANK_ONE = 3.0  # a participation ratio below this means that one direction dominates
SATURATED = 0.95  # of the largest value that m1 can take


@dataclass(frozen=True)
class Settings:
    """Thresholds (shares of the largest eigenvalue) and ridges (shares of the total variance).

    The defaults are ours: the paper's values were not available.
    """

    alpha_weak: float = 0.001
    alpha_strong: float = 0.1
    beta_weak: float = 0.01
    beta_strong: float = 0.1

    def __post_init__(self) -> None:
        for field in fields(self):
            highest = 1 if field.name.startswith("alpha") else 1000
            check_range(field.name, getattr(self, field.name), 0, highest)


DEFAULTS = Settings()


@dataclass(frozen=True)
class Score:
    """Lower is better, except for `cka`. `gap` is the predicted PredGap, given labels."""

    m1: float  # ||P_s (I - P_w)||, the paper's headline metric (Corollary 5.1)
    m2: float  # ||P_s (I - P_w) P_s|| (Corollary 5.2)
    mf: float  # ||P_s (I - P_w)||_F^2 / ||P_s||_F^2, our average case
    cka: float
    gap: float | None = None


@dataclass(frozen=True, eq=False)
class Spectrum:
    eigenvalues: Floats  # descending, all above the noise floor
    width: int  # the number of features

    def kept(self, alpha: float) -> int:
        return int(np.count_nonzero(self.eigenvalues >= alpha * self.eigenvalues[0]))

    def weights(self, alpha: float, beta: float) -> Floats:
        """The soft projection's eigenvalues, p."""
        principal = self.eigenvalues[: self.kept(alpha)]
        return principal / (principal + beta)

    @property
    def effective_dimension(self) -> int:
        return self.kept(EFFECTIVE_THRESHOLD)

    @property
    def participation_ratio(self) -> float:
        return float(self.eigenvalues.sum() ** 2 / (self.eigenvalues**2).sum())


@dataclass(frozen=True, eq=False)
class Overlap:
    """All that the metric needs from a pair. It serves any thresholds that keep no more of M."""

    weak: Spectrum
    strong: Spectrum
    matrix: Floats  # M: strong directions x weak directions
    cka: float

    def parts(self, settings: Settings) -> tuple[Floats, Floats, Floats]:
        """p_w, p_s and the corner of M that these settings keep."""
        p_weak = self.weak.weights(settings.alpha_weak, settings.beta_weak)
        p_strong = self.strong.weights(settings.alpha_strong, settings.beta_strong)
        return p_weak, p_strong, self.matrix[: len(p_strong), : len(p_weak)]

    def score(self, settings: Settings) -> Score:
        p_weak, p_strong, overlap = self.parts(settings)
        first = _missed(p_strong, overlap, p_weak * (2 - p_weak))  # (I - P)^2 = I - P (2 - P)
        second = _missed(p_strong, overlap, p_weak)
        return Score(
            m1=_largest_eigenvalue(first) ** 0.5,
            m2=_largest_eigenvalue(second),
            mf=max(0.0, float(np.trace(first) / (p_strong @ p_strong))),
            cka=self.cka,
        )

    def predicted_gap(self, settings: Settings, y_weak: Floats, y_strong: Floats) -> float:
        """Theorem 3.8, |P_s (I - P_w) y|^2 / n, from U_w' y / sqrt(n) and U_s' y / sqrt(n)."""
        p_weak, p_strong, overlap = self.parts(settings)
        lost = p_strong * (y_strong[: len(p_strong)] - overlap @ (p_weak * y_weak[: len(p_weak)]))
        return float(lost @ lost)

    def worst_case(self, settings: Settings) -> tuple[Floats, Floats]:
        """The labelling that attains m1, up to scale, as U_s a - U_w b. Returns a and b."""
        p_weak, p_strong, overlap = self.parts(settings)
        top = np.linalg.eigh(_missed(p_strong, overlap, p_weak * (2 - p_weak)))[1][:, -1]
        return p_strong * top, p_weak * (overlap.T @ (p_strong * top))

    def coverage(self, settings: Settings) -> Floats:
        """How much of each strong direction passes through P_w, from 0 to 1."""
        p_weak, _, overlap = self.parts(settings)
        return overlap**2 @ p_weak

    def m1_limit(self, settings: Settings) -> float:
        """The m1 of a supervisor that misses the strongest direction altogether."""
        return float(self.strong.weights(1, settings.beta_strong)[0])


def _missed(p_strong: Floats, overlap: Floats, passed: Floats) -> Floats:
    """D (I - M diag(passed) M') D, with D = diag(p_s): a matrix over the strong directions."""
    scaled = overlap * np.sqrt(passed)
    missed: Floats = scaled @ scaled.T  # NumPy sees the symmetry, and does half the work
    missed.flat[:: len(missed) + 1] -= 1
    missed *= np.outer(p_strong, -p_strong)
    return missed


def _largest_eigenvalue(symmetric: Floats) -> float:
    return max(0.0, float(np.linalg.eigvalsh(symmetric)[-1]))


def principal_axes(second_moments: Floats) -> tuple[Floats, Floats]:
    """Eigenvalues above the noise floor, descending, and their vectors as columns."""
    values, vectors = np.linalg.eigh(second_moments)
    count = max(1, int(np.count_nonzero(values >= NOISE_FLOOR * values[-1])))
    return values[::-1][:count].copy(), np.ascontiguousarray(vectors[:, ::-1][:, :count])
