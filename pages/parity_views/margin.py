"""The Margin tab: attention makes the strings separable, and the linear layer finds the gap."""

import streamlit as st

from livepapers import parity
from livepapers.parity.figures.margin import MOST_POINTS, alignment, gap_width, plane
from livepapers.parity.wording import margin_story
from livepapers.text import markdown_text
from pages._display import show_chart
from pages._work import background
from pages.parity_views.scenario import Scenario, current_run, step_slider


def show(scenario: Scenario) -> None:
    if (run := current_run(scenario)) is None:
        return
    timing, telling = st.columns([2, 3], gap="large", vertical_alignment="center")
    with timing:
        step = step_slider(run)
    best = parity.max_margin(run, step)
    telling.markdown(markdown_text(margin_story(run, step, best)))
    scatter, curves = st.columns([3, 2], gap="large")
    with scatter:
        show_chart(plane(run, step, best), "par_plane")
    with curves:
        path = background(
            "par_margin_path",
            run.settings,
            lambda progress: parity.margin_path(run, progress),
            label="Solving for the widest gap",
        )
        if path and (path.gap > 0).any():
            show_chart(alignment(run, path), "par_alignment")
            show_chart(gap_width(run, path), "par_gap")
        elif path:
            st.info(
                "The attention outputs were not separable at any step that we checked, so the "
                "linear layer has no max-margin direction to turn toward.",
                icon=":material/info:",
            )
    points = (
        "Each point is the average of the strings that this run cannot tell apart by symmetry."
        if run.settings.collapsible
        else f"Each point is a training string; at most {MOST_POINTS} are drawn besides the "
        "support vectors."
    )
    st.caption(
        f"{points} Support vectors are the points on the edge of the gap. The model's boundary is "
        "where it crosses this plane, so a point can look wrong here and still be right. The two "
        "axes have different scales."
    )
