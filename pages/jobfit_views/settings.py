"""Scenarios as control values: the presets, and anything opened from a file."""

from dataclasses import replace

from livepapers.errors import InputError
from livepapers.jobfit import Constant, Linear, Scenario, Uniform, Worker
from livepapers.jobfit.presets import ASSISTANT, GENAI_2022
from livepapers.jobfit.workers import LEVELS, Profile, shape_of
from pages._controls import Values
from pages.jobfit_views.visit import ROLE_KEY

DEFAULT = Scenario()
IN_TABS = ("theta", "gap", "target", "baseline")  # settings whose slider is on the tab they serve


def profile_values(who: str, level: str, profile: Profile) -> dict[str, object]:
    if profile.noise.sigma > 1:
        raise InputError(f"The noise σ is {profile.noise.sigma:g}; the page allows up to 1.")
    key = f"job_{who}_{level}"
    values = {
        key: float(profile.ability),
        f"{key}_shape": shape_of(profile),
        f"{key}_noise": "uniform" if isinstance(profile.noise, Uniform) else "truncated_normal",
        f"{key}_sigma": float(profile.noise.sigma),
    }
    return values | ({f"{key}_start": float(profile.c)} if isinstance(profile, Linear) else {})


def sidebar_values(scenario: Scenario, role: str) -> Values:
    values: dict[str, object] = {ROLE_KEY: role, "job_h": scenario.h or "auto"}
    for who, worker in (("human", scenario.human), ("ai", scenario.ai)):
        for level, profile in zip(LEVELS, worker.profiles, strict=True):
            values |= profile_values(who, level, profile)
    for name in ("tau", "trust", "background", "dependence"):
        values[f"job_{name}"] = float(getattr(scenario, name))
    for name in ("merge", "split", "g", "f"):
        values[f"job_{name}"] = getattr(scenario, name)
    return values | {"job_reach": bool(scenario.limit_reach)}


def all_values(scenario: Scenario, role: str) -> Values:
    in_tabs = {f"job_{name}": float(getattr(scenario, name)) for name in IN_TABS}
    difficulty = {"job_difficulty": float(scenario.sketch_difficulty)}
    return {**sidebar_values(scenario, role), **in_tabs, **difficulty}


def _on_ladder(human: tuple[float, float], ai: tuple[float, float]) -> Values:
    first, second = (Worker(*(Linear(a, noise=Uniform(0.1)) for a in pair)) for pair in (human, ai))
    scenario = replace(DEFAULT, human=first, ai=second, tau=0.25, merge="level", h="avg")
    return sidebar_values(replace(scenario, background=0.0), "ladder")


_AI_NOISE = ASSISTANT.action.noise
_MODEST_AI = Worker(Constant(0.0, _AI_NOISE), Constant(0.65, _AI_NOISE))
PRESETS = {
    "With an assistant": sidebar_values(DEFAULT, "programmer"),
    "With 2022 GenAI": sidebar_values(replace(DEFAULT, ai=GENAI_2022), "programmer"),
    "Too much trust": sidebar_values(
        replace(DEFAULT, ai=_MODEST_AI, trust=1.3), "programmer_preset"
    ),
    "Good and bad days": sidebar_values(replace(DEFAULT, dependence=0.4), "programmer"),
    "On the cliff edge": _on_ladder((0.6, 0.4), (0.5, 0.45)),
    "Neither can alone": _on_ladder((0.66, 0.3), (0.54, 0.4)),
    "Hands-on work": sidebar_values(DEFAULT, "47-2181.00"),  # roofers
}
