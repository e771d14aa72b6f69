import numpy as np
import pytest
from pytest import approx

from livepapers import InputError
from livepapers.performative import Scenario, compare_estimators, learn
from livepapers.performative.estimators import naive_advantage
from livepapers.performative.maps import grid
from tests.performative.reference import REFERENCE

WORLD = Scenario(0.15, 0.3, 0.2, 0.2)


@pytest.mark.parametrize("case", REFERENCE["estimators"])
def test_estimators_match_the_reference(case):
    found = compare_estimators(Scenario(alpha=case["alpha"], p0=case["p0"]), case["m"])
    for ours, theirs in ((found.naive, case["naive"]), (found.aware, case["plugin"])):
        expected = [theirs[name] for name in ("mean_theta", "loss", "bias", "shift")]
        assert [ours.theta, ours.loss, ours.bias, ours.shift] == approx(expected, abs=1e-8)
    assert found.informed.loss == approx(case["full_information_loss"], abs=1e-8)


@pytest.mark.parametrize("p0", [-0.5, -0.1, 0.5])
@pytest.mark.parametrize("m", [1, 7, 10_000])
def test_the_naive_loss_has_its_closed_form_even_at_certain_outcomes(p0, m):
    alpha = -0.3
    expected = 0.25 + p0**2 * (2 * abs(alpha) - 2 * alpha - 1)
    expected += (1 - 2 * alpha) * (1 - 4 * p0**2) / (4 * m)
    assert compare_estimators(Scenario(alpha=alpha, p0=p0), m).naive.loss == approx(expected)


def test_naive_wins_only_under_moderate_self_fulfilment_and_less_with_more_data():
    shares = []
    for m in (5, 20, 100, 1000):
        advantage = naive_advantage(m)
        pulls = grid("alpha")[(advantage > 1e-12).any(axis=0)]
        assert 0 < pulls.min() < pulls.max() < 0.5
        shares.append((advantage > 1e-12).mean())
        one = compare_estimators(Scenario(alpha=grid("alpha")[60], p0=grid("p0")[30]), m)
        assert advantage[30, 60] == approx(one.aware.loss - one.naive.loss)
    assert shares == approx([0.11, 0.10, 0.06, 0.02], abs=0.01)


@pytest.mark.parametrize(
    ("episodic", "rule", "target"),
    [
        (True, "thompson", 0.2429),
        (True, "optimistic", 0.2429),
        (False, "thompson", 0.2645),
        (False, "dither", 0.2645),
    ],
)
def test_exploring_learners_end_nearer_the_optimum_than_the_naive_limit_is(episodic, rule, target):
    learning = learn(WORLD, rule, episodic=episodic, samples=1000)
    assert learning.target[-1] == approx(target, abs=1e-4)
    assert learning.error < abs(target - WORLD.pi)


def test_a_learner_finds_a_rapid_world_too():
    learning = learn(Scenario(-0.3, 0.3, 0.2, 0.2, deployment="rapid"), samples=1000, runs=4)
    assert learning.error < 0.02


def test_a_seed_fixes_the_runs_and_runs_differ():
    first, again, other = (learn(WORLD, rounds=10, runs=2, seed=seed).theta for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    assert not np.array_equal(first[0], first[1])


def test_a_rule_from_the_other_setting_is_refused():
    with pytest.raises(InputError, match="continuing rule is 'optimistic'"):
        learn(WORLD, "optimistic")
