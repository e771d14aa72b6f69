"""The SAE in use, with its atlas and probes. torch is imported only when a model has to run."""

import gc
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import streamlit as st

from livepapers import hub
from livepapers.progress import Progress, portion
from livepapers.proteins import shipped
from livepapers.proteins.atlas.store import Atlas, load_atlas
from livepapers.proteins.probes import Probe, load_probes
from livepapers.proteins.published import MODELS_BY_WIDTH, PUBLISHED_SAES
from pages import _controls as controls
from pages._display import show_warning
from pages._uploads import upload, upload_digest
from pages._work import background

if TYPE_CHECKING:
    from livepapers.proteins.checkpoints import Checkpoint
    from livepapers.proteins.esm import Esm
    from livepapers.proteins.lens import Lens

POOR_FIT = 0.7  # our SAE scores 0.88 on its own layer, and under this on each of the others
CHECK_PROTEINS = ("2CE2_A", "1A6M_A", "2VB1_A")


@st.cache_resource(show_spinner=False, max_entries=1)
def shipped_atlas() -> Atlas:
    return load_atlas()


@st.cache_resource(show_spinner=False, max_entries=1)
def shipped_probes() -> dict[str, Probe]:
    return load_probes()


@st.cache_resource(show_spinner=False, max_entries=1)
def _shipped_checkpoint() -> "Checkpoint":
    from livepapers.proteins.checkpoints import read_checkpoint

    return read_checkpoint(shipped.SAE.read_bytes(), shipped.SAE.name)


def _free_memory(_: object) -> None:
    gc.collect()  # the collection after each run is switched off


@st.cache_resource(show_spinner=False, max_entries=2, on_release=_free_memory)
def _model(name: str) -> "Esm":
    from livepapers.proteins.esm import Esm

    return Esm(name)


@dataclass(frozen=True, eq=False)
class Toolkit:
    """`token` is empty for the shipped SAE. `arguments` are those of `load_lens` that load it."""

    name: str
    latents: int
    atlas: Atlas | None
    probes: Mapping[str, Probe] = field(default_factory=dict)
    token: tuple[Any, ...] = ()
    arguments: str = ""
    checkpoint: "Checkpoint | None" = None
    explained_variance: float | None = None

    def lens(self, progress: Progress) -> "Lens":
        """For background work: the first call may download and load the model."""
        progress(0, "Loading the model")
        from livepapers.proteins.lens import Lens

        checkpoint = self.checkpoint or _shipped_checkpoint()
        hub.fetch_model(checkpoint.model, progress)
        return Lens(checkpoint, _model(checkpoint.model))


def choose_toolkit() -> Toolkit:
    """Draw the SAE controls. Ours stays in use until another has loaded."""
    atlas = shipped_atlas()
    toolkit = Toolkit("our SAE on layer 4 of ESM-2 8M", len(atlas.latents), atlas, shipped_probes())
    sources = {"ours": "Ours", "hub": "From Hugging Face", "file": "From a file"}
    with st.expander(
        "Sparse autoencoder", expanded=st.query_params.get("prot_sae", "Ours") != "Ours"
    ):
        source = controls.choice(
            "Autoencoder",
            "prot_sae",
            sources,
            on_change=forget_latent,
            help="Ours, one published by InterProt or InterPLM, or one from `livepapers proteins "
            "train`.",
        )
        if source != "ours":
            loaded = _other_sae(source, atlas)
            if loaded is None:
                st.caption("Until it has loaded, the page shows our SAE.")
            toolkit = loaded or toolkit
        return _with_own_atlas(toolkit, atlas.about["sae"])


def forget_latent(*_: object) -> None:
    controls.assign({"prot_latent": None})


def _other_sae(source: str, atlas: Atlas) -> Toolkit | None:
    content, identity = None, ""
    if source == "hub":
        name = controls.choice(
            "Checkpoint",
            "prot_published",
            {**PUBLISHED_SAES, "": "Another file"},
            help="The 650M model is a 2.6 GB download, and needs as much memory.",
        )
        name = name or controls.text(
            "File on the hub",
            "prot_hub_file",
            placeholder="owner/repository/file",
            help="A safetensors file or a PyTorch state dict, in InterProt's or InterPLM's layout.",
        )
    else:
        file = upload(
            "Checkpoint",
            "prot_sae_upload",
            lambda file: file,
            help="A safetensors file or a PyTorch state dict. Pickled code is refused.",
        )
        name, content = (file.name, file.content) if file else ("", None)
        identity = upload_digest("prot_sae_upload")
    layer = controls.optional_number(
        "Layer",
        "prot_layer",
        1,
        48,
        placeholder="As the file says",
        help="The ESM-2 block whose output the SAE was trained on, from 1.",
    )
    k = controls.optional_number(
        "Active latents (k)",
        "prot_k",
        1,
        65_536,
        placeholder="As the file says",
        help="InterProt's files do not store k; their viewer uses 128, and so do we.",
    )
    kinds = {"": "As the file says", "topk": "TopK", "batch_topk": "BatchTopK"}
    sparsity = controls.choice(
        "Sparsity",
        "prot_sparsity",
        kinds,
        help="Newer InterPLM files look the same for TopK and BatchTopK.",
    )
    if not name:
        return None
    overrides: dict[str, Any] = {"layer": layer, "k": k, "sparsity": sparsity or None}
    token = (name, identity, layer, k, sparsity)

    def load(progress: Progress) -> Toolkit:
        progress(0, "Reading the checkpoint")
        from livepapers.proteins.checkpoints import read_checkpoint
        from livepapers.proteins.lens import fetch_checkpoint

        stored = fetch_checkpoint(name, progress).read_bytes() if content is None else content
        checkpoint = read_checkpoint(stored, name, **overrides)
        if checkpoint.model not in MODELS_BY_WIDTH.values():
            hub.check_name(checkpoint.model)  # a visitor's file may not point at a server folder
        sae, model = checkpoint.sae, checkpoint.model.rpartition("/")[2]
        toolkit = Toolkit(
            f"{name.rpartition('/')[2]} on layer {checkpoint.layer} of {model}"
            + (f", k = {sae.k}" if sae.k else ""),
            sae.latents,
            atlas=None,
            token=token,
            arguments=", ".join(
                [repr(name), *(f"{key}={v!r}" for key, v in overrides.items() if v)]
            ),
            checkpoint=checkpoint,
        )
        sample = [atlas.sequence(chain) for chain in CHECK_PROTEINS]
        explained = toolkit.lens(progress).explained_variance(sample, portion(progress, 0.5, 1))
        return replace(toolkit, explained_variance=explained)

    button = "Download from Hugging Face" if source == "hub" else None
    toolkit = background(
        "prot_sae_job", token, load, label="Loading the autoencoder", button=button
    )
    if toolkit and toolkit.explained_variance is not None:
        st.text(f"Loaded {toolkit.name}.")
        st.metric(
            "Explained variance",
            f"{toolkit.explained_variance:.2f}",
            help="Measured just now on three example proteins.",
        )
        if not toolkit.explained_variance >= POOR_FIT:
            show_warning(
                "That is a poor fit. A wrong layer, model or k raises no error, so check them "
                "before you trust these latents."
            )
    return toolkit


def _with_own_atlas(toolkit: Toolkit, shipped_fingerprint: str) -> Toolkit:
    own = upload(
        "Your atlas",
        "prot_atlas_upload",
        lambda file: load_atlas(file.content, file.name),
        help="A file from `livepapers proteins atlas`, built with the autoencoder in use.",
    )
    if own is None:
        return toolkit
    checkpoint = toolkit.checkpoint
    if own.about["sae"] != (checkpoint.sae.fingerprint if checkpoint else shipped_fingerprint):
        show_warning("This atlas was built with another autoencoder or k. Load that one to use it.")
        return toolkit
    return replace(toolkit, atlas=own)
