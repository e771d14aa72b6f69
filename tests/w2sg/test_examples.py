import subprocess
import sys

import numpy as np
import plotly.graph_objects as go
import pytest
from scipy.stats import spearmanr

from livepapers import w2sg
from livepapers.w2sg import examples
from livepapers.w2sg.figures.pool import grid_settings, ranking_chart


@pytest.mark.parametrize("name", examples.EXAMPLES)
def test_every_example_has_a_large_pool_and_a_stored_map_that_is_current(name):
    study = w2sg.load_example(name)
    assert len(study.supervisors) >= 15
    assert len({one.family for one in study.supervisors}) >= 4
    assert len(study.texts) == len(study.labels) == study.rows
    for cell in (0, 77, 143):
        live = w2sg.rank(study, grid_settings(cell)).columns
        for metric, stored in study.swept.items():
            assert live[metric] == pytest.approx(stored.reshape(144, -1)[cell], abs=1e-5)


def test_on_product_reviews_the_metric_ranks_well_and_far_better_than_dimension():
    ranking = w2sg.rank(w2sg.load_example("products"))
    table = ranking.table
    m1 = spearmanr(table.m1, table.student_error).statistic
    assert ranking.correlations["m1"].value == pytest.approx(m1)
    assert m1 >= 0.7
    assert m1 - abs(spearmanr(table.dimension, table.student_error).statistic) >= 0.3
    assert spearmanr(table.predicted_gap, table.student_error).statistic >= 0.9


def test_the_main_figure_is_valid_and_plots_every_supervisor():
    ranking = w2sg.rank(w2sg.load_example())
    figure = go.Figure(ranking_chart(ranking).figure.to_dict())  # raises on an unknown property
    plotted = [
        point for trace in figure.data if trace.name for point in zip(trace.x, trace.y, strict=True)
    ]
    assert sorted(plotted) == sorted(
        zip(ranking.table.m1, ranking.table.student_error, strict=True)
    )


def test_the_examples_fit_their_budget():
    assert sum(path.stat().st_size for path in examples.DATA.iterdir()) <= 15_000_000


def test_recomputing_gives_the_shipped_spectra(monkeypatch, tmp_path):
    tiny = examples.WEAK_MODELS[0]
    monkeypatch.setattr(examples, "WEAK_MODELS", [tiny])
    monkeypatch.setattr(examples, "STRONG_MODEL", tiny)
    fresh, shipped = w2sg.recompute_example("products", cache=tmp_path), w2sg.load_example()
    assert len(fresh.supervisors) == 2
    for one in fresh.supervisors:
        stored = shipped.supervisor(one.name)
        spectra = [found.overlap.weak.eigenvalues[:100] for found in (one, stored)]
        assert np.allclose(*spectra, rtol=1e-3)
        errors = [found.outcome.measured.weak_error for found in (one, stored)]
        assert errors[0] == pytest.approx(errors[1], abs=1e-3)


def test_the_opening_view_loads_no_heavy_library():
    code = (
        "import sys; from tests.apptest import open_lab; open_lab('w2sg');"
        "print({'torch', 'transformers', 'sklearn', 'scipy.stats', 'huggingface_hub', 'rdkit'}"
        " & set(sys.modules))"
    )
    result = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert result.stdout.strip() == "set()"
