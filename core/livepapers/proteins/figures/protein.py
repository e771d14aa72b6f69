"""Figures of one protein: which latents fire where."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from livepapers.charts import BLUE, GREY, ORANGE, Chart, new_figure, translucent
from livepapers.proteins.atlas.store import Atlas
from livepapers.proteins.figures.style import (
    ACTIVATION_SCALE,
    binned,
    label_rows,
    latent_name,
)
from livepapers.proteins.protein import Protein
from livepapers.text import chart_text


def full_scale(
    activations: sparse.csr_array, latents: Sequence[int], atlas: Atlas | None
) -> NDArray[np.float32]:
    """The activation drawn in full colour: the latent's maximum in the atlas, or else here."""
    here = activations[:, list(latents)].max(0).toarray()
    known = (
        np.zeros_like(here) if atlas is None else atlas.latents["maximum"].to_numpy()[list(latents)]
    )
    return np.where(known > 0, known, np.where(here > 0, here, 1)).astype(np.float32)


def heat_map(
    activations: sparse.csr_array, latents: Sequence[int], selected: int, atlas: Atlas | None
) -> Chart:
    """Cells and dots carry their latent as `customdata`, for clicking."""
    tracks = activations[:, list(latents)].toarray().T
    positions, shown = binned(tracks / full_scale(activations, latents, atlas)[:, None])
    length = activations.shape[0]
    figure = new_figure("Position in the sequence", "", height=130 + 27 * max(len(latents), 3))
    figure.add_heatmap(
        x=positions,
        z=shown,
        customdata=np.repeat(latents, len(positions)).reshape(shown.shape).astype(np.uint16),
        zmin=0,
        zmax=1,
        ygap=3,
        colorscale=ACTIVATION_SCALE,
        showscale=False,  # the scale is the one under the structure
        hovertemplate="Position %{x}<br>%{y}<br>%{z:.0%} of its maximum<extra></extra>",
    )
    figure.add_scatter(
        x=[-0.03 * length] * len(latents),
        y=list(range(len(latents))),
        customdata=list(latents),
        mode="markers",
        marker={
            "size": 12,
            "color": [ORANGE if n == selected else translucent(GREY, 0.1) for n in latents],
            "line": {"color": GREY, "width": 1},
        },
        hovertemplate="Select latent %{customdata}<extra></extra>",
        showlegend=False,
    )
    label_rows(figure, [latent_name(latent, atlas, 26) for latent in latents])
    figure.update_xaxes(range=[-0.06 * length, length + 0.5], showgrid=False, zeroline=False)
    figure.update_layout(dragmode="zoom", yaxis_fixedrange=True)
    table = pd.DataFrame(tracks.T, columns=[f"latent {latent}" for latent in latents])
    table.insert(0, "position", np.arange(1, length + 1))
    alt = "A heat map with a row for each leading latent, coloured where it fires in the sequence."
    return Chart("Where the leading latents fire", alt, figure, table)


def annotated_track(protein: Protein, track: NDArray[np.float32], latent: int) -> Chart:
    """One latent's activation above a row for each kind of UniProt annotation."""
    kinds = list(dict.fromkeys(feature.kind for feature in protein.features))
    rows_height = 22 * len(kinds)
    figure = new_figure("Position in the sequence", "Activation", height=230 + rows_height)
    figure.add_scatter(
        x=np.arange(1, len(track) + 1),
        y=track,
        name=f"Latent {latent}",
        mode="lines",
        fill="tozeroy",
        line={"color": ORANGE, "shape": "hvh"},
    )
    figure.add_bar(
        base=[feature.start - 0.5 for feature in protein.features],
        x=[feature.end - feature.start + 1 for feature in protein.features],
        y=[chart_text(feature.kind) for feature in protein.features],
        hovertext=[chart_text(f"{f.kind} {f.start}–{f.end} {f.note}") for f in protein.features],
        hoverinfo="text",
        orientation="h",
        marker={"color": BLUE, "line": {"color": BLUE, "width": 1}},
        name="UniProt annotation",
        yaxis="y2",
    )
    split = rows_height / (rows_height + 140)
    figure.update_layout(
        barmode="overlay",
        xaxis={"anchor": "y2", "range": [0.5, len(track) + 0.5]},
        yaxis={"domain": [min(split + 0.05, 0.95), 1]},
        yaxis2={"domain": [0, split], "autorange": "reversed", "automargin": True, "dtick": 1},
    )
    table = pd.DataFrame(map(vars, protein.features))
    alt = "The latent's activation along the sequence, above bars for the annotated stretches."
    return Chart("The latent against UniProt's annotations", alt, figure, table)
