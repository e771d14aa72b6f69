"""Embeddings of texts at every layer of a model, cached on disk by content."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from livepapers import files
from livepapers.errors import InputError, check_range, quote
from livepapers.progress import Progress, portion, silent

if TYPE_CHECKING:
    from livepapers.w2sg.encoder import Encoder

CACHE_FORMAT = 1
MAX_TOKENS = 8192
MAX_EMBEDDING_BYTES = 8_000_000_000  # one model's layers, on disk
Loader = Callable[[str, Progress], "Encoder"]


@dataclass(frozen=True, eq=False)
class Embedded:
    model: str
    layers: NDArray[np.float32]  # layers x texts x width; layer 0 is the input embedding
    truncated: int
    token_limit: int
    device: str


def load_encoder(name: str, progress: Progress = silent, device: str | None = None) -> "Encoder":
    from livepapers.w2sg.encoder import Encoder

    return Encoder(name, progress, device)


def embed(
    texts: Sequence[str],
    model: str,
    *,
    max_tokens: int = 128,
    cache: Path | None = None,
    progress: Progress = silent,
    load: Loader = load_encoder,
) -> Embedded:
    """Mean-pooled hidden states of `model`, a hub name or a folder. A repeat runs no model."""
    from livepapers.hub import fetch_model

    check_range("max_tokens", max_tokens, 4, MAX_TOKENS, whole=True)
    texts = checked_texts(texts)
    folder = fetch_model(model, portion(progress, 0, 0.1))
    key = _content_key(folder, texts, max_tokens)
    stored = (cache or files.cache_folder("embeddings")) / f"{key}.npy"
    if found := _read(stored, model):
        return found
    progress(0.1, f"Loading {model}")
    encoder = load(model, progress)
    shape = (encoder.layers, len(texts), encoder.width)
    if (size := 4 * int(np.prod(shape))) > MAX_EMBEDDING_BYTES:
        raise InputError(
            f"{quote(model)} would give {size / 1e9:.0f} GB for {len(texts):,} texts; "
            f"the limit is {MAX_EMBEDDING_BYTES / 1e9:.0f} GB. Use a sample of the texts."
        )
    with files.atomic_path(stored) as scratch:
        out = np.lib.format.open_memmap(scratch, "w+", np.float32, shape)
        truncated = encoder.encode(texts, max_tokens, portion(progress, 0.1, 1), out)[1]
        out.flush()
        del out  # Windows cannot rename a mapped file
    facts = (truncated, min(max_tokens, encoder.longest), encoder.runner.description)
    note = dict(zip(("truncated", "token_limit", "device"), facts, strict=True))
    files.write_atomically(stored.with_suffix(".json"), json.dumps(note).encode())
    return Embedded(model, np.load(stored, mmap_mode="r"), *facts)


def checked_texts(texts: Sequence[str]) -> list[str]:
    if isinstance(texts, str) or len(texts) == 0:
        raise InputError("texts must be a list of texts, one per example.")
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str) or not text.strip():
            raise InputError(f"Text {number} is {quote(text)}; every row needs a text.")
    return list(texts)


def _content_key(folder: Path, texts: list[str], max_tokens: int) -> str:
    """Changes with the texts, the token limit, the cache's layout and any file of the model."""
    model = [(str(p), p.stat().st_size, p.stat().st_mtime_ns) for p in sorted(folder.iterdir())]
    return hashlib.sha256(json.dumps([CACHE_FORMAT, model, max_tokens, texts]).encode()).hexdigest()


def _read(stored: Path, model: str) -> Embedded | None:
    try:
        note = json.loads(stored.with_suffix(".json").read_bytes())
        return Embedded(model, np.load(stored, mmap_mode="r"), **note)
    except (OSError, EOFError, ValueError, TypeError):
        return None  # absent or damaged: compute it again
