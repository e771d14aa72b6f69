"""The Method tab."""

import pandas as pd
import streamlit as st

from livepapers.proteins import shipped
from pages.proteins_views.study import Study

OURS_AND_THEIRS = [
    (
        "Autoencoder",
        "TopK, input scaling and the auxiliary loss (the last two from the authors' code)",
        "A model 80 times smaller; unit decoder rows; the loss on scaled input",
    ),
    ("Pattern classes", "The rules", "Tracks stored to 1/255 of the maximum"),
    (
        "Family specificity",
        "F1 above 0.7, with the threshold chosen on one half",
        "Halves by sequence cluster; any Pfam family of 10 or more members may be chosen",
    ),
    (
        "Other labels",
        "InterPLM's concept F1 above 0.5",
        "Partial labels at 80% precision and 1% recall; UniProt features measured on yeast",
    ),
    (
        "Probes",
        "Linear, on latents averaged over the protein",
        "Other data sets; enzyme temperature optimum in place of melting temperature",
    ),
    (
        "Steering",
        "Clamp at multiples of the maximum, and decode",
        "An edit that is exactly zero at the present value; a random-latent control",
    ),
]


def show(study: Study) -> None:
    st.markdown(
        "ESM-2 gives each residue a vector $x$ whose single numbers, the neurons, mix many "
        "meanings. A sparse autoencoder rewrites $x$ as a sum of a few directions out of "
        "thousands. Each direction's coefficient $z_j$ is a **latent**, and often has one "
        "meaning."
    )
    st.latex(
        r"u = \frac{x - \mu}{\sigma + 10^{-5}} \qquad z = \mathrm{ReLU}\big(\mathrm{TopK}\big((u "
        r"- b_\text{pre})\,W_\text{enc} + b_\text{enc}\big)\big)"
    )
    st.latex(r"\hat x = (z\,W_\text{dec} + b_\text{pre})\,\sigma + \mu")
    card = shipped.card()
    st.subheader("Our autoencoder", anchor=False)
    st.markdown(
        "It reads layer 4 of ESM-2 8M, keeps 32 of 4,096 latents at each residue, and was "
        f"trained on {sum(card['training']['residues'].values()) / 1e6:.1f} million residues from "
        f"UniProt and the PDB. These figures are from {card['held_out']['proteins']:,} proteins "
        "in sequence clusters that it never saw."
    )
    with st.grid(4, min_column_width=170):
        st.metric(
            "Explained variance",
            f"{card['explained_variance']:.3f}",
            border=True,
            help="Of the scaled input u.",
        )
        st.metric(
            "Dead latents",
            f"{card['dead_share']:.1%}",
            border=True,
            help=f"Silent on {card['held_out']['residues']:,} residues.",
        )
        st.metric(
            "Masked loss recovered",
            f"{card['masked']['recovered']:.3f}",
            border=True,
            help="1 if ESM-2 fills in masked residues as well from the reconstruction as from "
            "its own state; 0 if as badly as from zeros.",
        )
        st.metric(
            "Amino-acid F1",
            f"{card['amino_acid_f1']:.3f}",
            border=True,
            help="The median, over 20 amino acids, of the best single latent.",
        )
    st.subheader("What is the paper's and what is ours", anchor=False)
    parts = pd.DataFrame(OURS_AND_THEIRS, columns=["Part", "Published", "Our choice"])
    st.table(parts, border="horizontal", hide_index=True)
    st.markdown(
        "Labels are generated from measurements; nobody wrote or reviewed them. A label is an "
        "association, not a function. Our family list is a subset of Pfam, and features are "
        "tested on yeast only, so *unexplained* means that our tests found nothing."
    )
