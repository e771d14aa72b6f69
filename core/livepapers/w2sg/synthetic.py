"""The paper's two synthetic settings, where the principal subspaces are known.

Each representation is a few Gaussian factors plus a faint tail over very many directions. The
tail enters only through its Gram matrix, which is drawn directly (Bartlett's decomposition), so a
million directions cost no more than a thousand.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pandas as pd

from livepapers.errors import InputError, check_range, check_seed
from livepapers.w2sg.metric import Floats, Settings, Spectrum, principal_axes
from livepapers.w2sg.theory import Principal, predict

ROWS = 300  # in each of the three splits
REPEATS = 12
WEAK, TRANSFER, TEST = (slice(part * ROWS, (part + 1) * ROWS) for part in range(3))
SPIKES = 8
QUALITIES = tuple(step / 10 for step in range(11))


@dataclass(frozen=True)
class Spiked:
    """The label sums 8 factors. The strong model has all 8; the weak one has `shared` of them."""

    shared: int = 4
    tail_variance: float = 30.0
    tail_directions: int = 1_000_000
    seed: int = 0

    def __post_init__(self) -> None:
        check_range("shared", self.shared, 0, SPIKES, whole=True)
        _check_tail(self)


@dataclass(frozen=True)
class Toy:
    """The strong model's factor is the label. The weak one's is `eta` label, the rest noise."""

    eta: float = 0.6
    tail_variance: float = 3.0
    tail_directions: int = 1_000_000
    seed: int = 0

    def __post_init__(self) -> None:
        check_range("eta", self.eta, 0, 1)
        _check_tail(self)


def _check_tail(setting: Spiked | Toy) -> None:
    check_range("tail_variance", setting.tail_variance, 0.1, 1000)
    check_range("tail_directions", setting.tail_directions, 3 * ROWS, 10**9, whole=True)
    check_seed(setting.seed)


@dataclass(frozen=True, eq=False)
class Simulation:
    """Means over the repeats, and one repeat's test rows."""

    setting: Spiked | Toy
    weak_error: float
    student_error: float
    ceiling_error: float
    gap: float
    gap_uncertainty: float  # the standard error of measured minus predicted
    predicted_gap: float
    m1: float
    m2: float
    first_bound: float
    second_bound: float
    predicted_gain: float  # Theorem 4.1's Delta: the weak error outside the strong span
    imitation_error: float  # the student's training error on the weak labels
    mistakes: pd.DataFrame  # the weak error's parts "inside" and "outside", and the "student" error


def simulate(setting: Spiked | Toy) -> Simulation:
    """Train weak, student and ceiling heads on 300 rows each, 12 times over."""
    if not isinstance(setting, Spiked | Toy):
        raise InputError("simulate takes a Spiked or a Toy setting.")
    return _simulate(setting)


@lru_cache(maxsize=256)
def _simulate(setting: Spiked | Toy) -> Simulation:
    ridge = 0.01 if isinstance(setting, Spiked) else 1e-6
    draws = _draws(setting.tail_variance, setting.tail_directions, ridge, setting.seed)
    effective = ridge + setting.tail_variance / ROWS
    repeats = [_repeat(setting, *draw, Settings(0, 0, effective, effective)) for draw in draws]
    columns = {name: np.array([found[name] for found, _ in repeats]) for name in repeats[0][0]}
    spread = (columns["gap"] - columns["predicted_gap"]).std(ddof=1) / np.sqrt(REPEATS)
    return Simulation(
        setting,
        gap_uncertainty=float(spread),
        mistakes=pd.DataFrame(repeats[0][1]),
        **{name: float(values.mean()) for name, values in columns.items()},
    )


def sweep_supervisor(setting: Spiked | Toy) -> Iterator[tuple[float, Simulation]]:
    """From the poorest supervisor to the best, on the same random draws."""
    if isinstance(setting, Spiked):
        return ((shared, simulate(replace(setting, shared=shared))) for shared in range(SPIKES + 1))
    return ((eta, simulate(replace(setting, eta=eta))) for eta in QUALITIES)


class Tail:
    """The tail's kernel between a head's training rows and all rows."""

    def __init__(
        self, rng: np.random.Generator, variance: float, directions: int, ridge: float, rows: slice
    ) -> None:
        # With the training rows first, the triangular factor's other columns are never needed.
        factor = np.tril(rng.standard_normal((3 * ROWS, ROWS)), -1)
        np.fill_diagonal(factor, np.sqrt(rng.chisquare(directions - np.arange(ROWS))))
        kernel = factor @ factor[:ROWS].T * (variance / directions)
        self.rows, self.kernel = rows, np.roll(kernel, rows.start, axis=0)
        self._inverse = np.linalg.inv(kernel[:ROWS] + ROWS * ridge * np.eye(ROWS))

    def fit(self, factors: Floats, targets: Floats) -> Floats:
        """Kernel ridge on factors plus tail, by Woodbury's identity. Predicts every row."""
        seen, wanted = factors[self.rows], targets[self.rows]
        solved = self._inverse @ seen
        weights = np.linalg.solve(np.eye(seen.shape[1]) + seen.T @ solved, solved.T @ wanted)
        return factors @ weights + self.kernel @ (self._inverse @ (wanted - seen @ weights))


@lru_cache(maxsize=1)  # 70 MB
def _draws(
    variance: float, directions: int, ridge: float, seed: int
) -> list[tuple[Floats, Tail, Tail]]:
    def draw(rng: np.random.Generator) -> tuple[Floats, Tail, Tail]:
        latents = rng.standard_normal((3 * ROWS, 2 * SPIKES))
        weak, strong = (Tail(rng, variance, directions, ridge, rows) for rows in (WEAK, TRANSFER))
        return latents, weak, strong

    return [draw(rng) for rng in np.random.default_rng(seed).spawn(REPEATS)]


def _factors(setting: Spiked | Toy, latents: Floats) -> tuple[Floats, Floats, Floats]:
    """The label, and the weak and strong models' principal features."""
    if isinstance(setting, Toy):
        mixture = np.sqrt([[setting.eta], [1 - setting.eta]])
        return latents[:, 0], latents[:, :2] @ mixture, latents[:, :1]
    weak = np.hstack([latents[:, : setting.shared], latents[:, SPIKES + setting.shared :]])
    return latents[:, :SPIKES].sum(axis=1) / np.sqrt(SPIKES), weak, latents[:, :SPIKES]


def _principal(factors: Floats) -> Principal:
    values, axes = principal_axes(factors.T @ factors / ROWS)
    return Spectrum(values, len(values)), factors @ axes / np.sqrt(ROWS * values)


def _mean_square(values: Floats) -> float:
    return float(np.mean(values**2))


def _repeat(
    setting: Spiked | Toy, latents: Floats, weak_tail: Tail, strong_tail: Tail, matched: Settings
) -> tuple[dict[str, float], dict[str, Floats]]:
    y, weak_factors, strong_factors = _factors(setting, latents)
    weak = weak_tail.fit(weak_factors, y)
    student, ceiling = (strong_tail.fit(strong_factors, targets) for targets in (weak, y))

    principal = [_principal(factors[TRANSFER]) for factors in (weak_factors, strong_factors)]
    theory = predict(principal[0], principal[1], y[TRANSFER], matched)

    mistake, known = (weak - y)[TEST], strong_factors[TEST]
    inside = known @ np.linalg.lstsq(known, mistake)[0]
    measured = {
        "weak_error": _mean_square(mistake),
        "student_error": _mean_square((student - y)[TEST]),
        "ceiling_error": _mean_square((ceiling - y)[TEST]),
        "gap": _mean_square((student - ceiling)[TEST]),
        "imitation_error": _mean_square((student - weak)[TRANSFER]),
    }
    mistakes = {"inside": inside, "outside": mistake - inside, "student": (student - y)[TEST]}
    return measured | theory._asdict(), mistakes
