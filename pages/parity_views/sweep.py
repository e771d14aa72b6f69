"""The Sweep tab: a map of runs over λ and t0, where a click loads a run."""

from dataclasses import replace

import streamlit as st

from livepapers import parity
from livepapers.parity.figures.sweeps import sweep_maps
from livepapers.parity.figures.training import learning_curves
from livepapers.parity.sweeps import LAMS, T0S, is_quick
from pages._controls import assign
from pages._display import show_chart
from pages._plot import Point
from pages._work import background
from pages.parity_views.scenario import Scenario, current_run

_MAP_KEY = "par_sweep_map"


def show(scenario: Scenario) -> None:
    st.markdown(
        "Each square is a full training run with your other settings. **Click one to load it.** "
        "The red dot is the current run, if it lies on the grid."
    )
    common = replace(scenario.settings, lam=LAMS[0], t0=T0S[0])  # so a click repeats no sweep
    result = background(
        "par_sweep",
        common,
        lambda progress: parity.sweep(common, progress=progress),
        label="The sweep",
        button=None if is_quick(common) else f"Train {len(LAMS) * len(T0S)} runs",
    )
    if result is None:
        return
    maps = sweep_maps(result, scenario.settings)
    show_chart(maps, _MAP_KEY, _load_clicked)
    st.caption(
        "Drift is how far the attention matrix moves during phase 2. The paper's picture is a low "
        "loss with little drift: a square that is dark on both maps. A larger step "
        "size makes more of them."
    )
    if run := current_run(scenario):
        show_chart(learning_curves(run), "par_sweep_run")


def _load_clicked(point: Point) -> None:
    assign({"par_t0": T0S[round(point["x"])], "par_lam": LAMS[round(point["y"])]})
