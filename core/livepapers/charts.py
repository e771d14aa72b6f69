"""What every figure shares: colours, layout, and its title, alt text and numbers."""

import html
import re
from dataclasses import dataclass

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

# An explicit template, since Streamlit's default holds placeholder colours that only it resolves.
_TEMPLATE = go.layout.Template(layout={"colorway": SERIES})


def new_figure(x_title: str, y_title: str, height: int = 360) -> go.Figure:
    """An empty figure in the house layout, with the legend above the plot."""
    return go.Figure(
        layout={
            "template": _TEMPLATE,
            "height": height,
            "margin": {"l": 10, "r": 10, "t": 34, "b": 10},
            "xaxis": {"title": {"text": x_title}, "automargin": True},
            "yaxis": {"title": {"text": y_title}, "automargin": True},
            "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom"},
        }
    )


def translucent(colour: str, opacity: float) -> str:
    """A `#rrggbb` colour for bands and fills."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


@dataclass(frozen=True, eq=False)
class Chart:
    """A figure with its plain-text title and alt text. `table` overrides the downloaded numbers."""

    title: str
    alt: str
    figure: go.Figure
    table: pd.DataFrame | None = None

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
