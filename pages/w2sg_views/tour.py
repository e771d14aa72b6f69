"""The guided tour."""

import numpy as np

from livepapers.charts import Chart
from livepapers.errors import InputError
from livepapers.w2sg import simulate, sweep, wording
from livepapers.w2sg.figures.pair import coverage_chart, scores_chart
from livepapers.w2sg.figures.pool import agreement_grid, ranking_chart, settings_map, tasks_chart
from livepapers.w2sg.figures.simulation import mistakes_chart
from pages._tour import Step
from pages.w2sg_views.claims import every_example
from pages.w2sg_views.scenario import PAIR, Scenario

Shown = tuple[str, Chart]
_NEEDS_EXAMPLE = "This step needs labels and five supervisors. Choose an example as the task."


def _student(scenario: Scenario) -> Shown:
    labels, outcome = scenario.study.labels, scenario.pair.outcome
    if labels is None or outcome is None:
        raise InputError(_NEEDS_EXAMPLE)
    found = outcome.measured
    weak, student, ceiling = (
        wording.score_text(labels, score)
        for score in (found.weak_score, found.student_score, found.ceiling_score)
    )
    return (
        f"A weak model, the supervisor, labels examples to teach a strong one. The teacher scores "
        f"{weak}, and its student, which never sees a true label, scores {student}. With true "
        f"labels it would reach {ceiling}.",
        scores_chart(found, labels),
    )


def _mistakes(scenario: Scenario) -> Shown:
    found = simulate(scenario.simulated)
    return (
        "A student copies only the mistakes that fit its own way of seeing (left). The others do "
        f"not carry over (right). In this simulation the teacher's error is {found.weak_error:.2f} "
        f"and the student's is {found.student_error:.2f}.",
        mistakes_chart(found),
    )


def _coverage(scenario: Scenario) -> Shown:
    names, settings = scenario.ranking.table.supervisor, scenario.settings
    pair = [scenario.study.supervisor(names.iloc[place]) for place in (0, -1)]
    best, worst = (one.overlap.coverage(settings).mean() for one in pair)
    return (
        "So ask how well a teacher sees the patterns that the strong model sees. The top-ranked "
        f"teacher passes on {best:.0%} of a pattern on average, and the last {worst:.0%}. "
        "Measuring this takes no labels.",
        coverage_chart(pair, settings),
    )


def _ranking(scenario: Scenario) -> Shown:
    ranking = scenario.ranking
    if ranking.by not in ranking.correlations:
        raise InputError(_NEEDS_EXAMPLE)
    return (
        f"We scored {len(ranking.ranks)} teachers this way, then trained a student with each. "
        f"The two orders have a correlation of {ranking.correlations[ranking.by].value:.2f}, "
        "where 1 is perfect. It gives the trend, not always the winner.",
        ranking_chart(ranking, scenario.unit),
    )


def _other_tasks(scenario: Scenario) -> Shown:
    rankings = every_example(scenario.settings)
    m1, cka, size = (
        wording.span([one.correlations[name].value for one in list(rankings.values())[1:]])
        for name in ("m1", "cka", "dimension")
    )
    return (
        f"On three tasks where nothing was tuned, the correlation is {m1}. Picking the teacher "
        f"with the most features gets {size}. A simpler measure of likeness, CKA, gets {cka}, so "
        "the lab always shows both.",
        tasks_chart(rankings),
    )


def _settings(scenario: Scenario) -> Shown:
    if scenario.study.swept is None:
        raise InputError("This step needs a shipped example. Choose one as the task.")
    grid = agreement_grid(scenario.ranking, sweep(scenario.study))
    low, median, high = np.quantile(grid, (0, 0.5, 1))
    return (
        f"The score has four dials. Over {grid.size} settings its correlation runs from {low:.2f} "
        f"to {high:.2f}, typically {median:.2f}. Use it to draw up a shortlist, then check that "
        "with a few labels.",
        settings_map(scenario.ranking, grid),
    )


STEPS = (
    Step("A student can outdo its teacher", {PAIR: "all-MiniLM-L6-v2, layer 1"}, _student),
    Step("Some mistakes are copied, and others fade", {}, _mistakes),
    Step("A good teacher sees what the student sees", {}, _coverage),
    Step("Ranking teachers without a single label", {}, _ranking),
    Step("Does it work on other tasks?", {}, _other_tasks),
    Step("How far can it be trusted?", {}, _settings),
)
