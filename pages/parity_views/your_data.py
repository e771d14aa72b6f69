"""The Your data tab: a language, whether this model can learn it, and what training gives."""

import pandas as pd
import streamlit as st

from livepapers import parity
from livepapers.parity import wording
from livepapers.parity.figures.training import accuracy
from livepapers.parity.languages import LabelledStrings
from livepapers.parity.learnability import Verdict
from livepapers.text import markdown_text
from pages._controls import assign
from pages._display import download_table, input_errors, show_chart, show_notice, show_warning
from pages._tables import show_preview
from pages._uploads import uploaded
from pages._work import background
from pages.parity_views.language import UPLOAD_KEY, chosen_language, language_controls
from pages.parity_views.scenario import OWN, Scenario, current_run, trained
from pages.parity_views.training import download_weights


def show(scenario: Scenario) -> None:
    choosing, result = st.columns([1, 2.2], gap="large")
    with choosing:
        if scenario.own_language:
            st.caption("Your language is now the task of every tab. Change it in the sidebar.")
        else:
            language_controls()
        rule = st.container()
        if not scenario.own_language:
            st.caption("The line under the title and the other tabs still show the sidebar's task.")
        table = uploaded(UPLOAD_KEY) if st.session_state["par_source"] == "table" else None
        if table is not None:
            show_preview(table)
    with result, input_errors():
        if table is None and st.session_state["par_source"] == "table":
            show_notice("Upload a table with the columns string and label, like the template.")
            return
        settings = scenario.for_task(chosen_language())
        if not isinstance(settings.task, LabelledStrings):
            rule.markdown(markdown_text(f"Say yes if {settings.language.rule}."))
        _show_result(scenario, settings)


def _show_result(scenario: Scenario, settings: parity.Settings) -> None:
    verdict = background(
        "par_verdict",
        (settings.task, settings.max_length, settings.seed),
        lambda progress: parity.check_language(settings, progress),
        label="Checking the language",
    )
    if verdict is None:
        return
    _show_verdict(verdict)
    run = current_run(scenario) if scenario.own_language else trained(settings, "par_own_run")
    if run is None:
        return
    if not scenario.own_language:  # otherwise this is the page's answer already
        st.markdown(markdown_text(wording.answer(run)))
    if caveats := wording.caveats(run):
        show_notice(" ".join(caveats))
    show_chart(accuracy(run), "par_own_accuracy")
    with st.container(horizontal=True):
        if not scenario.own_language:
            st.button(
                "Use it in every tab",
                key="par_use_language",
                type="primary",
                help="Make this language the task, so that the other tabs and the report show it.",
                on_click=assign,
                args=({"par_task": OWN},),
            )
        download_table("Curves", lambda: parity.curves(run), "parity-curves", "par_own_curves")
        download_weights(run, "par_own_weights")


def _show_verdict(verdict: Verdict) -> None:
    if verdict.impossible_at is None:
        st.success(
            f"Checked before training. {wording.verdict_text(verdict)}", icon=":material/check:"
        )
        return
    show_warning(f"Checked before training. {wording.verdict_text(verdict)}")
    with st.expander("The proof"):
        st.markdown(
            "Once the length and the last letter are fixed, this model can only add up one number "
            "for each letter and compare the sum with zero. Weighted as below, the yes-strings and "
            "the no-strings have the same share of b at every position. So their sums have the "
            "same average, and cannot lie on opposite sides of zero. This limits this model, not "
            "transformers with more heads or layers."
        )
        rows = [(string, "yes" if yes else "no", weight) for string, yes, weight in verdict.proof]
        st.dataframe(
            pd.DataFrame(rows, columns=["String", "Right answer", "Weight"]),
            hide_index=True,
            alt="Strings that no weights can all get right",
        )
