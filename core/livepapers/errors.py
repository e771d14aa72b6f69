"""The one error that users' input can raise, and the checks that raise it."""

import math
import numbers
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress


class InputError(ValueError):
    """Bad input. The message names the place, the value and what would be right."""


def check_range(name: str, value: object, low: float, high: float, *, whole: bool = False) -> None:
    """Require a finite number from `low` to `high`, both included."""
    kind = numbers.Integral if whole else numbers.Real
    if isinstance(value, kind) and not isinstance(value, bool):
        with suppress(OverflowError):  # a whole number too large for a float
            if math.isfinite(number := float(value)) and low <= number <= high:
                return
    noun = "a whole number" if whole else "a number"
    raise InputError(f"{name} is {quote(value)}; it must be {noun} from {low:,} to {high:,}.")


def check_seed(seed: object) -> None:
    check_range("seed", seed, 0, 2**32 - 1, whole=True)


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    """Require one of a few named values."""
    if value not in list(choices):
        listed = ", ".join(repr(choice) for choice in choices)
        raise InputError(f"{name} is {quote(value)}; it must be one of {listed}.")


@contextmanager
def at(place: str) -> Iterator[None]:
    """Start the message of any bad input in this block with where it is."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error


def quote(value: object, limit: int = 60) -> str:
    """A user's value as a message shows it: text in quotes, and cut if it is long."""
    text = str(value)
    short = text if len(text) <= limit else text[: limit - 1] + "…"
    return repr(short) if isinstance(value, str) else short
