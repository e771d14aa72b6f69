"""Paths over time, their side effects, and the price of removing them."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from livepapers.charts import (
    BLUE,
    GREY,
    ORANGE,
    PURPLE,
    Chart,
    Spec,
    fixed_margins,
    house_layout,
    new_figure,
    quick_figure,
    translucent,
)
from livepapers.performative.figures.parts import NAIVE, PRM, as_percent, as_points, line, mark
from livepapers.performative.impact import TradeOff
from livepapers.performative.model import Path
from livepapers.performative.solver import Solution, solve
from livepapers.performative.study import Study
from livepapers.wording import sentence_case

HEIGHT = 400


def _periods_shown(*paths: Path) -> int:
    """All of a finite horizon. Of an endless one, a round number that shows it settling."""
    if horizon := paths[0].scenario.horizon:
        return horizon
    for periods in (20, 40, 80, 160):
        # Even periods are compared, so that a two-period cycle counts as settled.
        left = max(abs(path.theta[periods] - path.theta[1998]) for path in paths)
        if left < 1e-4 + 0.02 * max(np.ptp(path.theta) for path in paths):
            return periods
    return 320


def _times(study: Study, periods: int) -> tuple[Any, Any]:
    """When each prediction is scored, and when each mean holds. A slow start is at period 0."""
    return np.arange(1, periods + 1), np.arange(periods + 1) + (not study.scenario.world.slow)


def _over_time(study: Study, y_title: str, periods: int) -> Spec:
    layout = house_layout(sentence_case(study.story.period), y_title, HEIGHT)
    if periods < 8:
        layout["xaxis"]["dtick"] = 1
    return layout | {"hovermode": "x unified"}


def _rate_title(study: Study) -> str:
    return f"{sentence_case(study.story.outcome.removeprefix('the '))} (%)"


def _policies(study: Study) -> tuple[tuple[str, Path, str], ...]:
    return (NAIVE, study.solution.naive, BLUE), (PRM, study.solution, ORANGE)


def _paths_figure(study: Study, *policies: tuple[str, Path, str]) -> go.Figure:
    """Each policy's prediction and outcome. Later policies are drawn on top and listed first."""
    periods = _periods_shown(*(path for _, path, _ in policies))
    scored_at, means_at = _times(study, periods)
    free = as_percent(study.solution.undisturbed[: periods + 1])
    traces = [line(f"No {study.story.prediction}", means_at, free, translucent(GREY, 0.4), width=7)]
    for name, path, colour in policies:
        published, rates = as_percent(path.theta[:periods]), as_percent(path.p[: periods + 1])
        traces += [
            line(f"{name}: outcome", means_at, rates, colour),
            line(f"{name}: prediction", scored_at, published, colour, dash="dot"),
        ]
    layout = _over_time(study, _rate_title(study), periods)
    return quick_figure(
        traces,
        layout,
        fixed_margins(80, 42, long_legend=True),
        {"legend": {"traceorder": "reversed"}},
    )


def paths_chart(study: Study) -> Chart:
    figure = _paths_figure(study, *_policies(study))
    return Chart(
        "What is published, and what happens",
        f"Lines of the {study.story.prediction} and {study.story.outcome} over time, for the "
        "optimiser, the naive forecaster and a world without predictions.",
        figure,
    )


def _loss_traces(study: Study, periods: int) -> list[Spec]:
    when, traces = _times(study, periods)[0], []
    for name, path, colour in _policies(study):
        variance, loss = path.variance[:periods].round(9), path.loss[:periods].round(9)
        style: Spec = {"hover": "%{y:.5f}"}
        shaded: Spec = {"fill": "tonexty", "fillcolor": translucent(colour, 0.2)}
        traces += [
            line(f"{name}: variance", when, variance, colour, dash="dash", width=1.2, **style),
            line(f"{name}: loss", when, loss, colour, **shaded, **style),
        ]
    return traces


def loss_chart(study: Study) -> Chart:
    periods = _periods_shown(study.solution, study.solution.naive)
    layout = _over_time(study, "Loss (Brier score; lower is better)", periods)
    return Chart(
        "Loss is the outcome's variance plus squared bias (shaded)",
        "Each policy's loss over time, above a line for the part that is the outcome's variance.",
        go.Figure(_loss_traces(study, periods), layout),
    )


def effects_chart(study: Study) -> Chart:
    """Bias, shift and the loss split, stacked on one time axis."""
    periods = _periods_shown(study.solution, study.solution.naive)
    scored_at, means_at = _times(study, periods)
    traces, hover = _loss_traces(study, periods), "%{y:+.2f} points"
    for name, path, colour in _policies(study):
        bias, shift = as_points(path.bias[:periods]), as_points(path.shift[: periods + 1])
        traces += [
            line(f"{name}: bias", scored_at, bias, colour, hover=hover, yaxis="y3"),
            line(f"{name}: shift", means_at, shift, colour, hover=hover, yaxis="y2"),
        ]
    panels = {
        "yaxis3": (0.75, 1.0, "Points", "<b>Bias</b>: prediction minus outcome"),
        "yaxis2": (0.41, 0.66, "Points", f"<b>Shift</b>: against no {study.story.prediction}"),
        "yaxis": (0.0, 0.32, "Brier score", "<b>Loss</b>: variance (dashed) + bias² (shaded)"),
    }
    figure = go.Figure(layout=_over_time(study, "", periods))
    for trace in traces:  # one legend entry for each policy
        policy = trace["name"].partition(":")[0]
        listed = trace.get("yaxis") == "y3"
        figure.add_trace(trace | {"name": policy, "legendgroup": policy, "showlegend": listed})
    corner = {"xref": "paper", "yref": "paper", "x": 0, "yanchor": "bottom", "showarrow": False}
    for axis, (low, high, unit, _) in panels.items():
        figure.layout[axis] = {"domain": (low, high), "title": {"text": unit}, "nticks": 4}
    figure.layout.update(height=520, legend={"y": 1.06, "traceorder": "reversed"})
    figure.layout.annotations = [
        {"text": text, "y": top, **corner} for _, top, _, text in panels.values()
    ]
    table = pd.DataFrame(
        {
            "series": [trace["name"] for trace in traces for _ in trace["x"]],
            study.story.period: np.concatenate([trace["x"] for trace in traces]),
            "value (bias and shift in points)": np.concatenate([trace["y"] for trace in traces]),
        }
    )
    alt = (
        "Three panels over time, for the optimiser and the naive forecaster: bias, shift and loss."
    )
    return Chart("Side effects and accuracy", alt, figure, table)


def starts_chart(study: Study) -> Chart:
    """The optimiser's outcome from many starting rates."""
    solutions = [solve(replace(study.scenario, p0=p0)) for p0 in np.linspace(-0.45, 0.45, 10)]
    periods = _periods_shown(*solutions)
    when = _times(study, periods)[1]
    figure = go.Figure(
        layout=_over_time(study, _rate_title(study), periods) | {"hovermode": "closest"}
    )
    for index, path in enumerate(solutions):
        rates = as_percent(path.p[: periods + 1])
        figure.add_trace(line(PRM, when, rates, ORANGE, legendgroup=PRM, showlegend=not index))
    if (watershed := study.solution.watershed) is not None:
        level = np.full(len(when), as_percent(watershed))
        figure.add_trace(line("Tipping point", when, level, GREY, dash="dash"))
    alt = "Lines of the outcome over time under the optimiser, from ten starting rates."
    return Chart("Where the optimiser leads from ten different starts", alt, figure)


def trade_off_chart(curve: TradeOff, chosen: int) -> Chart:
    """Points, not a line: a sweep of weights can skip non-convex parts of the frontier."""
    impact, loss = as_points(curve.impact), curve.loss.round(10)
    hover = f"{curve.measure} %{{x:.3f}} points, loss %{{y:.5f}}"
    x_title = f"{curve.measure.capitalize()} (points, root mean square)"
    figure = new_figure(x_title, "Loss (Brier score; lower is better)", HEIGHT)
    swept = mark(
        "Other penalties",
        impact,
        loss,
        translucent(ORANGE, 0.55),
        f"weight %{{customdata:.3g}}, {hover}",
    )
    swept["marker"].update(size=8, line={"width": 0})
    figure.add_traces(
        [
            swept | {"customdata": curve.weights, "legendrank": 2000},
            mark(PRM, impact[0], loss[0], ORANGE, hover),
            mark("With the penalty", impact[chosen], loss[chosen], PURPLE, hover, "diamond"),
            mark(NAIVE, as_points(curve.naive_impact), curve.naive_loss, BLUE, hover, "square"),
        ]
    )
    table = pd.DataFrame(
        {
            "policy": [PRM] * len(loss) + [NAIVE],
            "penalty weight": [*curve.weights, None],
            x_title: [*impact, 100 * curve.naive_impact],
            "loss": [*loss, curve.naive_loss],
        }
    )
    alt = f"Points of loss against {curve.measure}, one for each penalty, and the naive policy."
    return Chart(f"Loss against {curve.measure}", alt, figure, table)


def restrained_chart(study: Study, restrained: Solution) -> Chart:
    figure = _paths_figure(study, (PRM, study.solution, ORANGE), ("Penalised", restrained, PURPLE))
    alt = "Lines of the prediction and the outcome over time, with and without the penalty."
    return Chart("What the penalty changes", alt, figure)
