"""A role as a planner describes it: named skills and tasks, before any modelling choice."""

import unicodedata
from collections import Counter
from dataclasses import dataclass, field

from livepapers.errors import InputError, check_choice, check_range, quote
from livepapers.jobfit.job import MAX_SKILLS, MAX_TASKS, MAX_WEIGHT

SPLITS = ("conserving", "mirrored")
MAX_NAME = 1000
BANDS = {"low": -1, "medium": 0, "high": 1}
"""How many ability gaps a roster's named band is from the scenario's human."""


def name_key(name: object) -> str:
    """What two spellings of one name share, whatever their case, spacing or final full stop."""
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split()).rstrip(".")


def check_name(kind: str, name: object) -> None:
    if not isinstance(name, str) or not name.strip():
        raise InputError(f"A {kind} has no name; give it one.")
    if len(name) > MAX_NAME:
        raise InputError(f"The name of {kind} {quote(name)} is over {MAX_NAME:,} characters.")


@dataclass(frozen=True)
class Skill:
    """`level` is its difficulty, and `decision_share` (λ) the part of that which is deciding."""

    name: str
    level: float
    decision_share: float = 0.5
    weight: float = 1.0
    # The general work activities that need this skill, where they are known.
    activities: tuple[str, ...] | None = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        check_name("skill", self.name)
        check_range(f"The level of {quote(self.name)}", self.level, 0, 1)
        check_range(f"The decision share of {quote(self.name)}", self.decision_share, 0, 1)
        check_range(f"The weight of {quote(self.name)}", self.weight, 0, MAX_WEIGHT)

    def difficulties(self, split: str) -> tuple[float, float]:
        """Decision and action difficulty. Sources disagree on the second, so both are offered."""
        check_choice("The split", split, SPLITS)
        acting = (1 - self.decision_share) * self.level
        return self.decision_share * self.level, acting if split == "conserving" else 1 - acting


@dataclass(frozen=True)
class Task:
    """`skills` holds skill names. `reach` is the share of the task that an AI can take on."""

    name: str
    skills: tuple[str, ...]
    weight: float = 1.0
    reach: float = 1.0
    activities: tuple[str, ...] = field(default=(), compare=False, repr=False)  # detailed ones

    def __post_init__(self) -> None:
        check_name("task", self.name)
        if isinstance(self.skills, str):
            raise InputError(f"The skills of task {quote(self.name)} must be a list of names.")
        object.__setattr__(self, "skills", tuple(dict.fromkeys(self.skills)))
        if not self.skills:
            raise InputError(f"Task {quote(self.name)} has no skill; give it at least one.")
        check_range(f"The weight of {quote(self.name)}", self.weight, 0, MAX_WEIGHT)
        check_range(f"The reach of {quote(self.name)}", self.reach, 0, 1)


@dataclass(frozen=True)
class Role:
    """A `sketch` has real tasks but one assumed difficulty, so it is never ranked."""

    name: str
    skills: tuple[Skill, ...]
    tasks: tuple[Task, ...]
    source: str = "Your own figures"
    sketch: bool = False
    code: str = ""  # the O*NET-SOC code of an unedited occupation

    def __post_init__(self) -> None:
        check_name("role", self.name)
        object.__setattr__(self, "skills", tuple(self.skills))
        object.__setattr__(self, "tasks", tuple(self.tasks))
        role = f"Role {quote(self.name)}"
        for kind, items, most in (
            ("skill", self.skills, MAX_SKILLS),
            ("task", self.tasks, MAX_TASKS),
        ):
            if not 0 < len(items) <= most:
                raise InputError(f"{role} has {len(items):,} {kind}s; it needs 1 to {most:,}.")
            name, count = Counter(item.name for item in items).most_common(1)[0]
            if count > 1:
                raise InputError(f"{role} lists the {kind} {quote(name)} twice; rename one.")
        weights = {skill.name: skill.weight for skill in self.skills}
        for row, task in enumerate(self.tasks, 1):
            place = f"{role}, task {row} ({quote(task.name, 40)})"
            if unknown := [name for name in task.skills if name not in weights]:
                raise InputError(
                    f"{place} needs the unknown skill {quote(unknown[0])}; "
                    "add that skill or remove the link."
                )
            if not any(weights[name] for name in task.skills):
                raise InputError(f"{place} has skill weights that sum to zero; raise one.")
        if not any(task.weight for task in self.tasks):
            raise InputError(f"{role} has task weights that sum to zero; raise at least one.")

    @property
    def reach(self) -> float:
        """The weighted share of the role's tasks that an AI can take on."""
        total = sum(task.weight for task in self.tasks)
        return sum(task.weight * task.reach for task in self.tasks) / total

    def links(self) -> list[list[int]]:
        index = {skill.name: j for j, skill in enumerate(self.skills)}
        return [[index[name] for name in task.skills] for task in self.tasks]


@dataclass(frozen=True)
class Group:
    """A roster row. `ability` is from 0 to 1, or "low", "medium" or "high"."""

    role: str
    headcount: float
    ability: float | str
    band: str = ""
    place: str = field(default="The roster", compare=False, repr=False)

    def __post_init__(self) -> None:
        check_name("role", self.role)
        check_range("The headcount", self.headcount, 0, 100_000_000)
        if isinstance(self.ability, str):
            check_choice("The ability", self.ability, BANDS)
        else:
            check_range("The ability", self.ability, 0, 1)
        if not isinstance(self.band, str):
            raise InputError(f"The band is {quote(self.band)}; it must be text.")
