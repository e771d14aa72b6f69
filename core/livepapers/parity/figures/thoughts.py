"""The three routes to parity, and one chain of thought."""

import numpy as np
import pandas as pd

from livepapers.charts import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, Chart, translucent
from livepapers.parity.figures.axes import (
    axis,
    length_axis,
    line,
    on,
    panels,
    percent_axis,
    step_axis,
)
from livepapers.parity.thoughts import Chain, Routes
from livepapers.parity.wording import percent

ROUTE_NAMES = ("Answer directly", "Truncated chain of thought", "Trained chain of thought")


def route_accuracy(routes: Routes) -> Chart:
    settings, shared = routes.direct.run.settings, routes.input_length
    figure = panels(
        [
            (step_axis(settings), percent_axis(f"Parity right, {shared} letters")),
            (length_axis(settings.max_length), percent_axis("Parity right at the last step")),
        ],
        290,
    )
    endings = []
    all_three = (routes.direct, routes.truncated, routes.trained)
    for name, route, colour in zip(ROUTE_NAMES, all_three, (BLUE, ORANGE, GREEN), strict=True):
        trained = route.steps > 0
        dash = "dot" if route is routes.trained else "solid"  # it often lies on another line
        trace = line(name, route.steps[trained], route.over_time[trained], colour, dash=dash)
        figure.add_trace(trace | {"legendgroup": name})
        figure.add_bar(
            name=f"{name}, by length",
            x=list(route.by_length),
            y=list(route.by_length.values()),
            marker_color=colour,
            legendgroup=name,
            showlegend=False,
            **on(1),
        )
        endings.append(f"{name} ends at {percent(route.by_length[shared])}.")
    return Chart("Three routes to parity", " ".join(endings), figure)


def chain_grid(chain: Chain, shown: int) -> Chart:
    """A row for each of the first `shown` thoughts: what the model read, and what it wrote."""
    length, tape = len(chain.string), chain.string + chain.thoughts
    count, small = len(chain.thoughts), len(tape) > 31
    attention = np.full((count, len(tape)), np.nan)
    letters = np.full(attention.shape, "")
    for row in range(shown):
        attention[row, chain.windows[row]] = chain.attention[row]
        letters[row, chain.windows[row]] = [tape[place] for place in chain.windows[row]]
    across = axis(
        f"Position: the input is 1 to {length}, and the rest are thoughts",
        range=[0.5, len(tape) + 0.5],
        dtick=None if small else 1,
    )
    down = axis("Thought", range=[count + 0.5, 0.5], dtick=None if small else 1, showgrid=False)
    figure = panels([(across, down)], min(640, 150 + 40 * count))
    figure.add_heatmap(
        name="Attention",
        x=np.arange(1, len(tape) + 1),
        y=np.arange(1, count + 1),
        z=attention,
        text=letters,
        texttemplate=None if small else "%{text}",
        textfont={"size": 16, "color": "#1c2430"},
        colorscale=[(0, "#eceef1"), (1, ORANGE)],
        zmin=0,
        zmax=1,
        xgap=0 if small else 3,
        ygap=0 if small else 3,
        hoverongaps=False,
        hovertemplate="%{text} at position %{x}: %{z:.0%} of the attention<extra></extra>",
        colorbar={
            "title": {"text": "Attention", "side": "right"},
            "tickformat": ".0%",
            "thickness": 12,
            "outlinewidth": 0,
        },
    )
    numbers = np.arange(1, shown + 1)
    written, correct = (np.array(list(s[:shown])) for s in (chain.thoughts, chain.correct_thoughts))
    flipped = numbers == chain.flipped
    kinds = (
        ("Right thought", (written == correct) & ~flipped, GREEN, "circle"),
        ("Wrong thought", (written != correct) & ~flipped, RED, "square"),
        ("Flipped by you", flipped, PURPLE, "diamond"),
    )
    for name, chosen, colour, symbol in kinds:
        figure.add_scatter(
            name=name,
            x=length + numbers[chosen],
            y=numbers[chosen],
            text=written[chosen],
            customdata=chain.outputs[:shown][chosen],
            mode="markers" if small else "markers+text",
            marker={"size": 7 if small else 26, "color": colour, "symbol": symbol},
            textfont={"size": 16, "color": "#fff"},
            hovertemplate="Thought %{y} is %{text}; T = %{customdata:.3g}<extra></extra>",
            showlegend=True,
        )
    figure.add_vline(
        length + 0.5, line={"color": translucent(GREY, 0.7), "width": 1, "dash": "dot"}
    )
    table = {"thought": numbers, "read": ["".join(row) for row in letters[:shown]]}
    table |= {"output": chain.outputs[:shown], "written": written, "correct": correct}
    return Chart(
        "What the model reads, and the thought it writes",
        f"For {chain.string} the model writes {chain.thoughts[:shown]}; the right thoughts are "
        f"{chain.correct_thoughts[:shown]}.",
        figure,
        pd.DataFrame(table),
    )
