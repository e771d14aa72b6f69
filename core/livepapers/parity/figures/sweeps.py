"""Maps of a sweep over λ and t0."""

import numpy as np
import pandas as pd

from livepapers.charts import RED, SEQUENTIAL, Chart
from livepapers.parity.figures.axes import axis, on, panels
from livepapers.parity.settings import Settings
from livepapers.parity.sweeps import Sweep


def sweep_maps(result: Sweep, current: Settings) -> Chart:
    """A selected point's x and y are its indices in `result.t0s` and `result.lams`."""
    rows, columns = (index.ravel() for index in np.indices(result.loss.shape))
    table = pd.DataFrame(
        {
            "lambda": result.lams[rows],
            "t0": result.t0s[columns],
            "loss": result.loss.ravel(),
            "accuracy": result.accuracy.ravel(),
            "drift_W": result.drift.ravel(),
            "norm_W_at_t0": result.norm_at_t0.ravel(),
        }
    )
    hover = [
        f"λ = {lam:g}, t₀ = {t0}<br>Loss {loss:.3g}, accuracy {accuracy:.1%}<br>"
        + (f"Drift {drift:.3g}, from a norm of {norm:.3g}" if drift >= 0 else "No phase 2")
        for lam, t0, loss, accuracy, drift, norm in table.itertuples(index=False)
    ]
    across, up = (
        axis(
            title,
            tickmode="array",
            tickvals=list(range(len(values))),
            ticktext=[f"{value:g}" for value in values],
            range=[-0.5, len(values) - 0.5],
            fixedrange=True,
            showgrid=False,
            zeroline=False,
        )
        for title, values in (("Phase 1 steps t₀", result.t0s), ("Attention scale λ", result.lams))
    )
    across["title"] = {"text": across["title"]["text"], "standoff": 26}
    figure = panels([(across, up), (across, up)], 420)
    here = (table["lambda"] == current.lam) & (table["t0"] == current.t0)
    maps = (("Final loss", result.loss), ("Attention drift", result.drift))
    for panel, (title, values) in enumerate(maps):
        logs = np.log10(np.maximum(values, 1e-9))
        known = logs[np.isfinite(logs)] if np.isfinite(logs).any() else np.zeros(1)
        ticks = np.unique(np.linspace(known.min(), known.max(), 4))
        figure.add_heatmap(
            name=title,
            z=logs,
            colorscale=SEQUENTIAL,
            hoverinfo="skip",
            xgap=1,
            ygap=1,
            colorbar={
                "title": {"text": title, "side": "top"},
                "orientation": "h",
                "x": 0.235 + 0.53 * panel,
                "y": 1,
                "yanchor": "bottom",
                "len": 0.47,
                "thickness": 10,
                "outlinewidth": 0,
                "tickvals": ticks,
                "ticktext": [f"{float(f'{10**tick:.2g}'):g}" for tick in ticks],
            },
            **on(panel),
        )
        # A heat map's cells cannot be selected, so an invisible point lies on each.
        figure.add_scatter(
            x=columns,
            y=rows,
            mode="markers",
            marker={"symbol": "square", "size": 24, "color": "rgba(0,0,0,0)"},
            text=hover,
            hovertemplate="%{text}<extra></extra>",
            **on(panel),
        )
        figure.add_scatter(
            x=columns[here],
            y=rows[here],
            mode="markers",
            marker={"size": 12, "color": RED, "line": {"color": "#fff", "width": 2}},
            hoverinfo="skip",
            **on(panel),
        )
    figure.update_layout(showlegend=False, hoverdistance=30)
    lowest = table.loc[table["loss"].idxmin()]
    return Chart(
        f"{len(table)} runs of {current.steps:,} steps each",
        f"Maps of final loss and attention drift over λ and t₀. The lowest loss is "
        f"{lowest['loss']:.3g}, at λ = {lowest['lambda']:g} and t₀ = {lowest['t0']:g}.",
        figure,
        table,
        min_width=600,
    )
