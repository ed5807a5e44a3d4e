"""The screen's thread: it hands keys to the playback thread, and draws its latest frame."""

import io
import time
from contextlib import redirect_stderr
from functools import lru_cache, partial

import typer

from lifectl.common.screen import END_OF_INPUT, Keyboard, Screen
from lifectl.common.terminal import has_colour, printable, unstyled
from lifectl.life.drawing.camera import Camera
from lifectl.life.drawing.frame import Frame
from lifectl.life.viewer.playback import Playback
from lifectl.life.viewer.source import Source
from lifectl.life.viewer.status import Sparkline, Speedometer, key_lines, rate, status_line

_QUIT = {"q", "KEY_ESCAPE", END_OF_INPUT}
_PANS = {
    **dict.fromkeys(("KEY_LEFT", "h"), (-1, 0)),
    **dict.fromkeys(("KEY_RIGHT", "l"), (1, 0)),
    **dict.fromkeys(("KEY_UP", "k"), (0, -1)),
    **dict.fromkeys(("KEY_DOWN", "j"), (0, 1)),
}
_IDLE_SECONDS = 0.2  # A frame or a key ends the wait, so this is only for a resize or a note.
_NOTE_SECONDS = 4


def view(source: Source, title: str, playing: bool) -> Playback:
    """Run the viewer until the user quits. Playback may still be ending its last move."""
    keyboard, screen = Keyboard(), Screen()
    layout = _Layout(screen, title)
    playback = Playback(source, Camera(*layout.picture_size()), playing, keyboard.wake)
    with playback, keyboard.unbuffered(), screen.fullscreen(), redirect_stderr(layout.notes):
        while not playback.failure:
            layout.draw(playback)
            for key in keyboard.keys(_IDLE_SECONDS):
                if key in _QUIT:
                    return playback
                _handle_key(playback, key)
        raise playback.failure


def _handle_key(playback: Playback, key: str) -> None:
    match key:
        case " " | "p":
            playback.toggle()
        case "n" | ".":
            playback.step(+1)
        case "b" | ",":
            playback.step(-1)
        case "+" | "=":
            playback.change_speed(+1)
        case "-" | "_":
            playback.change_speed(-1)
        case "i" | "o":
            playback.steer(partial(Camera.zoomed, outward=1 if key == "o" else -1))
        case "f":
            playback.fit()
        case _ if key in _PANS:
            playback.steer(lambda camera: camera.panned(*_PANS[key]))


class _Notes(io.StringIO):
    """Stands in for stderr, so that a notice is shown over the picture for a while."""

    _latest, _until = "", 0.0

    def write(self, text: str) -> int:
        if words := text.split():
            self._latest, self._until = " ".join(words), time.monotonic() + _NOTE_SECONDS
        return len(text)

    def current(self) -> str:
        return self._latest if time.monotonic() < self._until else ""


class _Layout:
    """The picture, the status line and the keys, fitted to the screen."""

    def __init__(self, screen: Screen, title: str) -> None:
        self.notes = _Notes()
        self._screen, self._title, self._colour = screen, title, has_colour()
        self._size = screen.size
        self._sparkline, self._speedometer = Sparkline(), Speedometer()
        self._frame: Frame | None = None
        self._picture: list[str] = []
        self._fit_line = lru_cache(16)(self._fitted_line)

    def picture_size(self) -> tuple[int, int]:
        """Return the picture's columns and rows. It keeps at least half of the screen."""
        columns, rows = self._size
        return columns, max(rows - 1 - len(key_lines(False, columns)), rows // 2, 1)

    def draw(self, playback: Playback) -> None:
        if self._screen.size != self._size:
            self._size = self._screen.size
            self._fit_line.cache_clear()
            playback.resize(*self.picture_size())
        frame = playback.frame
        if frame is None or (frame.camera.columns, frame.camera.rows) != self.picture_size():
            return
        if frame is not self._frame:
            self._frame, self._picture = frame, list(map(printable, frame.lines(self._colour)))
            self._sparkline.add(frame.generation, frame.population)
            self._speedometer.add(frame)
        columns, rows = self._size
        status = status_line(self._title, frame, *self._motion(playback), self._sparkline, columns)
        lines = [
            *self._picture,
            *map(self._fit_line, [status, *key_lines(playback.playing, columns)]),
        ]
        if note := self.notes.current():
            lines[0] = self._fit_line(typer.style(f" {note} ", reverse=True))
        self._screen.show(lines[:rows])

    def _motion(self, playback: Playback) -> tuple[str, str]:
        """Return what is going on, and how fast."""
        achieved = playback.pacer.achieved if playback.playing else None
        speed = rate(playback.pacer.speed) if achieved is None else f"{rate(achieved)} (max)"
        if playback.is_busy:
            return "working", speed
        if playback.playing:
            return "▶", speed
        if self._frame and self._frame.stepping:
            return "following", self._speedometer.reading
        return "paused", speed

    def _fitted_line(self, line: str) -> str:
        return self._screen.fill(printable(line if self._colour else unstyled(line)))
