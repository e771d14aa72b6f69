"""What the readers and converters of a table's cells share."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Cells = Any
"""A column as a pyarrow array."""
Mask = NDArray[np.bool_]
Floats = NDArray[np.float64]
Value = TypeVar("Value", bound=np.generic)

TEXT = pa.large_string()
_BLANK_WORDS = ("", "na", "n/a", "#n/a", "<na>", "nan", "nat", "none", "null", "-", "–", "—")


class BadCell(Exception):
    """A cell that cannot be converted. The table adds its place and its value to `problem`."""

    def __init__(self, index: int, problem: str) -> None:
        self.index, self.problem = int(index), problem


def mask(flags: Cells) -> Mask:
    return np.array(flags.fill_null(False).to_numpy(zero_copy_only=False), dtype=bool)


def matching(cells: Cells, pattern: str) -> Mask:
    return mask(pc.match_substring_regex(cells, pattern))


def blanks(cells: Cells) -> Mask:
    """Where a column of numbers or dates has no value."""
    return mask(pc.is_in(pc.utf8_lower(cells), pa.array(_BLANK_WORDS, TEXT)))


def refuse_first(wrong: Mask, problem: str) -> None:
    if wrong.any():
        raise BadCell(int(wrong.argmax()), problem)


def convert_distinct(text: Cells, convert: Callable[[Cells], NDArray[Value]]) -> NDArray[Value]:
    """`convert(text)`, doing the work once for each distinct spelling."""
    spellings = text.dictionary_encode()
    which: NDArray[np.int32] = spellings.indices.to_numpy()
    try:
        return convert(spellings.dictionary)[which]
    except BadCell as bad:
        raise BadCell(int((which == bad.index).argmax()), bad.problem) from None


def as_text(cells: Cells) -> Cells:
    """Cells as trimmed text, with "" where there is none."""
    try:
        text = cells.cast(TEXT)
    except pa.ArrowException:
        text = pa.array([None if cell is None else str(cell) for cell in cells.to_pylist()], TEXT)
    if pa.types.is_floating(cells.type):
        text = pc.if_else(pc.is_nan(cells), "", text)
    text = pc.utf8_trim_whitespace(text.fill_null(""))
    # ="0010" and '0010 protect text from Excel; '=x is how our own exports defuse a formula.
    if pc.any(pc.or_(pc.starts_with(text, '="'), pc.starts_with(text, "'"))).as_py():
        text = pc.replace_substring_regex(text, r"""^="([^"]*)"$|^'([=+\-@].*|[\d.,]+)$""", r"\1\2")
    return text
