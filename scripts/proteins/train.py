"""Step 2: train the shipped SAE on the clusters that are not held out."""

import zlib
from pathlib import Path

import pandas as pd

from livepapers.progress import Progress
from livepapers.proteins.lens import Lens
from livepapers.proteins.training import TrainingSettings, train_lens
from livepapers.proteins.windows import CONTEXT

SETTINGS = TrainingSettings()
RESIDUES = {"UniProt": 4_200_000, "PDB": 1_800_000}


def held_out(corpus: pd.DataFrame) -> "pd.Series[bool]":
    """An eighth of the sequence clusters, which training never sees."""
    return corpus["cluster"].map(lambda name: zlib.crc32(name.encode()) % 8 == 0)


def training_set(corpus: pd.DataFrame) -> pd.DataFrame:
    usable = corpus[~held_out(corpus) & corpus["sequence"].str.len().between(40, CONTEXT)]
    # The localisation probe is tested on SCL2205's own test split, so the SAE skips it too.
    usable = usable[~usable["location_split"].isin(["evl", "tst"])].sample(frac=1, random_state=0)
    running = usable["sequence"].str.len().groupby(usable["source"]).cumsum()
    return usable[running <= usable["source"].map(RESIDUES)]


def train(corpus: pd.DataFrame, work: Path, progress: Progress) -> Lens:
    sequences = training_set(corpus)["sequence"].tolist()
    return train_lens(sequences, work / "training", SETTINGS, progress=progress)
