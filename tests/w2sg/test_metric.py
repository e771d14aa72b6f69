import tracemalloc
from dataclasses import astuple

import numpy as np
import pytest
from scipy.stats import ortho_group

from livepapers import InputError, w2sg
from livepapers.w2sg import features
from scripts.w2sg.literal import literal_score, normalise, projection
from tests.w2sg.samples import correlated

SQUARE = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])


@pytest.mark.parametrize("seed", range(40))
def test_the_metrics_match_the_literal_formula_for_tall_and_wide_features(seed, monkeypatch):
    monkeypatch.setattr(features, "CHUNK_ROWS", 37)
    rng = np.random.default_rng(seed)
    rows = rng.integers(20, 150)
    weak, strong = correlated(rng, rows, *rng.integers(2, 200, 2))
    y = strong[:, 0] + rng.standard_normal(rows)
    settings = w2sg.Settings(*rng.choice([0, 1e-4, 0.01, 0.3], 2), *10 ** rng.uniform(-5, 0, 2))
    found, expected = (
        w2sg.score(weak, strong, settings, labels=y),
        literal_score(weak, strong, settings, y),
    )
    assert astuple(found) == pytest.approx(astuple(expected), abs=1e-9)
    assert found.m1**2 - 1e-12 <= found.m2 <= found.m1 + 1e-12 <= 1


@pytest.mark.parametrize(
    ("weak", "beta_weak", "expected"),
    [(SQUARE[:, :1], 1.0, (0.5, 0.25, 0.625, 0.3125)), (SQUARE, 0.5, (0.25, 0.125, 0.25, 0.125))],
)
def test_the_case_worked_by_hand(weak, beta_weak, expected):
    # Each ridge equals that model's eigenvalues, so every p is one half.
    settings = w2sg.Settings(0, 0, beta_weak, 0.5)
    found = w2sg.score(weak, SQUARE, settings, labels=SQUARE.sum(axis=1))
    assert (found.m1, found.m2, found.mf, found.gap) == pytest.approx(expected)


@pytest.mark.parametrize(("scale", "offset"), [(1e-150, 0), (1e200, 0), (1, 1e7)])
def test_rotation_scale_offset_and_constant_columns_change_nothing(scale, offset):
    weak, strong = correlated(np.random.default_rng(0), 80, 9, 14)
    moved = weak @ ortho_group.rvs(9, random_state=0) * scale + offset
    padded = np.column_stack([moved, np.full(80, 0.1)])
    assert astuple(w2sg.score(padded, strong))[:4] == pytest.approx(
        astuple(w2sg.score(weak, strong))[:4], abs=1e-7
    )


@pytest.mark.parametrize("dtype", ["float16", "float32", "int8", "uint8", "bool"])
def test_narrow_types_are_widened_before_any_arithmetic(dtype):
    rng = np.random.default_rng(0)
    weak = (rng.integers(0, 120, (90, 7)) * (rng.random((90, 7)) < 0.6)).astype(dtype)
    strong = weak.astype(float) @ rng.standard_normal((7, 5))
    assert w2sg.score(weak, strong).m1 == pytest.approx(
        w2sg.score(weak * 1.0, strong).m1, abs=1e-12
    )


def test_the_worst_case_labelling_attains_m1():
    weak, strong = correlated(np.random.default_rng(1), 70, 8, 12)
    settings, pair = w2sg.Settings(), [features.Features(x, "x") for x in (weak, strong)]
    overlap = features.overlap(*pair, settings)
    learnable, taught = overlap.worst_case(settings)
    y = pair[1].combine(learnable) - pair[0].combine(taught)
    p_weak = projection(normalise(weak), settings.alpha_weak, settings.beta_weak)
    p_strong = projection(normalise(strong), settings.alpha_strong, settings.beta_strong)
    lost = np.linalg.norm(p_strong @ (y - p_weak @ y)) / np.linalg.norm(y)
    assert lost == pytest.approx(overlap.score(settings).m1)


def test_a_mapped_file_is_never_held_whole(tmp_path):
    rng = np.random.default_rng(0)
    np.save(tmp_path / "x.npy", rng.standard_normal((100_000, 20), np.float32))
    mapped = np.load(tmp_path / "x.npy", mmap_mode="r")
    tracemalloc.start()
    found = w2sg.score(mapped[:, :10], mapped)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < mapped.nbytes / 3
    assert found.cka == pytest.approx(0.5**0.5, abs=0.01)


def test_edits_to_a_copy_on_write_mapping_survive(tmp_path):
    weak, strong = correlated(np.random.default_rng(0), 3000, 4, 4)
    np.save(tmp_path / "x.npy", weak)
    mapped = np.load(tmp_path / "x.npy", mmap_mode="c")
    mapped[:] = strong
    assert w2sg.score(mapped, strong).cka == pytest.approx(1)


def spoilt(row, column, value):
    weak = np.random.default_rng(0).standard_normal((40, 3))
    weak[row, column] = value
    return weak


@pytest.mark.parametrize(
    ("weak", "message"),
    [
        (spoilt(4, 1, np.nan), "weak has NaN .* in row 5, column 2"),
        (spoilt(0, 2, -np.inf), "weak has an infinite value in row 1, column 3"),
        (spoilt(0, 2, 1e308), "too large"),
        (np.full((40, 3), 0.1), "weak is constant"),
        (np.eye(39), "weak has 39 rows but strong has 40"),
        (np.eye(2), "too few rows"),
        (np.ones(40), r"shape \(40,\)"),
        (np.ones((40, 2, 2)), "Pool over tokens"),
        (np.eye(40) * 1j, "complex128"),
        ([["a"]] * 40, "must be real numbers"),
        ([[1, 2], [3]], "equally long rows"),
        (np.ma.masked_equal(np.eye(40), 1), "masked"),
        (np.broadcast_to(0, (9000, 9000)), "at most 8,192"),
    ],
)
def test_bad_features_are_named(weak, message):
    with pytest.raises(InputError, match=message):
        w2sg.score(weak, np.eye(40))


@pytest.mark.parametrize("bad", [{"alpha_weak": 2}, {"beta_strong": -1}, {"beta_weak": np.nan}])
def test_bad_settings_are_named(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        w2sg.Settings(**bad)
