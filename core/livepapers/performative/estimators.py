"""One slow period when the rate is known only from a sample. Expectations are exact sums.

The pull alpha is known, the world starts at its natural rate p0, and m outcomes were observed.
The estimators are our choice: the paper's are not known to us.
"""

from dataclasses import dataclass

import numpy as np

from livepapers.errors import check_range
from livepapers.performative.closed_forms import best_response
from livepapers.performative.maps import grid
from livepapers.performative.model import Array, Scenario

MAX_SAMPLES = 10_000


@dataclass(frozen=True)
class Expectation:
    theta: float
    loss: float
    bias: float
    shift: float


@dataclass(frozen=True)
class Estimators:
    naive: Expectation  # publishes the sample's rate
    aware: Expectation  # publishes the one-period optimum, as if the sample's rate were true
    informed: Expectation  # knows the true rate


def compare_estimators(scenario: Scenario, samples: int) -> Estimators:
    """What each estimator does on average. Only the scenario's `alpha` and `p0` matter."""
    check_range("samples", samples, 1, MAX_SAMPLES, whole=True)
    alpha, p0 = scenario.alpha, scenario.p0
    chances, rates = _binomial(np.array([p0]), samples)[0], _rates(samples)
    carried = (1 - abs(alpha)) * p0

    def expect(theta: Array) -> Expectation:
        mean, square = float(chances @ theta), float(chances @ theta**2)
        loss = (1 - 2 * alpha) * square - 2 * carried * mean + 0.25
        return Expectation(mean, loss, (1 - alpha) * mean - carried, alpha * mean + carried - p0)

    known = np.full_like(rates, p0)
    return Estimators(expect(rates), expect(_aware(alpha, rates)), expect(_aware(alpha, known)))


def naive_advantage(samples: int) -> Array:
    """The aware estimator's expected loss minus the naive one's, indexed [p0, alpha] by `grid`."""
    check_range("samples", samples, 1, MAX_SAMPLES, whole=True)
    alpha, p0 = grid("alpha"), grid("p0")
    chances, rates = _binomial(p0, samples), _rates(samples)[:, None]
    aware = _aware(alpha, rates)
    squares, means = chances @ (aware**2 - rates**2), chances @ (aware - rates)
    gap: Array = (1 - 2 * alpha) * squares - 2 * np.outer(p0, 1 - np.abs(alpha)) * means
    return gap


def _aware(alpha: float | Array, rates: Array) -> Array:
    theta: Array = best_response(1 - 2 * alpha, (1 - np.abs(alpha)) * rates)
    return theta


def _rates(samples: int) -> Array:
    return np.arange(samples + 1) / samples - 0.5


def _binomial(means: Array, samples: int) -> Array:
    """The chance of each count, means x counts. Importing scipy.stats would take over a second."""
    counts = np.arange(samples + 1)
    log_factorial = np.log(np.maximum(counts, 1)).cumsum()
    yes, no = (np.log(np.maximum(0.5 + sign * means, 1e-300))[:, None] for sign in (1, -1))
    chances = np.exp(counts * yes + counts[::-1] * no - log_factorial - log_factorial[::-1]
                     + log_factorial[-1])  # fmt: skip
    normalised: Array = chances / chances.sum(axis=1, keepdims=True)
    return normalised
