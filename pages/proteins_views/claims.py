"""The Claims tab."""

import streamlit as st

from livepapers.claims import Claim
from livepapers.proteins import claims
from livepapers.proteins.figures import latent as figures
from pages._display import show_chart, show_claims
from pages.proteins_views.navigation import explain_missing_atlas
from pages.proteins_views.study import Study


def measured(study: Study) -> list[Claim]:
    found = [] if study.atlas is None else claims.atlas_claims(study.atlas)
    if not study.toolkit.token:
        found += [*claims.neuron_claims(), *map(claims.probe_claim, study.toolkit.probes.values())]
    return found


def show(study: Study) -> None:
    if study.atlas is None:
        explain_missing_atlas()
        return
    st.caption(
        f"Measured on {study.atlas.about['proteins']:,} proteins. The paper studies ESM-2 650M, "
        "so these test its claims and do not reproduce its numbers."
    )
    left, right = st.columns(2, gap="medium")
    with left:
        show_chart(figures.pattern_shares(study.atlas), "prot_patterns")
    with right:
        if study.toolkit.token:
            st.caption("The comparison with raw neurons was measured for our autoencoder only.")
        else:
            show_chart(figures.latents_against_neurons(claims.neuron_comparison()), "prot_neurons")
    show_claims(measured(study))
