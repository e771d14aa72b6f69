"""The Latent tab: one atlas entry, and ways to find another."""

import streamlit as st

from livepapers.proteins.atlas.store import MATCH, UNEXPLAINED, Atlas, Example
from livepapers.proteins.figures import latent as figures
from livepapers.proteins.figures.style import latent_name
from livepapers.proteins.protein import from_atlas
from livepapers.text import markdown_text
from pages import _controls as controls
from pages._display import download_table, show_chart, show_notice
from pages.proteins_views.navigation import (
    clickable_chart,
    explain_missing_atlas,
    go_to,
    latent_table,
)
from pages.proteins_views.study import Study
from pages.proteins_views.viewer import show_viewer

BANDS = {3: "Top quarter", 2: "50 to 75%", 1: "25 to 50%", 0: "Under 25%"}
Number, Text = st.column_config.NumberColumn, st.column_config.TextColumn
FOUND_COLUMNS = {
    "label": Text("Label", width="large"),
    "kind": Text("Kind"),
    "f1": Number("Held-out F1", format="%.2f"),
    "pattern": Text("Pattern"),
    "protein_share": Number("Proteins reached", format="percent"),
}
EVIDENCE_COLUMNS = {
    "kind": Text("Kind"),
    "concept": Text("Best concept", width="large"),
    "grade": Text("Verdict"),
    "f1": Number("F1", format="%.2f"),
    "precision": Number(
        "Precision", format="%.2f", help="Where it fires, how often the concept is there."
    ),
    "recall": Number("Recall", format="%.2f", help="Where the concept is, how often it fires."),
    "threshold": Number("Threshold", format="percent", help="As a share of the latent's maximum."),
    "proteins": Number("Proteins with it", format="localized"),
}


def show(study: Study) -> None:
    if (atlas := study.atlas) is None:
        explain_missing_atlas()
        return
    latent = study.latent
    _finder(atlas, latent)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(markdown_text(latent_name(latent, atlas)), anchor=False, width="stretch")
        st.button(
            "See it on the protein",
            key="prot_to_protein",
            icon=":material/arrow_back:",
            type="tertiary",
            on_click=go_to,
            args=("Protein", latent),
        )
    st.markdown(markdown_text(describe(atlas, latent)))
    if examples := atlas.examples(latent):
        _examples(atlas, latent, examples)
        left, right = st.columns(2, gap="medium")
        with left:
            show_chart(figures.histogram(atlas, latent), "prot_histogram")
        with right:
            show_chart(figures.amino_acid_preference(atlas, latent), "prot_letters")
        st.markdown(
            "**Evidence.** Concept and threshold are chosen on half of the sequence clusters, "
            "and scored on the other half."
        )
        evidence = atlas.evidence(latent).replace({"grade": {"": "no match"}})
        st.dataframe(
            evidence,
            hide_index=True,
            column_order=list(EVIDENCE_COLUMNS),
            column_config=EVIDENCE_COLUMNS,
            alt="The latent's best concept of each kind",
        )
    known = atlas.latents.loc[latent]
    st.markdown("**Nearest latents**, by the direction that they write. Click one to open it.")
    nearest = atlas.latents.loc[known["nearest"], list(FOUND_COLUMNS)].assign(
        cosine=known["cosines"]
    )
    latent_table(
        nearest,
        "prot_nearest",
        {"cosine": Number("Cosine", format="%.2f"), **FOUND_COLUMNS},
        "The nearest latents",
    )
    download_table("Every latent with its label (CSV)", atlas.table, "latents", "prot_latents")


def describe(atlas: Atlas, latent: int) -> str:
    known = atlas.latents.loc[latent]
    if known["pattern"] == "dead":
        return "This latent never fires on the atlas's proteins."
    reach = (
        f"It fires on {known['frequency']:.2%} of residues and in {known['protein_share']:.0%} of "
        f"proteins; pattern class: {known['pattern']}."
    )
    if known["kind"] == UNEXPLAINED:
        return (
            "None of our tests explains this latent, which may still mean something that they do "
            f"not cover. {reach}"
        )
    best = atlas.evidence(latent).set_index("kind").loc[known["kind"]]
    if known["kind"] == "feature" and atlas.about["evidence_only_proteins"]:
        reach += " Features were tested on yeast, so in other proteins it may mean something else."
    fit = "matches" if known["grade"] == MATCH else "partly matches"
    return (
        f"It {fit} this {known['kind']} with a held-out F1 of {best['f1']:.2f} (precision "
        f"{best['precision']:.0%}, recall {best['recall']:.0%}). {reach}"
    )


def _finder(atlas: Atlas, latent: int) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        query = controls.text(
            "Search latents",
            "prot_search",
            placeholder="Search by label, family or number: zinc, kinase, 42",
            icon=":material/search:",
            label_visibility="collapsed",
            help="Every word must appear in the label, kind, pattern or best family.",
        )
        show_map = controls.toggle(
            "Map of all latents", "prot_map", help="Click a point to open that latent."
        )
    if query.strip():
        if (found := atlas.search(query)).empty:
            show_notice(f"No latent matches “{query[:60]}”.")
        else:
            st.caption(f"{len(found):,} found. Click one to open it.")
            latent_table(
                found[list(FOUND_COLUMNS)],
                "prot_found",
                FOUND_COLUMNS,
                "Latents that match the search",
            )
    if show_map:
        clickable_chart(figures.latent_map(atlas, latent), "prot_latent_map")


def in_band(examples: list[Example], band: int) -> list[Example]:
    return [example for example in examples if band / 4 < example.peak <= (band + 1) / 4][:12]


def _examples(atlas: Atlas, latent: int, examples: list[Example]) -> None:
    left, right = st.columns([7, 5], gap="medium")
    with left:
        chart_slot = st.container()
        band = controls.choice(
            "Peak activation",
            "prot_band",
            BANDS,
            style="segments",
            help="Proteins by their peak, as a share of the latent's maximum. Weak ones often "
            "mean something else.",
        )
        with chart_slot:
            if shown := in_band(examples, band):
                show_chart(figures.aligned_examples(shown), "prot_aligned")
            else:
                show_notice("No protein of the atlas peaks in this band.")
    with right:
        if solid := next((example for example in examples if example.has_structure), None):
            top = float(atlas.latents.at[latent, "maximum"])
            st.markdown(f"**{markdown_text(solid.id)}**, its strongest protein with a structure")
            show_viewer(
                from_atlas(atlas, solid.id),
                solid.track * top,
                top,
                "prot_example_viewer",
                height=300,
                letters=False,
            )
            st.caption(markdown_text(f"Peak: {solid.peak:.0%} of the maximum. {solid.families}"))
        else:
            st.caption("None of the proteins on which it fires has a structure in the atlas.")
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        st.caption("Open a protein", width="content")
        for number, example in enumerate(
            {e.id: e for e in [*shown, *filter(None, [solid])]}.values()
        ):
            st.button(
                markdown_text(example.id[:24]),
                key=f"prot_open_{number}",
                size="small",
                help=markdown_text(example.families) or None,
                on_click=go_to,
                args=("Protein", latent),
                kwargs={"prot_source": "atlas", "prot_id": example.id},
            )
