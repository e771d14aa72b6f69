"""The Claims tab."""

import streamlit as st

from livepapers import parity
from pages._display import show_claims
from pages.parity_views.scenario import Scenario, current_run


def show(scenario: Scenario) -> None:
    if (run := current_run(scenario)) is None:
        return
    note = (
        "The theorems give orders of magnitude, under conditions on η, λ and t₀ that we could not "
        "read. Each threshold below is ours, and “not seen” refutes nothing. Compare the presets "
        "As reported and Frozen attention."
    )
    if run.settings.task not in ("even_pairs", "parity_cot"):
        note += " The paper makes these claims for even pairs, not for the task you have chosen."
    st.caption(note)
    show_claims(parity.measure_claims(run))
