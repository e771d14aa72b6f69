"""The paper's claims for the current scenario, and every example side by side."""

import streamlit as st

from livepapers.claims import Claim
from livepapers.w2sg import Ranking, Settings, load_example, rank, simulate
from livepapers.w2sg.claims import measure_claims
from livepapers.w2sg.examples import EXAMPLES
from livepapers.w2sg.figures.pool import tasks_chart
from pages._display import show_chart, show_claims
from pages.w2sg_views.scenario import Scenario


def measured(scenario: Scenario) -> list[Claim]:
    return measure_claims(scenario.ranking, simulate(scenario.simulated), simulate(scenario.toy))


def every_example(settings: Settings) -> dict[str, Ranking]:
    return {entry.title: rank(load_example(name), settings) for name, entry in EXAMPLES.items()}


def show(scenario: Scenario) -> None:
    show_claims(measured(scenario))
    show_chart(tasks_chart(every_example(scenario.settings)), "w2s_tasks")
    st.caption(
        "At the current settings. The defaults were chosen on product reviews, and the other three "
        "tasks were run afterwards with nothing changed."
    )
