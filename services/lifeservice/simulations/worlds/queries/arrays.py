"""Worlds from Python: patterns and NumPy arrays in, NumPy arrays out."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lifecore.errors import BadInput
from lifecore.life.board import Board
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.formats.read import read_pattern
from lifecore.life.seeding.library import find_pattern
from lifecore.life.seeding.placement import extent
from lifecore.life.seeding.setup import GridOptions, WorldSpec, specify_bitmap, specify_world
from lifecore.text import quote
from lifeservice.settings import limits
from lifeservice.simulations.worlds.queries.history import stepped
from lifeservice.simulations.worlds.requests import checked_generations

if TYPE_CHECKING:
    Source = str | bytes | Path | ArrayLike | None


def step(
    cells: ArrayLike, generations: int = 1, *, rule: str = "B3/S23", topology: str = "bounded"
) -> NDArray[np.bool_]:
    """Return the cells, rows by columns, that many generations on. It needs no server.

    On a `bounded` grid or a `torus` the array is the grid. On the `plane`, the result is the box
    around the live cells.
    """
    options = GridOptions(rule=rule, topology=topology, flags=False)
    spec = specify_bitmap(_bitmap(cells), options, 0, limits())
    return as_array(stepped(spec.board(), checked_generations(generations)))


def as_array(board: Board) -> NDArray[np.bool_]:
    """Return the whole grid, or along an unbounded axis the span of the live cells."""
    box = extent(board.topology, board.cells.bounds())
    limits().check("max_cells", box.area, "The number of cells in the array")
    return board.cells.window(box).to_array()


def spec_for(source: "Source", options: GridOptions, seed: int) -> WorldSpec:
    """Specify a world from a pattern's name or apgcode, a file's path or bytes, or an array.

    None gives a soup.
    """
    if source is None:
        return specify_world(None, options, seed, limits())
    if isinstance(source, Path):
        pattern_file = read_pattern(_read(source), limits(), str(source))
        return specify_world(pattern_file, options, seed, limits())
    if isinstance(source, bytes):
        return specify_world(read_pattern(source, limits()), options, seed, limits())
    if not isinstance(source, str):
        return specify_bitmap(_bitmap(source), options, seed, limits())
    if pattern := find_pattern(source, limits()):
        return specify_world(pattern, options, seed, limits())
    raise BadInput(
        f"No pattern is named {quote(source)}. For a file, pass its bytes or a pathlib.Path."
    )


def _read(path: Path) -> bytes:
    data = bytearray()
    try:
        with path.open("rb") as file:
            # A pipe or a device has no size to check first.
            while piece := file.read(1 << 20):
                data += piece
                limits().check("max_file_bytes", len(data), f"The size of {quote(str(path))}")
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise BadInput(f"{quote(str(path))} cannot be read: {cause}. Check the path.") from None
    return bytes(data)


def _bitmap(cells: ArrayLike) -> Bitmap:
    advice = "The cells must be a two-dimensional array of booleans or numbers, 1x1 or larger."
    try:
        array = np.asarray(cells)
    except ValueError:
        raise BadInput(advice) from None
    if array.ndim != 2 or not array.size or array.dtype.kind not in "biuf":
        raise BadInput(advice)
    return Bitmap.from_array(array)
