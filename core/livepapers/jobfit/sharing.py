"""A scenario as a report, and as Python for a notebook."""

import re
from dataclasses import fields

import pandas as pd

from livepapers.errors import InputError
from livepapers.jobfit import wording
from livepapers.jobfit.claims import claims
from livepapers.jobfit.cliffs import cliff
from livepapers.jobfit.figures.cliff import cliff_chart
from livepapers.jobfit.figures.merging import compression_chart, trust_chart
from livepapers.jobfit.figures.planning import sensitivity_chart
from livepapers.jobfit.figures.team import assignment_chart, error_chart, graph_chart
from livepapers.jobfit.merging import compression, trust_curve
from livepapers.jobfit.occupations import Release
from livepapers.jobfit.planning import sensitivity
from livepapers.jobfit.presets import ASSISTANT, EXAMPLES, GENAI_2022, HUMAN, example_role
from livepapers.jobfit.roles import Role
from livepapers.jobfit.roster import roster_gains
from livepapers.jobfit.scenario import Scenario, assess, assignments
from livepapers.jobfit.workers import LEVELS
from livepapers.reports import Report

SCENARIO_FILE = "job-fit-scenario.json"
_RULES = {
    "avg": "the average",
    "weighted": "the weighted average",
    "sum": "the sum",
    "max": "the worst",
}


def assumptions(scenario: Scenario) -> dict[str, str]:
    """Every setting, with where it comes from."""
    role, job, result = scenario.role, scenario.job, assess(scenario)
    presets = {profile for w in (HUMAN, GENAI_2022, ASSISTANT) for profile in w.profiles}

    def origin(name: str) -> str:
        return (
            "our preset" if getattr(scenario, name) == getattr(Scenario, name) else "your setting"
        )

    profiles = {
        f"{who} {level} profile": f"{wording.describe_profile(profile)} "
        f"({'our preset' if profile in presets else 'your setting'})"
        for who, worker in (("Human", scenario.human), ("AI", scenario.ai))
        for level, profile in zip(LEVELS, worker.profiles, strict=True)
    }
    merge = "By level: the human decides and the AI acts"
    if scenario.merge == "subskill":
        merge = f"Each subskill goes to whoever seems abler, with trust t = {scenario.trust:g}"
    action = "(1 − λ)·s" if scenario.split == "conserving" else "1 − (1 − λ)·s"
    reach = f"{role.reach:.0%} of the work (our rule)" if scenario.limit_reach else "Not limited"
    together = wording.with_error_bar(result.team)
    return {
        "Role": f"{role.name}: {len(role.skills)} skills, {len(role.tasks)} tasks. {role.source}",
        **profiles,
        "Threshold": f"Success is a job error of at most τ = {scenario.tau:g} ({origin('tau')})",
        "Merging": f"{merge} (our reconstruction)",
        "Reach of the AI": reach,
        "Split": f"Decision difficulty λ·s, action difficulty {action} ({origin('split')})",
        "A skill's error": f"Of its two subskills, {_RULES[job.h]} ({origin('h')})",
        "A task's error": f"Of its skills, {_RULES[scenario.g]} ({origin('g')})",
        "The job's error": f"Of its tasks, {_RULES[scenario.f]} ({origin('f')})",
        "Background weight": f"ε = {scenario.background:g} ({origin('background')})",
        "Dependence": f"p = {scenario.dependence:g} ({origin('dependence')}; the form is ours)",
        "Cliff": f"From success θ = {scenario.theta:g} to 1 − θ ({origin('theta')})",
        "Weaker and stronger": f"Ability {scenario.gap:g} below and above ({origin('gap')})",
        "Computed by": f"{result.team.errors.method}: {together} together",
    }


def report(scenario: Scenario, release: Release | None = None) -> Report:
    charts = [
        error_chart(scenario),
        assignment_chart(scenario),
        graph_chart(scenario.role),
        *(cliff_chart(cliff(scenario, level)) for level in range(2)),
        trust_chart(trust_curve(scenario), scenario),
        compression_chart(compression(scenario)),
        sensitivity_chart(sensitivity(scenario), assess(scenario)),
    ]
    tasks = [(task.name, task.weight, task.reach) for task in scenario.role.tasks]
    tables = {
        "Who does which subskill": assignments(scenario),
        "Tasks": pd.DataFrame(tasks, columns=["Task", "Weight", "Reach"]),
    }
    caveats = [wording.DISCLAIMER, "Presets are our choices. They are not the paper's values."]
    if scenario.role.sketch:
        caveats.append("This role is a sketch: its difficulty is an assumption, not a rating.")
    settings = assumptions(scenario)
    if scenario.roster:
        settings["Roster"] = (
            f"Each role's threshold gives the human {scenario.baseline:.0%} success; sketches "
            f"assume a difficulty of {scenario.sketch_difficulty:g}"
        )
        try:
            gains = roster_gains(scenario, release)
            tables |= {"Roster by role": gains.by_role, "Roster by band": gains.by_band}
        except InputError as error:
            caveats.append(f"The roster is left out. {error}")
    return Report(wording.answer(scenario), charts, settings, claims(scenario), caveats, tables)


def example_name(role: Role) -> str | None:
    return next((name for name in EXAMPLES if example_role(name) == role), None)


def notebook(scenario: Scenario, role_code: str | None) -> str:
    """`role_code` is an expression for the role, or None if only the saved file holds it."""
    if role_code is None:
        imports, setup = "", f'scenario = jobfit.load_scenario("{SCENARIO_FILE}")'
    else:
        changed = {
            f.name: repr(value).replace(", c=1.0,", ",")
            for f in fields(scenario)
            if f.name not in ("role", "own_roles", "roster")
            and (value := getattr(scenario, f.name)) != f.default
        }
        classes = sorted(set(re.findall(r"([A-Z]\w+)\(", "".join(changed.values()))))
        imports = f"from livepapers.jobfit import {', '.join(classes)}\n" if classes else ""
        arguments = "".join(f"    {name}={value},\n" for name, value in changed.items())
        setup = f"scenario = jobfit.Scenario(\n    role={role_code},\n{arguments})"
    return (
        f"from livepapers import jobfit\n{imports}\n{setup}\n"
        "result = jobfit.assess(scenario)\n"
        "print(result.human.success, result.ai.success, result.team.success)\n"
    )
