"""The Protein tab: which latents fire where, in sequence and in 3D."""

from functools import partial

import streamlit as st

from livepapers.charts import Chart
from livepapers.proteins.figures.protein import annotated_track, heat_map
from livepapers.proteins.figures.style import latent_name
from livepapers.proteins.protein import Protein, folded
from livepapers.proteins.ranking import activation_table
from livepapers.proteins.services import MAX_FOLD_RESIDUES
from livepapers.proteins.windows import CONTEXT, plan_windows
from livepapers.text import markdown_text
from pages._display import download, download_table, show_chart, show_notice
from pages._work import background
from pages.proteins_views.navigation import clickable_chart, go_to, latent_table
from pages.proteins_views.study import Reading, Study
from pages.proteins_views.viewer import show_viewer

HEAT_MAP_ROWS = 15
Number = st.column_config.NumberColumn
COLUMNS = {
    "label": st.column_config.TextColumn("Label", width=250),
    "f1": Number(
        "Held-out F1",
        format="%.2f",
        help="How well the label fits on unseen proteins: 1 is perfect.",
    ),
    "pattern": st.column_config.TextColumn("Pattern"),
    "relative": st.column_config.ProgressColumn(
        "Peak, of its maximum", min_value=0, max_value=1, format="percent", color="orange"
    ),
    "peak_at": Number("Peak at", format="%d"),
    "maximum": Number("Maximum", format="%.2f"),
    "mean": Number("Mean", format="%.3f"),
    "share_active": Number("Residues active", format="percent"),
}


def leading_latents(study: Study, reading: Reading) -> Chart:
    latents = reading.ranked.index[:HEAT_MAP_ROWS].tolist()
    if study.latent not in latents:
        latents = [study.latent, *latents[: HEAT_MAP_ROWS - 1]]
    return heat_map(reading.activations, latents, study.latent, study.atlas)


def show(study: Study) -> None:
    if (reading := study.require_reading()) is None:
        return
    protein, (track, top) = reading.protein, study.track(reading)
    left, right = st.columns([5, 7], gap="medium")
    with left:
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            st.markdown(
                f"**{markdown_text(latent_name(study.latent, study.atlas, 40))}**", width="stretch"
            )
            st.button(
                "Evidence",
                key="prot_to_latent",
                icon=":material/arrow_forward:",
                icon_position="right",
                type="tertiary",
                on_click=go_to,
                args=("Latent", study.latent),
            )
        show_viewer(protein, track, top, "prot_viewer")
        if protein.chain:
            st.caption(markdown_text(protein.structure_source + "."))
        else:
            _offer_folding(protein)
    with right:
        clickable_chart(leading_latents(study, reading), "prot_heat")
        st.caption("Full colour is each latent's own maximum. Click a row to select that latent.")
    for notice in protein.notices:
        show_notice(notice)
    if len(protein.sequence) > CONTEXT:
        windows = len(plan_windows(len(protein.sequence)))
        show_notice(
            f"ESM-2 reads {CONTEXT:,} residues at a time, so this protein was read in {windows} "
            "overlapping windows."
        )
    if protein.features:
        show_chart(annotated_track(protein, track, study.latent), "prot_tracks")

    st.markdown(
        f"**{len(reading.ranked):,} latents fire here and pass the filters.** Click a row to "
        "select one."
    )
    latent_table(
        reading.ranked, "prot_ranked", COLUMNS, "The latents that fire in this protein, ranked"
    )
    with st.container(horizontal=True):
        download_table(
            "Activations (CSV)",
            partial(activation_table, protein.sequence, reading.activations),
            "activations",
            "prot_activations",
        )
        download_table("This ranking (CSV)", reading.ranked.reset_index, "ranking", "prot_ranking")
        if chain := protein.chain:
            coloured = partial(chain.to_pdb, protein.on_chain(track))
            download(
                "Structure (PDB)",
                coloured,
                f"latent-{study.latent}.pdb",
                "prot_pdb",
                help="The selected latent's activation is in the B-factor column.",
            )


def _offer_folding(protein: Protein) -> None:
    if len(protein.sequence) > MAX_FOLD_RESIDUES:
        st.caption(
            "No structure comes with this sequence. Upload a PDB or mmCIF file to see it in 3D."
        )
        return
    st.caption(
        "No structure comes with this sequence. ESMFold can predict one, but the sequence then "
        "leaves this computer for Meta's public service."
    )
    button = "Send this sequence to ESMFold"
    if background(
        "prot_fold", protein.sequence, partial(folded, protein), label="Folding", button=button
    ):
        st.rerun()  # the sidebar picks the structure up
