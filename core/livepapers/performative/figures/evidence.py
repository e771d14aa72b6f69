"""A fit against its log, and what an experiment would add."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from livepapers.charts import BLUE, GREEN, GREY, PURPLE, Chart, new_figure, translucent
from livepapers.performative.figures.parts import as_percent, band, line, mark
from livepapers.performative.fitting import Fit
from livepapers.performative.simulation import DitherPlan, Example

MAX_DRAWN = 1_000


def fit_chart(fit: Fit) -> Chart:
    log, last = fit.log, slice(-MAX_DRAWN, None)
    dated = log.periods.dtype.kind == "M"
    when, expected = log.periods[last], as_percent(fit.expected)
    low, high = (as_percent(fit.expected + z * fit.spread).clip(0, 100) for z in (-1.96, 1.96))
    published = "Prediction" if fit.deployment == "slow" else "Previous prediction"
    observed = mark("Observed rate", when, 100 * log.rate[last], BLUE, "%{y:.1f}%")
    observed["marker"].update(size=6 if len(log) < 200 else 3.5, line={"width": 0})
    predictions = mark(published, when, 100 * log.prediction[last], GREY, "%{y:.1f}%", "line-ew")
    predictions["marker"].update(size=8 if len(log) < 200 else 3, line={"color": GREY, "width": 2})
    figure = new_figure("Date" if dated else "Period", "Rate (%)", 400)
    figure.add_traces(
        [
            band("95% expected here", when, low[last], high[last], translucent(PURPLE, 0.18)),
            predictions,
            line("Fitted, one period ahead", when, expected[last], PURPLE, width=2),
            observed,
        ]
    )
    figure.layout.update(hovermode="x unified", legend={"traceorder": "reversed"})
    table = log.to_frame().assign(
        **{"fitted rate (%)": expected, "band low (%)": low, "band high (%)": high}
    )
    title = "The fit against the log" + f", last {MAX_DRAWN:,} periods" * (len(log) > MAX_DRAWN)
    alt = "Observed rates by period, with the predictions, the fitted rate and its 95% band."
    return Chart(title, alt, figure, table)


def dither_chart(plan: DitherPlan) -> Chart:
    offsets = 100 * plan.dithers
    low, middle, high = np.quantile(plan.widths, (0.1, 0.5, 0.9), axis=1)
    figure = new_figure("Largest random offset (± points)", "Width of the pull's 95% interval", 340)
    hover = "%{y:.2f} at ±%{x} points, for about %{customdata:.4f} more loss"
    figure.add_traces(
        [
            band("Middle 80% of logs", offsets, low, high, translucent(PURPLE, 0.18)),
            line(
                "Median",
                offsets,
                middle,
                PURPLE,
                hover=hover,
                mode="lines+markers",
                customdata=plan.added_loss,
            ),
        ]
    )
    figure.update_layout(xaxis_tickvals=offsets, yaxis_rangemode="tozero")
    table = pd.DataFrame(
        {
            "largest offset (points)": offsets,
            "median width": middle,
            "10th percentile": low,
            "90th percentile": high,
            "added loss": plan.added_loss,
        }
    )
    alt = "The simulated width of the interval for the pull, against the size of the dither."
    return Chart("More dither gives a sharper estimate", alt, figure, table)


def pulls_chart(fitted: Sequence[tuple[Example, Fit]]) -> Chart:
    labels = [example.label for example, _ in fitted]
    pulls = np.array([fit.alpha for _, fit in fitted])
    low, high = np.array([fit.intervals["alpha"] for _, fit in fitted]).T
    truths = [example.truth.alpha for example, _ in fitted]
    bars = {"array": high - pulls, "arrayminus": pulls - low, "color": PURPLE, "thickness": 3}
    figure = new_figure("Pull of the prediction (α)", "Simulated log")
    figure.add_traces(
        [
            mark("Fitted, with its 95% interval", pulls, labels, PURPLE, "%{x:.2f}", error_x=bars),
            mark("Truth", truths, labels, GREEN, "%{x:.2f}", "diamond"),
        ]
    )
    figure.layout.yaxis.update(range=(len(labels) - 0.5, -0.5), tickfont={"size": 14})
    table = pd.DataFrame(
        {"log": labels, "truth": truths, "fitted": pulls, "low": low, "high": high}
    )
    alt = "The fitted pull and its interval beside the true pull, for three simulated logs."
    return Chart(
        "The pull that each log suggests, and the truth", alt, figure, table, min_width=480
    )
