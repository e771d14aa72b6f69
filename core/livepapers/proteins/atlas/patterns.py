"""The paper's activation-pattern classes, from a latent's tracks on its top proteins."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

PATTERNS = (
    "point",
    "periodic",
    "short motif",
    "medium motif",
    "long motif",
    "whole",
    "other",
    "not enough data",
    "dead",
)
STRONG = 0.75


def classify(tracks: Sequence[NDArray[np.floating]], *, rounded: bool = True) -> str:
    """`tracks` are activations on the up to 12 proteins of the top band.

    The paper rounds to 0.1 first; that would erase much of an SAE whose activations run 0 to 1.
    """
    if not tracks:
        return "dead"
    tracks = [np.round(track, 1) for track in tracks] if rounded else tracks
    top = max(track.max() for track in tracks)
    if len(tracks) < 5 or top == 0:
        return "not enough data"
    gaps: Counter[int] = Counter()
    run_counts, highest_lengths, strong_lengths = [], [], []
    for track in tracks:
        edges = np.flatnonzero(np.diff(track > 0, prepend=False, append=False))
        starts, lengths = edges[::2], edges[1::2] - edges[::2]
        run_counts.append(len(starts))
        gaps.update(np.diff(starts).tolist())
        if len(starts) and (peaks := np.maximum.reduceat(track, starts) / top).max() > STRONG:
            highest_lengths.append(lengths[peaks.argmax()])
            strong_lengths.extend(lengths[peaks > STRONG])
    length = np.median(highest_lengths)
    coverage = np.mean([(track > 0).mean() for track in tracks])
    regular = sum(count for _, count in gaps.most_common(2)) > gaps.total() / 2
    if regular and np.median(run_counts) > 10 and length < 10:
        return "periodic"
    if np.median(strong_lengths) == 1:
        return "point"
    if coverage < 0.8 and length < 300:
        return "short motif" if length < 20 else "medium motif" if length < 50 else "long motif"
    return "whole" if coverage > 0.8 else "other"
