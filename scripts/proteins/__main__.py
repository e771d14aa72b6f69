"""Rebuild the protein lab's shipped data. docs/labs/proteins-data.md lists the sources.

Every step resumes from WORK. Name steps to run only those.
"""

import argparse
import json
from collections.abc import Callable
from pathlib import Path

import pandas as pd
from scipy import sparse

from livepapers.files import atomic_path, write_atomically
from livepapers.progress import terminal_progress
from livepapers.proteins import shipped
from livepapers.proteins.atlas.build import merge
from livepapers.proteins.atlas.shards import Shards
from livepapers.proteins.lens import Lens, load_lens
from livepapers.proteins.probes import probes_bytes
from scripts.proteins import annotations, card, corpus, probes, selection, train

STEPS = ("sae", "card", "atlas", "neurons", "probes")


def _stored(path: Path, make: Callable[[], pd.DataFrame]) -> pd.DataFrame:
    if not path.exists():
        with atomic_path(path) as scratch:
            make().to_parquet(scratch)
    return pd.read_parquet(path)


def _update_card(**values: object) -> None:
    known = json.loads(shipped.CARD.read_text(encoding="utf-8")) if shipped.CARD.exists() else {}
    write_atomically(
        shipped.CARD, json.dumps({"format": 1, **known, **values}, indent=1).encode() + b"\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path, help="the unpacked packages")
    parser.add_argument("yeast", type=Path, help="holds yeast.fasta and yeast_uniprot_features.csv")
    parser.add_argument("work", type=Path, help="about 12 GB of scratch space")
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS)
    options = parser.parse_args()
    sources, work, progress = options.sources, options.work, terminal_progress()

    everything = _stored(work / "corpus.parquet", lambda: corpus.gather(sources))
    if "sae" in options.steps:
        train.train(everything, work, progress).save(shipped.SAE)
        live = load_lens()
        for row in everything[everything["id"].isin(shipped.EXAMPLES)].itertuples():
            with atomic_path(shipped.DATA / "examples" / f"{row.id}.npz") as scratch:
                sparse.save_npz(scratch, live.sparse_activations(row.sequence))
    if set(options.steps) == {"sae"}:
        return

    families = _stored(work / "families.parquet", lambda: corpus.scan_families(sources, everything))
    proteins = _stored(
        work / "selection.parquet", lambda: selection.select(everything, sources, options.yeast)
    )
    model = selection.StoredEsm(proteins["sequence"].tolist(), work / "measured", progress)
    lens = Lens(load_lens().checkpoint, model)
    entries = annotations.atlas_entries(proteins, families, sources, options.yeast)
    if "card" in options.steps:
        _update_card(**card.measure_card(lens, everything, proteins, entries))
    if {"atlas", "neurons"} & set(options.steps):
        shards = Shards(entries, lens, work / "shards")
        shards.compute(progress)
        tallies = merge(shards, entries, lens, shipped.ATLAS, progress)
        if "neurons" in options.steps:
            _update_card(concepts=card.compare_with_neurons(lens, entries, tallies))
    if "probes" in options.steps:
        write_atomically(
            shipped.PROBES, probes_bytes(probes.fit_probes(lens, proteins, sources, progress))
        )


if __name__ == "__main__":
    main()
