"""Choosing the protein: an example, pasted text, a file, a database entry or an atlas protein."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from livepapers.proteins import protein as proteins
from livepapers.proteins import services
from livepapers.proteins.atlas.store import Atlas
from livepapers.proteins.protein import Protein
from livepapers.proteins.shipped import EXAMPLES
from pages import _controls as controls
from pages._display import NothingYet
from pages._uploads import upload
from pages._work import background
from pages.proteins_views.toolkit import forget_latent, shipped_atlas

SOURCES = {
    "example": "An example",
    "paste": "A pasted sequence",
    "file": "A file",
    "database": "UniProt or the PDB",
    "atlas": "An atlas protein",
}
MAX_LINKED_LETTERS = 5_000  # longer addresses break in mail and chat programs


def choose_protein(atlas: Atlas | None) -> tuple[str, Protein]:
    """Draw the source's controls. Raises `InputError` if what was entered cannot be read."""
    source = controls.choice(
        "Protein from",
        "prot_source",
        SOURCES,
        on_change=forget_latent,
        help="Pasted and uploaded proteins stay on the computer that runs this app.",
    )
    if source != "paste":
        st.query_params.pop("prot_sequence", None)
    if source == "example":
        chain_id = controls.choice(
            "Example",
            "prot_example",
            EXAMPLES,
            on_change=forget_latent,
            help="Well-known proteins whose structures come with the app.",
        )
        return source, proteins.from_atlas(shipped_atlas(), chain_id, EXAMPLES[chain_id])
    if source == "atlas":
        chosen = controls.text(
            "Protein id",
            "prot_id",
            "1THX_A",
            on_change=forget_latent,
            help="A UniProt accession or PDB chain that the atlas holds. The Latent tab leads "
            "here.",
        )
        return source, proteins.from_atlas(atlas or shipped_atlas(), chosen.strip())
    found = {"paste": _pasted, "file": _uploaded, "database": _fetched}[source]()
    return source, proteins.with_matching_structure(_pick(found), shipped_atlas())


def _pasted() -> list[Protein]:
    # Not a linked control, since only short text may go into the address.
    st.session_state.setdefault("prot_pasted", st.query_params.get("prot_sequence", ""))
    text = st.text_area(
        "Sequence or FASTA",
        key="prot_pasted",
        height=140,
        placeholder="MKTAYIAKQRQISFVKSHFSRQ…",
        persist_state="session",
        on_change=forget_latent,
        help="One-letter codes, up to 40,000 residues. Numbering, spaces and gaps are removed.",
    )
    if 0 < len(text) <= MAX_LINKED_LETTERS:
        st.query_params["prot_sequence"] = text
    else:
        st.query_params.pop("prot_sequence", None)
    if not text.strip():
        raise NothingYet("Paste a sequence in the sidebar, then press Ctrl+Enter.")
    return proteins.from_text(text, "The pasted text")


def _uploaded() -> list[Protein]:
    found = upload(
        "FASTA, PDB or mmCIF",
        "prot_upload",
        lambda file: proteins.from_file(file.content, file.name),
        on_change=_start_afresh,
        help="Gzipped files work too. You can then pick a record or a chain.",
    )
    if found is None:
        raise NothingYet("Upload a FASTA, PDB or mmCIF file in the sidebar.")
    return found


def _fetched() -> list[Protein]:
    identifier = controls.text(
        "Accession or PDB id",
        "prot_accession",
        placeholder="P01112 or 1UBQ",
        on_change=_start_afresh,
        help="A UniProt accession brings annotations and the AlphaFold model; a PDB id brings "
        "its chains.",
    )
    if not identifier.strip():
        raise NothingYet("Type a UniProt accession or a PDB id in the sidebar.")
    service = (
        "the RCSB PDB"
        if services.identifier_kind(identifier) == "pdb"
        else "UniProt and AlphaFold DB"
    )
    fetch = partial(proteins.from_accession, identifier)
    found = background(
        "prot_fetch", identifier, fetch, label="Fetching", button=f"Fetch from {service}"
    )
    if found is None:
        raise NothingYet(f"Fetch this entry from {service} in the sidebar.")
    return found


def _start_afresh(*_: object) -> None:
    controls.assign({"prot_latent": None, "prot_record": 0})


def _pick(found: Sequence[Protein]) -> Protein:
    if len(found) == 1:
        return found[0]
    names = {n: f"{n + 1}. {one.name[:60]} ({len(one.sequence):,})" for n, one in enumerate(found)}
    return found[
        controls.choice(
            "Record or chain",
            "prot_record",
            names,
            on_change=forget_latent,
            help="With its number of residues. Type to search.",
        )
    ]
