"""For a planner: what reaches a target, what to train, and how much the assumptions matter."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

import numpy as np
import pandas as pd

from livepapers.jobfit.probability import MAX_ERROR, distribution_of
from livepapers.jobfit.scenario import Scenario
from livepapers.jobfit.staffing import staff
from livepapers.jobfit.workers import LEVELS, MAX_TRUST, Performer, member_of, with_ability
from livepapers.progress import Progress, portion, silent

TRAINING_STEP = 0.1  # added to the expected ability on one subskill


@dataclass(frozen=True)
class Need:
    """How far one ability must rise, or may fall, for the target. None if no rise is enough."""

    member: str  # "human" or "ai"
    level: str
    assisted: bool
    current: float
    needed: float | None
    best: float  # success at the top of the range


@dataclass(frozen=True, eq=False)
class Plan:
    needs: tuple[Need, ...]
    training: pd.DataFrame  # subskills, by how much training each raises the human's success
    sensitivity: pd.DataFrame  # success alone and together under each changed assumption


def plan(scenario: Scenario, *, progress: Progress = silent) -> Plan:
    """Ways to reach `scenario.target`, each changing one thing."""
    levers = [("human", False), ("human", True), ("ai", True)]
    needs = []
    for done, (member, assisted) in enumerate(levers):
        for level in range(2):
            stage = portion(progress, (2 * done + level) / 12, (2 * done + level + 1) / 12)
            needs.append(_need(scenario, member, level, assisted, stage))
    training = _training(scenario, portion(progress, 0.5, 0.85))
    return Plan(tuple(needs), training, sensitivity(scenario, portion(progress, 0.85, 1)))


def _need(scenario: Scenario, member: str, level: int, assisted: bool, progress: Progress) -> Need:
    performer: Performer = scenario.team if assisted else scenario.human
    profile = member_of(performer, member).profiles[level]

    @cache
    def success(ability: float) -> float:
        progress(0, "Finding the abilities that reach the target")
        return scenario.success(with_ability(performer, member, level, ability))

    # Success jumps where a subskill changes hands, so both sides of each handover are tried.
    fine = np.linspace(*profile.span, 1001)
    curves = profile.curve(scenario.job.s[level], fine[:, None])
    routed = staff(scenario.job, performer)[level].with_curve(member, curves).routed
    handovers = np.flatnonzero((routed[1:] != routed[:-1]).any(axis=1))
    stops = np.unique(np.r_[fine[::40], fine[handovers], fine[handovers + 1]])
    now = profile.ability
    already = success(now) >= scenario.target
    path = [now, *(stops[stops < now][::-1] if already else stops[stops > now]).tolist()]
    needed = _crossing(lambda ability: success(ability) >= scenario.target, path)
    if needed is None and already:
        needed = profile.span[0]
    return Need(member, LEVELS[level], assisted, now, needed, success(profile.span[1]))


def _crossing(meets: Callable[[float], bool], path: list[float]) -> float | None:
    """The first place along `path` where `meets` changes, taken on the side that meets."""
    for here, there in pairwise(path):
        if meets(here) != meets(there):
            met, missed = (here, there) if meets(here) else (there, here)
            while abs(met - missed) > 1e-5:
                middle = (met + missed) / 2
                met, missed = (middle, missed) if meets(middle) else (met, middle)
            return met
    return None


def _training(scenario: Scenario, progress: Progress) -> pd.DataFrame:
    job, skills = scenario.job, scenario.role.skills

    def success(performer: Performer, level: int, boost: np.ndarray) -> float:
        levels = staff(job, performer)
        levels[level] = levels[level].with_curve(
            "human", np.minimum(levels[level].human + boost, 1)
        )
        return float(distribution_of(job, levels, scenario.dependence).cdf(scenario.tau))

    performers = (scenario.human, scenario.team)
    before = np.array([scenario.success(performer) for performer in performers])
    rows = []
    for j, skill in enumerate(skills):
        progress(j / len(skills), "Trying training on each subskill")
        boost = TRAINING_STEP * (np.arange(len(skills)) == j)
        for level, name in enumerate(LEVELS):
            after = [success(performer, level, boost) for performer in performers]
            rows.append((skill.name, name.capitalize(), *(after - before)))
    table = pd.DataFrame(rows, columns=["Skill", "Subskill", "Gain alone", "Gain with the AI"])
    return table.sort_values(["Gain alone", "Gain with the AI"], ascending=False, ignore_index=True)


def _variations(scenario: Scenario) -> Iterator[tuple[str, list[Scenario]]]:
    def with_skills(field: str, change: Callable[[float], float]) -> Scenario:
        skills = tuple(
            replace(skill, **{field: float(np.clip(change(getattr(skill, field)), 0, 1))})  # type: ignore[arg-type]
            for skill in scenario.role.skills
        )
        return replace(scenario, role=replace(scenario.role, skills=skills))

    def with_noise(factor: float) -> Scenario:
        human, ai = (w.with_noise_scaled(factor) for w in (scenario.human, scenario.ai))
        return replace(scenario, human=human, ai=ai)

    tau, trust = scenario.tau, scenario.trust
    other_split = "mirrored" if scenario.split == "conserving" else "conserving"
    yield "Threshold ±5%", [replace(scenario, tau=min(tau * k, MAX_ERROR)) for k in (0.95, 1.05)]
    yield (
        "Skill levels ±5%",
        [with_skills("level", lambda s: s * 0.95), with_skills("level", lambda s: s * 1.05)],
    )
    yield (
        "Decision shares ±0.2",
        [
            with_skills("decision_share", lambda share: share - 0.2),
            with_skills("decision_share", lambda share: share + 0.2),
        ],
    )
    yield "Background weight 0 to 0.5", [replace(scenario, background=e) for e in (0.0, 0.5)]
    yield "Dependence 0 to 0.5", [replace(scenario, dependence=p) for p in (0.0, 0.5)]
    yield "Trust ±30%", [replace(scenario, trust=min(trust * k, MAX_TRUST)) for k in (0.7, 1.3)]
    yield "Noise ±50%", [with_noise(0.5), with_noise(1.5)]
    yield "The other split", [replace(scenario, split=other_split)]
    yield "Reach on or off", [replace(scenario, limit_reach=not scenario.limit_reach)]


def sensitivity(scenario: Scenario, progress: Progress = silent) -> pd.DataFrame:
    """Each range takes in the scenario's own value."""
    variations, rows = list(_variations(scenario)), []
    own = (scenario.success(scenario.human), scenario.success(scenario.team))
    for done, (name, changed) in enumerate(variations):
        progress(done / len(variations), "Varying the assumptions")
        alone, together = zip(
            own, *((s.success(s.human), s.success(s.team)) for s in changed), strict=True
        )
        rows.append((name, min(alone), max(alone), min(together), max(together)))
    columns = ["Assumption", "Alone, low", "Alone, high", "Together, low", "Together, high"]
    return pd.DataFrame(rows, columns=columns)
