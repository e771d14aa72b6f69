"""Formulas for one period, two periods and no horizon, each with the test of where it is valid.

Functions of `Worlds` take arrays too, which is what makes the maps instant.
"""

import math
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from livepapers.performative.model import Scenario, Worlds


class Regime(IntEnum):
    """What PRM does in the long run."""

    INTERIOR = 0
    SATURATED = 1
    LOCK_IN = 2
    CONTESTED = 3
    OSCILLATING = 4


def best_response(curvature: Any, pull: Any) -> Any:
    """The θ within the bounds that minimises `curvature θ² - 2 pull θ`. A tie goes to +1/2."""
    curved = np.asarray(curvature) > 0
    stationary = np.clip(pull / np.where(curved, curvature, 1.0), -0.5, 0.5)
    return np.where(curved, stationary, np.where(np.asarray(pull) >= 0, 0.5, -0.5))


def one_period(world: Worlds) -> Any:
    a, b, d = world.loss_terms
    return best_response(a, b * world.p0 + d)


def two_periods(world: Worlds) -> tuple[float, float]:
    alpha, beta, c, gamma = world.alpha, world.beta, world.c, world.gamma
    a, b, d = world.loss_terms
    y = beta * world.p0 + c

    def plan(first: float) -> tuple[float, float, float]:
        p1 = alpha * first + y
        second = float(best_response(a, b * p1 + d))
        now, later = a * first - 2 * (b * world.p0 + d), a * second - 2 * (b * p1 + d)
        return first * now + gamma * second * later, first, second

    if not world.slow:
        candidates = [(world.p0 + gamma * alpha * y) / (1 - gamma * alpha**2)]
    else:
        candidates = [0.5, -0.5]
        if a > 0:
            echo = gamma * alpha * beta
            candidates += [(y + echo / 2) / a, (y - echo / 2) / a]
            if (denominator := a**2 - echo * alpha * beta) > 0:
                candidates.append((a * y + echo * (beta * y + c)) / denominator)
    plans = [plan(min(0.5, max(-0.5, first))) for first in candidates]
    return min(plans, key=lambda scored: scored[0])[1:]


def is_convex(world: Worlds) -> Any:
    """A test that guarantees a convex objective at every horizon."""
    if world.slow:
        return 1 - 2 * world.alpha > np.sqrt(world.gamma) * world.beta
    return np.sqrt(world.gamma) * abs(2 * world.alpha + world.beta) < 1


def limit_terms(world: Worlds) -> tuple[Any, Any]:
    """(N, D). Where no bound interferes, PRM's prediction tends to N / D."""
    a, b, d = world.loss_terms
    beta, gamma = world.beta, world.gamma
    D = a - world.alpha * b * (1 / (1 - beta) + gamma / (1 - gamma * beta))
    return b * world.c / (1 - beta) + d, D


def regime(world: Worlds) -> Any:
    N, D = limit_terms(world)
    beta, gamma = world.beta, world.gamma
    swing = 1 + world.alpha * (1 / (1 + beta) + gamma / (1 + gamma * beta))
    tests = {
        Regime.OSCILLATING: np.logical_and(swing <= 0, not world.slow),
        Regime.INTERIOR: np.logical_and(D > 0, abs(N) <= D / 2),
        Regime.SATURATED: np.asarray(D > 0),
        Regime.LOCK_IN: np.asarray(abs(N) > -D / 2),
    }
    return np.select(list(tests.values()), list(tests), Regime.CONTESTED)


def limit_prediction(world: Worlds) -> Any:
    """PRM's long-run prediction. It says nothing in the contested and oscillating regimes."""
    N, D = limit_terms(world)
    return best_response(D, N)


def steady_mean(world: Worlds, theta: Any) -> Any:
    """Where the mean settles if θ is published for ever."""
    return (world.alpha * theta + world.c) / (1 - world.beta)


def stable_point(world: Worlds) -> Any:
    """The prediction that comes true, which is where naive retraining ends."""
    return world.c / (1 - world.alpha - world.beta)


def optimal_point(world: Worlds) -> Any:
    """The constant prediction with the least loss once the mean has settled."""
    return best_response(1 - 2 * world.alpha / (1 - world.beta), world.c / (1 - world.beta))


@dataclass(frozen=True)
class EndlessPath:
    """p[t] = p_inf + omega**t (p0 - p_inf), and θ[t] = theta_inf + k (p[t] - p_inf)."""

    theta_inf: float
    p_inf: float
    k: float
    omega: float


def endless_path(scenario: Scenario) -> EndlessPath | None:
    """PRM's whole path with no horizon, or None where a bound binds: clipping it is wrong."""
    world = scenario.world
    alpha, beta, gamma = world.alpha, world.beta, world.gamma
    a, b, _ = world.loss_terms
    N, D = limit_terms(world)
    if not is_convex(world) or D <= 0:
        return None
    feedback = 4 * gamma * alpha * b * (alpha * b + a * beta) / (1 - gamma * beta**2)
    k = 2 * b / (a + math.sqrt(max(0.0, a**2 - feedback)))
    path = EndlessPath(N / D, steady_mean(world, N / D), k, beta + alpha * k)
    # The path spirals or slides towards its limit, so these three are its extremes.
    extremes = [path.theta_inf + k * (world.p0 - path.p_inf) * left for left in (1, path.omega, 0)]
    return path if abs(path.omega) < 1 and max(map(abs, extremes)) <= 0.5 else None
