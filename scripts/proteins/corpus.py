"""Step 1: gather UniProt and PDB proteins, cluster them, and scan them for Pfam families.

Writes `corpus.parquet` (40,193 rows) and `families.parquet` to the work folder.
"""

import json
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

import pandas as pd
import pyhmmer

from scripts.proteins.promod3 import read_chains

STRUCTURE_DB = "usr/share/promod3/loop_data/structure_db.dat"


def cluster(sequences: Mapping[str, str]) -> dict[str, str]:
    """Map each id to its MMseqs2 cluster: 30% identity over 80% of the shorter sequence."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.fasta").write_text("".join(f">{k}\n{s}\n" for k, s in sequences.items()))
        command = "mmseqs easy-cluster in.fasta out tmp --min-seq-id 0.3 -c 0.8 --cov-mode 1 -s 4"
        subprocess.run([*command.split(), "-v", "1"], cwd=folder, check=True)
        pairs = (line.split() for line in Path(folder, "out_cluster.tsv").read_text().splitlines())
        return {member: representative for representative, member in pairs}


def gather(sources: Path) -> pd.DataFrame:
    folder = sources / "scldata/data"
    uniprot = pd.read_csv(folder / "scl2205.csv").set_axis(["id", "sequence", "location"], axis=1)
    splits = json.loads((folder / "splits.json").read_text())
    for name in ("trn", "evl", "tst"):
        uniprot.loc[splits[name], "location_split"] = name
    chains = pd.DataFrame(
        {"id": chain.id, "sequence": chain.sequence, "secondary": chain.secondary}
        for chain in read_chains(sources / STRUCTURE_DB)
    )
    corpus = pd.concat([uniprot.assign(source="UniProt"), chains.assign(source="PDB")])
    clusters = cluster(dict(zip(corpus["id"], corpus["sequence"], strict=True)))
    return corpus.assign(cluster=corpus["id"].map(clusters)).reset_index(drop=True)


def scan_families(sources: Path, corpus: pd.DataFrame) -> pd.DataFrame:
    """Pfam domains past their gathering cut-off; of overlapping hits only the best stays."""
    alphabet = pyhmmer.easel.Alphabet.amino()
    targets = [
        pyhmmer.easel.TextSequence(name=name, sequence=sequence).digitize(alphabet)
        for name, sequence in zip(corpus["id"], corpus["sequence"], strict=True)
    ]
    found = []
    with pyhmmer.plan7.HMMFile(sources / "gecco/hmmer/Pfam.h3m") as profiles:
        for hits in pyhmmer.hmmsearch(profiles, targets, bit_cutoffs="gathering", cpus=1):
            query = hits.query
            family = f"{query.description} ({str(query.accession).split('.')[0]})"
            found += [
                (domain.score, hit.name, family, domain.env_from, domain.env_to)
                for hit in hits.included
                for domain in hit.domains.included
            ]
    kept: dict[str, list[tuple[str, str, int, int]]] = {}
    for _, name, family, start, end in sorted(found, reverse=True):
        spans = kept.setdefault(name, [])
        if all(min(end, e) - max(start, s) < (end - start) / 2 for _, _, s, e in spans):
            spans.append((name, family, start, end))
    rows = sorted(row for spans in kept.values() for row in spans)
    return pd.DataFrame(rows, columns=["id", "concept", "start", "end"])
