"""Ranking a study's supervisors at some settings, and how far that ranking can be trusted."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from livepapers.errors import InputError, check_choice, check_range
from livepapers.progress import Progress, silent
from livepapers.w2sg.correlation import bootstrap, interval, spearman
from livepapers.w2sg.metric import DEFAULTS, NEAR_RANK_ONE, SATURATED, Floats, Settings
from livepapers.w2sg.study import Study, Supervisor
from livepapers.w2sg.training import Measured

METRICS = {
    "m1": "Worst case m₁",
    "m2": "Two-sided m₂",
    "mf": "Average case mF",
    "cka": "Similarity CKA",
}
PREDICTORS = {
    **METRICS,
    "dimension": "Dimension",
    "effective_dimension": "Effective dim.",
    "predicted_gap": "Theorem (labels)",
    "weak_error": "Own error (labels)",
}
HIGHER_IS_BETTER = ("cka", "dimension", "effective_dimension")
MIN_FOR_CORRELATION = 5
# The settings that the map sweeps: the weak side's across, the strong side's down.
WEAK_GRID = tuple(itertools.product((1e-4, 1e-3, 0.01, 0.1), repeat=2))  # alpha, beta
STRONG_GRID = tuple(itertools.product((0.03, 0.1, 0.3), (1e-3, 0.01, 0.1)))


class Correlation(NamedTuple):
    """Spearman's correlation with the student's error; positive means the right order."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.2f} (95% interval {self.low:.2f} to {self.high:.2f})"


@dataclass(frozen=True, eq=False)
class Ranking:
    study: Study
    settings: Settings
    by: str
    columns: dict[str, Floats]  # in the study's order

    def cost(self, predictor: str) -> Floats:
        """The predictor, signed so that lower is better."""
        return (
            -self.columns[predictor] if predictor in HIGHER_IS_BETTER else self.columns[predictor]
        )

    @cached_property
    def ranks(self) -> Floats:
        return ranks_of(self.cost(self.by))

    @property
    def pick(self) -> Supervisor:
        return self.study.supervisors[int(self.ranks.argmin())]

    @property
    def trained(self) -> bool:
        return self.study.labels is not None

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row a supervisor, best first."""
        names = [one.name for one in self.study.supervisors]
        table = {"rank": self.ranks, "supervisor": names, **self.columns}
        if self.trained:
            table["student_rank"] = ranks_of(self.columns["student_error"])
        on_thirds = ranks_of(self.costs_on_thirds)
        table["best_rank_on_thirds"] = on_thirds.min(axis=0)
        table["worst_rank_on_thirds"] = on_thirds.max(axis=0)
        table["caution"] = [
            "; ".join(flag for flag, raised in self.flags.items() if raised[index])
            for index in range(len(names))
        ]
        return pd.DataFrame(table).sort_values("rank", kind="stable", ignore_index=True)

    @cached_property
    def correlations(self) -> dict[str, Correlation]:
        """Empty without labels, or with too few supervisors. A constant predictor is left out."""
        if not self.trained or len(self.ranks) < MIN_FOR_CORRELATION:
            return {}
        error = self.columns["student_error"]
        return {
            name: Correlation(value, *interval(self._resampled[name]))
            for name in PREDICTORS
            if not np.isnan(value := spearman(self.cost(name), error))
        }

    def lead(self, predictor: str, baseline: str) -> Correlation:
        """One predictor's correlation minus another's, with a paired interval."""
        difference = self.correlations[predictor].value - self.correlations[baseline].value
        return Correlation(
            difference, *interval(self._resampled[predictor] - self._resampled[baseline])
        )

    @cached_property
    def _resampled(self) -> dict[str, Floats]:
        draws = bootstrap([self.cost(name) for name in PREDICTORS], self.columns["student_error"])
        return dict(zip(PREDICTORS, draws, strict=True))

    @property
    def costs_on_thirds(self) -> Floats:
        """Splits x supervisors, at the default settings."""
        column = list(METRICS).index(self.by)
        values = np.stack([one.on_thirds[:, column] for one in self.study.supervisors], axis=1)
        return -values if self.by in HIGHER_IS_BETTER else values

    def agreement(self, costs: Floats) -> float:
        """Correlation with the student's error or, without labels, with this ranking."""
        return spearman(costs, self.columns["student_error"] if self.trained else self.ranks)

    def without_each_family(self) -> list[float]:
        """The correlation with one model's representations left out, for each model in turn."""
        families = np.array([one.family for one in self.study.supervisors])
        rests = [families != family for family in dict.fromkeys(families)]
        cost, error = self.cost(self.by), self.columns["student_error"]
        return [spearman(cost[r], error[r]) for r in rests if r.sum() >= MIN_FOR_CORRELATION]

    @cached_property
    def flags(self) -> dict[str, Sequence[bool]]:
        pool = self.study.supervisors
        limit = pool[0].overlap.m1_limit(self.settings)
        return {
            "saturated": list(self.columns["m1"] >= SATURATED * limit),
            "near rank one": [s.overlap.weak.participation_ratio < NEAR_RANK_ONE for s in pool],
            "beats the ceiling": [
                s.outcome is not None
                and s.outcome.measured.weak_score > s.outcome.measured.ceiling_score
                for s in pool
            ],
        }

    @property
    def warnings(self) -> list[str]:
        def who(flag: str) -> str:
            names = [s.name for s in itertools.compress(self.study.supervisors, self.flags[flag])]
            several = f"{len(names)} supervisors ({names[0]} among them) are" if names else ""
            return f"{names[0]} is" if len(names) == 1 else several

        found = []
        if (count := sum(self.flags["saturated"])) >= max(1, len(self.ranks) / 4):
            found.append(
                f"m₁ is saturated for {count} of {len(self.ranks)} supervisors: it is within "
                f"{1 - SATURATED:.0%} of its limit, where it can hardly tell them apart. Raise the "
                "strong ridge or threshold, or rank by the average case."
            )
        if self.study.strong.participation_ratio < NEAR_RANK_ONE:
            found.append(
                f"The strong model ({self.study.strong_name}) is near rank one: a single direction "
                "holds most of its variance, so the metric sees little else."
            )
        if subject := who("near rank one"):
            found.append(
                f"{subject} near rank one: a single direction holds most of the variance. That "
                "makes a poor supervisor, and one that is easy to rank."
            )
        if subject := who("beats the ceiling"):
            found.append(
                f"{subject} better than the ceiling. The metric rewards likeness to the strong "
                "model, so it can underrate a supervisor that knows more."
            )
        if self.trained:
            ahead = np.count_nonzero(self.columns["student_error"] < self.columns["ceiling_error"])
            if ahead > len(self.ranks) / 4:
                found.append(
                    f"{ahead} of {len(self.ranks)} students err less than the ceiling, which "
                    "suggests that it overfits. More labelled rows would make the check fairer."
                )
        return found


def rank(study: Study, settings: Settings = DEFAULTS, by: str = "m1") -> Ranking:
    """Order the supervisors by "m1", "m2", "mf" or "cka". No label is used for the order."""
    if not isinstance(study, Study):
        raise InputError("rank takes the result of compare or load_example.")
    check_choice("by", by, METRICS)
    for name in ("alpha_weak", "alpha_strong"):
        check_range(
            f"In this study, {name}", getattr(settings, name), getattr(study.lowest, name), 1
        )
    pool = study.supervisors
    scores = [one.overlap.score(settings) for one in pool]
    columns = {name: np.array([getattr(score, name) for score in scores]) for name in METRICS}
    columns["dimension"] = np.array([one.overlap.weak.width for one in pool])
    columns["effective_dimension"] = np.array([s.overlap.weak.effective_dimension for s in pool])
    if measured := [one.outcome.measured for one in pool if one.outcome]:
        for name in (*Measured._fields, "recovered"):
            columns[name] = np.array([getattr(one, name) for one in measured])
    return Ranking(study, settings, by, columns)


def sweep(study: Study, progress: Progress = silent) -> dict[str, Floats]:
    """m1, m2 and mf over the grid, each as strong settings x weak settings x supervisors."""
    if study.swept is not None:
        return dict(study.swept)
    found = np.empty((3, len(STRONG_GRID), len(WEAK_GRID), len(study.supervisors)))
    for index, one in enumerate(study.supervisors):
        for across, (alpha_weak, beta_weak) in enumerate(WEAK_GRID):
            progress((index + across / len(WEAK_GRID)) / found.shape[-1], "Trying other settings")
            for down, (alpha_strong, beta_strong) in enumerate(STRONG_GRID):
                score = one.overlap.score(
                    Settings(alpha_weak, alpha_strong, beta_weak, beta_strong)
                )
                found[:, down, across, index] = score.m1, score.m2, score.mf
    return dict(zip(("m1", "m2", "mf"), found, strict=True))


def ranks_of(costs: Floats) -> Floats:
    """1 for the lowest along the last axis. Ties share the better rank."""
    return np.asarray(1 + (costs[..., None, :] < costs[..., :, None]).sum(axis=-1))
