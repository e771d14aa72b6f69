"""A pool of weak supervisors against one strong model, reduced to what a ranking needs."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from livepapers.errors import InputError, check_range, check_seed, quote
from livepapers.progress import Progress, portion, silent
from livepapers.w2sg import training
from livepapers.w2sg.features import Features, as_matrix, check_same_rows, overlap, survey
from livepapers.w2sg.labels import Labels, as_labels
from livepapers.w2sg.metric import DEFAULTS, Floats, Overlap, Settings, Spectrum
from livepapers.w2sg.training import Outcome, Rows, Third
from livepapers.wording import plural

LOWEST = Settings(alpha_weak=1e-4, alpha_strong=0.03)  # the sliders' lower ends
MAX_SUPERVISORS = 200
MIN_ROWS = 30
MIN_LABELLED_ROWS = 60
MIN_PER_CLASS = 6
FEW_ROWS = 200  # under this, rankings of the examples vary a good deal from draw to draw
MAX_SPLIT_ROWS = 12_000
BLIND_SPOTS = 15


@dataclass(frozen=True, eq=False)
class Supervisor:
    name: str
    overlap: Overlap
    on_thirds: Floats  # splits x (m1, m2, mf, cka), at the default settings
    blind_rows: Rows  # where the worst-case labelling is most extreme, at the default settings
    blind_weights: Floats  # its values there, in standard deviations
    outcome: Outcome | None

    @property
    def family(self) -> str:
        """The model, for a name such as "MiniLM, layer 3" or "Morgan, 64 bits"."""
        return re.sub(r", (layer \d+|\d+ \w+)$", "", self.name)


@dataclass(frozen=True, eq=False)
class Study:
    strong_name: str
    rows: int
    supervisors: tuple[Supervisor, ...]
    lowest: Settings  # the lowest thresholds that the overlaps serve
    split_rows: Rows  # the rows that were cut into thirds
    labels: Labels | None  # of those rows
    texts: Sequence[str] | None  # of all rows
    notices: tuple[str, ...] = ()
    swept: Mapping[str, Floats] | None = None  # the result of `sweep`, if it was stored

    @property
    def strong(self) -> Spectrum:
        return self.supervisors[0].overlap.strong

    def supervisor(self, name: str) -> Supervisor:
        for one in self.supervisors:
            if one.name == name:
                return one
        raise InputError(f"No supervisor is called {quote(name)}.")


def compare(
    weak: Mapping[str, ArrayLike],
    strong: ArrayLike,
    *,
    labels: ArrayLike | Labels | None = None,
    texts: Sequence[str] | None = None,
    strong_name: str = "the strong model",
    lowest: Settings = LOWEST,
    seed: int = 0,
    progress: Progress = silent,
) -> Study:
    """Compare each named weak representation with the strong one, on the same rows.

    `rank` then takes any settings whose thresholds are at least those of `lowest`. With `labels`
    (two classes or a number; NaN or None where unknown) every student is really trained.
    """
    if not isinstance(weak, Mapping):
        raise InputError("weak must map each supervisor's name to its array.")
    check_range("The number of weak representations", len(weak), 1, MAX_SUPERVISORS, whole=True)
    check_seed(seed)
    known = None if labels is None else as_labels(labels)
    rows = _count_rows(weak, strong, strong_name, known, texts)
    for name, values in weak.items():  # a bad last file should not show only after the whole wait
        progress(0, f"Checking {name}")
        survey(as_matrix(values, name), name)
    split_rows, known, notices = _choose_split_rows(rows, known, seed)
    lowest = Settings(
        min(lowest.alpha_weak, LOWEST.alpha_weak), min(lowest.alpha_strong, LOWEST.alpha_strong)
    )
    shuffles = training.draw_thirds(len(split_rows), seed, known)
    step = 1 / (len(weak) + 1)

    def prepare(values: ArrayLike, name: str, done: int) -> tuple[Features, list[list[Third]]]:
        features = Features(values, name, portion(progress, done * step, (done + 0.3) * step))
        if constant := features.constant_columns:
            listed = f"{constant:,} constant {plural('feature', constant)}"
            notices.append(f"{name} has {listed}, with no part in the result.")
        sample = features.take(split_rows)

        def third(part: Rows) -> Third:
            progress((done + 0.5) * step, f"Analysing {name}")
            return Third(sample, part)

        return features, [[third(part) for part in parts] for parts in shuffles]

    strong_features, strong_thirds = prepare(strong, strong_name, 0)

    def supervisor(name: str, values: ArrayLike, done: int) -> Supervisor:
        features, thirds = prepare(values, name, done)
        stage = portion(progress, (done + 0.6) * step, (done + 1) * step)
        pair = overlap(features, strong_features, lowest, stage)
        return Supervisor(
            name,
            pair,
            _score_thirds(thirds, strong_thirds),
            *_blind_spots(pair, features, strong_features),
            None if known is None else training.train(thirds, strong_thirds, known),
        )

    pool = tuple(supervisor(str(name), weak[name], done) for done, name in enumerate(weak, 1))
    kept_texts = None if texts is None else tuple(map(str, texts))
    return Study(strong_name, rows, pool, lowest, split_rows, known, kept_texts, tuple(notices))


def _count_rows(
    weak: Mapping[str, ArrayLike],
    strong: ArrayLike,
    strong_name: str,
    labels: Labels | None,
    texts: Sequence[str] | None,
) -> int:
    rows = len(as_matrix(strong, strong_name))
    others = [(str(name), len(as_matrix(values, name))) for name, values in weak.items()]
    others += [] if labels is None else [(labels.name, len(labels))]
    others += [] if texts is None else [("The list of texts", len(texts))]
    for name, count in others:
        check_same_rows((strong_name, rows), (name, count))
    check_rows(strong_name, rows, labels)
    return rows


def check_rows(name: str, rows: int, labels: Labels | None) -> None:
    """Require enough rows for a ranking, and enough labels for training."""
    if rows < MIN_ROWS:
        raise InputError(
            f"{name} has too few rows: {rows}. A ranking needs at least {MIN_ROWS}, and several "
            "hundred to be steady."
        )
    if labels is not None:
        _check_enough_labels(labels)


def _check_enough_labels(labels: Labels) -> None:
    y = labels.values[~np.isnan(labels.values)]
    if len(y) < MIN_LABELLED_ROWS:
        raise InputError(
            f"{labels.name} has too few labelled rows: {len(y)}. Training on three splits needs at "
            f"least {MIN_LABELLED_ROWS}. Add rows, or leave the labels out."
        )
    for name, code in zip(labels.classes, (-1, 1), strict=False):
        if (count := np.count_nonzero(y == code)) < MIN_PER_CLASS:
            raise InputError(
                f"{labels.name} has too few rows of class {quote(name)}: {count}, and training "
                f"needs at least {MIN_PER_CLASS}."
            )
    if np.ptp(y) == 0:
        raise InputError(f"{labels.name} is the same in all {len(y):,} rows used for training.")


def _choose_split_rows(
    rows: int, labels: Labels | None, seed: int
) -> tuple[Rows, Labels | None, list[str]]:
    chosen = np.arange(rows) if labels is None else np.flatnonzero(~np.isnan(labels.values))
    notices = [] if labels is None else list(labels.notices)
    if rows < FEW_ROWS:
        notices.append(f"With only {rows} rows, another sample could rank quite differently.")
    if len(chosen) < rows:
        notices.append(
            f"{rows - len(chosen):,} rows have no label: they count for the metric only."
            if rows - len(chosen) > 1
            else "1 row has no label: it counts for the metric only."
        )
    if len(chosen) > MAX_SPLIT_ROWS:
        chosen = np.sort(np.random.default_rng(seed).choice(chosen, MAX_SPLIT_ROWS, replace=False))
        notices.append(f"The metric uses every row; the splits use {MAX_SPLIT_ROWS:,} at random.")
    if labels is not None:
        labels = replace(labels, values=labels.values[chosen])
        _check_enough_labels(labels)
    return chosen, labels, notices


def _score_thirds(weak: list[list[Third]], strong: list[list[Third]]) -> Floats:
    scores = []
    for weak_thirds, strong_thirds in zip(weak, strong, strict=True):
        for one, other in zip(weak_thirds, strong_thirds, strict=True):
            matrix = other.directions(DEFAULTS.alpha_strong).T @ one.directions(DEFAULTS.alpha_weak)
            found = Overlap(one.spectrum, other.spectrum, matrix, one.cka(other)).score(DEFAULTS)
            scores.append((found.m1, found.m2, found.mf, found.cka))
    return np.array(scores)


def _blind_spots(pair: Overlap, weak: Features, strong: Features) -> tuple[Rows, Floats]:
    learnable, taught = pair.worst_case(DEFAULTS)
    labelling = strong.combine(learnable) - weak.combine(taught)
    rows = np.argsort(-np.abs(labelling))[:BLIND_SPOTS]
    return rows, labelling[rows] / labelling.std() * np.sign(labelling[rows[0]])
