"""`Pattern`: cells as an immutable value, for programs and notebooks. It needs no server."""

import os
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from lifecore.errors import BadInput
from lifecore.life.board import Board
from lifecore.life.cells import geometry
from lifecore.life.cells.digest import as_hex
from lifecore.life.cells.protocol import Cells
from lifecore.life.credits import NO_CREDITS, Credits
from lifecore.life.editing import boolean, transforms
from lifecore.life.rules.text import format_rule
from lifecore.life.seeding.options import specify
from lifecore.quantities import as_count, as_integer
from lifecore.text import quote
from lifecore.world.edits import misfit
from lifeservice.cancellation import check_cancelled
from lifeservice.files import read_file, write_file
from lifeservice.rule_files import RuleFiles
from lifeservice.settings import limits
from lifeservice.simulations.worlds.queries.arrays import as_array
from lifeservice.simulations.worlds.queries.history import stepped
from lifeservice.store.records import Json


class Box(NamedTuple):
    """A top left corner, a width and a height."""

    x: int
    y: int
    width: int
    height: int


class Pattern:
    """Cells that know their position, rule, grid and generation. Make one with `Pattern.load`.

    Two are equal if their cells, places, rules and grids are, whatever their generations.
    """

    _board: Board
    _about: Credits

    def __init__(self, board: Board, about: Credits = NO_CREDITS) -> None:
        """This is not public. Nothing may change the board's cells afterwards."""
        if not isinstance(board, Board):
            raise BadInput("To make a pattern, call Pattern.load(source).")
        vars(self).update(_board=board, _about=about)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"A Pattern is immutable, so its {name} cannot be set.")

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"A Pattern is immutable, so its {name} cannot be deleted.")

    @classmethod
    def load(
        cls,
        source: "Source",
        *,
        rule: str | None = None,
        size: tuple[int, int] | str | None = None,
        topology: str | None = None,
        symmetry: str | None = None,
        marks: bool = False,
    ) -> "Pattern":
        """Read a file, a built-in name, an apgcode, RLE text, "soup:SEED", an array or a pattern.

        The options are those of `lifectl life new`.
        """
        if source is None:
            raise BadInput('A pattern needs a source, such as "glider" or a file\'s path.')
        if isinstance(source, str) and os.path.isfile(source):  # noqa: PTH113 (Path's may raise)
            source = Path(source)
        pattern, tables = plain_source(source)
        grid = {"rule": rule, "size": size, "topology": topology}
        fields = {"pattern": pattern, **grid, "symmetry": symmetry, "marks": marks}
        spec = specify(fields, 0, limits(), None, tables)
        for warning in () if isinstance(source, Pattern) else spec.warnings:
            warnings.warn(warning, stacklevel=2)
        made = cls(spec.board(), spec.about)
        if rule and isinstance(source, Pattern) and made.population < source.population:
            warnings.warn(f"The cells in states that {made.rule} lacks are dropped.", stacklevel=2)
        return made

    # Facts

    @cached_property
    def population(self) -> int:
        return self._board.cells.population()

    @cached_property
    def box(self) -> Box:
        """The smallest box around the live cells. An empty pattern's is all zeros."""
        return Box(*astuple(self._board.cells.bounds()))

    @cached_property
    def digest(self) -> str:
        """The same fingerprint as a world's."""
        return as_hex(self._board.cells.digest())

    @property
    def generation(self) -> int:
        return self._board.generation

    @property
    def rule(self) -> str:
        return str(self._board.rule)

    @property
    def states(self) -> int:
        return self._board.rule.states

    @property
    def topology(self) -> str:
        return self._board.topology.name

    # New patterns

    def advance(self, generations: int = 1) -> "Pattern":
        """Return the pattern that many generations on."""
        later = self.generation + (as_count(generations, "generations") or 0)
        return Pattern(stepped(self._board, later), self._about)

    def shift(self, dx: int, dy: int) -> "Pattern":
        """Return the pattern moved right by `dx` and down by `dy`."""
        moves = as_integer(dx, "dx") or 0, as_integer(dy, "dy") or 0
        return self._with(transforms.shifted(self._board.cells, *moves))

    def rotate(self, degrees: int = 90) -> "Pattern":
        """Return the pattern turned clockwise. Its box keeps its top left corner."""
        if (turn := as_integer(degrees, "degrees") or 0) % 90:
            raise BadInput(f"A pattern turns by a multiple of 90 degrees, not by {turn}.")
        return self._with(transforms.rotated(self._board.cells, turn))

    def flip(self, axis: transforms.Axis) -> "Pattern":
        """Return the pattern mirrored within its box. "x" swaps left and right."""
        if axis not in ("x", "y"):
            raise BadInput(f'The axis must be "x" or "y", not {quote(str(axis))}.')
        return self._with(transforms.flipped(self._board.cells, axis))

    def crop(self, box: Sequence[int]) -> "Pattern":
        """Return the cells that lie in the box (x, y, width, height)."""
        return self._with(boolean.inside(self._board.cells, _as_box(box)))

    def __or__(self, other: "Pattern") -> "Pattern":
        return self._combined(other, boolean.union)

    def __and__(self, other: "Pattern") -> "Pattern":
        return self._combined(other, boolean.intersection)

    def __xor__(self, other: "Pattern") -> "Pattern":
        return self._combined(other, boolean.symmetric_difference)

    def __sub__(self, other: "Pattern") -> "Pattern":
        return self._combined(other, boolean.difference)

    # Analysis

    def identify(self, generations: int | None = None) -> Json:
        """Return what the pattern is, as `lifectl life identify --json` does."""
        from lifecore.life.analysis.identify import identify

        most = as_count(generations, "generations")
        return identify(self._board, most, limits(), check_cancelled)

    def census(self, generations: int | None = None) -> Json:
        """Return its lifespan and its final objects, as `lifectl life census --json` does."""
        from lifecore.life.analysis.census import census

        most = as_count(generations, "generations")
        return census(self._board, most, limits(), check_cancelled)

    # Output

    def to_array(self) -> NDArray[np.bool_] | NDArray[np.uint8]:
        """Return rows by columns: the grid, or the live cells' box along an unbounded axis."""
        return as_array(self._board)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.to_array(), dtype)

    def to_rle(self) -> str:
        from lifecore.life.formats.write import write_board

        return b"".join(write_board(self._board, "rle", limits(), self._about).chunks).decode()

    def save(
        self, path: str | Path, *, cell_size: int | None = None, theme: str | None = None
    ) -> None:
        """Write a .rle, .cells, .mc, .png or .gif file. The keywords are for pictures."""
        from lifecore.life.pictures import output
        from lifecore.life.pictures.style import parse_style

        format = output.format_for(str(path), has_stdout=False)
        if format not in ("png", "gif") and (cell_size, theme) != (None, None):
            raise BadInput("cell_size and theme are for a picture. Name a .png or .gif file.")
        style = parse_style(cell_size=cell_size, theme=theme, flags=False)
        file = output.write_file(self._board, format, limits(), self._about, style)
        write_file(path, file.chunks)
        for warning in file.warnings:
            warnings.warn(warning, stacklevel=2)

    def _repr_png_(self) -> bytes:
        from lifecore.life.pictures.still import thumbnail

        return thumbnail(self._board)

    def __repr__(self) -> str:
        x, y, width, height = self.box
        return (
            f"<Pattern: population {self.population}, {width}x{height} at {x},{y}, "
            f"{self._space()}, generation {self.generation}>"
        )

    def __bool__(self) -> bool:
        return self.box.width > 0

    def __hash__(self) -> int:
        return hash(self.digest)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Pattern):
            return NotImplemented
        if not self._shares_space(other) or self.digest != other.digest:
            return False
        return not boolean.differing(self._board.cells, other._board.cells).bounds().area

    def _with(self, cells: Cells) -> "Pattern":
        if cause := misfit(cells.bounds(), self._board.topology):
            raise BadInput(f'{cause} To leave the grid: Pattern.load(pattern, topology="plane")')
        return Pattern(replace(self._board, cells=cells), self._about)

    def _combined(self, other: "Pattern", operation: Callable[[Cells, Cells], Cells]) -> "Pattern":
        if not isinstance(other, Pattern):
            raise TypeError(
                f"A Pattern cannot be combined with {type(other).__name__}: load it first."
            )
        if not self._shares_space(other):
            raise BadInput(
                f"A pattern under {self._space()} cannot be combined with one under "
                f"{other._space()}. Change one with Pattern.load(pattern, rule=...)."
            )
        return Pattern(replace(self._board, cells=operation(self._board.cells, other._board.cells)))

    def _shares_space(self, other: "Pattern") -> bool:
        ours, theirs = self._board, other._board
        return (ours.rule, ours.topology) == (theirs.rule, theirs.topology)

    def _space(self) -> str:
        return format_rule(self._board.rule, self._board.topology)


Source = str | bytes | Path | ArrayLike | Pattern


def _as_box(box: object) -> geometry.Box:
    given = box if isinstance(box, Iterable) and not isinstance(box, str) else ()
    sides = [as_integer(each, "A box's side") or 0 for each in given]
    if len(sides) != 4 or min(sides[2:]) < 0:
        raise BadInput("A box must be (x, y, width, height), with no side below 0.")
    return geometry.Box(*sides)


def plain_source(source: object) -> tuple[object, RuleFiles]:
    """Return a source as `specify` takes it, and where its rule tables are to be looked for."""
    if isinstance(source, Path):
        return read_file(source, limits().max_file_bytes), RuleFiles().beside(source)
    return source._board if isinstance(source, Pattern) else source, RuleFiles()
