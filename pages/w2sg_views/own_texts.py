"""Asking for a table of texts, and for the models to run on them."""

import io
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import streamlit as st

from livepapers.files import MAX_UNPACKED_BYTES
from livepapers.progress import Progress, portion
from livepapers.tables import FILE_TYPES, Table, read_table
from livepapers.w2sg import readers, templates
from livepapers.w2sg.embedding import MAX_TOKENS
from livepapers.w2sg.examples import STRONG_MODEL, WEAK_MODELS
from livepapers.w2sg.pool import ModelChoice, Pool, embed_pool
from pages._controls import number, text
from pages._display import download
from pages._tables import show_preview
from pages._uploads import Upload, upload, upload_digest
from pages.w2sg_views import models
from pages.w2sg_views.scenario import OwnStudy, Request

MAX_TEXTS = 20_000
_TEXTS = "w2s_texts"
_LAYERS = "After a colon, choose layers: all, last, or numbers such as 0,2,4-6. 0 is the input."


def ask(on_change: Callable[[object], None]) -> Request | None:
    left, right = st.columns(2, gap="medium")
    with left:
        table = upload(
            "A table of texts",
            _TEXTS,
            _read,
            types=FILE_TYPES,
            on_change=on_change,
            help=f"Up to {MAX_TEXTS:,} rows, with a column of texts and perhaps one of labels.",
        )
        download("Sample texts", templates.texts, "texts.csv", "w2s_sample_texts")
        columns = None if table is None else _choose_columns(table)
    with right:
        strong_line, weak_lines, max_tokens = _choose_models()
    if table is None or columns is None:
        return None
    with st.expander("How the table was read"):
        show_preview(table)

    from livepapers.hub import check_name  # slow to import, and most visits never get here

    choices = [ModelChoice.parse(line) for line in (strong_line, *weak_lines)]
    strong, *weak = (replace(one, name=check_name(one.name)) for one in choices)
    texts = readers.texts_from_table(table, columns[0])
    labels = readers.labels_from_table(table, columns[1]) if columns[1] else None
    cache = models.visitor_cache()

    def work(progress: Progress) -> OwnStudy:
        pool = embed_pool(
            texts,
            strong,
            weak,
            labels=labels,
            max_tokens=max_tokens,
            cache=Path(cache.name),
            progress=portion(progress, 0, 0.8),
            load=models.load,
        )
        study = pool.compare(labels, texts, portion(progress, 0.8, 1))
        return OwnStudy(study, _code(table.name, columns[1]), pool)

    token = (upload_digest(_TEXTS), columns, strong, tuple(weak), max_tokens)
    return Request(token, work, "Run the models")


def offer(pool: Pool) -> None:
    """A button that downloads the embeddings."""

    def content() -> bytes:
        pool.write(stream := io.BytesIO())
        return stream.getvalue()

    size = sum(matrix.nbytes for matrix in pool.representations.values())
    download(
        f"Download the embeddings ({size / 1e6:,.0f} MB)",
        content,
        "embeddings.npz",
        "w2s_own_embeddings",
        disabled=size > MAX_UNPACKED_BYTES,
        help="Over 1 GB, use `livepapers w2sg rank --save-embeddings`.",
    )


def _read(file: Upload) -> Table:
    return read_table(file.content, file.name, max_rows=MAX_TEXTS)


def _choose_columns(table: Table) -> tuple[str, str | None] | None:
    """Both are always asked, since labels are optional and may go by any name."""
    only = table.columns[0] if len(table.columns) == 1 else None
    wanted = (
        ("Texts", only or table.find(*readers.TEXT_HEADERS), "Choose a column"),
        ("Labels (optional)", None if only else table.find(*readers.LABEL_HEADERS), "None"),
    )
    chosen = []
    for cell, (label, guess, placeholder) in zip(st.columns(2), wanted, strict=True):
        key = f"w2s_column_{label[0]}{hash(table.columns)}"
        st.session_state.setdefault(key, guess)
        chosen.append(
            cell.selectbox(
                label,
                table.columns,
                index=None,
                key=key,
                placeholder=placeholder,
                persist_state="session",
                help="The column of your file that holds these.",
            )
        )
    return (chosen[0], chosen[1]) if chosen[0] else None


def _choose_models() -> tuple[str, list[str], int]:
    strong = text(
        "Strong model",
        "w2s_strong_model",
        f"{STRONG_MODEL}:last",
        help=f"A Hugging Face name, as owner/model, with one layer. {_LAYERS}",
    )
    weak = st.text_area(
        "Weak models, one to a line",
        "\n".join(f"{model}:all" for model in WEAK_MODELS[:3]),
        key="w2s_weak_models",
        bind="query-params",
        persist_state="session",
        help=f"Each layer is ranked as a supervisor. {_LAYERS} A model is downloaded on first use.",
    )
    limit = number(
        "Tokens per text, at most",
        "w2s_max_tokens",
        4,
        MAX_TOKENS,
        128,
        1,
        help="Longer texts are cut, and you are told how many.",
    )
    return strong, [line for line in weak.splitlines() if line.strip()], limit


def _code(file: str, column: str | None) -> str:
    labels = f", labels=w2sg.read_labels({file!r}, {column!r})" if column else ""
    return (
        'weak = w2sg.read_embeddings("embeddings.npz")  # downloaded from Your data\n'
        "strong = weak.pop(next(iter(weak)))\n"
        f"study = w2sg.compare(weak, strong{labels})"
    )
