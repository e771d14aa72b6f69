"""Planning the experiment that turns an association into an effect."""

import secrets
from collections.abc import Hashable

import numpy as np
import streamlit as st

from livepapers.performative import Fit, dither_plan
from livepapers.performative.figures.evidence import dither_chart
from livepapers.performative.simulation import DITHERS, PLAN_RUNS, dither_schedule
from pages._controls import choice, number
from pages._display import download_table, show_chart
from pages._work import background


def show(fitted: Fit, source: Hashable) -> None:
    st.subheader("A dither plan", anchor=False)
    st.markdown(
        "To measure the real pull, publish the last observed rate plus a random offset for a "
        "while. Leave your own judgement out of those predictions, or foresight gets in again."
    )
    with st.container(horizontal=True, gap="large"):
        periods = number(
            "Periods", "perf_plan_periods", 10, 500, 60, 10, width=150, help="How long it runs."
        )
        dither = choice(
            "Largest offset, in points",
            "perf_plan_dither",
            {size: f"±{100 * size:g}" for size in DITHERS[1:]},
            0.1,
            style="segments",
            help="Each offset is drawn uniformly within this range.",
        )
    trials = int(np.median(fitted.log.trials[fitted.log.trials > 0]))
    world = fitted.scenario()
    plan = background(
        "perf_plan",
        (source, world, fitted.sigma, periods),
        lambda report: dither_plan(world, periods, trials, sigma=fitted.sigma, progress=report),
        label="The simulation",
        button="Simulate the plan",
    )
    if plan is not None:
        row = DITHERS.index(dither)
        widths = np.median(plan.widths, axis=1)
        st.markdown(
            f"With offsets up to ±{100 * dither:g} points for {periods} periods of {trials:,} "
            f"outcomes, expect an interval for the pull about **{widths[row]:.2f}** wide "
            f"({widths[0]:.2f} with none), for about {plan.added_loss[row]:.4f} more loss a period."
        )
        show_chart(dither_chart(plan), "perf_plan_chart")
        st.caption(
            f"{PLAN_RUNS} logs for each size, simulated in the fitted world. If the true pull is "
            "far from the fitted one, the widths will differ."
        )
    download_table(
        "Download a schedule of offsets",
        # A real experiment needs offsets that nobody could have known beforehand.
        lambda: dither_schedule(periods, dither, secrets.randbits(32)),
        "dither-schedule",
        "perf_schedule",
        help="A fresh random draw each time.",
    )
