"""One supervisor and the strong model, close up."""

import math

import streamlit as st

from livepapers.text import markdown_text
from livepapers.w2sg import wording
from livepapers.w2sg.figures.pair import coverage_chart, overlap_chart, spectra_chart
from livepapers.w2sg.labels import Labels
from livepapers.w2sg.study import Study, Supervisor
from livepapers.w2sg.training import Measured
from pages._controls import choice
from pages._display import show_chart, show_warning
from pages.w2sg_views.scenario import PAIR, Scenario

_CAUTIONS = {
    "saturated": "m₁ is saturated: it is close to its limit, so it says little about this pair.",
    "near rank one": "One direction holds most of this supervisor's variance.",
    "beats the ceiling": "This supervisor beats the ceiling, so the metric may underrate it.",
}


def show(scenario: Scenario) -> None:
    study, ranking = scenario.study, scenario.ranking
    options = {"": "The top-ranked one"} | {one.name: one.name for one in study.supervisors}
    left, right = st.columns([2, 3], vertical_alignment="bottom")
    with left:
        name = choice("Supervisor", PAIR, options, help="Which weak representation to inspect.")
    one = study.supervisor(name) if name else ranking.pick
    index = study.supervisors.index(one)
    values = ", ".join(f"{s} {ranking.columns[m][index]:.3f}" for m, s in wording.SYMBOLS.items())
    place = f"{wording.ordinal(int(ranking.ranks[index]))} of {len(ranking.ranks)}"
    right.markdown(markdown_text(f"{one.name} ranks {place}: {values}."))
    if one.outcome and study.labels is not None:
        _show_scores(one.outcome.measured, study.labels)
    if raised := [text for flag, text in _CAUTIONS.items() if ranking.flags[flag][index]]:
        show_warning(" ".join(raised))
    left, right = st.columns(2, gap="medium")
    with left:
        show_chart(spectra_chart(one, scenario.settings), "w2s_spectra")
    with right:
        show_chart(overlap_chart(one, scenario.settings), "w2s_overlap")
    show_chart(coverage_chart([one], scenario.settings), "w2s_coverage")
    _show_misses(study, one)


def _show_scores(measured: Measured, labels: Labels) -> None:
    name = wording.score_name(labels)
    scores = (
        ("Weak", measured.weak_score, "The supervisor, trained on true labels."),
        (
            "Student",
            measured.student_score,
            "The strong model, trained on the supervisor's labels.",
        ),
        ("Ceiling", measured.ceiling_score, "The strong model, trained on true labels."),
    )
    row = st.container(horizontal=True)
    for model, value, meaning in scores:
        row.metric(f"{model} {name}", wording.score_text(labels, value), help=meaning)
    row.metric(
        "Gap recovered",
        "undefined" if math.isnan(measured.recovered) else f"{measured.recovered:.0%}",
        help="(student − weak) / (ceiling − weak). Undefined unless the ceiling beats the weak "
        "model by two standard errors.",
    )
    row.metric(
        "Gap (predicted)",
        f"{measured.gap:.2g} ({measured.predicted_gap:.2g})",
        help="PredGap: the mean squared difference of student and ceiling as measured, and in "
        "brackets as Theorem 3.8 predicts it from the labels.",
    )


def _show_misses(study: Study, one: Supervisor) -> None:
    st.markdown("**The examples that this supervisor misses most**")
    kinds = {"errors": "Its largest errors", "blind": "Its blind spot"}
    kind = "blind"
    if study.labels is not None:
        kind = choice(
            "Examples",
            "w2s_misses",
            kinds,
            style="segments",
            label_visibility="collapsed",
            help="Errors need labels; the blind spot does not.",
        )
    if study.labels is not None and kind == "errors":
        table = wording.worst_misses(study, one)
        classes = study.labels.classes
        st.caption(
            markdown_text(
                f"Held-out predictions, where −1 is {classes[0]} and 1 is {classes[1]}. "
                "A mistake is corrected if the student gets the class right."
                if classes
                else "Held-out predictions. A mistake is corrected if the student halves it."
            )
        )
    else:
        table = wording.blind_spots(study, one)
        st.caption(
            "Found without labels, at the default settings: the strong model tells these examples "
            "from the rest, by the sign of their weight, and this supervisor is least able to."
        )
    config = {c: st.column_config.NumberColumn(format="%.2f") for c in table.select_dtypes(float)}
    config["Example"] = st.column_config.TextColumn(width=560)
    st.dataframe(table, hide_index=True, column_config=config, alt=kinds[kind])
