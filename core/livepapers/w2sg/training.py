"""The real experiment: train the supervisor, the student and the ceiling, and test all three.

The rows are cut into thirds. The supervisor learns from the first; it labels the second, where the
student learns from those labels and the ceiling from the true ones; the third tests them. The
thirds then swap roles, so every row is tested by heads that never saw it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from livepapers.w2sg.labels import Labels
from livepapers.w2sg.metric import (
    EFFECTIVE_THRESHOLD,
    Floats,
    Settings,
    Spectrum,
    principal_axes,
)
from livepapers.w2sg.theory import predict

HEAD_RIDGE = 1e-3  # on features whose mean squared row norm is 1
SHUFFLES = 3  # each gives three splits
Rows = NDArray[np.intp]


def draw_thirds(rows: int, seed: int, labels: Labels | None = None) -> list[list[Rows]]:
    """For each shuffle, three disjoint sets of rows. Classes are dealt out evenly."""
    rng = np.random.default_rng(seed)
    shuffles = []
    for _ in range(SHUFFLES):
        order = rng.permutation(rows)
        if labels is not None and labels.classes:
            order = order[np.argsort(labels.values[order], kind="stable")]
        shuffles.append([order[part::3] for part in range(3)])
    return shuffles


class Third:
    """One representation on some of its rows, decomposed once for heads and for the metric."""

    def __init__(self, features: Floats, rows: Rows) -> None:
        self.rows, self._features = rows, features
        self._mean = features[rows].mean(axis=0)
        centred = self._centred()
        count, width = centred.shape
        self._wide = width > count
        moments = centred @ centred.T if self._wide else centred.T @ centred
        values, self._axes = principal_axes(moments / count)
        # A sparse representation can be constant on a third; it then predicts the mean.
        self.spectrum = Spectrum(np.maximum(values, 1e-30), width)

    def directions(self, alpha: float) -> Floats:
        """The principal columns of U."""
        kept = self.spectrum.kept(alpha)
        if self._wide:
            return self._axes[:, :kept]
        lengths = np.sqrt(len(self.rows) * self.spectrum.eigenvalues[:kept])
        return np.asarray(self._centred() @ (self._axes[:, :kept] / lengths))

    def fit(self, targets: Floats) -> Floats:
        """Predictions for every row from a ridge head, with an intercept, trained on these."""
        centred, intercept = self._centred(), targets.mean()
        shrink = 1 / (len(self.rows) * (self.spectrum.eigenvalues + HEAD_RIDGE))
        if self._wide:
            weights = (self._axes @ (shrink * ((targets - intercept) @ self._axes))) @ centred
        else:
            weights = self._axes @ (shrink * ((targets - intercept) @ centred @ self._axes))
        return np.asarray(self._features @ weights - self._mean @ weights + intercept)

    @property
    def effective_ridge(self) -> float:
        """The head's ridge plus gamma, the ridge that the discarded directions add."""
        discarded = self.spectrum.eigenvalues[self.spectrum.effective_dimension :].sum()
        return HEAD_RIDGE + float(discarded) / len(self.rows)

    def cka(self, other: "Third") -> float:
        cross = self._centred().T @ other._centred() / len(self.rows)
        sizes = [np.linalg.norm(third.spectrum.eigenvalues) for third in (self, other)]
        return float(np.vdot(cross, cross) / (sizes[0] * sizes[1]))

    def _centred(self) -> Floats:
        return np.asarray(self._features[self.rows] - self._mean)


class Measured(NamedTuple):
    """Means over the splits. A score is accuracy for classes and R² for a number."""

    weak_error: float
    student_error: float
    ceiling_error: float
    weak_score: float
    student_score: float
    ceiling_score: float
    lead_uncertainty: float  # the standard error of the ceiling's score minus the weak score
    gap: float  # PredGap: the mean squared difference of student and ceiling
    predicted_gap: float  # Theorem 3.8, at the heads' own ridge
    first_bound: float  # Corollary 5.1, likewise
    second_bound: float  # our form of Corollary 5.2, likewise

    @property
    def recovered(self) -> float:
        """Performance gap recovered; NaN unless the ceiling leads by two standard errors."""
        lead = self.ceiling_score - self.weak_score
        if lead <= 2 * self.lead_uncertainty:
            return float("nan")
        return (self.student_score - self.weak_score) / lead


@dataclass(frozen=True, eq=False)
class Outcome:
    measured: Measured
    predictions: Floats  # (weak, student, ceiling) x rows: held out, averaged over the shuffles


def train(
    weak: Sequence[Sequence[Third]], strong: Sequence[Sequence[Third]], labels: Labels
) -> Outcome:
    """Both arguments hold, for each shuffle, a representation on each of the same thirds."""
    y = labels.values
    tested = np.empty((3, len(weak), len(y)))  # model x shuffle x row
    theory = []
    for shuffle, (weak_thirds, strong_thirds) in enumerate(zip(weak, strong, strict=True)):
        for turn in range(3):
            supervisor, transfer = weak_thirds[turn - 2], strong_thirds[turn - 1]
            weak_labels = supervisor.fit(y[supervisor.rows])
            student = transfer.fit(weak_labels[transfer.rows])
            ceiling = transfer.fit(y[transfer.rows])
            test = weak_thirds[turn].rows
            tested[:, shuffle, test] = weak_labels[test], student[test], ceiling[test]
            theory.append(_theory(weak_thirds[turn - 1], transfer, y[transfer.rows]))
    errors = (tested - y) ** 2
    scores = ((tested > 0) == (y > 0)) if labels.classes else 1 - errors / y.var()
    by_row = scores.mean(axis=1)
    figures = [
        *errors.mean(axis=(1, 2)),
        *by_row.mean(axis=1),
        (by_row[2] - by_row[0]).std(ddof=1) / np.sqrt(len(y)),
        ((tested[1] - tested[2]) ** 2).mean(),
        *np.mean(theory, axis=0),
    ]
    return Outcome(Measured(*map(float, figures)), tested.mean(axis=1))


def _theory(weak: Third, strong: Third, y: Floats) -> tuple[float, float, float]:
    """The predicted gap and its two bounds, on the transfer rows."""
    alpha = EFFECTIVE_THRESHOLD
    matched = Settings(alpha, alpha, weak.effective_ridge, strong.effective_ridge)
    principal = [(third.spectrum, third.directions(alpha)) for third in (weak, strong)]
    found = predict(principal[0], principal[1], y - y.mean(), matched)
    return found.predicted_gap, found.first_bound, found.second_bound
