"""Figures of a whole pool: the ranking, and how far to trust it."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from livepapers.charts import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    SEQUENTIAL,
    Chart,
    Spec,
    fixed_margins,
    house_layout,
    merged,
    new_figure,
    quick_figure,
    translucent,
)
from livepapers.text import chart_text
from livepapers.w2sg.metric import Floats, Settings
from livepapers.w2sg.ranking import (
    METRICS,
    PREDICTORS,
    STRONG_GRID,
    WEAK_GRID,
    Correlation,
    Ranking,
)
from livepapers.w2sg.wording import SYMBOLS

SHAPES = ("circle", "square", "diamond", "triangle-up", "x", "triangle-down", "star", "pentagon")
MOST_BARS = 20
_SHORT = 30  # characters of a name that fit in a legend or on an axis


def short(name: str) -> str:
    """A user's name for a label. The end is kept, since that is where names differ."""
    return chart_text(name if len(name) <= _SHORT + 6 else f"{name[:10]}…{name[-_SHORT + 8 :]}")


def _metric_axis(by: str) -> str:
    return f"{METRICS[by]}<br>({'higher' if by == 'cka' else 'lower'} is better)"


def ranking_chart(ranking: Ranking, unit: str = "") -> Chart:
    return _against_error(ranking, unit) if ranking.trained else _bars(ranking)


def _against_error(ranking: Ranking, unit: str) -> Chart:
    symbol = SYMBOLS[ranking.by]
    y_title = "Student's mean squared error" + (f", ({unit})²" if unit else "")
    layout = merged(
        house_layout(_metric_axis(ranking.by), y_title, 480),
        fixed_margins(76, 46, 72, long_legend=True),
    )
    traces = [*_points(ranking), *_guides(ranking)]
    if ranking.correlations:
        traces += _correlation_bars(ranking)
        scale = {"anchor": "y2", "range": [-1, 1.02], "tickvals": [-1, 0, 1], "automargin": False}
        rows = [len(ranking.correlations) - 0.6, -0.9]
        layout["xaxis"]["domain"] = [0, 0.58]
        layout["xaxis2"] = _side_axis("Correlation with<br>the true order", 0.67) | scale
        layout["yaxis2"] = {"anchor": "x2", "range": rows, "visible": False}
    figure = quick_figure(({"type": "scatter"} | trace for trace in traces), layout)
    return Chart(
        f"{symbol} against what really happens, one point per supervisor",
        f"Scatter of {symbol} against the student's test error for {len(ranking.ranks)} "
        "supervisors, beside each predictor's rank correlation with that error and its interval.",
        figure,
        ranking.table,
        min_width=520,
    )


def _points(ranking: Ranking) -> Iterator[Spec]:
    """A shape for each model. A point carries its supervisor's index, for clicks."""
    pool = ranking.study.supervisors
    families = [one.family for one in pool]
    if len(set(families)) > len(SHAPES):
        families = ["Supervisors"] * len(pool)
    look = {"size": 10, "color": translucent(BLUE, 0.5), "line": {"color": BLUE, "width": 1.2}}
    for shape, family in zip(SHAPES, dict.fromkeys(families), strict=False):
        members = [index for index, name in enumerate(families) if name == family]
        yield {
            "x": ranking.columns[ranking.by][members].tolist(),
            "y": ranking.columns["student_error"][members].tolist(),
            "customdata": members,
            "text": [chart_text(pool[index].name) for index in members],
            "name": short(family),
            "mode": "markers",
            "marker": {"symbol": shape, **look},
            "hovertemplate": "%{text}<br>Metric %{x:.3f}, error %{y:.3g}<extra></extra>",
        }


def _guides(ranking: Ranking) -> Iterator[Spec]:
    """The ring around the pick, and the ceiling's error."""
    x, pick = ranking.columns[ranking.by], int(ranking.ranks.argmin())
    quiet = {"showlegend": False, "hoverinfo": "skip", "cliponaxis": False}
    yield {
        "x": [x[pick]],
        "y": [ranking.columns["student_error"][pick]],
        "text": ["The pick"],
        "mode": "markers+text",
        "marker": {"symbol": "circle-open", "size": 22, "color": ORANGE, "line": {"width": 2}},
        "textposition": "top center",
        "textfont": {"color": ORANGE},
        **quiet,
    }
    # The label goes under the poor end, which is clear of points.
    good_end, poor_end = x[pick], x[ranking.ranks.argmax()]
    yield {
        "x": [good_end, poor_end],
        "y": [ranking.columns["ceiling_error"][0]] * 2,
        "text": ["", "Ceiling: true labels"],
        "mode": "lines+markers+text",
        "marker": {"size": 8, "opacity": 0},  # keeps the label off the line
        "line": {"color": GREEN, "dash": "dash", "width": 1.5},
        "textposition": "bottom left" if poor_end > good_end else "bottom right",
        "textfont": {"color": GREEN},
        **quiet,
    }


def _correlation_bars(ranking: Ranking) -> Iterator[Spec]:
    """Names sit above the bars, so that a narrow screen needs no margin for them."""
    names, found = list(ranking.correlations), np.array(list(ranking.correlations.values()))
    panel = {"xaxis": "x2", "yaxis": "y2", "showlegend": False}
    chosen = np.array(names) == ranking.by
    for rows, colour in ((chosen, ORANGE), (~chosen, GREY)):
        yield {
            "type": "bar",
            "orientation": "h",
            "x": found[rows, 0].tolist(),
            "y": np.flatnonzero(rows).tolist(),
            "error_x": _whiskers(found[rows], colour),
            "marker": {"color": translucent(colour, 0.45)},
            "width": 0.36,
            "offset": -0.18,
            "hovertext": [str(Correlation(*row)) for row in found[rows]],
            "hoverinfo": "text",
            **panel,
        }
    values = [f"{value:.2f}".replace("-", "−") for value in found[:, 0]]
    yield {
        "x": [1] * len(names),
        "y": [row - 0.42 for row in range(len(names))],
        "text": [f"{PREDICTORS[n]}  <b>{v}</b>" for n, v in zip(names, values, strict=True)],
        "mode": "text",
        "textposition": "middle left",
        "textfont": {"size": 11},
        "cliponaxis": False,
        "hoverinfo": "skip",
        **panel,
    }


def _whiskers(correlations: Floats, colour: str) -> Spec:
    value, low, high = correlations.T
    reach = {"array": (high - value).tolist(), "arrayminus": (value - low).tolist()}
    return {**reach, "color": colour, "thickness": 1.6, "width": 3}


def _side_axis(title: str, starts: float) -> Spec:
    return {"domain": [starts, 1], "title": {"text": title}, "automargin": True, "fixedrange": True}


def _bars(ranking: Ranking) -> Chart:
    table, symbol = ranking.table.head(MOST_BARS), SYMBOLS[ranking.by]
    places = list(range(len(table)))
    order = {one.name: index for index, one in enumerate(ranking.study.supervisors)}
    figure = new_figure(_metric_axis(ranking.by), "Supervisor", min(450, 160 + 30 * len(table)))
    figure.add_bar(
        x=table[ranking.by].tolist(),
        y=places,
        customdata=[order[name] for name in table.supervisor],
        hovertext=[chart_text(name) for name in table.supervisor],
        orientation="h",
        marker_color=[ORANGE] + [BLUE] * (len(table) - 1),
        hovertemplate=f"%{{hovertext}}: {symbol} %{{x:.3f}}<extra></extra>",
    )
    best, worst = table.best_rank_on_thirds, table.worst_rank_on_thirds
    figure.add_bar(
        x=(worst - best + 0.6).tolist(),
        base=(best - 0.3).tolist(),
        y=places,
        hovertext=[f"Rank {low} to {high}" for low, high in zip(best, worst, strict=True)],
        hoverinfo="text",
        orientation="h",
        marker_color=GREY,
        width=0.35,
        xaxis="x2",
    )
    figure.layout.xaxis.domain = [0, 0.64]
    ticks = {"anchor": "y", "dtick": max(1, int(worst.max()) // 5), "tick0": 1}
    figure.layout["xaxis2"] = _side_axis("Ranks on thirds<br>of the rows", 0.69) | ticks
    figure.update_layout(showlegend=False, barmode="overlay")
    names = [short(name) for name in table.supervisor]
    figure.layout.yaxis.update(tickvals=places, ticktext=names, autorange="reversed")
    title = f"The best {len(table)} supervisors" if len(table) < len(order) else "The supervisors"
    alt = f"Bars of {symbol} for each supervisor, best first, and its range of ranks on fewer rows."
    return Chart(f"{title} by {symbol}", alt, figure, ranking.table)


def agreement_grid(ranking: Ranking, swept: Mapping[str, Floats]) -> Floats:
    """Strong settings x weak settings. CKA has no settings, so m1 stands in for it."""
    costs = swept.get(ranking.by, swept["m1"])
    return np.array([[ranking.agreement(cell) for cell in row] for row in costs])


def grid_settings(cell: int) -> Settings:
    """The settings of a cell of the map, counted row by row."""
    (alpha_strong, beta_strong), across = STRONG_GRID[cell // len(WEAK_GRID)], cell % len(WEAK_GRID)
    return Settings(WEAK_GRID[across][0], alpha_strong, WEAK_GRID[across][1], beta_strong)


def _brief(value: float) -> str:
    return {1e-4: "10⁻⁴", 1e-3: "10⁻³"}.get(value, f"{value:g}")


def settings_map(ranking: Ranking, grid: Floats) -> Chart:
    symbol = SYMBOLS[ranking.by if ranking.by != "cka" else "m1"]
    target = "the true order" if ranking.trained else "the current ranking"
    figure = new_figure("Weak threshold α and ridge β", "Strong threshold α and ridge β", 420)
    down, across = np.indices(grid.shape).reshape(2, -1)
    cells = [grid_settings(cell) for cell in range(grid.size)]
    figure.add_heatmap(
        z=grid.astype(np.float32),
        zmin=0,
        zmax=1,
        xgap=2,
        ygap=2,
        colorscale=SEQUENTIAL,
        colorbar={"title": {"text": "Correlation", "side": "right"}, "thickness": 12},
        texttemplate="%{z:.2f}",
        textfont={"color": "#10151c" if (grid > 0.45).all() else None},  # else by contrast
        hoverinfo="skip",
    )
    # Heatmap cells cannot be selected, so an invisible point lies on each.
    figure.add_scatter(
        x=across,
        y=down,
        customdata=list(range(grid.size)),
        text=["–" if np.isnan(value) else f"{value:.2f}" for value in grid.flat],
        hovertext=[
            f"Weak α {s.alpha_weak:g}, β {s.beta_weak:g}; strong α {s.alpha_strong:g}, β "
            f"{s.beta_strong:g}"
            for s in cells
        ],
        hovertemplate="%{hovertext}: %{text}<extra></extra>",
        mode="markers",
        marker={"symbol": "square", "size": 30, "color": "rgba(0,0,0,0)"},
        showlegend=False,
    )
    if ranking.settings in cells:
        y, x = divmod(cells.index(ranking.settings), grid.shape[1])
        box = {"x0": x - 0.5, "x1": x + 0.5, "y0": y - 0.5, "y1": y + 0.5}
        figure.add_shape(type="rect", line={"color": ORANGE, "width": 4}, **box)
    for axis, values, joint in (("xaxis", WEAK_GRID, "<br>"), ("yaxis", STRONG_GRID, "  ")):
        figure.layout[axis].update(
            tickvals=list(range(len(values))),
            ticktext=[f"α {_brief(alpha)}{joint}β {_brief(beta)}" for alpha, beta in values],
            tickfont={"size": 11},
            range=[-0.55, len(values) - 0.45],
            showgrid=False,
            zeroline=False,
            fixedrange=True,
        )
    return Chart(
        f"How well {symbol} agrees with {target}, at {grid.size} settings",
        f"Heat map of the rank correlation of {symbol} with {target}, by thresholds and ridges.",
        figure,
        pd.DataFrame([vars(cell) for cell in cells]).assign(correlation=grid.ravel()),
        min_width=760,
    )


def tasks_chart(rankings: Mapping[str, Ranking]) -> Chart:
    """Every example's correlations, side by side."""
    figure = new_figure("Task", "Rank correlation with the student's error", 380)
    for name, colour, opacity in (
        ("m1", ORANGE, 0.6),
        ("cka", GREY, 0.55),
        ("dimension", GREY, 0.2),
    ):
        found = np.array([one.correlations[name] for one in rankings.values()])
        figure.add_bar(
            x=list(rankings),
            y=found[:, 0],
            name=PREDICTORS[name],
            marker={"color": translucent(colour, opacity), "line": {"color": colour, "width": 1}},
            error_y=_whiskers(found, colour),
            hovertext=[str(Correlation(*row)) for row in found],
            hoverinfo="text+name",
        )
    figure.update_layout(bargap=0.3, bargroupgap=0.08, yaxis={"zerolinecolor": GREY})
    rows = [
        (task, PREDICTORS[name], *correlation)
        for task, ranking in rankings.items()
        for name, correlation in ranking.correlations.items()
    ]
    return Chart(
        "Every example as it came out, with 95% intervals",
        "Bars of the rank correlation of m₁, CKA and dimension with the student's error, by task.",
        figure,
        pd.DataFrame(rows, columns=["task", "predictor", "correlation", "low", "high"]),
    )
