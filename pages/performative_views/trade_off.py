"""How much impact can be removed for how little accuracy."""

import streamlit as st

from livepapers.performative import trade_off, wording
from livepapers.performative.figures.story import restrained_chart, trade_off_chart
from livepapers.performative.impact import Measure, penalised
from livepapers.performative.study import Study
from pages._controls import choice, slider
from pages._display import show_chart
from pages._work import background

_MEASURES: dict[Measure, str] = {"shift": "Shift", "bias": "Bias"}


def show(study: Study) -> None:
    with st.container(horizontal=True, gap="large"):
        measure = choice(
            "Penalise",
            "perf_penalise",
            _MEASURES,
            style="segments",
            help="The optimiser also pays for this side effect, squared, in every period.",
        )
        wanted = slider(
            "Remove at least",
            "perf_remove",
            0,
            99,
            80,
            1,
            format="%d%%",
            width=320,
            help="Picks the lightest penalty of the sweep that removes this share.",
        )
    scenario = study.scenario
    curve = background(
        "perf_sweep",
        (scenario, measure),
        lambda report: trade_off(scenario, measure, report),
        label="The sweep",
    )
    if curve is None:
        return
    chosen = curve.cheapest(wanted / 100)
    weight = float(curve.weights[chosen])
    st.markdown(wording.bargain(curve, chosen))
    left, right = st.columns(2, gap="medium")
    with left:
        show_chart(trade_off_chart(curve, chosen), "perf_frontier")
    with right:
        show_chart(restrained_chart(study, penalised(scenario, measure, weight)), "perf_restrained")
    st.caption(
        f"The chosen weight is {'μ' if measure == 'shift' else 'ν'} = {weight:.4g}. Each point is "
        "an exact optimum. Loss and impact are discount-weighted over the whole path, so they "
        "differ from long-run values. Points are not joined, since a sweep can skip parts of the "
        "frontier. The penalties are our addition."
    )
