"""The 923 occupations that ship with the lab, as sketches, and looking a role up by name."""

import difflib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from livepapers.errors import InputError, check_range, quote
from livepapers.files import check_format
from livepapers.jobfit import activities
from livepapers.jobfit.roles import Role, Skill, Task, name_key

TASKS_FILE = Path(__file__).parent / "data" / "tasks.parquet"
TASKS_FORMAT = 1
SKETCH_DIFFICULTY = 0.5


@dataclass(frozen=True, eq=False)
class Release:
    """An O*NET database release: a role for each rated occupation, by code."""

    version: str
    roles: Mapping[str, Role] = field(repr=False)
    titles: Mapping[str, str] = field(repr=False)  # unrated occupations too
    notices: tuple[str, ...] = ()


@cache
def _shipped() -> pa.Table:
    table = pq.ParquetFile(TASKS_FILE).read(use_threads=False)
    check_format(TASKS_FILE.name, table.schema.metadata[b"format"].decode(), TASKS_FORMAT)
    return table


def _pairs(key: str, value: str) -> dict[str, str]:
    return dict(zip(_shipped()[key].to_pylist(), _shipped()[value].to_pylist(), strict=True))


@cache
def shipped_titles() -> Mapping[str, str]:
    """Titles by O*NET-SOC code, in alphabetical order."""
    return dict(sorted(_pairs("code", "title").items(), key=lambda pair: pair[1]))


@cache
def activity_titles() -> Mapping[str, str]:
    return _pairs("activity", "activity_title")


def shipped_tasks(code: str) -> dict[int, tuple[str, tuple[str, ...]]]:
    """An occupation's task statements and their detailed activities, by task id."""
    statements, detailed = {}, defaultdict(list)
    for row in _shipped().filter(pc.equal(_shipped()["code"], code)).to_pylist():
        statements[row["task_id"]] = row["task"]
        detailed[row["task_id"]].append(row["activity"])
    return {number: (text, tuple(detailed[number])) for number, text in statements.items()}


def sketch(code: str, difficulty: float = SKETCH_DIFFICULTY) -> Role:
    """Real tasks, with their general work activities as skills of one assumed difficulty."""
    check_range("The sketch's difficulty", difficulty, 0, 1)
    tasks, used = {}, set()
    for text, detailed in shipped_tasks(code).values():
        general = sorted({activities.general(activity) for activity in detailed})
        names = tuple(activities.LABELS[activity] for activity in general)
        tasks[text] = Task(text, names, 1.0, activities.reach(general), detailed)
        used.update(general)
    skills = tuple(
        Skill(activities.LABELS[one], difficulty, activities.decision_share([one]), 1.0, (one,))
        for one in sorted(used)
    )
    source = f"A sketch: tasks from O*NET data, all at an assumed difficulty of {difficulty:g}"
    return Role(shipped_titles()[code], skills, tuple(tasks.values()), source, True, code)


def occupation(
    name: str, release: Release | None = None, *, difficulty: float = SKETCH_DIFFICULTY
) -> Role:
    """The occupation with this title or O*NET-SOC code.

    It is a full role if `release` rates it, and otherwise a sketch of the given `difficulty`.
    """
    titles = {**shipped_titles(), **(release.titles if release else {})}
    wanted = name_key(name)
    codes = {name_key(title): code for code, title in (*shipped_titles().items(), *titles.items())}
    code = codes.get(wanted) or next((c for c in (wanted, f"{wanted}.00") if c in titles), None)
    if code is None:
        near = [title for title in codes if wanted in title][:3]
        near = near or difflib.get_close_matches(wanted[:200], codes, cutoff=0.7)
        hint = " or ".join(repr(titles[codes[title]]) for title in near)
        advice = f"Did you mean {hint}?" if near else "Use an occupation's title or code."
        raise InputError(f"There is no role {quote(name)}. {advice}")
    if release and code in release.roles:
        return release.roles[code]
    if code not in shipped_titles():
        raise InputError(f"{quote(titles[code])} has no tasks or no skill ratings in O*NET data.")
    return sketch(code, difficulty)


def search(words: str) -> dict[str, str]:
    """Codes whose title or code has every word, then those with such a task, beside that task."""

    def matching(other: str) -> pa.Table:
        hits = _shipped()
        for word in words.split()[:10]:
            found = (pc.match_substring(hits[c], word, ignore_case=True) for c in ("title", other))
            hits = hits.filter(pc.or_(*found))
        return hits

    by_task = matching("task")
    results = dict.fromkeys(matching("code")["code"].to_pylist(), "")
    for code, task in zip(by_task["code"].to_pylist(), by_task["task"].to_pylist(), strict=True):
        results.setdefault(code, task)
    return results


def chain(task: Task, skill: Skill) -> str:
    """How O*NET data leads from a task to a skill, through a detailed and a general activity."""
    if not task.activities:
        return "Given directly"
    steps = [
        f"{activity_titles().get(detailed, detailed).rstrip('.')} → "
        f"{activities.LABELS.get(general, general)}"
        for detailed in task.activities
        if (general := activities.general(detailed)) in (skill.activities or ())
        or skill.activities is None
    ]
    return "; ".join(steps) or "The task reaches no rated skill, so it is given them all"
