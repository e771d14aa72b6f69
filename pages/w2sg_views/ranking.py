"""The opening tab: the ranking, its check against real training, and how far to trust it."""

from collections.abc import Callable

import numpy as np
import streamlit as st

from livepapers.text import markdown_text
from livepapers.w2sg import Ranking, sweep, wording
from livepapers.w2sg.examples import EXAMPLES
from livepapers.w2sg.figures.pool import agreement_grid, grid_settings, ranking_chart, settings_map
from livepapers.w2sg.ranking import MIN_FOR_CORRELATION
from pages._controls import assign
from pages._display import download_table, show_chart, show_notice
from pages._plot import Point
from pages._work import background
from pages.w2sg_views.scenario import PAIR, VIEW, Scenario, settings_controls


def show(scenario: Scenario) -> None:
    ranking, pool = scenario.ranking, scenario.study.supervisors

    def open_pair(index: int) -> None:
        if PAIR not in st.session_state:  # a control that was never drawn stays out of the link
            st.query_params[PAIR] = pool[index].name
        assign({PAIR: pool[index].name, VIEW: "One pair"})

    chart = ranking_chart(ranking, scenario.unit)
    show_chart(chart, "w2s_ranking", _on_click(len(pool), open_pair))
    about = EXAMPLES[scenario.task].description if scenario.task in EXAMPLES else ""
    setting = f"Strong model: {scenario.study.strong_name}, on {scenario.study.rows:,} rows."
    st.caption(markdown_text(f"{about} {setting} Click a supervisor to inspect it."))
    st.markdown("**How far to trust it.** " + markdown_text(" ".join(wording.trust(ranking))))
    if ranking.warnings:
        show_warnings(ranking)
    fold = st.expander("How much do the settings matter?", key="w2s_map", bind="query-params")
    if fold.open:
        with fold:
            _show_map(scenario)
    _show_table(ranking)


def show_warnings(ranking: Ranking) -> None:
    """All in one box, since each element adds to a slider's delay."""
    st.warning("\n\n".join(map(markdown_text, ranking.warnings)), icon=":material/warning:")


def _on_click(count: int, act: Callable[[int], None]) -> Callable[[Point], None]:
    """A click handler that calls `act` with the number that the point carries."""

    def clicked(point: Point) -> None:
        if isinstance(carried := point["customdata"], int) and 0 <= carried < count:
            act(carried)

    return clicked


def _show_map(scenario: Scenario) -> None:
    study = scenario.study
    if len(study.supervisors) < MIN_FOR_CORRELATION:
        show_notice(f"The map needs at least {MIN_FOR_CORRELATION} supervisors.")
        return
    swept = study.swept or background(
        "w2s_sweep", study, lambda progress: sweep(study, progress), label="Trying other settings"
    )
    if swept is None:
        return
    grid = agreement_grid(scenario.ranking, swept)
    if np.isnan(grid).all():
        show_notice("These supervisors tie at every setting, so there is no order to compare.")
        return
    select = _on_click(grid.size, lambda c: assign(settings_controls(grid_settings(c))))
    show_chart(settings_map(scenario.ranking, grid), "w2s_grid", select)
    low, median, high = np.nanquantile(grid, (0, 0.5, 1))
    st.caption(
        f"From {low:.2f} to {high:.2f}, with median {median:.2f}. Click a cell to try it. "
        "Choosing the best cell with these labels would flatter the metric."
    )


def _show_table(ranking: Ranking) -> None:
    number, labels = st.column_config.NumberColumn, ranking.study.labels
    columns = {
        "rank": number("Rank"),
        "supervisor": st.column_config.TextColumn("Supervisor"),
        **{name: number(symbol, format="%.3f") for name, symbol in wording.SYMBOLS.items()},
        "dimension": number("Dimension"),
    }
    if labels is not None:
        style = "percent" if labels.classes else "%.3f"
        step, name = 0.001, wording.score_name(labels)
        columns |= {
            "student_rank": number("True rank", help="By the student's mean squared error."),
            "weak_score": number("Weak", format=style, step=step, help=f"Its own test {name}."),
            "student_score": number("Student", format=style, step=step, help=f"Test {name}."),
            "recovered": number(
                "Recovered",
                format="percent",
                step=0.01,
                help="Performance gap recovered. Undefined unless the ceiling clearly leads.",
            ),
        }
    columns["caution"] = st.column_config.TextColumn("Caution")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**The ranking**", width="stretch")
        download_table("Download the ranking", lambda: ranking.table, "ranking", "w2s_table_csv")
    st.dataframe(
        ranking.table[list(columns)].round({"recovered": 2}).round(3),  # the grid would truncate
        column_config=columns,
        hide_index=True,
        placeholder="undefined",
        key="w2s_table",
        alt="The supervisors from best to worst, with their metrics",
    )
