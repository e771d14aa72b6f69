"""Step 6: the three shipped probes."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from scipy import sparse

from livepapers.progress import Progress
from livepapers.proteins.atlas.entries import SECONDARY_NAMES
from livepapers.proteins.lens import Lens
from livepapers.proteins.probe_data import TEST, TRAIN, VALIDATION, split_by_group, split_sizes
from livepapers.proteins.probe_fitting import (
    COMPOSITION,
    RAW,
    SAE,
    Matrix,
    Task,
    fit_task,
    pooled_features,
)
from livepapers.proteins.probes import Probe
from livepapers.proteins.sequences import AMINO_ACIDS

SECONDARY_CHAINS = 2_000
LOCATION_NAMES = {
    "ER": "Endoplasmic reticulum",
    "Cytoplasm;Nucleus": "Cytoplasm and nucleus",
    "Cytoplasm;Membrane": "Cytoplasm and membrane",
    "Cytoplasm;Cytoskeleton": "Cytoskeleton",
    "Centrosome;Cytoplasm;Cytoskeleton;Microtubule organizing center": "Centrosome",
}


def fit_probes(
    lens: Lens, proteins: pd.DataFrame, sources: Path, progress: Progress
) -> dict[str, Probe]:
    by_source = dict(list(proteins.groupby("source")))
    tasks = {
        "location": (_location(by_source["UniProt"], sources), by_source["UniProt"]),
        "temperature": (_temperature(by_source["enzymes"]), by_source["enzymes"]),
    }
    sae = lens.checkpoint.sae.fingerprint
    probes = {
        key: fit_task(
            task, pooled_features(rows["sequence"].tolist(), lens, progress), sae, progress
        )
        for key, (task, rows) in tasks.items()
    }
    chains = by_source["PDB"].sample(SECONDARY_CHAINS, random_state=3)
    return probes | {"secondary": fit_task(*_secondary(chains, lens), sae, progress)}


def _location(rows: pd.DataFrame, sources: Path) -> Task:
    names = json.loads((sources / "scldata/data/labels.json").read_text())["index_to_label"]
    labels = [names[str(int(index))] for index in rows["location"]]
    split = rows["location_split"].map({"trn": TRAIN, "evl": VALIDATION, "tst": TEST}).to_numpy()
    return Task(
        "Subcellular localisation",
        np.array([LOCATION_NAMES.get(label, label) for label in labels]),
        split,
        rows["cluster"].to_numpy(),
        f"{split_sizes(split, 'proteins')} of up to 1,022 residues, in SCL2205's own "
        "homology-reduced splits.",
    )


def _temperature(rows: pd.DataFrame) -> Task:
    split = split_by_group(rows["cluster"].to_numpy())
    return Task(
        "Enzyme temperature optimum",
        rows["topt"].to_numpy(float),
        split,
        rows["cluster"].to_numpy(),
        f"{split_sizes(split, 'enzymes')}, split by 30% identity cluster. This is the temperature "
        "of highest activity: our stand-in for the paper's melting temperature, which we could not "
        "obtain.",
        unit="°C",
    )


def _secondary(chains: pd.DataFrame, lens: Lens) -> tuple[Task, dict[str, Matrix]]:
    sequences, lengths = chains["sequence"].tolist(), chains["sequence"].str.len()
    split = split_by_group(chains["cluster"].to_numpy())
    task = Task(
        "Secondary structure",
        np.array([SECONDARY_NAMES[letter] for letter in "".join(chains["secondary"])]),
        np.repeat(split, lengths),
        np.repeat(np.arange(len(chains)), lengths),
        f"{split_sizes(split, 'PDB chains')}, one from each 30% identity cluster, scored by "
        "residue on three DSSP classes. Composition here means the residue's own letter.",
        per_residue=True,
    )
    letters = np.array(list("".join(sequences)))[:, None] == np.array(list(AMINO_ACIDS))
    return task, {
        SAE: sparse.vstack(lens.encode(sequences), format="csr"),
        RAW: torch.cat(lens.esm.hidden(sequences, lens.layer)).numpy(),
        COMPOSITION: letters.astype(np.float32),
    }
