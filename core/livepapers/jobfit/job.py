"""A job: subskill difficulties, the task-skill graph, and how errors add up."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from livepapers.errors import InputError, check_choice, check_range, quote
from livepapers.jobfit.noise import Array

SKILL_RULES = ("avg", "sum", "max")
POOLING_RULES = ("avg", "weighted", "max")
MAX_SKILLS = 1000
MAX_TASKS = 5000
MAX_WEIGHT = 1_000_000


@dataclass(frozen=True)
class Job:
    """`difficulty` has a [decision, action] row for each skill; `tasks` lists skill indices.

    `h` combines a skill's two errors, `g` a task's skills and `f` the tasks. Weights count under
    the rule "weighted", which is the default where they are given. `background` is the weight
    that a task's average gives to skills it does not list. `reach` is the share of each task
    that an AI can take on.
    """

    difficulty: Sequence[Sequence[float]]
    tasks: Sequence[Sequence[int]]
    skill_weights: Sequence[float] | None = None
    task_weights: Sequence[float] | None = None
    h: str = "avg"
    g: str | None = None
    f: str | None = None
    background: float = 0.0
    reach: Sequence[float] | None = None

    def __post_init__(self) -> None:
        difficulty = _difficulties(self.difficulty)
        tasks = _tasks(self.tasks, len(difficulty))
        n, m = len(difficulty), len(tasks)
        settled = {
            "difficulty": difficulty,
            "tasks": tasks,
            "skill_weights": _each("skill_weights", self.skill_weights, n, MAX_WEIGHT),
            "task_weights": _each("task_weights", self.task_weights, m, MAX_WEIGHT),
            "reach": _each("reach", self.reach, m, 1),
            "g": self.g or ("avg" if self.skill_weights is None else "weighted"),
            "f": self.f or ("avg" if self.task_weights is None else "weighted"),
        }
        for name, value in settled.items():  # tuples, so that a job is immutable and hashable
            object.__setattr__(self, name, value)
        check_choice("The rule h", self.h, SKILL_RULES)
        check_choice("The rule g", self.g, POOLING_RULES)
        check_choice("The rule f", self.f, POOLING_RULES)
        check_range("The background weight", self.background, 0, 1)
        if self.f == "weighted" and self.task_weights and not any(self.task_weights):
            raise InputError("task_weights sum to zero; at least one must be positive.")
        if len(empty := np.flatnonzero(self._skill_weight_in_task.sum(axis=1) == 0)):
            raise InputError(
                f"The skill_weights of task {empty[0]} sum to zero; at least one must be positive."
            )

    @property
    def linear(self) -> bool:
        """Whether the job's error is a weighted sum of subskill errors."""
        return "max" not in (self.h, self.g, self.f)

    @cached_property
    def s(self) -> Array:
        """Difficulties by level: (2, skills)."""
        return np.array(self.difficulty).T

    @cached_property
    def links(self) -> Array:
        """1 where a task lists a skill: (tasks, skills)."""
        links = np.zeros((len(self.tasks), len(self.difficulty)))
        for row, skills in zip(links, self.tasks, strict=True):
            row[list(skills)] = 1
        return links

    @property
    def _skill_weight_in_task(self) -> Array:
        weighted = self.g == "weighted" and self.skill_weights is not None
        weights: Array = np.array(self.skill_weights if weighted else 1.0)
        return weights * np.maximum(self.links, self.background)

    @cached_property
    def skill_shares(self) -> Array:
        """Each skill's share of each task's average: (tasks, skills)."""
        weights = self._skill_weight_in_task
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    @cached_property
    def task_shares(self) -> Array:
        weighted = self.f == "weighted" and self.task_weights is not None
        weights = np.array(self.task_weights) if weighted else np.ones(len(self.tasks))
        return np.asarray(weights / weights.sum())

    @cached_property
    def task_reach(self) -> Array:
        return np.ones(len(self.tasks)) if self.reach is None else np.array(self.reach)

    @property
    def subskill_share(self) -> float:
        return 1.0 if self.h == "sum" else 0.5

    @cached_property
    def coefficients(self) -> tuple[Array, Array]:
        """A linear job's weight on each subskill of a skill: within the AI's reach, and beyond."""
        shares = self.subskill_share * self.task_shares
        within, beyond = shares * self.task_reach, shares * (1 - self.task_reach)
        return within @ self.skill_shares, beyond @ self.skill_shares


def _listed(name: str, values: object, limit: int) -> list[object]:
    items = values.tolist() if isinstance(values, np.ndarray) else values
    if isinstance(items, set | frozenset):
        items = list(items)
    if not isinstance(items, Sequence) or isinstance(items, str):
        raise InputError(f"{name} is {quote(values)}; it must be a list.")
    if len(items) > limit:
        raise InputError(f"{name} has {len(items):,} entries; the limit is {limit:,}.")
    return list(items)


def _numbers(name: str, values: object, count: int, high: float) -> tuple[float, ...]:
    items = _listed(name, values, MAX_TASKS)
    if len(items) != count:
        raise InputError(f"{name} has {len(items)} values; it must have {count}.")
    for index, item in enumerate(items):
        if not (type(item) is float and 0 <= item <= high):
            check_range(f"{name}[{index}]", item, 0, high)
    return tuple(map(float, items))  # type: ignore[arg-type]


def _each(name: str, values: object, count: int, high: float) -> tuple[float, ...] | None:
    return None if values is None else _numbers(name, values, count, high)


def _difficulties(values: object) -> tuple[tuple[float, ...], ...]:
    rows = _listed("difficulty", values, MAX_SKILLS)
    if not rows:
        raise InputError("difficulty is empty; a job needs at least one skill.")
    return tuple(_numbers(f"difficulty[{j}]", row, 2, 1) for j, row in enumerate(rows))


def _tasks(values: object, skills: int) -> tuple[tuple[int, ...], ...]:
    tasks = []
    for i, task in enumerate(_listed("tasks", values, MAX_TASKS)):
        indices = set()
        for index in _listed(f"tasks[{i}]", task, MAX_SKILLS):
            if not isinstance(index, int | np.integer) or not 0 <= index < skills:
                raise InputError(
                    f"tasks[{i}] names the unknown skill {quote(index)}; "
                    f"skills are numbered from 0 to {skills - 1}."
                )
            indices.add(int(index))
        if not indices:
            raise InputError(f"tasks[{i}] has no skill; every task needs at least one.")
        tasks.append(tuple(sorted(indices)))
    if not tasks:
        raise InputError("tasks is empty; a job needs at least one task.")
    return tuple(tasks)
