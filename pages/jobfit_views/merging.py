"""The Merging and compression tab."""

import streamlit as st

from livepapers.jobfit import Scenario, compression, gain_map, trust_curve
from livepapers.jobfit.figures.merging import compression_chart, gain_chart, trust_chart
from livepapers.jobfit.merging import TrustCurve
from livepapers.jobfit.wording import percent, points
from livepapers.text import markdown_text
from pages._display import show_chart
from pages._work import background
from pages.jobfit_views.controls import tab_slider


def show(scenario: Scenario) -> None:
    left, right = st.columns(2, gap="medium")
    token = (scenario.job, scenario.team, scenario.tau, scenario.dependence)
    with left:
        grid = background(
            "job_gain_map",
            token,
            lambda progress: gain_map(scenario, progress=progress),
            label="Computing the gain map",
        )
        if grid:
            show_chart(gain_chart(grid, scenario.ai), "job_gain")
            st.caption(
                "Each cell is another AI beside the same human. The pair gains where their "
                "strengths differ. It can lose where work goes to an AI that is barely abler but "
                "less steady."
            )
    with right:
        curve = background(
            "job_trust_curve",
            token,
            lambda progress: trust_curve(scenario, progress=progress),
            label="Varying trust",
        )
        if curve:
            show_chart(trust_chart(curve, scenario), "job_trust_chart")
            st.caption(markdown_text(_trust_note(curve, scenario)))
    _show_compression(scenario)


def _trust_note(curve: TrustCurve, scenario: Scenario) -> str:
    less, right, more = (curve.success[abs(curve.trust - t).argmin()] for t in (0.7, 1, 1.3))
    note = (
        f"Accurate trust gives {percent(right)}. Underrating the AI by 30% changes that by "
        f"{points(less - right)}, and overrating it by 30% by {points(more - right)}."
    )
    by_level = " This curve shares the work by subskill; sharing by level ignores trust."
    return note + by_level * (scenario.merge == "level")


def _show_compression(scenario: Scenario) -> None:
    left, right = st.columns([3, 2], gap="medium", vertical_alignment="center")
    with right:
        found = compression(tab_slider(scenario, "gap"))
        st.metric(
            "Productivity compression",
            points(found.value),
            help="The gap in success between the two workers alone, less their gap with the AI. "
            "It is negative where the AI widens the gap.",
        )
        st.caption(
            f"The two are {100 * found.gap_alone:.1f} points apart alone and "
            f"{100 * found.gap_assisted:.1f} with the AI. Quoted for direction only, since it "
            "measures output: among 5,172 support agents, an assistant added about 30% for the "
            "least skilled and about nothing for the best (Brynjolfsson, Li and Raymond, 2025, "
            "as reported)."
        )
    with left:
        show_chart(compression_chart(found), "job_compression")
