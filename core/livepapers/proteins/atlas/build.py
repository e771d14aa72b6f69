"""Building an atlas: run the model into shards, then merge them in three passes of fixed memory."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from livepapers.errors import InputError
from livepapers.files import Source
from livepapers.progress import Progress, portion, silent
from livepapers.proteins.atlas.entries import AMINO_ACID, FAMILY, Entry, prepare_entries
from livepapers.proteins.atlas.evidence import KINDS, Tally, pool_max
from livepapers.proteins.atlas.examples import ExamplePicker, cut_tracks
from livepapers.proteins.atlas.geometry import describe_geometry
from livepapers.proteins.atlas.labels import choose_labels, collect_evidence
from livepapers.proteins.atlas.patterns import STRONG, classify
from livepapers.proteins.atlas.shards import Shards
from livepapers.proteins.atlas.store import Atlas, load_atlas, pack_backbone, write_atlas
from livepapers.proteins.lens import Lens
from livepapers.proteins.sequences import Record

HISTOGRAM_BINS = 20
PATTERN_PROTEINS = 12


def build_atlas(
    records: Sequence[Record],
    lens: Lens,
    path: str | os.PathLike[str],
    *,
    annotations: Source | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Atlas:
    """Write the atlas of `records` to `path`. Shards stay in `<path>.work`, so a rerun resumes."""
    if len(records) < 2:
        raise InputError(
            f"An atlas needs at least 2 proteins, and thousands to be useful; got {len(records)}."
        )
    entries = prepare_entries(records, annotations, portion(progress, 0, 0.05))
    shards = Shards(entries, lens, Path(f"{path}.work"))
    shards.compute(portion(progress, 0.05, 0.9), scheduler)
    merge(shards, entries, lens, Path(path), portion(progress, 0.9, 1))
    return load_atlas(path)


def merge(
    shards: Shards, entries: Sequence[Entry], lens: Lens, path: Path, progress: Progress
) -> list[Tally]:
    sae = lens.checkpoint.sae
    maxima = _find_maxima(shards, sae.latents)
    tallies = [Tally(kind, entries, sae.latents) for kind in KINDS]
    picker = ExamplePicker(sae.latents)
    histograms, reached = np.zeros(sae.latents * HISTOGRAM_BINS, int), np.zeros(sae.latents, int)
    for first, part, scaled in _scaled(
        shards, maxima, portion(progress, 0, 0.6), "Weighing evidence"
    ):
        for tally in tallies:
            tally.add(part, scaled)
        peaks = pool_max(scaled, [len(entry.sequence) for entry in part])
        picker.add(first, part, peaks)
        reached += (peaks > 0).sum(0)
        bins = np.minimum(scaled.data * HISTOGRAM_BINS, HISTOGRAM_BINS - 1).astype(np.int32)
        histograms += np.bincount(scaled.indices * HISTOGRAM_BINS + bins, minlength=len(histograms))

    examples = picker.chosen()
    tracks: dict[int, bytes] = {}
    for first, part, scaled in _scaled(
        shards, maxima, portion(progress, 0.6, 0.8), "Cutting examples"
    ):
        tracks |= cut_tracks(examples, first, part, scaled)
    examples["track"] = pd.Series(tracks, dtype=object)

    progress(0.8, "Labelling and mapping the latents")
    residues = sum(len(entry.sequence) for entry in entries)
    evidence = collect_evidence(tallies)
    counts = histograms.reshape(sae.latents, HISTOGRAM_BINS)
    latents = choose_labels(evidence, sae.latents).assign(
        maximum=maxima,
        frequency=counts.sum(1) / residues,
        protein_share=reached / len(entries),
        pattern=_patterns(examples, maxima, counts.sum(1), rounded=sae.scaling == "standardise"),
        histogram=list(counts),
        amino_acids=list(tallies[KINDS.index(AMINO_ACID)].counts(step=1).T.astype(int)),
    )
    about = {
        "sae": sae.fingerprint,
        "model": lens.model,
        "layer": lens.layer,
        "proteins": sum(entry.listed for entry in entries),
        "evidence_only_proteins": sum(not entry.listed for entry in entries),
        "residues": residues,
        "concepts": {tally.kind: len(tally.members) for tally in tallies},
    }
    proteins = _protein_table(entries, set(examples["protein"]))
    examples["protein"] = proteins.index.get_indexer(examples["protein"])
    tables = {"latents": latents.join(describe_geometry(sae)), "evidence": evidence}
    write_atlas(path, about, tables | {"examples": examples, "proteins": proteins})
    return tallies


def _find_maxima(shards: Shards, latents: int) -> NDArray[np.float32]:
    """Over listed proteins, so that each latent's top example is at 1."""
    maxima = np.zeros(latents, np.float32)
    for entries, z in shards:
        peaks = pool_max(z, [len(entry.sequence) for entry in entries])
        maxima = np.maximum(maxima, peaks[[entry.listed for entry in entries]].max(0, initial=0))
    return maxima


def _scaled(
    shards: Shards, maxima: NDArray[np.float32], progress: Progress, stage: str
) -> Iterator[tuple[int, list[Entry], sparse.csr_array]]:
    """Each shard on the 0 to 1 scale, with the number of its first protein."""
    first, divisors = 0, np.where(maxima > 0, maxima, 1)
    for done, (entries, z) in enumerate(shards):
        progress(done / len(shards), stage)
        z.data /= divisors[z.indices]
        yield first, entries, z
        first += len(entries)


def _patterns(
    examples: pd.DataFrame, maxima: NDArray[np.float32], active: NDArray[np.int64], *, rounded: bool
) -> list[str]:
    patterns = ["not enough data" if count else "dead" for count in active]
    for latent, tracks in examples[examples["peak"] > STRONG].groupby("latent")["track"]:
        levels = (np.frombuffer(track, np.uint8) for track in tracks.iloc[:PATTERN_PROTEINS])
        patterns[latent] = classify(
            [level * (maxima[latent] / 255) for level in levels], rounded=rounded
        )
    return patterns


def _protein_table(entries: Sequence[Entry], examples: set[int]) -> pd.DataFrame:
    """The proteins that are worth storing: examples, and those with a structure."""
    kept = {
        n: e
        for n, e in enumerate(entries)
        if n in examples or (e.listed and e.backbone is not None)
    }
    rows = [
        (
            entry.id,
            entry.name,
            entry.sequence,
            "; ".join(dict.fromkeys(span.concept for span in entry.spans.get(FAMILY, ()))),
            b"" if entry.backbone is None else pack_backbone(entry.backbone),
        )
        for entry in kept.values()
    ]
    return pd.DataFrame(rows, list(kept), ["id", "name", "sequence", "families", "backbone"])
