"""Step 2: train the shipped SAE on the clusters that are not held out."""

import zlib
from pathlib import Path

import pandas as pd

from livepapers.progress import Progress
from livepapers.proteins.esm import Esm
from livepapers.proteins.sae import Sae
from livepapers.proteins.training import TrainingSettings, train_sae
from livepapers.proteins.windows import CONTEXT

MODEL = "facebook/esm2_t6_8M_UR50D"
SETTINGS = TrainingSettings(steps=6000)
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


def train(corpus: pd.DataFrame, work: Path, progress: Progress) -> Sae:
    sequences = training_set(corpus)["sequence"].tolist()
    return train_sae(sequences, Esm(MODEL), SETTINGS, work / "training", progress)
