"""The paper's claims, measured on the current ranking and simulations.

They are known from a summary of the paper. The tolerances are ours, and are stated with each.
"""

import numpy as np

from livepapers.claims import Claim
from livepapers.w2sg.correlation import spearman
from livepapers.w2sg.ranking import MIN_FOR_CORRELATION, Ranking
from livepapers.w2sg.synthetic import REPEATS, Simulation, Spiked

GAP_TOLERANCE = 0.02  # the labels have variance 1, so this is 2% of it
CALIBRATION = 1.25
CLOSE_IMITATION = 0.01
GOOD_CORRELATION = 0.7  # the paper reports 0.71 to 0.94
_NEEDS = f"This needs labels and at least {MIN_FOR_CORRELATION} supervisors that differ."


def measure_claims(ranking: Ranking, simulation: Simulation, toy: Simulation) -> list[Claim]:
    """`toy` is the toy setting, which is the only one where Theorem 4.1 applies."""
    found = [
        _gap_in_simulation(simulation),
        _bounds(ranking, simulation),
        _benign_overfitting(toy),
        _ranks_well(ranking),
        _beats_size(ranking),
    ]
    reported = [Claim(*claim, as_reported=True) for claim in found]
    return [*reported, Claim(*_gap_on_real_features(ranking))]


Measured = tuple[str, str, bool | None]


def _name(simulation: Simulation) -> str:
    return "the spiked model" if isinstance(simulation.setting, Spiked) else "the toy"


def _allowance(found: Simulation) -> float:
    return GAP_TOLERANCE + 2 * found.gap_uncertainty


def _gap_in_simulation(found: Simulation) -> Measured:
    allowed = _allowance(found)
    return (
        "The gap between student and ceiling is the part of the labels that the strong model can "
        "learn and the weak one cannot (Theorem 3.8).",
        f"In {_name(found)}, over {REPEATS} runs, the gap is {found.gap:.3f} and the theorem says "
        f"{found.predicted_gap:.3f}. We allow {allowed:.3f}: {GAP_TOLERANCE} plus two standard "
        "errors.",
        abs(found.gap - found.predicted_gap) <= allowed,
    )


def _gap_on_real_features(ranking: Ranking) -> Measured:
    statement = "Our own question, not the paper's claim: the theorem also gets real gaps right."
    if not ranking.trained:
        return statement, "This needs labels.", None
    predicted, gap = ranking.columns["predicted_gap"], ranking.columns["gap"]
    ratios = predicted / np.maximum(gap, 1e-300)
    median, order = float(np.median(ratios)), spearman(predicted, gap)
    text = (
        f"Predicted over measured has median {median:.2f} and runs from {ratios.min():.2f} to "
        f"{ratios.max():.2f}. We ask for a median within a factor of {CALIBRATION}."
    )
    if len(gap) >= MIN_FOR_CORRELATION and not np.isnan(order):
        text += f" The order of the gaps is predicted with a correlation of {order:.2f}."
    return statement, text, 1 / CALIBRATION <= median <= CALIBRATION


def _bounds(ranking: Ranking, found: Simulation) -> Measured:
    text = (
        f"In {_name(found)} the gap is {found.gap:.3f}, and the bounds from m₁ and m₂ are "
        f"{found.first_bound:.3f} and {found.second_bound:.3f}, with the same allowance."
    )
    holds = found.gap <= min(found.first_bound, found.second_bound) + _allowance(found)
    if ranking.trained:
        columns = ranking.columns
        within = columns["gap"] <= np.minimum(columns["first_bound"], columns["second_bound"])
        text += (
            f" On the real task both bounds hold for {within.sum()} of {len(within)} supervisors, "
            "at the ridge that the heads were trained with."
        )
        holds = holds and bool(within.all())
    return (
        "Two norms that need no labels bound the gap (Corollaries 5.1 and 5.2).",
        f"{text} The second bound is in our own form.",
        holds,
    )


def _benign_overfitting(toy: Simulation) -> Measured:
    gain = toy.weak_error - toy.student_error
    text = (
        f"In the toy the student fits its weak labels with an error of {toy.imitation_error:.4f}. "
        f"On new rows it errs by {toy.student_error:.3f} against its supervisor's "
        f"{toy.weak_error:.3f}: a gain of {gain:.3f}, where the theorem says "
        f"{toy.predicted_gain:.3f}. We ask for a fit within {CLOSE_IMITATION} and at least "
        "half of that gain."
    )
    holds: bool | None = toy.imitation_error < CLOSE_IMITATION and gain >= toy.predicted_gain / 2
    if toy.predicted_gain < 2 * GAP_TOLERANCE:
        text, holds = f"{text} Here there is next to nothing to correct.", None
    return (
        "A student can memorise its supervisor's mistakes and still correct them on new data "
        "(Theorem 4.1).",
        text,
        holds,
    )


def _ranks_well(ranking: Ranking) -> Measured:
    statement = "Without labels, m₁ ranks supervisors by how well their students do."
    if "m1" not in ranking.correlations:
        return statement, _NEEDS, None
    found = ranking.correlations
    text = f"The correlation is {found['m1']}. We ask for {GOOD_CORRELATION}; the paper reports "
    text += "0.71 to 0.94 on its own tasks (quoted)."
    if "cka" in found:
        text += f" Plain similarity (CKA), which the claim does not mention, has {found['cka']}."
    return statement, text, found["m1"].value >= GOOD_CORRELATION


def _beats_size(ranking: Ranking) -> Measured:
    statement = "m₁ ranks supervisors better than their size does."
    found = ranking.correlations
    sizes = [name for name in ("dimension", "effective_dimension") if name in found]
    if "m1" not in found or not sizes:
        return statement, _NEEDS, None
    leads = {name.replace("_", " "): ranking.lead("m1", name) for name in sizes}
    listed = ", and ".join(f"{name} by {lead}" for name, lead in leads.items())
    return (
        statement,
        f"Its correlation exceeds that of {listed}. We ask that the intervals lie above zero.",
        all(lead.low > 0 for lead in leads.values()),
    )
