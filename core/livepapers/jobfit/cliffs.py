"""Success against one ability, for the human alone and with the AI, drawn finely at the cliff."""

from dataclasses import dataclass

import numpy as np

from livepapers.jobfit.maps import factorises
from livepapers.jobfit.noise import Array
from livepapers.jobfit.scenario import Scenario
from livepapers.jobfit.theory import Transition, transition
from livepapers.jobfit.workers import LEVELS, with_ability
from livepapers.progress import Progress, portion, silent


@dataclass(frozen=True, eq=False)
class Cliff:
    transition: Transition
    current: float  # the human's own ability
    abilities: Array
    alone: Array
    together: Array


def human_transition(scenario: Scenario, level: int, progress: Progress = silent) -> Transition:
    job, human, tau, p = scenario.job, scenario.human, scenario.tau, scenario.dependence
    return transition(
        job, human, tau, p, level=LEVELS[level], theta=scenario.theta, progress=progress
    )


def cliff(scenario: Scenario, level: int, progress: Progress = silent) -> Cliff:
    found = human_transition(scenario, level, portion(progress, 0, 0.3))
    profile = scenario.human.profiles[level]
    count = 41 if factorises(scenario.job, scenario.dependence) else 17
    points = [np.linspace(*profile.span, count), np.array([profile.ability])]
    if marks := [mark for mark in (found.foot, found.top) if mark is not None]:
        margin = max(1.5 * (marks[-1] - marks[0]), 1e-4) if len(marks) == 2 else 0.05
        points.append(np.linspace(marks[0] - margin, marks[-1] + margin, count))
    abilities = np.unique(np.clip(np.concatenate(points), *profile.span))
    rows = []
    for done, ability in enumerate(abilities):
        progress(0.3 + 0.7 * done / len(abilities), f"Tracing the cliff in {found.level} ability")
        pair = (with_ability(p, "human", level, ability) for p in (scenario.human, scenario.team))
        rows.append([scenario.success(performer) for performer in pair])
    alone, together = np.array(rows).T
    return Cliff(found, profile.ability, abilities, alone, together)
