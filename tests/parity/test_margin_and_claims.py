from functools import cache

import numpy as np
import pytest
from scipy.optimize import linprog, nnls

from livepapers import parity
from livepapers.parity.margin import hard_margin
from livepapers.parity.strings import strings_of
from livepapers.parity.tasks import labels_for

trained = cache(parity.train)


def assert_optimal(rows, best):
    """The KKT conditions: feasible, and a non-negative mix of the rows on the margin."""
    assert (rows @ best.u).min() >= 1 - 1e-6
    on_margin = rows[rows @ best.u < 1 + 1e-5]
    assert nnls(on_margin.T, best.u)[1] < 1e-5 * best.norm


def test_the_solver_is_optimal_exactly_when_a_linear_program_finds_the_rows_separable():
    generator, outcomes = np.random.default_rng(0), set()
    for _ in range(60):
        size = generator.integers(1, 8)
        rows = generator.normal(size=(generator.integers(1, 30), size)) + generator.uniform(0, 1.5)
        rows = np.vstack([rows, rows + generator.normal(0, 1e-10, rows.shape)])
        program = linprog(np.zeros(size), -rows, -np.ones(len(rows)), bounds=(None, None))
        best = hard_margin(rows)
        assert (best is not None) == program.success
        outcomes.add(program.success)
        if best:
            assert_optimal(rows, best)
    assert outcomes == {True, False}


@pytest.mark.parametrize(
    "settings",
    [
        parity.Settings(max_length=10),
        parity.Settings("parity_cot", 8),
        parity.Settings(max_length=8, start_scale=0.01),
    ],
    ids=["even_pairs", "parity_cot", "random_start"],
)
@pytest.mark.parametrize("step", [200, 2000])
def test_the_direction_is_optimal_for_every_string_not_only_the_representatives(settings, step):
    run = trained(settings)
    model = run.model(step)
    groups = (strings_of(length, 2**length) for length in settings.lengths)
    rows = np.vstack([model.features(g) * labels_for(settings, g)[:, None] for g in groups])
    assert_optimal(rows, parity.max_margin(run, step))


def test_even_pairs_is_barely_separable_from_step_2_and_parity_never_is():
    path = parity.margin_path(trained(parity.Settings()))
    assert list(path.steps[:3]) == [0, 1, 2] and np.isnan(path.gap[:2]).all()
    assert 1 / path.gap[2] == pytest.approx(5.5e5, rel=0.01) and (path.gap[2:] > 0).all()
    assert np.isnan(parity.margin_path(trained(parity.Settings("parity"))).gap).all()


def test_with_attention_held_fixed_the_linear_layer_reaches_the_direction():
    run = trained(parity.Settings(steps=10_000, freeze_attention=True))
    assert not run.drift.any()
    assert parity.max_margin(run).cosine(run.u[-1]) == pytest.approx(0.998, abs=5e-4)


def verdicts(**changes):
    claims = parity.measure_claims(trained(parity.Settings(**changes)))
    return "".join({True: "+", False: "-", None: "?"}[claim.holds] for claim in claims)


def test_at_the_reported_settings_c4_c6_and_c8_are_not_seen():
    claims = parity.measure_claims(trained(parity.Settings(steps=10_000)))
    assert [claim.statement[:2] for claim in claims if not claim.holds] == ["C4", "C6", "C8"]
    assert [claim.as_reported for claim in claims] == [True] * 8 + [False]
    quoted = ["0.133 and 0.25", "-0.0065", "2 to 6", "false at length 3", "151.222", "by 18.3"]
    quoted += ["1,000 to 10,000", "0.923 to 0.925", "is -1.50"]
    for claim, number in zip(claims, quoted, strict=True):
        assert number in claim.measured


def test_frozen_attention_shows_phase_2_as_claimed_but_outlasts_the_laws_of_phase_1():
    assert verdicts(eta=1, lam=100, t0=500) == "--+++++++"


def test_claims_that_a_run_cannot_test_get_no_verdict():
    assert verdicts(steps=50) == "++???????"
    assert verdicts(t0=0)[:2] == "??"
    assert verdicts(freeze_attention=True)[5] == "?"


def test_a_model_that_never_moves_satisfies_no_claim_of_progress():
    assert verdicts(task="parity_cot", regulariser=False) == "-----+-?-"
