"""The map of worlds, the policy with its tipping points, and retraining."""

from dataclasses import replace

import streamlit as st

from livepapers.performative import closed_forms, world_map
from livepapers.performative.figures import regimes as figures
from livepapers.performative.maps import WorldMap
from livepapers.performative.study import Study
from livepapers.performative.wording import (
    PARAMETER_NAMES,
    REGIME_MEANINGS,
    REGIME_NAMES,
    percent,
    tipping,
)
from livepapers.wording import decimal
from pages._controls import assign, choice, slider
from pages._display import show_chart
from pages._plot import Point
from pages._work import background

_LAYERS: dict[figures.Layer, str] = {"regime": "Regime", "bias": "Bias", "shift": "Shift"}


def show(study: Study) -> None:
    with st.container(horizontal=True, gap="medium"):
        layer = choice(
            "Colour by",
            "perf_map_layer",
            _LAYERS,
            style="segments",
            help=" ".join(f"**{REGIME_NAMES[r]}**: {text}." for r, text in REGIME_MEANINGS.items()),
        )
        x, y = _axis("Across", "x", "alpha", "y"), _axis("Up", "y", "pi", "x")
    st.session_state["_perf_axes"] = {"x": x, "y": y}
    left, right = st.columns([3, 2], gap="medium")
    with left:
        _show_map(study, layer, x, y)
    with right:
        show_chart(figures.policy_chart(study), "perf_policy")
        st.caption(tipping(study))
    _show_retraining(study)


def _axis(label: str, axis: str, default: str, other: str) -> str:
    def swap_if_taken() -> None:
        before = st.session_state["_perf_axes"]
        if st.session_state[f"perf_map_{axis}"] == before[other]:
            assign({f"perf_map_{other}": before[axis]})

    help = "A parameter that the map varies. The other three stay as the sidebar sets them."
    key = f"perf_map_{axis}"
    return choice(
        label, key, PARAMETER_NAMES, default, help=help, on_change=swap_if_taken, width=250
    )


def _show_map(study: Study, layer: figures.Layer, x: str, y: str) -> None:
    scenario = study.scenario
    slot = st.container()
    if scenario.horizon and layer != "regime":
        worlds = _finite_map(study, x, y)
    else:
        worlds = world_map(replace(scenario, horizon=None, gamma=min(scenario.gamma, 0.9999)), x, y)
    if worlds is None:
        return

    def load_clicked_world(point: Point) -> None:
        assign({f"perf_{x}": round(float(point["x"]), 3), f"perf_{y}": round(float(point["y"]), 3)})

    with slot:
        chart = figures.map_chart(replace(worlds, scenario=scenario), layer)
        show_chart(chart, "perf_map", load_clicked_world)
        endless = " if there is no last period" * bool(scenario.horizon)
        st.caption(
            f"**Click a world to load it.** In this one, {REGIME_MEANINGS[study.regime]}{endless}."
        )


def _finite_map(study: Study, x: str, y: str) -> WorldMap | None:
    # The map does not depend on its own two parameters, so a click keeps it.
    base = replace(study.scenario, **dict.fromkeys((x, y), 0.25))  # type: ignore[arg-type]
    token = (base, x, y)
    fast = background(
        "perf_map_fast",
        token,
        lambda report: world_map(base, x, y, progress=report),
        label="The map",
    )
    if fast is None or not fast.approximate.any():
        return fast
    exact = background(
        "perf_map_exact",
        token,
        lambda report: world_map(base, x, y, exact=True, progress=report),
        label="The exact pass",
        button=f"Solve the {fast.approximate.sum():,} approximate cells exactly",
    )
    return exact or fast


def _show_retraining(study: Study) -> None:
    world = study.scenario.world
    st.subheader("Retraining, or planning ahead?", anchor=False)
    st.markdown(
        f"Retraining on the latest outcomes ends at the **stable point**, "
        f"{percent(closed_forms.stable_point(world))}, the one prediction that comes true; in slow "
        f"deployment each step multiplies the distance to it by {decimal(world.alpha + world.beta)}"
        f". The constant prediction with the least loss is the **optimal point**, "
        f"{percent(float(closed_forms.optimal_point(world)))}."
    )
    first = slider(
        "Retrain from",
        "perf_retrain_from",
        0,
        100,
        95,
        1,
        format="%d%%",
        width=320,
        help="The rate, and so the first prediction, at which the cobweb starts.",
    )
    left, right = st.columns([3, 2], gap="medium")
    with left:
        show_chart(figures.cobweb_chart(study, first / 100 - 0.5), "perf_cobweb")
    with right:
        show_chart(figures.steady_loss_chart(study), "perf_steady")
    surface = st.expander("The whole loss surface", key="perf_surface", bind="query-params")
    if surface.open:
        with surface:
            show_chart(figures.surface_chart(study), "perf_surface_chart")
