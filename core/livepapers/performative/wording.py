"""Results as plain sentences. Rates are percentages, and gaps between rates are points."""

import math
from collections.abc import Iterator

import numpy as np

from livepapers.performative.closed_forms import Regime
from livepapers.performative.impact import NEGLIGIBLE, Impact, TradeOff
from livepapers.performative.study import Evidence, Study
from livepapers.wording import count, decimal, sentence_case

MODEL_NOTE = "Model after Tsoy et al., formulas derived independently."
PARAMETER_NAMES = {
    "alpha": "Pull of the prediction (α)",
    "lam": "Inertia (λ)",
    "pi": "Natural rate (π)",
    "p0": "Starting rate (p₀)",
    "gamma": "Patience (γ)",
}
RATES = ("pi", "p0")  # the parameters that users see as percentages
REGIME_NAMES = {
    Regime.INTERIOR: "Settles",
    Regime.SATURATED: "Saturates",
    Regime.LOCK_IN: "Locks in",
    Regime.CONTESTED: "Contested",
    Regime.OSCILLATING: "Oscillates",
}
REGIME_MEANINGS = {
    Regime.INTERIOR: "the prediction settles between 0% and 100%",
    Regime.SATURATED: "the prediction would settle beyond 0% or 100%, so it stops there",
    Regime.LOCK_IN: "the feedback runs away to one extreme, whatever the start",
    Regime.CONTESTED: "the feedback runs away, and the start can decide to which extreme",
    Regime.OSCILLATING: "the prediction swings high and low for ever",
}
RULE_NAMES = {
    "thompson": "Thompson",
    "greedy": "Greedy",
    "optimistic": "Optimistic",
    "dither": "Dithered",
}


def percent(centred: float) -> str:
    return f"{max(0.0, 100 * centred + 50):.1f}%"


def points(gap: float) -> str:
    """A distance between two rates, with enough digits that a small one does not read as none."""
    size = 100 * abs(gap) if abs(gap) > NEGLIGIBLE else 0.0
    return f"{size:.1f} points" if size == 0 or size >= 0.1 else f"{_small(size)} points"


def share(fraction: float) -> str:
    size = 100 * fraction if fraction > NEGLIGIBLE else 0.0
    return f"{size:,.0f}%" if size == 0 or size >= 10 else f"{_small(size)}%"


def _small(size: float) -> str:
    return np.format_float_positional(size, 2, fractional=False, trim="-")


def parameter(name: str, value: float) -> str:
    return percent(value) if name in RATES else decimal(value)


def span(study: Study) -> str:
    """The periods over which side effects are measured."""
    horizon = study.scenario.horizon
    if horizon is None:
        return "in the long run"
    return f"{'on average over' if horizon > 1 else 'in'} {count(horizon, study.story.period)}"


def outcome(study: Study) -> str:
    """What the optimiser publishes, and where that takes the world."""
    story, (prm, _) = study.story, study.impacts
    who = f"a {story.forecaster} who optimises accuracy"
    without = f"against {percent(prm.undisturbed.mean())} with no {story.prediction}"
    if study.scenario.horizon is None and np.ptp(prm.scored) > 5e-4:
        low, high = percent(prm.scored.min()), percent(prm.scored.max())
        return (
            f"{sentence_case(who)} keeps {story.outcome} swinging from {low} to {high}, {without}"
        )
    return (
        f"{sentence_case(span(study))}, {who} publishes {percent(prm.theta.mean())} and "
        f"{story.outcome} is {percent(prm.scored.mean())}, {without}"
    )


def verdict(prm: Impact, naive: Impact) -> str:
    """How PRM's two side effects compare with the naive policy's."""

    def compare(ours: float, theirs: float) -> str:
        return (
            "the same" if abs(ours - theirs) < NEGLIGIBLE else "more" if ours > theirs else "less"
        )

    bias, shift = compare(prm.bias, naive.bias), compare(prm.shift, naive.shift)
    if bias != shift:
        return f"optimising gives {bias} bias and {shift} shift, compared with naive forecasting"
    if bias == "the same":
        return "optimising has the same side effects as naive forecasting"
    verb = "amplifies" if bias == "more" else "reduces"
    return f"optimising {verb} both bias and shift, compared with naive forecasting"


def answer(study: Study) -> str:
    return f"{outcome(study)}: {verdict(*study.impacts)}."


def caveats(study: Study) -> Iterator[str]:
    """What is special about this solution, and easy to misread."""
    solution = study.solution
    if solution.tie:
        yield "This is an exact tie: another path is just as accurate. One of them is shown."
    elif solution.watershed is not None and abs(solution.watershed - study.scenario.p0) < 1e-9:
        yield "The start is balanced on a tipping point: the smallest nudge would run away."
    if not solution.settled:
        yield "The plan looks 3,000 periods ahead, and had not quite stopped changing by then."


def loss_split(study: Study) -> str:
    prm, naive = study.solution, study.solution.naive
    bias = prm.mean(prm.bias**2) - naive.mean(naive.bias**2)
    variance = prm.mean(prm.variance) - naive.mean(naive.variance)

    def change(amount: float) -> str:
        return f"{'adds' if amount > -NEGLIGIBLE else 'saves'} {abs(amount):.5f}"

    return (
        f"Compared with naive forecasting, the optimiser {change(bias)} of squared bias and "
        f"{change(variance)} of variance, for a loss of {prm.mean(prm.loss):.5f} against "
        f"{naive.mean(naive.loss):.5f}."
    )


def tipping(study: Study) -> str:
    solution = study.solution
    if solution.watershed is not None:
        return (
            f"There is a tipping point at {percent(solution.watershed)}: from a start above it "
            f"the optimiser talks {study.story.outcome} up, and from below it, down."
        )
    if solution.jumps:
        listed = ", ".join(percent(p) for p in sorted(solution.jumps[:3]))
        more = " and elsewhere" * (len(solution.jumps) > 3)
        return f"The best prediction jumps at a starting rate of {listed}{more}."
    return "There is no tipping point: the best prediction changes smoothly with the starting rate."


def bargain(curve: TradeOff, index: int) -> str:
    if curve.impact[0] < NEGLIGIBLE:
        return f"The optimiser causes no {curve.measure} here, so there is none to remove."
    if index == 0:
        return f"With no penalty, the optimiser's {curve.measure} is {points(curve.impact[0])}."
    extra = float(curve.extra_loss[index])
    cost = (
        f"{share(extra)} more loss"
        if math.isfinite(extra)
        else f"a loss of {curve.loss[index]:.5f}"
    )
    added, lead = curve.loss[index] - curve.loss[0], curve.naive_loss - curve.loss[0]
    given_up = ""
    if lead > NEGLIGIBLE and added < lead:
        given_up = f" That is {share(added / lead)} of the optimiser's lead over naive forecasting."
    elif added > lead + NEGLIGIBLE:
        given_up = " Naive forecasting is then more accurate."
    return (
        f"A penalty removes {share(curve.removed[index])} of the typical {curve.measure} (from "
        f"{points(curve.impact[0])} to {points(curve.impact[index])}) for {cost}.{given_up}"
    )


def finding(evidence: Evidence) -> str:
    """The fitted pull, as an effect only if predictions were randomised."""
    low, high = evidence.fit.intervals["alpha"]
    size = (
        f"{decimal(10 * evidence.fit.alpha, 1)} points "
        f"(95% interval {decimal(10 * low, 1)} to {decimal(10 * high, 1)})"
    )
    if not evidence.randomised:
        return (
            f"This is an association, not a proven effect: a prediction 10 points higher goes with "
            f"a change in the next rate of {size}. A well-informed forecaster with no pull at "
            "all would show one too."
        )
    kind = "self-fulfilling" if low > 0 else "self-defeating" if high < 0 else None
    reading = f"The predictions are {kind}" if kind else "The log does not show a clear effect"
    return f"{reading}: raising one by 10 points changes the next rate by {size}."
