from dataclasses import replace

import numpy as np
import pytest

from livepapers import jobfit
from livepapers.jobfit.claims import claims
from livepapers.jobfit.presets import GENAI_2022
from livepapers.jobfit.theory import compression_is_guaranteed, merging_is_guaranteed
from tests.jobfit import reference
from tests.jobfit.reference import REFERENCE, linear, random_job, random_worker

LADDER = reference.job("ladder")


def on_ladder(human, ai, **settings):
    role = jobfit.example_role("ladder")
    return jobfit.Scenario(role, human, ai, tau=0.25, merge="level", h="avg", **settings)


@pytest.mark.parametrize(
    "row", REFERENCE["transitions"]["rows"], ids=lambda r: f"{r['sigma']}-{r['p']}"
)
def test_the_transition_matches_the_reference(row):
    found = jobfit.transition(LADDER, linear(0.5, 0.4, row["sigma"]), 0.25, row["p"])
    expected = [row["a1_critical"], row["a1_at_20"], row["a1_at_80"]]
    assert [found.critical, found.foot, found.top] == pytest.approx(expected, abs=2e-5)
    assert found.gamma == (pytest.approx(row["gamma"], rel=1e-6) if "gamma" in row else None)


def test_the_bound_holds_on_random_jobs():
    rng, checked = np.random.default_rng(0), 0
    for _ in range(40):
        job, worker = random_job(rng), random_worker(rng).with_noise_scaled(0.1)
        level = int(rng.integers(2))
        tau = jobfit.error_distribution(job, worker).mean
        found = jobfit.transition(job, worker, tau, level=["decision", "action"][level])
        assert found.critical == pytest.approx(worker.profiles[level].ability, abs=1e-5)
        if found.gamma and found.width:
            assert (
                found.critical - found.gamma
                <= found.foot
                < found.top
                <= found.critical + found.gamma
            )
            checked += 1
    assert checked > 15


def test_it_says_why_there_is_no_bound_or_critical_point():
    worst = reference.job("ladder", "max max max")
    assert "worst" in jobfit.transition(worst, linear(0.5, 0.4), 0.6).why_no_bound
    no_decisions = jobfit.Job([[0, 0.5]], [[0]])
    assert "infinite" in jobfit.transition(no_decisions, linear(0.5, 0.4), 0.2).why_no_bound
    easy = jobfit.transition(LADDER, linear(0.5, 0.4), 0.9)
    assert (easy.critical, easy.width) == (None, None)


def test_merging_matches_the_reference_and_is_guaranteed():
    case = REFERENCE["merging"]
    scenario = on_ladder(linear(*case["W1"]), linear(*case["W2"]))
    result = jobfit.assess(scenario)
    found = [result.human.success, result.ai.success, result.team.success]
    assert found == pytest.approx([case["P1"], case["P2"], case["P12"]], abs=1e-8)
    assert merging_is_guaranteed(LADDER, scenario.human, scenario.ai, 0.25, 0.2)
    # The same gap in ability guarantees nothing once the threshold lies outside it.
    assert not merging_is_guaranteed(LADDER, scenario.human, scenario.ai, 0.3, 0.2)


def test_compression_matches_the_reference():
    case = REFERENCE["compression"]
    middle, gap = (case["a2_high"] + case["a2_low"]) / 2, (case["a2_high"] - case["a2_low"]) / 2
    found = jobfit.compression(on_ladder(linear(0.6, middle), linear(0, case["a2_ai"]), gap=gap))
    assert found.alone == pytest.approx((case["P_low"], case["P_high"]))
    assert found.assisted == pytest.approx((case["P_assisted"],) * 2)
    assert found.value == pytest.approx(case["PC"])


def test_a_guarantee_is_never_broken():
    rng, kept = np.random.default_rng(0), np.zeros(2)
    for _ in range(150):
        human, ai = (linear(*rng.uniform([0.5, 0.3], [0.7, 0.5])) for _ in range(2))
        scenario = on_ladder(human, ai)
        if merging_is_guaranteed(LADDER, human, ai, 0.25, 0.2):
            result = jobfit.assess(scenario)
            assert result.team.success - result.ai.success >= 0.6
            kept[0] += 1
        found = jobfit.compression(scenario)
        if compression_is_guaranteed(LADDER, *found.workers, ai, 0.25, 0.2):
            assert found.value >= 0.6
            kept[1] += 1
    assert kept.min() > 3


def test_compression_is_negative_where_only_the_stronger_is_lifted():
    scenario = replace(on_ladder(linear(0.3, 0.4), linear(0.6, 0.0)), merge="subskill")
    assert jobfit.compression(scenario).value < -0.9


def test_claims_follow_the_scenario():
    def verdicts(scenario):
        return [claim.holds for claim in claims(scenario)]

    assert verdicts(on_ladder(linear(0.66, 0.3), linear(0.54, 0.4))) == [True] * 4
    assert verdicts(jobfit.Scenario(ai=GENAI_2022))[::2] == [False, False]
    assert verdicts(jobfit.Scenario(tau=1.5)) == [None, None, False, False]
