"""Reading an O*NET database release, text or Excel, and turning each occupation into a role."""

import csv
import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd

from livepapers import files
from livepapers.errors import InputError, quote
from livepapers.jobfit import activities
from livepapers.jobfit.occupations import Release
from livepapers.jobfit.roles import Role, Skill, Task, name_key
from livepapers.progress import Progress, portion, silent
from livepapers.tables import MAX_ROWS, read_table

IMPORTANT = 3.0  # on the importance scale of 1 to 5
FEWEST_SKILLS = 5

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
_OPTIONAL = "Task Ratings"
_SCALES = {"IM": (1, 5), "LV": (0, 7)}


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
    release = _build(version[1].decode() if version else "", tables, portion(progress, 0.8, 1))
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
    try:
        return archive.read(path)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError) as error:
        raise InputError(f"{name}: {quote(path)} is damaged or has a password.") from error


def _parts(members: Members, name: str) -> dict[str, list[str]]:
    """The files of each table. From release 30.3 each table of skills comes as two."""
    parts = {}
    for table in _COLUMNS:
        halves = [f"{kind} {table}" for kind in ("Essential", "Transferable")]
        needed = halves if any(half.casefold() in members for half in halves) else [table]
        missing = [part for part in needed if part.casefold() not in members]
        if not missing:
            parts[table] = [part.casefold() for part in needed]
        elif table != _OPTIONAL:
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
    rated = table[table.scale.isin(list(_SCALES)) & ~table.value.isin(["n/a", ""])]
    values = pd.to_numeric(rated.value, errors="coerce")
    for scale, (low, high) in _SCALES.items():
        if len(wrong := rated[(rated.scale == scale) & ~values.between(low, high)]):
            raise InputError(
                f"The table {file}, row {wrong.index[0]}, has the {scale} value "
                f"{quote(wrong.value.iloc[0])}; it must be a number from {low} to {high}."
            )
    return rated.assign(value=values)


def _rows(table: pd.DataFrame, *columns: str) -> Iterator[Any]:
    return zip(*(table[column].tolist() for column in columns), strict=True)


def _build(version: str, tables: Mapping[str, pd.DataFrame], progress: Progress) -> Release:
    titles: dict[str, str] = dict(_rows(tables["Occupation Data"], "code", "title"))
    skills = _kept_skills(tables["Skills"], tables["Skills to Work Activities"])
    detailed, statements = defaultdict(list), defaultdict(list)
    for code, task, activity in _rows(tables["Tasks to DWAs"], "code", "task", "activity"):
        detailed[code, task].append(activity)
    importance = {}
    if _OPTIONAL in tables:
        rated = _rows(tables[_OPTIONAL], "code", "task", "value")
        importance = {(code, task): (value - 1) / 4 for code, task, value in rated}
    for code, task, text, kind in _rows(tables["Task Statements"], "code", "task", "text", "type"):
        statements[code].append((task, text, kind))

    source = f"Ratings from the O*NET {version or '(version unknown)'} Database"
    roles, codes = {}, [code for code in titles if code in skills and code in statements]
    for done, code in enumerate(codes):
        progress(done / len(codes), "Building a job for each occupation")
        ratings = [importance.get((code, task)) for task, _, _ in statements[code]]
        weights = _task_weights(ratings, [kind for _, _, kind in statements[code]])
        try:
            tasks = {
                text: _task(text, weight, detailed[code, task], skills[code])
                for (task, text, _), weight in zip(statements[code], weights, strict=True)
            }
            roles[code] = Role(
                titles[code], skills[code], tuple(tasks.values()), source, False, code
            )
        except InputError as error:
            raise InputError(f"Occupation {quote(code)}: {error}") from error
    without_tasks = sum(code not in statements for code in titles)
    notices = [
        f"{len(roles):,} of {len(titles):,} occupations are full jobs; {without_tasks:,} list no "
        f"tasks and {len(titles) - len(roles) - without_tasks:,} have no skill ratings yet.",
        "Tasks are weighted by their rated importance."
        if importance
        else "There are no task ratings, so a supplemental task counts half as much as the others.",
    ]
    if halves := int((tables["Skills"].groupby(["code", "skill"]).scale.nunique() < 2).sum()):
        notices.append(f"Skill ratings left out for lack of an importance or a level: {halves:,}.")
    return Release(version, roles, titles, tuple(notices))


def _kept_skills(ratings: pd.DataFrame, links: pd.DataFrame) -> dict[str, tuple[Skill, ...]]:
    needed_by = defaultdict(list)
    for skill, activity in _rows(links, "skill", "activity"):
        needed_by[skill].append(activity)
    shares = {skill: activities.decision_share(found) for skill, found in needed_by.items()}
    importance, level = (
        ratings[ratings.scale == scale].drop_duplicates(["code", "skill"]) for scale in _SCALES
    )
    both = importance.merge(level[["code", "skill", "value"]], on=["code", "skill"])
    both = both.sort_values(["code", "value_x", "skill"], ascending=[True, False, True])
    both = both[(both.value_x >= IMPORTANT) | (both.groupby("code").cumcount() < FEWEST_SKILLS)]
    kept = defaultdict(list)
    for code, skill, name, im, lv in _rows(both, "code", "skill", "name", "value_x", "value_y"):
        share, weight = shares.get(skill, 0.5), (im - 1) / 4
        kept[code].append(Skill(name, lv / 7, share, weight, tuple(needed_by[skill])))
    return {code: tuple(found) for code, found in kept.items()}


def _task_weights(ratings: Sequence[float | None], kinds: Sequence[str]) -> list[float]:
    """Rated importance, with the mean for a task too new to be rated; failing that, by type."""
    known = [rating for rating in ratings if rating is not None]
    if not any(known):
        return [1.0 if kind == "Supplemental" else 2.0 for kind in kinds]
    return [sum(known) / len(known) if rating is None else rating for rating in ratings]


def _task(text: str, weight: float, detailed: Sequence[str], skills: Sequence[Skill]) -> Task:
    general = {activities.general(activity) for activity in detailed}
    linked = [
        skill for skill in skills if skill.weight and not general.isdisjoint(skill.activities or ())
    ]
    names = tuple(skill.name for skill in linked or skills)
    return Task(text, names, weight, activities.reach(general), tuple(detailed))
