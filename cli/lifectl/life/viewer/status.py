"""The line below the picture: how the world stands."""

import time
from collections import deque
from fractions import Fraction
from typing import NamedTuple

import typer

from lifecore.text import escape_controls
from lifectl.life.drawing.camera import Cell
from lifectl.life.drawing.frame import Frame
from lifectl.life.summary import figure
from lifectl.life.viewer.legend import ACCENT

_BARS = "▁▂▃▄▅▆▇█"
_SHORTEST_SPARKLINE, _LONGEST_SPARKLINE = 6, 60


class Sparkline:
    """The populations of the latest frames."""

    def __init__(self) -> None:
        self._points: deque[tuple[int, int]] = deque(maxlen=_LONGEST_SPARKLINE)

    def add(self, generation: int, population: int) -> None:
        while self._points and self._points[-1][0] >= generation:
            self._points.pop()
        self._points.append((generation, population))

    def draw(self, width: int) -> str:
        values = [population for _, population in self._points][-width:]
        low, spread = min(values), max(values) - min(values) or 1
        return "".join(_BARS[(value - low) * (len(_BARS) - 1) // spread] for value in values)


class Speedometer:
    """The mean speed of someone else's step, from the first advance that was seen."""

    def __init__(self) -> None:
        self.reading = ""
        self._latest: int | None = None
        self._start: tuple[int, float] | None = None

    def add(self, frame: Frame) -> None:
        if not frame.stepping:
            self.reading, self._start = "", None
        elif self._latest is not None and frame.generation > self._latest:
            if self._start:
                first, since = self._start
                self.reading = rate((frame.generation - first) / Fraction(time.monotonic() - since))
            else:
                self._start = frame.generation, time.monotonic()
        self._latest = frame.generation if frame.stepping else None


class _Field(NamedTuple):
    need: int
    """Fields are left out of a narrow line, the least needed first."""
    label: str
    value: str


def status_line(
    title: str, frame: Frame, place: Cell, motion: str, speed: str, sparkline: Sparkline, width: int
) -> str:
    """Return the line. Numbers are exact, unless one alone would take half of it."""
    ratio, digits = frame.camera.lens.ratio, max(width * 2 // 5, 12)
    fields = [
        _Field(7, "", motion),
        _Field(1, "", escape_controls(title).replace("\n", " ")[-20:]),
        _Field(8, "gen ", figure(frame.generation, digits)),
        _Field(6, "pop ", figure(frame.population, digits // 2 + 6)),
        _Field(3, "", _shortened(escape_controls(str(frame.rule)), width // 4)),
        _Field(4, "", speed),
        _Field(0, "zoom ", f"{ratio.denominator}:{figure(ratio.numerator, 6)}"),
        _Field(5, "xy ", ",".join(figure(each, digits, commas=False) for each in place)),
    ]
    fields = [field for field in fields if field.value]
    for least in sorted(fields)[:-1]:
        if width - _length(fields) >= (_SHORTEST_SPARKLINE if least.need < 3 else -2):
            break
        fields.remove(least)
    parts = [typer.style(label, dim=True) + value for _, label, value in fields]
    if (room := width - _length(fields)) > 0:
        parts.append(typer.style(sparkline.draw(room).rjust(room), fg=ACCENT))
    return "  ".join(parts)


def rate(value: float | Fraction) -> str:
    return (f"{float(value):.1g}" if value < 1 else figure(round(value), 7)) + " gen/s"


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= max(most, 12) else text[: max(most, 12) - 3] + "..."


def _length(fields: list[_Field]) -> int:
    return sum(len(label) + len(value) + 2 for _, label, value in fields)
