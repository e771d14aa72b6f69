"""Dates as people spell them. The order of day and month comes from the whole column."""

import datetime as dt
import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from livepapers.tables.cells import BadCell, Cells, blanks, mask, refuse_first

Dates = NDArray[np.datetime64]
NOT_A_DATE = "it must be a date, such as 2024-03-31"

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? *")
_DAY_AND_TIME = (
    r"^(?P<day>.*?)(?:(?:t|,? +(?:at )?)(?P<clock>\d\d?:\d\d(?::\d\d)?)(?:[.,](?P<fraction>\d+))?"
    r" *(?P<suffix>[^\d].*)?)?$"
)
_SUFFIX = re.compile(r"(?:([ap])\.?m\.?)? *(?:z|utc|gmt)? *(?:([-+])([01]\d):?([0-5]\d)?)?")
_ORDERS = ("dmy", "mdy", "ymd")


def looks_like_date(cell: str) -> bool:
    found = re.match(_DAY_AND_TIME, cell.lower()) if len(cell) < 60 else None
    return bool(found and _readings(found["day"]))


def parse_dates(text: Cells) -> Dates:
    """Microsecond timestamps, with NaT for blanks. Times with a zone become UTC."""
    for zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid):
            text[:1].cast(pa.timestamp("us", zone))  # a failing cast is slow on a long column
            return _to_numpy(text.cast(pa.timestamp("us", zone)))
    spellings = pc.if_else(blanks(text), "", text).dictionary_encode()
    which = spellings.indices.to_numpy()
    try:
        values: Dates = _parse_distinct(spellings.dictionary)[which]
    except BadCell as bad:
        raise BadCell(int((which == bad.index).argmax()), bad.problem) from None
    return values


def _to_numpy(stamps: Cells) -> Dates:
    return np.array(stamps.to_numpy(zero_copy_only=False), dtype="datetime64[us]")


def _parse_distinct(text: Cells) -> Dates:
    text = pc.replace_substring_regex(pc.utf8_lower(text), "[\\s\u00a0\u202f]+", " ")
    parts = pc.extract_regex(text, _DAY_AND_TIME)
    # A long column has few distinct days and times of day, so each is parsed once.
    days = parts.field("day").dictionary_encode()
    day_of = days.indices.to_numpy()
    try:
        values: Dates = _resolve(days.dictionary.to_pylist())[day_of]
    except BadCell as bad:
        raise BadCell(int((day_of == bad.index).argmax()), bad.problem) from None
    bar = pa.scalar("|", text.type)
    times = pc.binary_join_element_wise(parts.field("clock"), parts.field("suffix"), bar)
    times = times.dictionary_encode()
    seconds = np.array([_seconds(time) for time in times.dictionary.to_pylist()])
    seconds = seconds[times.indices.to_numpy()]
    refuse_first(np.isnan(seconds), "its time must look like 14:30, 2:30 PM or 14:30:00+01:00")
    refuse_first(np.isnat(values) & mask(pc.not_equal(text, "")), NOT_A_DATE)
    fraction = pc.utf8_rpad(pc.utf8_slice_codeunits(parts.field("fraction"), 0, 6), 6, "0")
    micros = seconds.astype(np.int64) * 1_000_000 + fraction.cast(pa.int64()).to_numpy()
    values += micros.astype("timedelta64[us]")
    return values


def _seconds(time: str) -> float:
    """Seconds after midnight UTC of "clock|suffix", or NaN."""
    clock, _, suffix = time.partition("|")
    if not clock:
        return 0.0
    hour, minute, second = (int(part) for part in f"{clock}:0".split(":")[:3])
    found = _SUFFIX.fullmatch(suffix)
    if not found or hour > (12 if found[1] else 23) or minute > 59 or second > 59:
        return np.nan
    if found[1]:
        hour = hour % 12 + 12 * (found[1] == "p")
    zone = int(found[3] or 0) * 60 + int(found[4] or 0)
    return (hour * 60 + minute - (-zone if found[2] == "-" else zone)) * 60.0 + second


def _resolve(days: list[str]) -> Dates:
    """Each day, read in an order that fits them all."""
    orders, readings = set(_ORDERS), []
    for index, day in enumerate(days):
        readings.append(_readings(day) if day else dict.fromkeys(_ORDERS))
        if not readings[-1]:
            serial = re.fullmatch(r"[2-6]\d{4}([.,]\d+)?", day)
            advice = ". If this is Excel's day number, format the column as dates" if serial else ""
            raise BadCell(index, NOT_A_DATE + advice)
        orders &= readings[-1].keys()
        if not orders:
            raise BadCell(
                index,
                "its day and month are not in the order of the dates above it. "
                "Write dates year first, such as 2024-03-31",
            )
    for index, (day, reading) in enumerate(zip(days, readings, strict=True)):
        if "." in day and "dmy" in orders:  # 01.02.2024 is day first wherever dots are the custom
            orders = {"dmy"} if len(set(reading.values())) > 1 else orders
        choices = sorted({str(reading[order]) for order in orders})
        if len(choices) > 1:
            raise BadCell(
                index,
                f"it could be {' or '.join(choices)}, and no other date in the column settles it. "
                "Write dates year first, such as 2024-03-31",
            )
    order = min(orders)
    return np.array([reading[order] for reading in readings], dtype="datetime64[us]")


def _readings(day: str) -> dict[str, dt.date | None]:
    """The date that `day` spells under each order of day, month and year that fits it."""
    day = re.sub(r"(?<=\d)(st|nd|rd|th)\b( of)?", "", _WEEKDAY.sub("", day)).strip(" .")
    with suppress(ValueError):
        if certain := _in_any_order(day):
            return dict.fromkeys(_ORDERS, certain)
    found = re.fullmatch(r"(\d\d?) ?([-/.]) ?(\d\d?) ?\2 ?(\d\d|\d{4})", day)
    if not found:
        return {}
    first, mark, second, last = found.groups()
    fields = {"dmy": (last, second, first), "mdy": (last, first, second)}
    if mark == "-" and len(first) == len(last) == 2:
        fields["ymd"] = (first, second, last)
    readings: dict[str, dt.date | None] = {}
    for order, (year, month, date) in fields.items():
        with suppress(ValueError):
            readings[order] = dt.date(_year(year), int(month), int(date))
    return readings


def _in_any_order(day: str) -> dt.date | None:
    """A date whose spelling leaves no doubt. A year, quarter, month or week gives its first day."""
    if found := re.fullmatch(r"(\d{4})(?:[-/.年] ?(\d\d?)(?:[-/.月] ?(\d\d?)日?)?)?", day):
        if not found[2] and not 1800 <= int(day) <= 2200:
            return None
        return dt.date(int(found[1]), int(found[2] or 1), int(found[3] or 1))
    if found := re.fullmatch(r"((?:19|20)\d\d)(\d\d)(\d\d)", day):
        return dt.date(*map(int, found.groups()))
    if found := re.fullmatch(r"(\d\d?)[-/.](\d{4})", day):
        return dt.date(int(found[2]), int(found[1]), 1)
    if found := re.fullmatch(r"(\d{4})[- ]?w(\d\d)", day):
        return dt.date.fromisocalendar(int(found[1]), int(found[2]), 1)
    if found := re.fullmatch(r"(\d{4})[- ]?q([1-4])|q([1-4])[- ]?(\d{4})", day):
        return dt.date(int(found[1] or found[4]), 3 * int(found[2] or found[3]) - 2, 1)
    words, digits = re.findall(r"[^\W\d]+", day), re.findall(r"\d+", day)
    if len(words) != 1 or len(words[0]) < 3 or not 1 <= len(digits) <= 2:
        return None
    month = next((n for n, name in enumerate(_MONTHS, 1) if name.startswith(words[0])), 0)
    date, year = sorted(["1", *digits][-2:], key=lambda part: len(part) == 4)
    if len(date) > 2 or len(year) not in ((2, 4) if len(digits) == 2 else (4,)):
        return None
    return dt.date(_year(year), month, int(date))


def _year(digits: str) -> int:
    year = int(digits)
    return year if len(digits) == 4 else year + (2000 if year < 69 else 1900)  # as POSIX does
