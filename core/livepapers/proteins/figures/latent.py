"""Figures of the atlas: one latent's evidence, and all latents at once."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from livepapers.charts import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    SERIES,
    Chart,
    new_figure,
    translucent,
)
from livepapers.proteins.atlas.patterns import PATTERNS
from livepapers.proteins.atlas.store import Atlas, Example
from livepapers.proteins.figures.style import ACTIVATION_SCALE, activation_bar, label_rows
from livepapers.proteins.sequences import AMINO_ACIDS
from livepapers.text import chart_text

FLANK = 13
KIND_STYLES = {
    "unexplained": (translucent(GREY, 0.45), "circle"),
    "amino acid": (SERIES[5], "circle"),
    "position": (SERIES[6], "x"),
    "secondary structure": (PURPLE, "triangle-up"),
    "feature": (GREEN, "diamond"),
    "family": (ORANGE, "square"),
}


def aligned_examples(examples: Sequence[Example]) -> Chart:
    offsets = np.arange(-FLANK, FLANK + 1)
    levels, letters, rows = [], [], []
    for example in examples:
        peak = int(example.track.argmax())
        window = slice(peak, peak + len(offsets))
        levels.append(np.pad(example.track, FLANK, constant_values=np.nan)[window])
        letters.append((" " * FLANK + example.sequence + " " * FLANK)[window])
        rows.append((example.id, example.families, example.peak, peak + 1, letters[-1].strip()))
    figure = new_figure("Residues from the peak", "", height=110 + 21 * len(examples))
    figure.add_heatmap(
        x=offsets,
        z=np.array(levels),
        text=[list(row) for row in letters],
        texttemplate="%{text}",
        textfont={"size": 11},
        zmin=0,
        zmax=1,
        ygap=2,
        colorscale=[(0, "#e9ecf0"), *ACTIVATION_SCALE[1:]],  # opaque, so that letters get contrast
        colorbar=activation_bar(),
        hoverongaps=False,
        hovertemplate="%{y}<br>%{text}: %{z:.0%} of the maximum<extra></extra>",
    )
    label_rows(figure, [f"{name[:20]} · {position}" for name, _, _, position, _ in rows])
    figure.update_xaxes(showgrid=False, zeroline=False)
    table = pd.DataFrame(
        rows, columns=["protein", "families", "peak share of maximum", "peak position", "window"]
    )
    alt = (
        "Stretches of sequence from different proteins, lined up on the latent's peak and "
        "coloured by activation."
    )
    return Chart("Proteins aligned on the latent's peak", alt, figure, table, min_width=520)


def histogram(atlas: Atlas, latent: int) -> Chart:
    counts, top = atlas.latents.at[latent, "histogram"], atlas.latents.at[latent, "maximum"]
    figure = new_figure("Activation", "Residues (log scale)", height=250)
    centres = (np.arange(len(counts)) + 0.5) / len(counts) * top
    figure.add_bar(
        x=centres,
        y=counts,
        marker_color=ORANGE,
        hovertemplate="%{y:,} residues near %{x:.2f}<extra></extra>",
    )
    figure.update_layout(bargap=0.08, yaxis={"type": "log", "dtick": 1})
    return Chart(
        "How strongly it fires", "A histogram of the latent's non-zero activations.", figure
    )


def amino_acid_preference(atlas: Atlas, latent: int) -> Chart:
    counts = atlas.latents.at[latent, "amino_acids"]
    figure = new_figure("Amino acid", "Share of active residues", height=250)
    figure.add_bar(
        x=list(AMINO_ACIDS),
        y=counts / max(1, counts.sum()),
        customdata=list(AMINO_ACIDS.values()),
        marker_color=ORANGE,
        hovertemplate="%{customdata}: %{y:.1%}<extra></extra>",
    )
    figure.update_layout(yaxis_tickformat=".0%", xaxis={"dtick": 1, "tickangle": 0})
    alt = "The amino acids at which the latent is above 15% of its maximum."
    return Chart("Which amino acids it fires on", alt, figure)


def latent_map(atlas: Atlas, selected: int) -> Chart:
    figure = new_figure("t-SNE 1 (no unit)", "t-SNE 2 (no unit)", height=480)
    for kind, (colour, symbol) in KIND_STYLES.items():
        rows = atlas.latents[atlas.latents["kind"] == kind]
        figure.add_scatter(
            x=rows["x"],
            y=rows["y"],
            customdata=rows.index.tolist(),
            text=rows["label"].map(chart_text),
            name=kind.capitalize(),
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": 5 if kind == "unexplained" else 6},
            hovertemplate="%{customdata} · %{text}<extra></extra>",
        )
    here = atlas.latents.loc[selected]
    figure.add_annotation(
        x=here["x"],
        y=here["y"],
        text=f"<b>{selected}</b>",
        arrowhead=2,
        arrowwidth=2,
        arrowcolor=GREY,
    )
    figure.update_xaxes(showticklabels=False, showgrid=False, zeroline=False)
    figure.update_yaxes(showticklabels=False, showgrid=False, zeroline=False)
    table = atlas.latents[["label", "kind", "x", "y"]].reset_index()
    alt = (
        "Every latent as a point, near those that write a similar direction, coloured by kind of "
        "label."
    )
    return Chart("All latents, placed by similarity", alt, figure, table)


def pattern_shares(atlas: Atlas) -> Chart:
    shares = atlas.latents["pattern"].value_counts(normalize=True).reindex(PATTERNS, fill_value=0)
    figure = new_figure("Share of latents", "", height=380)
    figure.add_bar(
        x=shares.to_numpy(),
        y=shares.index.str.capitalize(),
        orientation="h",
        marker_color=ORANGE,
        texttemplate="%{x:.1%}",
        textposition="outside",
        cliponaxis=False,
        hovertemplate="%{y}: %{x:.1%}<extra></extra>",
    )
    figure.update_layout(
        xaxis={"tickformat": ".0%", "range": [0, shares.max() * 1.2]}, yaxis_autorange="reversed"
    )
    return Chart(
        "Activation patterns",
        "The share of latents in each of the paper's pattern classes.",
        figure,
    )


def latents_against_neurons(concepts: pd.DataFrame) -> Chart:
    figure = new_figure(
        "Best raw neuron (held-out F1)", "Best SAE latent (held-out F1)", height=380
    )
    figure.add_shape(
        type="line", x0=0, y0=0, x1=1, y1=1, line={"color": GREY, "dash": "dot", "width": 1}
    )
    for kind, rows in concepts.groupby("kind", sort=False):
        colour, symbol = KIND_STYLES[kind]
        figure.add_scatter(
            x=rows["neuron"],
            y=rows["sae"],
            text=rows["concept"].map(chart_text),
            name=kind.capitalize(),
            mode="markers",
            marker={
                "color": colour,
                "symbol": symbol,
                "size": 10 if len(rows) < 5 else 7,
                "opacity": 0.8,
            },
            hovertemplate="%{text}<br>latent %{y:.2f}, neuron %{x:.2f}<extra></extra>",
            zorder=-len(rows),
        )
    figure.add_annotation(
        x=1,
        y=0.03,
        text="Below the line, the neuron wins",
        xanchor="right",
        showarrow=False,
        font_color=BLUE,
    )
    figure.update_layout(xaxis_range=[-0.03, 1.03], yaxis_range=[-0.03, 1.05])
    alt = "One point a concept: the best latent's F1 against the best neuron's."
    return Chart("Latents against raw neurons", alt, figure, concepts)
