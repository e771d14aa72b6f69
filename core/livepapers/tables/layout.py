"""Finding the table in a grid of cells: its header, its rows, and what merely surrounds it."""

import re
import statistics
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from livepapers.errors import InputError, quote
from livepapers.tables.cells import Mask, mask, matching
from livepapers.tables.dates import looks_like_date
from livepapers.tables.numerals import looks_numeric
from livepapers.tables.table import Column, Table, assemble, check_size, keep_rows

MARGIN_ROWS = 60
"""How far down the header is looked for, and how far up a footer."""
_SAMPLED_COLUMNS = 50
_UNIT = r"\(.+\)|\[.+\]|[%$€£]|:?-+:?"
_TOTAL = r"(?i)^((grand |sub-?)?totals?|sum):?$"


def find_table(
    name: str,
    grid: Sequence[Column],
    max_rows: int | None,
    description: str,
    notices: Sequence[str] = (),
    delimiter: str = "",
    first_row: int = 1,
) -> Table:
    """`grid` has trimmed text, null past the end of a short row, and starts on `first_row`."""
    filled = [mask(pc.not_equal(column.cells, "")) for column in grid]
    grid = [column for column, cells in zip(grid, filled, strict=True) if cells.any()]
    if not grid:
        raise InputError(f"{name} is empty.")
    counts = np.zeros(len(filled[0]), dtype=np.int32)
    for cells in filled:
        counts += cells
    keep = counts > 0
    top = np.flatnonzero(keep)[:MARGIN_ROWS]
    sample = [
        column.cells.take(top).fill_null("").to_pylist() for column in grid[:_SAMPLED_COLUMNS]
    ]
    rows = list(zip(*sample, strict=True))
    start = _first_table_row(rows, top.tolist())
    notices = list(notices)

    def skip(skipped: Mask, what: str) -> None:
        where = np.flatnonzero(skipped & keep)
        if len(where):
            text = next(cell for column in grid if (cell := column.cells[where[0]].as_py()))
            more = f" and {len(where) - 1:,} more" if len(where) > 1 else ""
            notices.append(f"Skipped row {where[0] + first_row} ({quote(text, 40)}){more}: {what}.")
            keep[where] = False

    skip(np.arange(len(keep)) < top[start], "above the table")
    headers = [""] * len(grid)
    if _is_header(rows[start:]):
        headers = [column.cells[top[start]].as_py() for column in grid]
        keep[top[start]] = False
        if _is_units(rows[start + 1 :]):
            skip(np.arange(len(keep)) == top[start + 1], "units")
        if 2 * sum(map(is_value, rows[start])) >= sum(map(bool, rows[start])):
            notices.append(f"Row {top[start] + first_row} holds numbers but is read as the header.")
        skip(_repeats_of(headers, grid, keep), "a repeat of the header")
    else:
        notices.append("There is no header row, so the columns are numbered.")
    if sum(header is not None for header in headers) > 1:
        skip((counts == 1) & mask(pc.starts_with(grid[0].cells, "#")), "a comment")
        skip(_footer(grid, counts, keep), "below the table")
    check_size(name, int(keep.sum()), len(grid), max_rows)
    numbers = np.flatnonzero(keep) + first_row
    columns = _name_columns(name, [keep_rows(column, keep) for column in grid], headers, numbers)
    if columns and columns[-1].cells.null_count:
        short = numbers[mask(columns[-1].cells.is_null())]
        more = f" and {len(short) - 1:,} more" if len(short) > 1 else ""
        notices.append(f"Row {short[0]}{more} ended early; the missing cells count as blank.")
    return assemble(name, columns, numbers, description, notices, delimiter)


def is_value(cell: str) -> bool:
    """Whether a cell is a number or a date, which a header seldom is."""
    return len(cell) < 60 and (looks_numeric(cell) or looks_like_date(cell))


def _first_table_row(rows: Sequence[Sequence[str]], positions: Sequence[int]) -> int:
    """The first of these non-empty rows that is not a title."""
    widths = [sum(map(bool, row)) for row in rows]
    after_gap = [i > 0 and positions[i] > positions[i - 1] + 1 for i in range(len(rows))]
    if sum(width > 1 for width in widths) < min(2, len(rows)) and widths[0] == 1 == widths[-1]:
        return _first_single_cell([max(row) for row in rows], after_gap)
    typical = statistics.median_low([width for width in widths if width > 1] or [1])

    def is_wide(i: int) -> bool:
        unnamed_index = not rows[i][0] and widths[i] == len(rows[i]) - 1
        comment = rows[i][0].startswith("# ") and widths[i] < typical
        return (unnamed_index or widths[i] > max(1, typical / 2)) and not comment

    start = next((i for i in range(len(rows)) if is_wide(i)), 0)
    # "Exported by, Ann" can be nearly as wide as the table. A fuller row of words then follows it.
    for later in range(start + 1, min(len(rows) - 1, start + 12)):
        if any(map(is_value, rows[later])) or not is_wide(later):
            continue
        set_apart = after_gap[later] and not after_gap[later + 1]
        heads_values = any(map(is_value, rows[later + 1]))
        fuller = widths[later] > max(sum(map(bool, row[1:])) + 1 for row in rows[start:later])
        labelled = all(row[0].endswith(":") or row[0][:1] == "#" for row in rows[start:later])
        if (fuller and (set_apart or heads_values)) or (labelled and (set_apart or heads_values)):
            return later
    return start


def _first_single_cell(cells: Sequence[str], after_gap: Sequence[bool]) -> int:
    """In one column a title is as wide as the header, so only its style and a gap tell."""
    first_value = next((i for i, cell in enumerate(cells) if is_value(cell)), 0)
    for gap in (i for i, set_apart in enumerate(after_gap[:8]) if set_apart):
        above_values = gap == first_value - 1
        phrase_then_word = " " in cells[0] and re.fullmatch("[A-Z]?[a-z_]{1,20}", cells[gap])
        if above_values or (phrase_then_word and not first_value and sum(after_gap) == 1):
            return gap
    return next((i for i, cell in enumerate(cells) if not cell.startswith("# ")), 0)


def _is_units(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the first of these rows holds only units, such as (kg) or %, above values."""
    if len(rows) < 2 or "".join(rows[0]) == "-":  # a lone dash is a missing value
        return False
    return all(
        re.fullmatch(_UNIT, cell) and not is_value(cell) for cell in rows[0] if cell
    ) and all(is_value(below) for cell, below in zip(*rows[:2], strict=True) if cell)


def _is_header(rows: Sequence[Sequence[str]]) -> bool:
    cells = [cell for cell in rows[0] if cell]
    if len(cells) > 1 and cells == [str(number) for number in range(len(cells))]:
        # pandas heads unnamed columns 0, 1, 2. Above whole numbers, that may as well be data.
        return not rows[0][0] or not all(cell.isdigit() for row in rows[1:] for cell in row)
    values = [cell for cell in cells if is_value(cell) or cell.lower() == "nan"]
    fractions = [cell for cell in values if looks_numeric(cell) and not cell.isdigit()]
    return len(values) < len(cells) and len(fractions) <= len(cells) / 2


def _repeats_of(headers: Sequence[str | None], grid: Sequence[Column], keep: Mask) -> Mask:
    same = keep & (len(grid) > 1)
    for header, column in zip(headers, grid, strict=True):
        if header and same.any():
            same &= mask(pc.equal(column.cells, header))
    return same


def _footer(grid: Sequence[Column], counts: NDArray[np.int32], keep: Mask) -> Mask:
    """Totals, and notes set off by an empty row, at the very end."""
    footer = np.zeros_like(keep)
    notes: list[int] = []
    rows = np.flatnonzero(keep)
    for row in rows[1:][: -MARGIN_ROWS - 1 : -1]:
        label = grid[0].cells[row : row + 1]
        if matching(label, _TOTAL)[0] and not notes:
            footer[row] = True
        elif counts[row] == 1 and label[0].as_py() and not is_value(label[0].as_py()):
            notes.append(row)
            if counts[row - 1] == 0 and counts[rows[0]] > 1:
                footer[notes], notes = True, []
        else:
            break
    return footer


def _name_columns(
    name: str, body: Sequence[Column], headers: Sequence[str | None], rows: NDArray[np.int64]
) -> list[Column]:
    columns: list[Column] = []
    for header, column in zip(headers, body, strict=True):
        if not header:
            filled = mask(pc.not_equal(column.cells, ""))
            if not filled.any():
                continue
            if header is None:
                raise InputError(
                    f"{name}, row {rows[filled.argmax()]} has more cells than the header. Put "
                    "quotes around any value that contains the separator, or name every column."
                )
        title = " ".join((header or "").split()) or f"Column {len(columns) + 1}"
        columns.append(replace(column, header=title))
    return columns
