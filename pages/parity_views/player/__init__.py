"""The training curves with a time scrubber that runs wholly in the browser.

Plotly takes tens of milliseconds to redraw, too long for animation. So it draws the curves once,
and a component lays a cursor over them and paints the panels that move on canvases.
"""

from pathlib import Path

import streamlit as st

from livepapers import parity
from livepapers.parity.figures.frames import frames
from livepapers.parity.figures.training import learning_curves
from pages._display import show_chart


def _source(*names: str) -> str:
    return "\n".join(Path(__file__).with_name(name).read_text(encoding="utf-8") for name in names)


_PLAYER = st.components.v2.component(
    "parity_player",
    html=_source("player.html"),
    css=_source("player.css"),
    js=_source("panels.js", "player.js"),
)


def show_player(run: parity.Run, pinned: parity.Run | None = None, height: int = 275) -> None:
    with st.container(key="par_stage", gap="xsmall"):
        show_chart(learning_curves(run, pinned, height), "par_curves")
        _PLAYER(key="par_player", data=frames(run, pinned))
