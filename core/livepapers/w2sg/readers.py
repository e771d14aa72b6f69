"""Users' embeddings, labels and texts, with the mistakes that would spoil a ranking refused."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from livepapers import files
from livepapers.errors import InputError, quote
from livepapers.tables import Table, read_table
from livepapers.w2sg.arrays import read_arrays
from livepapers.w2sg.features import Matrix, as_matrix
from livepapers.w2sg.labels import Labels, as_labels

TEXT_HEADERS = ("text", "sentence", "content", "review", "prompt", "question", "smiles")
LABEL_HEADERS = ("label", "labels", "target", "class", "y", "sentiment", "rating", "score")
_NOT_A_FEATURE = re.compile(
    r"(.*[ _-])?(id|ids|idx|index|uuid)|row([ _-]?(no|number|id))?|unnamed: \d+|#|labels?|target"
)
_ENOUGH_TO_TELL = 12  # rows, before whole numbers in order are taken for a row count


@dataclass(frozen=True, eq=False)
class EmbeddingFile:
    name: str
    matrices: dict[str, Matrix]
    notices: tuple[str, ...] = ()


def read_embeddings(source: files.Source, name: str | None = None) -> dict[str, Matrix]:
    """Each rows x features matrix in a .npy, .npz, .safetensors, Parquet or CSV file, by name."""
    return read_embedding_file(source, name).matrices


def read_embedding_file(source: files.Source, name: str | None = None) -> EmbeddingFile:
    name = files.source_name(source, name)
    arrays = read_arrays(source, name)
    if arrays is None:
        return _from_table(read_table(source, name))
    if len(arrays) == 1:
        found = {name: next(iter(arrays.values()))}
    else:
        found = {f"{name}: {key}": array for key, array in arrays.items() if array.ndim > 1}
    if not found:
        raise InputError(f"{name} holds no matrix of rows by features.")
    for title, array in found.items():
        _refuse_counters(as_matrix(array, title), title)
    skipped = [quote(key) for key, array in arrays.items() if array.ndim < 2]
    notices = [f"{name}: left out {', '.join(skipped[:5])}, which is not a matrix."] * bool(skipped)
    return EmbeddingFile(name, found, tuple(notices))


def merge(read: Iterable[EmbeddingFile]) -> dict[str, Matrix]:
    merged: dict[str, Matrix] = {}
    for file in read:
        if repeated := merged.keys() & file.matrices.keys():
            raise InputError(f"Two files are called {min(repeated)}. Rename one of them.")
        merged |= file.matrices
    return merged


def likely_strong(matrices: dict[str, Matrix]) -> str:
    """The one that is called strong, or else the widest."""
    return max(
        matrices,
        key=lambda name: ("strong" in name.rsplit(": ")[-1].lower(), matrices[name].shape[1]),
    )


def _notices(table: Table) -> tuple[str, ...]:
    return tuple(f"{table.name}: {notice}" for notice in table.notices)


def _from_table(table: Table) -> EmbeddingFile:
    name, notices = table.name, list(_notices(table))
    first_row = table.preview(1, len(table.columns)).iloc[0]
    vectors = [column for column, cell in first_row.items() if cell.startswith("[")]
    if vectors:
        titles = [name] if len(vectors) == 1 else [f"{name}: {column}" for column in vectors]
        found = {t: _vectors(table, column) for t, column in zip(titles, vectors, strict=True)}
        if others := [quote(column) for column in table.columns if column not in vectors]:
            notices.append(f"{name}: only its lists are features, not {', '.join(others[:5])}.")
    else:
        for column in table.columns:
            if _NOT_A_FEATURE.fullmatch(column.lower()):
                raise InputError(
                    f"{name} has a column {quote(column)}, which by its name is an index, id or "
                    "label and not a feature. Remove it (pandas: to_csv(index=False))."
                )
        found = {name: table.matrix()}
    for title, matrix in found.items():
        _refuse_counters(as_matrix(matrix, title), title, () if vectors else table.columns)
    return EmbeddingFile(name, found, tuple(notices))


def _vectors(table: Table, column: str) -> Matrix:
    """A Parquet column of lists, or lists written out as "[0.1, 0.2]" or "[0.1 0.2]"."""
    try:
        return table.matrix([column])
    except InputError as error:
        if "must hold" in str(error):  # they are real lists, and one of them is wrong
            raise
    rows: list[Matrix] = []
    for index, cell in enumerate(table.text(column)):
        try:
            rows.append(np.array(cell.strip("[]").replace(",", " ").split(), dtype=float))
        except ValueError as error:
            cause = "was cut short with '...'" if "..." in cell else "is not a list of numbers"
            raise InputError(f"{table.place(index, column)} {cause}.") from error
        if len(rows[-1]) != len(rows[0]):
            raise InputError(
                f"{table.place(index, column)} has {len(rows[-1])} numbers; the first has "
                f"{len(rows[0])}."
            )
    return np.array(rows)


def _refuse_counters(matrix: Matrix, name: str, headers: Sequence[str] = ()) -> None:
    """An index or id would be the largest direction by far, and would swamp every feature."""
    if len(matrix) < _ENOUGH_TO_TELL:
        return
    top = np.nan_to_num(np.asarray(matrix[:1000]), posinf=0, neginf=0).astype(float)
    whole = (top == np.rint(top)).all(axis=0)
    for column in np.flatnonzero(whole).tolist():
        values = top[:, column]
        steps = np.diff(np.sort(values))
        in_order = (np.diff(values) > 0).all()
        # Quantised features are whole too, but then all of them are, and they have repeats or gaps.
        if steps.all() and (in_order or (steps == 1).all() or whole.mean() <= 0.5):
            title = quote(headers[column]) if headers else column + 1
            start = ", ".join(f"{value:.0f}" for value in values[:3])
            raise InputError(
                f"{name}: column {title} ({start}, …) looks like an index or id, not a feature. "
                "Remove it (pandas: to_csv(index=False))."
            )


def read_labels(source: files.Source, column: str | None = None, name: str | None = None) -> Labels:
    """Labels from a .npy file, or from a table's `column` (by default "label", or its only one)."""
    name = files.source_name(source, name)
    if (labels := labels_from_array(source, name)) is not None:
        return labels
    table = read_table(source, name)
    only = table.columns[0] if len(table.columns) == 1 else None
    return labels_from_table(table, column or only or table.column(*LABEL_HEADERS))


def labels_from_array(source: files.Source, name: str) -> Labels | None:
    """None if the file holds no arrays, and so may be a table."""
    arrays = read_arrays(source, name)
    if arrays is None:
        return None
    named = [array for key, array in arrays.items() if key.lower() in LABEL_HEADERS]
    if len(candidates := named or list(arrays.values())) != 1:
        raise InputError(f"{name} must hold a single array, or one that is called 'labels'.")
    return as_labels(candidates[0], name)


def labels_from_table(table: Table, column: str) -> Labels:
    name = f"{table.name}, column {quote(table.column(column))},"
    try:
        numbers = table.numbers(column, blank_ok=True)
    except InputError:
        cells = table.text(column)
        if sum(bool(re.match(r"[-+.\d]", cell)) for cell in cells) > 0.9 * len(cells) and (
            len(set(cells)) > 3
        ):
            raise  # numbers with a slip among them, which the message points to
        blanks = ("", "na", "n/a", "nan", "null", "#n/a")
        labels = as_labels(np.array([None if c.lower() in blanks else c for c in cells]), name)
    else:
        labels = as_labels(numbers, name)
    return replace(labels, name=table.name, notices=_notices(table))


def texts_from_table(table: Table, column: str) -> list[str]:
    texts = table.text(column)
    if "" in texts:
        raise InputError(f"{table.place(texts.index(''), column)} is blank; it must hold a text.")
    return texts


def distinct_names(paths: Sequence[Path]) -> list[str]:
    """File names, or whole paths where two files share a name."""
    names = [path.name for path in paths]
    return [n if names.count(n) == 1 else str(p) for n, p in zip(names, paths, strict=True)]
