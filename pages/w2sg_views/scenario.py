"""What the controls describe, and the keys that several tabs share."""

from collections.abc import Callable, Hashable
from dataclasses import asdict, dataclass
from functools import cached_property

from livepapers.progress import Progress
from livepapers.w2sg import Ranking, Settings, Spiked, Study, Toy, rank
from livepapers.w2sg.examples import EXAMPLES
from livepapers.w2sg.pool import Pool
from livepapers.w2sg.study import Supervisor

TASK, VIEW, PAIR = "w2s_task", "w2s_view", "w2s_pair"
OWN = "own"


@dataclass(frozen=True, eq=False)
class OwnStudy:
    study: Study
    code: str  # Python that makes `study` from the visitor's files
    embeddings: Pool | None = None  # if they were computed here


@dataclass(frozen=True)
class Request:
    """The work that a visitor's inputs ask for. `token` changes when they do."""

    token: Hashable
    work: Callable[[Progress], OwnStudy]
    button: str | None = None


@dataclass(frozen=True, eq=False)
class Scenario:
    task: str  # a key of EXAMPLES, or OWN
    study: Study
    settings: Settings
    by: str
    simulated: Spiked | Toy
    toy: Toy
    study_code: str
    pair_name: str | None = None
    stand_in: bool = False  # an example is shown because the visitor's data is not there

    @cached_property
    def ranking(self) -> Ranking:
        return rank(self.study, self.settings, self.by)

    @property
    def pair(self) -> Supervisor:
        """The supervisor under inspection: the chosen one, or else the metric's pick."""
        named = (one for one in self.study.supervisors if one.name == self.pair_name)
        return next(named, None) or self.ranking.pick

    @property
    def unit(self) -> str:
        return EXAMPLES[self.task].unit if self.task in EXAMPLES else ""


def settings_controls(settings: Settings) -> dict[str, float]:
    return {f"w2s_{name}": value for name, value in asdict(settings).items()}
