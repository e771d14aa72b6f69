"""Reading a log of predictions and outcomes: counts per period, or one row per outcome."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from livepapers.errors import InputError, quote
from livepapers.files import Source
from livepapers.performative.model import Array
from livepapers.performative.periods import Stamps, first_uneven, label, read_stamps, require_even
from livepapers.tables import Table, read_table

MIN_PERIODS, MAX_PERIODS = 8, 20_000  # five parameters are fitted
MAX_TRIALS = 10**10
_PREDICTIONS = ("prediction", "predictions", "predicted", "forecast", "probability", "theta")
_IN_PERCENT = tuple(
    f"{name} {unit}"
    for name in ("prediction", "forecast")
    for unit in ("(%)", "%", "percent", "pct")
)
OUTCOME_HEADERS = ("outcome", "outcomes", "success", "result", "label", "y")
HEADERS = {
    "prediction": (*_PREDICTIONS, *_IN_PERCENT),
    "successes": ("successes", "positives", "events", "k", *OUTCOME_HEADERS),
    "trials": ("trials", "n", "sample size", "respondents", "total"),
    "date": ("date", "period", "timestamp", "datetime", "time", "day", "week", "month", "quarter"),
}
_TIME_WORD = re.compile(r"\b(date|period|week|month|quarter|year|day|round|t)\b")
_WORDS = {"1": 1, "true": 1, "yes": 1, "y": 1, "0": 0, "false": 0, "no": 0, "n": 0}


@dataclass(frozen=True, eq=False)
class ForecastLog:
    """One entry per period, in order. `prediction` is a probability, from 0 to 1."""

    prediction: Array
    trials: Array
    successes: Array
    periods: Stamps
    notices: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.prediction)

    @property
    def rate(self) -> Array:
        """The observed share of successes, or NaN in a period without trials."""
        return self.successes / np.where(self.trials > 0, self.trials, np.nan)

    def shifted(self) -> "ForecastLog":
        """Each prediction beside the next period's counts, which in a rapid world it moved."""
        return ForecastLog(
            self.prediction[:-1], self.trials[1:], self.successes[1:], self.periods[1:]
        )

    def to_frame(self) -> pd.DataFrame:
        """The log as counts per period, which `read_log` reads back."""
        return pd.DataFrame(
            {
                "date" if self.periods.dtype.kind == "M" else "period": map(label, self.periods),
                "prediction": self.prediction,
                "trials": self.trials.astype(np.int64),
                "successes": self.successes.astype(np.int64),
            }
        )


def read_log(source: Source | pd.DataFrame, name: str | None = None) -> ForecastLog:
    """Read a path, a file's bytes or a data frame.

    It has `prediction` (a probability or a percentage) with either `trials` and `successes` or a
    0/1 `outcome`, and optionally `date` or `period`.
    """
    if isinstance(source, pd.DataFrame):
        return log_from_table(Table.from_frame(source, name or "The table"))
    return log_from_table(read_table(source, name))


def log_from_table(table: Table) -> ForecastLog:
    notices = list(table.notices)
    prediction = _probabilities(table, table.column(*HEADERS["prediction"]), notices)
    dated = time_column(table)
    if table.find(*HEADERS["trials"]) is None:
        outcomes = _outcomes(table, table.column("outcome", *HEADERS["successes"]))
        log = _from_outcomes(table, prediction, outcomes, dated, notices)
    else:
        log = _from_counts(table, prediction, table.column(*HEADERS["successes"]), dated, notices)

    rows = f"{table.place(0)} to {_row(table, len(table) - 1)}"
    if np.ptp(prediction) < 1e-9:
        raise InputError(
            f"{rows}: the prediction is constant, at {prediction[0]:.1%}. Its pull cannot be told "
            "apart from the natural rate unless predictions vary between periods."
        )
    if (observed := np.count_nonzero(log.trials)) < MIN_PERIODS:
        raise InputError(
            f"{rows}: too few periods. There {'is' if observed == 1 else 'are'} {observed} with "
            f"outcomes, and a fit needs at least {MIN_PERIODS}."
        )
    if len(log) > MAX_PERIODS:
        raise InputError(
            f"{table.name} has {len(log):,} periods; the limit is {MAX_PERIODS:,}. Use longer "
            "periods: give rows with one outcome each a shared date, or add up counts."
        )
    return log


def time_column(table: Table) -> str | None:
    """The column of dates or period numbers, by its usual names or else a word in its header."""
    if found := table.find(*HEADERS["date"]):
        return found
    spoken = ((name, name.lower().replace("_", " ")) for name in table.columns)
    named = [name for name, words in spoken if _TIME_WORD.search(words) and "(unused)" not in words]
    taken = [table.find(*HEADERS[role]) for role in ("prediction", "successes", "trials")]
    return next((name for name in named if name not in taken), None)


def _header(table: Table, column: str) -> str:
    """A column's quoted name in the user's file, even after it has been renamed."""
    return table.place(0, column).rpartition(", column ")[2]


def _row(table: Table, index: int) -> str:
    return table.place(index).rpartition(", ")[2]


def _probabilities(table: Table, column: str, notices: list[str]) -> Array:
    values, signed = table.numbers(column), table.percent_signs(column)
    declared = bool(re.search("%|percent|pct", _header(table, column).lower()))

    def cell(index: int) -> str:
        return f"{values[index] * 100:g}%" if signed[index] else f"{values[index]:g}"

    as_percent = np.where(signed, values * 100, values)
    if len(wrong := np.flatnonzero((as_percent < 0) | (as_percent > 100))):
        raise InputError(
            f"{table.place(wrong[0], column)} is {cell(wrong[0])}; a prediction must be a "
            "probability from 0 to 1, or a percentage from 0 to 100."
        )
    percentages = signed | (values > 1)
    fractions = ~signed & (values > 0) & (values < 1)
    if not declared and percentages.any() and fractions.any():
        odd, usual = sorted((percentages, fractions), key=np.count_nonzero)
        one, other = int(odd.argmax()), int(usual.argmax())
        raise InputError(
            f"{table.place(one, column)} is {cell(one)}, but "
            f"{_row(table, other)} is {cell(other)}: the column mixes "
            "probabilities with percentages. Use one scale. If all are percentages, write % after "
            "each, or head the column 'prediction (%)'."
        )
    if not (declared or percentages.any()):
        return values
    if not signed.all():
        notices.append("Predictions were read as percentages.")
    return np.where(signed, values, values / 100)


def _counts(table: Table, column: str) -> Array:
    values = table.numbers(column)
    wrong = (values < 0) | (values > MAX_TRIALS) | (values % 1 != 0) | table.percent_signs(column)
    if wrong.any():
        at = int(wrong.argmax())
        raise InputError(
            f"{table.place(at, column)} is {quote(table.text(column)[at])}; it must be a count: "
            f"a whole number from 0 to {MAX_TRIALS:,}."
        )
    return values


def _outcomes(table: Table, column: str) -> Array:
    try:
        values = table.numbers(column)
    except InputError:
        values = np.array([_WORDS.get(cell.lower(), -1) for cell in table.text(column)], float)
    if (wrong := (values != 0) & (values != 1)).any():
        at = int(wrong.argmax())
        cell = table.text(column)[at]
        raise InputError(
            f"{table.place(at, column)} is {quote(cell) if cell else 'blank'}; one outcome must be "
            "0 or 1 (or yes/no, true/false). If these are counts, add a column named 'trials'."
        )
    return values


def _from_counts(
    table: Table, prediction: Array, column: str, dated: str | None, notices: list[str]
) -> ForecastLog:
    counted = table.column(*HEADERS["trials"])
    trials, successes = _counts(table, counted), _counts(table, column)
    if successes.max() == 1 and trials.max() > 1:  # a row number headed 'n' would look like this
        notices.append(
            f"Column {_header(table, counted)} was read as each period's number of trials. If "
            "each row is one outcome, remove that column."
        )
    if len(over := np.flatnonzero(successes > trials)):
        raise InputError(
            f"{table.place(over[0])} has more successes than trials: {successes[over[0]]:,.0f} "
            f"out of {trials[over[0]]:,.0f}. Correct the row, or check that the columns are not "
            "swapped."
        )
    if dated is None:
        notices.append(
            "No column is named 'date' or 'period', so each row is one period, in the file's order."
        )
        periods = np.arange(1.0, len(trials) + 1)
        return ForecastLog(prediction, trials, successes, periods, tuple(notices))
    stamps = _stamps(table, dated, notices)
    order = np.argsort(stamps, kind="stable")
    require_even(stamps[order], lambda at: table.place(order[at], dated))
    columns = (values[order] for values in (prediction, trials, successes, stamps))
    prediction, trials, successes, stamps = columns
    return ForecastLog(prediction, trials, successes, stamps, tuple(notices))


def _from_outcomes(
    table: Table, prediction: Array, outcomes: Array, dated: str | None, notices: list[str]
) -> ForecastLog:
    stamps: Stamps
    if dated is None:
        stamps = np.cumsum(np.diff(prediction, prepend=np.nan) != 0, dtype=np.float64)
        notices.append(
            "No date column was found, so each run of rows with the same prediction is one period. "
            "If a prediction can stay the same for two periods, add a 'date' or 'period' column."
        )
    else:
        stamps = _stamps(table, dated, notices)
    periods = np.unique(stamps)
    if stamps.dtype.kind == "M" and (len(periods) > MAX_PERIODS or first_uneven(periods)):
        days = stamps.astype("datetime64[D]").astype(stamps.dtype)
        if len(distinct := np.unique(days)) < len(periods):
            notices.append("Outcomes at different times of day were grouped by day.")
            stamps, periods = days, distinct
    require_even(periods, lambda at: table.place(int((stamps == periods[at]).argmax()), dated))

    period = periods.searchsorted(stamps)
    trials = np.bincount(period).astype(np.float64)
    mean = (np.bincount(period, prediction) / trials).round(12)
    if len(differs := np.flatnonzero(np.abs(prediction - mean[period]) > 1e-8)):
        notices.append(
            f"Predictions differ within a period (first in {label(stamps[differs[0]])}), so each "
            "period's mean prediction is used."
        )
    notices.append(f"{len(outcomes):,} outcomes were added up into {len(periods):,} periods.")
    successes = np.bincount(period, outcomes).astype(np.float64)
    return ForecastLog(mean, trials, successes, periods, tuple(notices))


def _stamps(table: Table, column: str, notices: list[str]) -> Stamps:
    stamps = read_stamps(table, column)
    if stamps.dtype.kind != "M" and 30_000 < stamps.min() <= stamps.max() < 60_000:
        notices.append("The dates look like Excel's day numbers, and were read as period numbers.")
    if (early := stamps[1:] < stamps[:-1]).any():
        row = _row(table, int(early.argmax()) + 1)
        notices.append(f"Rows were out of date order (first at {row}) and have been sorted.")
    return stamps
