"""The reference cases as library objects, and an oracle written from the model's definition."""

import json
from pathlib import Path

import numpy as np

from livepapers import jobfit

DATA = Path(__file__).parent / "data"
REFERENCE = json.loads((DATA / "reference.json").read_text())


def job(name, rules=None):
    entry = REFERENCE["jobs"][name]
    h, g, f = rules.split() if rules else (entry[rule] for rule in "hgf")
    weights = entry.get("w"), entry.get("v")
    return jobfit.Job(entry["s"], entry["tasks"], *weights, h, g, f, entry.get("background", 0))


def worker(profiles):
    def profile(noise, sigma, kind, **parameters):
        scatter = jobfit.Uniform(sigma) if noise == "uniform" else jobfit.TruncatedNormal(sigma)
        return getattr(jobfit, kind.title())(**parameters, noise=scatter)

    return jobfit.Worker(*(profile(**entry) for entry in profiles))


def linear(decision, action, sigma=0.1):
    noise = jobfit.Uniform(sigma)
    return jobfit.Worker(jobfit.Linear(decision, noise=noise), jobfit.Linear(action, noise=noise))


def random_job(rng, rules="avg weighted weighted", reach=False):
    n, m = rng.integers(1, 8, 2)
    tasks = [rng.choice(n, rng.integers(1, n + 1), replace=False) for _ in range(m)]
    weights = rng.uniform(0.1, 3, n), rng.uniform(0.1, 3, m)
    reaches = rng.choice([0, 0.5, 1], m) if reach else None
    background = rng.choice([0, 0.2])
    return jobfit.Job(rng.random((n, 2)), tasks, *weights, *rules.split(), background, reaches)


def random_worker(rng):
    def profile():
        noise = [jobfit.Uniform, jobfit.TruncatedNormal][rng.integers(2)](rng.uniform(0.05, 0.7))
        a = rng.random()
        return [
            jobfit.Linear(a, c=rng.uniform(1 - a, 1), noise=noise),
            jobfit.Constant(a, noise),
            jobfit.Polynomial(0.2 + 3 * a, noise),
        ][rng.integers(3)]

    return jobfit.Worker(profile(), profile())


def _expected(profile, s):
    if isinstance(profile, jobfit.Linear):
        return profile.c - (1 - profile.a) * s
    return profile.c if isinstance(profile, jobfit.Constant) else 1 - s**profile.beta


def simulate(job, performer, dependence, rng, draws=30_000):
    """Job errors by plain Monte Carlo, one subskill and one task at a time."""
    from scipy.stats import norm

    shared = rng.random(draws)

    def draw(profile, s):
        u = np.where(rng.random(draws) < dependence, shared, rng.random(draws))
        e, sigma = _expected(profile, s), profile.noise.sigma
        if isinstance(profile.noise, jobfit.Uniform):
            return 1 - (e + min(e, 1 - e) * sigma * (2 * u - 1))
        low, high = norm.cdf([0, 1], e, sigma)
        return 1 - norm.ppf(low + u * (high - low), e, sigma)

    team = performer if isinstance(performer, jobfit.Team) else None
    human = team.human if team else performer
    errors = {}
    for j, pair in enumerate(job.difficulty):
        for level, s in enumerate(pair):
            own = its = draw(human.profiles[level], s)
            if team:
                ai = team.ai.profiles[level]
                abler = team.trust * _expected(ai, s) > _expected(human.profiles[level], s)
                if {"subskill": abler, "level": level == 1, "all": True}[team.merge]:
                    its = draw(ai, s)
            errors[j, level] = own, its

    def pool(rule, values, weights):
        return np.max(values, 0) if rule == "max" else np.average(values, 0, weights)

    skills, task_errors = range(len(job.difficulty)), []
    for i, task in enumerate(job.tasks):
        reach = job.reach[i] if job.reach else 1
        mixed = {key: reach * its + (1 - reach) * own for key, (own, its) in errors.items()}
        combine = {"avg": np.mean, "sum": np.sum, "max": np.max}[job.h]
        counted = task if job.g == "max" else skills
        values = [combine([mixed[j, 0], mixed[j, 1]], axis=0) for j in counted]
        weights = [
            (1 if j in task else job.background)
            * (job.skill_weights[j] if job.g == "weighted" else 1)
            for j in counted
        ]
        task_errors.append(pool(job.g, values, weights))
    return pool(job.f, task_errors, job.task_weights if job.f == "weighted" else None)
