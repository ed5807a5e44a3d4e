"""Turns the body of an RLE, or a grid of characters, into runs.

It is NumPy over a chunk at a time: fast on a soup, with no compiler to load for a glider.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from lifecore.life.formats.parse_error import ParseError, line_at, located
from lifecore.life.formats.runs import FARTHEST, Runs, States, check_reach
from lifecore.life.limits import Limits

_CHUNK = 1 << 16
_LONGEST_COUNT = 19  # digits: the most that always fit in 64 bits
_HARMLESS_COUNT = 12  # digits: a chunk of such counts cannot overflow
_OVERFLOW_NEAR = FARTHEST + FARTHEST // 2

# Characters are translated to these codes; a digit's code is its value.
_DEAD, _ALIVE, _NEW_ROW, _WRONG = 10, 11, 12, 13
_LETTER, _PREFIX = 32, 64  # A is _LETTER + 1, and the first prefix is _PREFIX + 1
_DIGITS = bytes(range(10))
_PREFIXES = bytes(range(_PREFIX, 256))
_NO_DIGITS = np.full(2, _DEAD, np.uint8)

LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWX"

Number = TypeVar("Number", np.int64, np.float64)


@dataclass(frozen=True)
class Alphabet:
    dead: str
    alive: str
    new_row: str
    ignored: str
    counts: bool
    explain: Callable[[str], str]
    """Says why a character outside the alphabet is refused."""
    prefixes: str = ""
    """If there are any, A to X are the states 1 to 24, and each prefix adds 24 more."""

    def table(self) -> bytes:
        table = bytearray([_WRONG]) * 256
        if self.counts:
            table[ord("0") : ord("9") + 1] = _DIGITS
        for letters, code in ((self.dead, _DEAD), (self.alive, _ALIVE), (self.new_row, _NEW_ROW)):
            for letter in letters:
                table[ord(letter)] = code
        for letters, base in (
            ((LETTERS, _LETTER), (self.prefixes, _PREFIX)) if self.prefixes else ()
        ):
            for number, letter in enumerate(letters, 1):
                table[ord(letter)] = base + number
        return bytes(table)


class Scanner:
    """Reads from a top left corner on. Afterwards it can tell how the text ended."""

    def __init__(
        self, text: str, alphabet: Alphabet, limits: Limits, corner: tuple[int, int] = (0, 0)
    ) -> None:
        check_reach(limits, *corner)
        self._text, self._alphabet, self._limits = text, alphabet, limits
        self._left, self._top = self._x, self._y = corner
        self._digits = b""  # a count or a prefix whose letter is in the next chunk
        self._pieces: list[tuple[int, int]] = []

    @property
    def rows(self) -> int:
        return self._y - self._top + (self._x > self._left)

    @property
    def ends_in_count(self) -> bool:
        return bool(self._digits)

    def scan_states(self, spans: Iterable[tuple[int, int]]) -> Iterator[tuple[Runs, States | None]]:
        """Yield the runs in those spans of the text, with their states unless all are 1."""
        table, ignored = self._alphabet.table(), self._alphabet.ignored.encode()
        for self._pieces in _chunks(spans):
            chunk = "".join(self._text[start:stop] for start, stop in self._pieces)
            codes = self._digits + chunk.encode("ascii", "replace").translate(table, ignored)
            if _WRONG in codes:
                offset = self._offset(codes.index(_WRONG))
                message = self._alphabet.explain(self._text[offset])
                raise ParseError(message, line_at(self._text, offset))
            whole = (codes[:-1] if codes[-1:] >= _PREFIXES[:1] else codes).rstrip(_DIGITS)
            if len(codes) - len(whole) > _LONGEST_COUNT + (codes[-1:] >= _PREFIXES[:1]):
                raise self._long_count(len(whole))
            if whole:
                yield self._decode(whole)
            self._digits = codes[len(whole) :]
        if self._digits[-1:] >= _PREFIXES[:1]:
            last, self._digits = self._digits, b""
            yield self._decode(last)

    def _decode(self, whole: bytes) -> tuple[Runs, States | None]:
        codes = np.frombuffer(whole, np.uint8)
        if not self._alphabet.prefixes:
            return self._runs(codes), None
        letters = (codes > _LETTER) & (codes < _PREFIX)
        # A prefix with no letter after it is a cell in state 1, as in Golly.
        states = np.where(letters, codes - _LETTER, codes >= _ALIVE).astype(np.uint16)
        prefixes = np.flatnonzero((codes[:-1] > _PREFIX) & letters[1:])
        states[prefixes + 1] += (codes[prefixes] - _PREFIX) * np.uint16(len(LETTERS))
        if states.max() > 255:
            line = line_at(self._text, self._offset(int(states.argmax())))
            message = f"The pattern is damaged: a cell has state {states.max()}, which is over 255."
            raise ParseError(message, line)
        codes = np.delete(np.where(codes > _LETTER, np.uint8(_ALIVE), codes), prefixes)
        return self._runs(codes), np.delete(states, prefixes)[codes == _ALIVE].astype(np.uint8)

    def _runs(self, codes: NDArray[np.uint8]) -> Runs:
        counts, new_rows = self._counts(codes), np.flatnonzero(codes == _NEW_ROW)
        alive = np.flatnonzero(codes == _ALIVE)
        lengths = counts.view(np.int64).take(alive)
        ends, rows = self._walk(counts.view(np.int64), new_rows)
        self._x, self._y = int(ends[-1]), int(rows[-1])
        self._check_far(self._x, self._y, len(codes) - 1)
        cuts = np.concatenate(([0], alive.searchsorted(new_rows), [len(alive)]))
        return Runs(rows.repeat(cuts[1:] - cuts[:-1]), ends.take(alive) - lengths, lengths)

    def _counts(self, codes: NDArray[np.uint8]) -> NDArray[np.uint64]:
        """Return, at each letter, the count before it or 1, and at each digit 0."""
        padded = np.concatenate((_NO_DIGITS, codes))
        before, digits = padded[1:-1], padded < _DEAD
        letters = ~digits[2:]
        counted = letters & digits[1:-1]
        counts = (before * counted + (letters ^ counted)).astype(np.uint64)
        longer = np.flatnonzero(counted & digits[:-2])
        power = 1
        while len(longer):
            if power == _LONGEST_COUNT:
                raise self._long_count(int(longer[0]) - power)
            counts[longer] += before[longer - power].astype(np.uint64) * np.uint64(10**power)
            power += 1
            longer = longer[before[longer - power] < _DEAD]
        round_counts = np.flatnonzero(counted & (before == 0))
        if len(zeros := round_counts[counts[round_counts] == 0]):
            line = line_at(self._text, self._offset(int(zeros[0]) - 1))
            raise ParseError("The pattern is damaged: a run cannot have a count of 0.", line)
        if power > _HARMLESS_COUNT:
            # Floats show whether the exact sums would overflow.
            xs, ys = self._walk(counts.astype(np.float64), np.flatnonzero(codes == _NEW_ROW))
            self._check_far(int(xs.max()), int(ys.max()), int(counts.argmax()))
        return counts

    def _walk(
        self, steps: NDArray[Number], new_rows: NDArray[np.int64]
    ) -> tuple[NDArray[Number], NDArray[Number]]:
        """Return the x after each code, which takes the place of `steps`, and the y of each row."""
        ys = np.concatenate(([self._y], steps[new_rows])).cumsum()
        steps[new_rows] = 0
        if len(new_rows):
            # Each new row steps back over the one before.
            steps[new_rows] = -np.add.reduceat(steps, np.concatenate(([0], new_rows)))[:-1]
            steps[new_rows[:1]] -= self._x
            steps[new_rows[:1]] += self._left
        steps[:1] += self._x
        return steps.cumsum(out=steps), ys

    def _check_far(self, x: int, y: int, index: int) -> None:
        if max(x, y) > _OVERFLOW_NEAR:
            with located(self._text, self._offset(index)):
                check_reach(self._limits, x, y)

    def _long_count(self, index: int) -> ParseError:
        return ParseError(
            f"A run count is too large: it has over {_LONGEST_COUNT} digits, and the limit on "
            f"coordinates (LIFECTL_MAX_COORDINATE) is at most {FARTHEST:,}.",
            line_at(self._text, self._offset(index)),
        )

    def _offset(self, index: int) -> int:
        """Return where in the text one of this chunk's codes came from."""
        places = (at for start, stop in self._pieces for at in range(start, stop))
        kept = [at for at in places if self._text[at] not in self._alphabet.ignored]
        return kept[min(max(index - len(self._digits), 0), len(kept) - 1)] if kept else 0


def _chunks(spans: Iterable[tuple[int, int]]) -> Iterator[list[tuple[int, int]]]:
    """Yield the spans cut and grouped so that each group has about a chunk's characters."""
    pieces, size = [], 0
    for start, stop in spans:
        for cut in range(start, stop, _CHUNK):
            pieces.append((cut, min(cut + _CHUNK, stop)))
            if (size := size + pieces[-1][1] - cut) >= _CHUNK:
                yield pieces
                pieces, size = [], 0
    if pieces:
        yield pieces
