"""Step 4: atlas entries, with Pfam families, DSSP letters and UniProt's yeast features."""

import re
import zlib
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from livepapers.proteins.atlas.entries import (
    FAMILY,
    FEATURE,
    STRUCTURE,
    Entry,
    Span,
    secondary_spans,
)
from scripts.proteins.corpus import STRUCTURE_DB
from scripts.proteins.promod3 import read_chains

WHOLE_TYPES = {
    "TRANSMEM": "Transmembrane segment",
    "SIGNAL": "Signal peptide",
    "TRANSIT": "Mitochondrial transit peptide",
    "COILED": "Coiled coil",
    "ACT_SITE": "Active site",
    "CARBOHYD": "Glycosylation site",
    "DISULFID": "Disulfide cysteine",
    "LIPID": "Lipidation site",
    "PROPEP": "Propeptide",
    "CA_BIND": "Calcium-binding loop",
    "NP_BIND": "Nucleotide-binding loop",
}
BY_NOTE = {
    "DOMAIN": "{} domain",
    "REPEAT": "{} repeat",
    "ZN_FING": "{} zinc finger",
    "MOTIF": "{} motif",
    "COMPBIAS": "{} region",
    "NP_BIND": "{}-binding loop",
    "DNA_BIND": "{} DNA-binding domain",
    "METAL": "{}-binding residue",
    "BINDING": "{}-binding residue",
    "MOD_RES": "{}",
}


def yeast_features(folder: Path) -> dict[str, list[Span]]:
    table = pd.read_csv(folder / "yeast_uniprot_features.csv").dropna(subset="start")
    spans: dict[str, list[Span]] = defaultdict(list)
    for row in table[table["isoform_id"].isna()].fillna({"note": ""}).itertuples():
        start, end = int(row.start), int(row.start if np.isnan(row.end) else row.end)
        note = re.sub(r"(^| )[\d-]+$", "", row.note.split(";")[0]).strip()  # "WD 3" is "WD"
        concepts = [WHOLE_TYPES[row.feature]] if row.feature in WHOLE_TYPES else []
        if row.feature in BY_NOTE and note:
            concepts.append(BY_NOTE[row.feature].format(note).replace("motif motif", "motif"))
        # A disulfide's two numbers are a pair of residues, not a stretch.
        stretches = {(start, start), (end, end)} if row.feature == "DISULFID" else {(start, end)}
        spans[row.protein_id] += [Span(c, a - 1, b) for c in concepts for a, b in sorted(stretches)]
    return spans


def atlas_entries(
    proteins: pd.DataFrame, families: pd.DataFrame, sources: Path, yeast_folder: Path
) -> list[Entry]:
    domains = defaultdict(list)
    for row in families.itertuples():
        domains[row.id].append(Span(row.concept, row.start - 1, row.end))
    features, wanted = yeast_features(yeast_folder), set(proteins["id"])
    backbones = {c.id: c.backbone for c in read_chains(sources / STRUCTURE_DB) if c.id in wanted}
    entries = []
    for row in proteins[proteins["source"] != "enzymes"].itertuples():
        if row.source == "yeast":
            spans = {
                FEATURE: [s for s in features[row.id] if 0 <= s.start < s.end <= len(row.sequence)]
            }
        else:
            spans = {FAMILY: domains[row.id]}
        if row.source == "PDB":
            spans[STRUCTURE] = secondary_spans(row.secondary)
        half = zlib.crc32(row.cluster.encode()) >> 8 & 1  # other bits than those that hold out
        entries.append(
            Entry(
                row.id,
                row.sequence,
                half,
                spans,
                backbone=backbones.get(row.id),
                listed=row.source != "yeast",
            )
        )
    return entries
