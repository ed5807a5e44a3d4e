"""What the keys and the mouse do."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from lifecore.errors import BadInput
from lifecore.life.cells.geometry import Box, extent
from lifecore.quantities import parse_count
from lifectl.common.output import notice
from lifectl.common.screen import END_OF_INPUT, Mouse
from lifectl.life.drawing.camera import DRAWING_ZOOM, Camera, Cell
from lifectl.life.drawing.frame import Frame, Stroke
from lifectl.life.viewer.playback import Playback

_PANS = {
    **dict.fromkeys(("KEY_LEFT", "h"), (-1, 0)),
    **dict.fromkeys(("KEY_RIGHT", "l"), (1, 0)),
    **dict.fromkeys(("KEY_UP", "k"), (0, -1)),
    **dict.fromkeys(("KEY_DOWN", "j"), (0, 1)),
}
_LONGEST_ANSWER = 700
_LONGEST_STROKE = 5000  # cells; a longer one is sent in parts


@dataclass
class Prompt:
    question: str
    answer: Callable[[str], None]
    typed: str = ""


class Controls:
    """Turns input into requests to a playback, and holds what is half typed or half drawn."""

    def __init__(self, playback: Playback) -> None:
        self.prompt: Prompt | None = None
        self.stroke: Stroke | None = None
        self.pointer: tuple[int, int] | None = None
        """The column and row of the mouse, until a key moves the view."""
        self.pen = 1
        """The state that is drawn."""
        self.drawing = self.helping = self.has_quit = False
        self._playback = playback
        self._grabbed: Cell | None = None

    def handle(self, event: str | Mouse) -> None:
        if isinstance(event, Mouse):
            if frame := self._playback.frame:
                self._mouse(event, frame)
        elif event == END_OF_INPUT:
            self.has_quit = True
        elif self.prompt:
            self._type(self.prompt, event)
        elif self.helping:
            self.helping, self.has_quit = False, event == "q"
        else:
            self._lift_pen()
            self._key(event)

    def _key(self, key: str) -> None:
        playback = self._playback
        match key:
            case " " | "p" | "KEY_ESCAPE" if playback.is_seeking:
                playback.stop_seeking()
            case "KEY_ESCAPE" if self.drawing:
                self.drawing = False
            case "q" | "KEY_ESCAPE":
                self.has_quit = True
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
            case "r" | "KEY_HOME":
                playback.go_to(0)
            case "e" | "KEY_END":
                playback.go_to(None)
            case "g":
                self.prompt = Prompt("Go to generation (or +N, -N)", self._go_to_generation)
            case "c":
                self.prompt = Prompt("Centre on the cell X,Y", self._go_to_place)
            case "i" | "o":
                self._steer(partial(Camera.zoomed, outward=1 if key == "o" else -1))
            case "f":
                self.pointer = None
                playback.fit()
            case "d":
                self.drawing = not self.drawing
                if self.drawing:
                    playback.pause()
                    self._zoom_to_draw()
            case "[" | "]" if playback.frame:
                live_states = playback.frame.rule.states - 1
                self.pen = (self.pen - 1 + (1 if key == "]" else -1)) % live_states + 1
                if not self.drawing:
                    notice(f"The pen draws state {self.pen}.")
            case "u":
                playback.undo()
            case "?":
                self.helping = True
            case _ if key in _PANS:
                self._steer(lambda camera: camera.panned(*_PANS[key]))

    def _steer(self, change: Callable[[Camera], Camera]) -> None:
        self.pointer = None
        self._playback.steer(change)

    def _type(self, prompt: Prompt, key: str) -> None:
        if key in ("KEY_ENTER", "KEY_ESCAPE"):
            self.prompt = None
            try:
                if key == "KEY_ENTER" and prompt.typed.strip():
                    prompt.answer(prompt.typed.strip())
            except BadInput as error:
                notice(error.message)
        elif key in ("KEY_BACKSPACE", "KEY_DELETE"):
            prompt.typed = prompt.typed[:-1]
        elif len(key) == 1 and " " <= key <= "~":
            prompt.typed = (prompt.typed + key)[:_LONGEST_ANSWER]

    def _go_to_generation(self, text: str) -> None:
        number = _signed(text.replace(",", ""), "The generation")
        self._playback.go_to(number, relative=text[0] in "+-")

    def _go_to_place(self, text: str) -> None:
        if len(parts := re.split(r"\s*,\s*|\s+", text)) != 2:
            raise BadInput("A cell is two whole numbers, such as 100,-250.")
        x, y = (_signed(part, "A coordinate") for part in parts)
        self._steer(lambda camera: replace(camera, x=x, y=y))

    def _mouse(self, event: Mouse, frame: Frame) -> None:
        camera, place = frame.camera, (event.column, event.row)
        if event.row >= camera.rows and event.action in ("press", "up", "down"):
            return
        self.pointer = place = min(place[0], camera.columns - 1), min(place[1], camera.rows - 1)
        if event.action != "drag":
            self._lift_pen()
            self._grabbed = None
        match event.action:
            case "up" | "down":
                outward = 1 if event.action == "down" else -1
                self._playback.steer(lambda now: now.zoomed_at(now.zoom + outward, *place))
            case "press" if event.button == ("left" if self.drawing else "right"):
                self._put_pen_down(frame, camera.cell_at(*place))
            case "press":
                self._grabbed = camera.cell_at(*place)
            case "drag" if self.stroke:
                self._draw_to(self.stroke, frame, camera.cell_at(*place))
            case "drag" if grabbed := self._grabbed:
                self._playback.steer(lambda now: now.placing(grabbed, *place))

    def _zoom_to_draw(self) -> None:
        pointer = self.pointer
        self._playback.steer(
            lambda now: now.zoomed_at(
                min(now.zoom, DRAWING_ZOOM), *(pointer or (now.columns // 2, now.rows // 2))
            )
        )

    def _put_pen_down(self, frame: Frame, cell: Cell) -> None:
        """Start a stroke. One that starts on a cell in the pen's state erases."""
        self._playback.pause()
        self._zoom_to_draw()
        if frame.camera.zoom > DRAWING_ZOOM:
            notice("Zoomed in, so that the mouse can reach every cell. Now draw.")
            return
        self.pen = min(self.pen, frame.rule.states - 1)
        state = frame.with_strokes(self._playback.strokes).state_at(cell)
        self._draw_to(Stroke((), 0 if state == self.pen else self.pen, cell), frame, cell)

    def _draw_to(self, stroke: Stroke, frame: Frame, end: Cell) -> None:
        def is_on_grid(cell: Cell) -> bool:
            box = Box(*cell, 1, 1)
            return extent(frame.topology, box).overlap(box).area > 0

        cells = dict.fromkeys((*stroke.cells, *filter(is_on_grid, _line(stroke.end, end))))
        self.stroke = Stroke(tuple(cells), stroke.state, end)
        if len(cells) > _LONGEST_STROKE:
            self._lift_pen()
            self.stroke = Stroke((), stroke.state, end)

    def _lift_pen(self) -> None:
        if self.stroke and self.stroke.cells:
            self._playback.edit(self.stroke)
        self.stroke = None


def _line(start: Cell, end: Cell) -> Iterator[Cell]:
    """Yield the cells between two reports of a mouse, which may be far apart."""
    (x, y), dx, dy = start, end[0] - start[0], end[1] - start[1]
    steps = max(abs(dx), abs(dy), 1)
    for step in range(steps + 1):
        yield x + (2 * dx * step + steps) // (2 * steps), y + (2 * dy * step + steps) // (2 * steps)


def _signed(text: str, what: str) -> int:
    size = parse_count(text[1:] if text[:1] in "+-" else text, what)
    return -size if text.startswith("-") else size
