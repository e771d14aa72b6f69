"""Panels side by side, and the axes that several figures share."""

import math
from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from livepapers.charts import BLUE, GREY, ORANGE, Spec, new_figure
from livepapers.parity.settings import Settings
from livepapers.parity.strings import Floats


def axis(title: str, **more: Any) -> Spec:
    return {"title": {"text": title, "standoff": 14}, "automargin": True, **more}


def step_axis(settings: Settings) -> Spec:
    span = [0, math.log10(max(2, settings.steps)) * 1.02]
    return axis("Training step", type="log", range=span, dtick=1, tickformat=",", hoverformat=",")


def percent_axis(title: str) -> Spec:
    return axis(title, range=[0, 1.04], tickformat=".0%", hoverformat=".1%")


def length_axis(longest: int, title: str = "String length") -> Spec:
    return axis(title, dtick=1 if longest <= 12 else None)


def panels(axes: Sequence[tuple[Spec, Spec]], height: int) -> go.Figure:
    """One panel, or two side by side. `make_subplots` would take longer than training does."""
    figure = new_figure("", "", height)
    domains = [(0, 1)] if len(axes) == 1 else [(0, 0.47), (0.53, 1)]
    for panel, ((across, up), domain) in enumerate(zip(axes, domains, strict=True)):
        names = on(panel)
        suffix = names["xaxis"][1:]
        side = "right" if panel else "left"  # a phone has no room for an axis between the two
        figure.layout[f"xaxis{suffix}"] = across | {"domain": domain, "anchor": names["yaxis"]}
        figure.layout[f"yaxis{suffix}"] = up | {"anchor": names["xaxis"], "side": side}
    return figure


def stacked(across: Spec, ups: Sequence[Spec], height: int) -> go.Figure:
    """Panels from top to bottom over one x axis. Their y axes are y, y2 and so on."""
    figure, share = new_figure("", "", height), 1 / len(ups)
    figure.layout.xaxis = across | {"anchor": on(len(ups) - 1)["yaxis"]}
    for row, up in enumerate(ups):
        top = 1 - row * share
        figure.layout[f"yaxis{row + 1}"] = up | {"domain": [top - 0.84 * share, top]}
    return figure


def on(panel: int) -> dict[str, str]:
    """Arguments that put a trace on a panel, counted from 0."""
    suffix = str(panel + 1) if panel else ""
    return {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"}


def line(name: str, x: Any, y: Any, colour: str, panel: int = 0, **style: Any) -> Spec:
    return {
        "type": "scatter",
        "mode": "lines",
        "name": name,
        "x": x,
        "y": y,
        "line": {"color": colour, "width": 2.5, **style},
        **on(panel),
    }


def mark_phases(
    figure: go.Figure, settings: Settings, panel_count: int = 1, *, low: bool = False
) -> None:
    """A labelled line at t0 on the first panels, which have a step axis. `low` lowers the label."""
    if not 1 <= settings.t0 < settings.steps:
        return
    shapes, notes = [], []
    for panel in range(panel_count):
        place = {"xref": on(panel)["xaxis"], "yref": "paper"}
        ends = {"x0": settings.t0, "x1": settings.t0, "y0": 0, "y1": 1}
        shapes.append({"type": "line", "line": {"color": GREY, "width": 1}, **place, **ends})
        notes.append(
            {
                "text": " phase 2",
                "x": math.log10(settings.t0),
                "y": 0 if low else 1,
                "xanchor": "left",
                "yanchor": "bottom" if low else "top",
                "showarrow": False,
                "font": {"size": 11, "color": GREY},
                **place,
            }
        )
    figure.layout.shapes, figure.layout.annotations = shapes, notes


def sign_colours(values: Floats) -> list[str]:
    return [ORANGE if value > 0 else BLUE for value in values]
