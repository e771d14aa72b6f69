"""Which latents to look at first in one protein."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from livepapers.errors import InputError, check_choice, quote
from livepapers.proteins.atlas.store import SPECIFIC_F1, UNEXPLAINED, Atlas

ORDERS = ("evidence", "maximum", "mean", "mean_active")
GENERIC_KINDS = ("amino acid", "position")


def rank_latents(
    activations: sparse.csr_array | NDArray[np.float32],
    atlas: Atlas | None = None,
    *,
    order: str = "evidence",
    region: tuple[int, int] | None = None,
    share: tuple[float, float] = (0.0, 1.0),
    patterns: Collection[str] = (),
    generic: bool = True,
) -> pd.DataFrame:
    """One row for each latent that fires in `region` (1-based, inclusive) and passes the filters.

    `share` bounds the share of residues active. `generic=False` drops latents labelled with one
    amino acid or a chain end. The "evidence" order puts first the reliable family and
    feature latents that fire strongly here, then latents that are strong here and rare elsewhere.
    """
    check_choice("order", order, ORDERS)
    if atlas is not None and len(atlas.latents) != activations.shape[1]:
        raise InputError(
            f"The atlas has {len(atlas.latents):,} latents, but these activations have "
            f"{activations.shape[1]:,}. Use the SAE that it was built with."
        )
    first, last = region or (1, activations.shape[0])
    if not 1 <= first <= last <= activations.shape[0]:
        raise InputError(
            f"The region {first} to {last} is not within this protein, whose positions run from "
            f"1 to {activations.shape[0]:,}."
        )
    z = sparse.csr_array(activations[first - 1 : last]).tocoo()
    by_latent = pd.Series(z.data, z.row + first).groupby(z.col)
    table = pd.DataFrame({"maximum": by_latent.max(), "peak_at": by_latent.idxmax()}).rename_axis(
        "latent"
    )
    table["mean"] = by_latent.sum() / z.shape[0]
    table["mean_active"] = by_latent.mean()
    table["share_active"] = by_latent.size() / z.shape[0]
    table = _with_atlas(table, atlas)
    kept = table["share_active"].between(*share)
    if patterns and atlas is not None:
        kept &= table["pattern"].isin(list(patterns))
    if not generic:
        kept &= ~table["kind"].isin(GENERIC_KINDS)
    return table[kept].sort_values(order, ascending=False, kind="stable").drop(columns="evidence")


def _with_atlas(table: pd.DataFrame, atlas: Atlas | None) -> pd.DataFrame:
    if atlas is None:
        unknown = {
            "label": "No atlas",
            "kind": UNEXPLAINED,
            "pattern": "",
            "f1": np.nan,
            "passes": False,
        }
        return table.assign(
            **unknown, relative=np.nan, evidence=table["maximum"] * (1 - table["share_active"])
        )
    known = atlas.latents.loc[table.index]
    relative = table["maximum"] / known["maximum"].where(known["maximum"] > 0, table["maximum"])
    passes = (known["kind"] != UNEXPLAINED) & (relative >= known["threshold"])
    rarity = 1 - known["protein_share"]
    strength = relative.clip(upper=1) * (0.3 + 0.7 * rarity)  # below 1, so that tiers never mix
    reliable = known["kind"].isin(("family", "feature")) & (known["f1"] > SPECIFIC_F1)
    specific = passes & reliable & (relative > 0.5)
    tier = specific.astype(int) - known["kind"].isin(GENERIC_KINDS)
    score = strength.where(~specific, relative.clip(upper=1) * known["f1"])
    return table.join(known[["label", "kind", "pattern", "f1"]]).assign(
        passes=passes, relative=relative, evidence=tier + score
    )


def parse_region(text: str) -> tuple[int, int] | None:
    """ "10-40", "10..40" or "25"; blank means the whole protein."""
    if not text.strip():
        return None
    match = re.fullmatch(r"\s*(\d{1,9})\s*(?:(?:-|–|\.\.|:|to)\s*(\d{1,9})\s*)?", text)
    if match is None:
        raise InputError(
            f"The region {quote(text)} cannot be read. Write two positions, such as 10-40."
        )
    return int(match[1]), int(match[2] or match[1])


def track_of(activations: sparse.csr_array, latent: int) -> NDArray[np.float32]:
    """One latent's activation at each residue."""
    track: NDArray[np.float32] = activations[:, [latent]].toarray()[:, 0]
    return track


def activation_table(sequence: str, activations: sparse.csr_array) -> pd.DataFrame:
    """Every non-zero activation, one a row."""
    z = activations.tocoo()
    residues = np.array(list(sequence))[z.row]
    return pd.DataFrame(
        {"position": z.row + 1, "residue": residues, "latent": z.col, "activation": z.data}
    )
