"""The Occupations tab: search, loading O*NET ratings, and all rated occupations compared."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from livepapers import jobfit
from livepapers.charts import ORANGE
from livepapers.jobfit import Scenario, comparison
from livepapers.jobfit.figures.workforce import comparison_chart
from livepapers.jobfit.occupations import Release, search, shipped_titles
from livepapers.jobfit.onet import check_tables
from livepapers.jobfit.prefetch import VERSION
from livepapers.jobfit.roster import at_baseline
from livepapers.tables import FILE_TYPES, read_table
from livepapers.text import markdown_text
from pages._controls import assign, choice, text
from pages._display import input_errors, show_chart
from pages._plot import Point
from pages._tables import pick_columns, show_preview
from pages._uploads import Upload, upload
from pages._work import background
from pages.jobfit_views.controls import tab_slider
from pages.jobfit_views.results import show_results
from pages.jobfit_views.settings import DEFAULT
from pages.jobfit_views.visit import ROLE_KEY, Visit, current_visit


def show(scenario: Scenario) -> None:
    visit = current_visit()
    release = visit.release
    left, right = st.columns([3, 2], gap="medium")
    with left:
        _show_search(release)
    with right, st.container(border=True):
        _show_loading(visit, release)
    baseline, button = st.columns([1, 2], gap="medium", vertical_alignment="center")
    with baseline:
        scenario = tab_slider(scenario, "baseline")
    button.button(
        "Set the open role's threshold to this baseline",
        key="job_rebase",
        icon=":material/adjust:",
        help="No one threshold suits every role: easy ones always meet it, hard ones never.",
        on_click=lambda: assign({"job_tau": round(at_baseline(scenario).tau, 5)}),
    )
    if release:
        _show_comparison(scenario, release)
    else:
        _show_role(scenario)
    measured = comparison.measured_agreement()
    st.caption(
        f"Measured with the presets on {measured['occupations']} occupations of release 29.0: the "
        f"fall in mean error has a rank correlation of {measured['fall']:.2f} with the GPT-4 "
        f"exposure ratings of Eloundou and colleagues, and reach alone {measured['reach']:.2f}. "
        "The agreement comes from reach, so it does not validate the model."
    )


def _show_search(release: Release | None) -> None:
    words = text(
        "Search 923 occupations by title, code or task",
        "job_search",
        help="Every word must appear. Click a row to open that occupation.",
        placeholder="nurse, 23-1011, write reports",
        icon=":material/search:",
        max_chars=200,
    )
    titles = shipped_titles()
    found = search(words) if words.strip() else dict.fromkeys(titles, "")
    if not found:
        st.caption("No title, code or task has all of those words. Try fewer.")
        return
    rated = release.roles if release else {}
    table = pd.DataFrame(
        {
            "Occupation (click to open)": [titles[code] for code in found],
            "Kind": ["Rated" if code in rated else "Sketch" for code in found],
            "Code": list(found),
            "Matching task": list(found.values()),
        }
    )

    def open_selected() -> None:
        for row, _ in st.session_state["job_found"]["selection"]["cells"]:
            assign({ROLE_KEY: table["Code"].iloc[row]})

    st.dataframe(
        table if any(found.values()) else table.drop(columns="Matching task"),
        hide_index=True,
        height=266 if len(table) > 7 else "auto",
        key="job_found",
        on_select=open_selected,
        selection_mode="single-cell",
        alt="Occupations that match the search",
    )


def _show_loading(visit: Visit, release: Release | None) -> None:
    if release:
        whose = "your upload" if visit.uploaded_release else "the official download"
        st.markdown(f"**{markdown_text(f'O*NET {release.version} data is loaded, from {whose}')}**")
        st.caption(markdown_text(" ".join(release.notices)))
    else:
        st.markdown("**Load skill ratings**")
        st.caption(
            markdown_text(
                "Until then an occupation is a sketch: real tasks, one assumed difficulty, and no "
                f"place in a comparison. O*NET {VERSION} data is about 13 MB, and is kept."
            )
        )
        if (
            background(
                "job_download",
                VERSION,
                lambda progress: jobfit.download_release(progress=progress),
                label="The download",
                button="Download from onetcenter.org",
            )
            and visit.release
        ):
            visit.rerun_with({})

    def accept(file: Upload) -> Upload:
        check_tables(file.content, file.name)
        return file

    def forget(file: Upload | None) -> None:
        visit.uploaded_release = visit.uploaded_release if file else None

    file = upload(
        "Or upload a release's zip",
        "job_zip",
        accept,
        types=["zip"],
        help="The text or Excel zip of the O\\*NET database. Only you see it, and it is not kept.",
        on_change=forget,
    )
    if file:
        read = background(
            "job_read_zip",
            file.digest,
            lambda progress: jobfit.read_release(file.content, file.name, progress=progress),
            label="Reading the release",
        )
        if read and read is not visit.uploaded_release:
            visit.uploaded_release = read
            visit.rerun_with({})


def _show_role(scenario: Scenario) -> None:
    role = scenario.role
    st.markdown(f"**{markdown_text(f'{role.name}: {role.reach:.0%} within reach of the AI')}**")
    st.dataframe(
        pd.DataFrame([(task.name, task.reach) for task in role.tasks], columns=["Task", "Reach"]),
        hide_index=True,
        column_config={
            "Task": st.column_config.TextColumn(width=800),
            "Reach": st.column_config.ProgressColumn(
                min_value=0, max_value=1, format="percent", color=ORANGE
            ),
        },
        alt="The open role's tasks, and the share of each that is not physical",
    )


def _show_comparison(scenario: Scenario, release: Release) -> None:
    # Opening a role, or moving its threshold, changes nothing here.
    settings = replace(scenario, role=DEFAULT.role, tau=DEFAULT.tau, own_roles=(), roster=())
    table = background(
        "job_compare",
        (release, settings),
        lambda progress: jobfit.compare_occupations(release, settings, progress=progress),
        label="Comparing occupations",
    )
    if table is None:
        return

    def open_clicked(point: Point) -> None:
        if point["trace"] == 0:
            row = table.iloc[point["index"]]
            assign({ROLE_KEY: row["Code"], "job_tau": round(float(row["Threshold"]), 5)})

    place = st.container()
    options = {"Gain": "Gain in success", comparison.FALL: "Fall in mean error"}
    help = "Gain in success levels off as the pair nears 100%; the fall in mean error does not."
    measure = choice("Compare by", "job_measure", options, help=help, style="segments")
    with place:
        chart = comparison_chart(table, measure, scenario.role.code)
        show_chart(chart, "job_comparison", open_clicked)
    details = st.expander(
        "The table, and agreement with an exposure index", key="job_details", on_change="rerun"
    )
    if details.open:
        with details, input_errors():
            show_results(table.sort_values(measure, ascending=False), "Every rated occupation")
            _show_agreement(table)


def _show_agreement(table: pd.DataFrame) -> None:
    exposure = upload(
        "An exposure index",
        "job_exposure",
        lambda file: read_table(file.content, file.name),
        types=FILE_TYPES,
        help="A table of occupation codes and scores, such as occ_level.csv of GPTs are GPTs.",
    )
    if exposure is None:
        return
    show_preview(exposure)
    if picked := pick_columns(exposure, comparison.EXPOSURE_COLUMNS, "job_exposure_column"):
        found = comparison.agreement(table, comparison.exposure_from(picked))
        st.markdown(
            f"Over {found['occupations']} occupations, the rank correlation is "
            f"**{found['fall']:.2f}** for the fall in mean error and **{found['reach']:.2f}** for "
            "reach alone. Agreement does not validate the model."
        )
