"""Showing how a table was read, and asking for the columns that were not recognised."""

import hashlib
from collections.abc import Collection, Mapping, Sequence

import streamlit as st

from livepapers.tables import Table
from livepapers.text import markdown_text
from livepapers.wording import count
from pages._display import show_error, show_notice


def show_preview(table: Table) -> None:
    """The format, the size, what the reader skipped or decided, and the first rows."""
    size = f"{count(len(table), 'row')} and {count(len(table.columns), 'column')}"
    st.caption(markdown_text(f"{table.name}: {table.description}, {size}."))
    if table.notices:
        show_notice(" ".join(table.notices))
    st.dataframe(table.preview(), alt="The first rows of the table, as they were read")


def pick_columns(
    table: Table, wanted: Mapping[str, Sequence[str]], key: str, optional: Collection[str] = ()
) -> Table | None:
    """The table with its columns under the names in `wanted`, or None until each has one.

    `wanted` gives the other headers that each name goes by. Names in `optional` may stay absent.
    """
    found: dict[str, str | None] = {}
    for name, aliases in wanted.items():
        column = table.find(name, *aliases)
        found[name] = None if column in found.values() else column
    required = [name for name in wanted if name not in optional]
    unknown = [name for name, column in found.items() if column is None]
    if missing := [name for name in unknown if name in required]:
        st.markdown(markdown_text(f"Choose the column for: {', '.join(map(_words, missing))}."))
        found = _ask(table, found, key, optional)
    elif unknown and set(table.columns) - set(found.values()):
        # A spare column may be the optional one under a name that we do not know.
        with st.expander(markdown_text(f"No column found for: {', '.join(map(_words, unknown))}")):
            found = _ask(table, found, key, optional)
    chosen = {name: column for name, column in found.items() if column is not None}
    if len(set(chosen.values())) < len(chosen):
        show_error("One column is chosen twice. Choose a different column for each.")
        return None
    if any(name not in chosen for name in required):
        return None
    # A column that the user declined must not be picked up by its name after all.
    declined = [table.find(name) for name in wanted if name not in chosen]
    aside = {column: f"{column} (unused)" for column in declined if column is not None}
    return table.renamed(aside | {column: name for name, column in chosen.items()})


def _ask(
    table: Table, found: Mapping[str, str | None], key: str, optional: Collection[str]
) -> dict[str, str | None]:
    # Choices belong to one set of headers, so another file starts afresh.
    layout = hashlib.sha256(repr(table.columns).encode()).hexdigest()[:8]
    chosen = {}
    with st.container(horizontal=True):
        for name, column in found.items():
            widget_key = f"{key}_{name}_{layout}"
            st.session_state.setdefault(widget_key, column)
            chosen[name] = st.selectbox(
                markdown_text(_words(name).capitalize() + " (optional)" * (name in optional)),
                table.columns,
                index=None,
                key=widget_key,
                placeholder="None" if name in optional else "Choose a column",
                help="The column of your file that holds this.",
                persist_state="session",
            )
    return chosen


def _words(name: str) -> str:
    return name.replace("_", " ")
