"""What the lab's figures share."""

import textwrap

import plotly.graph_objects as go

from livepapers.charts import BLUE, GREEN, GREY, ORANGE, Spec, fixed_margins, merged
from livepapers.text import chart_text
from livepapers.wording import shortened

HUMAN, AI, TEAM = BLUE, ORANGE, GREEN
ALONE, TOGETHER = "Human alone", "Together"
FULL_HEIGHT = {"y0": 0, "y1": 1, "yref": "paper"}
SUCCESS_AXIS = {"tickformat": ".0%", "range": [-0.03, 1.03]}


def label(text: str, limit: int = 32) -> str:
    return chart_text(shortened(text, limit))


def wrapped(text: str, width: int, lines: int) -> str:
    return "<br>".join(
        map(chart_text, textwrap.wrap(text, width, max_lines=lines, placeholder="…"))
    )


def row_labels(labels: list[str]) -> Spec:
    """Rows by position, first on top. A category axis would merge labels that are cut alike."""
    axis = {
        "tickvals": list(range(len(labels))),
        "ticktext": labels,
        "range": [len(labels) - 0.4, -0.6],
        "tickfont": {"size": 11},
        "showgrid": False,
        "zeroline": False,
    }
    above_labels = {"xref": "container", "x": 0.02}
    margins = fixed_margins(24 + 6 * min(max(map(len, labels)), 35), top=52)  # two legend lines
    return merged(margins, {"yaxis": axis, "legend": above_labels})


def guide(x: float, text: str, *, y: float = 1.0) -> Spec:
    """A labelled vertical line. `add_vline` does the same at ten times the cost."""
    line = {"color": GREY, "dash": "dash", "width": 1.5}
    corner = {"showarrow": False, "xanchor": "left", "yanchor": "top", "xshift": 3}
    return {
        "shapes": [{"type": "line", "x0": x, "x1": x, "line": line, **FULL_HEIGHT}],
        "annotations": [{"x": x, "y": y, "yref": "paper", "text": text, **corner}],
    }


def marker(x: float, y: float, name: str, colour: str) -> go.Scatter:
    """Where the current scenario is."""
    return go.Scatter(
        x=[x],
        y=[y],
        name=name,
        mode="markers",
        marker={"size": 13, "color": colour, "line": {"color": "white", "width": 2}},
        cliponaxis=False,
        hovertemplate="%{x:.3f}, %{y:.3f}",
    )
