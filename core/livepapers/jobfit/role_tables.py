"""Roles as tables: one file with a row for each task-skill link, or two tables to edit."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from livepapers import files
from livepapers.errors import InputError, at, quote
from livepapers.jobfit.job import MAX_WEIGHT
from livepapers.jobfit.noise import Array
from livepapers.jobfit.roles import Role, Skill, Task, name_key
from livepapers.tables import Table, read_table

MAX_ROLES = 200
MAX_LINKS = 50_000
COLUMNS = {
    "role": ("job", "job title", "occupation"),
    "task": ("task name",),
    "skill": ("skill name",),
    "level": ("skill level", "difficulty"),
    "decision_share": ("lambda", "λ"),
    "skill_weight": ("skill importance",),
    "task_weight": ("task importance",),
    "reach": ("ai reach",),
}
OPTIONAL = ("role", "decision_share", "skill_weight", "task_weight", "reach")
# Each number belongs to a skill or a task: its owner, its field there, and its largest value.
_NUMBERS = {
    "level": ("skill", "level", 1),
    "decision_share": ("skill", "decision_share", 1),
    "skill_weight": ("skill", "weight", MAX_WEIGHT),
    "task_weight": ("task", "weight", MAX_WEIGHT),
    "reach": ("task", "reach", 1),
}
Rows = list[dict[str, Any]]


def find_columns(
    table: Table, wanted: Mapping[str, Sequence[str]], optional: Sequence[str] = ()
) -> dict[str, str]:
    """The table's header for each wanted column that it has. Only optional ones may be absent."""
    return {
        name: table.column(name, *aliases)
        for name, aliases in wanted.items()
        if name not in optional or table.find(name, *aliases)
    }


def names_in(table: Table, column: str) -> list[str]:
    """Each cell as its name was first spelled, so that "Typing" and "typing" are one skill."""
    first: dict[str, str] = {}
    return [first.setdefault(name_key(cell), " ".join(cell.split())) for cell in table.text(column)]


def numbers_within(table: Table, column: str, high: float, *, blank_ok: bool = False) -> Array:
    values = table.numbers(column, blank_ok=blank_ok)
    if len(wrong := np.flatnonzero((values < 0) | (values > high))):
        percent = " (or a percentage with its % sign)" if high == 1 else ""
        raise InputError(
            f"{table.place(int(wrong[0]), column)} is {values[wrong[0]]:g}; "
            f"it must be from 0 to {high:,}{percent}."
        )
    return values


def read_roles(source: files.Source, name: str | None = None) -> tuple[Role, ...]:
    """Roles from a table with a row for each task-skill link. See `role_table` for the columns."""
    return roles_from(read_table(source, name, max_rows=MAX_LINKS))


def roles_from(table: Table) -> tuple[Role, ...]:
    found = find_columns(table, COLUMNS, OPTIONAL)
    text: dict[str, list[str]] = {
        name: names_in(table, found[name]) for name in ("role", "task", "skill") if name in found
    }
    numbers = {
        name: numbers_within(table, found[name], high, blank_ok=True)
        for name, (_, _, high) in _NUMBERS.items()
        if name in found
    }
    rows_of: dict[str, list[int]] = {}
    unnamed = "Your role" if table.name == "The file" else PurePath(table.name).stem
    for row, role in enumerate(text.get("role", [unnamed] * len(table))):
        if not role:
            raise InputError(f"{table.place(row, found['role'])} is blank; name the role.")
        rows_of.setdefault(role, []).append(row)
    if len(rows_of) > MAX_ROLES:
        raise InputError(f"{table.name} has {len(rows_of):,} roles; the limit is {MAX_ROLES}.")
    return tuple(_role(table, name, rows, text, numbers) for name, rows in rows_of.items())


def _role(
    table: Table,
    name: str,
    rows: Sequence[int],
    text: Mapping[str, Sequence[str]],
    numbers: Mapping[str, Array],
) -> Role:
    """A value need be given on only one of the rows of its skill or task, but they must agree."""
    values: dict[str, dict[str, dict[str, float]]] = {"skill": {}, "task": {}}
    first_row: dict[tuple[str, str], int] = {}
    links: dict[str, list[str]] = {}
    # Only closing rows may lack a task: they list skills that just the background weight reaches.
    last_task = max((row for row in rows if text["task"][row]), default=0)
    for row in rows:
        task, skill = text["task"][row], text["skill"][row]
        if not skill:
            raise InputError(f"{table.place(row)}: task {quote(task)} has no skill; give it one.")
        if task:
            links.setdefault(task, []).append(skill)
        elif row < last_task or np.isnan(numbers["level"][row]) or skill in values["skill"]:
            raise InputError(
                f"{table.place(row)} has no task; repeat the task on each of its rows."
            )
        for column, cells in numbers.items():
            owner, field, _ = _NUMBERS[column]
            first_row.setdefault((owner, text[owner][row]), row)
            given = values[owner].setdefault(text[owner][row], {})
            if (
                not np.isnan(cells[row])
                and given.setdefault(field, float(cells[row])) != cells[row]
            ):
                raise InputError(
                    f"{table.place(row)} gives {quote(text[owner][row], 40)} the "
                    f"{column.replace('_', ' ')} {cells[row]:g}, but an earlier row gives "
                    f"{given[field]:g}. Make them agree, or leave one blank."
                )
    skills = []
    for skill, given in values["skill"].items():
        with at(table.place(first_row["skill", skill])):
            if "level" not in given:
                raise InputError(f"the skill {quote(skill)} is unknown, as no row gives its level.")
            skills.append(Skill(skill, **given))  # type: ignore[arg-type]
    with at(table.name):
        tasks = [
            Task(task, tuple(needs), **values["task"].get(task, {}))  # type: ignore[arg-type]
            for task, needs in links.items()
        ]
        return Role(name, tuple(skills), tuple(tasks))


def role_table(role: Role) -> pd.DataFrame:
    """`role` in the form that `read_roles` reads."""
    skills = {skill.name: skill for skill in role.skills}
    pairs = [(t.name, t.weight, t.reach, name) for t in role.tasks for name in t.skills]
    linked = {pair[-1] for pair in pairs}
    unlinked = [("", np.nan, np.nan, name) for name in skills if name not in linked]
    rows = [
        (
            role.name,
            task,
            name,
            (s := skills[name]).level,
            s.decision_share,
            s.weight,
            weight,
            reach,
        )
        for task, weight, reach, name in (*pairs, *unlinked)
    ]
    return pd.DataFrame(rows, columns=list(COLUMNS))


def editable_rows(role: Role) -> tuple[Rows, Rows]:
    """The skills and the tasks as rows to edit. `edited_role` turns them back."""
    skills = [
        {"name": s.name, "level": s.level, "decision_share": s.decision_share, "weight": s.weight}
        for s in role.skills
    ]
    tasks = [
        {"name": t.name, "skills": list(t.skills), "weight": float(t.weight), "reach": t.reach}
        for t in role.tasks
    ]
    return skills, tasks


def edited_role(original: Role, name: str, skill_rows: Rows, task_rows: Rows) -> Role:
    """Blank rows are skipped, and blank optional cells take their defaults."""

    def filled(rows: Rows) -> Iterator[tuple[int, dict[str, Any]]]:
        for number, row in enumerate(rows, 1):
            cells = {key: cell for key, cell in row.items() if cell not in (None, "", [])}
            if cells:
                yield number, cells | {"name": str(cells.get("name", "")).strip()}

    skills, tasks = [], []
    for number, cells in filled(skill_rows):
        with at(f"Skills, row {number}"):
            if cells["name"] and "level" not in cells:
                raise InputError(f"{quote(cells['name'])} has no level; give it one from 0 to 1.")
            skills.append(Skill(**{"level": 0, **cells}))  # a row with no name is refused here
    for number, cells in filled(task_rows):
        with at(f"Tasks, row {number}"):
            tasks.append(Task(**{"skills": (), **cells}))
    source = original.source.removesuffix("; then edited") + "; then edited"
    return replace(
        original, name=name, skills=tuple(skills), tasks=tuple(tasks), source=source, code=""
    )
