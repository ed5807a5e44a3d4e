"""Reading a world's cells, chunk by chunk, wherever they are."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice, product
from pathlib import Path
from typing import Any

import numpy as np

from lifecore.life.board import Board, Reseeding
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.digest import PRIME
from lifecore.life.cells.geometry import Box
from lifecore.life.cells.protocol import Cells
from lifecore.life.seeding.soup import soup
from lifecore.world import packing
from lifecore.world.boards import reseeding_of, rule_of
from lifecore.world.facts import Definition, Soup
from lifecore.world.layout import Piece, Rows, chunk_count
from lifeservice.simulations.worlds.storage.grid import (
    CHUNKS_AT_ONCE,
    SEGMENTS_AT_ONCE,
    StoredGrid,
    column_box,
    scratch_key,
    segment_name,
)
from lifeservice.store import keys
from lifeservice.store.stores import Stores

_CROP = (Path(__file__).parent / "crop.lua").read_text()


class GridLost(Exception):
    """A grid is gone, or is not what was stored."""

    def __init__(self, grid: StoredGrid, *, damaged: bool = False) -> None:
        self.grid, self.damaged = grid, damaged


class GridReader:
    """Reads one stored grid. `held` are its chunks that this process has already, by name."""

    def __init__(
        self,
        stores: Stores,
        uid: str,
        definition: Definition,
        grid: StoredGrid,
        held: Mapping[str, Piece] | None = None,
    ) -> None:
        self.grid, self.definition, self._held = grid, definition, held or {}
        self._server, self._prefix = stores.log.redis, ""
        if grid.place == "scratch":
            self._server = stores.scratch
            self._key = scratch_key(uid, grid.token)
        elif grid.place == "checkpoint":
            self._key, self._prefix = keys.part(uid, "cache"), f"{grid.token}:"
        else:
            self._key = keys.part(uid, "attachment")

    def fields(self, names: Iterable[object]) -> Iterator[Piece]:
        wanted = map(str, names)
        while batch := list(islice(wanted, CHUNKS_AT_ONCE)):
            fetched = self._fetch([name for name in batch if name not in self._held])
            for name in batch:
                yield self._held[name] if name in self._held else next(fetched)

    def field(self, name: str) -> bytes:
        return next(self._fetch([name]))

    def chunks(self, indexes: range) -> Iterator[Piece]:
        if not self.grid.columns:
            yield from self.fields(indexes)
            return
        layout = Rows.of(self.definition.topology.box)
        for start in indexes[::CHUNKS_AT_ONCE]:
            rows = layout.rows_in(range(start, min(start + CHUNKS_AT_ONCE, indexes.stop)))
            yield from packing.pack_band(self.crop(layout.box.band(rows)), layout)

    @property
    def reseeding(self) -> Reseeding | None:
        return reseeding_of(self.definition, self.grid.recent)

    def board(self) -> Board:
        rule, topology = rule_of(self.definition), self.definition.topology
        return Board(self._cells, rule, topology, self.grid.generation, self.reseeding)

    def digest(self) -> int:
        """Return the digest of the cells as they are stored, holding a few chunks at a time."""
        layout = self.grid.layout
        if not (isinstance(layout, Rows) and layout.size):
            return self._cells.digest()
        rows, step = range(layout.box.height), max(CHUNKS_AT_ONCE * layout.chunk_rows, 1)
        bands = (layout.box.band(rows[top : top + step]) for top in rows[::step])
        try:
            return sum(self.window(band).digest() for band in bands) % PRIME
        except (ValueError, IndexError):
            raise GridLost(self.grid, damaged=True) from None

    def pieces(self, rows: range) -> Iterator[Piece]:
        """Yield the bytes of those rows of a finite grid."""
        layout, box = self.grid.layout, self.definition.topology.box
        if isinstance(layout, Rows) and layout.box == box:
            return self._row_pieces(layout, rows)
        return packing.pack_band(self.window(box.band(rows)), Rows.of(box))

    def window(self, box: Box) -> Bitmap:
        """Return the cells in the box, reading no more rows than it must."""
        layout, origin = self.grid.layout, self.definition.origin
        if isinstance(layout, Rows):
            rows = _rows_within(layout.box, box)
            band = packing.unpack_band(layout.box.band(rows), self._row_pieces(layout, rows))
        elif layout is None and isinstance(origin, Soup) and not self.grid.is_replayed:
            band = self._soup(origin, _rows_within(origin.box, box))
        else:
            return self._cells.window(box)
        return band if band.box == box else band.window(box)

    def fill(self, target: Bitmap) -> None:
        """Copy in a box that starts between words, of a large grid in scratch."""
        layout = Rows.of(self.definition.topology.box)
        if self.grid.columns:
            self._fill_from_segments(target, layout)
            return
        rows, step = _rows_within(layout.box, target.box), CHUNKS_AT_ONCE * layout.chunk_rows
        for top in rows[::step]:
            target.paste(self.window(layout.box.band(range(top, min(top + step, rows.stop)))))

    def crop(self, box: Box) -> Bitmap:
        """Return the words that `box` touches, of a large grid in scratch, fetching little else."""
        layout = self.grid.layout
        assert isinstance(layout, Rows)
        grid, seen, step = layout.box, layout.box.overlap(box), layout.chunk_rows
        if not seen.area:
            return Bitmap.empty(seen)
        first, stop = (seen.left - grid.left) // 64, (seen.right - grid.left + 63) // 64
        words = Box(grid.left + 64 * first, seen.top, 64 * (stop - first), seen.height)
        if self.grid.columns:
            self.fill(target := Bitmap.empty(words))
            return target
        rows, calls = _rows_within(grid, seen), []
        for chunk in range(rows.start // step, -(-rows.stop // step)):
            top, bottom = max(rows.start - chunk * step, 0), min(rows.stop - chunk * step, step)
            start = top * layout.row_bytes + 8 * first
            calls.append((chunk, start, bottom - top, layout.row_bytes, 8 * (stop - first)))
        pieces = self._server.batch(
            lambda pipe: [pipe.eval(_CROP, 1, self._key, *call) for call in calls]
        )
        if None in pieces:
            raise GridLost(self.grid)
        return packing.unpack_band(words, pieces)

    @cached_property
    def _cells(self) -> Cells:
        layout, origin = self.grid.layout, self.definition.origin
        if layout is None:
            assert isinstance(origin, Soup)
            return self._soup(origin, range(origin.box.height))
        try:
            cells = packing.unpack(layout, self.chunks(range(chunk_count(layout))))
            if not self.grid.is_on_disk or cells.digest() == int(self.grid.summary.digest, 16):
                return cells
        except (ValueError, IndexError):
            pass
        raise GridLost(self.grid, damaged=True)

    def _fill_from_segments(self, target: Bitmap, layout: Rows) -> None:
        """Copy in a box of a grid that blocks wrote, fetching only the segments that it touches."""
        box, height, columns = target.box, layout.chunk_rows, self.grid.columns
        top, word = box.top - layout.box.top, (box.left - layout.box.left) // 64
        across = range(
            bisect_right(columns, word) - 1, bisect_left(columns, word + target.words.shape[1])
        )
        places = list(product(range(top // height, -(-(top + box.height) // height)), across))
        for start in range(0, len(places), SEGMENTS_AT_ONCE):
            batch = places[start : start + SEGMENTS_AT_ONCE]
            frames = self._fetch([segment_name(*place) for place in batch])
            for (chunk, column), frame in zip(batch, frames, strict=True):
                place = column_box(layout, columns, range(chunk, chunk + 1), column)
                words = np.frombuffer(packing.decompress(frame), "<u8").reshape(place.height, -1)
                target.paste(Bitmap(place, words))

    def _soup(self, recipe: Soup, rows: range) -> Bitmap:
        return soup(recipe.box, recipe.density, self.definition.seed or 0, rows)

    def _row_pieces(self, layout: Rows, rows: range) -> Iterator[Piece]:
        start, stop = rows.start * layout.row_bytes, rows.stop * layout.row_bytes
        size = layout.chunk_bytes
        chunks = range(start // size, -(-stop // size)) if start < stop else range(0)
        for index, chunk in zip(chunks, self.chunks(chunks), strict=True):
            if len(chunk) != min(size, layout.size - index * size):
                raise GridLost(self.grid, damaged=True)
            yield memoryview(chunk)[max(start - index * size, 0) : stop - index * size]

    def _fetch(self, names: Sequence[str]) -> Iterator[bytes]:
        stored: Any = self._server.hmget(self._key, [self._prefix + name for name in names])
        for value in stored:
            if value is None:
                raise GridLost(self.grid)
            try:
                yield value if self.grid.place == "scratch" else packing.decompress(value)
            except ValueError:
                raise GridLost(self.grid, damaged=True) from None


def _rows_within(stored: Box, box: Box) -> range:
    shared = stored.overlap(box)
    top = shared.top - stored.top if shared.height else 0
    return range(top, top + shared.height)
