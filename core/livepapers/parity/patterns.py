"""Regular expressions over two letters, matched in time that no pattern can blow up.

`re` backtracks, and a deterministic automaton can be exponentially large. A pattern is instead
compiled to its position (Glushkov) automaton, and all live positions advance together.
"""

import re
from dataclasses import dataclass
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from livepapers.errors import InputError, quote
from livepapers.parity.strings import LETTERS, Tokens

MAX_CHARACTERS = 200
MAX_POSITIONS = 128  # letters, once counted repeats are written out
MAX_DEPTH = 30
_EITHER = frozenset((0, 1))
_SHORT_REPEATS = {"*": (0, None), "+": (1, None), "?": (0, 1)}
_COUNTED_REPEAT = re.compile(r"\{([0-9]*)(,?)([0-9]*)\}")


@dataclass(frozen=True)
class _Part:
    """An automaton: what each position reads, and where a match may begin, go on and end."""

    reads: tuple[frozenset[int], ...] = ()
    first: frozenset[int] = frozenset()
    last: frozenset[int] = frozenset()
    follows: frozenset[tuple[int, int]] = frozenset()
    optional: bool = True  # matches the empty string

    def join(self, other: "_Part", *, in_sequence: bool) -> "_Part":
        shift, reads = len(self.reads), self.reads + other.reads
        first, last = (frozenset(p + shift for p in ends) for ends in (other.first, other.last))
        follows = self.follows | {(p + shift, q + shift) for p, q in other.follows}
        if not in_sequence:
            optional = self.optional or other.optional
            return _Part(reads, self.first | first, self.last | last, follows, optional)
        return _Part(
            reads,
            self.first | first if self.optional else self.first,
            self.last | last if other.optional else last,
            follows | {(p, q) for p in self.last for q in first},
            self.optional and other.optional,
        )

    def relaxed(self, *, loop: bool, optional: bool) -> "_Part":
        back = {(p, q) for p in self.last for q in self.first} if loop else set()
        follows = self.follows | back
        return _Part(self.reads, self.first, self.last, follows, self.optional or optional)


class _Parser:
    def __init__(self, pattern: str) -> None:
        self.pattern, self.text, self.at = pattern, pattern.lower(), 0

    def fail(self, problem: str, at: int | None = None) -> NoReturn:
        where = (self.at if at is None else at) + 1
        raise InputError(f"The pattern {quote(self.pattern)}, at character {where}: {problem}.")

    def peek(self) -> str:
        while self.text[self.at : self.at + 1].isspace():
            self.at += 1
        return self.text[self.at : self.at + 1]

    def check_size(self, positions: int) -> None:
        if positions > MAX_POSITIONS:
            raise InputError(
                f"The pattern {quote(self.pattern)} has more than {MAX_POSITIONS} letters once "
                "its repeats are written out, which is the limit. Use smaller counts, or *."
            )

    def alternatives(self, depth: int) -> _Part:
        part = self.sequence(depth)
        while self.peek() == "|":
            self.at += 1
            part = part.join(self.sequence(depth), in_sequence=False)
            self.check_size(len(part.reads))
        return part

    def sequence(self, depth: int) -> _Part:
        part = _Part()
        self.at += self.peek() == "^" and not depth  # anchors add nothing to a whole-string match
        while self.peek() not in ("", "|", ")"):
            if self.peek() == "$" and not depth:
                self.at += 1
                if self.peek() not in ("", "|"):
                    self.fail("nothing can follow $")
            else:
                part = part.join(self.repeated(self.atom(depth)), in_sequence=True)
                self.check_size(len(part.reads))
        return part

    def atom(self, depth: int) -> _Part:
        symbol, start = self.peek(), self.at
        self.at += 1
        if symbol == "(":
            if depth == MAX_DEPTH:
                self.fail(f"brackets are nested more than {MAX_DEPTH} deep, the limit", start)
            self.at += 2 * self.text.startswith("?:", self.at)
            if self.peek() == "?":
                self.fail("look-arounds, flags and named groups are not supported")
            part = self.alternatives(depth + 1)
            if self.peek() != ")":
                self.fail("this bracket is never closed", start)
            self.at += 1
            return part
        if symbol in "*+?{":
            self.fail(f"{symbol} has no letter or group before it to repeat", start)
        if symbol == "[":
            reads = self.letter_class(start)
        else:
            reads = _EITHER if symbol == "." else frozenset([self.letter(start)])
        return _Part((reads,), frozenset([0]), frozenset([0]), optional=False)

    def letter(self, at: int) -> int:
        if self.text[at] not in LETTERS:
            allowed = "use a and b (or 0 and 1) with . [ ] ( ) | * + ? and {m,n}"
            self.fail(f"{quote(self.text[at])} is not allowed here; {allowed}", at)
        return LETTERS[self.text[at]]

    def letter_class(self, start: int) -> frozenset[int]:
        end = self.text.find("]", start)
        if end < 0:
            self.fail("this bracket is never closed", start)
        self.at = end + 1
        if self.text[start + 1 : end] in ("a-b", "0-1"):
            return _EITHER
        negated = self.text[start + 1] == "^"
        listed = frozenset(self.letter(at) for at in range(start + 1 + negated, end))
        if not listed:
            self.fail("these brackets hold no letter", start)
        return _EITHER - listed if negated else listed

    def repeated(self, part: _Part) -> _Part:
        if self.peek() not in (*_SHORT_REPEATS, "{"):
            return part
        low, high = self.bounds()
        self.at += self.peek() == "?"  # a lazy repeat accepts the same whole strings
        copies = max(low, 1) if high is None else high
        self.check_size(copies * max(len(part.reads), 1))
        whole = _Part()
        for copy in range(copies):
            loop = high is None and copy == copies - 1
            whole = whole.join(part.relaxed(loop=loop, optional=copy >= low), in_sequence=True)
        return whole

    def bounds(self) -> tuple[int, int | None]:
        if short := _SHORT_REPEATS.get(self.peek()):
            self.at += 1
            return short
        found = _COUNTED_REPEAT.match(self.text, self.at)
        if not found or not (found[1] or found[3]):
            self.fail("write a count as {3}, {2,} or {2,5}")
        low = int(found[1] or 0)
        high = int(found[3]) if found[3] else None if found[2] else low
        if high is not None and high < low:
            self.fail(f"the count {found[0]} runs backwards")
        self.at = found.end()
        return low, high


class Automaton:
    """A compiled pattern. It matches whole strings."""

    def __init__(self, pattern: str) -> None:
        if not pattern.strip():
            raise InputError("The pattern is empty. Try .*ab for strings that end in ab.")
        if len(pattern) > MAX_CHARACTERS:
            raise InputError(
                f"The pattern has {len(pattern):,} characters; the limit is {MAX_CHARACTERS}."
            )
        parser = _Parser(pattern)
        part = parser.alternatives(0)
        if parser.peek():
            parser.fail("this bracket closes nothing")
        size = len(part.reads)
        self._reads = np.array([[token in reads for reads in part.reads] for token in (0, 1)], bool)
        self._first = np.isin(np.arange(size), list(part.first))
        self._last = np.isin(np.arange(size), list(part.last))
        self._follows = np.zeros((size, size), np.float32)  # floats, so that BLAS does the work
        for before, after in part.follows:
            self._follows[before, after] = 1

    def matches(self, tokens: Tokens) -> NDArray[np.bool_]:
        live = self._first & self._reads[tokens[:, 0]]  # (strings, positions)
        for column in tokens.T[1:]:
            live = (live.astype(np.float32) @ self._follows > 0) & self._reads[column]
        return np.asarray((live & self._last).any(axis=1))
