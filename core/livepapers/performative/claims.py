"""The paper's claims, measured in our reconstruction of its model."""

from livepapers.claims import Claim
from livepapers.performative.estimators import compare_estimators
from livepapers.performative.impact import NEGLIGIBLE
from livepapers.performative.study import Study
from livepapers.performative.wording import percent, points, span
from livepapers.wording import sentence_case

_FEW, _MANY = 10, 10_000


def claims(study: Study) -> list[Claim]:
    solution, (prm, naive) = study.solution, study.impacts
    when = sentence_case(span(study))
    ours, theirs = (path.mean(path.loss) for path in (solution, solution.naive))
    pushed, free = (float(abs(rates).mean()) for rates in (prm.scored, prm.undisturbed))
    return [
        Claim(
            "Performative risk minimisation (PRM) reaches a lower loss than ignoring the shift.",
            f"Discount-weighted loss: {ours:.6f} for PRM and {theirs:.6f} for the naive policy. "
            "By its definition, PRM can tie but never lose.",
            theirs - ours > 1e-12,
        ),
        Claim(
            "PRM's predictions are biased.",
            f"{when}, PRM misses the rate by {points(prm.bias)}, and the naive policy by "
            f"{points(naive.bias)}.",
            prm.bias > NEGLIGIBLE,
            as_reported=True,
        ),
        Claim(
            "PRM can have larger side effects than methods that ignore the shift.",
            f"{when}, PRM shifts the rate by {points(prm.shift)}, and the naive policy by "
            f"{points(naive.shift)}.",
            prm.shift > naive.shift + NEGLIGIBLE,
        ),
        Claim(
            "PRM pushes the rate towards the extremes.",
            f"{when}, the rate is {points(pushed)} from 50% under PRM, and {points(free)} "
            "without predictions.",
            pushed > free + NEGLIGIBLE,
            as_reported=True,
        ),
        *_estimator_claims(study),
    ]


def _estimator_claims(study: Study) -> list[Claim]:
    few, many = (compare_estimators(study.scenario, samples) for samples in (_FEW, _MANY))
    differ = study.scenario.alpha != 0
    setting = f"Our estimators, one slow period from {percent(study.scenario.p0)}"
    return [
        Claim(
            "Our check: given enough outcomes, an estimator that allows for the shift beats naive.",
            f"{setting}. Expected loss from {_MANY:,} outcomes: {many.aware.loss:.6f} against "
            f"{many.naive.loss:.6f} (knowing the rate: {many.informed.loss:.6f}). From {_FEW} "
            f"outcomes it {'loses' if few.aware.loss > few.naive.loss + 1e-12 else 'does not lose'}"
            f": {few.aware.loss:.4f} against {few.naive.loss:.4f}.",
            many.aware.loss < many.naive.loss - 1e-12 if differ else None,
        ),
        Claim(
            "Our check: PRM's larger side effects remain when it has to estimate the rate.",
            f"{setting}, {_MANY:,} outcomes. Expected shift: {points(many.aware.shift)} against "
            f"the naive estimator's {points(many.naive.shift)}. Expected bias: "
            f"{points(many.aware.bias)} against {points(many.naive.bias)}.",
            abs(many.aware.shift) > abs(many.naive.shift) + NEGLIGIBLE if differ else None,
        ),
    ]
