"""The Your data tab: edit or upload roles, fit a profile, assess a roster, save or reopen."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import pandas as pd
import streamlit as st

from livepapers import jobfit
from livepapers.jobfit import Scenario, fitting, role_tables, roster
from livepapers.jobfit.figures.workforce import fit_chart, roster_chart
from livepapers.jobfit.saved import scenario_json
from livepapers.jobfit.sharing import SCENARIO_FILE, example_name
from livepapers.jobfit.wording import DISCLAIMER, describe_profile
from livepapers.jobfit.workers import LEVELS
from livepapers.tables import FILE_TYPES, Table, read_table
from livepapers.text import markdown_text
from pages._controls import assign, choice
from pages._display import download, download_table, show_chart
from pages._tables import pick_columns, show_preview
from pages._uploads import Upload, upload, upload_digest, uploaded
from pages._work import background
from pages.jobfit_views import editor
from pages.jobfit_views.controls import NOISES, SHAPES, tab_slider
from pages.jobfit_views.results import show_results
from pages.jobfit_views.settings import all_values, profile_values
from pages.jobfit_views.visit import OWN, current_visit

_PARAMETERS = {"a": "Ability, a", "c": "Start, c", "beta": "Exponent, β", "sigma": "Noise, σ"}


def show(scenario: Scenario) -> None:
    parts: dict[str, tuple[str, Callable[[Scenario], None]]] = {
        "edit": ("Edit the role", editor.show),
        "roles": ("Upload roles", _show_roles),
        "fit": ("Fit a profile", _show_fit),
        "roster": ("Roster", _show_roster),
        "file": ("Save or open", _show_file),
    }
    part = choice(
        "What to do",
        "job_data",
        {name: label for name, (label, _) in parts.items()},
        help="Your files and edits are yours alone, and last until you close the page.",
        style="segments",
        label_visibility="collapsed",
    )
    parts[part][1](scenario)


def _table_input(
    noun: str,
    about: str,
    template: Callable[[], pd.DataFrame],
    columns: Mapping[str, Sequence[str]],
    optional: Sequence[str],
    max_rows: int,
    on_remove: Callable[[], None] = lambda: None,
) -> Table | None:
    """A template, an upload and its preview. Returns the table once its columns are known."""
    left, right = st.columns(2, gap="medium")
    with left:
        st.markdown(about)
        download_table("Download a template", template, f"{noun}-template", f"job_{noun}_template")
    with right:
        table = upload(
            f"Your {noun}",
            f"job_{noun}",
            lambda file: read_table(file.content, file.name, max_rows=max_rows),
            types=FILE_TYPES,
            help=f"CSV, Excel or Parquet, with up to {max_rows:,} rows.",
            on_change=lambda table: None if table else on_remove(),
        )
    if table is None:
        return None
    with st.expander("How the file was read", expanded=bool(table.notices)):
        show_preview(table)
    return pick_columns(table, columns, f"job_{noun}_column", optional)


def _show_roles(scenario: Scenario) -> None:
    visit = current_visit()

    def forget() -> None:  # a role that has been edited since is no longer the file's
        visit.roles = {
            k: role for k, role in visit.roles.items() if role not in visit.uploaded_roles
        }
        visit.uploaded_roles = ()

    table = _table_input(
        "roles",
        "One row for each link from a **task** to a **skill**, with its **level** from 0 to "
        "1. Optional: role (for several in one file), decision share, skill weight, task weight "
        "and reach. The template is the open role.",
        lambda: role_tables.role_table(scenario.role),
        role_tables.COLUMNS,
        role_tables.OPTIONAL,
        role_tables.MAX_LINKS,
        forget,
    )
    if table is None:
        return
    roles = role_tables.roles_from(table)
    if roles != visit.uploaded_roles:
        opened = visit.keep(*roles)
        visit.uploaded_roles = roles
        visit.rerun_with(opened)
    rows = [(role.name, len(role.skills), len(role.tasks), role.reach) for role in roles]
    columns = ["Role, now in the sidebar", "Skills", "Tasks", "Reach"]
    show_results(pd.DataFrame(rows, columns=columns), "The roles in your file")
    if absent := [name for name in role_tables.OPTIONAL[1:] if not table.find(name)]:
        listed = ", ".join(name.replace("_", " ") for name in absent)
        st.caption(f"Not in the file: {listed}. A decision share defaults to 0.5, the others to 1.")


def _show_fit(scenario: Scenario) -> None:
    table = _table_input(
        "records",
        "One row for each piece of scored work by one worker or model: its **difficulty** and the "
        "**score**, both from 0 to 1. Until you upload some, the template's made-up records show.",
        fitting.example_records,
        fitting.COLUMNS,
        (),
        fitting.MAX_RECORDS,
    )
    if table is None and uploaded("job_records") is not None:
        return
    records = fitting.records_from(table or Table.from_frame(fitting.example_records()))
    left, right = st.columns([3, 2], gap="medium")
    with right, st.container(horizontal=True):
        shape = choice("Curve", "job_fit_shape", SHAPES, help="How ability falls with difficulty.")
        noise = choice("Noise", "job_fit_noise", NOISES, help="How scores scatter around it.")
    with left:
        fit = background(
            "job_fit",
            (records.difficulty.tobytes(), records.score.tobytes(), shape, noise),
            lambda progress: jobfit.fit_profile(records, shape, noise, progress=progress),
            label="Fitting the profile",
        )
        if fit is None:
            return
        show_chart(fit_chart(records, fit), "job_fit_chart")
    with right:
        _show_estimates(fit, len(records.score))


def _show_estimates(fit: fitting.ProfileFit, count: int) -> None:
    rows = [
        (_PARAMETERS[name], f"{value:.3f}", "{:.3f} to {:.3f}".format(*fit.intervals[name]))
        for name, value in fit.estimates.items()
    ]
    table = pd.DataFrame(rows, columns=["Parameter", "Estimate", "95% interval"])
    st.dataframe(table, hide_index=True, alt="The fitted parameters")
    note = (
        f"{describe_profile(fit.profile)}. Typical miss {fit.residual:.3f} over {count:,} records."
    )
    st.caption(markdown_text(note))
    scored = choice(
        "The records score",
        "job_fit_level",
        {"whole": "Whole skills", "decision": "Decisions", "action": "Actions"},
        help="A fit to whole skills is halved between the two subskills, which add up to it.",
        style="segments",
    )
    profile = fit.for_subskills() if scored == "whole" else fit.profile
    levels = LEVELS if scored == "whole" else [scored]
    with st.container(horizontal=True):
        for who, name in (("human", "human"), ("ai", "AI")):
            values = {k: v for one in levels for k, v in profile_values(who, one, profile).items()}
            st.button(f"Use for the {name}", key=f"job_use_{who}", on_click=assign, args=(values,))


def _show_roster(scenario: Scenario) -> None:
    visit = current_visit()

    def forget() -> None:
        visit.roster = ()

    table = _table_input(
        "roster",
        "One row for each group: its **role** (yours, or an occupation's title or code), "
        "**headcount** and **ability** (low, medium or high, or from 0 to 1). An optional band "
        "column names the groups. Until you upload one, the template's made-up roster shows.",
        lambda: roster.roster_table(roster.TEMPLATE),
        roster.COLUMNS,
        roster.OPTIONAL,
        roster.MAX_GROUPS,
        forget,
    )
    if table is not None:
        if (groups := roster.roster_from(table)) != visit.roster:
            visit.roster = groups
            visit.rerun_with({})
    elif uploaded("job_roster") is not None:
        return
    with st.container(horizontal=True, gap="medium"):
        scenario = tab_slider(tab_slider(scenario, "baseline"), "gap")
    scenario, release = replace(scenario, roster=scenario.roster or roster.TEMPLATE), visit.release
    gains = background(
        "job_roster_gains",
        (scenario, release, upload_digest("job_roster")),
        lambda progress: jobfit.roster_gains(scenario, release, progress=progress),
        label="Assessing the roster",
    )
    if gains is None:
        return
    left, right = st.columns(2, gap="medium")
    with left:
        show_chart(roster_chart(gains.by_band, "Band"), "job_by_band")
    with right:
        show_chart(roster_chart(gains.by_role, "Role"), "job_by_role")
    show_results(gains.by_role, "Gains by role")
    st.caption("Compression is how far the AI narrows the gap between a role's top and bottom.")
    show_results(gains.groups, "Gains by roster row")
    download_table("Download the gains", lambda: gains.groups, "roster-gains", "job_gains_csv")
    sketches = f"A sketch assumes a difficulty of {scenario.sketch_difficulty:g}; do not rank it."
    st.caption(
        f"{DISCLAIMER} {sketches * bool(gains.groups['Role'].str.endswith(roster.SKETCH).any())}"
    )


def _show_file(scenario: Scenario) -> None:
    visit = current_visit()

    def reopen(file: Upload) -> None:
        saved = jobfit.load_scenario(file.content, file.name)
        example = example_name(saved.role)
        values = all_values(saved, example or OWN + saved.role.name)
        if roles := (*saved.own_roles, *([] if example else [saved.role])):
            visit.keep(*roles)
        visit.roster = saved.roster
        assign(values)

    left, right = st.columns(2, gap="medium")
    with left:
        st.markdown(
            "One JSON file holds the open role, your other roles, both workers, the roster and "
            "every setting. It opens here or in Python, with no O\\*NET release loaded."
        )
        download(
            "Save the scenario",
            lambda: scenario_json(scenario),
            SCENARIO_FILE,
            "job_save",
            mime="application/json",
            type="primary",
        )
    with right:
        help = "It sets every control, and replaces the roster and any role of the same name."
        upload("Open a saved scenario", "job_scenario", reopen, types=["json"], help=help)
