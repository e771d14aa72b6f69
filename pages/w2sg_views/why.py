"""The two synthetic settings: theory against measurement, and the fate of each mistake."""

import streamlit as st

from livepapers.text import markdown_text
from livepapers.w2sg import Spiked, simulate
from livepapers.w2sg.figures.simulation import mistakes_chart, theory_chart
from livepapers.w2sg.synthetic import REPEATS, ROWS
from pages._display import show_chart, show_warning
from pages.w2sg_views.scenario import Scenario

ISOTROPIC = 50  # tail directions per training row, from which the theory is seen to hold


def show(scenario: Scenario) -> None:
    setting, found = scenario.simulated, simulate(scenario.simulated)
    if isinstance(setting, Spiked):
        story = (
            f"The label is the sum of 8 factors, and the supervisor has {setting.shared} of them. "
            "What it lacks is just what the strong model can learn, so the student inherits the "
            "loss. One missing factor is enough to hold m₁ near its limit: it is a worst case."
        )
    else:
        story = (
            "The supervisor mixes the label with noise that the strong model cannot express. The "
            "student memorises that noise on its training rows (its error on the weak labels is "
            f"{found.imitation_error:.4f}). In theory the noise stays there, and only the rest of "
            "the supervisor's error reaches new rows."
        )
    st.markdown(markdown_text(story))
    figures = (
        ("Supervisor's error", found.weak_error, "Mean squared error on new rows."),
        ("Student's error", found.student_error, "Likewise, after learning from the supervisor."),
        ("Gap, measured", found.gap, "PredGap: the student's squared distance from the ceiling."),
        ("Gap, theorem", found.predicted_gap, "Theorem 3.8, which trains nothing."),
        ("Worst case m₁", found.m1, "Its square bounds the gap, for any label of variance 1."),
    )
    row = st.container(horizontal=True)
    for label, value, meaning in figures:
        row.metric(label, f"{value:.3f}", help=meaning)
    left, right = st.columns(2, gap="medium")
    with left:
        show_chart(theory_chart(found), "w2s_theory")
    with right:
        show_chart(mistakes_chart(found), "w2s_mistakes")
    if setting.tail_directions < ISOTROPIC * ROWS:
        show_warning(
            f"With under {ISOTROPIC * ROWS:,} tail directions the theorem's assumption fails: "
            "memorised noise leaks into new predictions."
        )
    st.caption(
        f"Means of {REPEATS} runs with {ROWS} rows in each split; bars are two standard errors. "
        "Each point on the right is a test row of the first run. The sliders are in the sidebar."
    )
