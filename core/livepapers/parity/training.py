"""`train`: one run, with snapshots of its weights and scores."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from livepapers.errors import InputError, check_range
from livepapers.parity.descent import Descent
from livepapers.parity.model import TIE, Model
from livepapers.parity.settings import Settings
from livepapers.parity.strings import Examples, Floats, Integers
from livepapers.parity.tasks import split
from livepapers.progress import Progress, portion, silent

SNAPSHOTS = 200  # at most this many are log-spaced; round numbers and t0 are added
_SCORING_ELEMENTS = 200_000  # at a time, which keeps the work in the processor's cache


@dataclass(frozen=True, eq=False)
class Scores:
    """How each of several models does on a set of strings. A tie counts as wrong."""

    lengths: Integers
    loss: Floats
    accuracy: Floats  # over all strings, so long ones count most
    accuracy_by_length: Floats  # (models, lengths)
    baseline: float  # the accuracy of always giving the more common answer
    baseline_by_length: Floats


def score(models: Model, examples: Examples, progress: Progress = silent) -> Scores:
    loss, by_length = np.zeros(len(models.u)), np.empty((len(models.u), len(examples)))
    for column, group in enumerate(examples):
        batch = max(1, _SCORING_ELEMENTS // group.tokens.size)
        for start in range(0, len(loss), batch):
            part = slice(start, start + batch)
            some = Model(models.u[part], models.W[part], models.lam)
            margins = some.outputs(group.tokens) * group.labels
            loss[part] += np.logaddexp(0, -margins).mean(axis=1)
            by_length[part, column] = (margins > TIE).mean(axis=1)
            progress(column / len(examples), "Scoring the snapshots")
    populations = [group.population for group in examples]
    members = np.array([(group.labels > 0).mean() for group in examples])
    member_share = float(np.average(members, weights=populations))
    return Scores(
        lengths=np.array([group.length for group in examples]),
        loss=loss,
        accuracy=1 - np.average(1 - by_length, axis=1, weights=populations),
        accuracy_by_length=by_length,
        baseline=max(member_share, 1 - member_share),
        baseline_by_length=np.maximum(members, 1 - members),
    )


@dataclass(frozen=True, eq=False)
class Run:
    """Arrays have one row for each of `steps`: the state after that many updates."""

    settings: Settings
    steps: Integers
    u: Floats
    W: Floats  # [snapshot, key, query]
    training: Scores
    held_out: Scores | None
    solved_at: int | None  # from this step to the last, every training string is right
    examples: Examples

    @property
    def loss(self) -> Floats:
        return self.training.loss

    @property
    def accuracy(self) -> Floats:
        return self.training.accuracy

    @property
    def engine(self) -> str:
        return "collapsed" if self.settings.collapsible else "general"

    @property
    def diverged(self) -> bool:
        """Whether the loss ended above where it began. It is finite even then."""
        return bool(self.loss[-1] > self.loss[0] * (1 + 1e-9))

    @cached_property
    def norm_u(self) -> Floats:
        return _norms(self.u)

    @cached_property
    def norm_W(self) -> Floats:
        return _norms(self.W)

    @cached_property
    def drift(self) -> Floats:
        """‖W - W at t0‖, and zero during phase 1."""
        start = self.index(self.settings.t0)
        return np.concatenate([np.zeros(start), _norms(self.W[start:] - self.W[start])])

    @property
    def late(self) -> slice:
        """The snapshots that rates are fitted on: the last tenfold of steps, within phase 2."""
        start = max(1, self.settings.t0, self.settings.steps // 10)
        return slice(int(np.searchsorted(self.steps, start)), None)

    def index(self, step: int) -> int:
        """The last snapshot at or before `step`."""
        return int(np.searchsorted(self.steps, step, side="right")) - 1

    def model(self, step: int | None = None) -> Model:
        """The model at one of `steps`, by default the last."""
        step = self.settings.steps if step is None else step
        check_range("step", step, 0, self.settings.steps, whole=True)
        index = self.index(step)
        if self.steps[index] != step:
            nearest = f"{self.steps[index]} and {self.steps[index + 1]}"
            raise InputError(f"Step {step} has no snapshot; the nearest are {nearest}.")
        return Model(self.u[index], self.W[index], self.settings.lam)


def train(settings: Settings | None = None, progress: Progress = silent) -> Run:
    """Full-batch gradient descent, on the collapsed engine wherever that is exact."""
    settings = settings or Settings()
    examples, held_out = split(settings)
    steps, size = snapshot_steps(settings), 2 * settings.longest
    lams, t0s = np.array([settings.lam], float), np.array([settings.t0])
    descent = Descent(settings, examples, lams, t0s, portion(progress, 0, 0.8))
    u, W = np.empty((len(steps), size)), np.empty((len(steps), size, size))
    for index, step in enumerate(steps.tolist()):
        descent.advance_to(step)
        current = descent.engine.models()
        u[index], W[index] = current.u[0], current.W[0]
    W *= settings.lam
    models = Model(u, W, settings.lam)
    training = score(models, examples, portion(progress, 0.8, 0.95))
    testing = score(models, held_out, portion(progress, 0.95, 1)) if held_out else None
    solved_at = descent.last_mistake + 1 if training.accuracy_by_length[-1].min() == 1 else None
    return Run(settings, steps, u, W, training, testing, solved_at, examples)


def snapshot_steps(settings: Settings) -> Integers:
    spaced = np.geomspace(1, max(1, settings.steps), SNAPSHOTS).round()
    round_numbers = np.outer([1, 2, 5], 10 ** np.arange(7)).ravel()
    steps = np.unique([0, settings.t0, settings.steps, *spaced, *round_numbers]).astype(np.int64)
    return steps[steps <= settings.steps]


def _norms(stack: Floats) -> Floats:
    flat = stack.reshape(len(stack), -1)
    norms: Floats = np.sqrt(np.vecdot(flat, flat))
    return norms
