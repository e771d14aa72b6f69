"""One string, followed from attention to the answer."""

import numpy as np
import pandas as pd

from livepapers.charts import GREEN, GREY, ORANGE, Chart
from livepapers.parity.figures.axes import (
    axis,
    line,
    mark_phases,
    on,
    panels,
    sign_colours,
    stacked,
    step_axis,
)
from livepapers.parity.model import Model
from livepapers.parity.strings import Tokens, decode
from livepapers.parity.training import Run


def breakdown(model: Model, tokens: Tokens) -> Chart:
    string = decode(tokens)
    attention, scores = model.attention(tokens[None])[0], model.token_scores(tokens)
    votes, positions = attention * scores, np.arange(1, len(tokens) + 1)
    few = len(tokens) <= 16
    labels = [f"<b>{letter}</b> {position}" for position, letter in enumerate(string, 1)]
    ticks = {"tickvals": positions, "ticktext": labels, "tickfont": {"size": 14}}
    across = axis("Letter and position", **ticks) if few else axis("Position")
    titles = ("Attention", "× token score", "= vote")
    ups = [
        axis(titles[0], tickformat=".0%", range=[0, 1.3], dtick=0.5),
        axis(titles[1], nticks=4),
        axis(titles[2], nticks=4),
    ]
    figure = stacked(across, ups, 460)
    for panel, values in enumerate((attention, scores, votes)):
        shown = "%{y:+.2f}" if panel else "%{y:.0%}"
        figure.add_bar(
            name=titles[panel],
            x=positions,
            y=values + 0.0,  # or a zero may be labelled −0
            marker_color=sign_colours(values) if panel else GREEN,
            texttemplate=shown if few else None,
            textposition="outside",
            cliponaxis=False,
            hovertemplate=f"Position %{{x}}: {shown}<extra></extra>",
            yaxis=on(panel)["yaxis"],
        )
    figure.update_layout(showlegend=False, bargap=0.45)
    for name, values in (("yaxis2", scores), ("yaxis3", votes)):
        room = 0.32 * (np.ptp([0, *values]) or 1)  # for the labels
        figure.layout[name].range = [min(0, *values) - room, max(0, *values) + room]
    numbers = {"letter": list(string), "attention": attention, "token_score": scores, "vote": votes}
    return Chart(
        "Attention × token score = vote",
        f"For {string}, position {attention.argmax() + 1} gets the most attention, "
        f"{attention.max():.0%}. The votes add up to {votes.sum():.3g}.",
        figure,
        pd.DataFrame({"position": positions, **numbers}),
    )


def history(run: Run, tokens: Tokens, step: int) -> Chart:
    """The string's output, and its attention on the first token, through training."""
    models, steps = Model(run.u, run.W, run.settings.lam), run.steps[1:]
    outputs, first = models.outputs(tokens[None])[1:, 0], models.attention(tokens[None])[1:, 0, 0]
    across = step_axis(run.settings)
    attention_axis = axis("Attention on position 1", tickformat=".0%", range=[0, 1.1])
    figure = panels([(across, axis("Output T")), (across, attention_axis)], 260)
    figure.add_trace(line("Output T", steps, outputs, ORANGE))
    figure.add_trace(line("Attention on position 1", steps, first, GREEN, 1))
    mark_phases(figure, run.settings, 2)
    now = steps == step
    for panel, values in enumerate((outputs, first)):
        marker = {"size": 11, "color": GREY}
        figure.add_scatter(
            name="Step shown",
            x=steps[now],
            y=values[now],
            mode="markers",
            marker=marker,
            **on(panel),
        )
    figure.update_layout(showlegend=False)
    return Chart(
        "The same string throughout training",
        f"The output for {decode(tokens)}, and its attention on position 1, at every step.",
        figure,
    )
