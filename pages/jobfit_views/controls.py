"""The sidebar, and the sliders that sit on the tabs they serve."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from livepapers import jobfit
from livepapers.errors import at
from livepapers.jobfit import Scenario
from livepapers.jobfit.occupations import SKETCH_DIFFICULTY, Release, shipped_titles
from livepapers.jobfit.roles import Role
from livepapers.jobfit.scenario import RANGES
from livepapers.jobfit.workers import LEVELS, Profile
from pages._controls import assign, choice, presets, slider, toggle
from pages._display import show_notice
from pages._uploads import uploaded
from pages._work import finished
from pages.jobfit_views.settings import DEFAULT, IN_TABS, PRESETS, all_values
from pages.jobfit_views.visit import OWN, ROLE_KEY, Visit, current_visit

EXAMPLES = {
    "programmer": "Programmers (case study)",
    "programmer_preset": "Programmers (variant)",
    "ladder": "Ladder (a test job)",
}
SHAPES = {"linear": "Linear", "constant": "Constant", "polynomial": "Polynomial"}
NOISES = {"truncated_normal": "Truncated normal", "uniform": "Uniform"}
_WHO = {"human": "Human", "ai": "AI"}
_POOLING = {"weighted": "Weighted average", "avg": "Average", "max": "Worst"}
_LEVEL_HELP = {"decision": "working out what to do", "action": "carrying it out"}
_DEFAULTS: dict[str, Any] = {**all_values(DEFAULT, "programmer"), "job_ai_action_start": 1.0}
_TEAMWORK = ("merge", "trust", "reach")
_PROFILE = ("shape", "start", "noise", "sigma")
_AGGREGATION = ("split", "h", "g", "f", "background", "dependence")
_SLIDERS = {
    "tau": ("Error allowed, τ", 0.005, "An attempt succeeds if the job's error is at most this."),
    "trust": (
        "Trust in the AI, t",
        0.01,
        "The AI's believed ability over its true one. Above 1 it gets work that it does worse.",
    ),
    "background": (
        "Background weight, ε",
        0.05,
        "How much a task's average counts the skills that it does not list.",
    ),
    "dependence": (
        "Dependence of errors, p",
        0.05,
        "The chance that a subskill follows the attempt's shared luck. 0 is independence.",
    ),
    "theta": ("Edge of the cliff, θ", 0.01, "The cliff runs from success θ to success 1 − θ."),
    "gap": (
        "Ability gap",
        0.005,
        "How far weaker and stronger workers are below and above the sidebar's human.",
    ),
    "target": ("Target success", 0.01, "The success probability to plan for."),
    "baseline": (
        "Baseline success",
        0.05,
        "Each role gets the threshold at which the sidebar's human, alone, succeeds this often.",
    ),
}


def _setting(name: str, **more: Any) -> float:
    (label, step, help), (_, low, high) = _SLIDERS[name], RANGES[name]
    default: float = getattr(DEFAULT, name)
    shown = "%.3f" if step < 0.01 else "%.2f"
    return slider(label, f"job_{name}", low, high, default, step, help=help, format=shown, **more)


def tab_slider(scenario: Scenario, name: str) -> Scenario:
    """Draw the slider of a setting in IN_TABS, and return the scenario with its value."""
    value = _setting(name, width=320)
    changed: dict[str, Any] = {name: value}
    return scenario if value == getattr(scenario, name) else replace(scenario, **changed)


def controls() -> Scenario:
    visit = current_visit()
    # A value set on a control that was never drawn reaches the link only if its key is known.
    for key, default in _DEFAULTS.items():
        if key not in st.query_params:
            st.session_state.setdefault(key, default)
    assign(visit.pending)
    visit.pending = {}
    if file := uploaded("job_zip"):  # reading it may end while another tab is open
        visit.uploaded_release = finished("job_read_zip", file.digest) or visit.uploaded_release
    with presets("job_preset", PRESETS, help="Scenarios of ours. None is the paper's values."):
        picked, release = _pick_role(visit)
        under_role = st.container()
        for who, name in _WHO.items():
            for level in LEVELS:
                key = f"job_{who}_{level}"
                help = (
                    f"Skill at {_LEVEL_HELP[level]}, from 0 to 1. It is a in a linear profile, "
                    "c in a constant one, and β/(1 + β) in a polynomial."
                )
                slider(f"{name} {level} ability", key, 0.0, 1.0, _DEFAULTS[key], 0.01, help=help)
        _setting("tau")
        _fold("Working together", "job_fold_team", _TEAMWORK, _teamwork)
        for who, title in (("human", "The human's profiles"), ("ai", "The AI's profiles")):
            keys = [f"{who}_{level}_{part}" for level in LEVELS for part in _PROFILE]
            _fold(title, f"job_fold_{who}", keys, partial(_profile_controls, who))
        _fold("How errors add up", "job_fold_rules", _AGGREGATION, _aggregation)
        rated = (
            picked in EXAMPLES or picked.startswith(OWN) or (release and picked in release.roles)
        )
        if not rated:
            with under_role:
                _sketch_difficulty()
    settings = {name: _value(name) for name in ("tau", *_TEAMWORK, *_AGGREGATION, *IN_TABS)}
    settings["limit_reach"] = settings.pop("reach")
    settings["h"] = None if settings["h"] == "auto" else settings["h"]
    human, ai = (jobfit.Worker(*(_profile(who, level) for level in LEVELS)) for who in _WHO)
    return Scenario(
        _role(picked, visit, release, _value("difficulty")),
        human,
        ai,
        sketch_difficulty=_value("difficulty"),
        own_roles=tuple(visit.roles.values()),
        roster=visit.roster,
        **settings,
    )


def _value(name: str) -> Any:
    """A control's value, whether or not it is drawn in this run."""
    return st.session_state.get(f"job_{name}", _DEFAULTS[f"job_{name}"])


def _fold(label: str, key: str, names: Sequence[str], draw: Callable[[], None]) -> None:
    """Hidden controls slow every repaint, so they are drawn only if the link has to hold one."""
    fold = st.expander(label, key=key, on_change="rerun")
    changed = any(
        f"job_{n}" in st.query_params or _value(n) != _DEFAULTS[f"job_{n}"] for n in names
    )
    if fold.open or changed:
        with fold:
            draw()


def _pick_role(visit: Visit) -> tuple[str, Release | None]:
    asked = st.session_state.get(ROLE_KEY, st.query_params.get(ROLE_KEY, "programmer"))
    options = {**EXAMPLES, **{OWN + name: f"Yours: {name}" for name in visit.roles}}
    # Reading a downloaded release takes a second or two, which the examples should not wait for.
    release = None if asked in options or asked in options.values() else visit.release
    options |= shipped_titles()
    if release:
        options |= {code: role.name for code, role in release.roles.items() if code not in options}
    if asked not in options and asked not in options.values() and ROLE_KEY not in st.session_state:
        show_notice("The link names a role that is not loaded here. Open its saved scenario.")
    help = (
        "Type to search 923 occupations and your own roles. The variant of the case study "
        "has preset decision shares."
    )
    return choice("Role", ROLE_KEY, options, help=help), release


def _role(picked: str, visit: Visit, release: Release | None, difficulty: float) -> Role:
    if picked in EXAMPLES:
        return jobfit.example_role(picked)
    if picked.startswith(OWN):
        return visit.roles[picked.removeprefix(OWN)]
    return jobfit.occupation(picked, release, difficulty=difficulty)


def _sketch_difficulty() -> None:
    help = "A sketch has no skill ratings, so every skill is assumed to have this difficulty."
    slider("Assumed difficulty", "job_difficulty", 0.0, 1.0, SKETCH_DIFFICULTY, 0.01, help=help)


def _teamwork() -> None:
    merge = choice(
        "Sharing the work",
        "job_merge",
        {"subskill": "By subskill", "level": "By level"},
        help="By subskill, each goes to whoever seems abler. By level, the human decides and "
        "the AI acts.",
    )
    _setting("trust", disabled=merge == "level")
    help = "Physical work stays with the human. Without this, an AI looks best at easy manual jobs."
    toggle("Limit the AI by reach", "job_reach", True, help=help)


def _profile_controls(who: str) -> None:
    for level in LEVELS:
        key, name = f"job_{who}_{level}", level.capitalize()
        help = "How ability falls with difficulty s: c − (1 − a)·s, not at all, or as 1 − s^β."
        shape = choice(
            f"{name} curve", f"{key}_shape", SHAPES, _DEFAULTS[f"{key}_shape"], help=help
        )
        if shape == "linear":
            help = "Where the line starts. This and the ability must add up to at least 1."
            slider(f"{name} on the easiest work, c", f"{key}_start", 0.0, 1.0, 1.0, 0.01, help=help)
        help = "Both keep ability within 0 to 1. Uniform noise shrinks near either end."
        choice(f"{name} noise", f"{key}_noise", NOISES, help=help)
        help, sigma = "How much ability varies between attempts.", _DEFAULTS[f"{key}_sigma"]
        label = f"{name} noise level, σ"
        slider(label, f"{key}_sigma", 0.0, 1.0, sigma, 0.005, help=help, format="%.3f")


def _profile(who: str, level: str) -> Profile:
    shape, start, kind, sigma = (_value(f"{who}_{level}_{part}") for part in _PROFILE)
    noise = jobfit.Uniform(sigma) if kind == "uniform" else jobfit.TruncatedNormal(sigma)
    ability = _value(f"{who}_{level}")
    if shape == "linear":
        with at(f"{_WHO[who]} {level} profile"):
            return jobfit.Linear(ability, c=start, noise=noise)
    if shape == "constant":
        return jobfit.Constant(ability, noise)
    return jobfit.Polynomial(1, noise).with_ability(ability)


def _aggregation() -> None:
    choice(
        "Splitting a skill",
        "job_split",
        {"conserving": "Conserving", "mirrored": "Mirrored"},
        help="A skill of level s and decision share λ has decision difficulty λ·s. Its action "
        "difficulty is (1 − λ)·s if conserving, or 1 − (1 − λ)·s if mirrored.",
    )
    choice(
        "A skill's two errors, h",
        "job_h",
        {"auto": "Follow the split", "sum": "Sum", "avg": "Average", "max": "Worst"},
        help="The conserving split goes with the sum, and the mirrored one with the average.",
    )
    choice("A task's skills, g", "job_g", _POOLING, help="How skill errors make a task's error.")
    choice("The job's tasks, f", "job_f", _POOLING, help="How task errors make the job's error.")
    _setting("background")
    _setting("dependence")
