"""Named representations of one set of rows, and making them from texts with chosen models."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

import numpy as np

from livepapers.errors import InputError, check_range, quote
from livepapers.progress import Progress, portion, silent
from livepapers.w2sg.embedding import Embedded, Loader, checked_texts, embed, load_encoder
from livepapers.w2sg.features import Matrix, check_same_rows
from livepapers.w2sg.labels import Labels
from livepapers.w2sg.metric import Settings
from livepapers.w2sg.study import LOWEST, Study, check_rows, compare

MAX_MODELS = 20
_LAYER = r"(?:last|\d{1,4}(?:\s*-\s*\d{1,4})?)"


@dataclass(frozen=True, eq=False)
class Pool:
    """One strong representation and the weak ones that could supervise it."""

    representations: Mapping[str, Matrix]
    strong_name: str
    notices: tuple[str, ...] = ()

    def compare(
        self,
        labels: Labels | None = None,
        texts: Sequence[str] | None = None,
        progress: Progress = silent,
        lowest: Settings = LOWEST,
        seed: int = 0,
    ) -> Study:
        weak = dict(self.representations)
        strong = weak.pop(self.strong_name)
        if not weak:
            raise InputError(
                f"There is only {self.strong_name}. Add at least one weak representation."
            )
        study = compare(
            weak,
            strong,
            labels=labels,
            texts=texts,
            strong_name=self.strong_name,
            lowest=lowest,
            seed=seed,
            progress=progress,
        )
        return replace(study, notices=(*self.notices, *study.notices))

    def write(self, stream: IO[bytes]) -> None:
        """As an .npz with the strong array first and marked, which `read_embeddings` reads."""
        arrays = dict(self.representations)
        named = {f"{self.strong_name} (strong)": arrays.pop(self.strong_name), **arrays}
        np.savez(stream, allow_pickle=False, **named)


@dataclass(frozen=True)
class ModelChoice:
    """A model and some of its layers, as "owner/model" or "owner/model:0,2-4,last"."""

    name: str
    layers: str = ""  # empty for the default: every layer of a weak model, the last of the strong

    @classmethod
    def parse(cls, text: str) -> "ModelChoice":
        name, colon, layers = text.strip().rpartition(":")
        if not colon or layers.startswith(("\\", "/")):  # no colon, or that of a Windows drive
            return cls(text.strip())
        layers = layers.strip().lower()
        if not re.fullmatch(rf"all|{_LAYER}(\s*,\s*{_LAYER})*", layers):
            raise InputError(
                f"The layers of {quote(name.strip())} are {quote(layers)}; write all, last, or "
                "numbers such as 0,2,4-6."
            )
        return cls(name.strip(), layers)

    def resolve(self, count: int, default: str) -> list[int]:
        """The chosen layers of a model that has `count` of them."""
        chosen: set[int] = set()
        words = (self.layers or default).replace("all", "0-last").replace("last", str(count - 1))
        for part in words.split(","):
            ends = [int(end) for end in part.split("-")]
            if max(ends) >= count:
                raise InputError(
                    f"{quote(self.name)} has no layer {max(ends)}; its layers are 0 to {count - 1}."
                )
            chosen.update(range(min(ends), max(ends) + 1))
        return sorted(chosen)


def embed_pool(
    texts: Sequence[str],
    strong: ModelChoice,
    weak: Sequence[ModelChoice],
    *,
    labels: Labels | None = None,
    max_tokens: int = 128,
    cache: Path | None = None,
    progress: Progress = silent,
    load: Loader = load_encoder,
) -> Pool:
    """Run each model once. `labels` are only checked, so that a mistake shows before the wait."""
    from livepapers.hub import fetch_model

    check_range("The number of weak models", len(weak), 1, MAX_MODELS, whole=True)
    if re.search("all|[,-]", strong.layers):
        raise InputError(f"The strong model takes one layer, not {quote(strong.layers)}.")
    texts = checked_texts(texts)
    if labels is not None:
        check_same_rows(("the list of texts", len(texts)), (labels.name, len(labels)))
    check_rows("The list of texts", len(texts), labels)
    models = list(dict.fromkeys(choice.name for choice in (*weak, strong)))
    for model in models:  # likewise a misspelt name
        fetch_model(model, portion(progress, 0, 0.05))
    shorts = [Path(model).name for model in models]
    titles = dict(zip(models, shorts if len(set(shorts)) == len(models) else models, strict=True))
    runs: dict[str, Embedded] = {}

    def layers(choice: ModelChoice, default: str) -> dict[str, Matrix]:
        if choice.name not in runs:
            start, end = (0.05 + 0.95 * (len(runs) + done) / len(models) for done in (0, 1))
            runs[choice.name] = embed(
                texts,
                choice.name,
                max_tokens=max_tokens,
                cache=cache,
                progress=portion(progress, start, end),
                load=load,
            )
        stack = runs[choice.name].layers
        chosen = choice.resolve(len(stack), default)
        return {f"{titles[choice.name]}, layer {layer}": stack[layer] for layer in chosen}

    found = {name: rows for choice in weak for name, rows in layers(choice, "all").items()}
    top = layers(strong, "last")
    devices = " and ".join(sorted({run.device for run in runs.values()}))
    notices = (f"The models ran on {devices}.", _truncation(runs, titles, len(texts)))
    return Pool(found | top, next(iter(top)), notices)


def _truncation(runs: Mapping[str, Embedded], titles: Mapping[str, str], texts: int) -> str:
    groups: dict[tuple[int, int], list[str]] = {}
    for model, run in runs.items():
        if run.truncated:
            groups.setdefault((run.truncated, run.token_limit), []).append(titles[model])
    parts = [
        f"{count:,} at {limit} tokens for {', '.join(names)}"
        for (count, limit), names in groups.items()
    ]
    return f"Truncated texts, of {texts:,}: {'; '.join(parts) or 'none'}."
