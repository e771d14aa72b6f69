"""PRM's regime, bias and shift over a 100 x 100 grid of worlds."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from livepapers.errors import InputError, check_choice
from livepapers.performative import closed_forms
from livepapers.performative.closed_forms import Regime
from livepapers.performative.model import PARAMETERS, Array, Scenario, Worlds
from livepapers.performative.solver import solve
from livepapers.progress import Progress, silent

SIDE = 100
_SPANS = {
    "alpha": (-0.99, 0.99),
    "lam": (0.0, 0.99),
    "pi": (-0.495, 0.495),
    "p0": (-0.495, 0.495),
    "gamma": (0.01, 0.99),
}
_MAX_ROUNDS = 25
_TIE = 1e-13
_BATCH_VALUES = 400_000  # periods times cells at once, which bounds memory at any horizon


def grid(parameter: str) -> Array:
    return np.linspace(*_SPANS[parameter], SIDE).round(3)


@dataclass(frozen=True, eq=False)
class WorldMap:
    """Arrays are indexed [y, x], along `grid(y)` and `grid(x)`.

    With no horizon, `bias` and `shift` are long-run values, and NaN where only the solver can
    tell. With one, they are means over its periods. `regime` is always the long-run regime.
    """

    scenario: Scenario
    x: str
    y: str
    regime: NDArray[np.int64]
    bias: Array
    shift: Array
    approximate: NDArray[np.bool_]  # cells where the fast method may have missed the optimum


def world_map(
    scenario: Scenario,
    x: str = "alpha",
    y: str = "pi",
    *,
    exact: bool = False,
    progress: Progress = silent,
) -> WorldMap:
    """Vary two parameters of the scenario. `exact` re-solves the approximate cells one by one."""
    check_choice("x", x, PARAMETERS)
    check_choice("y", y, PARAMETERS)
    if x == y:
        raise InputError("Both axes show the same parameter; choose two different ones.")
    varied = dict(zip((x, y), np.meshgrid(grid(x), grid(y)), strict=True))
    alpha, lam, pi, p0, gamma = (
        np.ravel(varied.get(name, np.full(SIDE * SIDE, float(getattr(scenario, name)))))
        for name in PARAMETERS
    )
    worlds = Worlds(alpha, lam, pi, p0, gamma, scenario.world.slow)
    regime = closed_forms.regime(worlds)
    approximate = np.zeros(SIDE * SIDE, dtype=bool)
    if scenario.horizon is None:
        undecided = np.isin(regime, (Regime.CONTESTED, Regime.OSCILLATING))
        theta = np.where(undecided, np.nan, closed_forms.limit_prediction(worlds))
        mean = closed_forms.steady_mean(worlds, theta)
        bias, shift = theta - mean, mean - pi
    else:
        bias, shift = np.empty((2, SIDE * SIDE))
        batch = min(2500, _BATCH_VALUES // scenario.horizon)
        for start in range(0, SIDE * SIDE, batch):
            progress(0 if exact else start / SIDE**2, "Solving 10,000 worlds")
            cells = slice(start, start + batch)
            found = _solve_together(worlds.take(cells), scenario.horizon)
            bias[cells], shift[cells], approximate[cells] = found
    if exact:
        doubtful = np.flatnonzero(approximate)
        for done, cell in enumerate(doubtful):
            progress(done / len(doubtful), f"Solving {len(doubtful):,} worlds exactly")
            changed: dict[str, Any] = {name: float(getattr(worlds, name)[cell]) for name in (x, y)}
            solution = solve(replace(scenario, **changed))
            bias[cell], shift[cell] = solution.bias.mean(), solution.shift[1:].mean()
        approximate[:] = False
    square = (values.reshape(SIDE, SIDE) for values in (regime, bias, shift, approximate))
    return WorldMap(scenario, x, y, *square)


def _solve_together(worlds: Worlds, horizon: int) -> tuple[Array, Array, NDArray[np.bool_]]:
    """Mean bias, mean shift and whether to doubt them, by guessing which bounds bind.

    A convex world whose guess settles is provably optimal. The others start from both extremes.
    """
    count = len(worlds.alpha)
    convex = closed_forms.is_convex(worlds)
    best = np.full((3, count), np.inf)  # objective, bias, shift
    unsettled = np.zeros(count, dtype=bool)
    odd = (np.arange(horizon) % 2 == 1)[:, None]
    extreme = np.where(odd & (worlds.alpha < 0), -0.5, 0.5) * ~convex
    for cells, guess in ((np.arange(count), extreme), (np.flatnonzero(~convex), -extreme)):
        pinned = guess[:, cells]  # periods x cells: ±1/2 at a bound, 0 where θ is free
        reached = np.full((3, count), np.inf)
        for _ in range(_MAX_ROUNDS):
            if not len(cells):
                break
            scores, found = _follow(worlds.take(cells), pinned)
            # A tie goes to the later guess: it may correct periods that the discount hides.
            kept = scores[0] < reached[0, cells] + _TIE
            reached[:, cells[kept]] = scores[:, kept]
            changed = (found != pinned).any(axis=0)
            cells, pinned = cells[changed], found[:, changed]
        best = np.where(reached[0] < best[0] - _TIE, reached, best)
        unsettled[cells] = True
    # Where the start and the natural rate pull opposite ways, when to switch sides is a search.
    torn = ~convex & (worlds.alpha > 0) & (worlds.p0 * worlds.pi < 0)
    return best[1], best[2], torn | unsettled


def _follow(worlds: Worlds, pinned: Array) -> tuple[Array, Array]:
    """Plan backwards as if `pinned` were right, then play forwards: its scores and new guess."""
    alpha, beta, c, gamma = worlds.alpha, worlds.beta, worlds.c, worlds.gamma
    a, b, d = worlds.loss_terms
    gains, offsets = np.empty((2, *pinned.shape))
    A, B = np.zeros((2, len(alpha)))
    for t in reversed(range(len(pinned))):
        bend, m = gamma * A, gamma * (2 * A * c + B)
        R, S, u = a + bend * alpha * alpha, bend * alpha * beta - b, alpha * m / 2 - d
        inverse = -1 / np.maximum(R, 1e-12)
        gains[t], offsets[t] = S * inverse, u * inverse
        free = (pinned[t] == 0) & (R > 1e-12)
        k, h = gains[t] * free, np.where(free, offsets[t], pinned[t])
        A, B = (R * k + 2 * S) * k + bend * beta * beta, 2 * ((R * k + S) * h + u * k) + beta * m

    scores, found = np.zeros((3, len(alpha))), np.empty_like(pinned)
    p, undisturbed, discount = worlds.p0, worlds.p0, np.ones(len(alpha))
    for t in range(len(pinned)):
        theta = (gains[t] * p + offsets[t]).clip(-0.5, 0.5)
        found[t] = theta * (np.abs(theta) == 0.5)
        following = alpha * theta + beta * p + c
        scored = following if worlds.slow else p
        undisturbed = worlds.pi + worlds.lam * (undisturbed - worlds.pi)
        scores[0] += discount * theta * (theta - 2 * scored)
        scores[1] += theta - scored
        scores[2] += following - undisturbed
        p, discount = following, discount * gamma
    scores[1:] /= len(pinned)
    return scores, found
