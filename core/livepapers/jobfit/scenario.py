"""Everything that a result depends on, and the three results that head every view."""

from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from livepapers.errors import InputError, check_choice, check_range, quote
from livepapers.jobfit.job import POOLING_RULES, SKILL_RULES, Job
from livepapers.jobfit.occupations import SKETCH_DIFFICULTY
from livepapers.jobfit.presets import ASSISTANT, HUMAN, example_role
from livepapers.jobfit.probability import MAX_ERROR, Distribution, error_distribution
from livepapers.jobfit.roles import SPLITS, Group, Role
from livepapers.jobfit.staffing import staff
from livepapers.jobfit.workers import LEVELS, MAX_TRUST, Performer, Team, Worker, unattended

RANGES = {
    "tau": ("The threshold τ", 0.0, float(MAX_ERROR)),
    "trust": ("Trust", 0.0, float(MAX_TRUST)),
    "background": ("The background weight ε", 0.0, 1.0),
    "dependence": ("The dependence p", 0.0, 1.0),
    "theta": ("The tail probability θ", 0.01, 0.45),
    "gap": ("The ability gap", 0.005, 0.5),
    "target": ("The target", 0.05, 0.99),
    "sketch_difficulty": ("The sketch's difficulty", 0.0, 1.0),
    "baseline": ("The baseline", 0.05, 0.95),
}


@dataclass(frozen=True)
class Scenario:
    """A role, a human, an AI and the modelling choices. The defaults are the case study."""

    role: Role = field(default_factory=example_role)
    human: Worker = HUMAN
    ai: Worker = ASSISTANT
    _: KW_ONLY
    tau: float = 0.45
    merge: str = "subskill"
    trust: float = 1.0
    limit_reach: bool = True
    split: str = "conserving"
    h: str | None = None  # by default "sum" for the conserving split, and "avg" for the mirrored
    g: str = "weighted"
    f: str = "weighted"
    background: float = 0.2
    dependence: float = 0.0
    theta: float = 0.2  # the cliff runs from success θ to 1 − θ
    gap: float = 0.1  # how far weaker and stronger workers are from the human
    target: float = 0.95  # the success that a plan aims for
    baseline: float = 0.5  # roles are compared at the τ that gives the human this success
    sketch_difficulty: float = SKETCH_DIFFICULTY  # for unrated occupations in the roster
    own_roles: tuple[Role, ...] = ()  # for the roster to name
    roster: tuple[Group, ...] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.role, Role):
            raise InputError(f"The role is {quote(self.role)}; it must be a Role.")
        for name, (label, low, high) in RANGES.items():
            check_range(label, getattr(self, name), low, high)
        check_choice("The way to merge", self.merge, ("subskill", "level"))
        check_choice("limit_reach", self.limit_reach, (True, False))
        check_choice("The split", self.split, SPLITS)
        check_choice("The rule h", self.h, (None, *SKILL_RULES))
        check_choice("The rule g", self.g, POOLING_RULES)
        check_choice("The rule f", self.f, POOLING_RULES)
        object.__setattr__(self, "own_roles", tuple(self.own_roles))
        object.__setattr__(self, "roster", tuple(self.roster))
        Team(self.human, self.ai)  # checks both

    @cached_property
    def job(self) -> Job:
        skills, tasks = self.role.skills, self.role.tasks
        return Job(
            [skill.difficulties(self.split) for skill in skills],
            self.role.links(),
            skill_weights=[skill.weight for skill in skills],
            task_weights=[task.weight for task in tasks],
            h=self.h or ("sum" if self.split == "conserving" else "avg"),
            g=self.g,
            f=self.f,
            background=self.background,
            reach=[task.reach for task in tasks] if self.limit_reach else None,
        )

    @property
    def team(self) -> Team:
        return Team(self.human, self.ai, self.merge, self.trust)

    def errors(self, performer: Performer) -> Distribution:
        return error_distribution(self.job, performer, self.dependence)

    def success(self, performer: Performer) -> float:
        return float(self.errors(performer).cdf(self.tau))

    @cached_property
    def _assessment(self) -> "Assessment":
        performers = (self.human, unattended(self.ai), self.team)
        return Assessment(*(outcome(self, performer) for performer in performers))


@dataclass(frozen=True, eq=False)
class Outcome:
    success: float
    standard_error: float  # 0 unless it was sampled
    errors: Distribution = field(repr=False)


@dataclass(frozen=True, eq=False)
class Assessment:
    human: Outcome
    ai: Outcome
    team: Outcome

    @property
    def gain(self) -> float:
        """What the pair adds to the better of its members. It can be negative."""
        return self.team.success - max(self.human.success, self.ai.success)


def outcome(scenario: Scenario, performer: Performer) -> Outcome:
    errors = scenario.errors(performer)
    return Outcome(float(errors.cdf(scenario.tau)), errors.standard_error(scenario.tau), errors)


def assess(scenario: Scenario) -> Assessment:
    """The human alone, the AI alone (failing at what is beyond its reach), and the two together."""
    return scenario._assessment


def assignments(scenario: Scenario) -> pd.DataFrame:
    """Who does each subskill. The AI's share of one that goes to it is the part within reach."""
    job, levels = scenario.job, staff(scenario.job, scenario.team)
    use = job.task_shares[:, None] * (job.links if job.g == "max" else job.skill_shares)
    total = use.sum(axis=0)
    in_reach = np.divide(job.task_reach @ use, total, out=np.ones_like(total), where=total > 0)
    share = np.concatenate([level.routed * in_reach for level in levels]).round(9)
    return pd.DataFrame(
        {
            "Skill": [skill.name for skill in scenario.role.skills] * 2,
            "Subskill": [name.capitalize() for name in LEVELS for _ in job.difficulty],
            "Difficulty": job.s.ravel(),
            "Human ability": np.concatenate([level.human for level in levels]),
            "AI ability": np.concatenate([level.ai for level in levels]),
            "Done by": np.select([share == 0, share == 1], ["Human", "AI"], "Both"),
            "AI share": share,
        }
    )
