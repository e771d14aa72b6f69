"""The Steering tab: clamp the selected latent and see what the model writes."""

from typing import TYPE_CHECKING

import pandas as pd
import streamlit as st

from livepapers.progress import Progress
from livepapers.proteins.figures.experiments import steering_curve
from livepapers.proteins.figures.style import latent_name
from livepapers.text import markdown_text
from pages import _controls as controls
from pages._display import download_table, show_chart, show_notice
from pages._work import background
from pages.proteins_views.study import Study

if TYPE_CHECKING:
    from livepapers.proteins.steering import Steering

STRENGTHS = range(6)
LINE, MAX_LINES = 60, 40


def show(study: Study) -> None:
    if (reading := study.require_reading()) is None:
        return
    sequence, toolkit, latent = reading.protein.sequence, study.toolkit, study.latent
    track, top = study.track(reading)
    with st.container(horizontal=True, gap="medium"):
        places = {False: "Where it fires", True: "At every residue"}
        everywhere = controls.choice(
            "Clamp the latent",
            "prot_clamp",
            places,
            style="segments",
            help="The paper clamps where the latent fires; its website clamps everywhere.",
        )
        strength = controls.slider(
            "Strength (× its maximum)",
            "prot_strength",
            0,
            STRENGTHS[-1],
            3,
            1,
            help="0 switches the latent off. This picks the sequence shown below.",
        )
        seed = controls.number(
            "Control seed",
            "prot_seed",
            0,
            9999,
            0,
            1,
            width=140,
            help="Picks the random latent that is pushed for comparison.",
        )
    if not (everywhere or track.any()):
        show_notice(
            f"Latent {latent} is silent in this protein. Clamp it at every residue, or select "
            "another."
        )
        return

    def work(progress: Progress) -> tuple["Steering", str]:
        lens = toolkit.lens(progress)
        from livepapers.proteins.steering import steer

        targets = [multiple * top for multiple in STRENGTHS]
        return steer(
            lens, sequence, latent, targets, everywhere=everywhere, seed=seed, progress=progress
        ), lens.esm.runner.description

    token = (toolkit.token, sequence, latent, top, everywhere, seed)
    if (done := background("prot_steer", token, work, label="Steering")) is None:
        return
    result, device = done
    changed = result.changed()
    steered, control = (round(share * len(sequence)) for share in changed.loc[strength])
    st.markdown(
        markdown_text(
            f"Clamping {latent_name(latent, study.atlas)} at {strength} times its maximum on "
            f"{result.clamped.sum():,} residues changes {steered:,} of the model's "
            f"{len(sequence):,} letters. The same push on a random latent changes {control:,}."
        )
    )
    show_chart(steering_curve(STRENGTHS, changed, latent, result.control_latent), "prot_steering")
    st.code(_differences(result, strength), language=None)
    st.caption(
        markdown_text(
            "A dot is a letter that matches the unsteered output, which is the model's own "
            "reading of the sequence and can differ from it. Steering tests what a latent does "
            f"inside the model; it is not a way to design proteins. ESM-2 ran on {device}."
        )
    )
    table = pd.DataFrame(
        {
            "strength": STRENGTHS,
            "unsteered": result.unsteered,
            "steered": result.steered,
            "control": result.control,
        }
    )
    download_table("Sequences (CSV)", lambda: table, "steering", "prot_steered")


def _differences(result: "Steering", strength: int) -> str:
    def against_unsteered(text: str) -> str:
        return "".join(
            "·" if new == old else new for new, old in zip(text, result.unsteered, strict=True)
        )

    rows = {
        "Unsteered": result.unsteered,
        "Clamped": "".join("^" if clamped else " " for clamped in result.clamped),
        "Steered": against_unsteered(result.steered[strength]),
        "Control": against_unsteered(result.control[strength]),
    }
    starts = range(0, len(result.unsteered), LINE)
    blocks = [
        "\n".join(
            f"{name:<10}{start + 1 if name == 'Unsteered' else '':>6} {text[start : start + LINE]}"
            for name, text in rows.items()
        )
        for start in starts[:MAX_LINES]
    ]
    return "\n\n".join(blocks) + (
        "\n\n… the download has the rest." if len(starts) > MAX_LINES else ""
    )
