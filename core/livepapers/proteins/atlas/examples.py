"""Choosing each latent's example proteins, and cutting their tracks out of the shards."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from livepapers.proteins.atlas.entries import Entry

# Proteins kept for each band of peak activation, weakest band first, then for 3D.
BAND_QUOTAS, STRUCTURE_QUOTA = (3, 3, 3, 12), 3


class ExamplePicker:
    """Keeps the best proteins of each band in constant memory; ties go to the earliest."""

    def __init__(self, latents: int) -> None:
        quotas = (*BAND_QUOTAS, STRUCTURE_QUOTA)
        self._scores = [np.zeros((quota, latents), np.float32) for quota in quotas]
        self._proteins = [np.zeros((quota, latents), int) for quota in quotas]

    def add(self, first: int, entries: Sequence[Entry], peaks: NDArray[np.float32]) -> None:
        """`peaks` is proteins x latents on the 0 to 1 scale; `first` numbers the first protein."""
        peaks = peaks * np.array([entry.listed for entry in entries])[:, None]
        has_structure = np.array([entry.backbone is not None for entry in entries])[:, None]
        numbers = np.broadcast_to(first + np.arange(len(entries))[:, None], peaks.shape)
        band = band_of(peaks)
        for slot, eligible in enumerate([*(band == n for n in range(4)), has_structure]):
            scores = np.vstack([self._scores[slot], peaks * eligible])
            best = np.argsort(-scores, axis=0, kind="stable")[: len(self._scores[slot])]
            self._scores[slot] = np.take_along_axis(scores, best, 0)
            self._proteins[slot] = np.take_along_axis(
                np.vstack([self._proteins[slot], numbers]), best, 0
            )

    def chosen(self) -> pd.DataFrame:
        """Columns latent, protein and peak, each latent's strongest protein first."""
        scores, proteins = np.vstack(self._scores), np.vstack(self._proteins)
        slot, latent = scores.nonzero()
        table = pd.DataFrame(
            {"latent": latent, "protein": proteins[slot, latent], "peak": scores[slot, latent]}
        )
        table = table.drop_duplicates(["latent", "protein"])
        return table.sort_values(
            ["latent", "peak", "protein"], ascending=[True, False, True], ignore_index=True
        )


def band_of(peaks: NDArray[np.float32]) -> NDArray[np.int8]:
    """0 to 3 for (0, .25], (.25, .5], (.5, .75] and (.75, 1]; -1 for silent."""
    return np.ceil(peaks * 4).astype(np.int8) - 1


def cut_tracks(
    wanted: pd.DataFrame, first: int, entries: Sequence[Entry], scaled: sparse.csr_array
) -> dict[int, bytes]:
    """This shard's tracks, by row of `wanted`: one byte a residue, 0 only if silent."""
    starts = np.cumsum([0, *(len(entry.sequence) for entry in entries)])
    tracks: dict[int, bytes] = {}
    for protein, rows in wanted[wanted["protein"].between(first, first + len(entries) - 1)].groupby(
        "protein"
    ):
        block = scaled[starts[protein - first] : starts[protein - first + 1]]
        levels = np.ceil(block[:, rows["latent"].to_numpy()].toarray().clip(0, 1) * 255).astype(
            np.uint8
        )
        tracks |= {row: track.tobytes() for row, track in zip(rows.index, levels.T, strict=True)}
    return tracks
