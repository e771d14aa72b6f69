"""Asking for embedding files, and for labels to go with them."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from livepapers import InputError
from livepapers.files import MAX_UNPACKED_BYTES
from livepapers.progress import Progress
from livepapers.tables import FILE_TYPES, Table, read_table
from livepapers.w2sg import readers, templates
from livepapers.w2sg.features import Matrix
from livepapers.w2sg.labels import Labels
from livepapers.w2sg.pool import Pool
from pages._display import download, show_notice
from pages._tables import pick_columns, show_preview
from pages._uploads import Upload, upload, upload_digest
from pages.w2sg_views.scenario import OwnStudy, Request

_FILES, _LABELS = "w2s_embeddings", "w2s_labels"


def ask(on_change: Callable[[object], None]) -> Request | None:
    left, right = st.columns([3, 2], gap="medium")
    with left:
        read = upload(
            "Embeddings of the strong model and the weak ones",
            _FILES,
            _read_embeddings,
            multiple=True,
            on_change=on_change,
            help="One row per example, in the same order everywhere. A file is .npy, Parquet or "
            "CSV; an .npz or .safetensors file may hold several models. Files chosen after you "
            "have left this tab replace the earlier ones.",
        )
    with right:
        labelled = upload(
            "Labels (optional)",
            _LABELS,
            _read_labels,
            types=("npy", "npz", *FILE_TYPES),
            help="Two classes or a number, one per row, to check the ranking by real training. "
            "Write NA where you do not know it. A text column names the examples.",
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        download("Sample embeddings", templates.embeddings, "embeddings.npz", "w2s_sample")
        download("Sample labels", templates.labels, "labels.csv", "w2s_sample_labels")
        st.caption("Formats: npy, npz, safetensors, Parquet, CSV. Too big? `livepapers w2sg rank`.")
    if read is None:
        return None
    matrices = readers.merge(read)
    _show_shapes(matrices)
    if len(matrices) < 2:
        show_notice("Add at least one more: a ranking needs a strong model and a weak one.")
        return None
    names = list(matrices)
    strong = st.selectbox(
        "Which is the strong model?",
        names,
        names.index(readers.likely_strong(matrices)),
        key=f"w2s_strong_{hash(tuple(names))}",
        persist_state="session",
        help="The one to be taught. All the others are ranked as its supervisors.",
    )
    labels, texts, column = labelled, None, None
    if isinstance(labelled, Table):
        if (chosen := _choose_labels(labelled)) is None:
            return None
        labels, texts, column = chosen
    assert not isinstance(labels, Table)
    pool = Pool(matrices, strong, tuple(notice for file in read for notice in file.notices))
    code = _code([file.name for file in read], strong, labels, column)

    def work(progress: Progress) -> OwnStudy:
        return OwnStudy(pool.compare(labels, texts, progress), code)

    return Request((upload_digest(_FILES), upload_digest(_LABELS), strong, column), work)


def _read_embeddings(*uploads: Upload) -> list[readers.EmbeddingFile]:
    read, size = [], 0
    for file in uploads:
        read.append(readers.read_embedding_file(file.content, file.name))
        size += sum(matrix.nbytes for matrix in read[-1].matrices.values())
        if size > 2 * MAX_UNPACKED_BYTES:
            raise InputError("Together these files exceed 2 GB. Use `livepapers w2sg rank`.")
    readers.merge(read)
    return read


def _read_labels(file: Upload) -> Labels | Table:
    labels = readers.labels_from_array(file.content, file.name)
    return read_table(file.content, file.name) if labels is None else labels


def _choose_labels(table: Table) -> tuple[Labels, list[str] | None, str] | None:
    """The labels, the texts if there are any, and the labels' column."""
    with st.expander("How the labels were read"):
        show_preview(table)
    only = table.columns if len(table.columns) == 1 else ()
    picked = pick_columns(table, {"label": (*readers.LABEL_HEADERS, *only)}, _LABELS)
    if picked is None:
        return None
    column = table.columns[picked.columns.index("label")]
    text = table.find(*readers.TEXT_HEADERS)
    return readers.labels_from_table(table, column), table.text(text) if text else None, column


def _show_shapes(matrices: dict[str, Matrix]) -> None:
    rows = [
        (
            name,
            *matrix.shape,
            matrix.dtype.name,
            "  ".join(f"{float(v):.3g}" for v in matrix[0, :5]),
        )
        for name, matrix in matrices.items()
    ]
    with st.expander(f"How the embeddings were read: {len(matrices)} found"):
        table = pd.DataFrame(rows, columns=["Name", "Rows", "Features", "Type", "First values"])
        st.dataframe(table, hide_index=True, alt="The size and first values of each matrix")


def _code(names: list[str], strong: str, labels: Labels | None, column: str | None) -> str:
    lines = [
        "weak = {}",
        f"for file in {names!r}:",
        "    weak |= w2sg.read_embeddings(file)",
        f"strong = weak.pop({strong!r})",
    ]
    if labels is None:
        return "\n".join([*lines, "study = w2sg.compare(weak, strong)"])
    lines.append(f"labels = w2sg.read_labels({labels.name!r}, {column!r})")
    return "\n".join([*lines, "study = w2sg.compare(weak, strong, labels=labels)"])
