"""Step 3: choose the proteins that are measured, and keep their ESM-2 states on disk.

The card, the atlas and the probes all read these states, so the model runs once for the three.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
import torch
from Bio import SeqIO

from livepapers.progress import Progress, silent
from livepapers.proteins.esm import Esm
from livepapers.proteins.published import SHIPPED_MODEL
from livepapers.proteins.shipped import EXAMPLES
from livepapers.proteins.windows import CONTEXT
from livepapers.proteins.workfolder import cache_states, claim_folder, fingerprint
from scripts.proteins.corpus import cluster
from scripts.proteins.train import SETTINGS, held_out

T = TypeVar("T")
UNIPROT_PROTEINS, PDB_CHAINS = 11_300, 4_000


def select(corpus: pd.DataFrame, sources: Path, yeast_folder: Path) -> pd.DataFrame:
    """Proteins of 40 to 1,022 residues from four sources: UniProt, PDB, yeast and enzymes."""
    usable = corpus[corpus["sequence"].str.len().between(40, CONTEXT)].sample(
        frac=1, random_state=1
    )
    wanted = held_out(usable) | usable["location_split"].isin(["evl", "tst"])
    rank = wanted + 2 * usable["id"].isin(EXAMPLES)
    ordered = usable.loc[rank.sort_values(ascending=False, kind="stable").index]
    uniprot = ordered[ordered["source"] == "UniProt"].head(UNIPROT_PROTEINS)
    chains = ordered[ordered["source"] == "PDB"].drop_duplicates("cluster").head(PDB_CHAINS)

    records = SeqIO.parse(yeast_folder / "yeast.fasta", "fasta")
    yeast = pd.DataFrame({"id": r.id.split("|")[1], "sequence": str(r.seq)} for r in records)
    yeast = yeast[~yeast["id"].isin(corpus["id"])].assign(source="yeast")
    enzymes = pd.read_csv(sources / "tomer/data/sequence_ogt_topt.csv")
    enzymes = enzymes.rename(columns={"uniprot_id": "id"})[["id", "sequence", "topt"]]
    outside = pd.concat([yeast, enzymes.assign(source="enzymes")])
    outside = outside[outside["sequence"].str.len().between(40, CONTEXT)]
    return pd.concat([chains, uniprot, with_clusters(outside)], ignore_index=True)


def with_clusters(proteins: pd.DataFrame) -> pd.DataFrame:
    keys = proteins["source"] + "_" + proteins["id"]
    return proteins.assign(
        cluster=keys.map(cluster(dict(zip(keys, proteins["sequence"], strict=True))))
    )


class StoredEsm(Esm):
    """ESM-2, answering from float16 states on disk for the proteins that it has seen."""

    def __init__(self, sequences: Sequence[str], work: Path, progress: Progress) -> None:
        super().__init__(SHIPPED_MODEL)
        claim_folder(work, {"proteins": fingerprint(sequences), "layer": SETTINGS.layer})
        self._stored = cache_states(
            sequences, Esm(SHIPPED_MODEL), SETTINGS.layer, work, progress, raw=True
        )
        self._starts = dict(zip(sequences, np.cumsum([0, *map(len, sequences)]), strict=False))

    def map_hidden(
        self,
        sequences: Sequence[str],
        layer: int,
        reduce: Callable[[torch.Tensor], T],
        progress: Progress = silent,
    ) -> list[list[T]]:
        if layer != SETTINGS.layer or not all(text in self._starts for text in sequences):
            return super().map_hidden(sequences, layer, reduce, progress)
        rows = (self._stored[self._starts[text] :][: len(text)] for text in sequences)
        return [[reduce(torch.from_numpy(states).float())] for states in rows]
