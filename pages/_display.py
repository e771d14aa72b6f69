"""Showing results the same way in every lab: charts, tables, claims and messages."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pandas as pd
import streamlit as st

from livepapers import InputError
from livepapers.catalogue import Lab
from livepapers.charts import Chart
from livepapers.claims import Claim
from livepapers.text import csv_bytes, markdown_text
from pages._plot import Point, plot


class NothingYet(InputError):
    """There is no result to show yet, through no mistake of the visitor's."""


def show_chart(chart: Chart, key: str, on_click: Callable[[Point], None] | None = None) -> None:
    """A titled figure with its downloads. `on_click` runs before the page does."""
    with st.container(gap=None):
        with st.container(
            key=f"chart_title_{key}", horizontal=True, wrap=False, vertical_alignment="center"
        ):
            st.markdown(f"**{markdown_text(chart.title)}**", width="stretch")
            download_table("CSV", chart.numbers, chart.file_stem, f"{key}_csv", type="tertiary")
        plot(chart, key, on_click)


def download(
    label: str, make: Callable[[], bytes | str], file_name: str, key: str, **more: Any
) -> None:
    """A file built on click. `make` runs on another thread: it cannot read session state."""
    st.download_button(
        label, make, file_name, key=key, on_click="ignore", icon=":material/download:", **more
    )


def download_table(
    label: str, make: Callable[[], pd.DataFrame], stem: str, key: str, **more: Any
) -> None:
    download(label, lambda: csv_bytes(make()), f"{stem}.csv", key, mime="text/csv", **more)


def show_claims(claims: Sequence[Claim]) -> None:
    for claim in claims:
        with st.container(border=True, gap="xsmall"):
            with st.container(horizontal=True):
                if claim.holds is None:
                    st.badge(claim.verdict, icon=":material/remove:", color="gray")
                elif claim.holds:
                    st.badge(claim.verdict, icon=":material/check:", color="green")
                else:
                    st.badge(claim.verdict, icon=":material/close:", color="orange")
                if claim.as_reported:
                    origin = "We know this claim from a summary of the paper, not from its text."
                    st.badge("As reported", color="gray", help=origin)
            st.markdown(f"**{markdown_text(claim.statement)}**")
            st.markdown(markdown_text(claim.measured))


def show_source(lab: Lab) -> None:
    st.subheader("Source and credits", anchor=False)
    st.markdown(f"{markdown_text(lab.citation)} [Read the paper]({lab.paper_url})")
    for credit in lab.credits:
        st.caption(markdown_text(credit))


def show_error(message: object) -> None:
    if isinstance(message, NothingYet):
        show_notice(message)
        return
    st.error(markdown_text(message), icon=":material/error:")


def show_warning(message: object) -> None:
    st.warning(markdown_text(message), icon=":material/warning:")


def show_notice(message: object) -> None:
    st.info(markdown_text(message), icon=":material/info:")


@contextmanager
def input_errors() -> Iterator[None]:
    """Show bad input as a message, and carry on after the block."""
    try:
        yield
    except InputError as error:
        show_error(error)
