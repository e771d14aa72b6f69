"""Success probability over a grid of decision and action abilities."""

from dataclasses import dataclass

import numpy as np

from livepapers.errors import check_range
from livepapers.jobfit.fourier import grid_probabilities
from livepapers.jobfit.job import Job
from livepapers.jobfit.noise import Array
from livepapers.jobfit.probability import MAX_ERROR, distribution_of
from livepapers.jobfit.staffing import staff
from livepapers.jobfit.workers import Performer, member_of
from livepapers.progress import Progress, silent

LIVE_SIZE = 100
COARSE_SIZE = 21
MAX_SIZE = 400
_MOST_REDONE_CELLS = 100


@dataclass(frozen=True, eq=False)
class AbilityMap:
    """`values[i, j]` belongs to action ability `action[i]` and decision ability `decision[j]`."""

    decision: Array
    action: Array
    values: Array


def factorises(job: Job, dependence: float) -> bool:
    """Whether the two levels add independently. Routing does not matter: it is level by level."""
    return job.linear and dependence == 0


def success_map(
    job: Job,
    worker: Performer,
    tau: float,
    dependence: float = 0.0,
    *,
    vary: str = "human",
    size: int | None = None,
    progress: Progress = silent,
) -> AbilityMap:
    """Success over both abilities of a worker, or of a team's "human" or "ai".

    The grid is 100 × 100 where it factorises. Otherwise each cell is its own problem, and 21 × 21.
    """
    live = factorises(job, dependence)
    size = (LIVE_SIZE if live else COARSE_SIZE) if size is None else size
    check_range("The map's size", size, 2, MAX_SIZE, whole=True)
    check_range("The threshold τ", tau, 0, MAX_ERROR)
    check_range("The dependence p", dependence, 0, 1)
    profiles = member_of(worker, vary).profiles
    axes = [np.linspace(*profile.span, size) for profile in profiles]
    across, down = (
        profile.curve(s, axis[:, None])
        for profile, s, axis in zip(profiles, job.s, axes, strict=True)
    )
    decision, action = staff(job, worker)
    if live:
        rows = action.with_curve(vary, down).terms(job)
        values, errors = grid_probabilities(rows, decision.with_curve(vary, across).terms(job), tau)
        # A cell with far less noise than the rest needs frequencies of its own.
        doubtful = np.flatnonzero(errors > 1e-4)
        cells = doubtful[np.argsort(-errors.flat[doubtful])[:_MOST_REDONE_CELLS]]
    else:
        values, cells = np.empty((size, size)), np.arange(size * size)
    for done, cell in enumerate(cells):
        progress(done / len(cells), "Computing the map cell by cell")
        row, column = divmod(cell, size)
        levels = [decision.with_curve(vary, across[column]), action.with_curve(vary, down[row])]
        values[row, column] = distribution_of(job, levels, dependence, rough=not live).cdf(tau)
    return AbilityMap(axes[0], axes[1], values)
