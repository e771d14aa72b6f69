"""The Probes tab: what the latents predict, and which of them do the predicting."""

import streamlit as st

from livepapers.proteins.figures import experiments as figures
from livepapers.proteins.probes import Probe
from livepapers.text import markdown_text
from pages import _controls as controls
from pages._display import download_table, show_chart, show_notice
from pages.proteins_views.navigation import explain_missing_atlas, latent_table
from pages.proteins_views.study import Study

COLUMNS = {
    "label": st.column_config.TextColumn("Label", width="large"),
    "effect": st.column_config.NumberColumn(
        "Effect", format="%+.3f", help="The probe's weight times the latent's standard deviation."
    ),
    "pattern": st.column_config.TextColumn("Pattern"),
    "lead": st.column_config.CheckboxColumn(
        "Lead", help="Predictive, yet unexplained: worth a closer look."
    ),
}


def show(study: Study) -> None:
    probes = study.toolkit.probes
    if not probes:
        show_notice(
            "The shipped probes read our autoencoder's latents. To fit one for this autoencoder, "
            "upload labelled sequences under Your data."
        )
        return
    names = {key: probe.title for key, probe in probes.items()}
    key = controls.choice(
        "Predict",
        "prot_probe",
        names,
        style="segments",
        label_visibility="collapsed",
        help="A probe is a linear model that reads the latents.",
    )
    show_probe(study, probes[key], f"prot_{key}")


def show_probe(study: Study, probe: Probe, key: str) -> None:
    reading = study.require_reading()
    summary = probe.summary(reading.activations) if reading else None
    left, right = st.columns(2, gap="medium")
    with left:
        if reading and probe.classes:
            show_chart(figures.class_prediction(probe, reading.activations), f"{key}_prediction")
        elif summary is not None:
            st.metric(
                "Prediction for this protein",
                markdown_text(probe.describe(summary[0])),
                border=True,
            )
            st.caption(
                "One linear model's estimate. The scores beside it show how far it can be trusted."
            )
    with right:
        show_chart(figures.probe_scores(probe), f"{key}_scores")
    st.caption(markdown_text(f"{probe.method} Whiskers are 95% bootstrap intervals."))

    output = 0
    if probe.classes:
        classes = {-1: "The predicted class", **dict(enumerate(probe.classes))}
        output = controls.choice(
            "Explain",
            f"{key}_class",
            classes,
            width=320,
            help="The class whose evidence is shown below.",
        )
        output = output if output >= 0 else 0 if summary is None else int(summary.argmax())
    if reading:
        left, right = st.columns(2, gap="medium")
        with left:
            show_chart(
                figures.residue_contributions(probe, reading.activations, output), f"{key}_residues"
            )
        with right:
            show_chart(
                figures.latent_contributions(probe, reading.activations, output, study.atlas),
                f"{key}_drivers",
            )

    target = probe.classes[output] if probe.classes else probe.title.lower()
    st.markdown(
        f"**The latents that predict {markdown_text(target)} across proteins.** Click one to open "
        "its atlas entry."
    )
    top = probe.top_latents(output, study.atlas)
    latent_table(
        top,
        f"{key}_top",
        {k: v for k, v in COLUMNS.items() if k in top},
        "The most predictive latents",
        "Latent",
    )
    download_table("These latents (CSV)", top.reset_index, "predictive-latents", f"{key}_top_csv")
    if study.atlas is None:
        explain_missing_atlas()
