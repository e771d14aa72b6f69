"""The guided tour."""

import numpy as np

from livepapers import jobfit
from livepapers.charts import Chart
from livepapers.jobfit import Scenario
from livepapers.jobfit.cliffs import cliff
from livepapers.jobfit.figures.cliff import cliff_chart
from livepapers.jobfit.figures.merging import compression_chart, trust_chart
from livepapers.jobfit.figures.team import assignment_chart, error_chart, graph_chart
from livepapers.jobfit.wording import describe_transition, percent
from pages._tour import Step
from pages.jobfit_views.settings import PRESETS


def _graph(scenario: Scenario) -> tuple[str, Chart]:
    role = scenario.role
    caption = (
        f"{role.name} have {len(role.tasks)} tasks, which draw on {len(role.skills)} skills. "
        "Tasks share skills, so one weak skill shows up all over the job."
    )
    return caption, graph_chart(role)


def _split(scenario: Scenario) -> tuple[str, Chart]:
    table = jobfit.assignments(scenario)
    taken = table["Subskill"][table["AI share"] > 0].tolist()
    caption = (
        "Each skill has a deciding part (left) and a doing part (right), and each part goes to "
        f"whoever is better at it. The AI takes {taken.count('Action')} of the "
        f"{len(table) // 2} doing parts and {taken.count('Decision') or 'none'} of the deciding."
    )
    return caption, assignment_chart(scenario)


def _together(scenario: Scenario) -> tuple[str, Chart]:
    result = jobfit.assess(scenario)
    caption = (
        "An attempt succeeds if its error lands left of the dashed line. The human manages that "
        f"{percent(result.human.success)} of the time, the AI {percent(result.ai.success)}, and "
        f"the two together {percent(result.team.success)}."
    )
    return caption, error_chart(scenario)


def _cliff(scenario: Scenario) -> tuple[str, Chart]:
    found = cliff(scenario, 0)
    edge = found.transition
    caption = describe_transition(edge)
    if edge.width is not None:
        caption = (
            f"For a steady worker on a test job, {edge.width:.3f} more ability, on a scale of 0 "
            f"to 1, lifts success from {edge.theta:.0%} to {1 - edge.theta:.0%}. Near that edge, "
            "a little help changes everything."
        )
    return caption, cliff_chart(found, plain=True)


def _trust(scenario: Scenario) -> tuple[str, Chart]:
    curve = jobfit.trust_curve(scenario)
    accurate, now = np.interp([1, scenario.trust], curve.trust, curve.success)
    caption = (
        f"A weaker AI, judged accurately, takes success from "
        f"{percent(jobfit.assess(scenario).human.success)} to {percent(accurate)}. Believed to be "
        f"{scenario.trust:g} times as able as it is, it gets the wrong work: {percent(now)}."
    )
    return caption, trust_chart(curve, scenario)


def _compression(scenario: Scenario) -> tuple[str, Chart]:
    found = jobfit.compression(scenario)
    caption = (
        f"A weaker and a stronger worker are {100 * found.gap_alone:.0f} points apart on their "
        f"own, and {100 * found.gap_assisted:.0f} with the AI. This is a scenario: it forecasts "
        "no job loss and assesses no person."
    )
    return caption, compression_chart(found)


STEPS = (
    Step("A job is a web of tasks and skills", {}, _graph),
    Step("Every skill is part deciding, part doing", {}, _split),
    Step("Together they beat either one alone", {}, _together),
    Step("Success has a cliff edge", PRESETS["On the cliff edge"], _cliff),
    Step("Too much trust is worse than no AI", PRESETS["Too much trust"], _trust),
    Step("The weaker worker gains the most", {}, _compression),
)
