"""The sidebar, and the scenario that it describes: one protein seen through one SAE."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st
from numpy.typing import NDArray
from scipy import sparse

from livepapers import InputError
from livepapers.progress import Progress
from livepapers.proteins import shipped
from livepapers.proteins.atlas.patterns import PATTERNS
from livepapers.proteins.atlas.store import UNEXPLAINED, Atlas
from livepapers.proteins.figures.protein import full_scale
from livepapers.proteins.protein import Protein
from livepapers.proteins.ranking import parse_region, rank_latents, track_of
from livepapers.text import markdown_text
from pages import _controls as controls
from pages._display import NothingYet, show_error
from pages._work import background, finished
from pages.proteins_views.source import choose_protein
from pages.proteins_views.toolkit import Toolkit, choose_toolkit, forget_latent

ORDERS = {
    "evidence": "Most telling first",
    "maximum": "Highest activation",
    "mean": "Highest mean",
    "mean_active": "Highest mean where active",
}


@dataclass(frozen=True, eq=False)
class Reading:
    """A protein with its activations, and the latents that pass the filters."""

    protein: Protein
    activations: sparse.csr_array
    ranked: pd.DataFrame
    filters: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Study:
    """With no `reading`, `problem` says why. The atlas can be browsed all the same."""

    toolkit: Toolkit
    source: str
    latent: int
    reading: Reading | None = None
    problem: InputError | None = None

    @property
    def atlas(self) -> Atlas | None:
        return self.toolkit.atlas

    def track(self, reading: Reading) -> tuple[NDArray[np.float32], float]:
        """The selected latent along the protein, and the activation that gets full colour."""
        top = full_scale(reading.activations, [self.latent], self.atlas)[0]
        return track_of(reading.activations, self.latent), float(top)

    def require_reading(self) -> Reading | None:
        """The reading, or None after showing why there is none."""
        if self.problem is not None:
            show_error(self.problem)
        return self.reading


def sidebar() -> Study:
    top = st.container()
    filter_box = st.container()
    toolkit = choose_toolkit()
    with filter_box:
        asked = controls.optional_number(
            "Latent",
            "prot_latent",
            0,
            65_535,
            placeholder="First in the ranking",
            help="A latent is one unit of the sparse autoencoder: a feature that ESM-2 has learnt.",
        )
        filters = _filters(toolkit.atlas is not None)
    if asked is not None and asked >= toolkit.latents:
        problem = InputError(
            f"There is no latent {asked:,}; this autoencoder's run from 0 to "
            f"{toolkit.latents - 1:,}."
        )
        with top:
            _try_reading(toolkit, filters)
        return Study(toolkit, "", 0, problem=problem)
    with top:
        study = _try_reading(toolkit, filters)
    if asked is None and study.reading is not None and len(study.reading.ranked):
        asked = int(study.reading.ranked.index[0])
    return replace(study, latent=asked or 0)


def _filters(has_atlas: bool) -> dict[str, Any]:
    order = controls.choice(
        "Rank latents by",
        "prot_order",
        ORDERS,
        on_change=forget_latent,
        help="Most telling puts family and feature latents first, and single amino acids last.",
    )
    most = controls.slider(
        "Most residues active (%)",
        "prot_max_share",
        1,
        100,
        100,
        1,
        help="Lower it to keep only latents that mark a small part of the protein.",
    )
    with st.expander("More filters"):
        least = controls.slider(
            "Fewest residues active (%)",
            "prot_min_share",
            0,
            100,
            0,
            1,
            help="Raise it to keep only latents that cover whole domains.",
        )
        region = controls.text(
            "Region", "prot_region", placeholder="10-40", help="Rank by these positions only."
        )
        pattern = controls.choice(
            "Pattern class",
            "prot_pattern",
            {"": "Any", **{name: name.capitalize() for name in PATTERNS[:-1]}},
            disabled=not has_atlas,
            help="The paper's classes, by how a latent fires on its top proteins.",
        )
        generic = controls.toggle(
            "Single-amino-acid latents",
            "prot_generic",
            True,
            help="Latents that only mark one amino acid, or an end of the chain.",
        )
    patterns = (pattern,) if pattern else ()
    return {
        "order": order,
        "region": region,
        "share": (least / 100, most / 100),
        "patterns": patterns,
        "generic": generic,
    }


def _try_reading(toolkit: Toolkit, filters: dict[str, Any]) -> Study:
    source = ""
    try:
        source, protein = choose_protein(toolkit.atlas)
        protein = (
            finished("prot_fold", protein.sequence) or protein if protein.chain is None else protein
        )
        activations = _activations(toolkit, source, protein)
        filters = filters | {"region": parse_region(filters["region"])}
        ranked = rank_latents(activations, toolkit.atlas, **filters)
    except InputError as error:
        return Study(toolkit, source, 0, problem=error)
    return Study(toolkit, source, 0, Reading(protein, activations, ranked, filters))


def _activations(toolkit: Toolkit, source: str, protein: Protein) -> sparse.csr_array:
    if source == "example" and not toolkit.token:
        return shipped.example_activations(st.session_state["prot_example"])
    work = partial(_run_model, toolkit, protein.sequence)
    result = background(
        "prot_run", (toolkit.token, protein.sequence), work, label="Reading the protein"
    )
    if result is None:
        raise NothingYet("ESM-2 has not read this protein yet; the sidebar shows how that stands.")
    st.caption(markdown_text(f"ESM-2 ran on {result[1]}."))
    return result[0]


def _run_model(toolkit: Toolkit, sequence: str, progress: Progress) -> tuple[sparse.csr_array, str]:
    lens = toolkit.lens(progress)
    return lens.sparse_activations(sequence, progress), lens.esm.runner.description


def answer(study: Study) -> str:
    if (reading := study.reading) is None:
        return (
            "Give ESM-2 a protein, and a sparse autoencoder splits its view into "
            f"{study.toolkit.latents:,} features, or latents."
        )
    track, _ = study.track(reading)
    meaning = ""
    if study.atlas is not None:
        known = study.atlas.latents.loc[study.latent]
        kind = "with the family " * (known["kind"] == "family")
        meaning = f", labelled {kind}“{known['label']}” (held-out F1 {known['f1']:.2f}),"
        if known["kind"] == UNEXPLAINED:
            meaning = ", which is unexplained,"
    if not track.any():
        where = "is silent"
    else:
        peak = int(track.argmax())
        where = (
            f"fires on {np.count_nonzero(track):,} of {len(track):,} residues and peaks at "
            f"{reading.protein.sequence[peak]}{peak + 1}"
        )
        if study.atlas is not None and track[peak] < known["threshold"] * known["maximum"]:
            where += ", too weakly for its label to apply"
    return f"In {reading.protein.name[:80]}, latent {study.latent}{meaning} {where}."
