"""The languages that a model can be trained on: built in, a pattern, or labelled strings."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, pairwise

import numpy as np

from livepapers.errors import InputError, quote
from livepapers.parity.patterns import Automaton
from livepapers.parity.strings import Examples, Floats, Group, Tokens, decode, encode


@dataclass(frozen=True)
class BuiltIn:
    title: str  # part of saved links
    rule: str  # completes "Say yes if ..."
    accepts: Callable[[str], object]

    def labels(self, tokens: Tokens) -> Floats:
        return np.array([1.0 if self.accepts(decode(row)) else -1.0 for row in tokens])


@dataclass(frozen=True)
class Regex:
    """The strings that a pattern matches in full. 0 and 1 may stand for a and b."""

    pattern: str
    _automaton: Automaton = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if not isinstance(self.pattern, str):
            raise InputError(f"The pattern is {quote(self.pattern)}; it must be text.")
        object.__setattr__(self, "_automaton", Automaton(self.pattern))

    @property
    def title(self) -> str:
        return f"The pattern {self.pattern}"

    @property
    def rule(self) -> str:
        return f"the whole string matches {self.pattern}"

    def labels(self, tokens: Tokens) -> Floats:
        return np.where(self._automaton.matches(tokens), 1.0, -1.0)


@dataclass(frozen=True)
class LabelledStrings:
    """A table that `read_strings` has checked: distinct strings of a and b, in sorted order."""

    title: str
    members: tuple[str, ...] = field(repr=False)
    others: tuple[str, ...] = field(repr=False)
    notices: tuple[str, ...] = field(default=(), compare=False)
    rule = "the table labels it yes"

    @cached_property
    def examples(self) -> Examples:
        rows = [(string, 1.0) for string in self.members] + [(s, -1.0) for s in self.others]
        rows.sort(key=lambda row: (len(row[0]), row[0]))
        groups = []
        for _, same_length in groupby(rows, key=lambda row: len(row[0])):
            strings, labels = zip(*same_length, strict=True)
            tokens = np.array([encode(string) for string in strings])
            groups.append(Group(tokens, np.array(labels), len(labels)))
        return tuple(groups)

    def labels(self, tokens: Tokens) -> Floats:
        """0 for a string that the table does not list."""
        known = dict.fromkeys(self.members, 1.0) | dict.fromkeys(self.others, -1.0)
        return np.array([known.get(decode(row), 0.0) for row in tokens])


Language = BuiltIn | Regex | LabelledStrings


def _tomita_3(string: str) -> bool:
    runs = [(letter, len(list(run)) % 2) for letter, run in groupby(string)]
    return (("a", 1), ("b", 1)) not in pairwise(runs)


BUILT_IN = {
    "even_pairs": BuiltIn(
        "Even pairs", "the first and last letters match", lambda s: s[0] == s[-1]
    ),
    "parity": BuiltIn("Parity", "the number of b's is even", lambda s: s.count("b") % 2 == 0),
    "odd_pairs": BuiltIn("Odd pairs", "the first and last letters differ", lambda s: s[0] != s[-1]),
    "starts_with_a": BuiltIn("Starts with a", "the first letter is a", lambda s: s[0] == "a"),
    "ends_with_a": BuiltIn("Ends with a", "the last letter is a", lambda s: s[-1] == "a"),
    "ends_with_ab": BuiltIn("Ends with ab", "the string ends in ab", lambda s: s.endswith("ab")),
    "third_last_a": BuiltIn(
        "Third from last is a", "the third letter from the end is a", lambda s: s[-3:-2] == "a"
    ),
    "last_two_equal": BuiltIn(
        "Last two equal",
        "the last two letters match, or there is only one",
        lambda s: len(set(s[-2:])) == 1,
    ),
    "first_two_equal": BuiltIn(
        "First two equal",
        "the first two letters match, or there is only one",
        lambda s: len(set(s[:2])) == 1,
    ),
    "contains_b": BuiltIn("Contains b", "there is at least one b", lambda s: "b" in s),
    "contains_ab": BuiltIn("Contains ab", "ab occurs somewhere", lambda s: "ab" in s),
    "contains_aa": BuiltIn("Contains aa", "aa occurs somewhere", lambda s: "aa" in s),
    "a_then_b": BuiltIn("All a's before all b's", "no a follows a b", lambda s: "ba" not in s),
    "even_length": BuiltIn("Even length", "the length is even", lambda s: len(s) % 2 == 0),
    "majority": BuiltIn(
        "Majority of a", "there are more a's than b's", lambda s: 2 * s.count("a") > len(s)
    ),
    "count_mod_3": BuiltIn(
        "Count of b divisible by 3",
        "the number of b's is divisible by 3",
        lambda s: s.count("b") % 3 == 0,
    ),
    "palindrome": BuiltIn("Palindrome", "it reads the same backwards", lambda s: s == s[::-1]),
    "tomita_1": BuiltIn("Tomita 1: only a's", "every letter is a", lambda s: "b" not in s),
    "tomita_2": BuiltIn(
        "Tomita 2: ab repeated", "it is ab, abab and so on", lambda s: s == "ab" * (len(s) // 2)
    ),
    "tomita_3": BuiltIn(
        "Tomita 3: no odd a's, then odd b's",
        "no odd-length run of a is directly followed by an odd-length run of b",
        _tomita_3,
    ),
    "tomita_4": BuiltIn("Tomita 4: no bbb", "bbb occurs nowhere", lambda s: "bbb" not in s),
    "tomita_5": BuiltIn(
        "Tomita 5: both counts even",
        "the numbers of a's and of b's are both even",
        lambda s: s.count("a") % 2 == s.count("b") % 2 == 0,
    ),
    "tomita_6": BuiltIn(
        "Tomita 6: counts equal modulo 3",
        "the numbers of a's and of b's differ by a multiple of 3",
        lambda s: (s.count("a") - s.count("b")) % 3 == 0,
    ),
    "tomita_7": BuiltIn(
        "Tomita 7: at most four runs",
        "it is some b's, a's, b's and a's, in that order, any of which may be missing",
        lambda s: s.count("ab") <= 1,
    ),
}
