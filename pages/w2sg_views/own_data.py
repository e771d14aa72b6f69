"""Your data: a ranking from uploaded embeddings, or from texts and model names."""

import streamlit as st

from livepapers.w2sg import rank
from livepapers.w2sg.figures.pool import ranking_chart
from pages._controls import assign, choice
from pages._display import download_table, show_chart, show_notice
from pages._work import background, finished
from pages.w2sg_views import own_embeddings, own_texts
from pages.w2sg_views.ranking import show_warnings
from pages.w2sg_views.scenario import OWN, TASK, VIEW, OwnStudy, Scenario

_JOB, _ASKED, _ADOPTED = "w2s_own", "_w2s_asked", "_w2s_adopted"


def adopt() -> OwnStudy | None:
    """The visitor's latest study. A new one becomes the task, so call this before the controls."""
    fresh = finished(_JOB, st.session_state.get(_ASKED))
    if fresh is not None and fresh is not st.session_state.get(_ADOPTED):
        assign({_ADOPTED: fresh, TASK: OWN})
    own: OwnStudy | None = st.session_state.get(_ADOPTED)
    return own


def show(scenario: Scenario) -> None:
    source = choice(
        "What do you have?",
        "w2s_source",
        {"embeddings": "Embeddings", "texts": "Texts"},
        style="segments",
        help="Embeddings can come from any model. Texts are embedded here, by models you name.",
    )
    request = (own_embeddings if source == "embeddings" else own_texts).ask(_forget)
    if request is None:
        return
    st.session_state[_ASKED] = request.token
    own = background(_JOB, request.token, request.work, label="The ranking", button=request.button)
    if own is None:
        return
    if own != st.session_state.get(_ADOPTED):
        st.rerun()  # it finished during this run, after the sidebar was drawn
    _show_result(scenario, own)


def _forget(uploaded: object) -> None:
    """Removing the files removes what was computed from them."""
    if uploaded is None:
        assign({_ADOPTED: None, _ASKED: None})
        if st.session_state.get(TASK) == OWN:
            assign({TASK: "products"})


def _show_result(scenario: Scenario, own: OwnStudy) -> None:
    ranking = rank(own.study, scenario.settings, scenario.by)
    if own.study.notices:
        show_notice(" ".join(own.study.notices))
    with st.container(horizontal=True):
        go = ({TASK: OWN, VIEW: "Ranking"},)
        st.button("Open the ranking", key="w2s_open", type="primary", on_click=assign, args=go)
        download_table("Download the ranking", lambda: ranking.table, "ranking", "w2s_own_csv")
        if own.embeddings:
            own_texts.offer(own.embeddings)
    show_chart(ranking_chart(ranking), "w2s_own_ranking")
    if ranking.warnings:
        show_warnings(ranking)
