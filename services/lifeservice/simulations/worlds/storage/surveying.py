"""What is measured of each band of a large grid, and how the bands add up."""

from collections.abc import Iterator, Sequence

from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.digest import PRIME
from lifecore.life.cells.geometry import Box, Topology, around
from lifecore.world import overview
from lifecore.world.facts import GenerationSummary
from lifecore.world.layout import Rows
from lifeservice.simulations.worlds.storage.run import Done

_BAND_BYTES = 8 << 20
_SMALL_CELLS = 1 << 22


def deserves_overview(box: Box) -> bool:
    """Whether a bitmap is too large to send to viewers whole, and can be cropped for them."""
    return box.area >= _SMALL_CELLS and Rows.of(box).chunk_rows > 0


def bands(box: Box) -> Iterator[range]:
    """The rows of the box, a few MiB at a time, cut between chunks."""
    layout = Rows.of(box)
    rows = max(_BAND_BYTES // layout.chunk_bytes * layout.chunk_rows, 1)
    return (range(top, min(top + rows, box.height)) for top in range(0, box.height, rows))


def survey_band(band: Bitmap, grid: Box, index: int) -> tuple[Done, dict[str, bytes]]:
    """Its report, and the field that holds its part of the grid's overview."""
    tiles, bounds = overview.survey(band, grid)
    done = Done(population=tiles.population(), digest=band.digest(), bounds=bounds, has_tiles=True)
    return done, {f"tiles:{index}": tiles.to_bytes()}


def add_up(
    parts: Sequence[Done], topology: Topology, generation: int
) -> tuple[GenerationSummary, Box]:
    """The census of the whole, and the box around its live cells."""
    bounds = around(part.bounds for part in parts)
    population = sum(part.population for part in parts)
    digest = sum(part.digest for part in parts) % PRIME
    return GenerationSummary.of(topology, generation, population, digest, bounds), bounds
