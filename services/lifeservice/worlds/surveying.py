"""What is measured of each band of a large grid, and how the bands add up."""

from collections.abc import Sequence

from lifecore.life.bitmap import Bitmap
from lifecore.life.digest import PRIME
from lifecore.life.geometry import Box, Topology
from lifecore.world import overview
from lifecore.world.facts import Census
from lifeservice.worlds.run import Done


def survey_band(band: Bitmap, grid: Box, index: int) -> tuple[Done, dict[str, bytes]]:
    """Its report, and the field that holds its part of the grid's overview."""
    tiles, bounds = overview.survey(band, grid)
    done = Done(population=tiles.population(), digest=band.digest(), bounds=bounds, has_tiles=True)
    return done, {f"tiles:{index}": tiles.to_bytes()}


def add_up(parts: Sequence[Done], topology: Topology, generation: int) -> tuple[Census, Box]:
    """The census of the whole, and the box around its live cells."""
    bounds = overview.around(part.bounds for part in parts)
    population = sum(part.population for part in parts)
    digest = sum(part.digest for part in parts) % PRIME
    return Census.of(topology, generation, population, digest, bounds), bounds
