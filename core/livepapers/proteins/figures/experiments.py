"""Figures of probes, mutations and steering."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from livepapers.charts import (
    BLUE,
    DIVERGING,
    GREY,
    ORANGE,
    PURPLE,
    Chart,
    new_figure,
    translucent,
)
from livepapers.proteins.atlas.store import Atlas
from livepapers.proteins.figures.style import binned, label_rows, latent_name
from livepapers.proteins.mutations import Comparison
from livepapers.proteins.probes import Probe
from livepapers.text import chart_text

# Colour rises steeply from zero, or the edited residue's own latents would drown all the rest.
SIGNED_SCALE = [
    DIVERGING[0],
    (0.42, translucent(BLUE, 0.7)),
    (0.5, translucent(GREY, 0.1)),
    (0.58, translucent(ORANGE, 0.7)),
    DIVERGING[2],
]
MUTATION_ROWS, MUTATION_FLANK = 14, 20


def probe_scores(probe: Probe) -> Chart:
    scores = probe.scores
    figure = new_figure(f"{probe.metric}<br>on held-out proteins", "", height=260)
    figure.add_bar(
        x=scores["score"],
        y=list(range(len(scores))),
        orientation="h",
        marker_color=[ORANGE, BLUE, GREY, GREY],
        error_x={
            "array": scores["high"] - scores["score"],
            "arrayminus": scores["score"] - scores["low"],
            "color": GREY,
            "thickness": 1.5,
        },
        customdata=scores[["low", "high"]],
        hovertemplate="%{x:.3f} (%{customdata[0]:.3f} to %{customdata[1]:.3f})<extra></extra>",
    )
    label_rows(figure, [f"{row.features}: {row.score:.3f}" for row in scores.itertuples()])
    alt = "Held-out scores, with 95% intervals, of the probe on latents and of three baselines."
    return Chart("How good the probe is", alt, figure, scores)


def class_prediction(probe: Probe, activations: sparse.csr_array) -> Chart:
    if probe.per_residue:
        positions, shown = binned(probe.predict(activations).T.astype(np.float32))
        figure = new_figure("Position in the sequence", "Probability", height=260)
        for name, values, colour in zip(probe.classes, shown, (GREY, ORANGE, PURPLE), strict=False):
            figure.add_scatter(
                x=positions,
                y=values,
                name=chart_text(name),
                stackgroup="all",
                groupnorm="fraction",
                line={"width": 0, "shape": "hvh"},
                fillcolor=translucent(colour, 0.75),
            )
        figure.update_yaxes(tickformat=".0%", range=[0, 1])
    else:
        likeliest = pd.Series(probe.predict(activations), probe.classes).nlargest(5)
        figure = new_figure("Probability", "", height=260)
        figure.add_bar(
            x=likeliest.to_numpy(),
            y=list(range(len(likeliest))),
            orientation="h",
            marker_color=ORANGE,
            hovertemplate="%{y}: %{x:.1%}<extra></extra>",
        )
        label_rows(figure, [name[:30] for name in likeliest.index])
        figure.update_xaxes(tickformat=".0%", range=[0, 1])
        return Chart(
            "Prediction for this protein",
            "The five likeliest classes.",
            figure,
            likeliest.rename_axis("class").reset_index(name="probability"),
        )
    return Chart("Prediction for this protein", "Each class's probability at each residue.", figure)


def _effect_unit(probe: Probe) -> str:
    return "logit" if probe.classes else probe.unit or "label units"


def residue_contributions(probe: Probe, activations: sparse.csr_array, output: int) -> Chart:
    """Each residue's term, less that of an average residue of the training set."""
    terms = probe.contributions(activations, output).sum(1)
    terms = terms - probe.mean @ probe.weights[:, output] / len(terms)
    positions, (shown,) = binned(terms[None].astype(np.float32))
    figure = new_figure("Position in the sequence", f"Push ({_effect_unit(probe)})", height=330)
    for name, colour, side in (("For", ORANGE, shown > 0), ("Against", BLUE, shown <= 0)):
        name = name if probe.classes else {"For": "Raises", "Against": "Lowers"}[name]
        figure.add_scatter(
            x=positions,
            y=shown * side,
            name=name,
            fill="tozeroy",
            mode="lines",
            line={"color": colour, "width": 0, "shape": "hvh"},
            fillcolor=colour,
        )
    table = pd.DataFrame({"position": np.arange(1, len(terms) + 1), "push": terms})
    return Chart(
        "The residues behind it",
        "How much each residue raises or lowers the output.",
        figure,
        table,
    )


def latent_contributions(
    probe: Probe, activations: sparse.csr_array, output: int, atlas: Atlas | None
) -> Chart:
    push = probe.drivers(activations, output, 10)
    names = [latent_name(latent, atlas, 28) for latent in push.index]
    figure = new_figure(f"Push ({_effect_unit(probe)})", "", height=330)
    figure.add_bar(
        x=push.to_numpy(),
        y=list(range(len(push))),
        orientation="h",
        marker_color=np.where(push > 0, ORANGE, BLUE),
        hovertemplate="%{y}: %{x:+.3f}<extra></extra>",
    )
    label_rows(figure, names)
    table = pd.DataFrame({"latent": names, "push": push.to_numpy()})
    return Chart(
        "The latents behind it", "The ten latents that move the output most.", figure, table
    )


def mutation_map(comparison: Comparison, atlas: Atlas | None) -> Chart:
    changed = comparison.latents().head(MUTATION_ROWS)
    marked = [*comparison.sites, *changed["position"]]
    first = max(0, min(marked) - MUTATION_FLANK)
    change = (
        comparison.change[:, changed.index.to_numpy()]
        .toarray()
        .T[:, first : max(marked) + MUTATION_FLANK]
    )
    positions, shown = binned(change)
    figure = new_figure("Position in the wild type", "", height=130 + 24 * len(changed))
    figure.add_heatmap(
        x=positions + first,
        z=shown,
        zmid=0,
        ygap=3,
        colorscale=SIGNED_SCALE,
        colorbar={
            "title": {"text": "Gained (+)<br>or lost (−)", "font": {"size": 11}},
            "thickness": 10,
        },
        hovertemplate="Position %{x}<br>%{y}<br>%{z:+.2f}<extra></extra>",
    )
    figure.add_scatter(
        x=comparison.sites,
        y=[-0.9] * len(comparison.sites),
        mode="markers",
        marker={"symbol": "triangle-down", "size": 9, "color": GREY},
        name="Edited position",
        showlegend=True,
    )
    label_rows(figure, [latent_name(latent, atlas, 36) for latent in changed.index])
    figure.update_layout(yaxis_range=[len(changed) - 0.5, -1.4], xaxis_showgrid=False)
    alt = "A heat map of the latents that change most, orange where gained and blue where lost."
    return Chart("Latents gained and lost", alt, figure, comparison.latents().reset_index())


def steering_curve(
    strengths: Sequence[float], changed: pd.DataFrame, latent: int, control: int
) -> Chart:
    figure = new_figure("Clamped value (× the latent's maximum)", "Residues changed", height=320)
    lines = (
        ("steered", f"Latent {latent}", {"color": ORANGE}),
        ("control", f"Same push on random latent {control}", {"color": GREY, "dash": "dash"}),
    )
    for column, name, line in lines:
        figure.add_scatter(
            x=list(strengths), y=changed[column], name=name, line=line, mode="lines+markers"
        )
    figure.update_yaxes(tickformat=".1~%", range=[0, max(0.02, changed.max().max() * 1.1)])
    alt = (
        "The share of residues that change as the latent is clamped harder, beside a random latent."
    )
    return Chart("How much steering changes the output", alt, figure)
