"""The sidebar: a story, and the world behind it. Rates are percentages here, and centred within."""

import streamlit as st

from livepapers.performative import Scenario, Solution, solve
from livepapers.performative.model import Deployment
from livepapers.performative.stories import STORIES
from livepapers.performative.study import Study
from livepapers.performative.wording import PARAMETER_NAMES, RATES
from pages._controls import Values, assign, choice, number, slider, toggle
from pages._display import NothingYet
from pages._work import background

EVIDENCE_KEY = "_perf_evidence"  # the fit of this visitor's upload
LOADED_KEY = "_perf_loaded"  # the controls that a fit last set, and what to say of them
DEPLOYMENT_NAMES: dict[Deployment, str] = {"slow": "Slow", "rapid": "Rapid"}
MAX_HORIZON = 1_000
_MOST = 0.99  # how near the sliders come to the excluded ends of alpha, lam and gamma


def world_controls(scenario: Scenario) -> dict[str, object]:
    """The control values that give these dynamics, as nearly as the sliders reach."""
    return {
        "perf_alpha": round(min(_MOST, max(-_MOST, scenario.alpha)), 3),
        "perf_lam": round(min(_MOST, scenario.lam), 3),
        "perf_pi": round(100 * scenario.pi + 50, 1),
        "perf_p0": round(100 * scenario.p0 + 50, 1),
        "perf_deployment": scenario.deployment,
    }


def story_controls(key: str) -> Values:
    preset = STORIES[key].scenario
    numbers = {**world_controls(preset), "perf_gamma": preset.gamma} if preset else {}
    return {"perf_story": key, **numbers}


def _is_set(values: Values) -> bool:
    return all(st.session_state.get(key) == value for key, value in values.items())


def _parameter(name: str, low: float, high: float, help: str) -> float:
    key, label = f"perf_{name}", PARAMETER_NAMES[name]
    default = story_controls("poll")[key]
    assert isinstance(default, float)
    if name in RATES:
        rate = slider(label, key, low, high, default, 0.5, help=help, format="%.1f%%")
        return round(rate / 100 - 0.5, 10)
    return slider(label, key, low, high, default, 0.01, help=help)


def controls() -> Study:
    key = choice(
        "Story",
        "perf_story",
        {key: story.name for key, story in STORIES.items()},
        style="radio",
        on_change=lambda: assign(story_controls(st.session_state["perf_story"])),
        help="Sets the words and every number but the horizon. The numbers are illustrative.",
    )
    alpha = _parameter(
        "alpha",
        -_MOST,
        _MOST,
        "How far one prediction moves the rate. Above 0 it is self-fulfilling; below 0, "
        "self-defeating.",
    )
    lam = _parameter("lam", 0.0, _MOST, "How much of today's rate carries over to the next period.")
    pi = _parameter("pi", 0.0, 100.0, "Where the rate would settle if nobody published anything.")
    p0 = _parameter("p0", 0.0, 100.0, "The rate before the first prediction.")
    deployment = choice(
        "Deployment",
        "perf_deployment",
        DEPLOYMENT_NAMES,
        style="segments",
        help="Slow: people react before the prediction is scored. Rapid: it is scored first, so it "
        "can move only later periods.",
    )
    with st.expander("Patience and horizon"):
        gamma = _parameter(
            "gamma", 0.01, 1.0, "The discount: how much the next period counts beside this one."
        )
        finite = toggle(
            "Stop after a set time",
            "perf_finite",
            help="On: the forecaster plans for a last period. Off: the horizon is infinite.",
        )
        horizon = number(
            "Periods (T)",
            "perf_horizon",
            1,
            MAX_HORIZON,
            30,
            1,
            disabled=not finite,
            help="How many predictions are made.",
        )
        if not finite and gamma > _MOST:
            gamma = _MOST
            st.caption(f"An infinite horizon needs a discount, so γ is {_MOST} here.")
    scenario = Scenario(alpha, lam, pi, p0, gamma, horizon if finite else None, deployment)
    evidence = st.session_state.get(EVIDENCE_KEY)
    return Study(scenario, STORIES[key], _origin(key), evidence, _solve(scenario))


def _solve(scenario: Scenario) -> Solution:
    """Nearly always instant, but a very patient forecaster on the edge of runaway takes seconds."""
    solution = background(
        "perf_solve", scenario, lambda progress: solve(scenario, progress=progress), label="Solving"
    )
    if solution is None:
        raise NothingYet("This world is slow to solve; the sidebar shows how that stands.")
    return solution


def _origin(key: str) -> str:
    loaded, description = st.session_state.get(LOADED_KEY, (None, ""))
    if loaded and _is_set(loaded):
        return str(description)
    if key == "own":
        return "The numbers are your own."
    if _is_set(story_controls(key)):
        return "Illustrative: the numbers are invented, not estimated."
    st.button(
        "Restore this story's numbers",
        key="perf_restore",
        type="tertiary",
        icon=":material/undo:",
        on_click=assign,
        args=(story_controls(key),),
    )
    return "Illustrative, and changed from the story's own numbers."
