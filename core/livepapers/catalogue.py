"""The list of labs. Each subpackage describes itself in `lab.toml`, read without importing it."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class Lab:
    package: str  # the subpackage, and the page script's name
    order: int
    address: str
    prefix: str  # starts every widget key, and so every link parameter
    title: str
    icon: str
    question: str
    summary: str
    citation: str
    paper_url: str
    credits: tuple[str, ...]


@cache
def labs() -> tuple[Lab, ...]:
    found = []
    for path in Path(__file__).parent.glob("*/lab.toml"):
        entry = tomllib.loads(path.read_text(encoding="utf-8"))
        credits = tuple(entry.pop("credits", ()))
        found.append(Lab(package=path.parent.name, credits=credits, **entry))
    return tuple(sorted(found, key=lambda lab: lab.order))


def lab(package: str) -> Lab:
    return next(entry for entry in labs() if entry.package == package)
