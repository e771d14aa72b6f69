"""A ranking and its supervisors in sentences and small tables."""

import numpy as np
import pandas as pd

from livepapers.w2sg.labels import Labels
from livepapers.w2sg.ranking import MIN_FOR_CORRELATION, Ranking, ranks_of
from livepapers.w2sg.study import Study, Supervisor

SMALL_POOL = 15  # below this, a bootstrap over supervisors has too little to resample
SYMBOLS = {"m1": "m₁", "m2": "m₂", "mf": "mF", "cka": "CKA"}


def answer(ranking: Ranking) -> str:
    count, symbol = len(ranking.ranks), SYMBOLS[ranking.by]
    if count == 1:
        value = ranking.columns[ranking.by][0]
        return (
            f"{ranking.pick.name} has {symbol} = {value:.3f}. Add supervisors to compare it with."
        )
    choice = f"Of {count} supervisors, the label-free metric {symbol} picks {ranking.pick.name}"
    if not ranking.trained:
        held = np.count_nonzero(ranks_of(ranking.costs_on_thirds)[:, ranking.ranks.argmin()] == 1)
        thirds = len(ranking.costs_on_thirds)
        return f"{choice}; it also comes first on {held} of {thirds} random thirds of the rows."
    place = int(ranks_of(ranking.columns["student_error"])[ranking.ranks.argmin()])
    checked = f"{choice}; in real training its student comes {ordinal(place)}"
    if (correlation := ranking.correlations.get(ranking.by)) is None:
        return f"{checked}."
    return (
        f"{checked}, and the whole ranking has a correlation of {correlation.value:.2f} with the "
        "true one (1 is perfect)."
    )


def trust(ranking: Ranking) -> list[str]:
    """How the correlation stands against CKA's, on fewer rows and in a smaller pool."""
    if len(ranking.ranks) < MIN_FOR_CORRELATION:
        return [f"A correlation needs at least {MIN_FOR_CORRELATION} supervisors."]
    lines = []
    rival = "m1" if ranking.by == "cka" else "cka"
    if {ranking.by, rival} <= ranking.correlations.keys():
        lead = ranking.lead(ranking.by, rival)
        verdict = "beats" if lead.low > 0 else "trails" if lead.high < 0 else "is within noise of"
        lines.append(
            f"{SYMBOLS[ranking.by]} {verdict} {SYMBOLS[rival]} here: the difference is {lead}."
        )
    on_thirds = span([ranking.agreement(costs) for costs in ranking.costs_on_thirds])
    against = "the correlation" if ranking.trained else "the correlation with this ranking"
    lines.append(
        f"Given only {len(ranking.study.split_rows) // 3:,} of the rows, at the default settings, "
        f"{against} is {on_thirds}."
    )
    if ranking.correlations and len(without := ranking.without_each_family()) > 1:
        lines.append(f"With each model left out in turn it is {span(without)}.")
    pool = ranking.study.supervisors
    if len(pool) < SMALL_POOL:
        lines.append(f"With only {len(pool)} supervisors, all of this is rough.")
    elif ranking.correlations and len({one.family for one in pool}) < len(pool):
        lines.append("Supervisors from one model are related, so the intervals are optimistic.")
    return lines


def span(values: list[float]) -> str:
    defined = sorted(value for value in values if not np.isnan(value))
    ends = dict.fromkeys(f"{value:.2f}" for value in defined[:1] + defined[-1:])
    return " to ".join(ends) or "undefined"


def ordinal(number: int) -> str:
    ending = (
        "th" if 10 <= number % 100 <= 20 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    )
    return f"{number}{ending}"


def score_name(labels: Labels) -> str:
    return "accuracy" if labels.classes else "R²"


def score_text(labels: Labels, value: float) -> str:
    return f"{value:.1%}" if labels.classes else f"{value:.2f}"


def worst_misses(study: Study, supervisor: Supervisor, count: int = 15) -> pd.DataFrame:
    """The labelled rows on which the supervisor errs most, and what its student made of them."""
    assert study.labels is not None and supervisor.outcome is not None
    y, (weak, student, ceiling) = study.labels.values, supervisor.outcome.predictions
    worst = np.argsort(-np.abs(weak - y), kind="stable")[:count]
    if study.labels.classes:
        truth: object = [study.labels.classes[int(value > 0)] for value in y[worst]]
        fixed = (student > 0) == (y > 0)
        fate = np.where(
            (weak > 0) == (y > 0), "both right", np.where(fixed, "corrected", "inherited")
        )
    else:
        truth = y[worst]
        fate = np.where(np.abs(student - y) < np.abs(weak - y) / 2, "corrected", "inherited")
    return _rows(study, study.split_rows[worst]).assign(
        Label=truth,
        Weak=weak[worst],
        Student=student[worst],
        Ceiling=ceiling[worst],
        Fate=fate[worst],
    )


def blind_spots(study: Study, supervisor: Supervisor) -> pd.DataFrame:
    """The rows at the two ends of the worst-case labelling."""
    rows = _rows(study, supervisor.blind_rows).assign(Weight=supervisor.blind_weights)
    return rows.sort_values("Weight", ascending=False, ignore_index=True)


def _rows(study: Study, rows: np.ndarray) -> pd.DataFrame:
    table = pd.DataFrame({"Row": rows + 1})
    return table if study.texts is None else table.assign(Example=[study.texts[r] for r in rows])
