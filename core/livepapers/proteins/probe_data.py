"""A user's table of sequences with a class or a number, and how it is split."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from livepapers.errors import InputError, quote
from livepapers.files import Source
from livepapers.proteins.sequences import clean_sequence
from livepapers.tables import Table, read_table

TRAIN, VALIDATION, TEST = 0, 1, 2
MIN_ROWS, MAX_ROWS, MAX_CLASSES, MIN_CLASS_ROWS = 30, 20_000, 50, 5
COLUMNS = {
    "sequence": ("seq", "protein", "protein sequence", "aa sequence"),
    "label": ("class", "target", "value", "y", "score"),
    "split": ("set", "partition"),
}
_SPLITS = {
    **dict.fromkeys(("train", "training", "trn"), TRAIN),
    **dict.fromkeys(("validation", "valid", "val", "dev", "evl"), VALIDATION),
    **dict.fromkeys(("test", "testing", "tst"), TEST),
}


@dataclass(frozen=True, eq=False)
class Labelled:
    """`labels` holds text for classes and floats for a number. `split` is None unless given."""

    sequences: list[str]
    labels: NDArray[Any]
    split: NDArray[np.int64] | None = None
    notices: tuple[str, ...] = ()


def read_labelled(path: Source | Table, *, numeric: bool | None = None) -> Labelled:
    """Columns `sequence`, `label` and optionally `split` (train, validation or test).

    Unless `numeric` says, labels are a number if most are numbers and they take over 10 values.
    """
    table = path if isinstance(path, Table) else read_table(path)
    if not MIN_ROWS <= len(table) <= MAX_ROWS:
        raise InputError(
            f"{table.name} has {len(table):,} rows; a probe needs {MIN_ROWS} to {MAX_ROWS:,}."
        )
    sequence, label = (table.column(name, *COLUMNS[name]) for name in ("sequence", "label"))
    cleaned = [
        clean_sequence(text, table.place(row, sequence))
        for row, text in enumerate(table.text(sequence))
    ]
    gapped = sum(bool(notices) for _, notices in cleaned)
    return Labelled(
        [text for text, _ in cleaned],
        _labels(table, label, numeric),
        _split(table),
        (f"Gaps were removed from {gapped:,} of the sequences.",) if gapped else (),
    )


def _labels(table: Table, column: str, numeric: bool | None) -> NDArray[Any]:
    texts = table.text(column)
    if "" in texts:
        raise InputError(
            f"{table.place(texts.index(''), column)} is empty; every sequence needs a label."
        )
    counts = Counter(texts)
    if numeric is None:
        numbers = sum(text.lstrip("+-−.,")[:1].isdigit() for text in texts)
        numeric = numbers > len(texts) / 2 and len(counts) > 10
    labels = table.numbers(column) if numeric else np.array(texts)
    if len(set(labels)) == 1:
        raise InputError(
            f"{table.name}: every label is {quote(texts[0])}. A probe needs at least two "
            "different ones."
        )
    if numeric:
        return labels
    if len(counts) > MAX_CLASSES:
        raise InputError(f"{table.name} has {len(counts):,} classes; the limit is {MAX_CLASSES}.")
    rarest, count = counts.most_common()[-1]
    if count < MIN_CLASS_ROWS:
        raise InputError(
            f"{table.place(texts.index(rarest), column)}: the class {quote(rarest)} has {count} "
            f"of the {MIN_CLASS_ROWS} rows that each class needs. Check its spelling, or merge or "
            "remove it."
        )
    return labels


def _split(table: Table) -> NDArray[np.int64] | None:
    column = table.find("split", *COLUMNS["split"])
    if column is None:
        return None
    words = table.text(column)
    for row, word in enumerate(words):
        if word.lower() not in _SPLITS:
            raise InputError(
                f"{table.place(row, column)} is {quote(word)}; it must be train, validation or "
                "test."
            )
    return np.array([_SPLITS[word.lower()] for word in words])


def split_by_group(
    groups: NDArray[Any], given: NDArray[np.int64] | None = None, seed: int = 0
) -> NDArray[np.int64]:
    """60% train, 20% validation and 20% test, whole groups at a time. A given split is kept."""
    if given is None:
        split = _deal(groups, (0.6, 0.2, 0.2), seed)
    else:
        split, train = given.copy(), given == TRAIN
        if VALIDATION not in split and train.any():
            split[train] = _deal(groups[train], (0.8, 0.2), seed)
            if (split == VALIDATION).sum() < MIN_CLASS_ROWS:  # as with variants of one protein
                split[train] = _deal(np.arange(train.sum()), (0.8, 0.2), seed)
    sizes = np.bincount(split, minlength=3)
    if sizes.min() < MIN_CLASS_ROWS:
        cause = (
            f"The sequences form only {len(set(groups)):,} groups of relatives, which cannot be "
            "kept apart. Add unrelated sequences, or a split column of your own"
            if given is None
            else "The split column leaves too few rows in one part"
        )
        raise InputError(
            f"{cause}: train, validation and test would have {', '.join(map(str, sizes))} rows, "
            f"and each needs {MIN_CLASS_ROWS}."
        )
    return split


def split_sizes(split: NDArray[np.int64], noun: str) -> str:
    train, validation, test = np.bincount(split)
    return f"{train:,} training, {validation:,} validation and {test:,} test {noun}"


def _deal(groups: NDArray[Any], shares: tuple[float, ...], seed: int) -> NDArray[np.int64]:
    """Give each group, largest first, to the part that has the least of its share so far."""
    _, group_of, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    filled, part_of = np.zeros(len(shares)), np.zeros(len(sizes), np.int64)
    for group in shuffled[np.argsort(-sizes[shuffled], kind="stable")]:
        part_of[group] = np.argmin(filled / shares)
        filled[part_of[group]] += sizes[group]
    return part_of[group_of]
