"""What a human and an AI gain together, what misplaced trust costs, and who gains most."""

from dataclasses import dataclass, replace

import numpy as np

from livepapers.jobfit.maps import AbilityMap, factorises, success_map
from livepapers.jobfit.noise import Array
from livepapers.jobfit.scenario import Scenario
from livepapers.jobfit.staffing import staff
from livepapers.jobfit.workers import MAX_TRUST, Team, Worker, unattended
from livepapers.progress import Progress, portion, silent


def gain_map(scenario: Scenario, *, progress: Progress = silent) -> AbilityMap:
    """The pair's success less that of its better member, as the AI's two abilities vary."""
    job, tau, p = scenario.job, scenario.tau, scenario.dependence
    size = None if factorises(job, p) else 15  # two maps, so each is coarser than usual
    together, alone = (
        success_map(
            job, team, tau, p, vary="ai", size=size, progress=portion(progress, at, at + 0.5)
        )
        for at, team in ((0, scenario.team), (0.5, unattended(scenario.ai)))
    )
    best = np.maximum(alone.values, scenario.success(scenario.human))
    return replace(together, values=together.values - best)


@dataclass(frozen=True, eq=False)
class TrustCurve:
    trust: Array
    success: Array
    delegated: Array  # how many subskills go to the AI


def trust_curve(scenario: Scenario, *, progress: Progress = silent) -> TrustCurve:
    """Routing by subskill follows the believed ability; outcomes follow the true one."""
    trusts = np.unique(np.append(np.arange(100 * MAX_TRUST + 1) / 100, scenario.trust))
    by_routing: dict[bytes, float] = {}
    rows = []
    for done, trust in enumerate(trusts):
        progress(done / len(trusts), "Varying trust")
        team = Team(scenario.human, scenario.ai, "subskill", float(trust))
        routed = np.array([level.routed for level in staff(scenario.job, team)])
        if routed.tobytes() not in by_routing:
            by_routing[routed.tobytes()] = scenario.success(team)
        rows.append((by_routing[routed.tobytes()], routed.sum()))
    return TrustCurve(trusts, *np.array(rows).T)


@dataclass(frozen=True)
class Compression:
    """A weaker and a stronger worker, who differ in action ability: alone, and with the AI."""

    workers: tuple[Worker, Worker]
    alone: tuple[float, float]
    assisted: tuple[float, float]

    @property
    def gap_alone(self) -> float:
        return abs(self.alone[1] - self.alone[0])

    @property
    def gap_assisted(self) -> float:
        return abs(self.assisted[1] - self.assisted[0])

    @property
    def value(self) -> float:
        """How much the AI narrows the gap between them. Negative where it widens it."""
        return self.gap_alone - self.gap_assisted


def compression(scenario: Scenario) -> Compression:
    """Compare workers whose action ability is `scenario.gap` below and above the human's."""
    ability = scenario.human.action.ability
    weaker, stronger = (scenario.human.with_ability(1, ability + s * scenario.gap) for s in (-1, 1))
    teams = [replace(scenario.team, human=worker) for worker in (weaker, stronger)]
    alone = scenario.success(weaker), scenario.success(stronger)
    return Compression(
        (weaker, stronger), alone, (scenario.success(teams[0]), scenario.success(teams[1]))
    )
