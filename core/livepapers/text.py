"""Users' text stays text: in Markdown, in chart labels and in exported tables."""

import html
import re
import string

import pandas as pd

_PUNCTUATION = re.compile(f"([{re.escape(string.punctuation)}])")
# Escapes do not stop Streamlit from turning "->" into an arrow, ":x:" into an emoji or an address
# into a link. A word joiner, which is invisible, does.
_AUTOMATIC = re.compile(r"(?<=-)(?=[->])|(?<=<)(?=[-=])|(?<=[>~])(?==)|(?<=[:@])(?=\S)|(?<=www)")
_FORMULA_START = r"^(\s*[=+\-@]|[\t\r])"


def markdown_text(text: object) -> str:
    """`text` as Markdown that renders to exactly that text, on one line."""
    joined = _AUTOMATIC.sub("\u2060", " ".join(str(text).split()))
    return _PUNCTUATION.sub(r"\\\1", joined)


def chart_text(text: object) -> str:
    """`text` for a Plotly label or hover, which would otherwise read tags, TeX and templates."""
    return html.escape(str(text), quote=False).replace("$", "&#36;").replace("%{", "%&#123;")


def csv_bytes(table: pd.DataFrame) -> bytes:
    """CSV that Excel opens as UTF-8, with a quote before text that it would run as a formula."""

    def defuse(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and re.match(_FORMULA_START, cell) else cell

    safe = table.rename(columns=defuse)
    for position, dtype in enumerate(safe.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            safe.isetitem(position, safe.iloc[:, position].astype(object).map(defuse))
    return str(safe.to_csv(index=False, lineterminator="\n")).encode("utf-8-sig")
