"""How a protein longer than ESM-2's context is read in overlapping windows."""

import math
from dataclasses import dataclass

CONTEXT = 1022
OVERLAP = 256  # every kept residue sees at least half of this on both sides


@dataclass(frozen=True)
class Window:
    read: slice  # positions in the protein that the model sees
    kept: slice  # positions in the window whose states are used


def plan_windows(length: int) -> list[Window]:
    """Evenly spaced windows whose kept parts tile the protein, changing over mid-overlap."""
    if length <= CONTEXT:
        return [Window(slice(0, length), slice(0, length))]
    gaps = math.ceil((length - CONTEXT) / (CONTEXT - OVERLAP))
    starts = [round(index * (length - CONTEXT) / gaps) for index in range(gaps + 1)]
    cuts = [0, *((starts[i] + starts[i + 1] + CONTEXT) // 2 for i in range(gaps)), length]
    return [
        Window(slice(start, start + CONTEXT), slice(cuts[i] - start, cuts[i + 1] - start))
        for i, start in enumerate(starts)
    ]
