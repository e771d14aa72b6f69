"""What the protein figures share: the activation scale, latent names and position bins."""

import math
import re
from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from livepapers.charts import GREY, ORANGE, translucent
from livepapers.proteins.atlas.store import Atlas
from livepapers.text import chart_text

# One scale, from silent to the latent's maximum, for heat maps, the sequence and the structure.
ACTIVATION_STOPS = ("#ccd1d9", "#f5b55c", ORANGE, "#c2410c")
ACTIVATION_SCALE = [
    (0, translucent(GREY, 0.1)),
    *((n / 3, colour) for n, colour in enumerate(ACTIVATION_STOPS) if n),
]
MAX_COLUMNS = 1100


def latent_name(latent: int, atlas: Atlas | None, width: int = 80) -> str:
    if atlas is None:
        return f"Latent {latent}"
    label = atlas.latents.at[latent, "label"]
    if len(label) > width:
        label = re.sub(r" \(PF\d+\)", "", label)  # a Pfam accession is the first thing to go
    return f"{latent} · {label if len(label) <= width else label[: width - 1] + '…'}"


def binned(rows: NDArray[np.float32]) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """First positions and values of at most `MAX_COLUMNS` bins, each keeping its extreme value."""
    size = math.ceil(rows.shape[1] / MAX_COLUMNS)
    bins = np.pad(rows, ((0, 0), (0, -rows.shape[1] % size))).reshape(len(rows), -1, size)
    extreme = np.take_along_axis(bins, np.abs(bins).argmax(2)[..., None], 2)[..., 0]
    return np.arange(1, rows.shape[1] + 1, size), extreme


def label_rows(figure: go.Figure, names: Sequence[str]) -> None:
    """Name rows 0, 1, ... from the top. Rows are numbers so that equal names stay apart."""
    figure.update_yaxes(
        tickvals=list(range(len(names))),
        ticktext=[chart_text(name) for name in names],
        range=[len(names) - 0.5, -0.5],
        showgrid=False,
        zeroline=False,
    )


def activation_bar(title: str = "Share of<br>maximum") -> dict[str, object]:
    return {
        "title": {"text": title, "font": {"size": 11}},
        "thickness": 10,
        "tickformat": ".0%",
        "len": 0.8,
    }
