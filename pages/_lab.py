"""The frame that every lab shares: controls, question, answer, tabs, tour and ways to share."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar
from urllib.parse import urlencode

import streamlit as st

from livepapers import InputError, catalogue
from livepapers.reports import Report, report_html
from livepapers.text import markdown_text
from pages._controls import reset, tabs
from pages._display import download, input_errors, show_error, show_notice, show_source
from pages._tour import Step, Tour

S = TypeVar("S")


def run_lab(
    package: str,
    *,
    controls: Callable[[], S],
    answer: Callable[[S], str],
    views: Mapping[str, Callable[[S], None]],
    tour: Sequence[Step[S]],
    report: Callable[[S], Report],
    notebook: Callable[[S], str],
    unlinked: Callable[[S], str | None] = lambda scenario: None,
    view_aliases: Mapping[str, str] | None = None,
) -> None:
    """Draw a lab.

    `controls` draws the sidebar and returns the scenario that every other function is given.
    `answer` is one plain-text sentence. `views` maps tab labels to bodies, of which only the open
    one runs; the last is "Method", and gets the citation. `report` runs on a download thread, so
    it cannot read session state. `notebook` is Python that reproduces the result. `unlinked` says
    what a link cannot carry in this scenario, and what to send instead.
    """
    lab = catalogue.lab(package)
    guide = Tour(lab, tour)
    guide.follow_link()
    with st.sidebar:
        try:
            scenario: S | InputError = controls()
        except InputError as error:
            scenario = error
        st.button(
            "Reset controls",
            key=f"{lab.prefix}_reset",
            icon=":material/restart_alt:",
            type="tertiary",
            on_click=reset,
            args=(lab.prefix,),
        )
    if isinstance(scenario, InputError):
        st.title(lab.question, anchor=False)
        show_error(scenario)
        return
    if guide.number:
        guide.show(scenario)
        return

    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(lab.question, anchor=False, width="stretch")
        icon = ":material/play_circle:"
        st.button("Tour", key=f"{lab.prefix}_tour_start", icon=icon, on_click=guide.go, args=(1,))
        share = st.popover(
            "Share", icon=":material/share:", key=f"{lab.prefix}_share", on_change="rerun"
        )
    with st.container(key="answer"), input_errors():
        st.markdown(markdown_text(answer(scenario)))

    label, tab = tabs(f"{lab.prefix}_view", list(views), view_aliases)
    with tab, input_errors():
        views[label](scenario)
        if label == "Method":
            show_source(lab)
    if share.open:  # last, so that the link holds the open tab's controls too
        with share, input_errors():
            code, current = notebook(scenario), scenario
            _show_share(
                lab, unlinked(scenario), code, lambda: report_html(lab, report(current), code)
            )


def _show_share(
    lab: catalogue.Lab, unlinked: str | None, code: str, make_report: Callable[[], str]
) -> None:
    download(
        "Download the report",
        make_report,
        f"{lab.address}-report.html",
        f"{lab.prefix}_report",
        mime="text/html",
        type="primary",
        help="One HTML file with the answer, figures, assumptions and claims. It opens offline.",
    )
    parameters = [
        (key, value)
        for key in st.query_params
        if key.startswith(f"{lab.prefix}_")
        for value in st.query_params.get_all(key)
    ]
    st.markdown("**Link to this scenario**")
    address = st.context.url or f"/{lab.address}"
    st.code(f"{address}?{urlencode(parameters)}".rstrip("?"), language=None, wrap_lines=True)
    if unlinked:
        show_notice(unlinked)
    st.markdown("**The same result in Python**")
    st.code(code, language="python", wrap_lines=True)
