"""Plotly figures that update in place.

`st.plotly_chart` builds a new chart whenever the figure changes, and draws it several times over;
that was most of the delay after a slider move. This component keeps the chart, and calls
`Plotly.react` once. It loads plotly.js's Cartesian bundle, which has the traces we use and, at a
third of the full bundle's size, shows the first chart most of a second sooner.
"""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

import streamlit as st

if TYPE_CHECKING:  # the shell imports this module, and must not wait for pandas
    from livepapers.charts import Chart

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
# The figure's buttons sit in a gap in its title row, where they cannot cover the legend.
_STYLE = """
[role=figure]:not(:fullscreen, .scrolls) .modebar-container { transform: translate(-66px, -33px); }
[class*=st-key-chart_title_] { column-gap: 92px !important; }
[class*=st-key-chart_title_] > :last-child { align-self: end; }
[role=figure].scrolls { overflow: auto hidden; }
[role=figure].scrolls::before { content: "Scroll sideways →"; font-size: 0.8rem; opacity: 0.6; }
.st-key-plot_loader { display: none; }
"""


class Point(TypedDict):
    """A clicked point. `index` counts within the trace, and is [row, column] on a heat map."""

    x: Any
    y: Any
    customdata: Any
    trace: int
    index: Any


def plot(chart: "Chart", key: str, on_click: Callable[[Point], None] | None = None) -> None:
    def clicked() -> None:
        if on_click and (point := st.session_state[key].get("clicked")):
            on_click({"customdata": None, **point})  # type: ignore[typeddict-item]

    height = int(chart.figure.layout.height or 360)
    data = {
        "figure": chart.figure.to_json(validate=False),
        "height": height,
        "minWidth": chart.min_width,
        "alt": chart.alt,
        "fileName": chart.file_stem,
        "clickable": on_click is not None,
    }
    _component("plot")(key=key, data=data, on_clicked_change=clicked)


def preload() -> None:
    """Have the browser load plotly.js while the visitor's first page is still being computed."""
    slot = st.empty()  # on every run, so that the elements after it keep their places
    if "_plotly_loading" not in st.session_state:
        st.session_state["_plotly_loading"] = True
        with slot:
            _component("plot_loader")(key="plot_loader")


def _component(name: str) -> Callable[..., object]:
    # Declared on each run, since the registry belongs to the server and not to this module.
    return st.components.v2.component(name, js=_SCRIPT, css=_STYLE, isolate_styles=False)
