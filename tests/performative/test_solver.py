import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from livepapers import InputError
from livepapers.performative import Scenario, impacts, solve, trade_off
from livepapers.performative import closed_forms as forms
from livepapers.performative.closed_forms import Regime
from livepapers.performative.stories import STORIES
from scripts.bench.performative import four_start_lbfgsb, random_world
from tests.performative.reference import REFERENCE, scenario_of


def close(expected, tolerance=1e-8):
    return approx(expected, abs=tolerance)


def worlds(count, horizon, seed):
    """Random worlds, a third of them on the edges where slopes or curvatures vanish."""
    rng = np.random.default_rng(seed)
    edges = {"alpha": (0, 0.5, -0.5), "lam": (0,), "pi": (0, 0.5, -0.5), "p0": (0, 0.5, -0.5)}
    for index in range(count):
        world = random_world(rng, horizon)
        chosen = {n: float(rng.choice(v)) for n, v in edges.items() if rng.random() < 0.5}
        yield world if index % 3 else replace(world, **chosen)


@pytest.mark.parametrize("case", REFERENCE["finite"], ids=lambda case: case["name"])
def test_finite_horizons_match_the_reference(case):
    solution = solve(scenario_of(case), nu=case["nu"], mu=case["mu"])
    assert solution.objective == close(case["objective"])
    paths = {"naive": solution.naive} | ({} if case["tie"] else {"prm": solution})
    for name, path in paths.items():
        assert path.discounted_loss == close(case[name]["J"])
        for field in ("theta", "p", "bias", "shift", "loss"):
            assert getattr(path, field) == close(case[name][field]), (name, field)


@pytest.mark.parametrize("case", REFERENCE["infinite"], ids=lambda case: case["name"])
def test_infinite_horizons_match_the_reference(case):
    scenario, expected = scenario_of(case), case["closed_form"]
    solution, world = solve(scenario), scenario.world
    assert (solution.objective, solution.naive.discounted_loss) == close(
        (case["J"], case["naive_J"])
    )
    for name in ("theta", "p"):
        assert getattr(solution, name)[:10] == close(case[f"{name}_first10"])
        assert getattr(solution, name)[1998:2000] == close(case[f"{name}_t1998_t1999"])
    assert sorted(np.resize(impacts(solution)[0].theta, 2)) == close(
        sorted(case["theta_t1998_t1999"])
    )
    assert forms.stable_point(world) == close(case["naive_p_limit"])
    assert forms.is_convex(world) == expected["convex"]
    assert forms.limit_terms(world) == close((expected["N"], expected["D"]))
    path = forms.endless_path(scenario)
    assert (path is not None) == expected["valid"]
    if path:
        assert vars(path) == close({name: expected[name] for name in vars(path)})


def cost(s, theta, nu, mu):
    """The objective, straight from the model's definition."""
    total, p, free = 0.0, s.p0, s.p0
    for t, prediction in enumerate(theta):
        after = s.alpha * prediction + (1 - abs(s.alpha)) * (s.lam * p + (1 - s.lam) * s.pi)
        free, q = s.lam * free + (1 - s.lam) * s.pi, after if s.deployment == "slow" else p
        brier = (0.5 + q) * (prediction - 0.5) ** 2 + (0.5 - q) * (prediction + 0.5) ** 2
        total += s.gamma**t * (brier + nu * (prediction - q) ** 2 + mu * (after - free) ** 2)
        p = after
    return total


def best_over_every_face(s, nu, mu):
    unit = np.eye(s.horizon)

    def f(theta):
        return cost(s, theta, nu, mu)

    slope = np.array([(f(e) - f(-e)) / 2 for e in unit])
    curvature = np.array([[f(a + b) - f(a) - f(b) + f(0 * a) for a in unit] for b in unit])
    best = math.inf
    for face in itertools.product((-0.5, 0.0, 0.5), repeat=s.horizon):
        theta = np.array(face)
        free = theta == 0
        pull = -(slope + curvature @ theta)[free]
        theta[free] = np.linalg.lstsq(curvature[np.ix_(free, free)], pull)[0]
        best = min(best, f(theta.clip(-0.5, 0.5)))
    return best


def test_the_solver_equals_enumeration_of_every_face_of_the_box():
    for index, scenario in enumerate(worlds(160, 4, seed=1)):
        nu, mu = [(0, 0), (0, 0), (0, 3), (0.7, 0.4)][index % 4]
        solution = solve(scenario, nu=nu, mu=mu)
        assert solution.objective == close(cost(scenario, solution.theta, nu, mu), 1e-12)
        assert solution.objective == close(best_over_every_face(scenario, nu, mu), 1e-11), scenario


def test_the_solver_is_never_worse_than_four_starts_of_lbfgsb_or_than_naive():
    for scenario in worlds(60, 50, seed=2):
        solution, general = solve(scenario), four_start_lbfgsb(scenario)
        assert solution.objective <= min(general, solution.naive.discounted_loss) + 1e-12, scenario
        if forms.is_convex(scenario.world):
            assert solution.objective == close(general, 1e-4)


def test_one_and_two_period_formulas_are_optimal_everywhere():
    for one in worlds(600, 1, seed=3):
        two = replace(one, horizon=2)
        assert cost(one, [forms.one_period(one.world)], 0, 0) == close(solve(one).objective, 1e-13)
        assert cost(two, forms.two_periods(two.world), 0, 0) == close(solve(two).objective, 1e-13)


def test_the_endless_formula_is_offered_only_where_it_is_right():
    seen = set()
    for scenario in worlds(300, None, seed=4):
        solution, path = solve(scenario), forms.endless_path(scenario)
        regime = Regime(forms.regime(scenario.world))
        seen.add(regime)
        if path:
            fading = path.k * path.omega ** np.arange(200) * (scenario.p0 - path.p_inf)
            assert solution.theta[:200] == close(path.theta_inf + fading), scenario
        elif solution.theta.any():
            assert np.abs(solution.theta).max() > 0.5 - 1e-9, scenario
        if regime != Regime.OSCILLATING:
            assert solution.theta[-2:] == close([impacts(solution)[0].theta[0]] * 2, 1e-3), scenario
    assert seen == set(Regime)


def test_an_infinite_horizon_is_the_limit_of_long_ones_with_penalties_too():
    for scenario in worlds(30, None, seed=5):
        endless = replace(scenario, gamma=0.7)
        for penalties in ({}, {"mu": 2, "nu": 0.5}):
            long = solve(replace(endless, horizon=100), **penalties)
            assert solve(endless, **penalties).objective == close(long.objective, 1e-11)


def test_mirroring_the_world_mirrors_the_path_and_no_pull_has_no_side_effects():
    for scenario in worlds(90, 12, seed=6):
        solution = solve(scenario)
        mirrored = solve(replace(scenario, pi=-scenario.pi, p0=-scenario.p0))
        assert mirrored.objective == close(solution.objective, 1e-12)
        if scenario.pi and scenario.p0:
            assert mirrored.theta == close(-solution.theta), scenario
        inert = solve(replace(scenario, alpha=0))
        assert np.abs([*inert.bias, *inert.shift]).max() < 1e-12


def test_a_tie_is_flagged_and_goes_up():
    for scenario in (
        Scenario(0.7, 0.5, 0, 0, 1, 1),
        Scenario(0.7, 0, 0, -0.2),
        Scenario(0.6, 0.5, 0, 0),
    ):
        assert solve(scenario).tie
        assert solve(scenario).theta[0] == 0.5
    balanced = solve(Scenario(0.31, 0.7, 0, 0, 0.5))  # convex, so it stays on its knife edge
    assert not balanced.tie
    assert impacts(balanced)[0].theta == close([0])


def test_the_bank_run_tips_where_the_policy_says():
    bank = STORIES["bank"].scenario
    tip = solve(bank).watershed
    assert tip == close(0.2145, 1e-4)
    ends = [impacts(solve(replace(bank, p0=tip + step)))[0].scored[0] for step in (-1e-6, 1e-6)]
    assert ends == close([-0.379, 0.352], 1e-3)
    assert solve(STORIES["poll"].scenario).watershed is None


def test_the_optimal_point_beats_every_other_constant_prediction():
    thetas = np.linspace(-0.5, 0.5, 2001)
    for scenario in worlds(60, None, seed=7):
        every = np.append(thetas, forms.optimal_point(scenario.world))
        losses = every**2 - 2 * every * forms.steady_mean(scenario.world, every)
        assert losses[-1] <= losses.min() + 1e-15


def test_in_the_poll_most_of_the_shift_goes_for_a_thousandth_of_the_loss():
    curve = trade_off(Scenario(horizon=30))
    ten = list(curve.weights).index(10)
    assert curve.loss[[0, ten]] == close([0.24932, 0.24954], 5e-6)
    assert curve.impact[[0, ten]] == close([0.0154, 0.0017], 5e-5)
    assert (curve.removed[ten], 100 * curve.extra_loss[ten]) == close((0.89, 0.09), 5e-3)
    assert curve.cheapest(0.85) == ten


@pytest.mark.parametrize("measure", ["shift", "bias"])
def test_a_heavier_penalty_never_adds_impact_or_saves_loss(measure):
    for scenario in worlds(20, 15, seed=8):
        curve = trade_off(scenario, measure)
        assert (np.diff(curve.impact**2) < 1e-10).all()
        assert (np.diff(curve.loss) > -1e-10).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"alpha": 1}, "alpha is 1; it must be below 1"),
        ({"alpha": math.nan}, "alpha is nan"),
        ({"lam": -0.1}, "lam is -0.1"),
        ({"pi": 0.52}, "a rate minus 0.5"),
        ({"gamma": 0}, "gamma is 0; it must be above 0"),
        ({"gamma": 1}, "give a finite horizon"),
        ({"horizon": 2.5}, "whole number"),
        ({"horizon": 10_001}, "10,000"),
        ({"deployment": "fast"}, "'slow', 'rapid'"),
    ],
)
def test_a_world_outside_the_model_is_refused_by_name(change, message):
    with pytest.raises(InputError, match=message):
        Scenario(**change)


def test_infinity_is_a_horizon():
    assert Scenario(horizon=math.inf) == Scenario(horizon=None)
