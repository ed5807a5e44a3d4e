"""Counting a large grid one band at a time, and adding the bands up."""

from collections.abc import Iterator, Sequence

from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.digest import PRIME
from lifecore.life.cells.geometry import Box, Topology, around
from lifecore.life.cells.multistate import MultiState
from lifecore.life.cells.protocol import Cells
from lifecore.world import overview
from lifecore.world.facts import GenerationSummary
from lifecore.world.layout import Layout, Nodes, Rows
from lifeservice.simulations.worlds.storage.grid import Statistics

_BAND_BYTES = 8 << 20
_SMALL_CELLS = 1 << 22


def deserves_overview(box: Box, planes: int = 1) -> bool:
    """Whether a bitmap is too large to send to viewers whole, and can be cropped for them."""
    return box.area >= _SMALL_CELLS and Rows.of(box, planes).chunk_rows > 0


def bands(box: Box, planes: int = 1) -> Iterator[range]:
    """Yield the rows of the box, a few MiB at a time, cut between chunks."""
    layout = Rows.of(box, planes)
    rows = max(_BAND_BYTES // layout.chunk_bytes * layout.chunk_rows, 1)
    return (range(top, min(top + rows, box.height)) for top in range(0, box.height, rows))


def count_band(band: Cells, grid: Box, index: int) -> tuple[Statistics, dict[str, bytes]]:
    """Return the statistics of bitmaps, and the field with their share of the grid's overview."""
    live = band.live if isinstance(band, MultiState) else band
    assert isinstance(live, Bitmap)
    tiles, bounds = overview.count_tiles(live, grid)
    statistics = Statistics(
        population=tiles.population(), digest=band.digest(), bounds=bounds, has_tiles=True
    )
    return statistics, {f"tiles:{index}": tiles.to_bytes()}


def count_cells(cells: Cells, layout: Layout) -> tuple[Statistics, dict[str, bytes]]:
    """Return the statistics of a whole world as it was packed, and its overview if it needs one."""
    if isinstance(layout, Rows) and deserves_overview(layout.box, layout.planes):
        return count_band(cells, layout.box, 0)
    has_tiles = isinstance(layout, Nodes) and layout.size > layout.chunk_bytes
    statistics = Statistics(
        population=cells.population(),
        digest=cells.digest(),
        bounds=cells.bounds(),
        has_tiles=has_tiles,
    )
    return statistics, {"tiles:0": overview.node_densities(cells)} if has_tiles else {}


def add_up(
    pieces: Sequence[Statistics], topology: Topology, generation: int
) -> tuple[GenerationSummary, Box]:
    """Return the summary of the whole grid, and the box around its live cells."""
    bounds = around(piece.bounds for piece in pieces)
    population = sum(piece.population for piece in pieces)
    digest = sum(piece.digest for piece in pieces) % PRIME
    return GenerationSummary.of(topology, generation, population, digest, bounds), bounds
