"""Editing the open role's skills and tasks in place. Edits that make no valid role yet are kept."""

import uuid
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
import streamlit as st

from livepapers import InputError
from livepapers.jobfit import Role, Scenario
from livepapers.jobfit.role_tables import Rows, editable_rows, edited_role, role_table
from pages._controls import assign
from pages._display import download_table, show_error
from pages.jobfit_views.visit import OWN, ROLE_KEY, Visit, current_visit

_NUMBER = st.column_config.NumberColumn


@dataclass
class _Sheet:
    """An editor reports changes against the rows it was first given, so those stay fixed."""

    rows: Rows
    base: Rows = field(default_factory=list)
    key: str = "not drawn yet"

    def restart(self) -> None:
        self.base, self.key = self.rows, f"job_sheet_{uuid.uuid4().hex}"

    def receive(self) -> None:
        changes = st.session_state[self.key]
        edited = [
            row | changes["edited_rows"].get(index, {}) for index, row in enumerate(self.base)
        ]
        kept = [row for index, row in enumerate(edited) if index not in changes["deleted_rows"]]
        self.rows = kept + [dict(row) for row in changes["added_rows"]]


@dataclass
class _Draft:
    role: Role  # the last valid state
    skills: _Sheet
    tasks: _Sheet
    error: str = ""

    @property
    def skill_names(self) -> list[str]:
        return [str(row.get("name") or "").strip() for row in self.skills.rows]

    @property
    def linked_names(self) -> list[str]:
        return list(dict.fromkeys(n for row in self.tasks.rows for n in row.get("skills") or ()))

    def relink(self, names: dict[str, str | None]) -> None:
        """Rename skills in every task, or with None unlink them."""
        self.tasks.rows = [
            row | {"skills": [new for n in row.get("skills") or () if (new := names.get(n, n))]}
            for row in self.tasks.rows
        ]
        self.tasks.restart()


def _draft_of(role: Role) -> _Draft:
    drafts: list[_Draft] = st.session_state.setdefault("_job_drafts", [])
    drafts[:] = [draft for draft in drafts if draft.error or draft.role == role][-20:]
    if not any(draft.role == role for draft in drafts):
        skills, tasks = editable_rows(role)
        drafts.append(_Draft(role, _Sheet(skills), _Sheet(tasks)))
    return next(draft for draft in drafts if draft.role == role)


def _apply(draft: _Draft, visit: Visit) -> None:
    """Make the draft the open role. The first edit of a shipped role makes the visitor's copy."""
    name, copy = draft.role.name, 0
    if visit.roles.get(name) != draft.role:
        while not copy or name in visit.roles:
            copy += 1
            name = f"{draft.role.name} (edited{f' {copy}' * (copy > 1)})"
    try:
        role = edited_role(draft.role, name, draft.skills.rows, draft.tasks.rows)
        assign(visit.keep(role))
        draft.role, draft.error = role, ""
    except InputError as error:
        draft.error = str(error)


def show(scenario: Scenario) -> None:
    visit, draft = current_visit(), _draft_of(scenario.role)

    def skills_changed() -> None:
        before = draft.skill_names
        draft.skills.receive()
        after = draft.skill_names
        if before != after:  # the task editor's choices change, which restarts it
            pairs = zip(before, after, strict=True) if len(before) == len(after) else ()
            draft.relink(
                {old: new for old, new in pairs if new and old not in after and new not in before}
            )
        _apply(draft, visit)

    def tasks_changed() -> None:
        draft.tasks.receive()
        _apply(draft, visit)

    def unlink() -> None:
        draft.relink(dict.fromkeys(unknown))
        _apply(draft, visit)

    st.caption(
        "Edit any cell, add a row at the foot, or select rows to delete them. Every tab follows. "
        "The first edit makes your own copy of the role."
    )
    unknown = [name for name in draft.linked_names if name not in draft.skill_names]
    with st.container():  # always there, so that a message does not remount the editors
        if draft.error:
            show_error(f"{draft.error} Your edits are kept; results show the last valid role.")
        if unknown:
            st.button("Remove the links to deleted skills", key="job_unlink", on_click=unlink)
    skill_columns = {
        "name": st.column_config.TextColumn("Skill", width="large"),
        "level": _NUMBER("Level, s", help="How hard the skill is here, from 0 to 1."),
        "decision_share": _NUMBER(
            "Decision share, λ", help="How much of it is deciding, from 0 to 1.", default=0.5
        ),
        "weight": _NUMBER("Weight, w", help="Its importance within a task.", default=1.0),
    }
    _show_sheet(draft.skills, skill_columns, skills_changed, "Skills")
    choices = list(dict.fromkeys([*filter(None, draft.skill_names), *unknown]))
    task_columns = {
        "name": st.column_config.TextColumn("Task", width=330),
        "skills": st.column_config.MultiselectColumn("Skills it needs", options=choices, width=400),
        "weight": _NUMBER("Weight, v", help="Its importance within the job.", default=1.0),
        "reach": _NUMBER("Reach", help="The share that an AI can take on, 0 to 1.", default=1.0),
    }
    _show_sheet(draft.tasks, task_columns, tasks_changed, "Tasks")
    _show_actions(scenario.role, visit)


def _show_sheet(sheet: _Sheet, columns: dict[str, Any], on_change: Any, title: str) -> None:
    if sheet.key not in st.session_state:  # first drawn, or back from another tab
        sheet.restart()
    rows = [row | {"skills": row.get("skills") or []} for row in sheet.base]
    frame = pd.DataFrame(rows, columns=list(columns))
    numbers = [name for name in columns if name not in ("name", "skills")]
    st.data_editor(
        frame.astype(dict.fromkeys(numbers, float) | {"name": "str"}),
        key=sheet.key,
        num_rows="dynamic",
        hide_index=True,
        height=299,
        column_config=columns,
        on_change=on_change,
        alt=f"{title} of the open role",
    )


def _show_actions(role: Role, visit: Visit) -> None:
    def delete() -> None:
        visit.roles.pop(role.name, None)
        assign({ROLE_KEY: "programmer"})

    with st.container(horizontal=True):
        download_table("Download this role", lambda: role_table(role), "role", "job_role_csv")
        if st.session_state[ROLE_KEY].startswith(OWN):
            st.button(
                "Delete this role", key="job_delete", icon=":material/delete:", on_click=delete
            )
