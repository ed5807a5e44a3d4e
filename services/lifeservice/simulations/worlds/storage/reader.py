"""Reading a world's cells, chunk by chunk, wherever they are."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice, product
from pathlib import Path
from typing import Any

from lifecore.life.board import Board, Reseeding
from lifecore.life.cells.bitmap import Bitmap, words_for
from lifecore.life.cells.digest import PRIME
from lifecore.life.cells.geometry import Box
from lifecore.life.cells.multistate import cropped, from_planes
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
        layout = self._whole_grid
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
        """Yield the bytes of those rows of a finite grid, with all the planes of its rule."""
        layout, whole = self.grid.layout, self._whole_grid
        if isinstance(layout, Rows) and (layout.box, layout.planes) == (whole.box, whole.planes):
            return self._row_pieces(layout, rows)
        return packing.pack_band(self.window(whole.box.band(rows)), whole)

    def window(self, box: Box) -> Cells:
        """Return bitmaps of the cells in the box, reading no more rows than it must."""
        layout, origin = self.grid.layout, self.definition.origin
        if isinstance(layout, Rows):
            rows = _rows_within(layout.box, box)
            held = layout.box.band(rows)
            band = packing.unpack_band(held, self._row_pieces(layout, rows), layout.planes)
        elif layout is None and isinstance(origin, Soup) and not self.grid.is_replayed:
            rows = _rows_within(origin.box, box)
            held, band = origin.box.band(rows), self._soup(origin, rows)
        else:
            return cropped(self._cells, box)
        return band if held == box else cropped(band, box)

    def fill(self, target: Cells) -> None:
        """Copy into bitmaps a box that starts between words, of a large grid in scratch."""
        layout, box = self._whole_grid, _bitmaps(target)[0].box
        if self.grid.columns:
            self._fill_from_segments(target, layout)
            return
        rows, step = _rows_within(layout.box, box), CHUNKS_AT_ONCE * layout.chunk_rows
        for top in rows[::step]:
            _paste(target, self.window(layout.box.band(range(top, min(top + step, rows.stop)))))

    def crop(self, box: Box) -> Cells:
        """Return the words that `box` touches, of a large grid in scratch, fetching little else."""
        layout = self.grid.layout
        assert isinstance(layout, Rows)
        grid, seen, step = layout.box, layout.box.overlap(box), layout.chunk_rows
        if not seen.area:
            return Bitmap.empty(seen)
        first, stop = (seen.left - grid.left) // 64, (seen.right - grid.left + 63) // 64
        words = Box(grid.left + 64 * first, seen.top, 64 * (stop - first), seen.height)
        if self.grid.columns:
            self.fill(target := from_planes(Bitmap.empty(words) for _ in range(layout.planes)))
            return target
        rows, calls = _rows_within(grid, seen), []
        for chunk in range(rows.start // step, -(-rows.stop // step)):
            top, bottom = max(rows.start - chunk * step, 0), min(rows.stop - chunk * step, step)
            start = top * layout.row_bytes + 8 * first
            lines, stride = (bottom - top) * layout.planes, layout.row_bytes // layout.planes
            calls.append((chunk, start, lines, stride, 8 * (stop - first)))
        pieces = self._server.batch(
            lambda pipe: [pipe.eval(_CROP, 1, self._key, *call) for call in calls]
        )
        if None in pieces:
            raise GridLost(self.grid)
        return packing.unpack_band(words, pieces, layout.planes)

    @property
    def _whole_grid(self) -> Rows:
        return Rows.of(self.definition.topology.box, self.definition.planes)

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

    def _fill_from_segments(self, target: Cells, layout: Rows) -> None:
        """Copy in a box of a grid that blocks wrote, fetching only the segments that it touches."""
        box, height, columns = _bitmaps(target)[0].box, layout.chunk_rows, self.grid.columns
        top, word = box.top - layout.box.top, (box.left - layout.box.left) // 64
        across = range(
            bisect_right(columns, word) - 1, bisect_left(columns, word + words_for(box.width))
        )
        places = list(product(range(top // height, -(-(top + box.height) // height)), across))
        for start in range(0, len(places), SEGMENTS_AT_ONCE):
            batch = places[start : start + SEGMENTS_AT_ONCE]
            frames = self._fetch([segment_name(*place) for place in batch])
            for (chunk, column), frame in zip(batch, frames, strict=True):
                place = column_box(layout, columns, range(chunk, chunk + 1), column)
                segment = packing.decompress(frame)
                _paste(target, packing.unpack_band(place, [segment], layout.planes))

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


def _bitmaps(cells: Cells) -> list[Bitmap]:
    return [plane for plane in cells.planes if isinstance(plane, Bitmap)]


def _paste(target: Cells, source: Cells) -> None:
    for plane, given in zip(_bitmaps(target), _bitmaps(source), strict=False):
        plane.paste(given)


def _rows_within(stored: Box, box: Box) -> range:
    shared = stored.overlap(box)
    top = shared.top - stored.top if shared.height else 0
    return range(top, top + shared.height)
