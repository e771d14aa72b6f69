"""The paper's claims C1 to C9, measured on one run.

The theorems state orders of magnitude under conditions that we do not know, so each threshold
here is ours, and is quoted with the measurement.
"""

import numpy as np

from livepapers.claims import Claim
from livepapers.parity.margin import MaxMargin, max_margin
from livepapers.parity.strings import Floats
from livepapers.parity.training import Run
from livepapers.parity.wording import percent
from livepapers.wording import plural

SAME_ORDER = 4.0  # a ratio that stays within this factor counts as constant
SMALL_DRIFT = 0.1  # of ‖W‖ at t0
ALIGNED = 0.99
ONE_OVER_T = -0.9  # a log-log slope this steep or steeper
_FEWEST_POINTS = 6

_Finding = tuple[str, bool | None]
_NO_PHASE_1: _Finding = ("Phase 1 is too short to measure this.", None)
_NO_PHASE_2: _Finding = ("Phase 2 is too short to measure this. Train for more steps.", None)
_ENDS_EARLY: _Finding = ("The run ends before phase 1 does. Train for more steps.", None)


def measure_claims(run: Run) -> list[Claim]:
    """C1 to C9, in order."""
    reached = run.settings.t0 <= run.settings.steps
    best = max_margin(run) if reached else None
    reported = {
        "In phase 1 the first token's score grows in proportion to ηt.": _first_score(run),
        "In phase 1 every later token's score falls in proportion to (ηt)².": _later_scores(run),
        "By the end of phase 1, yes-strings attend most to position 1.": _favourite(run, 1, 1),
        "By the end of phase 1, no-strings attend most to position 2.": _favourite(run, -1, 2),
        "By the end of phase 1, a flat boundary can separate the attention outputs of yes-strings "
        "and no-strings.": _separable(run, best) if reached else _ENDS_EARLY,
        "In phase 2 the attention layer barely moves.": _drift(run),
        "In phase 2 the linear layer's norm grows at least like ln t.": _growth(run),
        "In phase 2 the linear layer turns toward the max-margin direction.": _turning(run, best),
    }
    rate = "C9. The loss falls as fast as 1/t."
    return [
        *(
            Claim(f"C{number}. {statement}", *finding, as_reported=True)
            for number, (statement, finding) in enumerate(reported.items(), 1)
        ),
        Claim(rate, *_loss_rate(run, best)),
    ]


def fit_line(x: Floats, y: Floats) -> tuple[float, float]:
    """The least-squares slope, and R²."""
    x, y = x - x.mean(), y - y.mean()
    slope = float(x @ y / (x @ x))
    return slope, slope * float(x @ y / (y @ y)) if y.any() else 1.0


def _phase_1(run: Run, first: int) -> tuple[Floats, Floats, str]:
    """ηt and u for each snapshot of phase 1 from step `first`, and that window in words."""
    during = (run.steps >= first) & (run.steps <= run.settings.t0)
    last = min(run.settings.t0, run.settings.steps)
    time = np.multiply(run.settings.eta, run.steps[during, None], dtype=np.float64)
    return time, run.u[during], f"steps {first} to {last:,}"


def _steady(ratios: Floats) -> bool:
    return bool(ratios.min() > 0 and (ratios.max(axis=0) <= SAME_ORDER * ratios.min(axis=0)).all())


def _first_score(run: Run) -> _Finding:
    time, u, window = _phase_1(run, 1)
    if len(time) < 3:
        return _NO_PHASE_1
    ratios = u[:, :2] / time
    return (
        f"Over {window}, score / ηt lies between {ratios.min():.3g} and {ratios.max():.3g}. "
        f"We ask that it stay positive and within a factor of {SAME_ORDER:g}.",
        _steady(ratios),
    )


def _later_scores(run: Run) -> _Finding:
    time, u, window = _phase_1(run, 2)
    if run.settings.longest < 2:
        return "No string has a second position.", None
    if len(time) < 3:
        return _NO_PHASE_1
    ratios = np.where(np.abs(u[:, 2:]) > 1e-15, u[:, 2:], 0.0) / time**2
    positions = range(2, run.settings.longest + 1)
    failing = [p for p in positions if not _steady(-ratios[:, 2 * p - 4 : 2 * p - 2])]
    found = f"it fails at {_listed('position', failing)}" if failing else "it does"
    return (
        f"Over {window}, position 2's score / (ηt)² lies between {ratios[:, :2].min():.2g} and "
        f"{ratios[:, :2].max():.2g}. We ask that each later position's ratio stay negative and "
        f"within a factor of {SAME_ORDER:g}; {found}.",
        not failing,
    )


def _favourite(run: Run, label: int, position: int) -> _Finding:
    """Whether, at t0, every string with this label gives this position the most attention."""
    settings = run.settings
    if settings.t0 > settings.steps:
        return _ENDS_EARLY
    model, passing, failing, example = run.model(settings.t0), [], [], ""
    for group in run.examples:
        tokens = group.tokens[group.labels == label]
        if group.length < 2 or not len(tokens) or settings.compared_position(group.length) > 1:
            continue
        attention = model.attention(tokens)
        claimed = attention[:, position - 1].copy()
        attention[:, position - 1] = 0
        worst = int((claimed - attention.max(axis=1)).argmin())
        if claimed[worst] > attention[worst].max():
            passing.append(group.length)
            continue
        failing.append(group.length)
        example = example or (
            f" At length {group.length}, position {position} gets {claimed[worst]:.2%} of the "
            f"attention and position {attention[worst].argmax() + 1} gets "
            f"{attention[worst].max():.2%}."
        )
    if not passing and not failing:
        return "No training string of two or more letters has this label.", None
    outcomes = (("true", passing), ("false", failing))
    found = " and ".join(f"{word} at {_listed('length', at)}" for word, at in outcomes if at)
    if settings.task == "parity_cot":
        example += " Longer strings compare another position, and are left out."
    return f"At step {settings.t0:,} this is {found}.{example}", not failing


def _separable(run: Run, best: MaxMargin | None) -> _Finding:
    t0 = run.settings.t0
    if best is None:
        return f"At step {t0:,} no boundary through the origin separates them.", False
    return (
        f"At step {t0:,} the widest gap is 1 / ‖u*‖ with ‖u*‖ = {best.norm:,.6g}, checked on every "
        f"string. The model's own accuracy is then {percent(run.accuracy[run.index(t0)])}.",
        True,
    )


def _drift(run: Run) -> _Finding:
    settings = run.settings
    if settings.freeze_attention:
        return "Attention is held fixed after phase 1, so it cannot move.", None
    if settings.steps < 2 * max(1, settings.t0):
        return _NO_PHASE_2
    size, drift = run.norm_W[run.index(settings.t0)], run.drift[-1]
    return (
        f"‖W‖ is {size:.3g} at step {settings.t0:,}, and W has moved by {drift:.3g} at step "
        f"{settings.steps:,}. We ask for at most 1, or {SMALL_DRIFT:.0%} of that norm if larger.",
        bool(drift <= max(1.0, SMALL_DRIFT * size)),
    )


def _late(run: Run) -> tuple[Floats, str] | None:
    """ln t over the fitting window, and that window in words."""
    steps = run.steps[run.late]
    if len(steps) < _FEWEST_POINTS or steps[-1] < 2 * steps[0]:
        return None
    return np.log(steps.astype(float)), f"steps {steps[0]:,} to {steps[-1]:,}"


def _growth(run: Run) -> _Finding:
    if (late := _late(run)) is None:
        return _NO_PHASE_2
    (log_steps, window), norms = late, run.norm_u[run.late]
    slope, r_squared = fit_line(log_steps, norms)
    half = len(norms) // 2
    early, last = (fit_line(log_steps[p], norms[p])[0] for p in (slice(half), slice(half, None)))
    return (
        f"Over {window}, ‖u‖ against ln t has slope {slope:.3g} (R² {r_squared:.3f}): {early:.3g} "
        f"in the first half and {last:.3g} in the second. We ask that it stay positive and not "
        "halve.",
        min(early, last) > 0 and last >= early / 2,
    )


def _turning(run: Run, best: MaxMargin | None) -> _Finding:
    settings = run.settings
    if settings.steps <= settings.t0:
        return _NO_PHASE_2
    if best is None:
        return "The attention outputs are not separable after phase 1, so there is no u*.", None
    start = run.index(settings.t0)
    cosines = np.nan_to_num([best.cosine(u) for u in run.u[start:]])
    text = (
        f"The cosine between u and the u* of step {settings.t0:,} goes from {cosines[0]:.3f} to "
        f"{cosines[-1]:.3f}, and is highest, {cosines.max():.3f}, at step "
        f"{run.steps[start + cosines.argmax()]:,}. We ask for {ALIGNED} at the end."
    )
    if current := max_margin(run, settings.steps):
        text += f" Against the last step's own u* it is {current.cosine(run.u[-1]):.3f}."
    return text, bool(cosines[-1] >= ALIGNED)


def _loss_rate(run: Run, best: MaxMargin | None) -> _Finding:
    if (late := _late(run)) is None:
        return _NO_PHASE_2
    if not run.loss[run.late].all():
        return "The loss is too small for double precision, so it has no slope.", None
    (log_steps, window), settings = late, run.settings
    slope = round(fit_line(log_steps, np.log(run.loss[run.late]))[0], 2) + 0.0
    text = (
        f"Over {window}, the slope on log axes is {slope:.2f}, where 1/t has −1 and 1/√t has −0.5. "
        f"We ask for {ONE_OVER_T} or steeper. The abstract says 1/t; the theorem, as reported, "
        "bounds the loss by the order of L‖u*‖² / (η√t)"
    )
    if best is not None:
        bound = settings.longest * best.norm**2 / (settings.eta * settings.steps**0.5)
        text += f", which is {bound:,.5g} here against a loss of {run.loss[-1]:.3g}"
    return f"{text}.", slope <= ONE_OVER_T


def _listed(noun: str, numbers: list[int]) -> str:
    """Such as "lengths 2, 4 to 6"."""
    runs = np.split(np.array(numbers), np.flatnonzero(np.diff(numbers) > 1) + 1)
    parts = [f"{run[0]} to {run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs]
    return f"{plural(noun, len(numbers))} {', '.join(parts)}"
