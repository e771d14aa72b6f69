"""The spread of job errors, who does which subskill, and the task-skill graph."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from livepapers.charts import (
    GREY,
    PURPLE,
    Chart,
    fixed_margins,
    house_layout,
    new_figure,
    quick_figure,
    translucent,
)
from livepapers.jobfit.figures.parts import (
    AI,
    FULL_HEIGHT,
    HUMAN,
    TEAM,
    guide,
    label,
    row_labels,
    wrapped,
)
from livepapers.jobfit.noise import Array
from livepapers.jobfit.occupations import chain
from livepapers.jobfit.probability import SOBOL, Distribution
from livepapers.jobfit.roles import Role
from livepapers.jobfit.scenario import Assessment, Scenario, assess, assignments
from livepapers.jobfit.wording import percent

MOST_SKILLS, MOST_TASKS = 28, 40  # as many as can be labelled; the downloads hold them all


def _density(errors: Distribution) -> tuple[Array, Array] | None:
    """None for an error that does not vary."""
    low, high = errors.bulk
    if high - low < 1e-6:
        return None
    edges = np.linspace(low, high, 33 if errors.method == SOBOL else 81)
    density = np.maximum(np.diff(errors.cdf(edges)), 0) / np.diff(edges)
    return np.r_[low, (edges[1:] + edges[:-1]) / 2, high], np.r_[0, density, 0]


def _in_view(result: Assessment, tau: float) -> tuple[float, float]:
    """The errors to show. An AI that fails by far is left out, or it would flatten the rest."""
    ends = [tau, *result.human.errors.bulk, *result.team.errors.bulk]
    if result.ai.errors.bulk[0] < max(ends) + 2 * np.ptp(ends):
        ends += result.ai.errors.bulk
    width = float(np.ptp(ends)) + 0.01
    return min(ends) - 0.04 * width, max(*ends, tau + 0.3 * width) + 0.04 * width


def error_chart(scenario: Scenario) -> Chart:
    result, tau = assess(scenario), scenario.tau
    series = [
        ("Human", result.human, HUMAN),
        ("AI", result.ai, AI),
        ("Together", result.team, TEAM),
    ]
    low, high = _in_view(result, tau)
    curves = [_density(outcome.errors) for _, outcome, _ in series]
    peak = max((y.max() for x, y in filter(None, curves) if x[0] < high), default=1.0)
    lines = [
        curve or (np.full(2, outcome.errors.mean), np.array([0, peak]))
        for (_, outcome, _), curve in zip(series, curves, strict=True)
    ]
    traces = [
        {
            "type": "scatter",
            "x": x,
            "y": y,
            "name": name,
            "mode": "lines",
            "line": {"color": colour, "width": 2.5},
            "fill": "tozeroy",
            "fillcolor": translucent(colour, 0.14),
            "hovertemplate": "Error %{x:.3f}<br>Density %{y:.2f}",
        }
        for (name, _, colour), (x, y) in zip(series, lines, strict=True)
    ]
    marks = guide(tau, f"Fails above {tau:.3g}")
    shade = {"fillcolor": translucent(GREY, 0.12), "line": {"width": 0}, "layer": "below"}
    marks["shapes"].append({"type": "rect", "x0": tau, "x1": high, **FULL_HEIGHT, **shade})
    if result.ai.errors.bulk[0] > high:
        far = {"text": f"AI alone: {result.ai.errors.mean:.2f} →", "font": {"color": AI}}
        place = {"x": high, "y": 0.5 * peak, "xanchor": "right", "showarrow": False}
        marks["annotations"].append(far | place)
    figure = quick_figure(
        traces,
        house_layout("Job error (lower is better)", "Density of attempts", 440),
        fixed_margins(62),
        marks,
        {"xaxis": {"range": [low, high]}, "yaxis": {"range": [0, 1.1 * peak]}},
    )
    alt = "Distributions of job error. Below the threshold: " + ", ".join(
        f"{name} {percent(outcome.success)}" for name, outcome, _ in series
    )
    return Chart("Job error against the threshold", alt, figure)


def _heaviest(weights: list[float], most: int) -> list[int]:
    return sorted(sorted(range(len(weights)), key=lambda index: -weights[index])[:most])


def assignment_chart(scenario: Scenario) -> Chart:
    table, skills = assignments(scenario), scenario.role.skills
    difficulty = table["Difficulty"].to_numpy().reshape(2, -1)
    by_ai = table["AI share"].to_numpy().reshape(2, -1)
    kept = _heaviest([skill.weight for skill in skills], MOST_SKILLS)
    shown = sorted(kept, key=lambda j: -difficulty[1, j])
    length = np.maximum(difficulty, 0.006)[:, shown]  # a sliver shows who does the easiest
    traces = []
    for name, colour, share, start in (
        ("Human", HUMAN, 1 - by_ai, by_ai),
        ("AI", AI, by_ai, 0 * by_ai),
    ):
        mine = level, row = np.nonzero(share[:, shown])
        side = 2 * level - 1
        traces.append(
            {
                "type": "bar",
                "x": side * (length * share[:, shown])[mine],
                "y": row,
                "base": side * (0.003 + (length * start[:, shown])[mine]),
                "customdata": np.c_[difficulty[:, shown][mine], share[:, shown][mine]],
                "orientation": "h",
                "name": name,
                "marker": {"color": colour},
                "showlegend": True,
                "hovertemplate": "%{y}<br>Difficulty %{customdata[0]:.2f}, "
                "share %{customdata[1]:.0%}",
            }
        )
    ticks = [tick / 5 for tick in range(-5, 6)]
    mirrored = {"tickvals": ticks, "ticktext": [f"{abs(tick):g}" for tick in ticks], "tickangle": 0}
    figure = quick_figure(
        traces,
        house_layout("Deciding ← → Doing<br>(difficulty)", "", 440),
        row_labels([label(skills[j].name, 28) for j in shown]),
        {"margin": {"b": 66}, "barmode": "overlay", "bargap": 0.25, "xaxis": mirrored},
    )
    title = "Who does which subskill"
    title += f" (the top {len(shown)} skills)" if len(shown) < len(skills) else ""
    alt = f"Subskills by difficulty. The AI works on {np.count_nonzero(by_ai)} of {by_ai.size}."
    return Chart(title, alt, figure, table)


def link_table(role: Role) -> pd.DataFrame:
    skills = {skill.name: skill for skill in role.skills}
    rows = [(t.name, name, chain(t, skills[name])) for t in role.tasks for name in t.skills]
    return pd.DataFrame(rows, columns=["Task", "Skill", "Linked through"])


def graph_chart(role: Role) -> Chart:
    tasks = _heaviest([task.weight for task in role.tasks], MOST_TASKS)
    skills = _heaviest([skill.weight for skill in role.skills], MOST_TASKS)
    all_links = role.links()
    links = np.array([[j in all_links[i] for j in skills] for i in tasks])
    task_y, skill_y = _untangled(links)
    figure = new_figure("", "", int(np.clip(22 * max(links.shape) + 70, 300, 950)))
    ease = np.linspace(0, 1, 9)
    bend = np.r_[ease**2 * (3 - 2 * ease), np.nan]
    starts, ends = (
        y[index, None] for y, index in zip((task_y, skill_y), np.nonzero(links), strict=True)
    )
    figure.add_scatter(
        x=np.tile(np.r_[ease, np.nan], len(starts)).astype(np.float32),
        y=(starts + (ends - starts) * bend).ravel().astype(np.float32),
        mode="lines",
        line={"color": translucent(GREY, 0.4), "width": 1, "shape": "spline"},
        hoverinfo="skip",
        showlegend=False,
    )
    task_notes = [
        f"{wrapped(t.name, 70, 5)}<br>Weight {t.weight:.3g} · reach {t.reach:.0%}<br>"
        f"{wrapped('Needs: ' + ', '.join(t.skills), 70, 5)}"
        for t in (role.tasks[i] for i in tasks)
    ]
    skill_notes = [
        f"{wrapped(s.name, 70, 5)}<br>Level {s.level:.2f} · "
        f"decision share {s.decision_share:.2f} · weight {s.weight:.3g}"
        for s in (role.skills[j] for j in skills)
    ]
    sides = (
        ("Task", 0, task_y, [role.tasks[i] for i in tasks], task_notes, GREY, "left"),
        ("Skill", 1, skill_y, [role.skills[j] for j in skills], skill_notes, PURPLE, "right"),
    )
    for name, x, y, items, notes, colour, side in sides:
        weights = np.array([item.weight for item in items])
        nodes = go.Scatter(
            x=[x] * len(y),
            y=y,
            name=f"{name}, sized by weight",
            mode="markers",
            marker={"size": 6 + 8 * weights / weights.max(), "color": colour, "opacity": 1},
            hovertext=notes,
            hoverinfo="text",
            cliponaxis=False,
            yaxis="y2" if x else "y",
        )
        figure.add_trace(nodes)
        # Names are tick labels, so that the margins fit them in any font.
        names = [label(item.name, 32 if x else 52) for item in items]
        axis = {"tickvals": y, "ticktext": names, "side": side, "range": [1.02, -0.02]}
        plain = {"showgrid": False, "zeroline": False, "automargin": True, "fixedrange": True}
        figure.layout["yaxis2" if x else "yaxis"] = axis | plain
    figure.update_layout(
        xaxis={"visible": False, "range": [-0.04, 1.04], "fixedrange": True},
        yaxis2={"overlaying": "y", "anchor": "x"},
        legend={"x": 0.5, "xanchor": "center"},
    )
    whole = links.shape == (len(role.tasks), len(role.skills))
    title = "Which task needs which skill" + ("" if whole else f" (the top {MOST_TASKS} by weight)")
    alt = f"A graph that links {len(tasks)} tasks to {len(skills)} skills."
    pairs = [(task.name, name) for task in role.tasks for name in task.skills]
    return Chart(title, alt, figure, pd.DataFrame(pairs, columns=["Task", "Skill"]), min_width=680)


def _untangled(links: np.ndarray) -> tuple[Array, Array]:
    """Heights from 0 to 1 that put each node near its neighbours, with unlinked ones last."""

    def spaced(edges: np.ndarray, others: Array) -> Array:
        counts = edges.sum(axis=1)
        centres = np.where(counts > 0, edges @ others / np.maximum(counts, 1), 2)
        return np.asarray((centres.argsort(kind="stable").argsort() + 0.5) / len(centres))

    skill_y = np.linspace(0, 1, links.shape[1])
    for _ in range(4):
        task_y = spaced(links, skill_y)
        skill_y = spaced(links.T, task_y)
    return task_y, skill_y
