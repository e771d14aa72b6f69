"""Figures of the synthetic settings."""

import numpy as np
import pandas as pd

from livepapers.charts import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, Chart, new_figure, translucent
from livepapers.w2sg.synthetic import Simulation, Spiked, sweep_supervisor


def theory_chart(simulation: Simulation) -> Chart:
    setting = simulation.setting
    spiked = isinstance(setting, Spiked)
    now = setting.shared if isinstance(setting, Spiked) else setting.eta
    runs = dict(sorted({**dict(sweep_supervisor(setting)), now: simulation}.items()))
    x_title = "Factors that the supervisor has, of 8" if spiked else "Supervisor's quality η"
    figure = new_figure(x_title, "Mean squared error or gap", 400)
    series = (
        ("weak_error", "Supervisor's error", {"line": {"color": BLUE}}),
        ("student_error", "Student's error", {"line": {"color": PURPLE}}),
        ("first_bound", "Bound from m₁", {"line": {"color": ORANGE, "dash": "dot"}}),
        ("predicted_gap", "Gap, theorem", {"line": {"color": ORANGE, "width": 3}}),
        ("gap", "Gap, measured", {"mode": "markers", "marker": {"color": GREY, "size": 9}}),
    )
    for field, name, look in series:
        figure.add_scatter(
            x=list(runs),
            y=[getattr(run, field) for run in runs.values()],
            name=name,
            hovertemplate="%{y:.3f}",
            **{"mode": "lines", **look},
        )
    doubled = [2 * run.gap_uncertainty for run in runs.values()]
    figure.data[-1].error_y = {"array": doubled, "color": GREY, "thickness": 1.2, "width": 3}
    figure.add_shape(
        type="line", x0=now, x1=now, y0=0, y1=1, yref="paper", line={"color": GREY, "width": 1}
    )
    figure.update_layout(hovermode="x unified")
    alt = (
        "Errors, the measured gap, the theorem and its bound, from a poor supervisor to a good one."
    )
    return Chart("Theory against measurement", alt, figure)


def mistakes_chart(simulation: Simulation) -> Chart:
    rows = simulation.mistakes
    reach = 1.05 * max(0.05, float(np.abs(rows.to_numpy()).max()))
    figure = new_figure("", "Student's mistake", 400)
    panels = (
        ("inside", "can", "Inherited", RED, "x", [0, 0.48]),
        ("outside", "cannot", "Corrected", GREEN, "x2", [0.52, 1]),
    )
    for part, verb, fate, colour, axis, domain in panels:
        figure.add_scatter(
            x=[-reach, reach],
            y=[-reach, reach],
            xaxis=axis,
            name="A perfect copy",
            mode="lines",
            line={"color": GREY, "dash": "dash", "width": 1},
            showlegend=axis == "x",
            legendrank=2000,
            hoverinfo="skip",
        )
        figure.add_scatter(
            x=rows[part],
            y=rows.student,
            xaxis=axis,
            name=f"{fate}: {np.mean(rows[part] ** 2) / _total(rows):.0%} of the error",
            mode="markers",
            marker={"color": translucent(colour, 0.6), "size": 6},
            hovertemplate="Supervisor %{x:.2f}, student %{y:.2f}<extra></extra>",
        )
        figure.layout[axis.replace("x", "xaxis")] = {
            "title": {
                "text": f"Supervisor's mistake:<br>the part the student<br><b>{verb}</b> express",
                "font": {"size": 12},
            },
            "domain": domain,
            "range": [-reach, reach],
            "automargin": True,
        }
    figure.update_yaxes(range=[-reach, reach])
    return Chart(
        "Which mistakes the student inherits",
        "Two scatters of test examples. The student's error follows the part of the supervisor's "
        "error that its own features can express, and not the rest.",
        figure,
        rows,
    )


def _total(rows: pd.DataFrame) -> float:
    return max(1e-300, float(np.mean((rows.inside + rows.outside) ** 2)))
