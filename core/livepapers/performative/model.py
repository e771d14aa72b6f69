"""How a published prediction moves a binary outcome, and what a run of predictions scores.

Model after Tsoy, Kirev, Rahimiyazdi and Konstantinov, "On the Impact of Performative Risk
Minimization for Binary Random Variables" (ICML 2025); formulas derived independently.

Everything is in centred coding: an outcome is -1/2 or +1/2, and a rate of 57% is 0.07.

    p[t+1] = alpha * theta[t] + beta * p[t] + c
    loss[t] = (theta[t] - q[t])**2 + (1/4 - q[t]**2),   q[t] = p[t+1] if slow, p[t] if rapid
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from livepapers.errors import InputError, check_choice, check_range

Array = NDArray[np.float64]
Deployment = Literal["slow", "rapid"]
DEPLOYMENTS: tuple[Deployment, ...] = ("slow", "rapid")
PARAMETERS = ("alpha", "lam", "pi", "p0", "gamma")
MAX_HORIZON = 10_000
MAX_ENDLESS_GAMMA = 0.9999


class Worlds(NamedTuple):
    """Unchecked parameters, each a number or an array with one entry per world."""

    alpha: Any
    lam: Any
    pi: Any
    p0: Any
    gamma: Any
    slow: bool

    @property
    def beta(self) -> Any:
        return (1 - abs(self.alpha)) * self.lam

    @property
    def c(self) -> Any:
        return (1 - abs(self.alpha)) * (1 - self.lam) * self.pi

    @property
    def loss_terms(self) -> tuple[Any, Any, Any]:
        """(a, b, d) such that the loss is a θ² - 2 θ (b p + d) + 1/4 in either deployment."""
        return (1 - 2 * self.alpha, self.beta, self.c) if self.slow else (1.0, 1.0, 0.0)

    def take(self, cells: Any) -> "Worlds":
        """Some of the worlds, where every parameter is an array."""
        alpha, lam, pi, p0, gamma = (getattr(self, name)[cells] for name in PARAMETERS)
        return Worlds(alpha, lam, pi, p0, gamma, self.slow)


@dataclass(frozen=True)
class Scenario:
    """One world and the forecaster's horizon. The defaults are the election poll."""

    alpha: float = 0.15  # pull of the prediction: positive is self-fulfilling
    lam: float = 0.8  # inertia
    pi: float = 0.02  # long-run mean without predictions
    p0: float = 0.02  # starting mean
    gamma: float = 0.9  # discount
    horizon: int | None = None  # None, or math.inf, has no end
    deployment: Deployment = "slow"  # slow: people react before the prediction is scored

    def __post_init__(self) -> None:
        if self.horizon == math.inf:
            object.__setattr__(self, "horizon", None)
        if self.horizon is not None:
            check_range("horizon", self.horizon, 1, MAX_HORIZON, whole=True)
        check_choice("deployment", self.deployment, DEPLOYMENTS)
        check_range("pi (a rate minus 0.5)", self.pi, -0.5, 0.5)
        check_range("p0 (a rate minus 0.5)", self.p0, -0.5, 0.5)
        for name, low, excluded in (("alpha", -1, (-1, 1)), ("lam", 0, (1,)), ("gamma", 0, (0,))):
            value = getattr(self, name)
            check_range(name, value, low, 1)
            if value in excluded:
                side = "below" if value == 1 else "above"
                raise InputError(f"{name} is {value}; it must be {side} {value:g}.")
        if self.horizon is None and self.gamma > MAX_ENDLESS_GAMMA:
            raise InputError(
                f"gamma is {self.gamma}; with no horizon it must be at most {MAX_ENDLESS_GAMMA}. "
                "Lower it, or give a finite horizon."
            )

    @cached_property
    def world(self) -> Worlds:
        alpha, lam, pi, p0, gamma = (float(getattr(self, name)) for name in PARAMETERS)
        return Worlds(alpha, lam, pi, p0, gamma, self.deployment == "slow")

    @property
    def periods(self) -> int:
        """The horizon or, with none, enough periods for the discount to erase the rest."""
        return self.horizon or max(2000, math.ceil(math.log(1e-14) / math.log(self.gamma)))


@dataclass(frozen=True, eq=False)
class Path:
    """Predictions and what follows. `p` and `shift` start at period 0 and have one more entry."""

    scenario: Scenario
    theta: Array
    p: Array

    @property
    def scored(self) -> Array:
        """The mean that each prediction is scored on."""
        return self.p[1:] if self.scenario.deployment == "slow" else self.p[:-1]

    @property
    def bias(self) -> Array:
        return self.theta - self.scored

    @property
    def shift(self) -> Array:
        return self.p - undisturbed(self.scenario)

    @property
    def variance(self) -> Array:
        return 0.25 - self.scored**2

    @property
    def loss(self) -> Array:
        """The Brier score of each period: squared bias plus the outcome's variance."""
        return self.bias**2 + self.variance

    @cached_property
    def _discounts(self) -> Array:
        return float(self.scenario.gamma) ** np.arange(len(self.theta), dtype=np.float64)

    def total(self, values: Array) -> float:
        """The discounted sum of one value per period."""
        return float(self._discounts @ values)

    def mean(self, values: Array) -> float:
        """The discount-weighted mean of one value per period."""
        return self.total(values) / float(self._discounts.sum())

    @property
    def discounted_loss(self) -> float:
        return self.total(self.loss)


def undisturbed(scenario: Scenario) -> Array:
    """The mean in a world where no prediction is published."""
    decay = float(scenario.lam) ** np.arange(scenario.periods + 1, dtype=np.float64)
    return scenario.pi + decay * (scenario.p0 - scenario.pi)


def naive_path(scenario: Scenario) -> Path:
    """The forecaster who ignores their own effect, and repeats the last scored mean."""
    world = scenario.world
    alpha, beta, c, slow = world.alpha, world.beta, world.c, world.slow
    theta = p = world.p0
    thetas, means = [], [p]
    for _ in range(scenario.periods):
        thetas.append(theta)
        following = alpha * theta + beta * p + c
        theta, p = following if slow else p, following
        means.append(p)
    return Path(scenario, np.array(thetas), np.array(means))
