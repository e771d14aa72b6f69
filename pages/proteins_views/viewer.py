"""The 3D structure and the sequence, coloured on one scale and linked by hovering."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import streamlit as st
from numpy.typing import NDArray

from livepapers.proteins.figures.style import ACTIVATION_STOPS
from livepapers.proteins.protein import Protein

_HERE = Path(__file__).parent
_SOURCES = {
    kind: (_HERE / f"viewer.{kind}").read_text(encoding="utf-8") for kind in ("html", "css", "js")
}


def show_viewer(
    protein: Protein,
    track: NDArray[np.float32],
    top: float,
    key: str,
    *,
    height: int = 290,
    letters: bool = True,
    stops: Sequence[str] = ACTIVATION_STOPS,
) -> None:
    """`top` is the activation that gets full colour."""
    # Declared on each run, since the registry belongs to the server and not to this module.
    mount = st.components.v2.component(
        "protein_viewer", html=_SOURCES["html"], css=_SOURCES["css"], js=_SOURCES["js"]
    )
    mount(
        key=key,
        data={
            "sequence": protein.sequence,
            "values": track.astype(float).round(3).tolist(),
            "top": top,
            "stops": list(stops),
            "pdb": protein.chain.to_pdb(backbone=True) if protein.chain else "",
            "positions": protein.positions.tolist(),
            "height": height,
            "letters": letters,
        },
    )
