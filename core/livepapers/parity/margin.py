"""The hard-margin direction u* = argmin ‖u‖ subject to y uᵀv ≥ 1, with no intercept."""

from dataclasses import dataclass

import numpy as np

from livepapers.parity.collapsed import symmetric_basis
from livepapers.parity.strings import Floats, Integers
from livepapers.parity.training import Run
from livepapers.progress import Progress, silent

TOLERANCE = 1e-6  # a solution is accepted only if every margin is at least 1 - this
NARROWEST = 1e-9  # a gap below this cannot be told from rounding, and counts as none
_PATH_POINTS = 48


@dataclass(frozen=True, eq=False)
class MaxMargin:
    u: Floats  # u*
    support: Integers  # the rows with a margin of 1

    @property
    def norm(self) -> float:
        return float(np.linalg.norm(self.u))

    def cosine(self, u: Floats) -> float:
        """NaN for u = 0, which has no direction."""
        size = float(np.linalg.norm(u))
        return float(u @ self.u) / (size * self.norm) if size else np.nan


def hard_margin(rows: Floats) -> MaxMargin | None:
    """The shortest u with rows @ u ≥ 1, verified on every row, or None if there is none.

    One least-squares solve over all rows fails silently when many are nearly equal. So the most
    violated row is added to a small working set, which is solved again, until none is violated.
    """
    working: Integers = np.zeros(0, np.int64)
    u: Floats = np.zeros(rows.shape[1])
    for _ in range(100 * (rows.shape[1] + 1)):
        margins = rows @ u
        worst = int(margins.argmin())
        if margins[worst] >= 1 - TOLERANCE:
            return MaxMargin(u, np.flatnonzero(margins <= 1 + 10 * TOLERANCE))
        if worst in working:
            break
        working = np.append(working, worst)
        weights = _nearest_mix(rows[working])
        working, weights = working[weights > 0], weights[weights > 0]
        if np.linalg.norm(weights @ rows[working]) < NARROWEST:
            break
        # Solving the active constraints directly keeps digits that the tiny nearest point loses.
        u = np.linalg.lstsq(rows[working], np.ones(len(working)))[0].astype(np.float64)
    return None


def _nearest_mix(rows: Floats) -> Floats:
    """The weights of the point in the rows' convex hull that is nearest the origin."""
    from scipy.optimize import nnls  # slow to import, and the opening view does without

    system = np.vstack([rows.T, np.ones(len(rows))])
    weights, _ = nnls(system, np.eye(len(system))[-1], maxiter=100 * len(system))
    return np.asarray(weights / weights.sum())


def features_at(run: Run, step: int) -> tuple[Floats, Floats]:
    """The attention outputs v of the training strings, and their labels.

    For a collapsed run each row is the mean over the strings that symmetry makes alike. u* shares
    that symmetry, so these few rows give the same u* as all 2^L.
    """
    model = run.model(step)
    features = np.vstack([model.features(group.tokens) for group in run.examples])
    if run.settings.collapsible:
        basis = symmetric_basis(run.settings)
        features = features @ basis @ basis.T
    return features, np.concatenate([group.labels for group in run.examples])


def max_margin(run: Run, step: int | None = None) -> MaxMargin | None:
    """u* for the attention outputs at `step` (by default t0), or None if they are not separable."""
    step = min(run.settings.t0, run.settings.steps) if step is None else step
    features, labels = features_at(run, step)
    return hard_margin(features * labels[:, None])


@dataclass(frozen=True, eq=False)
class MarginPath:
    """Values at each of `steps`, NaN where there is no u*."""

    steps: Integers
    gap: Floats  # 1 / ‖u*‖ for that step's attention outputs
    cosine_fixed: Floats  # between u and the u* of the attention outputs at t0
    cosine_current: Floats  # between u and that step's own u*


def margin_path(run: Run, progress: Progress = silent) -> MarginPath:
    spread = np.linspace(0, len(run.steps) - 1, _PATH_POINTS).round().astype(int)
    first = np.arange(min(4, len(run.steps)))
    indices = np.unique([*first, *spread, run.index(run.settings.t0)])
    fixed = max_margin(run) if run.settings.t0 <= run.settings.steps else None
    values = np.full((3, len(indices)), np.nan)
    for column, index in enumerate(indices):
        progress(column / len(indices), "Solving for the widest gap")
        if fixed:
            values[1, column] = fixed.cosine(run.u[index])
        if current := max_margin(run, int(run.steps[index])):
            values[[0, 2], column] = 1 / current.norm, current.cosine(run.u[index])
    return MarginPath(run.steps[indices], *values)
