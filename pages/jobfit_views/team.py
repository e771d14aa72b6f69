"""The Team tab: the human, the AI and the two together."""

import streamlit as st

from livepapers.jobfit import Scenario, assess, assignments
from livepapers.jobfit.figures.team import assignment_chart, error_chart, graph_chart, link_table
from livepapers.jobfit.presets import ASSISTANT, GENAI_2022
from livepapers.jobfit.probability import SOBOL
from livepapers.jobfit.scenario import outcome
from livepapers.jobfit.wording import DISCLAIMER, points, with_error_bar
from livepapers.jobfit.workers import unattended
from livepapers.text import markdown_text
from pages._display import show_chart


def show(scenario: Scenario) -> None:
    result, role = assess(scenario), scenario.role
    with st.container(horizontal=True):
        st.metric("Human alone", with_error_bar(result.human))
        alone = "The sidebar's AI with nobody beside it. It fails at work beyond its reach."
        st.metric("AI alone", with_error_bar(result.ai), help=alone)
        st.metric("Together", with_error_bar(result.team))
        st.metric("Gain", points(result.gain), help="Together, less the better of the two alone.")
        if scenario.ai == ASSISTANT:
            st.metric(
                "2022 GenAI alone",
                with_error_bar(outcome(scenario, unattended(GENAI_2022))),
                help="For comparison: our preset for a 2022 language model. The assistant decides "
                "like it, but acts with a steady 0.8. Fit a newer model under Your data.",
            )
    left, right = st.columns(2, gap="medium")
    with left:
        show_chart(error_chart(scenario), "job_errors")
    with right:
        show_chart(assignment_chart(scenario), "job_assignments")
    notes = [DISCLAIMER, f"{role.source}."]
    if scenario.limit_reach and role.reach < 1:
        notes.append(f"The AI reaches {role.reach:.0%} of the work; the human keeps the rest.")
    if SOBOL in (result.human.errors.method, result.team.errors.method):
        notes.append("These rules need Sobol sampling; ± is one standard error, in points.")
    st.caption(markdown_text(" ".join(notes)))
    graph = st.expander("The task-skill graph", key="job_show_graph", bind="query-params")
    if graph.open:
        with graph:
            show_chart(graph_chart(role), "job_graph")
    tables = st.expander("The subskills and links as tables", key="job_tables", on_change="rerun")
    if tables.open:
        ability = st.column_config.NumberColumn(format="%.3f")
        formats = dict.fromkeys(("Difficulty", "Human ability", "AI ability", "AI share"), ability)
        tables.dataframe(
            assignments(scenario), hide_index=True, column_config=formats, alt="Who does what"
        )
        tables.dataframe(link_table(role), hide_index=True, alt="Each link and its origin")
