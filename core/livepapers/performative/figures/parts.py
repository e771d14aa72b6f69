"""Units, traces and axes that this lab's figures share."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from livepapers.charts import GREY, Spec, new_figure
from livepapers.performative.maps import grid
from livepapers.performative.model import Array
from livepapers.performative.wording import PARAMETER_NAMES, RATES

PRM, NAIVE = "Optimiser", "Naive"
INK = "#1c2430"  # for marks on a heatmap, whose cells are light in either theme


def as_percent(centred: Any) -> Array:
    return np.round(100 * np.asarray(centred, dtype=np.float64) + 50, 6)


def as_points(gap: Any) -> Array:
    return np.round(100 * np.asarray(gap, dtype=np.float64), 6) + 0.0


def shown(name: str, value: Any) -> Any:
    """A parameter in the units of its control."""
    return as_percent(value) if name in RATES else value


def line(
    name: str,
    x: Any,
    y: Any,
    colour: str,
    *,
    dash: str = "solid",
    width: float = 2.5,
    hover: str = "%{y:.2f}%",
    **more: Any,
) -> Spec:
    """A line, with markers if it has so few points that it might not show."""
    return {
        "type": "scatter",
        "name": name,
        "x": x,
        "y": y,
        "mode": "lines" if len(y) > 3 else "lines+markers",
        "line": {"color": colour, "dash": dash, "width": width},
        "marker": {
            "size": 4 + 2 * width,
            "symbol": "circle" if dash == "solid" else "diamond-open",
        },
        "hovertemplate": f"{name}: {hover}<extra></extra>",
        **more,
    }


def mark(
    name: str, x: Any, y: Any, colour: str, hover: str, symbol: str = "circle", **more: Any
) -> Spec:
    return {
        "type": "scatter",
        "name": name,
        "x": np.atleast_1d(x),
        "y": np.atleast_1d(y),
        "mode": "markers",
        "marker": {
            "color": colour,
            "size": 13,
            "symbol": symbol,
            "line": {"color": "white", "width": 1.5},
        },
        "cliponaxis": False,
        "hovertemplate": f"{name}: {hover}<extra></extra>",
        **more,
    }


def band(name: str, x: Any, low: Array, high: Array, fill: str) -> Spec:
    return {
        "type": "scatter",
        "name": name,
        "x": np.concatenate([x, x[::-1]]),
        "y": np.concatenate([low, high[::-1]]),
        "mode": "none",
        "fill": "toself",
        "fillcolor": fill,
        "hoverinfo": "skip",
    }


def swatch(name: str, colour: str) -> Spec:
    """A legend entry for a region of a heatmap."""
    marker = {"color": colour, "size": 12, "symbol": "square"}
    return {
        "type": "scatter",
        "name": name,
        "x": [None],
        "y": [None],
        "mode": "markers",
        "marker": marker,
    }


def diagonal(name: str) -> Spec:
    return line(name, [0, 100], [0, 100], GREY, dash="dot", width=1.5, mode="lines")


def parameter_plane(x: str, y: str, height: int) -> go.Figure:
    """Empty axes that fit a map's cells exactly."""
    titles = (PARAMETER_NAMES[name] + ", %" * (name in RATES) for name in (x, y))
    figure = new_figure(next(titles), next(titles), height)
    for axis, name in ((figure.layout.xaxis, x), (figure.layout.yaxis, y)):
        cells = shown(name, grid(name))
        half = (cells[1] - cells[0]) / 2
        extent = (cells[0] - half, cells[-1] + half)
        axis.update(range=extent, fixedrange=True, showgrid=False, zeroline=False)
    figure.layout.legend.update(itemclick=False, itemdoubleclick=False)
    figure.layout.margin.t = 56  # a long legend passes under the chart's buttons
    return figure


def this_world(x: float, y: float) -> Spec:
    trace = mark("This world", x, y, INK, "", hoverinfo="skip", hovertemplate=None)
    trace["marker"]["line"]["width"] = 2.5
    return trace
