"""The opening view: both policies over time, with their side effects."""

import streamlit as st

from livepapers.performative import sharing, wording
from livepapers.performative.figures.story import effects_chart, paths_chart
from livepapers.performative.study import Study
from livepapers.text import markdown_text
from pages._display import show_chart, show_notice


def show(study: Study) -> None:
    story = study.story
    # A story's premise describes a pull of one sign, so it goes when the slider crosses zero.
    fits = story.scenario is None or story.scenario.alpha * study.scenario.alpha > 0
    st.caption(markdown_text(f"{story.premise * fits} {study.origin} {wording.MODEL_NOTE}"))
    for caveat in wording.caveats(study):
        show_notice(caveat)
    show_chart(paths_chart(study), "perf_paths")
    st.table(sharing.policy_table(study), border="horizontal", hide_index=True)
    # Folded, since a second figure would add half again to the browser's work on each slider move.
    effects = st.expander("Bias, shift and loss over time", key="perf_effects", bind="query-params")
    if effects.open:
        with effects:
            show_chart(effects_chart(study), "perf_effects_chart")
    st.caption(
        "The optimiser (performative risk minimisation, PRM) knows its own pull and minimises its "
        f"loss, a discount-weighted Brier score. The naive {story.forecaster} repeats the last "
        "rate. Bias is the distance from prediction to outcome, and shift is the distance from "
        f"the outcome to that with no {story.prediction}, both {wording.span(study)}."
    )
