"""Model files by Hugging Face name or from a folder, with progress and plain errors."""

import json
import re
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import huggingface_hub
from huggingface_hub import errors as hub_errors
from huggingface_hub.utils.tqdm import tqdm

from livepapers.errors import InputError, quote
from livepapers.progress import Cancelled, Progress, silent

_NAME = re.compile(r"\w[\w.-]{0,95}/\w[\w.-]{0,95}", re.ASCII)  # the hub's own longest is 96
_SMALL_FILES = ("*.json", "*.txt", "*.model")
_WEIGHT_FILES = ("model*.safetensors", "pytorch_model*.bin")  # in order of preference


def check_name(name: str) -> str:
    """Require a hub name such as `owner/model`. Pages call this: visitors may not name folders."""
    name = name.strip()
    if not re.fullmatch(_NAME, name) or Path(name).exists():
        raise InputError(f"{quote(name)} is not a Hugging Face name; write it as owner/model.")
    return name


def cached_model(name: str) -> Path | None:
    """The model's folder, if it can be loaded with no network."""
    if Path(name).is_dir():
        return Path(name)
    config = _cached_file(name, "config.json")
    return config.parent if config and _has_weights(config.parent) else None


def fetch_model(name: str, progress: Progress = silent) -> Path:
    """The folder holding a model's configuration, tokenizer and weights, downloaded if needed."""
    if folder := cached_model(name):
        return folder
    try:
        files = [file for file in huggingface_hub.list_repo_files(name) if "/" not in file]
    except Exception as error:
        raise _explain(name, error) from error
    weights = next(filter(None, (_matching(files, [kind]) for kind in _WEIGHT_FILES)), None)
    if weights is None or "config.json" not in files:
        raise InputError(f"{quote(name)} holds no PyTorch model (config.json and weights).")
    # Weights come last: their presence is what marks the download as complete.
    paths = [fetch_file(name, file, progress) for file in _matching(files, _SMALL_FILES) + weights]
    return paths[-1].parent


def fetch_file(name: str, file: str, progress: Progress = silent) -> Path:
    """One file of a hub repository, from the cache if it is there."""
    if path := _cached_file(name, file):
        return path

    class Reporter(tqdm):
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            super().__init__(*args, **{**kwargs, "disable": True})  # type: ignore[no-untyped-call]
            self.done, self.size = kwargs.get("initial") or 0, kwargs.get("total") or 0

        def update(self, n: float | None = 1) -> None:
            self.done += n or 0
            share = min(1.0, self.done / max(1, self.size))
            progress(
                share, f"Downloading {name}: {self.done / 1e6:.0f} of {self.size / 1e6:.0f} MB"
            )

    try:
        return Path(huggingface_hub.hf_hub_download(name, file, tqdm_class=Reporter))
    except Cancelled:
        raise
    except Exception as error:
        raise _explain(name, error) from error


def _cached_file(name: str, file: str) -> Path | None:
    try:
        found = huggingface_hub.try_to_load_from_cache(name, file)
    except hub_errors.HFValidationError as error:
        raise InputError(f"{quote(name)} is neither a folder nor a Hugging Face name.") from error
    return Path(found) if isinstance(found, str) else None


def _has_weights(folder: Path) -> bool:
    for whole in ("model.safetensors", "pytorch_model.bin"):
        index = folder / f"{whole}.index.json"
        parts = json.loads(index.read_text())["weight_map"].values() if index.exists() else [whole]
        if all((folder / part).exists() for part in parts):
            return True
    return False


def _matching(files: Sequence[str], patterns: Sequence[str]) -> list[str]:
    return [file for file in files if any(fnmatch(file, pattern) for pattern in patterns)]


def _explain(name: str, error: Exception) -> InputError:
    status = getattr(getattr(error.__cause__ or error, "response", None), "status_code", None)
    status = getattr(getattr(error, "response", None), "status_code", status)
    if isinstance(error, hub_errors.GatedRepoError):
        return InputError(f"{quote(name)} is gated. Accept its terms on huggingface.co and log in.")
    if status in (401, 403, 404):
        return InputError(
            f"{quote(name)} was not found on huggingface.co, or is private. Check the spelling."
        )
    return InputError(
        f"{quote(name)} is not on this computer and could not be downloaded "
        f"({type(error).__name__}). Connect to the internet and try again; "
        "`livepapers prefetch` stores the models for offline use."
    )
