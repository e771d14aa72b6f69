"""Estimators against sample size, and learners against time."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from livepapers.charts import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    SERIES,
    Chart,
    new_figure,
    translucent,
)
from livepapers.performative.estimators import compare_estimators
from livepapers.performative.figures import parts
from livepapers.performative.figures.parts import as_percent, as_points, line
from livepapers.performative.learners import Learning
from livepapers.performative.maps import grid
from livepapers.performative.model import Array, Scenario
from livepapers.performative.wording import PARAMETER_NAMES, RULE_NAMES
from livepapers.wording import count

Quantity = Literal["extra loss", "loss", "bias", "shift"]
HEIGHT = 390
_SAMPLES = np.unique(np.geomspace(1, 10_000, 41).round().astype(int)).tolist()


def estimators_chart(scenario: Scenario, quantity: Quantity, marked: int) -> Chart:
    """Extra loss is the loss above that of knowing the rate, on a log axis to show crossings."""
    results = [compare_estimators(scenario, samples) for samples in _SAMPLES]
    in_points = quantity in ("bias", "shift")

    def series(estimator: str) -> Array:
        field = quantity if in_points else "loss"
        return np.array([getattr(getattr(result, estimator), field) for result in results])

    y_title = f"Expected {quantity} ({'points' if in_points else 'Brier score'})"
    figure = new_figure("Outcomes observed (m)", y_title, HEIGHT)
    hover, informed = "%{y:+.2f} points" if in_points else "%{y:.4~g}", series("informed")
    for estimator, name, colour in (("naive", "Naive", BLUE), ("aware", "Aware", ORANGE)):
        values = series(estimator)
        if quantity == "extra loss":
            values = np.where(values - informed > 1e-8, values - informed, np.nan)
        y = as_points(values) if in_points else values
        figure.add_trace(line(name, _SAMPLES, y, colour, hover=hover))
    title = f"Expected {quantity} by sample size"
    if quantity == "extra loss":
        title = "Loss above that of knowing the rate"
        figure.layout.yaxis.update(type="log", dtick=1, tickformat="~g")
    else:
        y = as_points(informed) if in_points else informed
        figure.add_trace(line("Knows the rate", _SAMPLES, y, GREEN, dash="dash", hover=hover))
    figure.add_vline(marked, line={"color": GREY, "width": 1, "dash": "dot"})
    figure.layout.xaxis.update(type="log", dtick=1, tickformat=",", range=(0, 4.1))
    figure.layout.hovermode = "x unified"
    alt = f"The expected {quantity} of the naive and performative-aware estimators by sample size."
    return Chart(title, alt, figure)


def naive_wins_chart(scenario: Scenario, advantage: Array, samples: int) -> Chart:
    x, y = grid("alpha"), as_percent(grid("p0"))
    colours = translucent(ORANGE, 0.3), BLUE
    figure = parts.parameter_plane("alpha", "p0", HEIGHT)
    figure.add_heatmap(
        x=x,
        y=y,
        z=(advantage > 1e-12).astype(np.int8),
        customdata=advantage.astype(np.float32),
        zmin=0,
        zmax=1,
        colorscale=list(enumerate(colours)),
        showscale=False,
        hovertemplate="Pull %{x:.2f}, rate %{y:.1f}%<br>"
        "Aware loss minus naive loss: %{customdata:+.5f}<extra></extra>",
    )
    figure.add_traces(
        [
            parts.swatch("Naive wins", colours[1]),
            parts.swatch("Aware wins", colours[0]),
            parts.this_world(scenario.alpha, float(as_percent(scenario.p0))),
        ]
    )
    table = pd.DataFrame(
        {
            PARAMETER_NAMES["alpha"]: np.tile(x, len(y)),
            PARAMETER_NAMES["p0"]: np.repeat(y, len(x)),
            "aware loss minus naive loss": advantage.ravel(),
        }
    )
    alt = "A map over pull and starting rate of where the naive estimator has the lower loss."
    return Chart(f"Where naive wins, from {count(samples, 'outcome')}", alt, figure, table)


def learning_chart(chosen: Learning, others: Sequence[Learning]) -> Chart:
    runs, length = chosen.theta.shape
    rounds, name = np.arange(1, length + 1), RULE_NAMES[chosen.rule]
    low, middle, high = as_percent(np.quantile(chosen.theta, (0.1, 0.5, 0.9), axis=0))
    figure = new_figure("Round", "Prediction (%)", HEIGHT)
    figure.add_trace(
        parts.band(f"{name}: middle 80% of runs", rounds, low, high, translucent(ORANGE, 0.22))
    )
    figure.add_trace(line(f"{name}: median", rounds, middle, ORANGE))
    for other, colour in zip(others, (PURPLE, SERIES[5]), strict=False):
        median = as_percent(np.median(other.theta, axis=0))
        figure.add_trace(
            line(f"{RULE_NAMES[other.rule]}: median", rounds, median, colour, width=1.2)
        )
    target = as_percent(chosen.target)
    figure.add_trace(line("Optimiser who knows the world", rounds, target, GREEN, dash="dash"))
    figure.layout.update(hovermode="x unified", legend={"traceorder": "normal"})
    alt = "Learners' predictions by round, with a band over runs, beside the optimal prediction."
    return Chart(f"Learning the world while predicting it, {runs} runs", alt, figure)
