"""The time axis of a forecast log: dates or period numbers, which must be evenly spaced."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from livepapers.errors import InputError
from livepapers.tables import Table
from livepapers.wording import plural

Stamps = NDArray[Any]  # datetime64, or period numbers
_HOUR = np.timedelta64(1, "h")


def read_stamps(table: Table, column: str) -> Stamps:
    try:
        return table.dates(column)
    except InputError as not_dates:
        try:
            first = table.preview(1, len(table.columns))[column].iloc[0]
            float(first.replace(",", "."))
        except ValueError:
            raise not_dates from None
        if len(first) == 8 and first.isdigit():  # 20240131
            raise
        return table.numbers(column)


def label(stamp: Any) -> str:
    if isinstance(stamp, np.datetime64):
        return str(np.datetime_as_string(stamp, "s")).removesuffix("T00:00:00").replace("T", " ")
    return f"{stamp:.12g}"


def first_uneven(stamps: Stamps) -> int | None:
    """The first of these sorted, distinct stamps that breaks their rhythm, if one does.

    Calendar months, working days and local days across a clock change all count as even.
    """
    if len(stamps) < 3:
        return None
    steps = np.diff(stamps)
    if stamps.dtype.kind != "M":
        rhythms = [~np.isclose(steps, _usual(steps), rtol=1e-6, atol=0)]
    else:
        rhythms = [steps != _usual(steps)]
        if steps.min() >= 23 * _HOUR:
            rhythms.append(np.abs(steps - _usual(steps)) > _HOUR)
            days = stamps.astype("datetime64[D]")
            if np.is_busday(days).all():
                rhythms.append(np.busday_count(days[:-1], days[1:]) != 1)
        if steps.min() >= 27 * 24 * _HOUR:
            months = np.diff(stamps.astype("datetime64[M]"))
            rhythms.append(months != _usual(months))
    breaks = min(rhythms, key=np.count_nonzero)
    return int(breaks.argmax()) + 1 if breaks.any() else None


def _usual(steps: Stamps) -> Any:
    values, counts = np.unique(steps, return_counts=True)
    return values[counts.argmax()]


def require_even(stamps: Stamps, place: Callable[[int], str]) -> None:
    """Refuse sorted stamps that repeat or are uneven. `place` names where each is in the file."""
    if len(repeated := np.flatnonzero(stamps[1:] == stamps[:-1])):
        at = int(repeated[0]) + 1
        raise InputError(
            f"{place(at)} repeats {label(stamps[at])}. A log of counts needs one row per period: "
            "add up the rows of that period, or correct the date."
        )
    if (uneven := first_uneven(stamps)) is not None:
        steps = np.diff(stamps)
        raise InputError(
            f"{place(uneven)} is {label(stamps[uneven])}, which is {_span(steps[uneven - 1])} "
            f"after the period before it, where the usual step is {_span(_usual(steps))}. Periods "
            "must be evenly spaced: correct the date or, in a log of counts, give a missing period "
            "a row with its prediction and 0 trials."
        )


def _span(step: Any) -> str:
    if not isinstance(step, np.timedelta64):
        return f"{step:.12g}"
    seconds = float(step / np.timedelta64(1, "s"))
    units = (("day", 86_400), ("hour", 3_600), ("minute", 60))
    unit, size = next((pair for pair in units if seconds >= pair[1]), ("second", 1))
    return f"{seconds / size:.4g} {plural(unit, seconds / size)}"
