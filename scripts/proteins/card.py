"""Step 5: the SAE's card, and the comparison of latents with raw neurons."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import torch
from scipy import sparse
from torch.nn import functional

from livepapers.proteins.atlas.entries import AMINO_ACID, FAMILY, FEATURE, STRUCTURE, Entry
from livepapers.proteins.atlas.evidence import Tally
from livepapers.proteins.esm import MASK, tokenize
from livepapers.proteins.lens import Lens
from scripts.proteins.train import SETTINGS, held_out, training_set

HELD_OUT_RESIDUES = 1_000_000
MASKED_PROTEINS, MASKED_SHARE = 300, 0.15
CHUNK = 100


def measure_card(
    lens: Lens, corpus: pd.DataFrame, proteins: pd.DataFrame, entries: Sequence[Entry]
) -> dict[str, Any]:
    unseen = proteins[proteins["source"].isin(["UniProt", "PDB"])]
    unseen = unseen[held_out(unseen)].sample(frac=1, random_state=2)
    unseen = unseen[unseen["sequence"].str.len().cumsum().shift(fill_value=0) < HELD_OUT_RESIDUES]
    sequences, ids = unseen["sequence"].tolist(), set(unseen["id"])
    letters, peaks = _best_for_letters(lens, [entry for entry in entries if entry.id in ids])
    trained = training_set(corpus)
    return {
        "training": {
            "proteins": trained.groupby("source").size().to_dict(),
            "residues": trained["sequence"].str.len().groupby(trained["source"]).sum().to_dict(),
            "residues_seen": SETTINGS.steps * SETTINGS.batch,
        },
        "held_out": {"proteins": len(unseen), "residues": sum(map(len, sequences))},
        "explained_variance": lens.explained_variance(sequences),
        "explained_variance_by_source": {
            source: lens.explained_variance(rows["sequence"].tolist())
            for source, rows in unseen.groupby("source")
        },
        "dead_share": float(np.mean(peaks == 0)),
        "amino_acid_f1": float(letters["f1"].median()),
        "masked": masked_loss(lens, sequences[:MASKED_PROTEINS]),
    }


def _best_for_letters(lens: Lens, entries: Sequence[Entry]) -> tuple[pd.DataFrame, np.ndarray]:
    """The best latent for each amino acid, and every latent's maximum on these proteins."""
    z = sparse.vstack(lens.encode([entry.sequence for entry in entries]), format="csr")
    maxima = z.max(0).toarray()
    z.data /= maxima[z.indices]
    tally = Tally(AMINO_ACID, entries, lens.latents)
    tally.add(entries, z)
    return tally.best("concept"), maxima


@torch.inference_mode()
def masked_loss(lens: Lens, sequences: Sequence[str]) -> dict[str, float]:
    """Cross-entropy at masked residues: with the model's own states, the SAE's, and zeros."""
    generator, sums, count = torch.Generator().manual_seed(0), torch.zeros(3), 0
    for sequence in sequences:
        tokens = tokenize(sequence)
        masked = functional.pad(
            torch.rand(len(sequence), generator=generator) < MASKED_SHARE, (1, 1)
        )
        clean = lens.esm.states(tokens.masked_fill(masked, MASK)[None], lens.layer)
        spliced, zeroed = clean.clone(), clean.clone()
        spliced[0, 1:-1], zeroed[0, 1:-1] = lens.placed_sae().reconstruct(clean[0, 1:-1]), 0
        logits = lens.esm.logits(torch.cat([clean, spliced, zeroed]), lens.layer).cpu()[:, masked]
        sums += torch.stack(
            [functional.cross_entropy(one, tokens[masked], reduction="sum") for one in logits]
        )
        count += int(masked.sum())
    own, with_sae, with_zeros = (sums / count).tolist()
    recovered = 1 - (with_sae - own) / (with_zeros - own)
    return {
        "positions": count,
        "clean": own,
        "spliced": with_sae,
        "zeroed": with_zeros,
        "recovered": recovered,
    }


def compare_with_neurons(
    lens: Lens, entries: Sequence[Entry], tallies: Sequence[Tally]
) -> list[dict[str, Any]]:
    """The atlas's own tests, on the same proteins, with each sign of each neuron as a unit.

    Amino acids are tested on the PDB chains alone, for both sides, since dense units are slow.
    """

    def signed(entry: Entry) -> torch.Tensor:
        states = lens.esm.hidden([entry.sequence], lens.layer)[0]
        return torch.cat([states, -states], 1).relu_()

    peaks = torch.stack([signed(entry).amax(0) for entry in entries])
    maxima = peaks[[entry.listed for entry in entries]].amax(0).clamp(min=1e-6)
    chains = [entry for entry in entries if STRUCTURE in entry.spans]
    yeast = [entry for entry in entries if FEATURE in entry.spans]
    neurons = [
        Tally(kind, part, len(maxima))
        for kind, part in (
            (AMINO_ACID, chains),
            (STRUCTURE, chains),
            (FEATURE, yeast),
            (FAMILY, entries),
        )
    ]
    for part, tested in ((chains, neurons[:2]), (yeast, neurons[2:3])):
        for start in range(0, len(part), CHUNK):
            chunk = part[start : start + CHUNK]
            scaled = sparse.csr_array((torch.cat([signed(e) for e in chunk]) / maxima).numpy())
            for tally in tested:
                tally.add(chunk, scaled)
    # A family is judged by a protein's peak, so each protein can stand as one residue.
    neurons[3].add(
        [replace(entry, sequence="X") for entry in entries],
        sparse.csr_array((peaks / maxima).numpy()),
    )

    latents = {tally.kind: tally.best("concept").set_index("concept") for tally in tallies}
    latents[AMINO_ACID] = _best_for_letters(lens, chains)[0].set_index("concept")
    return [
        {
            "kind": tally.kind,
            "concept": row.concept,
            "latent": int(latents[tally.kind].at[row.concept, "latent"]),
            "sae": round(latents[tally.kind].at[row.concept, "f1"], 3),
            "neuron": round(row.f1, 3),
        }
        for tally in neurons
        for row in tally.best("concept").itertuples()
    ]
