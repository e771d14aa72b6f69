"""The gain map, the cost of misplaced trust, and compression."""

import numpy as np
import pandas as pd

from livepapers.charts import DIVERGING, Chart, new_figure
from livepapers.jobfit.figures.cliff import map_table
from livepapers.jobfit.figures.parts import (
    AI,
    ALONE,
    HUMAN,
    SUCCESS_AXIS,
    TEAM,
    TOGETHER,
    guide,
    marker,
)
from livepapers.jobfit.maps import AbilityMap
from livepapers.jobfit.merging import Compression, TrustCurve
from livepapers.jobfit.scenario import Scenario, assess
from livepapers.jobfit.wording import percent, points
from livepapers.jobfit.workers import Worker


def gain_chart(grid: AbilityMap, ai: Worker) -> Chart:
    figure = new_figure("AI decision ability", "AI action ability", 420)
    extent = max(100 * float(np.abs(grid.values).max()), 1)
    figure.add_heatmap(
        x=grid.decision,
        y=grid.action,
        z=(100 * grid.values).astype(np.float32),
        zmin=-extent,
        zmax=extent,
        colorscale=DIVERGING,
        colorbar={"title": {"text": "Points"}, "thickness": 14},
        hovertemplate="Decision %{x:.2f}, action %{y:.2f}<br>%{z:+.1f} points<extra></extra>",
    )
    figure.add_trace(marker(ai.decision.ability, ai.action.ability, "This AI", AI))
    figure.data[-1].marker.line.color = "#1c2430"  # the map itself may be orange here
    figure.update_layout(
        showlegend=True,
        xaxis_range=[grid.decision[0], grid.decision[-1]],
        yaxis_range=[grid.action[0], grid.action[-1]],
    )
    alt = (
        f"A map of the pair's gain by the AI's abilities. It peaks at {points(grid.values.max())}."
    )
    return Chart("Gain over the better of the two", alt, figure, map_table(grid, "Gain"))


def trust_chart(curve: TrustCurve, scenario: Scenario) -> Chart:
    figure = new_figure("Trust (believed ÷ true AI ability)", "Success probability", 420)
    alone = assess(scenario).human.success
    figure.add_scatter(
        x=curve.trust[[0, -1]],
        y=[alone, alone],
        name=ALONE,
        mode="lines",
        line={"color": HUMAN, "dash": "dot", "width": 2},
        hovertemplate="%{y:.1%}",
    )
    figure.add_scatter(
        x=curve.trust,
        y=curve.success,
        customdata=curve.delegated,
        name=TOGETHER,
        mode="lines",
        line={"color": TEAM, "width": 2.5, "shape": "hvh"},
        hovertemplate="Trust %{x:.2f}: %{y:.1%}<br>The AI does %{customdata} subskills",
    )
    now = float(np.interp(scenario.trust, curve.trust, curve.success))
    figure.add_trace(marker(scenario.trust, now, "Now", TEAM))
    figure.update_layout(guide(1, "Accurate trust", y=0.1))
    figure.update_layout(yaxis=SUCCESS_AXIS, xaxis_range=[0, curve.trust[-1]])
    low, high = percent(curve.success.min()), percent(curve.success.max())
    alt = f"Success against trust, from {low} to {high}."
    table = pd.DataFrame(
        {
            "Trust": curve.trust,
            "Success": curve.success,
            "Subskills done by the AI": curve.delegated,
        }
    )
    return Chart("The cost of too little or too much trust", alt, figure, table)


def paired_bars(
    title: str, axis: str, groups: list[str], alone: list[float], together: list[float]
) -> Chart:
    """Success alone and with the AI for each group. `groups` are ready for a chart."""
    figure = new_figure(axis, "Success probability", 380)
    positions = list(range(len(groups)))
    for name, values, colour in ((ALONE, alone, HUMAN), (TOGETHER, together, TEAM)):
        figure.add_bar(
            x=positions,
            y=values,
            name=name,
            marker_color=colour,
            text=[percent(value) for value in values] if len(groups) < 7 else None,
            textposition="outside",
            cliponaxis=False,
            hovertemplate="%{x}: %{y:.1%}",
        )
    figure.update_layout(
        xaxis={"tickvals": positions, "ticktext": groups},
        yaxis={"tickformat": ".0%", "range": [0, 1.1]},
        bargap=0.35,
    )
    gains = np.subtract(together, alone)
    alt = f"Gains with the AI run from {points(gains.min())} to {points(gains.max())}."
    names = [group.replace("<br>", ": ") for group in groups]
    return Chart(title, alt, figure, pd.DataFrame({axis: names, ALONE: alone, TOGETHER: together}))


def compression_chart(found: Compression) -> Chart:
    groups = [
        f"{name} ({worker.action.ability:.3g})<br>{points(after - before)}"
        for name, worker, before, after in zip(
            ("Weaker", "Stronger"), found.workers, found.alone, found.assisted, strict=True
        )
    ]
    axis = "Worker (action ability) and gain"
    return paired_bars("Who gains more", axis, groups, list(found.alone), list(found.assisted))
