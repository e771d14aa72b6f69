"""Excel workbooks: choosing the sheet, and reading its cells as Excel shows them."""

import datetime as dt
import io
import itertools
import re
import zipfile
from typing import Any

import numpy as np
import openpyxl
import pyarrow as pa

from livepapers import files
from livepapers.errors import InputError, quote
from livepapers.tables.cells import TEXT
from livepapers.tables.layout import MARGIN_ROWS, find_table
from livepapers.tables.table import Column, Table, check_size

_ABOUT = re.compile(r"notes?|read ?me|about|cover|info(rmation)?|instructions|contents", re.I)
_LARGE_SHEET_BYTES = 20_000_000
_MAX_CELLS = 5_000_000


def read_workbook(content: bytes, name: str, max_rows: int | None) -> Table:
    archive = files.open_zip(content, name)
    if "xl/workbook.xml" not in archive.namelist():
        raise InputError(f"{name} is a zip file but no Excel workbook. Use xlsx, CSV or Parquet.")
    try:
        notices = _scan_sheets(archive, name, max_rows)
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        sheets = [sheet for sheet in book.worksheets if _top_width(sheet)]
        if not sheets:
            raise InputError(f"{name} is empty.")
        sheet = min(sheets, key=_unlikeliness)
        grid = _read_sheet(sheet, name, max_rows)
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML parsers raise
        raise InputError(f"{name} is a damaged Excel file. Save it again, or as CSV.") from error
    if others := [quote(other.title) for other in sheets if other is not sheet]:
        notices.append(
            f"Read the sheet {quote(sheet.title)} and not {', '.join(others[:5])}. "
            "To use another sheet, save it as a file of its own."
        )
    return find_table(name, grid, max_rows, f"Excel sheet {quote(sheet.title)}", notices)


def _scan_sheets(archive: zipfile.ZipFile, name: str, max_rows: int | None) -> list[str]:
    """Refuse an overlong sheet from its raw XML, which openpyxl would take a minute to parse."""
    uncomputed = False
    for member in archive.infolist():
        if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", member.filename):
            continue
        rows = cells = 0
        with archive.open(member) as stream:
            while chunk := stream.read(1 << 24):
                uncomputed |= bool(re.search(rb"</f>(<v ?/>|<v></v>)?</c>", chunk))
                rows += chunk.count(b"></c></row>")
                cells += chunk.count(b"</c>")
                _check_cells(name, cells, max_rows)
                if member.file_size > _LARGE_SHEET_BYTES:
                    check_size(name, rows - 1, 0, max_rows)
    advice = "Some formulas have no saved result and count as blank. Excel adds it on saving."
    return [advice] * uncomputed


def _check_cells(name: str, cells: int, max_rows: int | None) -> None:
    if max_rows is not None and cells > _MAX_CELLS:
        raise InputError(f"{name} has more than {_MAX_CELLS:,} cells. Save it as CSV.")


def _top_width(sheet: Any) -> int:
    """The most cells that one of the first rows fills."""
    sheet.reset_dimensions()  # some programs declare a wrong size
    top = itertools.islice(sheet.iter_rows(values_only=True), MARGIN_ROWS)
    return max((sum(cell is not None for cell in row) for row in top), default=0)


def _unlikeliness(sheet: Any) -> tuple[bool, bool]:
    return sheet.sheet_state != "visible", bool(_ABOUT.fullmatch(sheet.title.strip()))


def _read_sheet(sheet: Any, name: str, max_rows: int | None) -> list[Column]:
    text: list[list[str]] = []
    stored: list[list[float]] = []
    filled = 0
    for position, row in enumerate(sheet.iter_rows()):
        cells = [(i, _read_cell(cell)) for i, cell in enumerate(row) if cell.value is not None]
        if not cells:
            continue
        filled += 1
        width = max(len(text), cells[-1][0] + 1)
        check_size(name, filled - 2 * MARGIN_ROWS, width, max_rows)
        _check_cells(name, width * position, max_rows)
        text += [[] for _ in range(width - len(text))]
        stored += [[] for _ in range(width - len(stored))]
        for column, (shown, number) in cells:
            gap = position - len(text[column])
            text[column] += [""] * gap + [shown]
            stored[column] += [np.nan] * gap + [number]
    height = max(map(len, text))
    return [
        Column(
            "",
            pa.array(shown + [""] * (height - len(shown)), TEXT),
            np.array(numbers + [np.nan] * (height - len(numbers))),
        )
        for shown, numbers in zip(text, stored, strict=True)
    ]


def _read_cell(cell: Any) -> tuple[str, float]:
    """A cell's text, and its value if it is stored as a number."""
    value = cell.value
    if isinstance(value, bool):
        return str(value).upper(), float(value)
    if isinstance(value, dt.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00"), np.nan
    if not isinstance(value, int | float):
        return str(value).strip(), np.nan
    style = cell.number_format or ""
    if "%" in style:
        # A quoted or escaped percent sign is only a label: Excel shows 45 as 45%.
        scaled = "%" in re.sub(r'"[^"]*"|\\.', "", style)
        return (f"{value * 100:.15g}%", value) if scaled else (f"{value:.15g}%", value / 100)
    if value == int(value) and abs(value) < 1e15:
        return str(int(value)).zfill(len(style) if set(style) == {"0"} else 0), float(value)
    return repr(value), float(value)
