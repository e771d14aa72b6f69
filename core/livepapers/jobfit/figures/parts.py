"""What the lab's figures share."""

import textwrap

import plotly.graph_objects as go

from livepapers.charts import BLUE, GREEN, GREY, ORANGE
from livepapers.text import chart_text
from livepapers.wording import shortened

HUMAN, AI, TEAM = BLUE, ORANGE, GREEN
ALONE, TOGETHER = "Human alone", "Together"
SUCCESS_AXIS = {"tickformat": ".0%", "range": [-0.03, 1.03]}


def label(text: str, limit: int = 32) -> str:
    return chart_text(shortened(text, limit))


def wrapped(text: str, width: int, lines: int) -> str:
    return "<br>".join(
        map(chart_text, textwrap.wrap(text, width, max_lines=lines, placeholder="…"))
    )


def label_rows(figure: go.Figure, labels: list[str]) -> None:
    """Rows by position, first on top. A category axis would merge labels that are cut alike."""
    axis = figure.layout.yaxis
    axis.tickvals, axis.ticktext = list(range(len(labels))), labels
    axis.range, axis.tickfont = [len(labels) - 0.4, -0.6], {"size": 11}
    axis.showgrid = axis.zeroline = False
    legend = figure.layout.legend
    legend.xref, legend.x = "container", 0.02  # above the labels, clear of the buttons
    fix_margins(figure, 24 + 6 * min(max(map(len, labels)), 35))


def guide(figure: go.Figure, x: float, text: str, *, y: float = 1.0) -> None:
    """A labelled vertical line. `add_vline` does the same at ten times the cost."""
    line = {"color": GREY, "dash": "dash", "width": 1.5}
    figure.add_shape(type="line", x0=x, x1=x, y0=0, y1=1, yref="paper", line=line)
    figure.add_annotation(
        x=x, y=y, yref="paper", text=text, showarrow=False, xanchor="left", yanchor="top", xshift=3
    )


def fix_margins(figure: go.Figure, left: int) -> None:
    """Fitting margins to the labels makes Plotly draw again, which a slider should not wait for."""
    layout = figure.layout
    layout.margin = {"l": left, "r": 10, "t": 34, "b": 50, "autoexpand": False}
    layout.xaxis.automargin = layout.yaxis.automargin = False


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
