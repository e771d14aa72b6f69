"""Reading a table of `string,label`."""

import re
import unicodedata
from dataclasses import replace
from typing import TYPE_CHECKING

from livepapers.errors import InputError, quote
from livepapers.files import Source
from livepapers.parity.languages import BUILT_IN, LabelledStrings
from livepapers.parity.strings import LONGEST, decode, encode, strings_of

if TYPE_CHECKING:
    from livepapers.tables import Table

MAX_ROWS = 50_000
COLUMNS = {
    "string": ("strings", "word", "sequence", "input", "text"),
    "label": ("labels", "class", "target", "member", "accept", "accepted"),
}
_YES = ("1", "+", "true", "t", "yes", "y", "accept", "accepted", "positive")
_NO = ("0", "-1", "-", "false", "f", "no", "n", "reject", "rejected", "negative")


def read_strings(source: Source, name: str | None = None) -> LabelledStrings:
    """A language from a CSV, TSV, Excel or Parquet table with columns `string` and `label`."""
    from livepapers.tables import read_table  # slow to import, and the opening view does without

    table = read_table(source, name, max_rows=MAX_ROWS)
    language = labelled_strings(table)
    return replace(language, notices=table.notices + language.notices)


def labelled_strings(table: "Table") -> LabelledStrings:
    strings, labels = (table.column(name, *aliases) for name, aliases in COLUMNS.items())
    written, members = table.text(strings), _read_labels(table, labels)
    first_rows: dict[str, int] = {}
    digits = _letters(table, strings, 0, written[0]).isdigit()
    for row, cell in enumerate(written):
        letters = _letters(table, strings, row, cell)
        if letters.isdigit() != digits:
            raise InputError(
                f"{table.place(row, strings)} is {quote(cell)}, but the first string is "
                f"{quote(written[0])}. Use a and b throughout, or 0 and 1 throughout."
            )
        earlier = first_rows.setdefault(letters.replace("0", "a").replace("1", "b"), row)
        if members[earlier] != members[row]:
            other_row = table.place(earlier).removeprefix(f"{table.name}, ")
            raise InputError(
                f"{table.place(row)} labels {quote(cell)} {_word(members[row])}, but {other_row} "
                f"labels it {_word(members[earlier])}. Each string needs one label."
            )
    notices = []
    if repeats := len(written) - len(first_rows):
        notices.append(f"Rows that repeat an earlier string and label count once: {repeats:,}.")
    if digits:
        notices.append("0 is shown as a, and 1 as b.")
        long_ones = [cell for cell in written if len(cell) > 1]
        if long_ones and not any(cell.startswith("0") for cell in long_ones):
            notices.append(
                "No string of two or more digits begins with 0. If a spreadsheet dropped leading "
                "zeros, format the column as text and enter the strings again."
            )
    if len(set(members)) == 1:
        notices.append(
            f"Every string is labelled {_word(members[0])}, so there is no rule to find."
        )
    return LabelledStrings(
        title=table.name,
        members=tuple(sorted(string for string, row in first_rows.items() if members[row])),
        others=tuple(sorted(string for string, row in first_rows.items() if not members[row])),
        notices=tuple(notices),
    )


def template() -> str:
    """A small table to start from: the strings that end in ab."""
    strings = [decode(row) for length in range(1, 6) for row in strings_of(length, 32)]
    accepts = BUILT_IN["ends_with_ab"].accepts
    return "string,label\n" + "".join(f"{s},{1 if accepts(s) else 0}\n" for s in strings)


def _letters(table: "Table", column: str, row: int, cell: str) -> str:
    letters = cell.removeprefix("'").lower()  # a spreadsheet's mark for "keep this as text"
    if not (0 < len(letters) <= LONGEST and re.fullmatch("[ab]+|[01]+", letters)):
        place = table.place(row, column)
        if re.fullmatch(r"[0-9][0-9.,]*(e\+?[0-9]+|[.,]0+)", letters):
            raise InputError(
                f"{place} is {quote(cell)}: a spreadsheet seems to have made it a number. "
                "Format the column as text and enter the strings again."
            )
        return decode(encode(letters, place))  # names what is wrong
    return letters


def _read_labels(table: "Table", column: str) -> list[bool]:
    cells = table.text(column)
    spellings = {cell: _plain_label(cell) for cell in set(cells)}
    words = [spellings[cell] for cell in cells]
    for row, word in enumerate(words):
        if word not in _YES and word not in _NO:
            raise InputError(
                f"{table.place(row, column)} is {quote(cells[row]) if word else 'blank'}; a label "
                "must be 1 or 0, +1 or -1, yes or no, or true or false."
            )
    if "0" in words and "-1" in words:
        row = max(words.index("0"), words.index("-1"))
        raise InputError(
            f"{table.place(row, column)} is {quote(cells[row])}, and the column has both 0 and "
            "-1. Use two labels only: 1 and 0, or +1 and -1."
        )
    return [word in _YES for word in words]


def _plain_label(cell: str) -> str:
    """+1, 1.0 and 1E+00 are all "1"."""
    word = unicodedata.normalize("NFKC", cell).lower().replace("−", "-")
    if re.fullmatch(r"[+-]?[01]([.,]0+)?(e[+-]?0+)?", word):
        return str(int(float(word.replace(",", "."))))
    return word


def _word(member: bool) -> str:
    return "yes" if member else "no"
