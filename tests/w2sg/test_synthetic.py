import numpy as np
import pytest

from livepapers import InputError, w2sg
from livepapers.w2sg import synthetic
from livepapers.w2sg.claims import measure_claims
from livepapers.w2sg.synthetic import ROWS, TRANSFER, Tail
from tests.w2sg.samples import noisy_pool


@pytest.mark.parametrize("shared", [0, 2, 4, 6, 8])
def test_the_spiked_model_approaches_its_closed_form(shared):
    found, p = w2sg.simulate(w2sg.Spiked(shared)), 1 / 1.11
    limit = p**2 * ((8 - shared) / 8 + shared / 8 * (1 - p) ** 2)
    assert (found.gap, found.predicted_gap) == pytest.approx((limit, limit), rel=0.1, abs=0.003)
    assert found.ceiling_error == pytest.approx((1 - p) ** 2, abs=0.003)
    assert found.m1 == pytest.approx(p if shared < 8 else 0.11, abs=0.02)  # saturated until then


@pytest.mark.parametrize("eta", [0.2, 0.6, 0.9])
def test_the_toy_student_memorises_the_weak_labels_and_still_corrects_them(eta):
    found = w2sg.simulate(w2sg.Toy(eta))
    assert found.imitation_error < 1e-3
    assert found.weak_error == pytest.approx(1 - eta, abs=0.03)
    assert found.student_error == pytest.approx((1 - eta) ** 2, abs=0.03)
    assert found.predicted_gain == pytest.approx(eta * (1 - eta), abs=0.02)
    assert found.m1 == pytest.approx((1 - eta) ** 0.5, abs=0.02)


def test_the_student_follows_the_error_inside_its_span_and_not_the_rest():
    rows = w2sg.simulate(w2sg.Toy()).mistakes
    slopes = np.linalg.lstsq(rows[["inside", "outside"]], rows.student)[0]
    assert slopes == pytest.approx([1, 0], abs=0.15)


def test_the_tail_has_the_moments_of_explicit_features_and_fits_like_kernel_ridge():
    rng, directions = np.random.default_rng(0), 2000
    tail = Tail(rng, 3.0, directions, 0.01, TRANSFER)
    explicit = rng.standard_normal((3 * ROWS, directions)) * np.sqrt(3.0 / directions)
    expected = explicit @ explicit[TRANSFER].T
    assert np.diag(tail.kernel[TRANSFER]).mean() == pytest.approx(3, rel=0.01)
    for rows in (synthetic.WEAK, TRANSFER, synthetic.TEST):
        assert tail.kernel[rows].std() == pytest.approx(expected[rows].std(), rel=0.02)
    factors, y = rng.standard_normal((3 * ROWS, 4)), rng.standard_normal(3 * ROWS)
    kernel = tail.kernel + factors @ factors[TRANSFER].T
    dual = np.linalg.solve(kernel[TRANSFER] + ROWS * 0.01 * np.eye(ROWS), y[TRANSFER])
    assert tail.fit(factors, y) == pytest.approx(kernel @ dual)


def verdicts(ranking, toy):
    return [claim.holds for claim in measure_claims(ranking, *[w2sg.simulate(toy)] * 2)]


def test_claims_hold_fail_or_cannot_be_tested_as_the_scenario_dictates():
    products = w2sg.load_example()
    assert verdicts(w2sg.rank(products), w2sg.Toy()) == [True] * 5 + [False]
    crowded = verdicts(w2sg.rank(products), w2sg.Toy(tail_directions=1500))
    assert crowded[0] is False
    assert crowded[1] is False
    saturated = w2sg.rank(products, w2sg.Settings(0.1, 0.03, 0.1, 0.001))
    assert verdicts(saturated, w2sg.Toy())[3] is False
    unlabelled = w2sg.rank(w2sg.compare(*noisy_pool()[:2]))
    assert verdicts(unlabelled, w2sg.Toy(eta=1)) == [True, True] + [None] * 4


@pytest.mark.parametrize("bad", [{"shared": 9}, {"tail_directions": 10}, {"seed": -1}])
def test_bad_settings_are_named(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        w2sg.Spiked(**bad)
