"""Figures of one supervisor and the strong model."""

from collections.abc import Sequence

import numpy as np

from livepapers.charts import BLUE, GREEN, GREY, PURPLE, SEQUENTIAL, Chart, new_figure, translucent
from livepapers.w2sg.figures.pool import short
from livepapers.w2sg.labels import Labels
from livepapers.w2sg.metric import Settings
from livepapers.w2sg.study import Supervisor
from livepapers.w2sg.training import Measured
from livepapers.w2sg.wording import score_name, score_text

MOST_DIRECTIONS = 40  # drawn in the overlap map, and as bars


def spectra_chart(supervisor: Supervisor, settings: Settings) -> Chart:
    figure = new_figure("Principal direction, largest first", "Share of the variance")
    sides = (
        ("Weak", supervisor.overlap.weak, settings.alpha_weak, BLUE, "circle"),
        ("Strong", supervisor.overlap.strong, settings.alpha_strong, GREEN, "square"),
    )
    for side, spectrum, alpha, colour, shape in sides:
        values, kept = spectrum.eigenvalues, spectrum.kept(alpha)
        number = np.arange(1, len(values) + 1)
        hover = f"{side} direction %{{x}}: %{{y:.3%}}<extra></extra>"
        figure.add_scatter(
            x=number[:kept],
            y=values[:kept],
            name=f"{side}: {kept} of {len(values)} kept",
            mode="lines+markers",
            line={"color": colour, "width": 2.5},
            marker={"symbol": shape, "size": np.where(number[:kept] <= 10, 7, 0), "opacity": 1},
            hovertemplate=hover,
        )
        figure.add_scatter(
            x=number[kept - 1 :],
            y=values[kept - 1 :],
            name=f"{side}, below the threshold",
            mode="lines",
            line={"color": translucent(colour, 0.5), "width": 1.5, "dash": "dot"},
            showlegend=False,
            hovertemplate=hover,
        )
    figure.update_xaxes(type="log", dtick=1)
    figure.update_yaxes(type="log", dtick=1, range=[-6, 0.1], tickformat=".1~r")
    alt = "Eigenvalues of the weak and strong representations, dotted below their thresholds."
    return Chart("Both spectra, and what the thresholds keep", alt, figure)


def overlap_chart(supervisor: Supervisor, settings: Settings) -> Chart:
    corner = supervisor.overlap.parts(settings)[2][:MOST_DIRECTIONS, :MOST_DIRECTIONS]
    figure = new_figure("Weak direction", "Strong direction")
    figure.add_heatmap(
        z=np.abs(corner).astype(np.float32),
        x=np.arange(1, corner.shape[1] + 1),
        y=np.arange(1, corner.shape[0] + 1),
        name="Overlap",
        zmin=0,
        zmax=1,
        colorscale=SEQUENTIAL,
        colorbar={"title": {"text": "Overlap, |cosine|", "side": "right"}, "thickness": 12},
        hovertemplate="Strong %{y}, weak %{x}: %{z:.2f}<extra></extra>",
    )
    figure.update_xaxes(tick0=1, dtick=max(1, corner.shape[1] // 8))
    figure.update_yaxes(
        autorange="reversed", showgrid=False, tick0=1, dtick=max(1, len(corner) // 6)
    )
    alt = "Heat map of the overlap between the leading principal directions of the two models."
    return Chart("How their leading directions overlap", alt, figure)


def coverage_chart(supervisors: Sequence[Supervisor], settings: Settings) -> Chart:
    """For one supervisor, or for two that are compared."""
    figure = new_figure("The strong model's patterns, largest first", "Share passed on", 300)
    for one, colour in zip(supervisors, (BLUE, translucent(GREY, 0.7)), strict=False):
        covered = one.overlap.coverage(settings)[:MOST_DIRECTIONS]
        figure.add_bar(
            x=np.arange(1, len(covered) + 1),
            y=covered,
            name=short(one.name),
            marker_color=colour,
            hovertemplate="Pattern %{x}: %{y:.0%}<extra></extra>",
        )
    figure.update_xaxes(tick0=1, dtick=max(1, len(covered) // 10))
    figure.update_yaxes(range=[0, 1], tickformat=".0%")
    alt = "Bars of how much of each principal direction of the strong model a supervisor passes on."
    return Chart("How much of each strong pattern the supervisor can teach", alt, figure)


def scores_chart(measured: Measured, labels: Labels) -> Chart:
    name = score_name(labels)
    figure = new_figure("Model", f"Test {name}")
    scores = [measured.weak_score, measured.student_score, measured.ceiling_score]
    base = 0.5 if labels.classes and min(scores) > 0.5 else 0.0
    figure.add_bar(
        x=["Weak<br>supervisor", "Strong<br>student", "Ceiling:<br>true labels"],
        y=scores,
        name=name,
        text=[score_text(labels, score) for score in scores],
        textposition="outside",
        textfont={"size": 20},
        marker_color=[BLUE, PURPLE, GREEN],
        width=0.5,
        hovertemplate="%{x}: %{text}<extra></extra>",
    )
    if labels.classes:
        title = "Test accuracy (50% is a coin toss)" if base else "Test accuracy"
        figure.update_yaxes(range=[base, 1.04], tickformat=".0%", title_text=title)
    alt = f"Bars of the test {name} of the weak supervisor, its student and the ceiling."
    return Chart("The supervisor, its student and the ceiling", alt, figure)
