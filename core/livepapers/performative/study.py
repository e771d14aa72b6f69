"""All that the page knows at one moment: a world, the words for it, and any uploaded log's fit."""

from dataclasses import dataclass
from functools import cached_property

from livepapers.performative import closed_forms
from livepapers.performative.closed_forms import Regime
from livepapers.performative.fitting import Fit
from livepapers.performative.impact import Impact, impacts
from livepapers.performative.model import Scenario
from livepapers.performative.solver import Solution, solve
from livepapers.performative.stories import Story


@dataclass(frozen=True, eq=False)
class Evidence:
    """A fit, with what only the user can say about the log."""

    name: str
    fit: Fit
    randomised: bool


@dataclass(frozen=True, eq=False)
class Study:
    scenario: Scenario
    story: Story
    origin: str = ""  # where the numbers come from
    evidence: Evidence | None = None
    solved: Solution | None = None  # the scenario's solution, if it is already known

    @cached_property
    def solution(self) -> Solution:
        return self.solved or solve(self.scenario)

    @cached_property
    def impacts(self) -> tuple[Impact, Impact]:
        return impacts(self.solution)

    @cached_property
    def regime(self) -> Regime:
        return Regime(int(closed_forms.regime(self.scenario.world)))
