from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from livepapers import InputError
from livepapers.performative import Scenario, solve, world_map
from livepapers.performative.closed_forms import Regime
from livepapers.performative.maps import grid


def sampled_cells(worlds, count=120):
    for row, column in np.random.default_rng(0).integers(100, size=(count, 2)):
        varied = {worlds.x: grid(worlds.x)[column], worlds.y: grid(worlds.y)[row]}
        yield (row, column), solve(replace(worlds.scenario, **varied))


def test_the_long_run_map_agrees_with_the_solver_and_leaves_undecided_cells_empty():
    worlds = world_map(Scenario(lam=0.5, deployment="rapid"), "alpha", "pi")
    assert set(np.unique(worlds.regime)) == set(Regime)
    for cell, solution in sampled_cells(worlds):
        swings = abs(solution.theta[-1] - solution.theta[-2]) > 1e-3
        assert swings == (worlds.regime[cell] == Regime.OSCILLATING)
        if worlds.regime[cell] >= Regime.CONTESTED:
            assert np.isnan([worlds.bias[cell], worlds.shift[cell]]).all()
        else:
            expected = solution.bias[-1], solution.shift[-1]
            assert (worlds.bias[cell], worlds.shift[cell]) == approx(expected, abs=1e-6)


@pytest.mark.parametrize("deployment", ["slow", "rapid"])
@pytest.mark.parametrize("axes", [("alpha", "lam"), ("p0", "alpha"), ("gamma", "pi")])
def test_finite_cells_that_are_not_marked_approximate_are_exact(deployment, axes):
    worlds = world_map(Scenario(0.35, 0.7, -0.15, 0.3, 0.9, 12, deployment), *axes)
    assert not worlds.approximate.all()
    for cell, solution in sampled_cells(worlds):
        if not worlds.approximate[cell]:
            expected = solution.bias.mean(), solution.shift[1:].mean()
            assert (worlds.bias[cell], worlds.shift[cell]) == approx(expected, abs=1e-8), cell


def test_the_exact_pass_corrects_the_cells_where_sides_compete():
    scenario = Scenario(lam=0.7, pi=-0.15, horizon=12)
    fast, exact = (world_map(scenario, "alpha", "p0", exact=flag) for flag in (False, True))
    corrected = np.abs(fast.shift - exact.shift) > 1e-6
    assert corrected.any()
    assert fast.approximate[corrected].all()
    assert not exact.approximate.any()
    row, column = np.argwhere(corrected)[0]
    solution = solve(replace(scenario, alpha=grid("alpha")[column], p0=grid("p0")[row]))
    assert exact.shift[row, column] == approx(solution.shift[1:].mean())


def test_a_map_needs_two_different_parameters():
    with pytest.raises(InputError, match="two different"):
        world_map(Scenario(), "pi", "pi")
