"""A grid that plots wrote: each chunk of rows is cut at the plots' columns, into compressed blocks.

With many workers to one server, a worker's time is the cheaper to spend.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import product

import numpy as np

from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.geometry import Box
from lifecore.world import packing
from lifecore.world.layout import Rows

AT_ONCE = 32


def box_of(layout: Rows, columns: Sequence[int], chunks: range, column: int) -> Box:
    """`columns` are the words at which each begins, and at which the last one ends."""
    grid, rows = layout.box, layout.rows_in(chunks)
    left, right = 64 * columns[column], min(64 * columns[column + 1], grid.width)
    return Box(grid.left + left, grid.top + rows.start, right - left, len(rows))


def cut(plot: Bitmap, layout: Rows, chunks: range, column: int) -> Iterator[tuple[str, bytes]]:
    tops = range(0, plot.box.height, layout.chunk_rows)
    for chunk, top in zip(chunks, tops, strict=True):
        block = plot.words[top : top + layout.chunk_rows]
        yield _name(chunk, column), packing.compress(block.tobytes())


def fill(
    target: Bitmap,
    layout: Rows,
    columns: Sequence[int],
    fetch: Callable[[list[str]], Iterator[bytes]],
) -> None:
    """Copy in a box that starts between words, fetching only the blocks that it touches."""
    box, height = target.box, layout.chunk_rows
    top, word = box.top - layout.box.top, (box.left - layout.box.left) // 64
    across = range(
        bisect_right(columns, word) - 1, bisect_left(columns, word + target.words.shape[1])
    )
    places = list(product(range(top // height, -(-(top + box.height) // height)), across))
    for start in range(0, len(places), AT_ONCE):
        batch = places[start : start + AT_ONCE]
        for (chunk, column), frame in zip(batch, fetch([_name(*at) for at in batch]), strict=True):
            place = box_of(layout, columns, range(chunk, chunk + 1), column)
            words = np.frombuffer(packing.decompress(frame), "<u8").reshape(place.height, -1)
            target.paste(Bitmap(place, words))


def _name(chunk: int, column: int) -> str:
    return f"{chunk}.{column}"
