"""Counting a large grid one band at a time, and adding the bands up."""

from collections.abc import Iterator, Sequence

from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.digest import PRIME
from lifecore.life.cells.geometry import Box, Topology, around
from lifecore.world import overview
from lifecore.world.facts import GenerationSummary
from lifecore.world.layout import Rows
from lifeservice.simulations.worlds.storage.grid import Statistics

_BAND_BYTES = 8 << 20
_SMALL_CELLS = 1 << 22


def deserves_overview(box: Box) -> bool:
    """Whether a bitmap is too large to send to viewers whole, and can be cropped for them."""
    return box.area >= _SMALL_CELLS and Rows.of(box).chunk_rows > 0


def bands(box: Box) -> Iterator[range]:
    """Yield the rows of the box, a few MiB at a time, cut between chunks."""
    layout = Rows.of(box)
    rows = max(_BAND_BYTES // layout.chunk_bytes * layout.chunk_rows, 1)
    return (range(top, min(top + rows, box.height)) for top in range(0, box.height, rows))


def count_band(band: Bitmap, grid: Box, index: int) -> tuple[Statistics, dict[str, bytes]]:
    """Return the band's statistics, and the field that holds its share of the grid's overview."""
    tiles, bounds = overview.count_tiles(band, grid)
    statistics = Statistics(
        population=tiles.population(), digest=band.digest(), bounds=bounds, has_tiles=True
    )
    return statistics, {f"tiles:{index}": tiles.to_bytes()}


def add_up(
    pieces: Sequence[Statistics], topology: Topology, generation: int
) -> tuple[GenerationSummary, Box]:
    """Return the summary of the whole grid, and the box around its live cells."""
    bounds = around(piece.bounds for piece in pieces)
    population = sum(piece.population for piece in pieces)
    digest = sum(piece.digest for piece in pieces) % PRIME
    return GenerationSummary.of(topology, generation, population, digest, bounds), bounds
