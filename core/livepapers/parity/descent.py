"""The two-phase schedule, run on either engine.

u ← u - η ∇_u        W ← W - ηλ ∇_W  (t < t0)        W ← W - η ∇_W  (t ≥ t0)
"""

from typing import Protocol

import numpy as np

from livepapers.parity.collapsed import CollapsedEngine
from livepapers.parity.general import GeneralEngine
from livepapers.parity.model import TIE, Model
from livepapers.parity.settings import Settings
from livepapers.parity.strings import Examples, Floats, Integers
from livepapers.progress import Progress

_SAFE_LOGIT = 500.0  # exp overflows at 709
_CHUNK_WORK = 5_000_000  # elements between two reports of progress: a few hundredths of a second
_CAREFUL_COST = 10


class Engine(Protocol):
    @property
    def state(self) -> tuple[Floats, ...]:
        """The arrays that `advance` changes."""

    def set_rates(self, eta: float, logit_rates: Floats) -> None:
        """Step sizes for u and, in each run, for the logits W / λ."""

    def advance(self, count: int, careful: bool) -> Floats:
        """Update `count` times; return the smallest y·T before each. `careful` cannot overflow."""

    def largest_logit(self) -> float: ...

    def models(self) -> Model:
        """Every run's model, with its λ folded into W."""


def step_work(settings: Settings, examples: Examples) -> int:
    """Roughly the array elements that one step of one run touches."""
    if settings.collapsible:
        return 2 * settings.longest**2
    strings = sum(len(group.labels) for group in examples)
    return strings * max(2, settings.longest // 8) + 4 * settings.longest**2


class Descent:
    """Runs that differ only in λ and t0, advanced together."""

    def __init__(
        self,
        settings: Settings,
        examples: Examples,
        lams: Floats,
        t0s: Integers,
        progress: Progress,
    ) -> None:
        self.engine: Engine = (
            CollapsedEngine(settings, len(lams))
            if settings.collapsible
            else GeneralEngine(settings, examples, lams)
        )
        self.step = 0
        self.last_mistake = -1  # the last step so far at which a training string was wrong
        self._settings, self._lams, self._t0s, self._progress = settings, lams, t0s, progress
        self._switches = sorted({0, *t0s.tolist()})
        self._work = len(lams) * step_work(settings, examples)
        self._careful = False
        self._stationary = not settings.start_scale and self._zero_is_stationary()

    def _zero_is_stationary(self) -> bool:
        """Whether the first gradient vanishes. If so, only rounding noise could move the run."""
        self.engine.set_rates(1.0, np.zeros(len(self._lams)))
        saved = self._save()
        self.engine.advance(1, careful=False)
        gradient = np.abs(self.engine.models().u).max()
        self._restore(saved)
        return bool(gradient < TIE)

    def advance_to(self, target: int) -> None:
        if self._stationary:
            self.step = target
        while self.step < target:
            if self._switches and self.step == self._switches[0]:
                self._switches.pop(0)
                self._set_rates()
            chunk = max(1, _CHUNK_WORK // self._work // (_CAREFUL_COST if self._careful else 1))
            end = min(target, self.step + min(chunk, 500), *self._switches[:1])
            with np.errstate(all="ignore"):  # an overflow is noticed, and its steps are redone
                margins = self._advance(end - self.step)
            if margins is not None:
                if len(wrong := np.flatnonzero(margins <= TIE)):
                    self.last_mistake = self.step + int(wrong[-1])
                self.step = end
            steps = self._settings.steps
            self._progress(self.step / steps, f"Training: step {self.step:,} of {steps:,}")

    def _set_rates(self) -> None:
        eta = self._settings.eta
        late = 0.0 if self._settings.freeze_attention else eta
        rates = np.where(self.step < self._t0s, eta * self._lams, late)
        self.engine.set_rates(eta, rates / self._lams**2)

    def _advance(self, count: int) -> Floats | None:
        """Try the fast way, with no maximum taken before exp. None if that had to be undone."""
        if self._careful:
            return self.engine.advance(count, careful=True)
        saved = self._save()
        margins = self.engine.advance(count, careful=False)
        if self.engine.largest_logit() < _SAFE_LOGIT:
            return margins
        self._restore(saved)
        self._careful = True
        return None

    def _save(self) -> list[Floats]:
        return [array.copy() for array in self.engine.state]

    def _restore(self, saved: list[Floats]) -> None:
        for array, before in zip(self.engine.state, saved, strict=True):
            array[...] = before
