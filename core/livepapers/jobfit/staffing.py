"""Who does which subskill, and the job's error as a sum of independent terms."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from livepapers.errors import InputError, quote
from livepapers.jobfit.job import Job
from livepapers.jobfit.noise import ROUNDING, Array, Noise, computable
from livepapers.jobfit.workers import Performer, Team, Worker


@dataclass(frozen=True, eq=False)
class Terms:
    """Σ weight·error over the last axis, with one kind of noise. Leading axes are scenarios."""

    noise: Noise
    nominal: Array
    weight: Array

    @property
    def mean(self) -> Array:
        return np.asarray(np.sum(self.weight * self.noise.mean(self.nominal), axis=-1))

    @property
    def spread(self) -> Array:
        """Each term's sub-Gaussian scale."""
        return self.weight * np.sqrt(self.noise.proxy(self.nominal))


@dataclass(frozen=True, eq=False)
class Level:
    """Expected abilities on one level's subskills: (..., skills). A lone worker is `human`."""

    human: Array
    human_noise: Noise
    ai: Array
    ai_noise: Noise
    trust: float | None  # routes each subskill to whoever seems abler; None routes by `to_ai`
    to_ai: bool = False

    @cached_property
    def routed(self) -> NDArray[np.bool_]:
        """The subskills that go to the AI."""
        if self.trust is None:
            return np.full(np.broadcast_shapes(self.human.shape, self.ai.shape), self.to_ai)
        return self.trust * self.ai > self.human + ROUNDING

    def terms(self, job: Job) -> list[Terms]:
        """This level's part of a linear job's error. Work beyond reach stays with the human."""
        within, beyond = job.coefficients
        human = Terms(self.human_noise, 1 - self.human, beyond + within * ~self.routed)
        ai = Terms(self.ai_noise, 1 - self.ai, within * self.routed)
        return [terms for terms in (human, ai) if terms.weight.any()]

    def with_curve(self, member: str, abilities: Array) -> "Level":
        return replace(self, human=abilities) if member == "human" else replace(self, ai=abilities)


def staff(job: Job, performer: Performer) -> list[Level]:
    """The decision level and the action level of `performer` on `job`."""
    if not isinstance(job, Job):
        raise InputError(f"The job is {quote(job)}; it must be a Job.")
    if isinstance(performer, Worker):
        human, ai, trust, to_ai = performer, performer, None, (False, False)
    elif isinstance(performer, Team):
        human, ai = performer.human, performer.ai
        trust = performer.trust if performer.merge == "subskill" else None
        to_ai = (performer.merge == "all", True)
    else:
        raise InputError(f"The worker is {quote(performer)}; it must be a Worker or a Team.")
    return [
        Level(own.curve(s), computable(own.noise), its.curve(s), computable(its.noise), trust, sent)
        for s, own, its, sent in zip(job.s, human.profiles, ai.profiles, to_ai, strict=True)
    ]


def all_terms(job: Job, levels: Sequence[Level]) -> list[Terms]:
    return [terms for level in levels for terms in level.terms(job)]


def mean_of(parts: Sequence[Terms]) -> Array:
    return np.asarray(sum(terms.mean for terms in parts))


def variance_proxy_of(parts: Sequence[Terms]) -> Array:
    return np.asarray(sum(np.sum(terms.spread**2, axis=-1) for terms in parts))


def job_errors(job: Job, levels: Sequence[Level], quantiles: Array) -> Array:
    """The job's error for each attempt, given the quantile that each subskill's error takes.

    `quantiles` is (member, level, attempts, skills), or broadcasts to it on the last axis.
    Within a task, a routed subskill's error is the AI's for the share in reach, else the human's.
    """
    human, ai = [], []
    for index, level in enumerate(levels):
        own = level.human_noise.quantile(1 - level.human, quantiles[0, index])
        its = own.copy()
        if level.routed.any():
            drawn = np.broadcast_to(quantiles[1, index], own.shape)[:, level.routed]
            its[:, level.routed] = level.ai_noise.quantile(1 - level.ai[level.routed], drawn)
        human.append(own)
        ai.append(its)
    shared = any(level.routed.any() for level in levels)
    reaches = job.task_reach if shared else np.ones(len(job.tasks))
    task_errors = np.empty((len(reaches), len(human[0])))
    for reach in np.unique(reaches):
        decision, action = (reach * b + (1 - reach) * a for a, b in zip(human, ai, strict=True))
        if job.h == "max":
            skill_errors = np.maximum(decision, action)
        else:
            skill_errors = job.subskill_share * (decision + action)
        tasks = np.flatnonzero(reaches == reach)
        if job.g == "max":
            by_skill = np.ascontiguousarray(skill_errors.T)
            for task in tasks.tolist():
                task_errors[task] = by_skill[list(job.tasks[task])].max(axis=0)
        else:
            task_errors[tasks] = job.skill_shares[tasks] @ skill_errors.T
    return np.asarray(task_errors.max(axis=0) if job.f == "max" else job.task_shares @ task_errors)
