"""A run's curves, and its state at the last step."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from livepapers.charts import BLUE, DIVERGING, GREEN, GREY, ORANGE, PURPLE, Chart
from livepapers.parity.exports import curves
from livepapers.parity.figures.axes import (
    axis,
    length_axis,
    line,
    mark_phases,
    on,
    panels,
    percent_axis,
    sign_colours,
    step_axis,
)
from livepapers.parity.model import token_names, used_cells
from livepapers.parity.training import Run
from livepapers.parity.wording import percent, task_title
from livepapers.text import chart_text

_LOSS_FLOOR = 1e-16  # a loss that has rounded to zero has no place on a log axis


def learning_curves(run: Run, pinned: Run | None = None, height: int = 275) -> Chart:
    """The loss with its two rate guides, beside the norms of both layers."""
    steps, traces = run.steps[1:], []
    losses = [("Loss", steps, run.loss, ORANGE)]
    if run.held_out:
        losses.append(("Held-out loss", steps, run.held_out.loss, BLUE))
    if pinned:
        losses.append(("Pinned run", pinned.steps[1:], pinned.loss, PURPLE))
    for name, x, loss, colour in losses:
        traces.append(line(name, x, np.maximum(loss[1:], _LOSS_FLOOR), colour))
    if len(late := run.steps[run.late]) > 1:
        ends, start = late[[0, -1]], max(run.loss[run.late][0], _LOSS_FLOOR)
        for name, power, dash in (("1/√t", 0.5, "dot"), ("1/t", 1, "dash")):
            guide = start * (ends[0] / ends) ** power
            traces.append(line(f"{name} guide", ends, guide, GREY, width=1.5, dash=dash))
    plotted = np.log10(np.concatenate([[1.0], *(trace["y"] for trace in traces)]))
    low, high = plotted.min() - 0.1, plotted.max() + 0.1 + 0.12 * np.ptp(plotted)
    traces.append(line("Linear layer ‖u‖", steps, run.norm_u[1:], GREEN, 1))
    traces.append(line("Attention ‖W‖", steps, run.norm_W[1:], GREEN, 1, dash="dot"))
    if pinned:
        for name, norms, dash in (("u", pinned.norm_u, "solid"), ("W", pinned.norm_W, "dot")):
            trace = line(f"Pinned ‖{name}‖", pinned.steps[1:], norms[1:], PURPLE, 1, dash=dash)
            traces.append(trace | {"showlegend": False})
    longer = pinned if pinned and pinned.settings.steps > run.settings.steps else run
    # With fixed margins Plotly draws once; automatic ones make it measure and draw again.
    fixed = {"automargin": False}
    across = step_axis(longer.settings) | fixed
    ticks = "D2" if high - low < 2.2 else math.ceil((high - low) / 5)
    loss_axis = axis("Loss", type="log", range=[low, high], dtick=ticks, tickformat="~g") | fixed
    norm_axis = axis("Norm", rangemode="tozero") | fixed
    figure = panels([(across, loss_axis), (across, norm_axis)], height)
    figure.layout.margin = {"l": 72 if low > -3 else 84, "r": 62, "t": 36, "b": 54, "pad": 4}
    figure.layout.legend.x = -0.01  # below zero it may use the right margin, as a phone needs
    figure.add_traces(traces)
    mark_phases(figure, run.settings, 2)
    return Chart(
        "The loss, and the size of each layer",
        f"Over {run.settings.steps:,} steps the loss goes from {run.loss[0]:.3g} to "
        f"{run.loss[-1]:.3g}. The norm of the linear layer reaches {run.norm_u[-1]:.3g}, and that "
        f"of attention {run.norm_W[-1]:.3g}.",
        figure,
        pd.concat([curves(run).assign(run="current"), curves(pinned).assign(run="pinned")])
        if pinned
        else curves(run),
    )


def accuracy(run: Run) -> Chart:
    """Accuracy over time and by length, each beside the majority baseline."""
    settings, steps = run.settings, run.steps[1:]
    figure = panels(
        [
            (step_axis(settings), percent_axis("Strings right")),
            (length_axis(settings.longest), percent_axis("Strings right at the last step")),
        ],
        320,
    )
    for name, scores, colour in (
        ("Training", run.training, ORANGE),
        ("Held out", run.held_out, BLUE),
    ):
        if scores:
            figure.add_trace(line(name, steps, scores.accuracy[1:], colour) | {"legendgroup": name})
            figure.add_bar(
                name=f"{name}, by length",
                x=scores.lengths,
                y=scores.accuracy_by_length[-1],
                marker_color=colour,
                legendgroup=name,
                showlegend=False,
                **on(1),
            )
    baseline, name = run.training, "Majority baseline"
    ends = [1, max(2, settings.steps)]
    figure.add_trace(line(name, ends, [baseline.baseline] * 2, GREY, width=1.5, dash="dash"))
    figure.add_scatter(
        name="Baseline by length",
        x=baseline.lengths,
        y=baseline.baseline_by_length,
        mode="markers",
        marker={
            "symbol": "diamond",
            "size": 9,
            "color": GREY,
            "line": {"width": 1, "color": "#fff"},
        },
        **on(1),
    )
    return Chart(
        "Accuracy against the majority baseline",
        f"Accuracy ends at {percent(run.accuracy[-1])}, against a baseline of "
        f"{percent(baseline.baseline)}.",
        figure,
    )


def accuracy_of_several(runs: Sequence[Run]) -> Chart:
    longer = max(runs, key=lambda run: run.settings.steps)
    figure = panels([(step_axis(longer.settings), percent_axis("Strings right"))], 360)
    for run, colour in zip(runs, (ORANGE, PURPLE), strict=True):
        name = chart_text(task_title(run.settings))
        figure.add_trace(line(name, run.steps[1:], run.accuracy[1:], colour, width=3))
    endings = (f"{task_title(run.settings)} ends at {percent(run.accuracy[-1])}." for run in runs)
    return Chart("Accuracy during training", " ".join(endings), figure)


def weights(run: Run) -> Chart:
    """The token scores and the attention matrix at the last step."""
    names = token_names(run.settings.longest)
    figure = panels(
        [
            (axis("Position and letter"), axis("Token score")),
            (axis("Last token (query)"), axis("Token looked at (key)", autorange="reversed")),
        ],
        340,
    )
    figure.add_bar(name="Token score", x=names, y=run.u[-1], marker_color=sign_colours(run.u[-1]))
    figure.add_heatmap(
        name="Attention score",
        x=names,
        y=names,
        z=np.where(used_cells(run.settings.longest), run.W[-1], np.nan).astype(np.float32),
        colorscale=DIVERGING,
        zmid=0,
        hoverongaps=False,
        colorbar={"orientation": "h", "thickness": 10, "len": 0.47, "x": 1, "xanchor": "right"},
        **on(1),
    )
    figure.update_layout(
        showlegend=False, xaxis2_showgrid=False, yaxis2_showgrid=False, yaxis2_title_standoff=30
    )
    return Chart(
        f"Token scores and the attention matrix at step {run.settings.steps:,}",
        f"Token {names[run.u[-1].argmax()]} has the highest score, and {names[run.u[-1].argmin()]} "
        "the lowest. Beside them is W, with a row for each key and a column for each query.",
        figure,
    )
