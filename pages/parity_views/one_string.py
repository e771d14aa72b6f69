"""The One string tab: attention × token score, at any step of training."""

import streamlit as st

from livepapers.parity.figures.one_string import breakdown, history
from livepapers.parity.wording import string_story
from livepapers.text import markdown_text
from pages._controls import text
from pages._display import show_chart
from pages.parity_views.scenario import Scenario, current_run, step_slider


def example(length: int) -> str:
    """A string that fits the model, for an empty text box."""
    return ("abbaba" * length)[:length]


def show(scenario: Scenario) -> None:
    if (run := current_run(scenario)) is None:
        return
    typing, timing = st.columns(2, gap="large")
    fallback = example(min(8, run.settings.longest))
    with typing:
        string = text(
            "Your string",
            "par_string",
            placeholder=f"Type a's and b's, such as {fallback}",
            help="Letters a and b, or 0 and 1, up to the longest string that the model trained on.",
        )
    with timing:
        step = step_slider(run)
    model = run.model(step)
    tokens = model.accept(string.strip() or fallback)
    st.markdown(markdown_text(string_story(run, tokens, step)))
    show_chart(breakdown(model, tokens), "par_breakdown")
    show_chart(history(run, tokens, step), "par_history")
