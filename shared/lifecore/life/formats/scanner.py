"""Turns the body of an RLE, or a grid of characters, into runs.

It is NumPy over a chunk at a time: fast on a soup, with no compiler to load for a glider.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from lifecore.life.formats.fault import Fault, line_at, located
from lifecore.life.formats.runs import FARTHEST, Runs, check_reach
from lifecore.life.limits import Limits

_CHUNK = 1 << 16
_LONGEST_COUNT = 19  # digits: the most that always fit in 64 bits
_OVERFLOW_NEAR = FARTHEST + FARTHEST // 2

# Characters are translated to these codes; a digit's code is its value.
_DEAD, _ALIVE, _NEW_ROW, _WRONG = 10, 11, 12, 13
_DIGITS = bytes(range(10))

Number = TypeVar("Number", np.int64, np.float64)


@dataclass(frozen=True)
class Alphabet:
    dead: str
    alive: str
    new_row: str
    ignored: str
    counts: bool
    complaint: Callable[[str], str]
    """Says why a character outside the alphabet is refused."""

    def table(self) -> bytes:
        table = bytearray([_WRONG]) * 256
        if self.counts:
            table[ord("0") : ord("9") + 1] = _DIGITS
        for letters, code in ((self.dead, _DEAD), (self.alive, _ALIVE), (self.new_row, _NEW_ROW)):
            for letter in letters:
                table[ord(letter)] = code
        return bytes(table)


class Scanner:
    """Reads from a top left corner on. Afterwards it can tell how the text ended."""

    def __init__(
        self, text: str, alphabet: Alphabet, limits: Limits, corner: tuple[int, int] = (0, 0)
    ) -> None:
        check_reach(limits, *corner)
        self._text, self._alphabet, self._limits = text, alphabet, limits
        self._left, self._top = self._x, self._y = corner
        self._digits = b""  # a count whose letter is in the next chunk
        self._start = 0

    @property
    def rows(self) -> int:
        return self._y - self._top + (self._x > self._left)

    @property
    def ends_in_count(self) -> bool:
        return bool(self._digits)

    def scan(self, start: int, stop: int) -> Iterator[Runs]:
        table, ignored = self._alphabet.table(), self._alphabet.ignored.encode()
        for self._start in range(start, stop, _CHUNK):
            chunk = self._text[self._start : min(self._start + _CHUNK, stop)]
            codes = self._digits + chunk.encode("ascii", "replace").translate(table, ignored)
            if _WRONG in codes:
                offset = self._offset(codes.index(_WRONG))
                complaint = self._alphabet.complaint(self._text[offset])
                raise Fault(complaint, line_at(self._text, offset))
            whole = codes.rstrip(_DIGITS)
            if len(codes) - len(whole) > _LONGEST_COUNT:
                raise self._long_count(len(whole))
            if whole:
                yield self._runs(np.frombuffer(whole, np.uint8))
            self._digits = codes[len(whole) :]

    def _runs(self, codes: NDArray[np.uint8]) -> Runs:
        places = np.flatnonzero(codes >= _DEAD)
        letters, counts = codes.take(places), self._counts(codes, places)
        new_rows = np.flatnonzero(letters == _NEW_ROW)
        if counts.max() >= 1 << 40:
            # Floats show whether the exact sums below would overflow.
            xs, ys = self._walk(counts.astype(np.float64), new_rows)
            self._check_far(int(xs.max()), int(ys.max()), int(places[counts.argmax()]))
        lengths = counts.view(np.int64)
        ends, rows = self._walk(lengths, new_rows)
        self._x, self._y = int(ends[-1]), int(rows[-1])
        self._check_far(self._x, self._y, int(places[-1]))
        alive = np.flatnonzero(letters == _ALIVE)
        lengths = lengths.take(alive)
        per_row = np.diff(np.searchsorted(alive, new_rows), prepend=0, append=len(alive))
        return Runs(np.repeat(rows, per_row), ends.take(alive) - lengths, lengths)

    def _counts(self, codes: NDArray[np.uint8], places: NDArray[np.int64]) -> NDArray[np.uint64]:
        """The count before each letter, or 1."""
        # Index -1 is the last code, which is a letter, so it ends a count at the very start.
        units = codes.take(places - 1)
        counted = units < _DEAD
        counts = (units * counted + ~counted).astype(np.uint64)
        longer = np.flatnonzero(counted & (codes.take(places - 2, mode="wrap") < _DEAD))
        for power in range(1, _LONGEST_COUNT + 1):
            if not len(longer):
                break
            if power == _LONGEST_COUNT:
                raise self._long_count(int(places[longer[0]]) - power)
            at = places[longer] - power - 1
            counts[longer] += codes[at].astype(np.uint64) * np.uint64(10**power)
            longer = longer[codes[at - 1] < _DEAD]
        if not counts.all():
            line = line_at(self._text, self._offset(int(places[counts.argmin()]) - 1))
            raise Fault("The pattern is damaged: a run cannot have a count of 0.", line)
        return counts

    def _walk(
        self, counts: NDArray[Number], new_rows: NDArray[np.int64]
    ) -> tuple[NDArray[Number], NDArray[Number]]:
        """The x after each letter, and the y of each row."""
        ys = np.cumsum(np.insert(counts[new_rows], 0, self._y))
        steps = counts.copy()
        steps[new_rows] = 0
        steps[:1] += self._x
        if len(new_rows):
            # Each new row steps back over the one before.
            steps[new_rows] = -np.add.reduceat(steps, np.insert(new_rows, 0, 0))[:-1]
            steps[new_rows[:1]] += self._left
        return np.cumsum(steps), ys

    def _check_far(self, x: int, y: int, index: int) -> None:
        if max(x, y) > _OVERFLOW_NEAR:
            with located(self._text, self._offset(index)):
                check_reach(self._limits, x, y)

    def _long_count(self, index: int) -> Fault:
        return Fault(
            f"A run count is too large: it has over {_LONGEST_COUNT} digits, and the limit on "
            f"coordinates (LIFECTL_MAX_COORDINATE) is at most {FARTHEST:,}.",
            line_at(self._text, self._offset(index)),
        )

    def _offset(self, index: int) -> int:
        """Where in the text one of this chunk's codes came from."""
        chunk = self._text[self._start : self._start + _CHUNK]
        kept = [at for at, char in enumerate(chunk) if char not in self._alphabet.ignored]
        return self._start + kept[max(index - len(self._digits), 0)]
