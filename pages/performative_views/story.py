"""The opening view: both policies over time, with their side effects."""

import streamlit as st

from livepapers.performative import summary, wording
from livepapers.performative.figures.story import effects_chart, paths_chart
from livepapers.performative.study import Study
from livepapers.text import markdown_text
from pages._display import show_chart, show_notice


def show(study: Study) -> None:
    story = study.story
    # A story's premise describes a pull of one sign, so it goes when the slider crosses zero.
    fits = story.scenario is None or story.scenario.alpha * study.scenario.alpha > 0
    st.caption(markdown_text(f"{story.premise * fits} {study.origin} {wording.MODEL_NOTE}"))
    left, right = st.columns([3, 2], gap="medium")
    with left:
        show_chart(paths_chart(study), "perf_paths")
    with right:
        show_chart(effects_chart(study), "perf_effects")
    st.table(summary.policy_table(study), border="horizontal", hide_index=True)
    st.caption(
        f"The optimiser (performative risk minimisation, PRM) knows its own pull and minimises its "
        f"discounted loss. The naive {story.forecaster} repeats the last rate. Bias and shift are "
        f"distances {wording.span(study)}; the loss is a discount-weighted mean."
    )
    for caveat in wording.caveats(study):
        show_notice(caveat)
