"""The Claims tab."""

import streamlit as st

from livepapers.jobfit import Scenario
from livepapers.jobfit.claims import claims
from pages._display import show_claims
from pages._work import background
from pages.jobfit_views.controls import tab_slider


def show(scenario: Scenario) -> None:
    results = st.container()
    with st.container(horizontal=True, gap="medium"):
        scenario = tab_slider(tab_slider(scenario, "theta"), "gap")
    with results:
        work = background(
            "job_claims", scenario, lambda progress: claims(scenario, progress), label="Measuring"
        )
        show_claims(work or [])
    st.caption(
        "The presets “On the cliff edge” and “Neither can alone” have little "
        "noise, which is where the theorems give their guarantees."
    )
