"""The map of worlds, the optimal policy, and where retraining ends."""

from typing import Any, Literal

import numpy as np
import pandas as pd

from livepapers import charts
from livepapers.charts import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    RED,
    Chart,
    Spec,
    new_figure,
    translucent,
)
from livepapers.performative import closed_forms
from livepapers.performative.closed_forms import Regime
from livepapers.performative.figures import parts
from livepapers.performative.figures.parts import PRM, as_percent, diagonal, line, mark, shown
from livepapers.performative.maps import WorldMap, grid
from livepapers.performative.model import Worlds
from livepapers.performative.study import Study
from livepapers.performative.wording import PARAMETER_NAMES, RATES, REGIME_NAMES
from livepapers.wording import count

Layer = Literal["regime", "bias", "shift"]
HEIGHT = 430
REGIME_COLOURS = dict(
    zip(Regime, (charts.SERIES[5], charts.SERIES[6], RED, PURPLE, GREEN), strict=True)
)
_PAIR = "prediction %{x:.1f}%, rate %{y:.1f}%"


def map_chart(worlds: WorldMap, layer: Layer) -> Chart:
    x, y = (shown(name, grid(name)) for name in (worlds.x, worlds.y))
    horizon = worlds.scenario.horizon
    values = parts.as_points(worlds.shift if layer == "shift" else worlds.bias)
    painted = np.isnan(values) | (layer == "regime")  # cells that show their regime's colour
    figure = parts.parameter_plane(worlds.x, worlds.y, HEIGHT)
    cells = {"type": "heatmap", "x": x, "y": y, "hoverinfo": "skip"}
    if not painted.all():
        reach = max(float(np.nanmax(np.abs(values))), 0.01)
        scale = {"zmin": -reach, "zmax": reach, "colorscale": charts.DIVERGING}
        bar = {"title": {"text": "Points"}, "thickness": 12, "outlinewidth": 0}
        figure.add_trace(cells | scale | {"z": values.astype(np.float32), "colorbar": bar})
    if painted.any():
        stops = [(index / 4, colour) for index, colour in REGIME_COLOURS.items()]
        z = np.where(painted, worlds.regime, np.nan).astype(np.float32)
        flat = {"zmin": 0, "zmax": 4, "colorscale": stops, "showscale": False}
        figure.add_trace(cells | flat | {"z": z})
    for regime in map(Regime, np.unique(worlds.regime[painted])):
        figure.add_trace(parts.swatch(REGIME_NAMES[regime], REGIME_COLOURS[regime]))
    if layer != "regime" and worlds.approximate.any():
        rows, columns = np.nonzero(worlds.approximate)
        # Every fourth row and column, or all of a few scattered cells that this would miss.
        dotted = (rows % 4 == 2) & (columns % 4 == 2) | (len(rows) < 200)
        dots = mark("Approximate (dotted)", x[columns[dotted]], y[rows[dotted]], parts.INK, "")
        stipple = {"marker": {"color": parts.INK, "size": 3}, "hovertemplate": None}
        figure.add_trace(dots | stipple | {"hoverinfo": "skip"})
    here = (shown(name, getattr(worlds.scenario, name)) for name in (worlds.x, worlds.y))
    figure.add_trace(parts.this_world(next(here), next(here)))
    figure.add_traces(_click_targets(worlds, layer, values))
    figure.layout.update(showlegend=True, hovermode="closest")

    across, down = np.meshgrid(x, y)
    table = pd.DataFrame(
        {
            PARAMETER_NAMES[worlds.x]: across.ravel(),
            PARAMETER_NAMES[worlds.y]: down.ravel(),
            "long-run regime": np.array(list(REGIME_NAMES.values()))[worlds.regime.ravel()],
            "bias (points)": parts.as_points(worlds.bias).ravel(),
            "shift (points)": parts.as_points(worlds.shift).ravel(),
            "approximate": worlds.approximate.ravel(),
        }
    )
    when = (
        f"over {count(horizon, 'period')}" if horizon and layer != "regime" else "in the long run"
    )
    alt = f"A map of the optimiser's {layer} over {' and '.join(table.columns[:2])}."
    return Chart(f"The optimiser's {layer} {when}, in 10,000 worlds", alt, figure, table)


def _click_targets(worlds: WorldMap, layer: Layer, values: Any) -> list[Spec]:
    """An invisible point on every cell, since Plotly cannot select a cell of a heatmap.

    `maxdisplayed` spares the browser from drawing them; hovering and clicking still find them all.
    """
    names = (worlds.x, worlds.y)
    across, down = np.meshgrid(*(shown(name, grid(name)).astype(np.float32) for name in names))
    where = "<br>".join(
        f"{PARAMETER_NAMES[name]}: %{{{axis}:{'.1f}%' if name in RATES else '.2f}'}"
        for axis, name in zip("xy", names, strict=True)
    )
    targets = []
    for regime, approximate in np.ndindex(len(Regime), 2):
        chosen = (worlds.regime == regime) & (worlds.approximate == approximate)
        if not chosen.any():
            continue
        amount = "Click to solve this world exactly"
        if not np.isnan(values[chosen]).any():
            about = "about " * approximate
            amount = (
                f"{'Shift' if layer == 'shift' else 'Bias'}: {about}%{{customdata:+.2f}} points"
            )
        name = REGIME_NAMES[Regime(regime)]
        targets.append(
            {
                "type": "scatter",
                "mode": "markers",
                "x": across[chosen],
                "y": down[chosen],
                "customdata": values[chosen].astype(np.float32),
                "marker": {"maxdisplayed": 1, "opacity": 0, "size": 1, "color": GREY},
                "showlegend": False,
                "hovertemplate": f"<b>{name}</b><br>{where}<br>{amount}<extra></extra>",
            }
        )
    return targets


def policy_chart(study: Study) -> Chart:
    solution, start = study.solution, study.scenario.p0
    corners: list[tuple[float, float]] = []
    for lo, hi, _, _, _, k, h in solution.first_policy:
        if lo in solution.jumps:
            corners.append((lo, np.nan))  # a gap in the line
        corners += [(p, k * p + h) for p in np.linspace(lo, hi, 2 + int(100 * (hi - lo)))]
    rates, predictions = as_percent(corners).T
    hover = "from %{x:.1f}%, publish %{y:.1f}%"
    figure = new_figure("Current rate (%)", "Best prediction (%)", HEIGHT)
    figure.add_traces([diagonal("Naive"), line(PRM, rates, predictions, ORANGE, hover=hover)])
    figure.data[0].line.color = BLUE
    tips = solution.jumps[:3]
    if solution.watershed is not None and all(abs(solution.watershed - p) > 1e-6 for p in tips):
        tips = [solution.watershed, *tips]
    if tips:
        x = as_percent([end for p in tips for end in (p, p, np.nan)])
        y = [0, 100, None] * len(tips)
        style = {"dash": "dash", "hover": "%{x:.2f}%", "mode": "lines"}
        figure.add_trace(line("Tipping point", x, y, GREY, width=1.5, **style))
    figure.add_trace(mark("Start", as_percent(start), as_percent(solution.theta[0]), ORANGE, hover))
    figure.update_layout(xaxis_range=(-2, 102), yaxis_range=(-3, 103))
    alt = "The optimal first prediction against the current rate, with any tipping points."
    return Chart("The optimiser's policy", alt, figure)


def _steady_loss(world: Worlds, deployed: Any, scored: Any) -> Any:
    mean = closed_forms.steady_mean(world, deployed)
    return (scored - mean) ** 2 + 0.25 - mean**2


def _both_points(world: Worlds, height: Any, hover: str) -> list[Spec]:
    stable, best = closed_forms.stable_point(world), float(closed_forms.optimal_point(world))
    return [
        mark("Stable point", as_percent(stable), height(stable), BLUE, hover, "square"),
        mark("Optimal point", as_percent(best), height(best), ORANGE, hover),
    ]


def cobweb_chart(study: Study, first: float) -> Chart:
    """Naive retraining from a rate and a prediction of `first`, in slow deployment."""
    world, thetas = study.scenario.world, np.linspace(-0.5, 0.5, 101)
    factor, stable = world.alpha + world.beta, closed_forms.stable_point(world)
    steps = np.repeat(as_percent(stable + (first - stable) * factor ** np.arange(60.0)), 2)
    x, settled = as_percent(thetas), as_percent(closed_forms.steady_mean(world, thetas))
    following = as_percent(factor * thetas + world.c)
    figure = new_figure("Prediction (%)", "Rate (%)", HEIGHT)
    figure.add_traces(
        [
            diagonal("Comes true"),
            line("Settled rate", x, settled, PURPLE, hover=_PAIR),
            line("Next rate", x, following, translucent(BLUE, 0.5), dash="dash", hover=_PAIR),
            line("Retraining", steps[:-1], steps[1:], BLUE, width=1.5, hover=_PAIR),
            *_both_points(world, lambda at: as_percent(closed_forms.steady_mean(world, at)), _PAIR),
        ]
    )
    alt = "A cobweb of naive retraining that ends at the stable point, beside the optimal point."
    return Chart("Retraining ends at the stable point", alt, figure)


def steady_loss_chart(study: Study) -> Chart:
    world, thetas = study.scenario.world, np.linspace(-0.5, 0.5, 201)
    hover = "prediction %{x:.1f}%, loss %{y:.5f}"
    figure = new_figure("Prediction, published for ever (%)", "Settled loss (Brier score)", HEIGHT)
    losses = _steady_loss(world, thetas, thetas)
    figure.add_trace(line("Settled loss", as_percent(thetas), losses, PURPLE, hover=hover))
    figure.add_traces(_both_points(world, lambda at: _steady_loss(world, at, at), hover))
    alt = "The settled loss of each constant prediction, with the stable and optimal points."
    return Chart("The optimal point has the least loss", alt, figure)


def surface_chart(study: Study) -> Chart:
    world, thetas = study.scenario.world, np.linspace(-0.5, 0.5, 51)
    x, losses = as_percent(thetas), _steady_loss(world, thetas, thetas[:, None])
    figure = new_figure("Prediction that people react to (%)", "Prediction that is scored (%)", 480)
    figure.add_contour(
        x=x,
        y=x,
        z=losses.astype(np.float32),
        name="Loss",
        colorscale=charts.SEQUENTIAL,
        ncontours=30,
        line={"width": 0},
        colorbar={"title": {"text": "Loss"}, "thickness": 12, "outlinewidth": 0},
        hovertemplate="Reacted to %{x:.0f}%, scored %{y:.0f}%: loss %{z:.4f}<extra></extra>",
    )
    honest = as_percent(closed_forms.steady_mean(world, thetas))
    figure.add_traces(
        [
            diagonal("The same prediction"),
            line("What retraining picks", x, honest, BLUE, hover="%{y:.1f}%"),
            *_both_points(world, as_percent, "%{x:.1f}%"),
        ]
    )
    figure.update_layout(xaxis_range=(0, 100), yaxis_range=(0, 100))
    alt = "Contours of the loss over the prediction that is deployed and the one that is scored."
    return Chart("Retraining looks down a column; the optimiser, along the diagonal", alt, figure)
