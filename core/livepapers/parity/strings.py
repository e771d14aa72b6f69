"""Strings over two letters, as arrays of 0 (a) and 1 (b), grouped by length."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from livepapers.errors import InputError, quote

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Tokens = NDArray[np.uint8]
"""Strings of one length, one a row."""

LONGEST = 64
LETTERS = {"a": 0, "b": 1, "0": 0, "1": 1}


@dataclass(frozen=True, eq=False)
class Group:
    """Labelled strings of one length, which together stand for `population` strings."""

    tokens: Tokens
    labels: Floats  # +1 for a member of the language, else -1
    population: float

    @property
    def length(self) -> int:
        return int(self.tokens.shape[1])

    def subset(self, rows: Integers) -> "Group":
        share = len(rows) / len(self.labels)
        return Group(self.tokens[rows], self.labels[rows], self.population * share)


Examples = tuple[Group, ...]


def encode(text: str, place: str = "The string") -> Tokens:
    """The tokens of a string of a and b, or of 0 and 1."""
    letters = text.strip().lower()
    if not letters:
        raise InputError(f"{place} is empty; the model needs at least one letter.")
    if len(letters) > LONGEST:
        raise InputError(f"{place} has {len(letters):,} letters; the limit is {LONGEST}.")
    for position, letter in enumerate(letters, 1):
        if letter not in LETTERS:
            raise InputError(
                f"{place} is {quote(text)}, with {quote(letter)} at position {position}. "
                "Use only a and b, or only 0 and 1."
            )
    if not (letters.isalpha() or letters.isdigit()):
        raise InputError(f"{place} is {quote(text)}. Use a and b, or 0 and 1, but not both kinds.")
    return np.array([LETTERS[letter] for letter in letters], dtype=np.uint8)


def decode(tokens: Tokens) -> str:
    return (tokens + np.uint8(ord("a"))).tobytes().decode()


def strings_of(length: int, at_most: int, seed: int = 0) -> Tokens:
    """Every string of this length or, if there are more than `at_most`, a random sample."""
    if 2**length <= at_most:
        numbers = np.arange(2**length, dtype=np.uint64)
    else:
        generator = np.random.default_rng([seed, length])
        if length < 63:
            numbers = generator.choice(2**length, at_most, replace=False).astype(np.uint64)
        else:  # past what `choice` can index, and a repeat is too rare to matter
            numbers = generator.integers(2**length, size=at_most, dtype=np.uint64)
    shifts = np.arange(length, dtype=np.uint64)[::-1]
    return ((numbers[:, None] >> shifts) & np.uint64(1)).astype(np.uint8)
