"""The cliff along one ability, and the map of both."""

import numpy as np
import pandas as pd

from livepapers.charts import GREY, PURPLE, SEQUENTIAL, Chart, new_figure, translucent
from livepapers.jobfit.cliffs import Cliff
from livepapers.jobfit.figures.parts import ALONE, HUMAN, TEAM, TOGETHER, marker
from livepapers.jobfit.maps import AbilityMap
from livepapers.jobfit.wording import describe_transition
from livepapers.jobfit.workers import Worker


def cliff_chart(cliff: Cliff, *, plain: bool = False) -> Chart:
    """A `plain` chart shows the human alone over the whole scale, without the theory."""
    found, x = cliff.transition, cliff.abilities
    name = f"Human {found.level} ability"
    figure = new_figure(name, "Success probability", 440)
    if found.width is not None:
        figure.add_scatter(
            x=[found.foot, found.foot, found.top, found.top],
            y=[0, 1, 1, 0],
            name=f"Width {found.width:.3g}",
            mode="none",
            fill="toself",
            fillcolor=translucent(HUMAN, 0.16),
        )
    curves = [(ALONE, cliff.alone, HUMAN), (TOGETHER, cliff.together, TEAM)][: 1 if plain else 2]
    for series, y, colour in curves:
        line, hover = {"color": colour, "width": 2.5}, "%{x:.3f}: %{y:.1%}"
        figure.add_scatter(x=x, y=y, name=series, mode="lines", line=line, hovertemplate=hover)
    if found.critical is not None and not plain:
        figure.add_scatter(
            x=[found.critical] * 2,
            y=[0, 1.06],
            name=f"Critical {found.critical:.3f}",
            mode="lines",
            line={"color": GREY, "dash": "dash", "width": 1.5},
        )
        if found.gamma is not None:
            figure.add_scatter(
                x=[found.critical - found.gamma, found.critical + found.gamma],
                y=[1.06, 1.06],
                name=f"Bound {2 * found.gamma:.3g}",
                mode="lines",
                line={"color": PURPLE, "width": 5},
                hovertemplate="%{x:.3f}",
            )
    now = float(np.interp(cliff.current, x, cliff.alone))
    figure.add_trace(marker(cliff.current, now, "Now", HUMAN))
    figure.update_layout(
        xaxis={"range": [x[0], x[-1]] if plain else _close_up(cliff), "zeroline": False},
        yaxis={"tickformat": ".0%", "range": [-0.03, 1.1]},
        legend_traceorder="normal",
    )
    table = pd.DataFrame({name: x, ALONE: cliff.alone, TOGETHER: cliff.together})
    return Chart(
        f"Success against {found.level} ability", describe_transition(found), figure, table
    )


def _close_up(cliff: Cliff) -> list[float]:
    """The range that shows the cliff, its bound and the worker."""
    found, low, high = cliff.transition, cliff.abilities[0], cliff.abilities[-1]
    marks = [mark for mark in (found.foot, found.critical, found.top) if mark is not None]
    if len(marks) > 1:
        room = max(2 * (max(marks) - min(marks)), 1.3 * min(found.gamma or 0, 0.25), 0.01)
        marks.append(cliff.current)
        low, high = max(low, min(marks) - room), min(high, max(marks) + room)
    return [float(low), float(high)]


def map_table(grid: AbilityMap, value: str) -> pd.DataFrame:
    decision, action = (axis.ravel() for axis in np.meshgrid(grid.decision, grid.action))
    return pd.DataFrame(
        {"Decision ability": decision, "Action ability": action, value: grid.values.ravel()}
    )


def map_chart(grid: AbilityMap, human: Worker, assisted: bool) -> Chart:
    figure = new_figure("Human decision ability", "Human action ability", 440)
    figure.add_heatmap(
        x=grid.decision,
        y=grid.action,
        z=grid.values.astype(np.float32),
        zmin=0,
        zmax=1,
        colorscale=SEQUENTIAL,
        colorbar={"title": {"text": "Success"}, "tickformat": ".0%", "thickness": 14},
        hovertemplate="Decision %{x:.2f}, action %{y:.2f}<br>Success %{z:.1%}<extra></extra>",
    )
    figure.add_trace(marker(human.decision.ability, human.action.ability, "This human", HUMAN))
    figure.update_layout(
        showlegend=True,
        xaxis_range=[grid.decision[0], grid.decision[-1]],
        yaxis_range=[grid.action[0], grid.action[-1]],
    )
    size = len(grid.decision)
    title = f"Success {'with the AI' if assisted else 'alone'}, for {size} × {size} humans"
    high = np.mean(grid.values > 0.5)
    alt = f"A map of success by decision and action ability; {high:.0%} of it is above one half."
    return Chart(title, alt, figure, map_table(grid, "Success"))
