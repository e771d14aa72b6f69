"""Training targets, and the headline under each changed assumption."""

import pandas as pd

from livepapers.charts import Chart, new_figure
from livepapers.jobfit.figures.parts import (
    ALONE,
    FULL_HEIGHT,
    HUMAN,
    TEAM,
    TOGETHER,
    label,
    row_labels,
)
from livepapers.jobfit.planning import TRAINING_STEP
from livepapers.jobfit.scenario import Assessment

MOST_TARGETS = 10


def training_chart(training: pd.DataFrame, assisted: bool) -> Chart:
    ranked = training.sort_values("Gain with the AI", ascending=False) if assisted else training
    top = ranked.head(MOST_TARGETS)
    figure = new_figure(f"Points for +{TRAINING_STEP} ability", "", 420)
    for name, column, colour in (
        (ALONE, "Gain alone", HUMAN),
        (TOGETHER, "Gain with the AI", TEAM),
    ):
        figure.add_bar(
            x=100 * top[column].round(8),
            y=list(range(len(top))),
            orientation="h",
            name=name,
            marker_color=colour,
            hovertemplate="%{y}: %{x:+.2f} points",
        )
    pairs = zip(top["Skill"], top["Subskill"], strict=True)
    labels = [f"{label(skill, 21)} · {part.lower()}" for skill, part in pairs]
    figure.update_layout(row_labels(labels))
    alt = f"The {len(top)} subskills whose training raises success most."
    return Chart("What to train first", alt, figure, ranked)


def sensitivity_chart(sensitivity: pd.DataFrame, result: Assessment) -> Chart:
    spans = {
        who: sensitivity[f"{who}, high"] - sensitivity[f"{who}, low"]
        for who in ("Alone", "Together")
    }
    table = sensitivity.loc[(spans["Alone"] + spans["Together"]).sort_values(ascending=False).index]
    figure = new_figure("Success (dotted: now)", "", 420)
    series = ((ALONE, "Alone", result.human, HUMAN), (TOGETHER, "Together", result.team, TEAM))
    for name, who, outcome, colour in series:
        low, high = table[f"{who}, low"], table[f"{who}, high"]
        figure.add_bar(
            base=low,
            x=high - low,
            y=list(range(len(table))),
            customdata=high,
            orientation="h",
            name=name,
            marker={"color": colour, "line": {"color": colour, "width": 1.5}},
            hovertemplate="%{y}: %{base:.1%} to %{customdata:.1%}",
        )
        now, line = outcome.success, {"color": colour, "dash": "dot", "width": 1.5}
        figure.add_shape(type="line", x0=now, x1=now, line=line, **FULL_HEIGHT)
    values = table.drop(columns="Assumption").to_numpy()
    figure.update_xaxes(tickformat=".0%", range=[values.min() - 0.03, values.max() + 0.03])
    figure.update_layout(row_labels(table["Assumption"].tolist()))
    alt = f"Ranges of success under each assumption. {table['Assumption'].iloc[0]} moves it most."
    return Chart("How far assumptions move it", alt, figure, table)
