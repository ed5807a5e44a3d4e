"""Editing a large finite grid a band at a time.

Populations, digests and tile counts add up over bands. So a grid that is in scratch is copied
there by the server, and only the chunks that change come to the worker.
"""

import numpy as np
from numpy.typing import NDArray

from lifecore.life.cells.bitmap import Bitmap, words_for
from lifecore.life.cells.digest import PRIME, as_hex
from lifecore.life.cells.geometry import NOWHERE, Box, around
from lifecore.life.cells.multistate import cropped
from lifecore.life.cells.protocol import Cells
from lifecore.life.editing.boolean import live_cells
from lifecore.life.editing.patch import Patch
from lifecore.life.stopping import CheckStop
from lifecore.world import packing
from lifecore.world.facts import Definition
from lifecore.world.layout import Rows
from lifecore.world.overview import TILE, Tiles, count_tiles
from lifecore.world.patches import fitted
from lifeservice.simulations.worlds.storage.grid import (
    StoredGrid,
    held_box,
    numbered,
    scratch_key,
    write_fields,
)
from lifeservice.simulations.worlds.storage.reader import GridLost, GridReader
from lifeservice.simulations.worlds.storage.statistics import bands, deserves_overview
from lifeservice.store.connection.server import Server


def is_banded(source: GridReader, definition: Definition) -> bool:
    """Whether the stored grid fills a finite topology that is large under the edit's rule."""
    box = definition.topology.box
    is_full = held_box(source.grid, source.definition) == box
    return is_full and deserves_overview(box, max(definition.planes, source.definition.planes))


def write_patched(
    scratch: Server,
    uid: str,
    token: str,
    source: GridReader,
    patch: Patch,
    definition: Definition,
    check_stop: CheckStop,
) -> StoredGrid:
    """Write the patched grid to scratch under the token, and return its record."""
    old, key = source.grid, scratch_key(uid, token)
    layout = Rows.of(box := definition.topology.box, definition.planes)
    counts = np.zeros((-(-box.height // TILE), words_for(box.width)), np.uint16)
    reach, bounds, digest_before, digest_after = box, NOWHERE, 0, 0
    # Under a rule of fewer states, every cell must be looked at.
    is_alike = old.layout == layout and definition.states >= source.definition.states
    is_copied = is_alike and old.place == "scratch" and old.tiles and not old.columns
    if is_copied:
        if not scratch.copy(scratch_key(uid, old.token), key, replace=True):
            raise GridLost(old)
        for data in source.fields(f"tiles:{index}" for index in range(old.tiles)):
            _add(counts, Tiles.from_bytes(data), np.add)
        reach, bounds = patch.reach(box), old.bounds or NOWHERE
    for rows in _rows_touched(layout, reach):
        check_stop()
        band = source.window(box.band(rows))
        digest_before += band.digest()
        if is_copied:
            _add(counts, _count(band, box)[0], np.subtract)
        band = patch.within(box.band(rows)).applied_to(band)
        band = cropped(fitted(band, source.definition.states, definition), box.band(rows))
        tiles, live = _count(band, box)
        _add(counts, tiles, np.add)
        digest_after, bounds = digest_after + band.digest(), around((bounds, live))
        chunks = numbered(packing.pack_band(band, layout), rows.start // layout.chunk_rows)
        write_fields(scratch, key, chunks.items())
    untouched = (int(old.summary.digest, 16) - digest_before) % PRIME
    if untouched and not is_copied:
        raise GridLost(old, damaged=True)
    overview = Tiles(0, 0, counts)
    write_fields(scratch, key, [("tiles:0", overview.to_bytes())])
    counted = {
        "population": overview.population(),
        "digest": as_hex((untouched + digest_after) % PRIME),
    }
    summary = old.summary.model_copy(update=counted)
    return StoredGrid(
        summary=summary, place="scratch", token=token, layout=layout, bounds=bounds, tiles=1
    )


def _rows_touched(layout: Rows, reach: Box) -> list[range]:
    """Return the rows of the chunks that the box touches, cut into bands."""
    step, top = layout.chunk_rows, reach.top - layout.box.top
    first, stop = top // step * step, -(-(top + reach.height) // step) * step
    whole = bands(layout.box, layout.planes)
    spans = (range(max(rows.start, first), min(rows.stop, stop)) for rows in whole)
    return [rows for rows in spans if rows and reach.area]


def _count(band: Cells, grid: Box) -> tuple[Tiles, Box]:
    live = live_cells(band)
    assert isinstance(live, Bitmap)
    return count_tiles(live, grid)


def _add(counts: NDArray[np.uint16], tiles: Tiles, operation: np.ufunc) -> None:
    height, width = tiles.counts.shape
    part = counts[tiles.row : tiles.row + height, tiles.column : tiles.column + width]
    operation(part, tiles.counts, out=part)
