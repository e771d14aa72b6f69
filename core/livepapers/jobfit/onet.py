"""Reading an O*NET database release, text or Excel, into tables of the columns that we use."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path, PurePosixPath

import pandas as pd

from livepapers import files
from livepapers.errors import InputError, quote
from livepapers.jobfit.occupations import Release
from livepapers.jobfit.rated_roles import OPTIONAL_TABLE, SCALES, build_release
from livepapers.jobfit.roles import name_key
from livepapers.progress import Progress, portion, silent
from livepapers.tables import MAX_ROWS, read_table

Members = Mapping[str, tuple[str, Callable[[], bytes]]]
"""A release's files by table name: the file's own name, and a way to read it."""

_CODE, _RATING = {"code": ["O*NET-SOC Code"]}, {"scale": ["Scale ID"], "value": ["Data Value"]}
_COLUMNS = {
    "Occupation Data": {**_CODE, "title": ["Title"]},
    "Skills": {**_CODE, "skill": ["Element ID"], "name": ["Element Name"], **_RATING},
    "Task Statements": {**_CODE, "task": ["Task ID"], "text": ["Task"], "type": ["Task Type"]},
    "Tasks to DWAs": {**_CODE, "task": ["Task ID"], "activity": ["DWA ID", "DWA Element ID"]},
    "Skills to Work Activities": {
        "skill": [f"{kind}Skills Element ID" for kind in ("", "Essential ", "Transferable ")],
        "activity": ["Work Activities Element ID"],
    },
    "Task Ratings": {**_CODE, "task": ["Task ID"], **_RATING},
}


def read_release(
    source: files.Source, name: str | None = None, *, progress: Progress = silent
) -> Release:
    """Read a release's zip, or a folder of its tables, in the layout before or after 30.3."""
    name = files.source_name(source, name)
    members = _members(source, name)
    parts, tables = _parts(members, name), {}
    for done, (table, found) in enumerate(parts.items()):
        progress(0.8 * done / len(parts), f"Reading {table}")
        tables[table] = pd.concat([_read(*members[part], _COLUMNS[table]) for part in found])
    readme = members["read me"][1]() if "read me" in members else b""
    version = re.search(rb"O\*NET\S* (\d+\.\d+)", readme[:1000])
    release = build_release(
        version[1].decode() if version else "", tables, portion(progress, 0.8, 1)
    )
    if not release.roles:
        raise InputError(f"{name} has no occupation with both skill ratings and tasks.")
    return release


def check_tables(content: bytes, name: str) -> None:
    """Refuse at once a zip that lacks a table."""
    _parts(_members(content, name), name)


def _members(source: files.Source, name: str) -> Members:
    if not isinstance(source, bytes) and Path(source).is_dir():
        readers = {path.name: partial(files.read_bytes, path) for path in Path(source).iterdir()}
    else:
        archive = files.open_zip(files.read_bytes(source, name), name)
        readers = {
            PurePosixPath(path.replace("\\", "/")).name: partial(_unpack, archive, path, name)
            for path in archive.namelist()
        }
    return {
        Path(file).stem.casefold().replace("_", " "): (file, readers[file])
        for suffix in (".xlsx", ".txt")  # text comes last and wins, being faster to read
        for file in readers
        if file.lower().endswith(suffix)
    }


def _unpack(archive: zipfile.ZipFile, path: str, name: str) -> bytes:
    with files.refusing_damage(f"{name}: {quote(path)} is damaged or has a password."):
        return archive.read(path)


def _parts(members: Members, name: str) -> dict[str, list[str]]:
    """The files of each table. From release 30.3 each table of skills comes as two."""
    parts = {}
    for table in _COLUMNS:
        halves = [f"{kind} {table}" for kind in ("Essential", "Transferable")]
        needed = halves if any(half.casefold() in members for half in halves) else [table]
        missing = [part for part in needed if part.casefold() not in members]
        if not missing:
            parts[table] = [part.casefold() for part in needed]
        elif table != OPTIONAL_TABLE:
            raise InputError(
                f"{name} has no table {missing[0]!r}. "
                "Use the whole O*NET database zip, in its text or Excel form."
            )
    return parts


def _read(
    file: str, read: Callable[[], bytes], wanted: Mapping[str, Sequence[str]]
) -> pd.DataFrame:
    cells = (
        _excel_cells(file, read()) if file.lower().endswith("xlsx") else _text_cells(file, read())
    )
    headers = {str(header).strip().casefold(): header for header in cells.columns}
    table = pd.DataFrame(index=cells.index)
    for column, aliases in wanted.items():
        found = [headers[alias.casefold()] for alias in aliases if alias.casefold() in headers]
        if not found:
            raise InputError(f"The table {file} has no column {aliases[0]!r}.")
        table[column] = cells[found[0]].fillna("").str.strip()
    table = table[(table != "").any(axis=1)]
    return _ratings(file, table) if "value" in wanted else table


def _text_cells(file: str, content: bytes) -> pd.DataFrame:
    """Indexed by row number. Official files have bare quotation marks, and no quoted header."""
    text = files.decode_text(content, file)
    if text.count("\n") > MAX_ROWS:
        raise InputError(f"The table {file} has more than {MAX_ROWS:,} rows, the limit.")
    try:
        cells = pd.read_csv(
            io.BytesIO(text.encode()),
            sep="\t",
            header=None,
            dtype=str,
            quoting=csv.QUOTE_MINIMAL if text.startswith('"') else csv.QUOTE_NONE,
            na_filter=False,
            skip_blank_lines=False,
        )
    except ValueError as error:
        raise InputError(f"The table {file} is not tab-separated text under one header.") from error
    cells.columns, cells.index = cells.iloc[0], cells.index + 1
    return cells.iloc[1:].loc[:, ~cells.columns.duplicated()]


def _excel_cells(file: str, content: bytes) -> pd.DataFrame:
    table = read_table(content, file)
    cells = {column: table.text(column) for column in table.columns}
    return pd.DataFrame(cells, index=range(2, len(table) + 2), dtype=str)


def _ratings(file: str, table: pd.DataFrame) -> pd.DataFrame:
    """The importance and level rows that have a value, as numbers within their scales."""
    table = table.assign(
        scale=table.scale.map({s: name_key(s).upper() for s in table.scale.unique()})
    )
    rated = table[table.scale.isin(list(SCALES)) & ~table.value.isin(["n/a", ""])]
    values = pd.to_numeric(rated.value, errors="coerce")
    for scale, (low, high) in SCALES.items():
        if len(wrong := rated[(rated.scale == scale) & ~values.between(low, high)]):
            raise InputError(
                f"The table {file}, row {wrong.index[0]}, has the {scale} value "
                f"{quote(wrong.value.iloc[0])}; it must be a number from {low} to {high}."
            )
    return rated.assign(value=values)
