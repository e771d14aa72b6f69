"""Performative risk minimisation (PRM): the exact optimum under the bounds, for any horizon."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise, repeat

import numpy as np

from livepapers.errors import check_range
from livepapers.performative.model import Array, Path, Scenario, Worlds, naive_path, undisturbed
from livepapers.performative.piecewise import (
    NO_FUTURE,
    Piece,
    Stage,
    predict,
    same_shape,
    step_back,
)
from livepapers.progress import Progress, silent

MAX_PENALTY = 10_000
MAX_ENDLESS_STEPS = 3_000
_SETTLED = 1e-13  # a step that moves the value function by less has reached its fixed point
_JUMP = 1e-3  # a tenth of a percentage point: smaller steps in the policy cannot be seen


@dataclass(frozen=True, eq=False)
class Solution(Path):
    """The optimal path. `objective` is its discounted loss, plus the penalties if any were set."""

    first_policy: list[Piece]
    nu: float
    mu: float
    settled: bool  # False if an endless horizon was cut off at MAX_ENDLESS_STEPS periods ahead

    @cached_property
    def objective(self) -> float:
        cost = self.loss
        if self.nu or self.mu:
            cost = cost + self.nu * self.bias**2 + self.mu * self.shift[1:] ** 2
        return self.total(cost)

    @cached_property
    def naive(self) -> Path:
        """The path of a forecaster who repeats the last scored mean."""
        return naive_path(self.scenario)

    @property
    def undisturbed(self) -> Array:
        """The mean when no prediction is published."""
        return undisturbed(self.scenario)

    def policy(self, p: float) -> float:
        """The optimal first prediction if the starting mean were p."""
        return predict(self.first_policy, p)

    @cached_property
    def jumps(self) -> list[float]:
        """Starting means at which the optimal first prediction jumps, largest jump first."""
        sizes = {
            left[1]: abs((right[5] - left[5]) * left[1] + right[6] - left[6])
            for left, right in pairwise(self.first_policy)
        }
        return sorted((p for p in sizes if sizes[p] > _JUMP), key=lambda p: -sizes[p])

    @cached_property
    def watershed(self) -> float | None:
        """With no horizon, the start above which the mean climbs and below which it falls."""
        world = self.scenario.world
        if self.scenario.horizon or world.alpha <= 0:
            return None
        drifts = [
            (p, world.alpha * (k * p + h) + (world.beta - 1) * p + world.c)
            for lo, hi, _, _, _, k, h in self.first_policy
            for p in (lo, hi)
        ]
        moving = [(p, drift) for p, drift in drifts if abs(drift) > 1e-12]
        for (left, falls), (right, climbs) in pairwise(moving):
            if falls < 0 < climbs:
                return float(left + (right - left) * falls / (falls - climbs))
        return None

    @property
    def tie(self) -> bool:
        """Whether a different first prediction is exactly as good."""
        world = self.scenario.world
        start_is_neutral = world.p0 == 0 or (world.slow and world.beta == 0 and not self.mu)
        mirrored = world.c == 0 and start_is_neutral and abs(self.theta[0]) > 1e-9
        return bool(mirrored) or any(abs(p - world.p0) < 1e-10 for p in self.jumps)


def solve(
    scenario: Scenario, *, nu: float = 0.0, mu: float = 0.0, progress: Progress = silent
) -> Solution:
    """The predictions with the least discounted loss, non-convex cases included.

    Each period also pays `nu` times its squared bias and `mu` times its squared shift.
    """
    check_range("nu", nu, 0, MAX_PENALTY)
    check_range("mu", mu, 0, MAX_PENALTY)
    world = scenario.world
    policies, settled = _plan(scenario, nu, mu, progress)
    alpha, beta, c, p = world.alpha, world.beta, world.c, world.p0
    thetas, means = [], [p]
    for policy in policies:
        theta = predict(policy, p)
        p = alpha * theta + beta * p + c
        thetas.append(theta)
        means.append(p)
    return Solution(scenario, np.array(thetas), np.array(means), policies[0], nu, mu, settled)


def _plan(
    scenario: Scenario, nu: float, mu: float, progress: Progress
) -> tuple[list[list[Piece]], bool]:
    """Each period's policy, found from the last period backwards."""
    world, periods = scenario.world, scenario.periods
    dynamics = world.alpha, world.beta, world.c, world.gamma
    # A shift penalty aims at the undisturbed mean, which moves until it has reached pi.
    moving = min(periods, _periods_to_forget_start(world)) if mu else 0
    steady_stage = _stage(world, nu, mu, world.pi)
    value, backwards, settled = NO_FUTURE, [], False
    steps = periods - moving if scenario.horizon else MAX_ENDLESS_STEPS
    for done in range(steps):
        progress(done / steps, "Solving")
        future, value = value, step_back(value, steady_stage, *dynamics)
        if scenario.horizon:
            backwards.append(value)
        if settled := same_shape(value, future, _SETTLED):
            break  # every earlier period has this policy too
    backwards.extend(repeat(value, periods - moving - len(backwards)))
    opening = []
    for t in range(moving, 0, -1):
        target = world.pi + world.lam**t * (world.p0 - world.pi)
        value = step_back(value, _stage(world, nu, mu, target), *dynamics)
        opening.append(value)
    return list(chain(reversed(opening), reversed(backwards))), settled or bool(scenario.horizon)


def _periods_to_forget_start(world: Worlds) -> int:
    distance = abs(world.p0 - world.pi)
    if world.lam == 0 or distance < _SETTLED:
        return 0
    return math.ceil(math.log(_SETTLED / distance) / math.log(world.lam))


def _stage(world: Worlds, nu: float, mu: float, target: float) -> Stage:
    a, b, d = world.loss_terms
    R, S, Q, u, v, w = a, -b, 0.0, -d, 0.0, 0.25
    if nu or mu:
        # Both bias and shift have the form x θ + y p + z.
        bias = (1 - world.alpha if world.slow else 1.0, -b, -d)
        shift = (world.alpha, world.beta, world.c - target)
        for weight, (x, y, z) in ((nu, bias), (mu, shift)):
            R, S, Q = R + weight * x * x, S + weight * x * y, Q + weight * y * y
            u, v, w = u + weight * x * z, v + 2 * weight * y * z, w + weight * z * z
    return R, S, Q, u, v, w
