"""A table that has been read, and its columns as text, numbers or dates."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from livepapers.errors import InputError, quote
from livepapers.tables import numerals
from livepapers.tables.cells import TEXT, BadCell, Cells, Floats, Mask, as_text, mask, refuse_first
from livepapers.tables.dates import NOT_A_DATE, Dates, parse_dates

if TYPE_CHECKING:
    import pandas as pd

MAX_ROWS = 1_000_000
MAX_COLUMNS = 20_000


def check_size(name: str, rows: int, columns: int, max_rows: int | None) -> None:
    if max_rows is not None and rows > max_rows:
        raise InputError(f"{name} has more than {max_rows:,} rows, the limit. Use part of it.")
    if columns > MAX_COLUMNS:
        raise InputError(f"{name} has more than {MAX_COLUMNS:,} columns, the limit.")


def _header_key(header: str) -> str:
    return re.sub(r"^#(?=.)|[\s_\-\u200b]+", "", unicodedata.normalize("NFKC", header).casefold())


@dataclass(frozen=True, eq=False)
class Column:
    header: str
    """What the file calls it. Messages keep to this after a renaming."""
    cells: Cells
    stored: Floats | None = None
    """Among text cells, the numbers that were stored as numbers. NaN elsewhere."""

    @property
    def text(self) -> Cells:
        return as_text(self.cells)


@dataclass(frozen=True, eq=False)
class Table:
    """Methods that take a column accept its name in any letter case or spacing."""

    name: str
    _columns: Mapping[str, Column] = field(repr=False)
    _rows: NDArray[np.int64] = field(repr=False)
    notices: tuple[str, ...] = ()
    """What the reader skipped or decided, in sentences for the user."""
    description: str = "Table"
    """The format that was found, such as "Text separated by semicolons"."""
    _marks: numerals.Marks = field(default=numerals.Marks(), repr=False)

    @classmethod
    def from_frame(cls, frame: "pd.DataFrame", name: str = "The table") -> "Table":
        """Edited or notebook data. Rows count from 1, and empty ones are skipped."""
        columns = [_from_series(str(header).strip(), series) for header, series in frame.items()]
        return from_columns(name, columns, "Table")

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self._columns)

    def __len__(self) -> int:
        return len(self._rows)

    def find(self, *aliases: str) -> str | None:
        """The column that the earliest matching alias names, if any."""
        for alias in aliases:
            found = self._by_key.get(_header_key(alias), [])
            # "A" and "a" may be different things; two columns headed alike cannot be told apart.
            exact = [name for name in found if alias in (name, self._columns[name].header)]
            if len(exact or found) == 1:
                return (exact or found)[0]
            if found:
                return None
        return None

    def column(self, *aliases: str) -> str:
        """Like `find`, but the column must be there."""
        if (found := self.find(*aliases)) is not None:
            return found
        for alias in aliases:
            if _header_key(alias) in self._by_key:
                raise InputError(
                    f"{self.name} has several columns named {quote(alias)}. Rename all but one."
                )
        listed = ", ".join(quote(name, 30) for name in self.columns[:12])
        more = f" and {len(self._columns) - 12:,} more" if len(self._columns) > 12 else ""
        raise InputError(
            f"{self.name} has no column named {quote(aliases[0])}. Its columns are {listed}{more}."
        )

    def renamed(self, mapping: Mapping[str, str]) -> "Table":
        """With columns renamed from old to new. One that held a new name steps aside."""
        new = {self._name(old): name for old, name in mapping.items()}
        taken = {_header_key(name) for name in new.values()}
        names = [
            new.get(old, f"{old} (unused)" if self._keys(old) & taken else old)
            for old in self._columns
        ]
        return replace(self, _columns=dict(zip(unique(names), self._columns.values(), strict=True)))

    def place(self, index: int, column: str | None = None) -> str:
        """Where row `index` (from 0) is in the user's file, to start a message with."""
        row = f"{self.name}, row {self._rows[index]}"
        return row if column is None else f"{row}, column {quote(self._get(column).header)}"

    def text(self, column: str) -> list[str]:
        """Cells as written, without padding. 0010 and NA stay as they are, and a blank is ""."""
        cells: list[str] = self._get(column).text.to_pylist()
        return cells

    def numbers(self, column: str, *, blank_ok: bool = False) -> Floats:
        """Finite numbers, 45% being 0.45. With `blank_ok`, a blank or NA is NaN."""
        source = self._get(column)
        with self._naming_bad_cells(column):
            if _holds_numbers(source.cells):
                cells = source.cells.cast(pa.float64(), safe=False)
                values = np.array(cells.to_numpy(zero_copy_only=False))
            elif source.stored is None:
                values = numerals.parse_numbers(source.text, self._marks)
            else:
                typed_in = np.isnan(source.stored)
                values = numerals.parse_numbers(pc.if_else(typed_in, source.text, ""), self._marks)
                values = np.where(typed_in, values, source.stored)
            refuse_first(np.isinf(values), "it must be a finite number")
            if not blank_ok:
                refuse_first(np.isnan(values), "it must be a number")
        return values

    def percent_signs(self, column: str) -> Mask:
        """Which cells had a percent sign, and so have been divided by 100 in `numbers`."""
        source = self._get(column)
        if _holds_numbers(source.cells):
            return np.zeros(len(self), dtype=bool)
        return numerals.percent_signs(source.text)

    def matrix(self, columns: Sequence[str] | None = None, *, blank_ok: bool = False) -> Floats:
        """Rows × columns of numbers. A Parquet column of equal-length lists gives several."""
        blocks = [self._block(c, blank_ok) for c in (self.columns if columns is None else columns)]
        return np.ascontiguousarray(np.vstack([np.empty((0, len(self))), *blocks]).T)

    def dates(self, column: str, *, blank_ok: bool = False) -> Dates:
        """`datetime64[us]`, in UTC where a zone is given. With `blank_ok`, a blank is NaT."""
        source = self._get(column)
        with self._naming_bad_cells(column):
            if pa.types.is_timestamp(source.cells.type):
                values = source.cells.to_numpy(zero_copy_only=False).astype("datetime64[us]")
            else:
                values = parse_dates(source.text)
            if not blank_ok:
                refuse_first(np.isnat(values), NOT_A_DATE)
        return np.asarray(values)

    def preview(self, rows: int = 8, columns: int = 30) -> "pd.DataFrame":
        """The top left corner as text, indexed by the file's own row numbers."""
        import pandas as pd

        corner = {
            name: [cell[:200] for cell in as_text(self._columns[name].cells[:rows]).to_pylist()]
            for name in self.columns[:columns]
        }
        return pd.DataFrame(corner, index=pd.Index(self._rows[:rows], name="Row"))

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for name in self._columns:
            for key in self._keys(name):
                index.setdefault(key, []).append(name)
        return index

    def _keys(self, name: str) -> set[str]:
        """What a column answers to. The second "p", shown as "p (2)", is a "p" too."""
        header = self._columns[name].header
        repeated = re.sub(r" \(\d+\)$", "", name) == header
        return {_header_key(name), _header_key(header if repeated else name)}

    def _name(self, column: str) -> str:
        return column if column in self._columns else self.column(column)

    def _get(self, column: str) -> Column:
        return self._columns[self._name(column)]

    def _block(self, column: str, blank_ok: bool) -> Floats:
        cells = self._get(column).cells
        if not hasattr(cells, "value_lengths") or not _holds_numbers(cells.values):
            return self.numbers(column, blank_ok=blank_ok)[None]
        with self._naming_bad_cells(column):
            lengths = cells.value_lengths().fill_null(0).to_numpy()
            refuse_first(lengths != lengths[0], f"it must hold {lengths[0]} numbers like the first")
            flat = cells.flatten().cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
            block: Floats = flat.reshape(len(self), lengths[0]).T
            wrong = np.isinf(block) if blank_ok else ~np.isfinite(block)
            refuse_first(np.asarray(wrong.any(axis=0)), "it must hold finite numbers only")
        return block

    @contextmanager
    def _naming_bad_cells(self, column: str) -> Iterator[None]:
        try:
            yield
        except BadCell as bad:
            cell = as_text(self._get(column).cells[bad.index : bad.index + 1])[0].as_py()
            value = quote(cell) if cell else "blank"
            raise InputError(
                f"{self.place(bad.index, column)} is {value}; {bad.problem}."
            ) from None


def assemble(
    name: str,
    columns: Sequence[Column],
    rows: NDArray[np.int64],
    description: str,
    notices: Sequence[str] = (),
    delimiter: str = "",
) -> Table:
    """The table of these columns, whose cells are on the file's `rows`."""
    if not len(rows) or not columns:
        raise InputError(f"{name} has no rows of data.")
    headers = [column.header for column in columns]
    names = unique(headers)
    repeats = [
        f"More than one column is named {quote(old)}; a later one is shown as {quote(new)}."
        for old, new in zip(headers, names, strict=True)
        if old != new
    ]
    spelled = [column for column in columns[:40] if column.cells.type == TEXT]
    marks, remarks = numerals.infer_marks(_typed_in_sample(spelled), delimiter)
    named = dict(zip(names, columns, strict=True))
    return Table(name, named, rows, (*notices, *repeats[:3], *remarks), description, marks)


def from_columns(name: str, columns: Sequence[Column], description: str) -> Table:
    """The table of columns that came with their names and types, less its empty rows."""
    filled = np.zeros(len(columns[0].cells) if columns else 0, dtype=bool)
    for column in columns:
        if filled.all():
            break
        if column.cells.type == TEXT:
            filled |= mask(pc.not_equal(column.text, ""))
        else:
            filled |= ~mask(column.cells.is_null(nan_is_null=True))
    if not filled.all():
        columns = [keep_rows(column, filled) for column in columns]
    return assemble(name, columns, np.flatnonzero(filled) + 1, description)


def keep_rows(column: Column, keep: Mask) -> Column:
    stored = None if column.stored is None else column.stored[keep]
    first, count = int(keep.argmax()), int(np.count_nonzero(keep))
    unbroken = keep[first : first + count].all()  # then a slice saves a copy of the table
    cells = column.cells.slice(first, count) if unbroken else column.cells.filter(keep)
    return Column(column.header, cells, stored)


def unique(names: Sequence[str]) -> list[str]:
    """`names`, with "(2)", "(3)" and so on after repeats."""
    taken, counts, result = set(names), dict.fromkeys(names, 0), []
    for name in names:
        counts[name] += 1
        while counts[name] > 1 and f"{name} ({counts[name]})" in taken:
            counts[name] += 1
        result.append(name if counts[name] == 1 else f"{name} ({counts[name]})")
    return result


def plain_cells(cells: Cells) -> Cells:
    """One array, with categories spelled out and a single type for text."""
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.combine_chunks()
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    return cells.cast(TEXT) if cells.type in (pa.string(), pa.string_view(), pa.null()) else cells


def _holds_numbers(cells: Cells) -> bool:
    kinds = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean)
    return any(kind(cells.type) for kind in kinds)


def _typed_in_sample(columns: Sequence[Column]) -> Iterator[str]:
    for column in columns:
        for index, cell in enumerate(column.cells[:200].to_pylist()):
            if (
                cell
                and len(cell) < 40
                and (column.stored is None or np.isnan(column.stored[index]))
            ):
                yield cell


def _from_series(header: str, series: Any) -> Column:
    try:
        cells = pa.array(series, from_pandas=True)
        if not isinstance(cells.type, pa.BaseExtensionType):
            return Column(header, plain_cells(cells))
    except (pa.ArrowException, OverflowError):
        pass
    text = [None if gap else str(cell) for cell, gap in zip(series, series.isna(), strict=True)]
    stored = np.array([cell if isinstance(cell, float) else np.nan for cell in series], dtype=float)
    return Column(header, pa.array(text, TEXT), stored)
