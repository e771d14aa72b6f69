"""The attention outputs in the plane of the max-margin direction, and how u turns toward it."""

import numpy as np
import pandas as pd

from livepapers.charts import BLUE, GREEN, GREY, ORANGE, PURPLE, Chart, translucent
from livepapers.parity.figures.axes import axis, line, mark_phases, panels, step_axis
from livepapers.parity.margin import MarginPath, MaxMargin, features_at
from livepapers.parity.strings import Floats, decode
from livepapers.parity.training import Run

MOST_POINTS = 600  # besides support vectors


def plane(run: Run, step: int, best: MaxMargin | None) -> Chart:
    """Without a u*, the first direction is the model's own u."""
    features, labels = features_at(run, step)
    u = run.model(step).u
    first = best.u if best else u if u.any() else np.eye(len(u))[0]
    first = first / np.linalg.norm(first)
    rest = features - np.outer(features @ first, first)
    second = _leading_direction(rest)
    x, y = features @ first, rest @ second
    y_title = "The main direction across it"
    if not second.any():  # the points lie on one line, so spread them out by length
        y_title = "String length"
        y = np.concatenate([np.full(len(g.labels), float(g.length)) for g in run.examples])
    names = np.array(_names(run))
    support = np.isin(np.arange(len(x)), best.support[:MOST_POINTS] if best else [])
    shown = support | (np.random.default_rng(0).permutation(len(x)) < MOST_POINTS)

    x_limit, y_limit = (1.25 * np.abs(values).max() or 1.0 for values in (x, y))
    y_low = 1.25 * min(y.min(), -0.1 * y_limit)
    title = "Along the max-margin direction u*" if best else "Along the linear layer u"
    across = axis(title, range=[-x_limit, x_limit])
    up = axis(y_title, range=[y_low, y_limit], showgrid=False)
    figure = panels([(across, up | {"zeroline": False})], 490)
    if best:
        gap = 1 / best.norm
        band = line(
            "Gap",
            gap * np.array([-1, -1, 1, 1]),
            y_limit * np.array([-2, 2, 2, -2]),
            GREEN,
            width=1,
        )
        figure.add_trace(band | {"fill": "toself", "fillcolor": translucent(GREEN, 0.15)})
    normal = np.array([u @ first, u @ second])
    if normal.any():
        along = np.array([-normal[1], normal[0]]) / np.linalg.norm(normal)
        ends = np.outer(along, [-2, 2]) * max(x_limit, y_limit)
        figure.add_trace(line("Boundary", ends[0], ends[1], PURPLE, dash="dash"))
    size = 11 if len(x) < 60 else 7
    for name, chosen, marker in (
        ("Yes", shown & (labels > 0), {"color": ORANGE, "size": size + 2}),
        ("No", shown & (labels < 0), {"color": BLUE, "size": size - 2, "symbol": "square"}),
        ("Support vector", support, {"color": GREY, "size": size + 10, "symbol": "circle-open"}),
    ):
        figure.add_scatter(
            name=name,
            x=x[chosen],
            y=y[chosen],
            text=names[chosen],
            mode="markers",
            marker=marker,
            hovertemplate="%{text}: %{x:.3g}, %{y:.3g}<extra></extra>",
        )
    numbers = {"label": labels, "along": x, "across": y, "support_vector": support}
    outcome = f"separated by a gap of {1 / best.norm:.2g} on each side" if best else "not separable"
    return Chart(
        f"Attention outputs at step {step:,}",
        f"The attention outputs of yes-strings and no-strings are {outcome}.",
        figure,
        pd.DataFrame({"strings": names, **numbers}),
    )


def _leading_direction(rows: Floats) -> Floats:
    sizes, directions = np.linalg.eigh(rows.T @ rows)
    leading: Floats = directions[:, -1] * (sizes[-1] > 1e-20)
    return leading if (rows @ leading).sum() >= 0 else -leading  # the same way up at every step


def _names(run: Run) -> list[str]:
    if run.settings.collapsible:
        return [
            f"{'Yes' if label > 0 else 'No'}-strings of length {group.length} like {decode(row)}"
            for group in run.examples
            for row, label in zip(group.tokens, group.labels, strict=True)
        ]
    return [decode(row) for group in run.examples for row in group.tokens]


def alignment(run: Run, path: MarginPath) -> Chart:
    figure = panels([(step_axis(run.settings), axis("Cosine with u*"))], 240)
    steps = path.steps[1:]
    figure.add_trace(line("u* at t₀", steps, path.cosine_fixed[1:], ORANGE))
    figure.add_trace(line("u* at each step", steps, path.cosine_current[1:], GREEN, dash="dot"))
    mark_phases(figure, run.settings, low=True)
    return Chart(
        "The linear layer turning toward u*",
        "The cosine between the linear layer and the max-margin direction, which is 1 when they "
        "agree, for the attention outputs at the end of phase 1 and at each step.",
        figure,
    )


def gap_width(run: Run, path: MarginPath) -> Chart:
    up = axis("Gap 1 / ‖u*‖", type="log", exponentformat="power", nticks=4)
    figure = panels([(step_axis(run.settings), up)], 200)
    figure.add_trace(line("Widest gap", path.steps[1:], path.gap[1:], GREEN))
    figure.update_layout(showlegend=False)
    mark_phases(figure, run.settings, low=True)
    return Chart(
        "The gap opening",
        "The widest gap between the attention outputs of yes-strings and no-strings at each step.",
        figure,
    )
