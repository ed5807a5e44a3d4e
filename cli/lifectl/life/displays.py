"""A display turns a world into bytes. To add one, give it a `draw`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from lifecore.errors import BadInput
from lifecore.life.board import Board
from lifecore.life.credits import NO_CREDITS, Credits
from lifecore.life.formats.write import (
    Format,
    Output,
    check_frames,
    format_for,
    write_board,
    write_gif,
    write_plain,
)
from lifectl.common.files import check_writable, write_output
from lifectl.common.output import notice
from lifectl.common.terminal import printable
from lifectl.life.drawing.camera import Camera
from lifectl.life.drawing.frame import ChooseCamera, Frame
from lifeservice.settings import limits

GIF_FRAMES = 100


class Subject(Protocol):
    """What is to be drawn. A display asks for the least that it needs."""

    def boards(self) -> Iterable[Board]:
        """Return every cell: of one generation, or of several for a GIF."""

    def frame(self, choose_camera: ChooseCamera) -> Frame:
        """Return only what a camera sees."""


class Display(Protocol):
    def draw(self, subject: Subject) -> Output: ...


class PlainDisplay:
    """Every cell, as O or a dot."""

    def draw(self, subject: Subject) -> Output:
        (board,) = subject.boards()
        return Output(write_plain(board, limits()))


@dataclass(frozen=True)
class TerminalDisplay:
    """The whole world in at most this many characters, as the viewer would draw it."""

    columns: int
    rows: int
    colour: bool

    def draw(self, subject: Subject) -> Output:
        frame = subject.frame(Camera(self.columns, self.rows).cropped_to)
        lines = (printable(line).rstrip() + "\n" for line in frame.lines(self.colour))
        return Output(map(str.encode, lines))


@dataclass(frozen=True)
class FileDisplay:
    """An image or a pattern file."""

    format: Format
    about: Credits = NO_CREDITS

    def draw(self, subject: Subject) -> Output:
        return self.encode(subject.boards())

    def encode(self, boards: Iterable[Board]) -> Output:
        if self.format == "gif":
            return write_gif(boards, limits())
        (board,) = boards
        return write_board(board, self.format, limits(), self.about)


def output_format(name: str, as_json: bool) -> Format:
    """Refuse a file that cannot be written, before any work is done for it."""
    format = format_for(name)
    check_writable(name)
    if name == "-" and as_json:
        raise BadInput("-o - and --json would both print to stdout. Name a file, or drop --json.")
    return format


def gif_generations(first: int, last: int, start: int | None = None, every: int = 1) -> range:
    """Return a GIF's generations, counted back from `last`. None exists before `first`."""
    earliest = max(last - (GIF_FRAMES - 1) * every, first) if start is None else start
    check_frames((last - earliest) // every + 1, limits())
    return range(earliest + (last - earliest) % every, last + 1, every)


def deliver(output: Output, name: str = "-") -> None:
    write_output(name, output.chunks)
    for warning in output.warnings:
        notice(warning)
