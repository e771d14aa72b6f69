"""Choosing a language. These controls sit in the sidebar while it is the task, else in its tab."""

import streamlit as st

from livepapers import InputError, parity
from livepapers.parity.labelled import COLUMNS, MAX_ROWS, labelled_strings, template
from livepapers.parity.languages import BUILT_IN
from livepapers.parity.patterns import MAX_CHARACTERS
from livepapers.parity.settings import Task
from livepapers.tables import FILE_TYPES, read_table
from pages._controls import choice, text
from pages._display import download
from pages._tables import pick_columns
from pages._uploads import upload, upload_digest

UPLOAD_KEY = "par_table"
_PICKED_KEY = "_par_picked_table"
_READ_KEY = "_par_read_table"


def language_controls() -> None:
    source = choice(
        "Language from",
        "par_source",
        {"list": "List", "pattern": "Pattern", "table": "Table"},
        style="segments",
        help="A built-in language, a regular expression, or your own labelled strings.",
    )
    if source == "list":
        choice(
            "Language",
            "par_language",
            {name: language.title for name, language in BUILT_IN.items()},
            "tomita_4",
            help="The seven Tomita grammars are a standard test of rule learning.",
        )
    elif source == "pattern":
        text(
            "Regular expression",
            "par_pattern",
            ".*ab",
            help="It must match the whole string. Use `a` and `b` (or `0` and `1`) with "
            f"`. [ ] ( ) | * + ?` and `{{m,n}}`, in up to {MAX_CHARACTERS} characters.",
        )
    else:
        table = upload(
            "Table of string and label",
            UPLOAD_KEY,
            lambda file: read_table(file.content, file.name, max_rows=MAX_ROWS),
            types=FILE_TYPES,
            help="Strings of a and b, or of 0 and 1. Labels are 1 or 0, +1 or -1, or yes or no.",
        )
        download("Template", template, "strings.csv", "par_template", type="tertiary")
        picked = None if table is None else pick_columns(table, COLUMNS, "par_columns")
        st.session_state[_PICKED_KEY] = picked


def chosen_language() -> Task:
    """What `language_controls` holds. Raises InputError if that is not a language yet."""
    state = st.session_state
    if state["par_source"] == "list":
        return str(state["par_language"])
    if state["par_source"] == "pattern":
        return parity.Regex(state["par_pattern"] or "")
    if (table := state[_PICKED_KEY]) is None:
        missing = "Choose its two columns" if upload_digest(UPLOAD_KEY) else "Upload one"
        raise InputError(f"This needs a table of strings and their labels. {missing} to go on.")
    token = (upload_digest(UPLOAD_KEY), table.columns)
    if state.get(_READ_KEY, [None])[0] != token:
        state[_READ_KEY] = (token, labelled_strings(table))
    language: Task = state[_READ_KEY][1]
    return language
