"""A grid of runs over λ and t0, trained side by side."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from livepapers.errors import InputError
from livepapers.parity.descent import Descent, step_work
from livepapers.parity.settings import Settings
from livepapers.parity.strings import Floats, Integers
from livepapers.parity.tasks import split
from livepapers.parity.training import score
from livepapers.progress import Progress, silent

LAMS = (0.5, 1.0, 2.0, 3.0, 4.0, 6.0, 10.0, 16.0, 25.0, 36.0, 60.0, 100.0)
T0S = (0, 10, 20, 50, 100, 150, 200, 300, 400, 500, 750, 1000)
MAX_RUNS = 2500
MAX_WORK = 50_000_000_000  # runs × steps × `step_work`: some minutes
_BATCH_ELEMENTS = 40_000  # a larger batch falls out of the processor's cache


@dataclass(frozen=True, eq=False)
class Sweep:
    """Results at the last step, each (λ, t0). Drift is NaN where phase 2 never began."""

    lams: Floats
    t0s: Integers
    loss: Floats
    accuracy: Floats
    drift: Floats  # ‖W - W at t0‖
    norm_at_t0: Floats  # ‖W at t0‖


def is_quick(settings: Settings) -> bool:
    """Whether the default grid takes about a second or less."""
    return len(LAMS) * len(T0S) * settings.steps * step_work(settings, split(settings)[0]) < 1.5e8


def sweep(
    settings: Settings,
    lams: Sequence[float] = LAMS,
    t0s: Sequence[int] = T0S,
    progress: Progress = silent,
) -> Sweep:
    """Train `settings` at every pair of λ and t0."""
    runs = len(lams) * len(t0s)
    if not 1 <= runs <= MAX_RUNS:
        raise InputError(f"The grid has {runs:,} runs; it must have from 1 to {MAX_RUNS:,}.")
    grid = [replace(settings, lam=lam, t0=t0) for t0 in t0s for lam in lams]
    examples, _ = split(settings)
    work = step_work(settings, examples)
    if runs * settings.steps * work > MAX_WORK:
        raise InputError(
            f"A sweep of {runs} runs on these strings is limited to {MAX_WORK // runs // work:,} "
            f"steps, not {settings.steps:,}. Use fewer steps or shorter strings."
        )
    batches = np.array_split(np.arange(runs), min(runs, 1 + runs * work // _BATCH_ELEMENTS))
    results = np.empty((4, runs))
    for number, batch in enumerate(batches):

        def report(share: float, stage: str, done: int = number) -> None:
            progress((done + share) / len(batches), f"Training {runs} runs")

        batch_lams = np.array([grid[index].lam for index in batch], float)
        batch_t0s = np.array([grid[index].t0 for index in batch])
        descent = Descent(settings, examples, batch_lams, batch_t0s, report)
        at_t0 = np.full_like(descent.engine.models().W, np.nan)
        for t0 in np.unique(batch_t0s[batch_t0s < settings.steps]).tolist():
            descent.advance_to(t0)
            at_t0[batch_t0s == t0] = descent.engine.models().W[batch_t0s == t0]
        descent.advance_to(settings.steps)
        final = descent.engine.models()
        scores = score(final, examples)
        norms = np.linalg.norm([final.W - at_t0, at_t0], axis=(2, 3)) * batch_lams
        results[:, batch] = scores.loss, scores.accuracy, *norms
    maps = results.reshape(4, len(t0s), len(lams)).mT
    return Sweep(np.array(lams, float), np.array(t0s), *maps)
