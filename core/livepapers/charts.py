"""What every figure shares: colours, layout, and its title, alt text and numbers."""

import html
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

# Mid-tones that read on both themes and differ in lightness or hue under colour blindness.
BLUE = "#3d85d1"  # the starting point: the human, the weak model, the naive policy, raw neurons
ORANGE = "#e8871e"  # what the paper studies: the AI, the metric, PRM, an SAE latent
GREEN = "#1aa37a"  # the two combined, or the best attainable
PURPLE = "#b36bc4"  # a further series to compare with
RED = "#d5524a"  # failure or loss
GREY = "#8a909b"  # guides, thresholds, controls and trivial baselines
SERIES = (BLUE, ORANGE, GREEN, PURPLE, RED, "#56b9dd", "#b5a024", GREY)
SEQUENTIAL = "Viridis"
DIVERGING = ((0.0, "#2565b0"), (0.5, "#eceef1"), (1.0, "#d9700a"))

Spec = dict[str, Any]
"""A trace or a layout in Plotly's JSON form, without its underscore shorthands."""


def house_layout(x_title: str, y_title: str, height: int = 360) -> Spec:
    """The legend sits above the plot, and the margins grow to fit the labels."""
    return {
        # Explicit, since Streamlit's default holds placeholder colours that only it resolves.
        "template": {"layout": {"colorway": SERIES}},
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 34, "b": 10},
        "xaxis": {"title": {"text": x_title}, "automargin": True},
        "yaxis": {"title": {"text": y_title}, "automargin": True},
        "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom"},
    }


def new_figure(x_title: str, y_title: str, height: int = 360) -> go.Figure:
    """An empty figure in the house layout."""
    return go.Figure(layout=house_layout(x_title, y_title, height))


def quick_figure(traces: Iterable[Spec], *layouts: Spec) -> go.Figure:
    """A figure for behind a slider. It skips Plotly's slow checks, which the tests make instead."""
    return go.Figure(list(traces), reduce(merged, layouts), _validate=False)


def merged(base: Spec, more: Spec) -> Spec:
    """`more` laid over `base`, at every depth."""
    nested = (key for key in more if isinstance(more[key], dict) and key in base)
    return base | more | {key: merged(base[key], more[key]) for key in nested}


def fixed_margins(left: int, top: int = 34, bottom: int = 50, *, long_legend: bool = False) -> Spec:
    """Fitting margins to the labels makes Plotly draw twice, which a slider should not wait for."""
    margin = {"l": left, "t": top, "b": bottom, "autoexpand": long_legend}  # room for it to wrap
    return {"margin": margin, "xaxis": {"automargin": False}, "yaxis": {"automargin": False}}


def translucent(colour: str, opacity: float) -> str:
    """A `#rrggbb` colour for bands and fills."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


@dataclass(frozen=True, eq=False)
class Chart:
    """A figure with its plain-text title and alt text.

    `table` overrides the downloaded numbers. On a screen under `min_width` pixels wide, the figure
    scrolls sideways instead of crowding its labels.
    """

    title: str
    alt: str
    figure: go.Figure
    table: pd.DataFrame | None = None
    min_width: int = 0

    @property
    def file_stem(self) -> str:
        return "-".join(re.findall(r"[a-z0-9]+", self.title.lower())[:8]) or "figure"

    def numbers(self) -> pd.DataFrame:
        """What the figure plots, one row a point or cell."""
        if self.table is not None:
            return self.table
        layout = self.figure.layout
        x_name, y_name = layout.xaxis.title.text or "x", layout.yaxis.title.text or "y"
        y_name += " (y)" if y_name == x_name else ""
        parts = []
        for trace in self.figure.data:
            x, y, z = (getattr(trace, axis, None) for axis in "xyz")
            if z is not None:
                cells = np.asarray(z)
                across = np.arange(cells.shape[1]) if x is None else x
                down = np.arange(cells.shape[0]) if y is None else y
                x, y = np.tile(across, len(down)), np.repeat(down, len(across))
                part = pd.DataFrame({x_name: x, y_name: y, "value": cells.ravel()})
            elif x is not None or y is not None:
                part = pd.DataFrame({x_name: x, y_name: y})
            else:
                continue
            part.insert(0, "series", html.unescape(trace.name or ""))
            parts.append(part)
        return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
