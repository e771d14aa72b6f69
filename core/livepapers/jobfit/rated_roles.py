"""Turning the tables of an O*NET release into a role for each rated occupation."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from livepapers.errors import at, quote
from livepapers.jobfit import activities
from livepapers.jobfit.occupations import Release
from livepapers.jobfit.roles import Role, Skill, Task
from livepapers.progress import Progress

IMPORTANT = 3.0  # on the importance scale of 1 to 5
FEWEST_SKILLS = 5
OPTIONAL_TABLE = "Task Ratings"
SCALES = {"IM": (1, 5), "LV": (0, 7)}  # importance and level


def _rows(table: pd.DataFrame, *columns: str) -> Iterator[Any]:
    return zip(*(table[column].tolist() for column in columns), strict=True)


def build_release(version: str, tables: Mapping[str, pd.DataFrame], progress: Progress) -> Release:
    titles: dict[str, str] = dict(_rows(tables["Occupation Data"], "code", "title"))
    skills = _kept_skills(tables["Skills"], tables["Skills to Work Activities"])
    detailed, statements = defaultdict(list), defaultdict(list)
    for code, task, activity in _rows(tables["Tasks to DWAs"], "code", "task", "activity"):
        detailed[code, task].append(activity)
    importance = {}
    if OPTIONAL_TABLE in tables:
        rated = _rows(tables[OPTIONAL_TABLE], "code", "task", "value")
        importance = {(code, task): (value - 1) / 4 for code, task, value in rated}
    for code, task, text, kind in _rows(tables["Task Statements"], "code", "task", "text", "type"):
        statements[code].append((task, text, kind))

    source = f"Ratings from the O*NET {version or '(version unknown)'} Database"
    roles, codes = {}, [code for code in titles if code in skills and code in statements]
    for done, code in enumerate(codes):
        progress(done / len(codes), "Building a job for each occupation")
        ratings = [importance.get((code, task)) for task, _, _ in statements[code]]
        weights = _task_weights(ratings, [kind for _, _, kind in statements[code]])
        with at(f"Occupation {quote(code)}"):
            tasks = {
                text: _task(text, weight, detailed[code, task], skills[code])
                for (task, text, _), weight in zip(statements[code], weights, strict=True)
            }
            roles[code] = Role(
                titles[code], skills[code], tuple(tasks.values()), source, False, code
            )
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
        ratings[ratings.scale == scale].drop_duplicates(["code", "skill"]) for scale in SCALES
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
