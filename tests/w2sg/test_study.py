from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from sklearn.linear_model import Ridge

from livepapers import InputError, w2sg
from livepapers.progress import Cancelled
from livepapers.w2sg import correlation, storage, training, wording
from livepapers.w2sg import study as study_module
from livepapers.w2sg.figures.pool import grid_settings
from scripts.w2sg.literal import literal_score, normalise, projection
from tests.w2sg.samples import correlated, noisy_pool


@pytest.fixture(scope="module")
def study():
    weak, strong, y = noisy_pool()
    return w2sg.compare(weak, strong, labels=y)


@pytest.mark.parametrize("classes", [False, True])
def test_training_and_the_theorem_match_scikit_learn_and_dense_algebra(classes):
    weak, strong = map(normalise, correlated(np.random.default_rng(0), 90, 8, 50))
    y = strong[:, 0] * 20 + 3
    y = np.where(y > np.quantile(y, 0.3), 1.0, -1.0) if classes else y
    study = w2sg.compare({"w": weak}, strong, labels=y)

    def head(features, rows, targets):
        ridge = Ridge(alpha=len(rows) * training.HEAD_RIDGE)
        return ridge.fit(features[rows], targets[rows]).predict(features)

    def soft(features):
        centred = features - features.mean(axis=0)
        values = np.linalg.svd(centred, compute_uv=False) ** 2 / len(centred)
        gamma = values[values < 0.01 * values[0]].sum() / len(centred)
        return projection(centred, 0.01, training.HEAD_RIDGE + gamma)

    found = []
    for thirds in training.draw_thirds(90, 0, study.labels):
        assert sorted(np.concatenate(thirds)) == list(range(90))
        for first, second, test in (thirds, thirds[1:] + thirds[:1], thirds[2:] + thirds[:2]):
            taught = head(weak, first, y)
            three = np.array([taught, head(strong, second, taught), head(strong, second, y)])[
                :, test
            ]
            errors = ((three - y[test]) ** 2).mean(axis=1)
            scores = (np.sign(three) == y[test]).mean(axis=1) if classes else 1 - errors / y.var()
            missed = soft(strong[second]) @ (np.eye(30) - soft(weak[second]))
            theorem = np.mean((missed @ (y[second] - y[second].mean())) ** 2)
            bound = y[second].var() * np.linalg.norm(missed, 2) ** 2
            found.append([*errors, *scores, np.mean((three[1] - three[2]) ** 2), theorem, bound])
    measured = study.supervisors[0].outcome.measured
    assert (*measured[:6], *measured[7:10]) == pytest.approx(np.mean(found, axis=0), abs=1e-9)


def test_gap_recovered_is_undefined_unless_the_ceiling_leads_by_two_standard_errors(study):
    base = study.supervisors[0].outcome.measured
    measured = base._replace(weak_score=0.7, student_score=0.85, ceiling_score=0.8)
    assert measured._replace(lead_uncertainty=0.049).recovered == pytest.approx(1.5)
    assert np.isnan(measured._replace(lead_uncertainty=0.051).recovered)


def test_noisier_supervisors_rank_lower_and_teach_worse(study):
    for by in wording.SYMBOLS:
        ranking = w2sg.rank(study, by=by)
        assert list(ranking.table.supervisor) == list(noisy_pool()[0])
        assert ranking.correlations[by].value == pytest.approx(1)
    assert "dimension" not in ranking.correlations  # it is the same for all


def test_labels_play_no_part_in_the_order(study):
    unlabelled = w2sg.rank(w2sg.compare(*noisy_pool()[:2]))
    assert not unlabelled.correlations
    assert np.array_equal(unlabelled.columns["m1"], w2sg.rank(study).columns["m1"])


def test_a_study_serves_every_setting_of_the_map_exactly():
    weak, strong = correlated(np.random.default_rng(2), 100, 30, 40)
    swept = w2sg.sweep(w2sg.compare({"w": weak}, strong))
    for cell in range(0, 144, 7):
        expected = literal_score(weak, strong, grid_settings(cell))
        for name, values in swept.items():
            assert values.flat[cell] == pytest.approx(getattr(expected, name), abs=1e-9)


def test_the_scores_on_thirds_are_those_of_the_rows_alone():
    weak, strong = correlated(np.random.default_rng(2), 90, 50, 9)
    rows = training.draw_thirds(90, 0)[0][1]
    # A third keeps the scale of the whole, which here amounts to another ridge.
    shares = [normalise(x)[rows].var(axis=0).sum() for x in (weak, strong)]
    settings = w2sg.Settings(beta_weak=0.01 / shares[0], beta_strong=0.1 / shares[1])
    expected = literal_score(weak[rows], strong[rows], settings)
    found = w2sg.compare({"w": weak}, strong).supervisors[0].on_thirds[1]
    assert found == pytest.approx([expected.m1, expected.m2, expected.mf, expected.cka])


def test_thresholds_below_the_stored_ones_are_refused_unless_asked_for(study):
    low = w2sg.Settings(alpha_strong=0.001)
    with pytest.raises(InputError, match=r"alpha_strong is 0\.001"):
        w2sg.rank(study, low)
    weak, strong = correlated(np.random.default_rng(2), 100, 30, 40)
    found = w2sg.rank(w2sg.compare({"w": weak}, strong, lowest=low), low)
    assert found.columns["m1"][0] == pytest.approx(literal_score(weak, strong, low).m1)


def test_the_bootstrap_matches_scipy_with_ties():
    rng = np.random.default_rng(0)
    x, y = rng.integers(0, 5, 20).astype(float), rng.standard_normal(20)
    assert correlation.spearman(x, y) == pytest.approx(spearmanr(x, y).statistic)
    draws = correlation.bootstrap([x], y)[0]
    for counts, found in zip(correlation.resample_counts(20)[:20], draws, strict=False):
        drawn = np.repeat(np.arange(20), counts.astype(int))
        assert found == pytest.approx(spearmanr(x[drawn], y[drawn]).statistic)


def test_each_warning_appears_for_its_cause_alone(study):
    assert w2sg.rank(study).warnings == []
    weak, strong, y = noisy_pool()
    blind = w2sg.rank(
        w2sg.compare({"blind": strong[:, :4]}, strong), w2sg.Settings(beta_strong=1e-3)
    )
    assert [text[:15] for text in blind.warnings] == ["m₁ is saturated"]
    lopsided = weak["noise 0.2"] * [30, 1, 1, 1, 1]
    flat = w2sg.rank(w2sg.compare({"lopsided": lopsided}, strong))
    assert any(text.startswith("lopsided is near rank one") for text in flat.warnings)
    wise = w2sg.rank(w2sg.compare({"wise": strong}, weak["noise 1.0"], labels=y))
    assert wise.table.caution[0] == "beats the ceiling"
    assert np.isnan(wise.table.recovered[0])


def test_a_ceiling_that_overfits_is_pointed_out():
    weak, strong, y = noisy_pool(noises=[0.2])
    rng = np.random.default_rng(0)
    wide = np.column_stack([strong, rng.standard_normal((150, 45))])
    ranking = w2sg.rank(w2sg.compare(weak, wide, labels=y + 2 * rng.standard_normal(150)))
    assert "overfits" in ranking.warnings[-1]


def test_the_blind_spot_is_the_rows_that_only_the_strong_model_tells_apart():
    weak = np.random.default_rng(0).standard_normal((200, 4))
    strong = np.column_stack([weak, 6.0 * (np.arange(200) < 15)])
    found = w2sg.compare({"w": weak}, strong).supervisors[0]
    assert sorted(found.blind_rows) == list(range(15))


def test_rows_without_a_label_count_for_the_metric_only(study):
    weak, strong, y = noisy_pool()
    partial = w2sg.compare(weak, strong, labels=[None] * 50 + list(y[50:]))
    assert list(partial.split_rows) == list(range(50, 150))
    assert np.array_equal(w2sg.rank(partial).columns["m1"], w2sg.rank(study).columns["m1"])
    assert wording.worst_misses(partial, partial.supervisors[0]).Row.min() > 50
    assert any("50 rows have no label" in notice for notice in partial.notices)


def test_many_rows_are_sampled_for_the_splits_and_say_so(monkeypatch):
    monkeypatch.setattr(study_module, "MAX_SPLIT_ROWS", 90)
    weak, strong, y = noisy_pool()
    sampled = w2sg.compare(weak, strong, labels=y)
    assert np.array_equal(sampled.labels.values, y[sampled.split_rows])
    assert len(sampled.split_rows) == 90
    assert "the splits use 90" in sampled.notices[-1]


def test_features_that_are_constant_on_a_third_still_give_numbers():
    _, strong, y = noisy_pool()
    rare = np.eye(150)[:, :1]
    table = w2sg.rank(w2sg.compare({"rare": rare}, strong, labels=y)).table
    assert np.isfinite(table[["m1", "student_error", "predicted_gap"]]).all(axis=None)
    assert table.weak_score[0] == pytest.approx(0, abs=0.2)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["yes"] * 150, "one class only, 'yes'"),
        ([None] * 150, "no labels"),
        (["a", "b", "c"] * 50, "3 different labels"),
        ([0, 1] * 70, "labels has 140 rows but the strong model has 150"),
        ([0] * 148 + [1] * 2, "too few rows of class '1'"),
        ([0, 1] * 10 + [np.nan] * 130, "too few labelled rows: 20"),
        ([0, 1, np.inf] * 50, "inf in row 3"),
        (np.eye(150), "one label a row"),
    ],
)
def test_bad_labels_are_named(labels, message):
    with pytest.raises(InputError, match=message):
        w2sg.compare(*noisy_pool()[:2], labels=labels)


@pytest.mark.parametrize("coded", [(0, 1), (False, True), (" no", "Yes "), ("3", "7.0")])
def test_any_spelling_of_two_classes_is_coded_alike(coded):
    weak, strong, y = noisy_pool(noises=[1])
    study = w2sg.compare(weak, strong, labels=pd.Series([coded[int(v > 0)] for v in y]))
    assert np.array_equal(study.labels.values, np.sign(y))


def test_progress_rises_and_can_cancel():
    shares = []

    def progress(share, stage):
        shares.append(share)
        if share > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        w2sg.compare(*noisy_pool()[:2], progress=progress)
    assert shares == sorted(shares)


def test_a_stored_study_keeps_five_decimals(study, tmp_path):
    storage.save_study(replace(study, swept=w2sg.sweep(study)), tmp_path / "study.npz")
    again = storage.load_study(tmp_path / "study.npz")
    pd.testing.assert_frame_equal(w2sg.rank(again).table, w2sg.rank(study).table, atol=5e-6, rtol=0)
    assert np.array_equal(again.swept["mf"], w2sg.sweep(study)["mf"])


def test_a_study_of_format_1_still_opens_and_a_later_one_is_refused(study, tmp_path, monkeypatch):
    stored = storage.load_study(Path(__file__).parent / "study-format-1.npz")
    assert w2sg.rank(stored).columns["m1"] == pytest.approx(
        w2sg.rank(study).columns["m1"], abs=1e-5
    )
    with monkeypatch.context() as patch:
        patch.setattr(storage, "FORMAT", 99)
        storage.save_study(study, tmp_path / "later.npz")
    with pytest.raises(InputError, match="format version 99"):
        storage.load_study(tmp_path / "later.npz")
