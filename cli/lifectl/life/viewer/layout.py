"""The picture, the status line and the keys, fitted to the screen."""

import io
import textwrap
import time
from functools import lru_cache

import typer

from lifectl.common.screen import Screen
from lifectl.common.terminal import has_colour, printable, unstyled
from lifectl.life.drawing.frame import Frame
from lifectl.life.viewer.controls import Controls
from lifectl.life.viewer.legend import help_lines, key_lines
from lifectl.life.viewer.playback import Playback
from lifectl.life.viewer.status import Sparkline, Speedometer, rate, status_line

_NOTE_SECONDS = 4


class _Notes(io.StringIO):
    """Stands in for stderr, so that a notice is shown over the picture for a while."""

    _latest, _until = "", 0.0

    def write(self, text: str) -> int:
        if words := text.split():
            self._latest, self._until = " ".join(words), time.monotonic() + _NOTE_SECONDS
        return len(text)

    def current(self) -> str:
        return self._latest if time.monotonic() < self._until else ""


class Layout:
    def __init__(self, screen: Screen, title: str) -> None:
        self.notes = _Notes()
        self._screen, self._title, self._colour = screen, title, has_colour()
        self._size = screen.size
        self._sparkline, self._speedometer = Sparkline(), Speedometer()
        self._painted: tuple[object, ...] = (None,)
        self._picture: list[str] = []
        self._fit_line = lru_cache(64)(self._fitted_line)

    def picture_size(self) -> tuple[int, int]:
        """Return the picture's columns and rows. It keeps at least half of the screen."""
        columns, rows = self._size
        return columns, max(rows - 1 - len(key_lines(False, False, columns)), rows // 2, 1)

    def draw(self, playback: Playback, controls: Controls) -> None:
        if self._screen.size != self._size:
            self._size = self._screen.size
            self._fit_line.cache_clear()
            playback.resize(*self.picture_size())
        # A stroke leaves `strokes` only after a frame has it, so this order never loses one.
        strokes = (*playback.strokes, *filter(None, [controls.stroke]))
        frame = playback.frame
        if frame is None or (frame.camera.columns, frame.camera.rows) != self.picture_size():
            return
        if frame is not self._painted[0]:
            self._sparkline.add(frame.generation, frame.population)
            self._speedometer.add(frame)
        if (frame, strokes, controls.drawing) != self._painted:
            self._painted = frame, strokes, controls.drawing
            painted = frame.with_strokes(strokes).lines(self._colour, controls.drawing)
            self._picture = list(map(printable, painted))
        columns, rows = self._size
        lines = [*self._picture, *map(self._fit_line, self._footer(frame, playback, controls))]
        above = help_lines() if controls.helping else self._note_lines(columns)
        count = min(len(above), len(self._picture))
        lines[:count] = map(self._fit_line, above[:count])
        self._screen.show(lines[:rows])

    def _note_lines(self, columns: int) -> list[str]:
        return [
            typer.style(f" {line} ", reverse=True)
            for line in textwrap.wrap(self.notes.current(), max(columns - 2, 1))
        ]

    def _footer(self, frame: Frame, playback: Playback, controls: Controls) -> list[str]:
        columns, camera = self._size[0], frame.camera
        place = camera.cell_at(*controls.pointer) if controls.pointer else (camera.x, camera.y)
        motion, speed = self._motion(frame, playback)
        if controls.drawing and motion == "paused":
            motion = "drawing" if frame.rule.states == 2 else f"drawing state {controls.pen}"
        status = status_line(self._title, frame, place, motion, speed, self._sparkline, columns)
        keys = key_lines(playback.playing, controls.drawing, columns)
        if prompt := controls.prompt:
            asked = f"{prompt.question}: {prompt.typed}█"[-columns:]
            return [status, asked, *[""] * (len(keys) - 1)]
        return [status, *keys]

    def _motion(self, frame: Frame, playback: Playback) -> tuple[str, str]:
        """Return what is going on, and how fast."""
        achieved = playback.pacer.achieved if playback.playing else None
        speed = rate(playback.pacer.speed) if achieved is None else f"{rate(achieved)} (max)"
        if playback.is_busy:
            return "working", "space stops" if playback.is_seeking else speed
        if playback.playing:
            return "▶", speed
        if frame.stepping:
            return "following", self._speedometer.reading
        return "paused", speed

    def _fitted_line(self, line: str) -> str:
        return self._screen.fill(printable(line if self._colour else unstyled(line)))
