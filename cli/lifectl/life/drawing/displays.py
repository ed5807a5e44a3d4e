"""A display turns a world into bytes. To add one, give it a `draw`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from lifecore.errors import BadInput
from lifecore.life.board import Board
from lifecore.life.cells.geometry import Box
from lifecore.life.credits import Credits
from lifecore.life.formats.plaintext import write_grid
from lifecore.life.formats.write import Output, write_plain
from lifecore.life.pictures.output import Format, format_for, write_file
from lifecore.life.pictures.style import Style, parse_style
from lifectl.common.files import check_writable, write_output
from lifectl.common.output import notice
from lifectl.common.terminal import printable
from lifectl.life.drawing.camera import Camera
from lifectl.life.drawing.frame import ChooseCamera, Frame
from lifectl.life.options import Fields, count
from lifeservice.settings import limits

GIF_FRAMES = 100


class Subject(Protocol):
    """What is to be drawn. A display asks for the least that it needs."""

    def boards(self) -> Iterable[Board]:
        """Return every cell: of one generation, or of several for a GIF."""

    def about(self) -> Credits: ...

    def home(self) -> Box:
        """Return the box in which the pattern began."""

    def frame(self, choose_camera: ChooseCamera) -> Frame:
        """Return only what a camera sees."""


class Display(Protocol):
    def draw(self, subject: Subject) -> Output: ...


@dataclass(frozen=True)
class PlainDisplay:
    """Every cell, or every cell of a box, as O or a dot."""

    box: Box | None = None

    def draw(self, subject: Subject) -> Output:
        (board,) = subject.boards()
        if self.box:
            return Output(write_grid(board.cells, self.box, limits()))
        return Output(write_plain(board, limits()))


@dataclass(frozen=True)
class TerminalDisplay:
    """The whole world, or a box, in at most this many characters, as the viewer would draw it."""

    columns: int
    rows: int
    colour: bool
    box: Box | None = None

    def draw(self, subject: Subject) -> Output:
        camera = Camera(self.columns, self.rows)
        frame = subject.frame(lambda scene: camera.cropped_to(self.box or scene))
        lines = (printable(line).rstrip() + "\n" for line in frame.lines(self.colour))
        return Output(map(str.encode, lines))


@dataclass(frozen=True)
class FileDisplay:
    """A picture or a pattern file. `start` and `every` choose a GIF's generations."""

    format: Format
    style: Style
    start: int | None = None
    every: int = 1

    @staticmethod
    def checked(name: str, options: Fields, as_json: bool) -> "FileDisplay":
        """Return the display for -o and the picture options, before any work is done for it."""
        format, options = format_for(name), dict(options)
        _refuse_unused(options, format)
        check_writable(name)
        if name == "-" and as_json:
            raise BadInput(
                "-o - and --json would both print to stdout. Name a file, or drop --json."
            )
        start = count(options.pop("from_gen", None), "--from-gen")
        every = count(options.pop("every", None), "--every")
        if every == 0:
            raise BadInput("--every must be 1 or more.")
        return FileDisplay(format, parse_style(**options), start, every or 1)

    def generations(self, first: int, last: int, period: int | None = None) -> range:
        """Return the generations to draw, counted back from `last`. None exists before `first`.

        A GIF of a pattern that is known to repeat covers at least one period, if it may.
        """
        if self.format != "gif":
            return range(last, last + 1)
        frames, every = GIF_FRAMES, self.every
        if period and period // every < limits().max_frames:
            frames = max(frames, period // every + 1)
        start = max(last - (frames - 1) * every, first) if self.start is None else self.start
        if not first <= start <= last:
            raise BadInput(f"--from-gen must be from {first} to {last}.")
        limits().check("max_frames", (last - start) // every + 1, "The number of frames")
        return range(start + (last - start) % every, last + 1, every)

    def draw(self, subject: Subject) -> Output:
        if self.format == "gif":
            from lifecore.life.pictures.animation import draw_gif  # Pillow is slow to import.

            return draw_gif(subject.boards, limits(), self.style, subject.home())
        (board,) = subject.boards()
        home = subject.home() if self.format == "png" else None
        return write_file(board, self.format, limits(), subject.about(), self.style, home)


def _refuse_unused(options: Fields, format: Format) -> None:
    """Refuse picture options that would do nothing for this kind of file."""
    for name in options:
        flag = "--" + name.replace("_", "-")
        if name in ("fps", "from_gen", "every") and format != "gif":
            raise BadInput(f"{flag} is for the frames of a GIF. Name a .gif file with -o.")
        if format not in ("png", "gif"):
            raise BadInput(f"{flag} is for a picture. Name a .png or .gif file with -o.")


def deliver(output: Output, name: str = "-") -> None:
    write_output(name, output.chunks)
    for warning in output.warnings:
        notice(warning)
