"""Dates as people spell them. The order of day and month comes from the whole column."""

import datetime as dt
import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from livepapers.tables.cells import BadCell, Cells, blanks, convert_distinct, mask, refuse_first

Dates = NDArray[np.datetime64]
NOT_A_DATE = "it must be a date, such as 2024-03-31"

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? *")
_TIME_STARTS = "(?i)(t|,?[ \u00a0]+(at )?)[0-9][0-9]?:"
_TIME = re.compile(
    r"(t|,? ?(at )?)(?P<hour>\d\d?):(?P<minute>[0-5]\d)"
    r"(:(?P<second>[0-5]\d)([.,](?P<fraction>\d+))?)?"
    r" ?((?P<half>[ap])\.?m\.?)? ?(z|utc|gmt)?"
    r" ?((?P<sign>[-+])(?P<zone_hours>[01]\d):?(?P<zone_minutes>[0-5]\d)?)?"
)
_LONGEST = 100
_SLICE = 4096
_ORDERS = ("dmy", "mdy", "ymd")


def looks_like_date(cell: str) -> bool:
    return len(cell) <= _LONGEST and bool(_readings(re.split(_TIME_STARTS, cell.lower())[0]))


def parse_dates(text: Cells) -> Dates:
    """Microsecond timestamps, with NaT for blanks. Times with a zone become UTC."""
    for zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid):
            text[:1].cast(pa.timestamp("us", zone))  # a failing cast is slow on a long column
            return _to_numpy(text.cast(pa.timestamp("us", zone)))
    return convert_distinct(pc.if_else(blanks(text), "", text), _parse_spelled)


def _to_numpy(stamps: Cells) -> Dates:
    return np.array(stamps.to_numpy(zero_copy_only=False), dtype="datetime64[us]")


def _parse_spelled(text: Cells) -> Dates:
    refuse_first(mask(pc.greater(pc.binary_length(text), _LONGEST)), NOT_A_DATE)
    # Cut before the time of day: a long column has few distinct days, and few distinct times.
    ends = pc.find_substring_regex(text, _TIME_STARTS).to_numpy()
    days, times = _cut(text, ends)
    values = convert_distinct(days, _resolve)
    refuse_first(np.isnat(values) & (ends >= 0), NOT_A_DATE)
    values += convert_distinct(times, _times_of_day)
    return values


def _cut(text: Cells, ends: NDArray[np.int64]) -> tuple[Cells, Cells]:
    """Each cell's bytes before and from its position in `ends`, where -1 means its end."""
    days, times, raw = (
        text,
        pa.repeat(pa.scalar("", text.type), len(text)),
        text.cast("large_binary"),
    )
    for end in np.unique(ends[ends >= 0]).tolist():
        days = pc.if_else(ends == end, pc.binary_slice(raw, 0, end).view(text.type), days)
        times = pc.if_else(ends == end, pc.binary_slice(raw, end, _LONGEST).view(text.type), times)
    return days, times


def _tidy(text: Cells) -> Iterator[str]:
    """A slice at a time, so that a long column of something else is refused at once."""
    for start in range(0, len(text), _SLICE):
        for cell in text[start : start + _SLICE].to_pylist():
            yield " ".join(cell.lower().split())


def _times_of_day(text: Cells) -> NDArray[np.timedelta64]:
    micros = np.array([_microseconds(time) for time in _tidy(text)])
    refuse_first(np.isnan(micros), "its time must look like 14:30, 2:30 PM or 14:30:00+01:00")
    return micros.astype(np.int64).astype("timedelta64[us]")


def _microseconds(time: str) -> float:
    """After midnight UTC, or NaN if this is no time of day."""
    if not (found := _TIME.fullmatch(time)):
        return np.nan if time else 0.0
    hour, minute, second = (int(found[part] or 0) for part in ("hour", "minute", "second"))
    if hour > (12 if found["half"] else 23):
        return np.nan
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"] == "p")
    zone = int(found["zone_hours"] or 0) * 60 + int(found["zone_minutes"] or 0)
    minutes = hour * 60 + minute - (-zone if found["sign"] == "-" else zone)
    return (minutes * 60 + second) * 1e6 + int((found["fraction"] or "")[:6].ljust(6, "0"))


def _resolve(text: Cells) -> Dates:
    """Each day, read in an order that fits them all."""
    orders, days, readings = set(_ORDERS), [], []
    for index, day in enumerate(_tidy(text)):
        days.append(day)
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
