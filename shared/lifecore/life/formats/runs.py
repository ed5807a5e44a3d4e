"""Rows of live cells as runs, the form in which the text formats read and write them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifecore.life.cells import levels
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.geometry import NOWHERE, Box
from lifecore.life.cells.levels import Places
from lifecore.life.cells.multistate import MultiState, from_planes
from lifecore.life.cells.protocol import Cells
from lifecore.life.cells.tree import Tree
from lifecore.life.limits import Limits

FARTHEST = 1 << 62
"""Runs are held in 64 bits, so no setting can take them past this."""

_BATCH = 1 << 11  # words at a time, so that NumPy's temporaries stay in the CPU's cache
_SMALL_BITMAP = 1 << 16  # words
_DENSE = 16  # a bitmap may have this many words for each that holds a cell
_FULL = np.uint64(2**64 - 1)


States = NDArray[np.uint8]


class Runs(NamedTuple):
    ys: Places
    xs: Places
    lengths: Places


class _Words(NamedTuple):
    """Stretches of up to 64 cells, the first of which is the lowest bit."""

    ys: Places
    xs: Places
    bits: NDArray[np.uint64]


def check_reach(limits: Limits, *coordinates: int) -> None:
    capped = replace(limits, max_coordinate=min(limits.max_coordinate, FARTHEST))
    capped.check("max_coordinate", max(map(abs, coordinates)), "A coordinate")


def check_box(limits: Limits, box: Box) -> None:
    check_reach(limits, box.left, box.top, box.right - 1, box.bottom - 1)


def gather(batches: Iterable[Runs], limits: Limits) -> Cells:
    """Return the cells of runs in any order: a bitmap if they are dense or close, else a tree."""
    return gather_states(((runs, None) for runs in batches), limits)


def gather_states(batches: Iterable[tuple[Runs, States | None]], limits: Limits) -> Cells:
    """Gather runs that come with their states, or with None if all are in state 1."""
    planes: list[list[_Words]] = [[] for _ in range(8)]
    population = 0
    for runs, states in batches:
        # Floats cannot overflow, and are exact far beyond any population that fits in memory.
        population += int(runs.lengths.view(np.uint64).sum(dtype=np.float64))
        limits.check("max_live_cells", population, "The number of live cells")
        for digit in range(1 if states is None else int(states.max(initial=0)).bit_length()):
            chosen = slice(None) if states is None else np.flatnonzero(states & 1 << digit)
            if len((part := Runs(*(column[chosen] for column in runs))).ys):
                planes[digit].append(_pack(part))
    while len(planes) > 1 and not planes[-1]:
        planes.pop()
    return from_planes(_plane(parts, limits) for parts in planes)


def _plane(parts: list[_Words], limits: Limits) -> Cells:
    if not parts:
        return Bitmap.empty(NOWHERE)
    words = _Words(*map(np.concatenate, zip(*parts, strict=True)))
    parts.clear()
    left, top = int(words.xs.min()), int(words.ys.min())
    box = Box(left, top, int(words.xs.max()) + 64 - left, int(words.ys.max()) + 1 - top)
    dense = box.area // 64 <= max(_SMALL_BITMAP, _DENSE * len(words.bits))
    cells = _bitmap(words, box) if dense else _tree(words)
    check_box(limits, cells.bounds())
    return cells


def runs_of(cells: Cells) -> Iterator[Runs]:
    """Yield the longest possible runs, in reading order. The caller has checked `check_box`."""
    if isinstance(cells, MultiState):
        cells = cells.live
    if isinstance(cells, Tree):
        bands, width = _tree_bands(cells), 8
    else:
        bitmap = cells if isinstance(cells, Bitmap) else cells.window(cells.bounds())
        bands, width = _bitmap_bands(bitmap), 64
    held = None
    for words in _batches(bands):
        runs = _unpack(words, width)
        if held:
            # A run may go on from one batch into the next.
            if held.ys[-1] == runs.ys[0] and held.xs[-1] + held.lengths[-1] == runs.xs[0]:
                runs.xs[0] = held.xs[-1]
                runs.lengths[0] += held.lengths[-1]
                held = Runs(*(column[:-1] for column in held))
            if len(held.ys):
                yield held
        held = runs
    if held:
        yield held


def moved(cells: Cells, dx: int, dy: int, limits: Limits) -> Cells:
    if dx == dy == 0:
        return cells
    if len(cells.planes) > 1:
        return from_planes(moved(plane, dx, dy, limits) for plane in cells.planes)
    box = (cells.box if isinstance(cells, Bitmap) else cells.bounds()).moved(dx, dy)
    check_box(limits, box)
    if isinstance(cells, Bitmap):
        return Bitmap(box, cells.words)
    return gather((Runs(ys + dy, xs + dx, lengths) for ys, xs, lengths in runs_of(cells)), limits)


def _pack(runs: Runs) -> _Words:
    """Cut runs at the multiples of 64, and merge neighbours that share a word."""
    ys, xs, lengths = runs
    columns, offsets = xs >> 6, xs & 63
    # NumPy gives 0 for a shift of 64 or more, so a long run fills the rest of its first word.
    bits = ~(_FULL << lengths.view(np.uint64)) << offsets.view(np.uint64)

    long = np.flatnonzero(offsets + lengths > 64)
    spans, last_bits = np.divmod(offsets[long] + lengths[long] - 1, 64)
    stops = np.cumsum(spans)
    spill = np.full(spans.sum(), _FULL)
    spill[stops - 1] = _FULL >> (63 - last_bits).view(np.uint64)
    spill_columns = np.repeat(columns[long] + spans - stops + 1, spans) + np.arange(len(spill))

    changes = (columns[1:] != columns[:-1]) | (ys[1:] != ys[:-1])
    firsts = np.concatenate(([0], np.flatnonzero(changes) + 1))
    return _Words(
        np.concatenate((ys[firsts], np.repeat(ys[long], spans))),
        np.concatenate((columns[firsts], spill_columns)) << 6,
        np.concatenate((np.bitwise_or.reduceat(bits, firsts), spill)),
    )


def _bitmap(words: _Words, box: Box) -> Bitmap:
    bitmap = Bitmap.empty(box)
    places = (words.ys - box.top) * (box.width // 64) + (words.xs - box.left >> 6)
    np.bitwise_or.at(bitmap.words.reshape(-1), places, words.bits)
    return bitmap.window(bitmap.bounds())


def _tree(words: _Words) -> Tree:
    lines = words.bits.view(np.uint8)
    live = np.flatnonzero(lines)
    ys = words.ys[live >> 3] - 1  # a tree's leaves start one row down
    columns, rows, groups = levels.group_places((words.xs[live >> 3] >> 3) + (live & 7), ys >> 3)
    leaves = np.zeros(len(columns), np.uint64)
    np.bitwise_or.at(leaves.view(np.uint8), 8 * groups + (ys & 7), lines[live])
    return Tree(*levels.stack(leaves, columns, rows))


def _batches(bands: Iterable[_Words]) -> Iterator[_Words]:
    for ys, xs, bits in bands:
        for start in range(0, len(bits), _BATCH):
            batch = slice(start, start + _BATCH)
            yield _Words(ys[batch], xs[batch], bits[batch])


def _bitmap_bands(bitmap: Bitmap) -> Iterator[_Words]:
    step = max(1, 16 * _BATCH // max(1, bitmap.words.shape[1]))
    for top in range(0, bitmap.box.height, step):
        band = bitmap.words[top : top + step]
        rows, columns = np.nonzero(band)
        if len(rows):
            ys, xs = rows + (bitmap.box.top + top), 64 * columns + bitmap.box.left
            yield _Words(ys, xs, band[rows, columns])


def _tree_bands(tree: Tree) -> Iterator[_Words]:
    xs, ys, leaves = tree.tiles()
    start = 0
    while start < len(leaves):
        stop = int(np.searchsorted(ys, ys[min(start + _BATCH, len(ys) - 1)], side="right"))
        lines = leaves[start:stop].view(np.uint8)
        live = np.flatnonzero(lines)
        rows = ys[start + (live >> 3)] + (live & 7)
        order = np.argsort(rows, kind="stable")
        live = live[order]
        yield _Words(rows[order], xs[start + (live >> 3)], lines[live].astype(np.uint64))
        start = stop


def _unpack(words: _Words, width: int) -> Runs:
    """Return the runs in words that each cover `width` cells."""
    ys, xs, bits = words
    first_bits, last_bits = bits & ~(bits << 1), bits & ~(bits >> 1)
    joins = (
        (bits[:-1] >> width - 1) & bits[1:] & ((ys[:-1] == ys[1:]) & (xs[:-1] + width == xs[1:]))
    )
    first_bits[1:] ^= joins
    last_bits[:-1] ^= joins << width - 1
    firsts = _columns(first_bits, xs)
    lengths = _columns(last_bits, xs + 1) - firsts
    return Runs(ys.repeat(np.bitwise_count(first_bits)), firsts, lengths)


def _columns(bits: NDArray[np.integer], xs: Places) -> Places:
    """Return the x of each set bit, given that of each word."""
    places = np.flatnonzero(np.unpackbits(bits.view(np.uint8), bitorder="little").view(bool))
    places += (xs - 64 * np.arange(len(xs))).repeat(np.bitwise_count(bits))
    return places
