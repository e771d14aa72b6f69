"""The Your data tab: a probe on the visitor's labelled sequences, and where other files go."""

from functools import partial

import pandas as pd
import streamlit as st

from livepapers.progress import Progress
from livepapers.proteins.probe_data import COLUMNS, MAX_ROWS, MIN_ROWS, Labelled, read_labelled
from livepapers.proteins.probes import Probe, probes_bytes
from livepapers.proteins.shipped import EXAMPLES
from livepapers.tables import read_table
from pages import _controls as controls
from pages._display import download, download_table, show_notice
from pages._tables import pick_columns, show_preview
from pages._uploads import upload, upload_digest
from pages._work import background, finished
from pages.proteins_views.probes import show_probe
from pages.proteins_views.study import Study
from pages.proteins_views.toolkit import Toolkit, shipped_atlas

LABEL_KINDS = {"auto": "Detect", "classes": "Classes", "number": "A number"}
COMMANDS = """livepapers proteins train my.fasta \\
  --out mine.safetensors
livepapers proteins atlas my.fasta \\
  --sae mine.safetensors --out mine.atlas"""


def show(study: Study) -> None:
    probe_slot = st.container()
    left, right = st.columns(2, border=True)
    with left:
        st.markdown("**Your proteins**")
        st.markdown(
            "Paste a sequence, upload FASTA, PDB or mmCIF, or fetch an accession: choose the "
            "source at the top of the sidebar."
        )
        with st.container(horizontal=True):
            st.button(
                "Upload a file",
                key="prot_go_file",
                on_click=controls.assign,
                args=({"prot_source": "file", "prot_view": "Protein"},),
            )
            atlas = shipped_atlas()
            fasta = "".join(
                f">{chain} {name}\n{atlas.sequence(chain)}\n"
                for chain, name in list(EXAMPLES.items())[:3]
            )
            download("FASTA template", lambda: fasta, "proteins.fasta", "prot_fasta_template")
    with right:
        st.markdown("**Your autoencoder and atlas**")
        st.markdown(
            "Build them in a terminal, then open both under Sparse autoencoder in the sidebar."
        )
        st.code(COMMANDS, language="bash", wrap_lines=True)
    with probe_slot:
        _probe(study)


def own_probe(study: Study) -> dict[str, Probe]:
    """The visitor's probe, if one has been fitted for the autoencoder in use."""
    token = st.session_state.get("_prot_probe_token")
    current = token and token[:2] == (study.toolkit.token, upload_digest("prot_labelled"))
    probe = finished("prot_fit", token) if current else None
    return {"own": probe} if probe else {}


def template() -> pd.DataFrame:
    """Real chains from three families of the atlas, so that the file can be fitted as it is."""
    proteins = shipped_atlas().proteins
    chains = proteins[
        proteins["has_structure"]
        & (proteins["sequence"].str.len() < 350)
        & (proteins["families"] != "")
    ]
    commonest = chains["families"].value_counts().index[:3]
    rows = chains[chains["families"].isin(commonest)].groupby("families").head(20)
    return pd.DataFrame({"sequence": rows["sequence"], "label": rows["families"]})


def _probe(study: Study) -> None:
    st.markdown(
        f"**Your probe.** Upload {MIN_ROWS} to {MAX_ROWS:,} sequences with a class or a number "
        "each, and see which latents predict it. Similar sequences stay on one side of the "
        "split, unless you add a `split` column of train, validation and test."
    )
    table = upload(
        "Labelled sequences",
        "prot_labelled",
        lambda file: read_table(file.content, file.name),
        help="CSV, TSV, Excel or Parquet, with the columns sequence and label.",
    )
    example = template()
    download_table("Template", lambda: example, "labelled-sequences", "prot_probe_template")
    if table is None:
        return
    show_preview(table)
    if (table := pick_columns(table, COLUMNS, "prot_columns", optional=["split"])) is None:
        return
    kind = controls.choice(
        "The labels are",
        "prot_label_kind",
        LABEL_KINDS,
        style="segments",
        help="Detect reads numbers with over ten different values as a number, and the rest as "
        "classes.",
    )
    data = read_labelled(table, numeric={"auto": None, "classes": False, "number": True}[kind])
    for notice in data.notices:
        show_notice(notice)
    read_as = "a number" if data.labels.dtype.kind == "f" else f"{len(set(data.labels))} classes"
    st.caption(f"{len(data.sequences):,} sequences, with labels read as {read_as}.")
    content = hash((*data.sequences, *data.labels, *(() if data.split is None else data.split)))
    token = st.session_state["_prot_probe_token"] = (
        study.toolkit.token,
        upload_digest("prot_labelled"),
        content,
    )
    work = partial(_fit, study.toolkit, data)
    if probe := background(
        "prot_fit", token, work, label="Fitting the probe", button="Fit the probe"
    ):
        show_probe(study, probe, "prot_own")
        download(
            "The probe (safetensors)",
            partial(probes_bytes, {"own": probe}),
            "probe.safetensors",
            "prot_own_file",
            help="`proteins.load_probes(path)` opens it.",
        )


def _fit(toolkit: Toolkit, data: Labelled, progress: Progress) -> Probe:
    lens = toolkit.lens(progress)
    from livepapers.proteins.probe_fitting import fit_probe

    return fit_probe(data, lens, progress=progress)
