"""The side effects of PRM and of the naive policy, and what removing them costs."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from livepapers.errors import check_choice
from livepapers.performative import closed_forms
from livepapers.performative.closed_forms import Regime
from livepapers.performative.model import Array, Path, Scenario, naive_path
from livepapers.performative.solver import Solution, solve
from livepapers.progress import Progress, silent

Measure = Literal["shift", "bias"]
NEGLIGIBLE = 1e-9
_WEIGHTS = (0.0, *(10 ** (step / 4) for step in range(-8, 13)))  # 0, then 0.01 to 1,000


@dataclass(frozen=True, eq=False)
class Impact:
    """A policy over the periods that judge it: its long-run cycle, or all of a finite horizon."""

    theta: Array
    scored: Array
    undisturbed: Array
    shifts: Array

    @property
    def bias(self) -> float:
        """The mean distance between the prediction and the rate that it is scored on."""
        return float(np.abs(self.theta - self.scored).mean())

    @property
    def shift(self) -> float:
        """The mean distance between the rate and the rate without predictions."""
        return float(np.abs(self.shifts).mean())


def impacts(solution: Solution) -> tuple[Impact, Impact]:
    """PRM's impact and the naive policy's. A finite path's end is never taken as a long run."""
    scenario, world = solution.scenario, solution.scenario.world
    if scenario.horizon:
        free = solution.undisturbed
        free = free[1:] if world.slow else free[:-1]
        prm, naive = (
            Impact(path.theta, path.scored, free, path.shift[1:])
            for path in (solution, solution.naive)
        )
        return prm, naive

    def cycle(theta: Array, scored: Array) -> Impact:
        return Impact(theta, scored, np.full(len(theta), world.pi), scored - world.pi)

    stable = np.array([closed_forms.stable_point(world)])
    if closed_forms.regime(world) == Regime.OSCILLATING:
        return cycle(solution.theta[-2:], solution.scored[-2:]), cycle(stable, stable)
    limit = np.array([_limit_prediction(solution)])
    return cycle(limit, closed_forms.steady_mean(world, limit)), cycle(stable, stable)


def _limit_prediction(solution: Solution) -> float:
    world = solution.scenario.world
    if closed_forms.regime(world) != Regime.CONTESTED:
        return float(closed_forms.limit_prediction(world))
    last, drift = float(solution.theta[-1]), solution.p[-1] - solution.p[-2]
    # Balanced exactly on the watershed it stays; still on its way, it ends where it is heading.
    return last if abs(last) == 0.5 or abs(drift) < 1e-15 else math.copysign(0.5, drift)


@dataclass(frozen=True, eq=False)
class TradeOff:
    """Discount-weighted mean loss and root-mean-square impact at each penalty weight, from 0."""

    measure: Measure
    weights: Array
    loss: Array
    impact: Array
    naive_loss: float
    naive_impact: float

    @property
    def removed(self) -> Array:
        """The share of unpenalised PRM's impact that each weight removes."""
        if self.impact[0] < NEGLIGIBLE:
            return np.zeros_like(self.impact)
        share: Array = 1 - self.impact / self.impact[0]
        return share

    @property
    def extra_loss(self) -> Array:
        """The loss that each weight adds, as a share of PRM's. Infinite if PRM's is zero."""
        added = np.maximum(self.loss - self.loss[0], 0.0)
        if self.loss[0] < NEGLIGIBLE:
            return np.where(added < NEGLIGIBLE, 0.0, np.inf)
        share: Array = added / self.loss[0]
        return share

    def cheapest(self, share: float) -> int:
        """The first weight that removes this share of the impact, or else the strongest."""
        enough = np.flatnonzero(self.removed >= share)
        return int(enough[0]) if len(enough) else len(self.weights) - 1


def trade_off(
    scenario: Scenario, measure: Measure = "shift", progress: Progress = silent
) -> TradeOff:
    """Solve exactly for a sweep of penalties on the shift, or on the bias."""
    check_choice("measure", measure, ("shift", "bias"))

    def point(path: Path) -> tuple[float, float]:
        effect = path.shift[1:] if measure == "shift" else path.bias
        return path.mean(path.loss), math.sqrt(path.mean(effect**2))

    points = []
    for done, weight in enumerate(_WEIGHTS):
        progress(done / len(_WEIGHTS), "Solving for each penalty")
        points.append(point(penalised(scenario, measure, weight)))
    loss, impact = np.array(points).T
    return TradeOff(measure, np.array(_WEIGHTS), loss, impact, *point(naive_path(scenario)))


def penalised(scenario: Scenario, measure: Measure, weight: float) -> Solution:
    return solve(scenario, mu=weight) if measure == "shift" else solve(scenario, nu=weight)
