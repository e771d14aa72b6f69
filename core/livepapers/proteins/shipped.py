"""The data files that come with the lab. `python -m scripts.proteins` rebuilds them."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from scipy import sparse

DATA = Path(__file__).parent / "data"
SAE = DATA / "sae.safetensors"
ATLAS = DATA / "proteins.atlas"
PROBES = DATA / "probes.safetensors"
CARD = DATA / "card.json"

# Atlas chains that are whole proteins or whole domains. Links carry these names.
EXAMPLES = {
    "1PQ7_A": "Trypsin",
    "2CE2_A": "H-Ras (a Y32C variant)",
    "1A6M_A": "Myoglobin",
    "2VB1_A": "Lysozyme",
    "1M40_A": "TEM-1 beta-lactamase",
    "1GCI_A": "Subtilisin",
    "1THX_A": "Thioredoxin",
    "2POR_A": "Porin",
    "1ZK4_A": "Alcohol dehydrogenase",
    "2PVB_A": "Parvalbumin",
    "1K5N_A": "HLA-B27 heavy chain",
    "1G6X_A": "Trypsin inhibitor (a BPTI variant)",
}


@cache
def card() -> dict[str, Any]:
    """What was measured on the shipped SAE, and on raw neurons beside it."""
    measured: dict[str, Any] = json.loads(CARD.read_text(encoding="utf-8"))
    return measured


def example_activations(chain_id: str) -> sparse.csr_array:
    """An example's stored activations, so that the lab opens without the model."""
    return sparse.load_npz(DATA / "examples" / f"{chain_id}.npz")
