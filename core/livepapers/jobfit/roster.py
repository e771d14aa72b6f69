"""Gains across a workforce, by role and by ability band."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from livepapers import files
from livepapers.errors import InputError, at, quote
from livepapers.jobfit.occupations import Release, occupation
from livepapers.jobfit.presets import example_role
from livepapers.jobfit.role_tables import find_columns, names_in, numbers_within
from livepapers.jobfit.roles import BANDS, Group, Role, name_key
from livepapers.jobfit.scenario import Scenario
from livepapers.jobfit.workers import Worker
from livepapers.progress import Progress, silent
from livepapers.tables import Table, read_table

MAX_GROUPS = 5000
COLUMNS = {
    "role": ("job", "job title", "title", "occupation"),
    "headcount": ("count", "people", "employees", "staff", "fte"),
    "ability": ("ability band", "ability level"),
    "band": ("grade",),
}
OPTIONAL = ("band",)
TEMPLATE = (
    Group("Computer Programmers", 12, "low"),
    Group("Computer Programmers", 30, "medium"),
    Group("Computer Programmers", 8, "high"),
    Group("Customer Service Representatives", 60, "low"),
    Group("Customer Service Representatives", 25, "high"),
    Group("Electricians", 10, "medium"),
)
SKETCH = " (sketch)"  # ends the name of a role whose difficulty is assumed
_MEASURES = ["Alone", "With the AI", "Gain"]


def roster_table(groups: Sequence[Group]) -> pd.DataFrame:
    rows = [(group.role, group.headcount, group.ability) for group in groups]
    return pd.DataFrame(rows, columns=["role", "headcount", "ability"])


def read_roster(source: files.Source, name: str | None = None) -> tuple[Group, ...]:
    """Groups from a table with the columns role, headcount, ability and, optionally, band."""
    return roster_from(read_table(source, name, max_rows=MAX_GROUPS))


def roster_from(table: Table) -> tuple[Group, ...]:
    found = find_columns(table, COLUMNS, OPTIONAL)
    headcounts = numbers_within(table, found["headcount"], 100_000_000)
    words = [name_key(cell) for cell in table.text(found["ability"])]
    named = any(word in BANDS for word in words)
    abilities = words if named else numbers_within(table, found["ability"], 1).tolist()
    bands = names_in(table, found["band"]) if "band" in found else [""] * len(table)
    groups = []
    for row, role in enumerate(table.text(found["role"])):
        with at(place := table.place(row)):
            groups.append(Group(role, float(headcounts[row]), abilities[row], bands[row], place))
    return tuple(groups)


@dataclass(frozen=True, eq=False)
class RosterGains:
    """Success alone and with the AI. Means are weighted by headcount."""

    groups: pd.DataFrame
    by_role: pd.DataFrame  # with the compression between each role's weakest and strongest
    by_band: pd.DataFrame


def roster_gains(
    scenario: Scenario,
    release: Release | None = None,
    *,
    progress: Progress = silent,
) -> RosterGains:
    """Assess `scenario.roster`, each role at the τ that gives the scenario's human the baseline.

    A role is one of the scenario's own, or an occupation: rated by `release`, or else a sketch.
    """
    if not sum(group.headcount for group in scenario.roster):
        raise InputError("The roster's headcounts sum to zero; at least one must be positive.")
    jobs: dict[str, Scenario] = {}
    results: dict[tuple[str, Worker], tuple[float, float]] = {}
    rows = []
    for done, group in enumerate(scenario.roster):
        progress(done / len(scenario.roster), "Assessing the roster")
        with at(group.place):
            if group.role not in jobs:
                role = _find_role(group.role, scenario, release)
                jobs[group.role] = at_baseline(replace(scenario, role=role))
            worker = _worker(group, scenario)
        local = jobs[group.role]
        if (group.role, worker) not in results:
            team = replace(local.team, human=worker)
            results[group.role, worker] = local.success(worker), local.success(team)
        alone, together = results[group.role, worker]
        named = group.ability if isinstance(group.ability, str) else f"ability {group.ability:g}"
        rows.append(
            {
                "Role": local.role.name + SKETCH * local.role.sketch,
                "Band": group.band or named.capitalize(),
                "Headcount": group.headcount,
                "Ability": (worker.decision.ability + worker.action.ability) / 2,
                "Threshold": local.tau,
                **dict(zip(_MEASURES, (alone, together, together - alone), strict=True)),
            }
        )
    groups = pd.DataFrame(rows)
    staffed = groups[groups["Headcount"] > 0].sort_values("Ability", kind="stable")
    ends = staffed.groupby("Role")[["Alone", "With the AI"]]
    varied = staffed.groupby("Role")["Ability"].nunique() > 1
    spread = (ends.last() - ends.first()).abs()[varied]
    by_role = _means(staffed.sort_index(), "Role")
    by_role["Compression"] = by_role["Role"].map(spread["Alone"] - spread["With the AI"])
    return RosterGains(groups, by_role, _means(staffed, "Band"))


def at_baseline(scenario: Scenario) -> Scenario:
    """The scenario with the threshold at which its human succeeds with the baseline probability."""
    return replace(scenario, tau=scenario.errors(scenario.human).quantile(scenario.baseline))


def _find_role(name: str, scenario: Scenario, release: Release | None) -> Role:
    for role in (scenario.role, *scenario.own_roles):
        if name_key(role.name) == name_key(name) and not (role.sketch and role.code):
            return role
    role = occupation(name, release, difficulty=scenario.sketch_difficulty)
    return example_role() if role.sketch and role.name == example_role().name else role


def _worker(group: Group, scenario: Scenario) -> Worker:
    worker = scenario.human
    for level, profile in enumerate(worker.profiles):
        if isinstance(group.ability, str):
            ability = profile.ability + BANDS[group.ability] * scenario.gap
        elif (ability := group.ability) < profile.span[0] - 0.001:
            raise InputError(
                f"the ability {quote(ability)} is below {profile.span[0]:g}, "
                "the least that the human's profile allows."
            )
        worker = worker.with_ability(level, ability)
    return worker


def _means(groups: pd.DataFrame, key: str) -> pd.DataFrame:
    totals = groups[_MEASURES].mul(groups["Headcount"], axis=0).join(groups[[key, "Headcount"]])
    totals = totals.groupby(key, sort=False).sum()
    means = totals[_MEASURES].div(totals["Headcount"], axis=0)
    return totals[["Headcount"]].join(means).reset_index()
