"""The paper's three claims, measured for a scenario. We know all three from summaries."""

from dataclasses import replace

from livepapers.claims import Claim
from livepapers.jobfit.cliffs import human_transition
from livepapers.jobfit.maps import factorises
from livepapers.jobfit.merging import compression
from livepapers.jobfit.scenario import Scenario, assess
from livepapers.jobfit.theory import compression_is_guaranteed, merging_is_guaranteed
from livepapers.jobfit.wording import NOTICEABLE, describe_transition, percent, points
from livepapers.progress import Progress, portion, silent

SHARP = 0.1  # our yardstick: a tenth of the ability scale


def claims(scenario: Scenario, progress: Progress = silent) -> list[Claim]:
    measured = [*_transition(scenario, progress), _merging(scenario), _compression(scenario)]
    return [replace(claim, as_reported=True) for claim in measured]


def _transition(scenario: Scenario, progress: Progress) -> list[Claim]:
    sharp = "A small change in ability takes success from low to high (Theorem 3.2)."
    scaling = "The width of that transition is proportional to the noise (Theorem 3.2)."
    for level in range(2):  # the theorem is about decisions, but holds for actions by symmetry
        found = human_transition(scenario, level, portion(progress, level / 3, (level + 1) / 3))
        if found.width is not None:
            break
    else:
        absent = (
            f"Neither ability takes success all the way from {scenario.theta:.0%} to "
            f"{1 - scenario.theta:.0%} within its range. Move the threshold to find the cliff."
        )
        return [Claim(sharp, absent, None), Claim(scaling, absent, None)]
    measured = f"{describe_transition(found)} We call a width under {SHARP} sharp."
    first = Claim(sharp, measured, found.width < SHARP)
    calmer = replace(scenario, human=scenario.human.with_noise_scaled(0.5))
    halved = human_transition(calmer, level, portion(progress, 2 / 3, 1)).width
    if halved is None or found.width < 1e-5:
        why = "With half the noise there is no transition of measurable width in range."
        return [first, Claim(scaling, why, None)]
    ratio = halved / found.width
    measured = (
        f"Halving the noise takes the width from {found.width:.3g} to {halved:.3g}, a ratio of "
        f"{ratio:.2f}. We accept 0.4 to 0.6."
    )
    return [first, Claim(scaling, measured, 0.4 <= ratio <= 0.6)]


def _guarantee(scenario: Scenario, met: bool, noun: str) -> str:
    by_level = scenario.merge == "level" and scenario.job.task_reach.min() == 1
    if not (by_level and factorises(scenario.job, scenario.dependence)):
        return (
            "The guarantee itself covers only merging by level, with averaged or summed errors, "
            "independent noise and every task in reach."
        )
    if not met:
        return "The abilities are too close to the cliff, or on its wrong side, for the guarantee."
    return f"The condition is met, which guarantees {noun} of {points(1 - 2 * scenario.theta)}."


def _merging(scenario: Scenario) -> Claim:
    result = assess(scenario)
    met = merging_is_guaranteed(
        scenario.job, scenario.human, scenario.ai, scenario.tau, scenario.theta
    )
    measured = (
        f"Together {percent(result.team.success)}, against {percent(result.human.success)} for the "
        f"human and {percent(result.ai.success)} for the AI: {points(result.gain)}. "
        + _guarantee(scenario, met, "a gain on the AI")
    )
    statement = "Merging two workers with different strengths beats either alone (Theorem 3.3)."
    return Claim(statement, measured, result.gain > max(NOTICEABLE, 3 * result.team.standard_error))


def _compression(scenario: Scenario) -> Claim:
    found = compression(scenario)
    met = compression_is_guaranteed(
        scenario.job, *found.workers, scenario.ai, scenario.tau, scenario.theta
    )
    weaker, stronger = (f"{worker.action.ability:.3g}" for worker in found.workers)
    measured = (
        f"Workers of action ability {weaker} and {stronger} are {100 * found.gap_alone:.1f} points "
        f"apart alone and {100 * found.gap_assisted:.1f} with the AI: a compression of "
        f"{points(found.value)}. {_guarantee(scenario, met, 'a compression')}"
    )
    statement = "An AI narrows the gap between weaker and stronger workers (Corollary 3.4)."
    return Claim(statement, measured, found.value > NOTICEABLE)
