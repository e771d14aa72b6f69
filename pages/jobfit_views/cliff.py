"""The cliff tab: success against each ability, and the map of both."""

import streamlit as st

from livepapers.jobfit import Scenario, success_map
from livepapers.jobfit.cliffs import cliff
from livepapers.jobfit.figures.cliff import cliff_chart, map_chart
from livepapers.jobfit.maps import factorises
from livepapers.jobfit.wording import describe_transition
from livepapers.jobfit.workers import LEVELS
from livepapers.text import markdown_text
from pages._controls import choice
from pages._display import show_chart
from pages._work import background
from pages.jobfit_views.controls import tab_slider


def show(scenario: Scenario) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        _show_cliff(scenario)
    with right:
        _show_map(scenario)


def _show_cliff(scenario: Scenario) -> None:
    chart = st.container()
    help = "The theorem is stated for decisions, and holds for actions by symmetry."
    options = {"decision": "Decision", "action": "Action"}
    level = choice("Ability to vary", "job_axis", options, "action", help=help, style="segments")
    scenario = tab_slider(scenario, "theta")
    with chart:
        found = background(
            "job_cliff",
            (scenario, level),
            lambda progress: cliff(scenario, LEVELS.index(level), progress),
            label="Tracing the cliff",
        )
        if found:
            show_chart(cliff_chart(found), "job_cliff_chart")
            st.caption(markdown_text(describe_transition(found.transition)))


def _show_map(scenario: Scenario) -> None:
    chart = st.container()
    options = {"alone": "Human alone", "together": "With the AI"}
    help = "The map moves the human's two abilities and holds everything else."
    assisted = choice("Map", "job_map", options, help=help, style="segments") == "together"
    job, tau, p = scenario.job, scenario.tau, scenario.dependence
    performer = scenario.team if assisted else scenario.human
    # The map covers every ability, so moving the human's must not compute it again.
    anyone = scenario.human.with_ability(0, 1).with_ability(1, 1)
    token = (job, tau, p, anyone, assisted and (scenario.ai, scenario.merge, scenario.trust))
    with chart:
        grid = background(
            "job_success_map",
            token,
            lambda progress: success_map(job, performer, tau, p, progress=progress),
            label="Computing the map",
        )
        if grid:
            show_chart(map_chart(grid, scenario.human, assisted), "job_map_chart")
            note = "Along the edge between dark and light, one ability makes up for the other."
            coarse = " With dependent errors or a worst-case rule, the map is computed coarsely."
            st.caption(note + ("" if factorises(job, p) else coarse))
