"""Folders of resumable work, which must never mix the output of two different runs."""

import json
from collections.abc import Mapping
from pathlib import Path

from livepapers.errors import InputError
from livepapers.files import write_atomically

FORMAT = 1


def claim_folder(folder: Path, recipe: Mapping[str, object]) -> None:
    """Record what `folder` is for, or confirm that it was started with the same recipe."""
    path, wanted = folder / "recipe.json", {"format": FORMAT, **recipe}
    if not path.exists():
        write_atomically(path, json.dumps(wanted, indent=1).encode())
        return
    found = json.loads(path.read_text())
    if changed := [key for key, value in wanted.items() if found.get(key) != value]:
        raise InputError(
            f"{folder} holds unfinished work with different {', '.join(changed)}. "
            "Repeat the earlier settings to resume it, or choose another output."
        )
