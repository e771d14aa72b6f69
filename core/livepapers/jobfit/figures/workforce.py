"""Many roles at once, and a profile fitted to records."""

from dataclasses import replace

import numpy as np
import pandas as pd

from livepapers.charts import GREY, PURPLE, Chart, new_figure, translucent
from livepapers.jobfit.comparison import FALL
from livepapers.jobfit.figures.merging import paired_bars
from livepapers.jobfit.figures.parts import TEAM, label, marker, wrapped
from livepapers.jobfit.fitting import CURVE_POINTS, ProfileFit, Records
from livepapers.jobfit.roster import SKETCH
from livepapers.jobfit.wording import describe_profile

MOST_BARS = 12
MOST_DOTS = 900


def comparison_chart(table: pd.DataFrame, measure: str, open_code: str = "") -> Chart:
    """`measure` is "Gain" or the fall in mean error. Each point carries its occupation's code."""
    y_title, scale = (FALL, 1) if measure == FALL else ("Gain in success (points)", 100)
    figure = new_figure("Share of the work within the AI's reach", y_title, 460)
    figure.add_scatter(
        x=table["Reach"],
        y=scale * table[measure],
        customdata=table["Code"].tolist(),
        text=[label(title, 70) for title in table["Occupation"]],
        name="An occupation (click to open it)",
        mode="markers",
        marker={"color": translucent(TEAM, 0.55), "size": 8},
        hovertemplate="%{text}<br>Reach %{x:.0%}, %{y:.3g}<extra></extra>",
    )
    for _, row in table[table["Code"] == open_code].iterrows():
        figure.add_trace(
            marker(row["Reach"], scale * row[measure], label(row["Occupation"], 50), PURPLE)
        )
    figure.update_layout(xaxis={"tickformat": ".0%", "range": [-0.02, 1.02]}, showlegend=True)
    alt = f"{len(table):,} occupations by the AI's reach and by what it adds."
    return Chart(f"What the AI adds in {len(table):,} occupations", alt, figure, table)


def roster_chart(table: pd.DataFrame, key: str) -> Chart:
    """`table` is a roster's means by "Role" or by "Band"."""
    shown = table.loc[table["Headcount"].nlargest(MOST_BARS).index.sort_values()]
    title = f"Success by {key.lower()}" + f" (the {MOST_BARS} largest)" * (len(shown) < len(table))
    names = [(name.removesuffix(SKETCH), name.endswith(SKETCH)) for name in shown[key]]
    groups = [wrapped(name, 17, 2) + f"<br>{SKETCH}" * sketch for name, sketch in names]
    chart = paired_bars(title, key, groups, shown["Alone"].tolist(), shown["With the AI"].tolist())
    return replace(chart, table=table, min_width=min(480, 80 + 110 * len(groups)))


def fit_chart(records: Records, fit: ProfileFit) -> Chart:
    figure = new_figure("Difficulty", "Score", 400)
    step = -(-len(records.score) // MOST_DOTS)
    figure.add_scatter(
        x=np.r_[CURVE_POINTS, CURVE_POINTS[::-1]],
        y=np.r_[fit.band[0], fit.band[1][::-1]],
        name="95% interval",
        mode="none",
        fill="toself",
        fillcolor=translucent(PURPLE, 0.2),
        hoverinfo="skip",
    )
    figure.add_scatter(
        x=records.difficulty[::step],
        y=records.score[::step],
        name="Records" if step == 1 else f"One record in {step}",
        mode="markers",
        marker={"color": translucent(GREY, 0.7), "size": 6},
    )
    curve = fit.profile.curve(CURVE_POINTS)
    line = {"color": PURPLE, "width": 2.5}
    figure.add_scatter(x=CURVE_POINTS, y=curve, name="Fitted E(s)", mode="lines", line=line)
    figure.update_layout(
        xaxis_range=[-0.02, 1.02], yaxis_range=[-0.02, 1.02], legend_traceorder="normal"
    )
    table = pd.DataFrame(
        {"Difficulty": CURVE_POINTS, "Fitted": curve, "Low": fit.band[0], "High": fit.band[1]}
    )
    return Chart(
        "The fitted profile",
        f"Scores by difficulty. {describe_profile(fit.profile)}.",
        figure,
        table,
    )
