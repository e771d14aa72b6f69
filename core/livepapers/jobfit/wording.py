"""Results in plain words, shared by the page, the tour and the report."""

from livepapers.jobfit.noise import Uniform
from livepapers.jobfit.planning import Need
from livepapers.jobfit.scenario import Outcome, Scenario, assess
from livepapers.jobfit.theory import Transition
from livepapers.jobfit.workers import Linear, Polynomial, Profile
from livepapers.wording import decimal, shortened

DISCLAIMER = "Results are scenarios: no forecast of job loss, and no basis for assessing a person."
NOTICEABLE = 0.005  # half a percentage point; a smaller change in success is called none


def percent(probability: float) -> str:
    """Rounding never claims certainty."""
    if probability >= 0.9995:
        return "over 99.9%"
    return "under 0.1%" if probability < 0.0005 else f"{probability:.1%}"


def points(change: float) -> str:
    """A signed change in success, in percentage points."""
    return f"{decimal(100 * change, 1, signed=True)} points"


def with_error_bar(outcome: Outcome) -> str:
    bar = f" ± {100 * outcome.standard_error:.1f}" if outcome.standard_error >= 0.0005 else ""
    return percent(outcome.success) + bar


def answer(scenario: Scenario) -> str:
    result, role = assess(scenario), scenario.role
    if abs(result.gain) < NOTICEABLE:
        verdict = "no real gain on the better one"
    else:
        side = "above" if result.gain > 0 else "below"
        verdict = f"{100 * abs(result.gain):.1f} points {side} the better one"
    return (
        f"{shortened(role.name, 90)}{', a sketch' * role.sketch}: the human succeeds "
        f"{percent(result.human.success)} of the time, the AI {percent(result.ai.success)}, and "
        f"the two together {percent(result.team.success)}, {verdict}."
    )


def describe_profile(profile: Profile) -> str:
    if isinstance(profile, Linear):
        curve = f"{profile.c:.3g} − {1 - profile.a:.3g}·s"
    else:
        curve = (
            f"1 − s^{profile.beta:.3g}" if isinstance(profile, Polynomial) else f"{profile.c:.3g}"
        )
    noise = "uniform" if isinstance(profile.noise, Uniform) else "truncated normal"
    return f"E(s) = {curve}, {noise} noise with σ = {profile.noise.sigma:.3g}"


def describe_transition(found: Transition) -> str:
    low, high = f"{found.theta:.0%}", f"{1 - found.theta:.0%}"
    if found.width is not None:
        climb = (
            f"Success climbs from {low} to {high} between {found.level} abilities "
            f"{found.foot:.3f} and {found.top:.3f}, a width of {found.width:.3g}."
        )
    elif found.top is not None:
        climb = f"Success reaches {high} at {found.top:.3f}, but never falls to {low} in range."
    elif found.foot is not None:
        climb = f"Success passes {low} at {found.foot:.3f}, but never reaches {high} in range."
    else:
        climb = f"Success crosses neither {low} nor {high} as {found.level} ability varies."
    if found.critical is None:
        return f"{climb} No critical ability lies in range."
    bound = found.why_no_bound
    if found.gamma is not None:
        bound = f"The bound allows a width of {2 * found.gamma:.3g}"
        bound += ", more than the whole scale." if found.gamma > 0.5 else "."
    return f"{climb} The critical ability is {found.critical:.3f}. {bound}"


def lever(need: Need) -> str:
    who = "AI" if need.member == "ai" else "Human"
    return f"{who} {need.level} ability, {'together' if need.assisted else 'alone'}"


def describe_need(need: Need) -> str:
    if need.needed is None:
        return f"Out of reach: {percent(need.best)} at the top"
    change = need.needed - need.current
    if change > 0:
        return f"Raise by {max(change, 0.001):.3f}"
    return (
        "Met, however low it falls"
        if need.needed <= 0.001
        else f"Met, with {abs(change):.3f} to spare"
    )
