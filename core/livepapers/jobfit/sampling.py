"""Scrambled Sobol sampling, for the mixtures of averages and maxima that have no formula."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from livepapers.jobfit.job import Job
from livepapers.jobfit.noise import Array
from livepapers.jobfit.staffing import Level, job_errors

REPLICATES = 8  # independent scramblings, whose scatter is the error bar
_NUMBERS_A_REPLICATE = 2**18


@lru_cache(maxsize=4)
def _points(dimensions: int, exponent: int) -> Array:
    """The same points for every scenario, so that a slider shows its effect and not noise."""
    from scipy.stats import qmc

    engines = (qmc.Sobol(dimensions, rng=replicate) for replicate in range(REPLICATES))
    points = np.stack([engine.random_base2(exponent) for engine in engines])
    points.flags.writeable = False
    return points


def sample_errors(job: Job, levels: Sequence[Level], dependence: float, rough: bool) -> Array:
    """Job errors, sorted within each replicate: (replicates, attempts)."""
    skills = len(job.difficulty)
    exponent = int(np.clip(np.log2(_NUMBERS_A_REPLICATE / (2 * skills)), 8, 15)) - 2 * rough
    # A subskill has both a human and an AI error only where part of a task is out of reach.
    members = 1 if np.all(job.task_reach == 1) else 2
    errors = []
    for points in _points(1 + 2 * members * skills, exponent):
        shared = points[:, :1]
        own = points[:, 1:].reshape(-1, members, 2, skills).transpose(1, 2, 0, 3)
        if dependence:  # one coordinate both picks the shared draw and, failing that, is fresh
            own = np.where(own < dependence, shared, (own - dependence) / (1 - dependence))
        errors.append(job_errors(job, levels, np.broadcast_to(own, (2, *own.shape[1:]))))
    return np.sort(errors, axis=1)
