"""The Plan tab: what reaches a target, what to train, and how much the assumptions matter."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from livepapers.jobfit import Scenario, assess, plan
from livepapers.jobfit.figures.planning import sensitivity_chart, training_chart
from livepapers.jobfit.planning import Plan
from livepapers.jobfit.wording import describe_need, lever, percent
from livepapers.text import markdown_text
from pages._controls import choice
from pages._display import download_table, show_chart
from pages._work import background
from pages.jobfit_views.controls import tab_slider


def show(scenario: Scenario) -> None:
    side, main = st.columns([1, 2], gap="medium")
    with side:
        scenario = tab_slider(scenario, "target")
        st.caption(
            "Each row changes one ability and holds the rest. Needed is how far it must rise to "
            "reach the target, or may fall before missing it."
        )
    with main:
        found = background(
            "job_plan",
            scenario,
            lambda progress: plan(scenario, progress=progress),
            label="Planning",
        )
    if found is None:
        return
    _show_needs(found, side, main)
    left, right = st.columns(2, gap="medium")
    with left:
        chart = st.container()
        options = {"alone": "Working alone", "together": "Working with the AI"}
        help = "Training pays less on a subskill that the AI does anyway."
        ranking = choice("Rank for", "job_ranking", options, help=help, style="segments")
        with chart:
            show_chart(training_chart(found.training, ranking == "together"), "job_training")
    with right:
        show_chart(sensitivity_chart(found.sensitivity, assess(scenario)), "job_sensitivity")
        low, high = (
            found.sensitivity["Together, low"].min(),
            found.sensitivity["Together, high"].max(),
        )
        note = f"Changing one at a time, the pair succeeds {percent(low)} to {percent(high)}."
        if "15-1251.00" in scenario.role.code or scenario.role.source.startswith("Case study"):
            note += (
                " Quoted beside it: Eloundou and colleagues put programmers' exposure to language "
                "models at 0.68 (rated by people) and 0.95 (by GPT-4), a different quantity."
            )
        st.caption(markdown_text(note))


def _show_needs(found: Plan, side: DeltaGenerator, main: DeltaGenerator) -> None:
    rows = [(lever(need), need.current, need.needed, describe_need(need)) for need in found.needs]
    table = pd.DataFrame(rows, columns=["Change", "Now", "Needed", "To reach the target"])
    ability = st.column_config.NumberColumn(format="%.3f", width="small")
    main.dataframe(
        table.astype({"Needed": float}),
        hide_index=True,
        column_config={"Now": ability, "Needed": ability},
        placeholder="–",
        alt="The ability that each change needs to reach the target",
    )
    with side:
        download_table("CSV", lambda: table, "abilities-needed", "job_needs_csv", type="tertiary")
