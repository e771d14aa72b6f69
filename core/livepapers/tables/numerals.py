"""Numbers as people spell them: decimal commas, thousands separators, percent and minus signs."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from livepapers.tables.cells import (
    Cells,
    Floats,
    Mask,
    blanks,
    convert_distinct,
    mask,
    matching,
    refuse_first,
)

_GAPS = " \u00a0\u2009\u202f'’"
_CURRENCY = "[$€£¥]"
# Each rewrite runs only on a column that holds its trigger.
_REWRITES = (
    ("[−–‐‑]", "[−–‐‑]", "-"),
    (r"\d-$", r"^([^-+]+)-$", r"-\1"),
    (r"\(", r"^\(([^-+]+)\)$", r"-\1"),
    (_CURRENCY, f"^([-+]?){_CURRENCY}[{_GAPS}]?|[{_GAPS}]?{_CURRENCY}$", r"\1"),
)
_UNDECIDED = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"


def _grammar(decimal: str, group: str) -> str:
    # Groups of two before the last are the Indian style, 12,34,567.
    groups = rf"(?:(?:[{group}{_GAPS}]\d{{3}})+|(?:[{group}]\d\d)+[{group}]\d{{3}})"
    whole = rf"(?:\d+|[1-9]\d{{0,2}}{groups})"
    return rf"^[-+]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?$"


_WITH_POINT, _WITH_COMMA = _grammar(".", ","), _grammar(",", ".")


@dataclass(frozen=True)
class Marks:
    """What 1.234 and 1,234 mean when their own column does not settle it.

    Each field says whether that character is the decimal mark, or is None where nothing tells.
    """

    point: bool | None = True
    comma: bool | None = None
    comma_separated: bool = False


def _bare(cell: str) -> str:
    return cell.replace("−", "-").strip(f"%$€£¥(){_GAPS}")


def looks_numeric(cell: str) -> bool:
    bare = _bare(cell)
    return bool(re.match(_WITH_POINT, bare) or re.match(_WITH_COMMA, bare))


def infer_marks(sample: Iterable[str], delimiter: str) -> tuple[Marks, list[str]]:
    """The marks that a sample of the whole table implies, and notices that say so."""
    cells = {_bare(cell) for cell in sample}
    with_point = {cell for cell in cells if re.match(_WITH_POINT, cell)}
    with_comma = {cell for cell in cells if re.match(_WITH_COMMA, cell)}
    points, commas = bool(with_point - with_comma), bool(with_comma - with_point)
    if points and not commas:
        grouped = any("," in cell for cell in with_point)
        doubtful = delimiter == ";" and any(re.match(_UNDECIDED, cell) for cell in cells)
        notice = "In numbers, a point is read as the decimal mark and a comma as marking thousands."
        return Marks(True, False), [notice] * (grouped or doubtful)
    if commas and not points:
        point = {";": False, ",": True}.get(delimiter)
        return Marks(point, True), ["In numbers, a comma is read as the decimal mark."]
    return Marks(None if delimiter == ";" else True, None, delimiter == ","), []


def percent_signs(text: Cells) -> Mask:
    return mask(pc.or_(pc.ends_with(text, "%"), pc.ends_with(text, "％")))


def parse_numbers(text: Cells, marks: Marks) -> Floats:
    """Finite numbers, with NaN for blanks."""
    try:
        _cast(text[:100])  # a failing cast is slow on a long column
        values = _cast(text)
        if np.isfinite(values).all() and (marks.point or not _any_undecided(text)):
            return values
    except pa.ArrowInvalid:
        pass
    return convert_distinct(text, lambda spellings: _parse_spelled(spellings, marks))


def _any_undecided(text: Cells) -> bool:
    return bool(matching(text.filter(pc.match_substring(text, ".")), _UNDECIDED).any())


def _parse_spelled(text: Cells, marks: Marks) -> Floats:
    blank, percent = blanks(text), percent_signs(text)
    truth = pc.utf8_lower(text) if text[0].as_py().lower() in {"true", "false"} else None
    if truth is not None and (matching(truth, "^(true|false)$") | blank).all():
        return np.where(blank, np.nan, mask(pc.equal(truth, "true")))
    if not mask(pc.string_is_ascii(text)).all() and matching(text, "[０-９]").any():
        for wide, narrow in zip("０１２３４５６７８９．，－＋", "0123456789.,-+", strict=True):
            text = pc.replace_substring(text, wide, narrow)
    if percent.any():
        text = pc.utf8_rtrim_whitespace(pc.if_else(percent, _without_last(text), text))
    text = pc.if_else(blank, None, text)
    if matching(text, r"[^\d.,eE+\-]|-$").any():
        for trigger, pattern, replacement in _REWRITES:
            if matching(text, trigger).any():
                text = pc.replace_substring_regex(text, pattern, replacement)
    text = _with_decimal_points(text, blank, marks)
    values = _cast(text)
    if percent.any():
        # Moving the exponent gives exactly the float that 0.045 gives; 4.5 / 100 may not.
        plain = percent & ~matching(text, "[eE]")
        suffix = pc.if_else(plain, "e-2", "").cast(text.type)
        values = _cast(pc.binary_join_element_wise(text, suffix, pa.scalar("", text.type)))
        values[percent & ~plain] /= 100
    refuse_first(np.isinf(values), "it is too large to compute with")
    return values


def _without_last(text: Cells) -> Cells:
    return pc.utf8_slice_codeunits(text, 0, -1)


def _with_decimal_points(text: Cells, blank: Mask, marks: Marks) -> Cells:
    point, comma = matching(text, _WITH_POINT), matching(text, _WITH_COMMA)
    refuse_first(~(point | comma | blank), "it must be a number")
    use_comma = comma & ~point
    points, commas = (point & ~comma).any(), use_comma.any()
    undecided = point & comma
    for mark, is_decimal in ((".", marks.point), (",", marks.comma)):
        doubtful = undecided & mask(pc.match_substring(text, mark))
        if points or commas:
            is_decimal = None if points and commas else bool(points) == (mark == ".")
        elif mark == "," and marks.comma_separated and _counts_thousands(text, doubtful):
            is_decimal = False
        if is_decimal is None:
            refuse_first(
                doubtful,
                f"the {mark!r} could mark decimals or thousands. "
                "Remove it if it marks thousands, or add a 0 at the end if it marks decimals",
            )
        elif is_decimal == (mark == ","):
            use_comma |= doubtful
    swapped = pc.replace_substring(pc.replace_substring(text, ".", ""), ",", ".")
    text = pc.if_else(use_comma, swapped, text)
    if matching(text, f"[,{_GAPS}]").any():
        text = pc.replace_substring_regex(text, f"[,{_GAPS}]", "")
    return text


def _counts_thousands(text: Cells, doubtful: Mask) -> bool:
    """A format that pads 1.2 to 1,200 would pad 950 too, so beside 950 that comma groups."""
    padded = doubtful & mask(pc.ends_with(text, "0"))
    return bool(padded.any() and matching(text, r"^[-+]?\d{1,3}$").any())


def _cast(text: Cells) -> Floats:
    return np.array(text.cast(pa.float64()).to_numpy(zero_copy_only=False), dtype=np.float64)
