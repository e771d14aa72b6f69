"""The Mutations tab: the latents that a variant gains and loses."""

import streamlit as st

from livepapers.progress import Progress
from livepapers.proteins.figures.experiments import mutation_map
from livepapers.proteins.mutations import Comparison, apply_mutations, compare_variant
from livepapers.text import markdown_text
from pages import _controls as controls
from pages._display import show_chart, show_notice
from pages._work import background
from pages.proteins_views.navigation import latent_table
from pages.proteins_views.study import Study
from pages.proteins_views.your_data import own_probe

Number = st.column_config.NumberColumn
COLUMNS = {
    "label": st.column_config.TextColumn("Label", width="large"),
    "change": Number("Largest change", format="%+.2f"),
    "position": Number("At position", format="%d"),
    "net_change": Number("Net change", format="%+.2f", help="Summed over the whole protein."),
}


def show(study: Study) -> None:
    if (reading := study.require_reading()) is None:
        return
    sequence, toolkit = reading.protein.sequence, study.toolkit
    peak = int(study.track(reading)[0].argmax())
    suggestion = f"{sequence[peak]}{peak + 1}{'G' if sequence[peak] == 'A' else 'A'}"
    typed = controls.text(
        "Mutations, or a whole variant sequence",
        "prot_mutations",
        placeholder=f"{suggestion}, which changes the selected latent's peak",
        help="Write A23V, or several with spaces between. For an insertion or deletion, paste "
        "the variant.",
    )
    text = typed.strip() or suggestion
    apply_mutations(sequence, text)  # a slip is reported at once, without loading the model

    def work(progress: Progress) -> tuple[Comparison, str]:
        lens = toolkit.lens(progress)
        return compare_variant(lens, sequence, text, progress), lens.esm.runner.description

    result = background("prot_mutate", (toolkit.token, sequence, text), work, label="Comparing")
    if result is None:
        return
    comparison, device = result
    changed = comparison.latents()
    if changed.empty:
        show_notice("The variant has the same latents as the wild type.")
        return
    edits = ", ".join(comparison.edits[:8]) + (
        f" and {len(comparison.edits) - 8:,} more" if len(comparison.edits) > 8 else ""
    )
    first = changed.iloc[0]
    st.markdown(
        markdown_text(
            f"{edits}: the largest change is that latent {changed.index[0]} "
            f"{'gains' if first['change'] > 0 else 'loses'} {abs(first['change']):.2f} at "
            f"position {first['position']:.0f}."
        )
    )
    show_chart(mutation_map(comparison, study.atlas), "prot_mutation_map")

    probes = {**toolkit.probes, **own_probe(study)}
    if probes:
        st.markdown(
            "**What the probes make of it.** They were fitted across proteins, and not tested on "
            "variants."
        )
        st.dataframe(
            comparison.probe_changes(probes),
            hide_index=True,
            alt="Each probe's output before and after",
        )
    else:
        st.caption(
            "To see a prediction change too, fit a probe for this autoencoder under Your data."
        )
    if study.atlas is not None:
        changed = changed.join(study.atlas.latents["label"])
    st.markdown("**Every latent that changes.** Click one to open its atlas entry.")
    latent_table(
        changed,
        "prot_changed",
        {k: v for k, v in COLUMNS.items() if k in changed},
        "Latents that the variant changes",
        "Latent",
    )
    st.caption(markdown_text(f"ESM-2 ran on {device}."))
