"""Figures of a whole pool: the ranking, and how far to trust it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from livepapers.charts import BLUE, GREEN, GREY, ORANGE, SEQUENTIAL, Chart, new_figure, translucent
from livepapers.text import chart_text
from livepapers.w2sg.metric import Floats, Settings
from livepapers.w2sg.ranking import METRICS, PREDICTORS, STRONG_GRID, WEAK_GRID, Ranking
from livepapers.w2sg.summary import SYMBOLS

SHAPES = ("circle", "square", "diamond", "triangle-up", "x", "triangle-down", "star", "pentagon")
MOST_BARS = 20
_SHORT = 30  # characters of a name that fit in a legend or on an axis


def short(name: str) -> str:
    """A user's name for a label. The end is kept, since that is where names differ."""
    return chart_text(name if len(name) <= _SHORT + 6 else f"{name[:10]}…{name[-_SHORT + 8 :]}")


def _metric_axis(by: str) -> str:
    return f"{METRICS[by]}, without labels ({'higher' if by == 'cka' else 'lower'} is better)"


def ranking_chart(ranking: Ranking, unit: str = "") -> Chart:
    return _against_error(ranking, unit) if ranking.trained else _bars(ranking)


def _against_error(ranking: Ranking, unit: str) -> Chart:
    pool, symbol = ranking.study.supervisors, SYMBOLS[ranking.by]
    x, y = ranking.columns[ranking.by], ranking.columns["student_error"]
    y_title = "Student's mean squared error" + (f", ({unit})²" if unit else "")
    figure = new_figure(_metric_axis(ranking.by), y_title, 450)
    families = [one.family for one in pool]
    if len(set(families)) > len(SHAPES):
        families = ["Supervisors"] * len(pool)
    traces: list[dict[str, Any]] = []
    for shape, family in zip(SHAPES, dict.fromkeys(families), strict=False):
        members = [index for index, name in enumerate(families) if name == family]
        outline = {"color": BLUE, "width": 1.2}
        traces.append(
            {
                "x": x[members].tolist(),
                "y": y[members].tolist(),
                "customdata": members,
                "text": [chart_text(pool[index].name) for index in members],
                "name": short(family),
                "mode": "markers",
                "marker": {"symbol": shape, "size": 10, "color": translucent(BLUE, 0.5)}
                | {"line": outline},
                "hovertemplate": "%{text}<br>Metric %{x:.3f}, error %{y:.3g}<extra></extra>",
            }
        )
    pick, ceiling = int(ranking.ranks.argmin()), float(ranking.columns["ceiling_error"][0])
    traces.append(
        {
            "x": [x[pick]],
            "y": [y[pick]],
            "text": [f"{symbol}'s pick"],
            "mode": "markers+text",
            "marker": {"symbol": "circle-open", "size": 22, "color": ORANGE, "line": {"width": 2}},
            "textposition": "top right" if ranking.by != "cka" else "top left",
            "textfont": {"color": ORANGE},
            "showlegend": False,
            "hoverinfo": "skip",
        }
    )
    traces.append(
        {
            "x": [x.min(), x.max()],
            "y": [ceiling, ceiling],
            "text": ["Ceiling: the strong model, given true labels"] * (ranking.by == "cka")
            or ["", "Ceiling: the strong model, given true labels"],
            "mode": "lines+text",
            "line": {"color": GREEN, "dash": "dash", "width": 1.5},
            "textposition": "top left" if ranking.by != "cka" else "bottom right",
            "textfont": {"color": GREEN},
            "showlegend": False,
            "hoverinfo": "skip",
        }
    )
    if ranking.correlations:
        traces.append(_correlation_bars(ranking))
        _add_side_panel(figure, "Correlation with the true order", 0.6, 0.79)
        figure.layout.xaxis2.update(range=[-1.05, 1.05], tickvals=[-1, 0, 1], zerolinecolor=GREY)
    figure.add_traces([go.Scatter(trace) if "type" not in trace else trace for trace in traces])
    return Chart(
        f"{symbol} against what really happens, one point per supervisor",
        f"Scatter of {symbol} against the student's test error for {len(pool)} supervisors, beside "
        "each predictor's rank correlation with that error and its 95% interval.",
        figure,
        ranking.table,
    )


def _correlation_bars(ranking: Ranking) -> dict[str, Any]:
    names = list(ranking.correlations)
    value, low, high = np.array(list(ranking.correlations.values())).T
    return {
        "type": "bar",
        "orientation": "h",
        "x": value.tolist(),
        "y": [
            f"{PREDICTORS[n]}  <b>{v:.2f}</b>".replace("-", "−")
            for n, v in zip(names, value, strict=True)
        ],
        "customdata": np.stack([low, high], axis=1).tolist(),
        "error_x": {"array": (high - value).tolist(), "arrayminus": (value - low).tolist()}
        | {"color": GREY, "thickness": 1.3, "width": 3},
        "marker": {
            "color": [ORANGE if n == ranking.by else translucent(GREY, 0.45) for n in names]
        },
        "width": 0.5,
        "hovertemplate": "%{x:.2f}, 95% interval %{customdata[0]:.2f} to %{customdata[1]:.2f}"
        "<extra></extra>",
        "showlegend": False,
        "xaxis": "x2",
        "yaxis": "y2",
    }


def _add_side_panel(figure: go.Figure, title: str, left_ends: float, starts: float) -> None:
    figure.layout.xaxis.domain = [0, left_ends]
    figure.layout["xaxis2"] = {"domain": [starts, 1], "anchor": "y2", "title": {"text": title}}
    figure.layout["yaxis2"] = {"anchor": "x2", "autorange": "reversed", "fixedrange": True}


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
    _add_side_panel(figure, "Ranks on thirds of the rows", 0.66, 0.72)
    figure.layout.xaxis2.update(anchor="y", dtick=max(1, int(worst.max()) // 5), tick0=1)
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
        hoverinfo="skip",
    )
    # Heatmap cells cannot be selected, so their numbers are points that can.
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
        mode="markers+text",
        marker={"symbol": "square", "size": 30, "color": "rgba(0,0,0,0)"},
        textfont={"color": ["#10151c" if value > 0.55 else "#ffffff" for value in grid.flat]},
        showlegend=False,
    )
    if ranking.settings in cells:
        y, x = divmod(cells.index(ranking.settings), grid.shape[1])
        box = {"x0": x - 0.5, "x1": x + 0.5, "y0": y - 0.5, "y1": y + 0.5}
        figure.add_shape(type="rect", line={"color": ORANGE, "width": 4}, **box)
    for axis, values, joint in (("xaxis", WEAK_GRID, "<br>"), ("yaxis", STRONG_GRID, "  ")):
        figure.layout[axis].update(
            tickvals=list(range(len(values))),
            ticktext=[f"α {alpha:g}{joint}β {beta:g}" for alpha, beta in values],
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
    )


def tasks_chart(rankings: Mapping[str, Ranking]) -> Chart:
    """Every example's correlations, side by side."""
    figure = new_figure("Task", "Rank correlation with the student's error", 380)
    looks = {"m1": ORANGE, "cka": GREY, "dimension": translucent(GREY, 0.4)}
    for name, colour in looks.items():
        value, low, high = np.array([one.correlations[name] for one in rankings.values()]).T
        figure.add_bar(
            x=list(rankings),
            y=value,
            name=PREDICTORS[name],
            marker_color=colour,
            error_y={"array": high - value, "arrayminus": value - low, "color": GREY, "width": 4},
            hovertemplate="%{y:.2f}",
        )
    figure.update_layout(bargap=0.3, yaxis={"zerolinecolor": GREY})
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
