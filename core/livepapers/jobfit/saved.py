"""A whole scenario as versioned JSON."""

import json
import os
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

from livepapers import files
from livepapers.errors import InputError, at, check_choice
from livepapers.jobfit.noise import TruncatedNormal, Uniform
from livepapers.jobfit.role_tables import MAX_ROLES
from livepapers.jobfit.roles import Group, Role, Skill, Task
from livepapers.jobfit.roster import MAX_GROUPS
from livepapers.jobfit.scenario import Scenario
from livepapers.jobfit.workers import SHAPES, Worker

KIND = "livepapers job-fit scenario"
FORMAT = 1
MAX_BYTES = 20_000_000
_NOISES = {"uniform": Uniform, "truncated_normal": TruncatedNormal}
_KINDS = {kind: name for name, kind in (*SHAPES.items(), *_NOISES.items())}


def scenario_json(scenario: Scenario) -> bytes:
    document = {"kind": KIND, "format": FORMAT, **_plain(scenario)}
    return json.dumps(document, indent=1, ensure_ascii=False, default=float).encode() + b"\n"


def save_scenario(scenario: Scenario, path: str | os.PathLike[str]) -> None:
    files.write_atomically(Path(path), scenario_json(scenario))


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    if not is_dataclass(value):
        return value
    kind = {"kind": _KINDS[type(value)]} if type(value) in _KINDS else {}
    return kind | {f.name: _plain(getattr(value, f.name)) for f in fields(value) if f.compare}


def load_scenario(source: files.Source, name: str | None = None) -> Scenario:
    """Open a scenario that `save_scenario` or the page wrote."""
    name = files.source_name(source, name)
    content = files.read_bytes(source, name)
    if len(content) > MAX_BYTES:
        raise InputError(f"{name} is over {MAX_BYTES // 10**6} MB, the limit for a scenario.")
    text = files.decode_text(content, name)
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not valid JSON: {error}.") from error
    if not isinstance(document, dict) or document.pop("kind", None) != KIND:
        raise InputError(f"{name} is not a saved job-fit scenario.")
    files.check_format(name, document.pop("format", None), FORMAT)
    try:
        with at(name):
            return _scenario(document, name)
    except KeyError as error:
        raise InputError(f"{name} lacks the entry {error}.") from error
    except (TypeError, AttributeError, OverflowError) as error:
        raise InputError(
            f"{name} has an entry that is unknown or of the wrong kind: {error}."
        ) from error


def _scenario(document: dict[str, Any], name: str) -> Scenario:
    for entry, most in (("own_roles", MAX_ROLES), ("roster", MAX_GROUPS)):
        if len(document[entry]) > most:
            raise InputError(f"{entry} has more than {most:,} entries, the limit.")
    nested: dict[str, Any] = {
        "role": _role(document["role"]),
        "human": _worker(document["human"]),
        "ai": _worker(document["ai"]),
        "own_roles": tuple(map(_role, document["own_roles"])),
        "roster": tuple(
            Group(**group, place=f"{name}, roster row {row}")
            for row, group in enumerate(document["roster"], 1)
        ),
    }
    return Scenario(**document | nested)


def _role(entry: dict[str, Any]) -> Role:
    skills = tuple(Skill(**skill) for skill in entry["skills"])
    tasks = tuple(Task(**task) for task in entry["tasks"])
    source, code = str(entry["source"]), str(entry["code"])
    return Role(entry["name"], skills, tasks, source, bool(entry["sketch"]), code)


def _worker(entry: dict[str, Any]) -> Worker:
    def made(kinds: dict[str, Any], kind: object = None, **parameters: Any) -> Any:
        check_choice("The kind", kind, kinds)
        return kinds[str(kind)](**parameters)

    profiles = (entry["decision"], entry["action"])
    return Worker(*(made(SHAPES, **p | {"noise": made(_NOISES, **p["noise"])}) for p in profiles))
