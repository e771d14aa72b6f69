"""Folders of resumable work, which must never mix the output of two different runs."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from livepapers.errors import InputError
from livepapers.files import refusing_damage, write_atomically
from livepapers.progress import Progress
from livepapers.proteins.esm import Esm
from livepapers.proteins.sae import standardise

FORMAT = 1
PROTEINS_PER_SAVE = 64


def fingerprint(sequences: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(sequences).encode()).hexdigest()


def claim_folder(folder: Path, recipe: Mapping[str, object]) -> None:
    """Record what `folder` is for, or confirm that it was started with the same recipe."""
    path, wanted = folder / "recipe.json", {"format": FORMAT, **recipe}
    if not path.exists():
        write_atomically(path, json.dumps(wanted, indent=1).encode())
        return
    with refusing_damage(f"{path} is damaged. Delete {folder} and start again."):
        found = {**json.loads(path.read_bytes())}
    if changed := [key for key, value in wanted.items() if found.get(key) != value]:
        raise InputError(
            f"{folder} holds work that was started with different settings ({', '.join(changed)}). "
            "Repeat the earlier settings to resume it, delete it, or choose another output."
        )


def cache_states(
    sequences: Sequence[str],
    model: Esm,
    layer: int,
    work: Path,
    progress: Progress,
    *,
    raw: bool = False,
) -> NDArray[Any]:
    """Every residue's state (standardised unless `raw`), computed once and kept as float16."""
    offsets = np.cumsum([0, *map(len, sequences)])
    path, marker = work / "states.npy", work / "states.json"
    if not (done := _proteins_done(path, marker)):
        marker.unlink(missing_ok=True)  # it would vouch for the blank file that is made below
    shape = (int(offsets[-1]), model.width)
    # A mapped file on a full disk kills the process without a message, so look first.
    if (needed := 2 * (shape[0] - offsets[done]) * shape[1]) > shutil.disk_usage(work).free:
        raise InputError(
            f"The states of these proteins need {needed / 1e9:.1f} GB in {work}, more than is "
            "free. Use fewer proteins or another disk."
        )
    states: np.memmap[Any, Any] = np.lib.format.open_memmap(
        path, "r+" if done else "w+", np.float16, shape
    )
    for start in range(done, len(sequences), PROTEINS_PER_SAVE):
        progress(offsets[start] / offsets[-1], "Running ESM-2 on the proteins")
        end = min(start + PROTEINS_PER_SAVE, len(sequences))
        hidden = torch.cat(model.hidden(sequences[start:end], layer))
        kept = hidden if raw else standardise(hidden)[0]
        states[offsets[start] : offsets[end]] = kept.half().numpy()
        states.flush()
        write_atomically(marker, json.dumps({"proteins": end}).encode())
    return states


def _proteins_done(states: Path, marker: Path) -> int:
    """0 if either file is absent or damaged, so that the states are computed again."""
    with suppress(OSError, EOFError, ValueError, LookupError, TypeError):
        np.load(states, mmap_mode="r")
        return int(json.loads(marker.read_bytes())["proteins"])
    return 0
