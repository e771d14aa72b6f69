"""Learning all four parameters online, by weighing 20,000 candidate worlds against the outcomes.

The rules and their settings are our choice: the paper's algorithms are not known to us.
"""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from livepapers.errors import check_choice, check_range, check_seed
from livepapers.performative.closed_forms import one_period
from livepapers.performative.estimators import MAX_SAMPLES
from livepapers.performative.model import MAX_ENDLESS_GAMMA, Array, Scenario, Worlds
from livepapers.performative.piecewise import Piece, predict
from livepapers.performative.solver import solve
from livepapers.progress import Progress, silent

Rule = Literal["thompson", "greedy", "optimistic", "dither"]
RULES: dict[bool, tuple[Rule, ...]] = {  # by whether the run is episodic
    True: ("thompson", "greedy", "optimistic"),
    False: ("thompson", "greedy", "dither"),
}
CANDIDATES = 20_000
LOOK_AHEAD = 15
PLAUSIBLE = 4.0  # optimism considers candidates within this much log likelihood of the best
LAST_ROUNDS = 50
MAX_ROUNDS, MAX_RUNS = 2_000, 200


@dataclass(frozen=True, eq=False)
class Learning:
    rule: Rule
    theta: Array  # runs x rounds
    target: Array  # what PRM publishes in each round when it knows the world

    @property
    def error(self) -> float:
        """The mean distance from the target of each run's average over its last 50 rounds."""
        gaps = (self.theta - self.target)[:, -LAST_ROUNDS:].mean(axis=1)
        return float(np.abs(gaps).mean())


def learn(
    scenario: Scenario,
    rule: Rule = "thompson",
    *,
    episodic: bool = False,
    samples: int = 100,
    rounds: int = 200,
    runs: int = 12,
    seed: int = 0,
    progress: Progress = silent,
) -> Learning:
    """Play `rounds` predictions, seeing `samples` outcomes after each, in independent runs.

    An episodic world returns to its start before every round. The scenario's horizon is not used.
    """
    check_choice(f"the {'episodic' if episodic else 'continuing'} rule", rule, RULES[episodic])
    check_range("samples", samples, 1, MAX_SAMPLES, whole=True)
    check_range("rounds", rounds, 1, MAX_ROUNDS, whole=True)
    check_range("runs", runs, 1, MAX_RUNS, whole=True)
    check_seed(seed)
    play = _play_episodes if episodic else _play_on
    played = []
    for run in range(runs):
        progress(run / runs, f"Learning, run {run + 1} of {runs}")
        learner = _Learner(scenario.world, rule, samples, np.random.default_rng([seed, run]))
        played.append(play(scenario, learner, rounds))
    if episodic:
        target = np.full(rounds, float(one_period(scenario.world)))
    else:
        endless = replace(scenario, horizon=None, gamma=min(scenario.gamma, MAX_ENDLESS_GAMMA))
        target = solve(endless).theta[:rounds]
    return Learning(rule, np.array(played), target)


class _Learner:
    def __init__(self, truth: Worlds, rule: Rule, samples: int, rng: np.random.Generator) -> None:
        self.rule, self.samples, self.rng = rule, samples, rng
        alpha, lam, pi, p0 = (
            rng.uniform(low, high, CANDIDATES).astype(np.float32)  # halves the cost of a round
            for low, high in ((-0.999, 0.999), (0, 0.999), (-0.5, 0.5), (-0.5, 0.5))
        )
        self.candidates = Worlds(alpha, lam, pi, p0, truth.gamma, truth.slow)
        self.log_likelihood = np.zeros(CANDIDATES, dtype=np.float32)  # the best is kept at 0

    def observe(self, true_mean: float, candidate_means: Array) -> None:
        successes = int(self.rng.binomial(self.samples, min(1, max(0, 0.5 + true_mean))))
        means = candidate_means.clip(-0.499999, 0.499999)
        self.log_likelihood += successes * np.log(0.5 + means)
        self.log_likelihood += (self.samples - successes) * np.log(0.5 - means)
        self.log_likelihood -= self.log_likelihood.max()

    def pick(self) -> int:
        if self.rule != "thompson":
            return int(self.log_likelihood.argmax())
        alive = np.flatnonzero(self.log_likelihood > -25)  # the rest weigh under 1e-6 together
        weights = np.exp(self.log_likelihood[alive]).cumsum(dtype=np.float64)
        return int(alive[weights.searchsorted(self.rng.random() * weights[-1])])


def _play_episodes(scenario: Scenario, learner: _Learner, rounds: int) -> list[float]:
    truth, worlds = scenario.world, learner.candidates
    actions, carried = one_period(worlds), worlds.beta * worlds.p0 + worlds.c
    a, b, d = worlds.loss_terms
    hoped_loss = actions * (a * actions - 2 * (b * worlds.p0 + d))
    played = []
    for _ in range(rounds):
        if learner.rule == "optimistic":
            plausible = np.flatnonzero(learner.log_likelihood >= -PLAUSIBLE)
            chosen = int(plausible[hoped_loss[plausible].argmin()])
        else:
            chosen = learner.pick()
        theta = float(actions[chosen])
        learner.observe(truth.p0, worlds.p0)
        reaction = truth.alpha * theta + truth.beta * truth.p0 + truth.c
        learner.observe(reaction, worlds.alpha * theta + carried)
        played.append(theta)
    return played


def _play_on(scenario: Scenario, learner: _Learner, rounds: int) -> list[float]:
    truth, worlds = scenario.world, learner.candidates
    beta, c = worlds.beta, worlds.c
    p, believed = truth.p0, worlds.p0
    policies: dict[int, list[Piece]] = {}
    played = []
    for t in range(rounds):
        chosen = learner.pick()
        if chosen not in policies:
            alpha, lam, pi = (float(values[chosen]) for values in worlds[:3])
            guess = replace(scenario, alpha=alpha, lam=lam, pi=pi, horizon=LOOK_AHEAD)
            policies[chosen] = solve(guess).first_policy
        theta = predict(policies[chosen], float(believed[chosen]))
        if learner.rule == "dither":
            nudge = learner.rng.uniform(-0.3, 0.3) / math.sqrt(1 + t / 10)
            theta = min(0.5, max(-0.5, theta + nudge))
        before = p, believed
        p = truth.alpha * theta + truth.beta * p + truth.c
        believed = worlds.alpha * theta + beta * believed + c
        learner.observe(*((p, believed) if truth.slow else before))
        played.append(theta)
    return played
