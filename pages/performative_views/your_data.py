"""Fitting the dynamics to the visitor's own log, or to a simulated example."""

from collections.abc import Hashable

import numpy as np
import pandas as pd
import streamlit as st

from livepapers.performative import ForecastLog, Scenario, fit, sharing, wording
from livepapers.performative.figures.evidence import fit_chart
from livepapers.performative.logs import HEADERS, OUTCOME_HEADERS, log_from_table, time_column
from livepapers.performative.simulation import EXAMPLES, Example, simulate_log
from livepapers.performative.study import Evidence, Study
from livepapers.tables import FILE_TYPES, Table, read_table
from livepapers.text import markdown_text
from pages._controls import assign, choice, toggle
from pages._display import download_table, show_chart, show_notice, show_warning
from pages._tables import pick_columns, show_preview
from pages._uploads import upload, upload_digest
from pages._work import background
from pages.performative_views import dither
from pages.performative_views.sidebar import (
    DEPLOYMENT_NAMES,
    EVIDENCE_KEY,
    LOADED_KEY,
    world_controls,
)


def unlinked(study: Study) -> str | None:
    if study.evidence is None:
        return None
    return (
        "A link cannot carry your log. It does carry the fitted world once you have loaded it, "
        "and the report includes the fit."
    )


def show(study: Study) -> None:
    st.session_state[EVIDENCE_KEY] = None  # until this run has a fit to put there
    left, right = st.columns([3, 2], gap="medium")
    with left:
        table = upload(
            "Your log of predictions and outcomes",
            "perf_log",
            lambda file: read_table(file.content, file.name),
            types=FILE_TYPES,
            help="Columns: prediction (a probability or a percentage), then either trials and "
            "successes per period or one 0/1 outcome per row, and optionally date or period.",
        )
    with right:
        example = None if table else _choose_example()
        with st.container(horizontal=True):
            download_table(
                "Counts template", _counts_template, "log-counts", "perf_counts", type="tertiary"
            )
            download_table(
                "Outcomes template",
                _outcomes_template,
                "log-outcomes",
                "perf_rows",
                type="tertiary",
            )
    if example:
        _show_fit(example.log(), example.label, example.label, example)
    elif table and (read := _read(table)):
        _show_fit(read[0], table.name, read[1], None)


def _choose_example() -> Example:
    labels = {key: example.label for key, example in EXAMPLES.items()}
    help = "Simulated from the model, so the truth is known."
    return EXAMPLES[choice("Or try a simulated log", "perf_example", labels, help=help)]


def _counts_template() -> pd.DataFrame:
    return EXAMPLES["random"].log().to_frame()


def _outcomes_template() -> pd.DataFrame:
    counts = simulate_log(EXAMPLES["random"].truth, periods=30, trials=40).to_frame()
    rows = counts.loc[counts.index.repeat(counts["trials"])]
    outcomes = rows.groupby("period").cumcount() < rows["successes"]
    return rows[["period", "prediction"]].assign(outcome=np.asarray(outcomes, dtype=int))


def _read(table: Table) -> tuple[ForecastLog, Hashable] | None:
    """The log and a token for it, or None until its columns are known."""
    preview = st.expander("How the file was read")
    with preview:
        show_preview(table)
    wanted = {**HEADERS, "date": (*HEADERS["date"], time_column(table) or "date")}
    counted = table.find(*HEADERS["successes"]) not in (None, table.find(*OUTCOME_HEADERS))
    if counted and table.find(*HEADERS["trials"]) is None:
        counted = not set(table.text(table.column(*HEADERS["successes"]))) <= {"0", "1"}
    picked = pick_columns(
        table, wanted, "perf_column", ("date",) if counted else ("date", "trials")
    )
    if picked is None:
        return None
    token = (upload_digest("perf_log"), picked.columns)
    log = background("perf_read", token, lambda _: log_from_table(picked), label="Reading the log")
    if log is None:
        return None
    with preview:
        download_table("Download the log as read", log.to_frame, "log", "perf_as_read")
    if notices := log.notices[len(table.notices) :]:
        show_notice(" ".join(notices))
    return log, token


def _show_fit(log: ForecastLog, name: str, source: Hashable, example: Example | None) -> None:
    with st.container(horizontal=True, gap="large", vertical_alignment="bottom"):
        randomised = example.randomised if example else _ask_if_randomised()
        deployment = choice(
            "Deployment in this log",
            "perf_log_deployment",
            DEPLOYMENT_NAMES,
            style="segments",
            help="Slow: a row's outcomes came after people saw its prediction. Rapid: before, so "
            "each prediction is matched with the next row's outcomes.",
        )
        shocks = toggle(
            "Allow for shocks",
            "perf_shocks",
            True,
            help="Lets the rate move for other reasons too. Without this, intervals are too narrow "
            "if it does.",
        )
    fitted = background(
        "perf_fit",
        (source, deployment, shocks),
        lambda report: fit(log, deployment=deployment, shocks=shocks, progress=report),
        label="The fit",
    )
    if fitted is None:
        return
    evidence = Evidence(name, fitted, randomised)
    if example is None:
        st.session_state[EVIDENCE_KEY] = evidence
    st.container(key="perf_finding").markdown(f"**{markdown_text(wording.finding(evidence))}**")
    for warning in fitted.warnings:
        show_warning(warning)
    left, right = st.columns([3, 2], gap="medium")
    table = sharing.fit_table(fitted, example.truth if example else None)
    left.table(table, border="horizontal", hide_index=True)
    with right:
        st.caption(sharing.fit_model(fitted))
        st.button(
            "Load the fitted world",
            key="perf_load",
            type="primary",
            on_click=_load,
            args=(fitted.scenario(), name, randomised),
            help="Sets the sidebar to these estimates, for every other tab.",
        )
    show_chart(fit_chart(fitted), "perf_fit_chart")
    if not randomised:
        dither.show(fitted, source)


def _ask_if_randomised() -> bool:
    # Not in the link, and asked afresh of each file: it is a fact about one log.
    answer = st.segmented_control(
        "Were the predictions randomised?",
        ("No, or not sure", "Yes"),
        default="No, or not sure",
        required=True,
        key=f"perf_randomised_{upload_digest('perf_log')[-8:]}",
        persist_state="session",
        help="Yes only if they came from a random draw, or from a fixed rule on this log's past "
        "plus a random draw. Otherwise a forecaster's foresight looks exactly like pull.",
    )
    return answer == "Yes"


def _load(world: Scenario, name: str, randomised: bool) -> None:
    values = world_controls(world)
    caution = "" if randomised else " It was not randomised, so the pull is only an association."
    st.session_state[LOADED_KEY] = (values, f"Fitted to the log “{name}”.{caution}")
    assign({**values, "perf_story": "own", "perf_view": "Story"})
