"""Ability profiles, workers and human-AI teams.

Celis, Huang and Vishnoi, "A Mathematical Framework for AI-Human Integration in Work", ICML 2025.
A profile maps a subskill's difficulty s to a random ability around a falling curve E(s).

So that sliders, maps and rosters treat all shapes alike, each has one `ability` from 0 to 1:
a for a linear profile, c for a constant one, and β/(1 + β), the mean of E, for a polynomial.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from livepapers.errors import InputError, check_choice, check_range, quote
from livepapers.jobfit.noise import NO_NOISE, Array, Noise

LEVELS = ("decision", "action")
MERGES = ("subskill", "level", "all")
MAX_TRUST = 2


def _check_noise(noise: object) -> None:
    if not isinstance(noise, Noise):
        raise InputError(
            f"The noise is {quote(noise)}; it must be Uniform(sigma) or TruncatedNormal(sigma)."
        )


@dataclass(frozen=True)
class Linear:
    """E(s) = c − (1 − a)·s."""

    a: float
    c: float = field(default=1.0, kw_only=True)
    noise: Noise = NO_NOISE

    def __post_init__(self) -> None:
        check_range("The ability a", self.a, 0, 1)
        check_range("The ability on the easiest work, c,", self.c, 0, 1)
        _check_noise(self.noise)
        if self.a + self.c < 1 - 1e-9:
            raise InputError(
                f"A linear profile has ability a = {self.a:g} and starts at c = {self.c:g}, so it "
                "falls below zero on hard work. Raise either until a + c is at least 1."
            )

    @property
    def ability(self) -> float:
        return self.a

    @property
    def span(self) -> tuple[float, float]:
        return 1 - self.c, 1.0

    def with_ability(self, ability: float) -> "Linear":
        return replace(self, a=float(np.clip(ability, *self.span)))

    def curve(self, s: Array, ability: Array | None = None) -> Array:
        return np.clip(self.c - (1 - (self.a if ability is None else ability)) * s, 0, 1)


@dataclass(frozen=True)
class Constant:
    """E(s) = c, however hard the work."""

    c: float
    noise: Noise = NO_NOISE

    def __post_init__(self) -> None:
        check_range("The ability c", self.c, 0, 1)
        _check_noise(self.noise)

    @property
    def ability(self) -> float:
        return self.c

    @property
    def span(self) -> tuple[float, float]:
        return 0.0, 1.0

    def with_ability(self, ability: float) -> "Constant":
        return replace(self, c=float(np.clip(ability, *self.span)))

    def curve(self, s: Array, ability: Array | None = None) -> Array:
        return np.zeros_like(s) + (self.c if ability is None else ability)


@dataclass(frozen=True)
class Polynomial:
    """E(s) = 1 − s^β."""

    beta: float
    noise: Noise = NO_NOISE

    def __post_init__(self) -> None:
        check_range("The exponent β", self.beta, 0.001, 1000)
        _check_noise(self.noise)

    @property
    def ability(self) -> float:
        return self.beta / (1 + self.beta)

    @property
    def span(self) -> tuple[float, float]:
        return 0.001, 0.999

    def with_ability(self, ability: float) -> "Polynomial":
        mean = float(np.clip(ability, *self.span))
        return replace(self, beta=round(mean / (1 - mean), 12))

    def curve(self, s: Array, ability: Array | None = None) -> Array:
        return 1 - s ** (self.beta if ability is None else ability / (1 - ability))


Profile = Linear | Constant | Polynomial
SHAPES: dict[str, type[Profile]] = {
    "linear": Linear,
    "constant": Constant,
    "polynomial": Polynomial,
}


def shape_of(profile: Profile) -> str:
    return type(profile).__name__.lower()


@dataclass(frozen=True)
class Worker:
    """A human or an AI: one profile for working out what to do, and one for doing it."""

    decision: Profile
    action: Profile

    def __post_init__(self) -> None:
        for level, profile in zip(LEVELS, self.profiles, strict=True):
            if not isinstance(profile, Profile):
                raise InputError(
                    f"The {level} profile is {quote(profile)}; "
                    "it must be Linear, Constant or Polynomial."
                )

    @property
    def profiles(self) -> tuple[Profile, Profile]:
        return self.decision, self.action

    def with_ability(self, level: int, ability: float) -> "Worker":
        """This worker with another ability at one level: 0 is decision and 1 is action."""
        return replace(self, **{LEVELS[level]: self.profiles[level].with_ability(ability)})

    def with_noise_scaled(self, factor: float) -> "Worker":
        def scaled(profile: Profile) -> Profile:
            sigma = min(profile.noise.sigma * factor, max(profile.noise.sigma, 1))
            return replace(profile, noise=replace(profile.noise, sigma=sigma))

        return Worker(scaled(self.decision), scaled(self.action))


@dataclass(frozen=True)
class Team:
    """A human and an AI on one job. The AI takes only what is within the job's reach.

    With `merge="subskill"` it gets each subskill at which `trust` times its ability beats the
    human's. With `"level"` the human decides and the AI acts. With `"all"` it gets everything.
    """

    human: Worker
    ai: Worker
    merge: str = "subskill"
    trust: float = 1.0

    def __post_init__(self) -> None:
        for name, member in (("human", self.human), ("AI", self.ai)):
            if not isinstance(member, Worker):
                raise InputError(f"The team's {name} is {quote(member)}; it must be a Worker.")
        check_choice("The way to merge", self.merge, MERGES)
        check_range("Trust", self.trust, 0, MAX_TRUST)


Performer = Worker | Team


def unattended(ai: Worker) -> Team:
    """The AI with nobody beside it: work beyond its reach is done with ability 0."""
    return Team(Worker(Constant(0.0), Constant(0.0)), ai, merge="all")


def member_of(performer: Performer, member: str) -> Worker:
    """The "human" or the "ai". A worker on their own is the human."""
    check_choice(
        "The member", member, ("human", "ai") if isinstance(performer, Team) else ["human"]
    )
    if isinstance(performer, Worker):
        return performer
    return performer.human if member == "human" else performer.ai


def with_ability(performer: Performer, member: str, level: int, ability: float) -> Performer:
    changed = member_of(performer, member).with_ability(level, ability)
    if isinstance(performer, Worker):
        return changed
    return (
        replace(performer, human=changed) if member == "human" else replace(performer, ai=changed)
    )
